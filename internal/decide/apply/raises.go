package apply

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// NoticeRaises marks, on each pod, what another writer has raised there. The mark stays
// until the pod is down again. It runs before any step can give the pod a new trial,
// after which the raise would look like ours.
func NoticeRaises(s *goal.Scope) (out plan.Result) {
	var announced []string
	for pod := range s.Pods.Live() {
		ours := s.Resizes() || s.Persists() || !s.Valid && pod.Trial != nil
		if len(pod.Raises) == 0 && (!ours || pod.ResizedBy() == "") {
			continue
		}
		news := followRaises(s, pod)
		if text := trial.ManualRaises(pod.Raises); text != pod.Annotations[v1alpha1.AnnotationManualRaises] {
			pod.Action.Metadata.SetManualRaises(text)
		}
		verdicts := s.Judge.Pod(gate.Propose(plan.FollowRaises, pod, pod.Size()))
		out.Note(pod, verdicts)
		for _, v := range verdicts {
			if news && !slices.Contains(announced, v.Message) {
				announced = append(announced, v.Message)
				out.Announce(v.Reason, "%s", v.Message)
			}
		}
	}
	return out
}

func followRaises(s *goal.Scope, pod *plan.Pod) (anyNews bool) {
	at, untouched := raisedAt(s, pod), untouchedSize(s, pod)
	// A raise that was past its hold when the watch began is simply the pod's size.
	ancient := s.Valid && at.Before(s.Now) && s.Judge.HoldEnd(v1alpha1.ManualRaise{At: metav1.NewTime(at)}).IsZero()
	for _, name := range slices.Sorted(maps.Keys(s.Managed(pod.Base))) {
		for _, r := range size.Resources {
			has, expected := pod.Base[name], untouched[name]
			if before := pod.Trial; ancient || pod.ResizedBy() == "" || pod.In(trial.Applying, trial.Reverting, trial.Withdrawing) &&
				before.Before()[name].Request(r) == has.Request(r) && before.Before()[name].Limit(r) == has.Limit(r) {
				// Nobody else has raised it, or our resize is yet to be sent.
				expected = has
			}
			var news bool
			pod.Raises, news = pod.Raises.Follow(name, r, expected, has, at)
			anyNews = anyNews || news
		}
	}
	pod.Raises = pod.Raises.Without(func(raise v1alpha1.ManualRaise) bool { return ended(s, pod, &raise) })
	return anyNews
}

// raisedAt is now, unless the pod was resized before the agent knew the workload.
func raisedAt(s *goal.Scope, pod *plan.Pod) time.Time {
	if at := pod.ResizedByOtherAt(); !at.IsZero() && at.Before(s.State.WatchedSince.Time) {
		return at.UTC()
	}
	return s.Now
}

// untouchedSize returns the size that a pod would have if no other writer had resized it.
func untouchedSize(s *goal.Scope, pod *plan.Pod) v1alpha1.Sizes {
	if pod.Trial != nil {
		return pod.Trial.To
	}
	sizes := sparse.Overlay(pod.Base, s.State.Original)
	if s.Workload != nil {
		sizes = sparse.Overlay(sizes, shape.WithDefaults(&s.Workload.Template.Spec, s.State.Template, s.LimitRanges))
	}
	return sizes
}

// ended reports whether a raise was taken back, or has been stepped down to the wanted size.
func ended(s *goal.Scope, pod *plan.Pod, raise *v1alpha1.ManualRaise) bool {
	r := raise.Resource
	has, want := pod.Base[raise.Container], s.Wanted().Sizes[raise.Container]
	switch {
	case !s.Valid || pod.Trial.Active():
		return false
	case !raise.OfRequest() && !raise.OfLimit() && (pod.Trial == nil || !pod.Sent() || !s.Judge.HoldEnd(*raise).IsZero()):
		return true
	default:
		return s.Judge.HoldEnd(*raise).IsZero() && has.Request(r) <= cmp.Or(want.Request(r), raise.From.Request(r)) &&
			(want.Limit(r) == 0 || has.Limit(r) <= want.Limit(r))
	}
}
