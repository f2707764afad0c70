package apply

import (
	"cmp"
	"maps"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// NoticeDrift finds pods that another writer has resized. They are put back by an
// ordinary change, a whole cooldown later: it may have been an emergency.
func NoticeDrift(s *goal.Scope) (out plan.Result) {
	out = adoptFormerSize(s)
	g, manager := s.Wanted(), ""
	for pod := range s.Pods.Live() {
		touched := pod.Trial == nil && pod.ResizedBy() != "" && s.State.Accepted != nil ||
			pod.Trial != nil && !pod.Trial.Active() && (!pod.Sent() || pod.In(trial.Overridden))
		if !touched || !s.Resizes() || pod.Boosting() || g.Sizes == nil && !pod.In(trial.Overridden) ||
			g.Sizes != nil && maps.Equal(s.Fit(g, s.Destination(pod)).Sizes, pod.Base) {
			continue
		}
		pod.Drifted, manager = true, cmp.Or(manager, pod.ResizedBy())
		out.Note(pod, verdict.Warn(v1alpha1.ReasonDrifted, plan.Writer(pod.ResizedBy())+" resized the pod. It is put back after a cooldown.").
			Fix(s.Attune("To keep that size, set minAllowed, or", "pause")))
	}
	conflict, news := s.Change.Conflict(v1alpha1.ConflictPods, s.Pods.Any(func(pod *plan.Pod) bool { return pod.Drifted }), manager)
	if out.Add(conflict); news {
		out.Add(s.Change.StartCooldown())
	}
	return out
}

// adoptFormerSize gives a workload that the agent has never had to change a size to
// drift from: the one that it had before another writer's resize. Otherwise that
// resize would become the baseline, and be stepped down at once.
func adoptFormerSize(s *goal.Scope) (out plan.Result) {
	had := s.State.Seen
	if had == nil || s.State.Accepted != nil || s.State.Open != nil || !s.Resizes() || !s.Pods.Any(func(pod *plan.Pod) bool { return pod.ResizedBy() != "" }) {
		return out
	}
	sized := goal.Requests(s.Receipt, goal.Next)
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
