package gate

import (
	"fmt"
	"slices"
	"time"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates hold a request that an HPA's utilization target cannot follow.

// leadTime lets a reading that began before a target rose end before the request falls.
const leadTime = 2 * time.Second

// eachTarget joins the verdicts on every utilization target that a move would shift.
func eachTarget(j *Judge, m Move, check func(*Judge, *hpa.Autoscaler, hpa.Target) verdict.List) (verdicts verdict.List) {
	for i := range j.s.HPAs.Value {
		for _, target := range hpa.Targets(&j.s.HPAs.Value[i]) {
			if m.From != m.To && hpa.Counts(target.HPAMetric, m.Container, m.Resource) {
				verdicts = append(verdicts, check(j, &j.s.HPAs.Value[i], target)...)
			}
		}
	}
	return verdicts
}

func targetsCannotFollow(j *Judge, _ plan.Action) (verdicts verdict.List) {
	for i := range j.s.HPAs.Value {
		h := &j.s.HPAs.Value[i]
		for _, target := range hpa.Targets(h) {
			verdicts = slices.Concat(verdicts, unreadableBase(j, h, target), undoneTarget(j, h, target))
		}
	}
	return verdicts
}

// unlessReturning lets a request move towards its original, which is what the owner's target was meant for.
func unlessReturning(check func(*Judge, Move) verdict.List) func(*Judge, Move) verdict.List {
	return func(j *Judge, m Move) verdict.List {
		original := j.d.State.Original[m.Container].Request(m.Resource)
		if original > 0 && min(m.From, original) <= m.To && m.To <= max(m.From, original) {
			return nil
		}
		return check(j, m)
	}
}

func targetStaysBehind(j *Judge, m Move) verdict.List { return eachTarget(j, m, staysBehind) }

func staysBehind(j *Judge, h *hpa.Autoscaler, target hpa.Target) verdict.List {
	held := func(reason v1alpha1.Reason, why string) verdict.List {
		return verdict.Block(reason, fmt.Sprintf("HPA %s scales at %d%% of the %s request. %s", h.Name, target.Percent, target.Label(), why)).On(hpa.Object(h.Name))
	}
	switch t := tuned(j, target); j.s.Treatment(h) {
	case hpa.Untuned:
		return held(v1alpha1.ReasonHPAConflict, "A resize would move the usage at which it scales.").Fix(j.tuneHPA(h))
	case hpa.Owned:
		owner, _ := workload.Controller(h)
		return held(v1alpha1.ReasonHPAOwned, fmt.Sprintf("%s owns it and would undo a new target.", owner)).Advise(hpa.OwnerFix(owner, target))
	case hpa.Shared:
		return held(v1alpha1.ReasonHPAConflict, "It scales an owner of several workloads, so its target cannot follow one of them.").
			Advise(hpa.OwnerFix(workload.Ref{Kind: "HorizontalPodAutoscaler", Name: h.Name}, target))
	case hpa.Tuned:
		if t.DisputedAt != nil && !t.Undone && j.settings != nil {
			return verdict.Wait(v1alpha1.ReasonHPATargetPending, fmt.Sprintf("The %s request is held until it is clear that %s stays.", t.Resource, t)).
				On(hpa.Object(h.Name)).Until(t.DisputedAt.Add(j.settings.Update.Cooldown))
		}
	case hpa.Ignored:
	}
	return undoneTarget(j, h, target)
}

func (j *Judge) tuneHPA(h *hpa.Autoscaler) verdict.Fix {
	kind, name := "hpa", h.Name
	if owner := hpa.ScaledObjectOf(h); owner != "" {
		// KEDA copies its annotations to the HPA, and drops any others.
		kind, name = "scaledobject", owner
	}
	return j.kubectl("", "The agent moves the HPA's target with the request.", "annotate", "--overwrite", kind, name, v1alpha1.AnnotationAutoTune+"=true")
}

func baseUnreadable(j *Judge, m Move) verdict.List { return eachTarget(j, m, unreadableBase) }

func unreadableBase(j *Judge, h *hpa.Autoscaler, target hpa.Target) verdict.List {
	_, _, err := hpa.ReadBase(h, target)
	if err == nil || j.s.Treatment(h) != hpa.Tuned {
		return nil
	}
	words := []string{"annotate", "hpa", h.Name}
	for _, key := range hpa.BaseKeys(target.HPAMetric) {
		words = append(words, key+"-")
	}
	return verdict.Block(v1alpha1.ReasonHPABaseUnreadable, fmt.Sprintf("On HPA %s, %v. The %s target and request are held.", h.Name, err, target.Label())).On(hpa.Object(h.Name)).
		Fix(j.kubectl("Correct it, or start again from the present target", "The present target counts as the original.", words...))
}

// undoneTarget holds if another writer has put a tuned target back.
func undoneTarget(j *Judge, h *hpa.Autoscaler, target hpa.Target) verdict.List {
	t := tuned(j, target)
	if t.DisputedAt == nil || !t.Undone {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonHPATargetUndone, fmt.Sprintf("%s put %s back to %d%%, where the request calls for %d%%. The %s request is held meanwhile.",
		plan.Writer(workload.LastWriter(h.ManagedFields)), t, t.Percent, t.Wanted, t.Resource)).On(hpa.Object(h.Name)).
		Advise(fmt.Sprintf("Where the HPA comes from, use an averageValue of %s, or leave spec.metrics out of the sync.", t.Base.AverageValue(t.Resource).AverageValue))
}

// targetsLeaving says why the agent still writes an HPA that nobody asks it to tune.
func targetsLeaving(j *Judge, _ plan.Action) (verdicts verdict.List) {
	for i := range j.d.Tuned {
		if t := &j.d.Tuned[i]; t.Leaving && t.Percent != t.OriginalPercent {
			verdicts = append(verdicts, verdict.Block(v1alpha1.ReasonHPAConflict,
				fmt.Sprintf("Tuning is off, but %s follows the request until the pods are back at their original size.", t)).On(hpa.Object(t.HPA)).
				Advise("New pods get the template's request. Give the template the original one if it has another, and restart the workload.")...)
		}
	}
	return verdicts
}

// tuned returns a target as this pass follows it, or a zero one.
func tuned(j *Judge, target hpa.Target) *plan.TunedTarget {
	if i := slices.IndexFunc(j.d.Tuned, func(t plan.TunedTarget) bool { return t.HPAMetric == target.HPAMetric }); i >= 0 {
		return &j.d.Tuned[i]
	}
	return &plan.TunedTarget{}
}

// lags reports whether an HPA has yet to take a base or a target that the agent sends it.
func lags(t *plan.TunedTarget) bool {
	return t.HPA != "" && !t.Undone && (!t.Stored || t.Percent != t.Wanted)
}

func awaitTarget(t *plan.TunedTarget) verdict.List {
	return verdict.Wait(v1alpha1.ReasonHPATargetPending, fmt.Sprintf("The %s request waits until %s is written.", t.Resource, t)).On(hpa.Object(t.HPA))
}

// targetsLag holds a further step for the moment that a target's write takes.
func targetsLag(j *Judge, _ plan.Action) (verdicts verdict.List) {
	from, to := j.d.Recommendation.From, j.d.Recommendation.To
	for i := range j.d.Tuned {
		t := &j.d.Tuned[i]
		for name, r := range sparse.Values(to) {
			if lags(t) && hpa.Counts(t.HPAMetric, name, r) && from[name].Request(r) != to[name].Request(r) {
				verdicts = append(verdicts, awaitTarget(t)...)
				break
			}
		}
	}
	return verdicts
}

// targetRefused takes over from targetsLag once that write has failed, so that the other resource is free.
func targetRefused(j *Judge, m Move) verdict.List {
	return eachTarget(j, m, func(j *Judge, h *hpa.Autoscaler, target hpa.Target) verdict.List {
		if _, refused := j.s.RefusedWrites[hpa.Object(h.Name)]; refused && lags(tuned(j, target)) {
			return awaitTarget(tuned(j, target))
		}
		return nil
	})
}

// targetMustLead holds a lower request until the target has risen for it. An HPA
// scales out on one high reading, and the old target would give it one.
func targetMustLead(j *Judge, w *write) (verdicts verdict.List) {
	if j.s.Failures[w.Pod.Name].RetryAt.After(j.d.Now) {
		// Nothing is sent before then.
		return nil
	}
	for i := range j.d.Tuned {
		t := &j.d.Tuned[i]
		before := j.d.Ahead(t)
		after := before.Lowered(t.HPAMetric, w.Pod.Scaled(t.Resource), w.Pod.WithBoost(w.To), j.s.Cluster)
		seenAt := j.s.HPAWrittenAt.Truncate(time.Second).Add(leadTime)
		switch needed := t.PercentFor(after); {
		case t.Undone || needed == t.Wanted:
		case t.Percent < needed:
			verdicts = append(verdicts, awaitTarget(t)...)
		case seenAt.After(j.d.Now) && !hpa.ScalesInAtOnce(j.s.HPAs.Value, t.HPA):
			verdicts = append(verdicts, awaitTarget(t).Until(seenAt)...)
		}
	}
	return verdicts
}
