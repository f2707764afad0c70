package gate

import (
	"cmp"
	"fmt"
	"slices"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates hold a request that an HPA's utilization target cannot follow.

func targetsCannotFollow(j *Judge, _ plan.Action) (verdicts verdict.List) {
	for i := range j.s.HPAs.Value {
		for _, target := range hpa.Targets(&j.s.HPAs.Value[i]) {
			verdicts = append(verdicts, brokenTarget(j, &j.s.HPAs.Value[i], target)...)
		}
	}
	return verdicts
}

func heldForHPA(j *Judge, m Move) (verdicts verdict.List) {
	if m.From == m.To || j.settings == nil {
		return nil
	}
	for i := range j.s.HPAs.Value {
		h := &j.s.HPAs.Value[i]
		for _, target := range hpa.Targets(h) {
			if !countsTowards(target.HPAMetric, m.Container, m.Resource) {
				continue
			}
			if owner, owned := workload.Controller(h); owned {
				verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonHPAOwned,
					fmt.Sprintf("HPA %s scales at %d%% of the %s request. %s owns it and would undo a new target, so that request is held.", h.Name, target.Percent, target.Label(), owner)).
					On(hpa.Object(h.Name)).Advise(hpa.OwnerFix(owner, target))...)
			} else if t := tuned(j, target); t.DisputedAt != nil && !t.Undone {
				verdicts = append(verdicts, verdict.Wait(v1alpha1.ReasonHPATargetPending, fmt.Sprintf("The %s request is held until it is clear that %s stays.", t.Resource, t)).
					On(hpa.Object(h.Name)).Until(t.DisputedAt.Add(j.settings.Update.Cooldown))...)
			}
			verdicts = append(verdicts, brokenTarget(j, h, target)...)
		}
	}
	return verdicts
}

// brokenTarget holds if a tuned target's base cannot be read, or another writer has put it back.
func brokenTarget(j *Judge, h *hpa.Autoscaler, target hpa.Target) verdict.List {
	if _, owned := workload.Controller(h); owned || !hpa.OptedIn(h) {
		return nil
	}
	if _, _, err := hpa.ReadBase(h, target); err != nil {
		words := []string{"annotate", "hpa", h.Name}
		for _, key := range hpa.BaseKeys(target.HPAMetric) {
			words = append(words, key+"-")
		}
		return verdict.Block(v1alpha1.ReasonHPABaseUnreadable, fmt.Sprintf("On HPA %s, %v. The %s target and request are held.", h.Name, err, target.Label())).On(hpa.Object(h.Name)).
			Fix(j.kubectl("Correct it, or start again from the present target", "The present target counts as the original.", words...))
	}
	t := tuned(j, target)
	if t.DisputedAt == nil || !t.Undone {
		return nil
	}
	advice := fmt.Sprintf("Where the HPA comes from, set averageUtilization to %d, use an averageValue, or leave spec.metrics out of the sync. To keep %d%%", t.Wanted, t.Percent)
	return verdict.Block(v1alpha1.ReasonHPATargetUndone, fmt.Sprintf("%s put %s back to %d%%, where the request calls for %d%%. The %s request is held meanwhile.",
		plan.Writer(workload.LastWriter(h.ManagedFields)), t, t.Percent, t.Wanted, t.Resource)).On(hpa.Object(h.Name)).
		Fix(j.kubectl(advice, "The target no longer follows the request.", "annotate", "hpa", h.Name, v1alpha1.AnnotationAutoTune+"-"))
}

// tuned returns a target as this pass follows it, or a zero one.
func tuned(j *Judge, target hpa.Target) plan.TunedTarget {
	if i := slices.IndexFunc(j.d.Tuned, func(t plan.TunedTarget) bool { return t.HPAMetric == target.HPAMetric }); i >= 0 {
		return j.d.Tuned[i]
	}
	return plan.TunedTarget{}
}

// targetsLag holds a further step while a target has not followed the last.
func targetsLag(j *Judge, _ plan.Action) (verdicts verdict.List) {
	from, to := j.d.Recommendation.From, j.d.Recommendation.To
	for _, t := range j.d.Tuned {
		for name, r := range sparse.Values(to) {
			if t.Percent != t.Wanted && countsTowards(t.HPAMetric, name, r) && from[name].Request(r) != to[name].Request(r) {
				verdicts = append(verdicts, verdict.Wait(v1alpha1.ReasonHPATargetPending, fmt.Sprintf("The next step waits until %s has followed the last.", t)).On(hpa.Object(t.HPA))...)
				break
			}
		}
	}
	return verdicts
}

func countsTowards(metric v1alpha1.HPAMetric, container string, r size.Resource) bool {
	return r == metric.Resource && cmp.Or(metric.Container, container) == container
}
