package status

import (
	"cmp"
	"slices"

	"attune.io/attune/internal/plan"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	maxSamplePods = 3
	// maxVerdicts bounds the record when each of many nodes holds a pod.
	maxVerdicts = 30
)

// summarize counts the pods of each distinct verdict, and puts blocks first, a failed revert
// before all. Where it must cut, every reason keeps a place for each of its effects.
func summarize(notes []plan.Note) []v1alpha1.VerdictSummary {
	type kind struct {
		effect v1alpha1.Effect
		reason v1alpha1.Reason
	}
	type key struct {
		kind

		object, message string
	}
	type onPod struct {
		index int
		pod   *plan.Pod
	}
	var list []v1alpha1.VerdictSummary
	index, kinds, counted := map[key]int{}, map[kind]bool{}, map[onPod]bool{}
	for _, note := range notes {
		for _, v := range note.Verdicts {
			k := key{kind{v.Effect, v.Reason}, v.Object, v.Message}
			i, found := index[k]
			if !found && len(list) >= maxVerdicts && kinds[k.kind] {
				continue
			} else if !found {
				i, list = len(list), append(list, v1alpha1.VerdictSummary{Verdict: v})
				index[k], kinds[k.kind] = i, true
			}
			if on := (onPod{i, note.Pod}); note.Pod != nil && !counted[on] {
				counted[on] = true
				if list[i].Pods++; list[i].Pods <= maxSamplePods {
					list[i].SamplePods = append(list[i].SamplePods, note.Pod.Name)
				}
			}
		}
	}
	order := []v1alpha1.Effect{v1alpha1.EffectBlock, v1alpha1.EffectWait, v1alpha1.EffectWarn}
	rank := func(v v1alpha1.VerdictSummary) int {
		if v.Reason == v1alpha1.ReasonRevertFailed {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(list, func(a, b v1alpha1.VerdictSummary) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.Effect), slices.Index(order, b.Effect)), cmp.Compare(rank(a), rank(b)))
	})
	return list
}
