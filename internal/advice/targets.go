package advice

import (
	"fmt"
	"maps"
	"slices"

	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// withFiles returns the HPAs as they will be once the files are applied, which keeps an
// annotation that only the cluster has.
func withFiles(live, files []hpa.Autoscaler) []hpa.Autoscaler {
	all := slices.Clip(live)
	for _, h := range files {
		i := slices.IndexFunc(live, func(old hpa.Autoscaler) bool { return old.Name == h.Name })
		if i < 0 {
			all = append(all, h)
			continue
		}
		if slices.ContainsFunc(hpa.Targets(&h), func(t hpa.Target) bool { return t.Percent == 0 }) {
			// A template fills the target in, and the cluster has its value.
			continue
		}
		annotations := map[string]string{v1alpha1.AnnotationAutoTune: live[i].Annotations[v1alpha1.AnnotationAutoTune]}
		maps.Copy(annotations, h.Annotations)
		all, h.Annotations = slices.Clone(all), annotations
		all[i] = h
	}
	return all
}

// HPAs returns those that scale the workload, in the cluster or in the files.
func (a *Advice) HPAs() []hpa.Autoscaler { return a.scope.Snapshot.HPAs.Value }

// Targets returns the moves that keep each tuned HPA scaling at the same usage, for an
// edit that takes the template from one size to another.
func (a *Advice) Targets(from, to v1alpha1.Sizes) []v1alpha1.HPAMove {
	moves, _ := a.retune(from, to)
	return moves
}

func (a *Advice) warnOfBoundedTargets() {
	if len(a.HPAs()) > 0 {
		_, bounded := a.retune(a.From, a.To)
		a.Warnings = append(a.Warnings, bounded...)
	}
}

func (a *Advice) retune(from, to v1alpha1.Sizes) (moves []v1alpha1.HPAMove, bounded verdict.List) {
	s := a.scope
	facts, typical := s.Snapshot, s.Typical()
	shareAt := func(metric v1alpha1.HPAMetric, sizes v1alpha1.Sizes) (hpa.Share, bool) {
		return hpa.ShareOf(metric, []hpa.Pod{{Spec: typical.Spec, Sizes: sparse.Overlay(typical.Present, a.defaulted(sizes))}}, s.Cluster)
	}
	for i := range facts.HPAs.Value {
		h := &facts.HPAs.Value[i]
		if facts.Treatment(h) != hpa.Tuned || slices.Contains(facts.Advising.FixedHPAs, h.Name) {
			continue
		}
		for _, target := range hpa.Targets(h) {
			before, measured := shareAt(target.HPAMetric, from)
			after, _ := shareAt(target.HPAMetric, to)
			if !measured || before.Request == after.Request {
				continue
			}
			// A target that the agent has tuned is meant for its pods, and not for the template.
			base, stored, err := hpa.ReadBase(h, target)
			if !stored || err != nil {
				base = hpa.NewBase(target.Percent, before)
			}
			percent, clamp := base.Retune(after, s.Settings.Update.HPATargetBounds.Of(target.Resource))
			if clamp != hpa.Unclamped {
				bounded = append(bounded, verdict.Warn(v1alpha1.ReasonHPATargetClamped,
					fmt.Sprintf("a limit or hpaTargetBounds stops the %s target of HPA %s at %d%%, so it will scale at another usage", target.Label(), h.Name, percent))...)
			}
			if percent != target.Percent {
				moves = append(moves, v1alpha1.HPAMove{HPAMetric: target.HPAMetric, From: target.Percent, To: percent})
			}
		}
	}
	return moves, bounded
}
