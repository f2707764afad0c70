// Package original keeps what harm and evidence are measured from. It owns
// State.Original, WatchedSince and Kills.
package original

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Keep brings the original size up to date. It stays as it was while the workload cannot be read.
func Keep(s *goal.Scope) (out plan.Result) {
	if s.State.WatchedSince == nil {
		s.State.WatchedSince = new(s.Time())
	}
	noticeKills(s)
	if s.Workload == nil {
		return out
	}
	was, is := s.State.Original, s.Workload.OriginalSizes()
	if _, annotated := s.Workload.Annotations[v1alpha1.AnnotationOriginalSize]; !annotated {
		takeBackLastWrite(is, was, s.Whole().LastWrite())
	}
	// Where the template is silent, a LimitRange speaks for the owner.
	defaulted := shape.WithDefaults(&s.Workload.Template.Spec, is, s.LimitRanges)
	for name := range is {
		is[name] = defaulted[name]
	}
	// An injected container is in no template, so it counts as its newest pod was given it.
	pods := slices.SortedFunc(s.Pods.Live(), func(a, b *plan.Pod) int { return b.CreationTimestamp.Compare(a.CreationTimestamp.Time) })
	for _, pod := range pods {
		for name := range pod.Base {
			if _, known := is[name]; !known {
				is[name] = createdWith(pod, name, was[name])
			}
		}
	}
	s.State.Original = is
	recoverHarmedSizes(s)
	noteNeeds(s)
	return out
}

// takeBackLastWrite covers a template that was written with no annotation, or has lost it.
// A write of the original size itself leaves none.
func takeBackLastWrite(sizes, original v1alpha1.Sizes, write *v1alpha1.TemplateWrite) {
	if write == nil || write.Restore || !write.Done || original != nil && sparse.ContainsAll(original, write.To) {
		return
	}
	for name, r := range sparse.Values(write.To) {
		if has, found := sizes[name]; found {
			owners := workload.Unwritten(has, write.From[name], write.To[name])
			sizes[name] = has.With(r, owners.Request(r), cmp.Or(owners.Limit(r), has.Limit(r)))
		}
	}
}

// createdWith prefers what is remembered to the size of a pod that has been resized.
func createdWith(pod *plan.Pod, name string, remembered v1alpha1.Size) v1alpha1.Size {
	switch sized := trial.ReadInitialSize(pod.Annotations); {
	case sized != nil && sized.From[name] != v1alpha1.Size{}:
		return sized.From[name]
	case pod.Trial != nil:
		return cmp.Or(remembered, pod.Trial.From[name])
	case pod.ResizedBy() != "":
		return cmp.Or(remembered, pod.Base[name])
	default:
		return pod.Base[name]
	}
}

// noticeKills keeps each container's last OOM kill for a history window, since the pod that shows it may go.
func noticeKills(s *goal.Scope) {
	for _, pod := range s.Pods {
		for name := range pod.Base {
			kill, killed := pod.LastOOMKill(name)
			if child := s.Snapshot.Strain.Value[pod.Name][name].LastOOMKill; child.After(kill.At) {
				kill.At, killed = child, true
			}
			if killed {
				s.State.Kills = append(s.State.Kills, v1alpha1.Kill{Container: name, At: metav1.NewTime(kill.At.UTC().Truncate(time.Second))})
			}
		}
	}
	kills := slices.DeleteFunc(s.State.Kills, func(kill v1alpha1.Kill) bool {
		return s.Valid && s.Now.Sub(kill.At.Time) > s.Settings.Metrics.HistoryWindow
	})
	slices.SortFunc(kills, func(a, b v1alpha1.Kill) int {
		return cmp.Or(cmp.Compare(a.Container, b.Container), b.At.Compare(a.At.Time))
	})
	s.State.Kills = slices.CompactFunc(kills, func(a, b v1alpha1.Kill) bool { return a.Container == b.Container })
}
