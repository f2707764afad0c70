// Package hpa keeps utilization targets in step with the requests. It owns State.HPATargets.
package hpa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"attune.io/attune/internal/change"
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

	base  hpa.Base
	share hpa.Share
	clamp hpa.Clamp
}

// Tune keeps each opted-in utilization target in step with the requests in the pods'
// specs, whatever moved them: a change, a revert or a new pod. No gate holds it, since
// a target that lags behind scales at the wrong usage.
func Tune(scope *goal.Scope) plan.Result {
	s := step{Scope: scope}
	if !s.Snapshot.HPAs.Known() {
		return s.Result
	}
	autoscalers := slices.SortedFunc(slices.Values(s.Snapshot.HPAs.Value), func(a, b hpa.Autoscaler) int { return cmp.Compare(a.Name, b.Name) })
	remembered := s.State.HPATargets
	s.State.HPATargets = nil
	for i := range autoscalers {
		h := &autoscalers[i]
		if _, owned := workload.Controller(h); !owned && hpa.OptedIn(h) {
			s.tune(h, remembered)
		} else if !owned {
			restore(h, &s.Result)
		}
	}
	conflict, _ := s.Change.Conflict(v1alpha1.ConflictHPA, slices.ContainsFunc(s.Tuned, func(t plan.TunedTarget) bool { return t.Undone }), s.undoneBy)
	s.Add(conflict)
	s.Note(nil, s.Judge.Workload(plan.FollowHPA))
	return s.Result
}

func (s *step) tune(h *hpa.Autoscaler, remembered []v1alpha1.HPATarget) {
	tuned := h.DeepCopy()
	for _, target := range hpa.Targets(h) {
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
		if s.endDispute(t) {
			hpa.Tune(tuned, hpa.Target{HPAMetric: t.HPAMetric, Percent: t.Wanted}, t.base)
		}
		if t.Undone {
			s.undoneBy = cmp.Or(s.undoneBy, workload.LastWriter(h.ManagedFields))
		}
		s.Tuned, s.State.HPATargets = append(s.Tuned, t.TunedTarget), append(s.State.HPATargets, t.HPATarget)
	}
	if !equality.Semantic.DeepEqual(h, tuned) {
		s.HPAWrites = append(s.HPAWrites, plan.HPAWrite{From: h, To: tuned})
	}
}

func indexOf(targets []v1alpha1.HPATarget, metric v1alpha1.HPAMetric) int {
	return slices.IndexFunc(targets, func(t v1alpha1.HPATarget) bool { return t.HPAMetric == metric })
}

// read returns nil for a target that cannot be tuned now, or need not be.
func (s *step) read(h *hpa.Autoscaler, target hpa.Target, was v1alpha1.HPATarget) *tuning {
	base, stored, err := hpa.ReadBase(h, target)
	share, measurable := hpa.ShareOf(target.HPAMetric, s.scaledPods(), s.Cluster)
	switch {
	case err != nil || !measurable || !stored && was.HPA == "" && !s.atWork():
		return nil
	case stored:
	case target.Percent == was.OriginalPercent && (!was.Stored || was.Percent != target.Percent):
		// The base is yet to be stored, or a sync has replaced the whole HPA.
		base = hpa.NewBase(target.Percent, share)
		base.Request = was.OriginalRequest
	default:
		base, was = hpa.NewBase(target.Percent, share), v1alpha1.HPATarget{}
	}
	t := &tuning{TunedTarget: plan.TunedTarget{HPATarget: was, Uniform: share.Uniform}, share: share}
	t.HPAMetric, t.Stored, t.Percent, t.Request = target.HPAMetric, stored, target.Percent, share.Request
	t.Settled = cmp.Or(was.Settled, target.Percent)
	covering, added := base.Covering(share)
	// Containers that were added to a base are announced once the HPA shows them.
	if len(t.Adding) > 0 && len(added) == 0 && base.Request == t.OriginalRequest {
		s.Alarm(v1alpha1.ReasonHPABaseRepaired, "", "HPA %s: %s is now %s, with the new container %s",
			t.HPA, hpa.RequestKey(t.Resource), size.Format(t.Resource, base.Request), strings.Join(t.Adding, ", "))
	}
	t.Adding = added
	s.rebase(t, covering)
	s.noticeOtherWriter(t, was)
	return t
}

