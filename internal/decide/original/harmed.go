package original

import (
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// CopyHarmedSizes keeps a copy of the harmed sizes on each pod, so that they outlive the
// record. The workload would be a better place, but the agent may have no right to write it.
func CopyHarmedSizes(s *goal.Scope) (out plan.Result) {
	if s.Divided() {
		// They are those of all the pools, and a pod would take them to its own.
		return out
	}
	copied := trial.HarmedSizes(s.State.HarmedSizes)
	for pod := range s.Pods.Live() {
		if len(s.State.HarmedSizes) > 0 && pod.Annotations[v1alpha1.AnnotationHarmedSizes] != copied {
			pod.Action.Metadata.SetHarmedSizes(copied)
		}
	}
	return out
}

// recoverHarmedSizes takes from the pods what the record lacks. Anyone who may edit a pod
// can write there, but can only keep it from going below its original size.
func recoverHarmedSizes(s *goal.Scope) {
	known := trial.HarmedSizes(s.State.HarmedSizes)
	for _, pod := range s.Pods {
		if pod.Annotations[v1alpha1.AnnotationHarmedSizes] == known {
			continue
		}
		for _, h := range trial.ReadHarmedSizes(pod.Annotations) {
			if _, exists := s.State.Original[h.Container]; exists && (h.Resource == size.CPU || h.Resource == size.Memory) && !h.At.IsZero() && !h.At.After(s.Now) {
				h.Pod, h.Harm, h.Detail = short(h.Pod), v1alpha1.Harm(short(string(h.Harm))), short(h.Detail)
				s.Change.Remember(h)
			}
		}
	}
}

// noteNeeds outlasts the window, so that a load which comes back less often finds room.
func noteNeeds(s *goal.Scope) {
	if measured := s.Snapshot.Measured; measured != nil {
		s.Change.NoteNeed(func(container string, r size.Resource) int64 {
			if u := recommend.UsageOf(measured.Evidence, container, r); u != nil {
				return max(u.Peak, u.PodPeak)
			}
			return 0
		})
	}
}

func short(message string) string { return text.Shorten(message, plan.MaxMessage) }
