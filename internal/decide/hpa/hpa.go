// Package hpa keeps utilization targets in step with the requests. It owns State.HPATargets.
package hpa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

type step struct {
	*goal.Scope
	plan.Result

	// undoneBy is the first field manager that has put a target back.
	undoneBy string
}

// tuning is one utilization target in this pass.
type tuning struct {
	plan.TunedTarget

	clamp hpa.Clamp
}

// Read works out each tuned target from the requests in the pods' specs, whatever
// moved them: a change, a revert, a boost or a new pod.
func Read(scope *goal.Scope) plan.Result {
	s := step{Scope: scope}
	if !s.Snapshot.HPAs.Known() {
		return s.Result
	}
	remembered := s.State.HPATargets
	s.State.HPATargets = nil
	for _, h := range byName(s.Snapshot.HPAs.Value) {
		switch treatment := s.Snapshot.Treatment(h); {
		case treatment == hpa.Tuned:
			s.follow(h, remembered, false)
		case treatment == hpa.Ignored || !hpa.WasTuned(h):
		case treatment == hpa.Untuned && !s.hasReturned(h, remembered):
			s.follow(h, remembered, true)
		default:
			handBack(s.Scope, h, &s.Result)
		}
	}
	conflict, _ := s.Change.Conflict(v1alpha1.ConflictHPA, slices.ContainsFunc(s.Tuned, func(t plan.TunedTarget) bool { return t.Undone }), s.undoneBy)
	s.Add(conflict)
	s.Note(nil, s.Judge.Workload(plan.FollowHPA))
	return s.Result
}

func byName(autoscalers []hpa.Autoscaler) []*hpa.Autoscaler {
	sorted := make([]*hpa.Autoscaler, len(autoscalers))
	for i := range autoscalers {
		sorted[i] = &autoscalers[i]
	}
	slices.SortFunc(sorted, func(a, b *hpa.Autoscaler) int { return cmp.Compare(a.Name, b.Name) })
	return sorted
}

// hasReturned reports whether no target of an HPA needs following any more, and history has its last move.
func (s *step) hasReturned(h *hpa.Autoscaler, remembered []v1alpha1.HPATarget) bool {
	return !slices.ContainsFunc(hpa.Targets(h), func(target hpa.Target) bool {
		i := indexOf(remembered, target.HPAMetric)
		return hpa.Stands(h, target) && (!atOriginal(s.Scope, target.HPAMetric) || s.Pods.Any((*plan.Pod).Boosted) ||
			!s.Pods.None() && i >= 0 && (remembered[i].Settled != target.Percent || target.Percent != s.percentNow(h, target)))
	})
}

// percentNow returns the target that the pods' requests call for.
func (s *step) percentNow(h *hpa.Autoscaler, target hpa.Target) int32 {
	base, _, _ := hpa.ReadBase(h, target)
	share, measurable := shareOf(s.Scope, target.HPAMetric, present)
	if !measurable {
		return target.Percent
	}
	percent, _ := base.Retune(share, s.Settings.Update.HPATargetBounds.Of(target.Resource))
	return percent
}

func (s *step) follow(h *hpa.Autoscaler, remembered []v1alpha1.HPATarget, leaving bool) {
	for _, target := range hpa.Targets(h) {
		if leaving && !hpa.Stands(h, target) {
			continue
		}
		var was v1alpha1.HPATarget
		if i := indexOf(remembered, target.HPAMetric); i >= 0 {
			was = remembered[i]
		}
		t := s.read(h, target, was)
		if t == nil {
			if was.HPA != "" {
				s.State.HPATargets = append(s.State.HPATargets, was)
			}
			continue
		}
		s.Note(nil, t.clamped())
		t.Leaving, t.Disputed = leaving, !s.endDispute(t)
		if t.Undone {
			s.undoneBy = cmp.Or(s.undoneBy, workload.LastWriter(h.ManagedFields))
		}
		s.Tuned, s.State.HPATargets = append(s.Tuned, t.TunedTarget), append(s.State.HPATargets, t.HPATarget)
	}
}

// read returns nil for a target that cannot be tuned now, or need not be.
func (s *step) read(h *hpa.Autoscaler, target hpa.Target, was v1alpha1.HPATarget) *tuning {
	base, stored, err := hpa.ReadBase(h, target)
	share, measurable := shareOf(s.Scope, target.HPAMetric, present)
	switch {
	case err != nil || !measurable || !stored && was.HPA == "" && !s.atWork():
		return nil
	case stored:
	case target.Percent == was.OriginalPercent && (!was.Stored || was.Percent != target.Percent):
		// The base is yet to be stored, or a sync has replaced the whole HPA.
		base = hpa.NewBase(target.Percent, share)
		base.Request = was.OriginalRequest
	case was.Stored || hpa.HasMoved(h, target):
		// Someone has deleted the base, and the target is not the owner's.
		base, was = s.newBase(target, unboosted), v1alpha1.HPATarget{}
	default:
		// The owner chose the target for the owner's size, whatever the pods have now.
		base, was = s.newBase(target, original), v1alpha1.HPATarget{}
	}
	t := &tuning{TunedTarget: plan.TunedTarget{HPATarget: was, Share: share, Bounds: s.Settings.Update.HPATargetBounds.Of(target.Resource)}}
	t.HPAMetric, t.Stored, t.Percent, t.Request = target.HPAMetric, stored, target.Percent, share.Request
	t.Settled = cmp.Or(was.Settled, target.Percent)
	owners, _ := shareOf(s.Scope, target.HPAMetric, original)
	covering, added := base.Covering(owners)
	// Containers that were added to a base are announced once the HPA shows them.
	if len(t.Adding) > 0 && len(added) == 0 && base.Request == t.OriginalRequest {
		s.Alarm(v1alpha1.ReasonHPABaseRepaired, "", "HPA %s: %s is now %s, with the new container %s",
			t.HPA, hpa.RequestKey(t.Resource), size.Format(t.Resource, base.Request), strings.Join(t.Adding, ", "))
	}
	t.Adding = added
	t.rebase(covering)
	s.noticeOtherWriter(t, was)
	return t
}

