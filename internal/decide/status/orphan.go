package status

import (
	"maps"
	"slices"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Orphaned is Report for a record that no policy has. It recommends nothing, so that
// no report, export or sum can count advice that nobody keeps up to date.
func Orphaned(s *goal.Scope, decided *plan.Result) v1alpha1.AttuneWorkloadStatus {
	status := Report(s, decided)
	status.Mode, status.Measurement, status.Receipt = "", v1alpha1.Measurement{}, nil
	status.Progress, status.Savings, status.Containers = v1alpha1.Progress{}, v1alpha1.WorkloadSavings{}, nil
	current := s.CoveredPods().Current().Largest(s.State.Original, (*plan.Pod).Size)
	for _, name := range slices.Sorted(maps.Keys(current)) {
		status.Containers = append(status.Containers, v1alpha1.ContainerSizes{Name: name, Template: s.State.Template[name], Current: current[name]})
	}
	if status.Activity == v1alpha1.ActivityBlocked {
		status.Activity = v1alpha1.ActivityOrphaned
	}
	return status
}
