package apply

import (
	"cmp"
	"maps"
	"slices"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// NoticeDrift finds pods that another writer has resized. They are put back by an
// ordinary change, a whole cooldown later: it may have been an emergency. A raise
// first has its hold, and then takes one change for each step down.
func NoticeDrift(s *goal.Scope) (out plan.Result) {
	out = adoptFormerSize(s)
	g, manager, conflicting, fresh := s.Wanted(), "", false, false
	for pod := range s.Pods.Live() {
		touched := pod.Trial == nil && pod.ResizedBy() != "" && s.State.Accepted != nil ||
			pod.Trial != nil && !pod.Trial.Active() && (!pod.Sent() || pod.In(trial.Overridden))
		if !touched && len(pod.Raises) == 0 || !s.Resizes() || pod.Boosting() {
			continue
		}
		want, message := s.ForPod(g, pod).Sizes, " resized the pod. It is put back after a cooldown."
		switch i := slices.IndexFunc(pod.Raises, func(raise v1alpha1.ManualRaise) bool {
			return s.Judge.HoldEnd(raise).IsZero() && sparse.Lowers(pod.Base[raise.Container], want[raise.Container], raise.Resource)
		}); {
		case touched && strayed(pod, g, want):
			fresh = true
		case i >= 0:
			message = " raised the pod, and that hold is over. It is put back by one step for each cooldown."
			fresh = fresh || pod.Raises[i].At.Add(s.Settings.Update.Cooldown).After(s.Now)
		default:
			continue
		}
		pod.Drifted, conflicting, manager = true, conflicting || touched, cmp.Or(manager, pod.ResizedBy())
		out.Note(pod, verdict.Warn(v1alpha1.ReasonDrifted, plan.Writer(pod.ResizedBy())+message).
			Fix(s.Attune("To keep that size, set minAllowed, or", "pause")))
	}
	conflict, news := s.Change.Conflict(v1alpha1.ConflictPods, conflicting, manager)
	if out.Add(conflict); news && fresh {
		out.Add(s.Change.StartCooldown())
	}
	return out
}

// strayed reports whether a pod that another writer resized lacks the wanted size,
// other than by a raise.
func strayed(pod *plan.Pod, g goal.Goal, want v1alpha1.Sizes) bool {
	if len(pod.Raises) == 0 {
		return g.Sizes == nil && pod.In(trial.Overridden) || g.Sizes != nil && !maps.Equal(want, pod.Base)
	}
	_, lacks := sparse.Changed(pod.Base, want)
	for name, r := range sparse.Values(lacks) {
		has := pod.Base[name]
		ours := pod.Trial != nil && pod.Trial.To[name].Request(r) == has.Request(r) && pod.Trial.To[name].Limit(r) == has.Limit(r)
		if pod.Raises.Index(name, r) < 0 && !ours {
			return true
		}
	}
	return false
}

// adoptFormerSize gives a workload that the agent has never had to change a size to
// drift from: the one that it had before another writer's resize. Otherwise that
// resize would become the baseline, and be stepped down at once.
func adoptFormerSize(s *goal.Scope) (out plan.Result) {
	if s.State.Accepted != nil || s.State.Open != nil || !s.Resizes() || !s.Pods.Any(func(pod *plan.Pod) bool { return pod.ResizedBy() != "" }) {
		return out
	}
	had, sized := s.State.Seen, goal.Requests(s.Receipt, goal.Next)
	if had == nil {
		return out
	}
	if s.Pods.Any(func(pod *plan.Pod) bool { return len(pod.Raises) > 0 }) {
		return s.Change.Adopt(s.Controlled(s.Typical().Present, sized), nil)
	}
	former := s.Controlled(had, sized)
	moved := func(sizes v1alpha1.Sizes) bool { return !maps.Equal(s.Controlled(sizes, sized), former) }
	byAnother := func(pod *plan.Pod) bool {
		return pod.Trial == nil && pod.ResizedBy() != "" && !pod.Boosting() && moved(pod.Size())
	}
	if s.Pods.Any(byAnother) && moved(s.Pods.Current().Largest(had, (*plan.Pod).Size)) {
		return s.Change.Adopt(former, nil)
	}
	return out
}
