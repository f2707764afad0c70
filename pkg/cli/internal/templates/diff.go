// Package templates compares pod templates with their advice, and writes
// the difference as manifests or into a checkout.
package templates

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// Diff is the report, with the subject behind each of its workloads.
type Diff struct {
	explain.Diff

	// Subjects is in the order of Workloads.
	Subjects []proposal.Subject
	now      time.Time
}

// NewDiff compares each subject's advice with its live template.
func NewDiff(subjects []proposal.Subject, force bool, connection ui.Connection) *Diff {
	advised, quotas := make([]proposal.Subject, len(subjects)), advice.Quotas{}
	for i, s := range subjects {
		advised[i] = s.Advise(advice.Options{Force: force, Quotas: quotas})
	}
	return diffOf(advised, force, connection)
}

// diffOf takes subjects that have been advised.
func diffOf(subjects []proposal.Subject, forced bool, connection ui.Connection) *Diff {
	diff := &Diff{Diff: explain.Diff{Workloads: []explain.WorkloadDiff{}, Held: []explain.WorkloadHold{}, Forced: forced}}
	for _, s := range subjects {
		if s.Advice == nil {
			continue
		}
		diff.Compared++
		diff.Harms, diff.now = append(diff.Harms, lastHarm(s)...), s.Now
		for _, hold := range summary.HoldsOf(s, connection) {
			diff.Held = append(diff.Held, explain.WorkloadHold{Subject: summary.SubjectOf(s.Record), Hold: hold})
		}
		changes := compare(s)
		if !slices.ContainsFunc(changes.Containers, func(c explain.ContainerDiff) bool { return c.From != c.To }) {
			continue
		}
		diff.Workloads, diff.Subjects = append(diff.Workloads, changes), append(diff.Subjects, s)
		diff.Total.Workloads++
		diff.Total.Pods += int(s.Workload.Value.Replicas)
		savings.Sum(&diff.Total.WorkloadSavings, changes.Savings)
		for _, v := range s.Advice.Warnings {
			// The change goes to the object that has the template.
			if v.Reason != v1alpha1.ReasonTemplateWorkloadRef && (v.Reason != v1alpha1.ReasonTemplateOwned || s.Record.Spec.Kind.Known()) {
				diff.Warnings = append(diff.Warnings, fmt.Sprintf("%s: %s", render.PlacedName(changes.Subject, true), v.Message))
			}
		}
	}
	return diff
}

// lastHarm returns the revert or OOM kill that a workload is still recovering from, if any.
func lastHarm(s proposal.Subject) []explain.Event {
	story := summary.StoryOf(summary.SubjectOf(s.Record), s.Record)
	for _, row := range slices.Backward(story.Rows) {
		e := row.Event
		if e == nil || e.Type != v1alpha1.EventRevert && e.Type != v1alpha1.EventKill {
			continue
		}
		if s.Record.Status.State.ConsecutiveReverts > 0 || s.Now.Sub(e.At.Time) < plan.PutBackHold {
			return []explain.Event{story.EventOf(e)}
		}
		break
	}
	return nil
}

func compare(s proposal.Subject) explain.WorkloadDiff {
	a, w := s.Advice, s.Workload.Value
	diff := explain.WorkloadDiff{Subject: summary.SubjectOf(s.Record), Object: w.String(), Savings: a.TemplateSavings(a.To)}
	if w.TemplateRef != nil {
		diff.Object = w.TemplateRef.String()
	}
	for _, c := range a.Changes() {
		if slices.ContainsFunc(s.Record.Status.Containers, func(managed v1alpha1.ContainerSizes) bool { return managed.Name == c.Container }) || c.From != c.To {
			diff.Containers = append(diff.Containers, explain.ContainerDiff{
				Name: c.Container, Sidecar: c.Sidecar, SizeDiff: explain.SizeDiff{From: c.From, To: c.To}, Reasons: reasons(s, c),
			})
		}
	}
	if pod, grows := a.PodChange(); grows {
		diff.Pod = &explain.SizeDiff{From: pod.From, To: pod.To}
	}
	for _, move := range a.Targets(a.From, a.To) {
		diff.HPATargets = append(diff.HPATargets, explain.TargetMove{HPAMove: move, Namespace: w.Namespace})
	}
	return diff
}

func reasons(s proposal.Subject, c advice.Change) map[corev1.ResourceName]string {
	all := map[corev1.ResourceName]string{}
	for _, r := range size.Resources {
		grounds := []string{s.Evidence(c.Container, r)}
		for _, adjustment := range s.Advice.Adjustments[c.Container] {
			if adjustment.Resource == r {
				grounds = append(grounds, adjustment.Message)
			}
		}
		grounds = slices.DeleteFunc(grounds, func(ground string) bool { return ground == "" })
		if len(grounds) > 0 && (c.From.Request(r) != c.To.Request(r) || c.From.Limit(r) != c.To.Limit(r)) {
			all[r] = strings.Join(grounds, "; ")
		}
	}
	return all
}

// PrintHeld opens with recent harm, lists what is held, and says how to have it all the same.
func (d *Diff) PrintHeld(p *ui.Printer) {
	for i := range d.Harms {
		e := &d.Harms[i]
		p.Item(ui.Bad.Of("harm:"), ui.Bold.Of(render.PlacedName(e.Subject, true)), ui.Plain.F(" at %s: ", text.Clock(e.At.Time, d.now)),
			render.OfEvent(e).Kind, ui.Plain.Of(": "+text.Sentence(e.Why)))
	}
	render.PrintHolds(p, d.Held, d.Forced)
	if len(d.Held) > 0 && !d.Forced {
		p.Wrap(ui.Dim.Of("--force takes what is held too."))
	}
}