func (s *step) newBase(target hpa.Target, at view) hpa.Base {
	share, _ := shareOf(s.Scope, target.HPAMetric, at)
	return hpa.NewBase(target.Percent, share)
}

func (t *tuning) rebase(base hpa.Base) {
	t.Base, t.OriginalPercent, t.OriginalRequest = base, base.Percent, base.Request
	t.Wanted, t.clamp = base.Retune(t.Share, t.Bounds)
}

// atWork reports whether the policy is at work on this workload.
func (s *step) atWork() bool { return s.Sizing() && !s.Settings.Paused && !s.State.Paused && s.Acts() }

// noticeOtherWriter tells a sync, which puts back a target that the HPA had before,
// from a person, whose new target becomes the base.
func (s *step) noticeOtherWriter(t *tuning, was v1alpha1.HPATarget) {
	adopting := t.Percent == was.OriginalPercent && t.Percent != t.Base.Percent
	earlier := !adopting && slices.Contains([]int32{t.Base.Percent, was.Settled, was.Previous}, t.Percent)
	// A sync may put back the agent's annotations along with the target.
	moved := was.Percent != 0 && t.Percent != was.Percent && t.Percent != was.Wanted
	foreign := t.Percent != t.Base.Tuned
	switch {
	case t.Percent == t.Wanted:
		if t.Undone = false; was.Percent != 0 && t.Percent != was.Wanted && (foreign || moved) {
			// A target that rose ahead of a resize was put back, so the resize must not follow.
			t.DisputedAt = new(s.Time())
		}
	case foreign && !earlier:
		if !adopting {
			s.Announce(v1alpha1.ReasonHPATargetAdopted, "%s was set to %d%%, which later resizes start from", t, t.Percent)
		}
		t.rebase(s.newBase(hpa.Target{HPAMetric: t.HPAMetric, Percent: t.Percent}, unboosted))
		t.Undone, t.DisputedAt, t.Adding, t.Settled, t.Previous = false, nil, nil, t.Percent, 0
		return
	case earlier && (foreign || moved):
		t.Undone, t.Settled = true, t.Percent
	default:
		t.Undone = t.Undone && t.Percent == was.Percent
	}
	if t.Undone != was.Undone {
		t.DisputedAt = new(s.Time())
	}
}

// endDispute keeps the agent from trading writes with a sync, and reports whether the
// target may be written. A dispute ends when the agent's target has stood for a cooldown.
func (s *step) endDispute(t *tuning) bool {
	if t.DisputedAt == nil {
		return true
	}
	until := t.DisputedAt.Add(s.Settings.Update.Cooldown)
	cooled := !until.After(s.Now)
	if s.WakeAt(until); !t.Undone && cooled {
		t.DisputedAt = nil
	}
	return !t.Undone || s.atWork() && (cooled || s.Resumed(v1alpha1.ConflictHPA)) && s.Judge.Workload(plan.RetuneHPA).Allows()
}

func (t *tuning) clamped() verdict.List {
	bound := "updateStrategy.hpaTargetBounds." + string(t.Resource)
	var cause, advice string
	switch t.clamp {
	case hpa.Unclamped:
		return nil
	case hpa.AtMin:
		cause, advice = bound+".min", "Lower that bound, or "+string(t.Resource)+".maxAllowed."
	case hpa.AtMax:
		cause, advice = bound+".max", "Raise that bound, or "+string(t.Resource)+".minAllowed."
	default:
		cause, advice = "as high as the limit leaves room to scale out", "Raise the "+string(t.Resource)+" limit or minAllowed, or scale on an averageValue."
	}
	format := func(percent int32, request int64) string {
		return size.Format(t.Resource, size.RoundUp(t.Resource, hpa.Usage(percent, request)))
	}
	return verdict.Warn(v1alpha1.ReasonHPATargetClamped, fmt.Sprintf("The %s target of HPA %s stops at %d%%, which is %s. It scales at %s per pod, and was set to scale at %s.",
		t.Label(), t.HPA, t.Wanted, cause, format(t.Wanted, t.Request), format(t.OriginalPercent, t.OriginalRequest))).On(hpa.Object(t.HPA)).Advise(advice)
}
