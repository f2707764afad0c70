package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// verdictsOf returns the check that reports the verdicts which the catalogue
// assigns to it. A new gate's go to verdict.CheckOther, where a wait counts only
// if it offers a fix, for then it may not end by itself.
func verdictsOf(id verdict.Check, fine string) check.Func {
	return check.Each(view.AllRecords, fine, func(r view.Sized, outcome *check.Outcome) {
		for _, held := range r.Status.Verdicts {
			endsByItself := held.Effect == v1alpha1.EffectWait && (held.Fix == "" || held.Until != nil)
			if verdict.Lookup(held.Reason).Check == id && (id != verdict.CheckOther || !endsByItself) {
				finding := verdictFinding(r, held)
				if holdsNothingAsked(r, verdict.Lookup(held.Reason)) {
					finding.Severity = check.Note
				}
				outcome.Add(finding)
			}
		}
	})
}

// holdsNothingAsked is true of a gate on resizes where nobody asks for one. The other
// checks are of features that are on, or of what earlier resizes have left.
func holdsNothingAsked(r view.Sized, entry verdict.Entry) bool {
	isGate := slices.Contains([]verdict.Check{verdict.CheckOther, verdict.CheckHPATargets, verdict.CheckManualRaises}, entry.Check) && !entry.Fault && !entry.FromMemory
	return isGate && r.Policy.Unseen == nil && !r.Policy.Acts() && r.Status.State.Undo == ""
}

func verdictFinding(r view.Sized, held v1alpha1.VerdictSummary) check.Finding {
	finding := check.Finding{
		Object: workloadObject(r.AttuneWorkload), Reason: string(held.Reason),
		Cause: fmt.Sprintf("%s (%s)", strings.TrimSuffix(held.Message, "."), held.Reason),
	}
	if held.Effect == v1alpha1.EffectBlock && !verdict.Lookup(held.Reason).Deliberate {
		finding.Severity = check.Fail
	}
	var details []string
	if r.OfPool() {
		details = append(details, "pool "+r.Spec.Partition.Pool)
	}
	if _, name, _ := strings.Cut(held.Object, "/"); name != "" && !strings.Contains(held.Message, name) && !slices.Contains(held.SamplePods, name) {
		details = append(details, held.Object)
	}
	if len(held.SamplePods) > 0 {
		pods := "pod " + held.SamplePods[0]
		if held.Pods > 1 {
			pods += fmt.Sprintf(" and %d more", held.Pods-1)
		}
		details = append(details, pods)
	}
	finding.Detail = strings.Join(details, ", ")
	fix := verdict.FixOf(held.Verdict)
	finding.Fix, finding.Effect = fix.Text, fix.Effect
	for _, command := range fix.Commands {
		if verdict.Starts(command, "kubectl", "attune", "doctor") {
			// The reader has just run it.
			finding.Fix = cmp.Or(finding.Fix, "see the other findings")
		} else {
			finding.Commands = append(finding.Commands, []verdict.Command{command})
		}
	}
	if held.Fix == "" {
		finding.Fix, finding.Commands = "see all that holds it", attune("explain", finding.Object)
	}
	return finding
}

func synced(ctx context.Context, v *view.View) (check.Outcome, error) {
	outcome, err := verdictsOf(verdict.CheckSynced, "the agent's resizes are in place")(ctx, v)
	if err != nil {
		return outcome, err
	}
	explained := map[check.Object]bool{}
	for _, finding := range outcome.Findings {
		explained[finding.Object] = true
	}
	records, err := view.ActiveRecords(ctx, v)
	for _, r := range records {
		if sync, object := r.Status.Sync, workloadObject(r.AttuneWorkload); sync != nil && !sync.Synced && !explained[object] {
			if id := verdict.Lookup(sync.Reason).Check; id == verdict.CheckTemplateWrites || id == verdict.CheckHPATargets {
				continue
			}
			outcome.Add(check.Finding{
				Severity: check.Fail, Object: object,
				Cause: fmt.Sprintf("the pods do not have the size that the agent wants (%s)", sync.Reason),
				Fix:   "see what holds them", Commands: attune("explain", object),
			})
		}
	}
	return outcome, err
}

// conditions reports what the agent says of a policy as a whole.
func conditions(ctx context.Context, v *view.View) (check.Outcome, error) {
	return check.Each(view.Policies, "no policy reports another problem", func(p *view.Policy, outcome *check.Outcome) {
		addConditions(outcome, p, v.Record)
	})(ctx, v)
}

// addConditions leaves out what is said of other workloads than only, if that is set.
func addConditions(outcome *check.Outcome, p *view.Policy, only *v1alpha1.AttuneWorkload) {
	if !p.Active() || p.Status.ObservedGeneration != p.Generation {
		return
	}
	add := func(severity check.Severity, reason, message string) {
		outcome.Add(check.Finding{
			Severity: severity, Object: policyObject(p), Topic: reason,
			Cause: fmt.Sprintf("%s (%s)", strings.TrimSuffix(text.Sentence(message), "."), reason),
			Fix:   "see the details", Commands: attune("explain", policyObject(p)),
		})
	}
	ready := meta.FindStatusCondition(p.Status.Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil || ready.Status != metav1.ConditionFalse || only != nil && !sharesIn(only, ready.Reason) || p.ClusterWide() && !holdsEverywhere(ready.Reason):
		for _, e := range p.Status.WorkloadErrors {
			if only == nil || e.Workload == only.Spec.Name {
				add(check.Warn, e.Reason, e.Workload+": "+e.Error)
			}
		}
	case ready.Reason == v1alpha1.ReadyInsufficientData:
		add(check.Warn, ready.Reason, ready.Message)
	default:
		add(check.Fail, ready.Reason, ready.Message)
	}
}

// sharesIn is false if a policy is not Ready for the usage of other workloads alone.
func sharesIn(record *v1alpha1.AttuneWorkload, reason string) bool {
	state, ofUsage := map[string]v1alpha1.MeasurementState{
		v1alpha1.ReadyMetricsUnavailable: v1alpha1.MeasurementUnavailable, v1alpha1.ReadyAmbiguousMetrics: v1alpha1.MeasurementAmbiguous,
	}[reason]
	return !ofUsage || record.Status.Measurement.State == state
}
