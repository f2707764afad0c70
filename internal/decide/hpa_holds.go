package decide

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// hpaHold keeps a request where it is, because a target cannot follow it.
type hpaHold struct {
	metric  v1alpha1.HPAMetric
	verdict v1alpha1.Verdict
}

// noticeOtherWriter tells a sync, which puts back a target that the HPA had
// before, from a person, whose new target becomes the base.
func (p *pass) noticeOtherWriter(t *tuning, was v1alpha1.HPATarget) {
	adopting := t.Percent == was.OriginalPercent && t.Percent != t.base.Percent
	earlier := !adopting && slices.Contains([]int32{t.base.Percent, was.Settled, was.Previous}, t.Percent)
	// A sync may put back the agent's annotations along with the target.
	moved := was.Percent != 0 && t.Percent != was.Percent && t.Percent != was.Wanted
	foreign := t.Percent != t.base.Tuned
	switch {
	case t.Percent == t.Wanted:
		t.Undone = false
	case foreign && !earlier:
		if !adopting {
			p.announce(v1alpha1.ReasonHPATargetAdopted, "%s was set to %d%%, which later resizes start from", t, t.Percent)
		}
		p.rebase(t, hpa.NewBase(t.Percent, t.share))
		t.Undone, t.DisputedAt, t.Adding, t.Settled, t.Previous = false, nil, nil, t.Percent, 0
		return
	case earlier && (foreign || moved):
		t.Undone, t.Settled = true, t.Percent
	default:
		t.Undone = t.Undone && t.Percent == was.Percent
	}
	if t.Undone != was.Undone {
		t.DisputedAt = new(p.now())
	}
}

// mayRetune keeps the agent from trading writes with a sync. The request is held
// until the agent's target has stood for a cooldown.
func (p *pass) mayRetune(t *tuning) bool {
	if t.DisputedAt == nil {
		return true
	}
	until := t.DisputedAt.Add(p.safety().Cooldown)
	cooled := p.reached(until)
	if !t.Undone && cooled {
		t.DisputedAt = nil
		return true
	}
	if !t.Undone {
		p.holdRequest(t.HPAMetric, wait(v1alpha1.ReasonHPATargetPending,
			fmt.Sprintf("The %s request is held until it is clear that %s stays.", t.Resource, t), until))
		return true
	}
	verdict := aboutHPA(t.HPA, block(v1alpha1.ReasonHPATargetUndone,
		fmt.Sprintf("%s put %s back to %d%%, where the request calls for %d%%. The %s request is held meanwhile.",
			writer(lastWriter(t.autoscaler.ManagedFields)), t, t.Percent, t.Wanted, t.Resource),
		fmt.Sprintf("Where the HPA comes from, set averageUtilization to %d, use an averageValue, or leave spec.metrics out of the sync. "+
			"To keep %d%%: %s", t.Wanted, t.Percent, p.annotateHPA(t.HPA, v1alpha1.AnnotationAutoTune+"-"))))
	p.holdRequest(t.HPAMetric, verdict)
	p.note(nil, verdict)
	return p.mayWrite() && (cooled || p.resumed(v1alpha1.ContestedHPA)) && len(p.editWar(v1alpha1.ContestedHPA)) == 0
}

// contestHPAs counts a round of an edit war for all of the workload's targets.
func (p *pass) contestHPAs() {
	var manager string
	undone := false
	for _, t := range p.tunings {
		if t.Undone {
			undone, manager = true, cmp.Or(manager, lastWriter(t.autoscaler.ManagedFields))
		}
	}
	p.contest(v1alpha1.ContestedHPA, undone, manager)
	if p.settings != nil {
		p.note(nil, p.editWar(v1alpha1.ContestedHPA)...)
	}
}

func (p *pass) holdForOwner(h *hpa.Autoscaler, owner workload.Ref) {
	for _, target := range hpa.Targets(h) {
		p.holdRequest(target.HPAMetric, block(v1alpha1.ReasonHPAOwned,
			fmt.Sprintf("HPA %s scales at %d%% of the %s request. %s owns it and would undo a new target, so that request is held.",
				h.Name, target.Percent, target.Label(), owner),
			hpa.OwnerFix(owner, target)))
	}
}

func (p *pass) holdForUnreadableBase(metric v1alpha1.HPAMetric, cause error) {
	verdict := aboutHPA(metric.HPA, block(v1alpha1.ReasonHPABaseUnreadable,
		fmt.Sprintf("On HPA %s, %v. The %s target and request are held.", metric.HPA, cause, metric.Label()),
		"Correct it, or start again from the present target: "+p.annotateHPA(metric.HPA, strings.Join(hpa.BaseKeys(metric), "- ")+"-")))
	p.holdRequest(metric, verdict)
	p.note(nil, verdict)
}

func (p *pass) annotateHPA(name, arguments string) string {
	return "kubectl -n " + p.Record.Namespace + " annotate hpa " + name + " " + arguments
}

func (p *pass) holdRequest(metric v1alpha1.HPAMetric, verdict v1alpha1.Verdict) {
	p.hpaHolds = append(p.hpaHolds, hpaHold{metric, aboutHPA(metric.HPA, verdict)})
}

// keepHeldRequests takes the held requests out of the next size. The other
// resource moves on.
func (p *pass) keepHeldRequests(next shape.Fitted, present v1alpha1.Sizes) shape.Fitted {
	if !p.acts() {
		return next
	}
	for _, hold := range p.hpaHolds {
		r := hold.metric.Resource
		for _, name := range movedUnder(hold.metric, present, next.Sizes) {
			next.Sizes[name] = next.Sizes[name].With(r, present[name].Request(r), present[name].Limit(r))
			if next.Adjustments == nil {
				next.Adjustments = map[string][]v1alpha1.Adjustment{}
			}
			next.Adjustments[name] = append(next.Adjustments[name], v1alpha1.Adjustment{
				Resource: r, Reason: hold.verdict.Reason, Message: "held for HPA " + hold.metric.HPA + ", whose target cannot follow",
			})
			p.note(nil, hold.verdict)
		}
	}
	return next
}

// awaitTargets objects to a further step while a target lags behind the last.
func (p *pass) awaitTargets() []v1alpha1.Verdict {
	var verdicts []v1alpha1.Verdict
	for _, t := range p.tunings {
		if t.Percent != t.Wanted && len(movedUnder(t.HPAMetric, p.baseline, p.proposal)) > 0 {
			verdicts = append(verdicts, aboutHPA(t.HPA, wait(v1alpha1.ReasonHPATargetPending,
				fmt.Sprintf("The next step waits until %s has followed the last.", t), time.Time{})))
		}
	}
	return verdicts
}

// movedUnder returns the containers whose new request would move a metric.
func movedUnder(metric v1alpha1.HPAMetric, from, to v1alpha1.Sizes) []string {
	var names []string
	for name, r := range values(to) {
		if r == metric.Resource && cmp.Or(metric.Container, name) == name && from[name].Request(r) != to[name].Request(r) {
			names = append(names, name)
		}
	}
	return names
}