func (s *step) rebase(t *tuning, base hpa.Base) {
	t.base, t.OriginalPercent, t.OriginalRequest = base, base.Percent, base.Request
	t.Wanted, t.clamp = base.Retune(t.share, s.Settings.Update.HPATargetBounds.Of(t.Resource))
}

// scaledPods returns the pods that an HPA counts. A boost is left out: it is over
// before a target could follow it.
func (s *step) scaledPods() (pods []hpa.Pod) {
	for pod := range s.Pods.Live() {
		if pod.Status.Phase != corev1.PodPending {
			pods = append(pods, hpa.Pod{Spec: &pod.Spec, Sizes: pod.Base})
		}
	}
	return pods
}

// atWork reports whether the policy is at work on this workload.
func (s *step) atWork() bool { return s.Sizing() && !s.Settings.Paused && s.Acts() }

// noticeOtherWriter tells a sync, which puts back a target that the HPA had before,
// from a person, whose new target becomes the base.
func (s *step) noticeOtherWriter(t *tuning, was v1alpha1.HPATarget) {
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
			s.Announce(v1alpha1.ReasonHPATargetAdopted, "%s was set to %d%%, which later resizes start from", t, t.Percent)
		}
		s.rebase(t, hpa.NewBase(t.Percent, t.share))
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
		cause, advice = "what the limit lets usage reach", "Raise the "+string(t.Resource)+" limit or minAllowed, or scale on an averageValue."
	}
	format := func(percent int32, request int64) string {
		return size.Format(t.Resource, size.RoundUp(t.Resource, hpa.Usage(percent, request)))
	}
	return verdict.Warn(v1alpha1.ReasonHPATargetClamped, fmt.Sprintf("The %s target of HPA %s stops at %d%%, which is %s. It scales at %s per pod, and was set to scale at %s.",
		t.Label(), t.HPA, t.Wanted, cause, format(t.Wanted, t.Request), format(t.OriginalPercent, t.OriginalRequest))).On(hpa.Object(t.HPA)).Advise(advice)
}

// Settle gives a target's move one row and one event once the pods are at rest,
// though it has followed them pod by pod.
func Settle(s *goal.Scope) (out plan.Result) {
	resting := change.PhaseOf(s.State) == change.Idle && !s.Pods.Any(func(pod *plan.Pod) bool { return pod.Lacking || pod.Trial.Active() })
	for _, t := range s.Tuned {
		if t.Percent != t.Wanted || t.Percent == t.Settled || !resting && !t.Uniform {
			continue
		}
		out.Log(plan.Done{
			ID: s.Change.NextID(), At: s.Time(), EndedAt: new(s.Time()),
			Cause: v1alpha1.CauseRequestMoved, Method: v1alpha1.MethodHPATarget, Result: v1alpha1.ResultSuccess,
			HPA: &v1alpha1.HPAMove{HPAMetric: t.HPAMetric, From: t.Settled, To: t.Percent},
		})
		out.Announce(v1alpha1.ReasonHPATargetUpdated, "%s: %d%% to %d%%, for a request of %s", t, t.Settled, t.Percent, size.Format(t.Resource, t.Request))
		stored := &s.State.HPATargets[indexOf(s.State.HPATargets, t.HPAMetric)]
		stored.Previous, stored.Settled = t.Settled, t.Percent
	}
	return out
}

// Release puts the original targets back.
func Release(s *goal.Scope) (out plan.Result) {
	autoscalers := s.Snapshot.HPAs
	if !autoscalers.Known() && len(s.State.HPATargets) > 0 {
		out.BlockCleanup(nil, "HorizontalPodAutoscalers", "the HPA's original target to be put back", autoscalers.Why(), "list and watch horizontalpodautoscalers")
	}
	for i := range autoscalers.Value {
		restore(&autoscalers.Value[i], &out)
	}
	for _, write := range out.HPAWrites {
		object := hpa.Object(write.From.Name)
		if message, refused := s.Snapshot.RefusedWrites[object]; refused {
			out.BlockCleanup(nil, object, "the original target of HPA "+write.From.Name+" to be put back", message, "patch horizontalpodautoscalers")
		}
		out.Pending = true
	}
	return out
}

func restore(h *hpa.Autoscaler, out *plan.Result) {
	if restored := hpa.Restored(h); restored != nil {
		out.HPAWrites = append(out.HPAWrites, plan.HPAWrite{From: h, To: restored})
	}
}
