package sizing

import (
	"slices"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// chooseReceipt keeps the stored evidence for as long as the new would make no
// difference, so that a settled workload costs one write per cooldown.
func chooseReceipt(s *goal.Scope, names []string, baseline v1alpha1.Sizes) *v1alpha1.Receipt {
	input := inputFor(s, names, baseline)
	compute := func(evidence *v1alpha1.Evidence) *v1alpha1.Receipt {
		input.Evidence = evidence
		return new(recommend.Draft(input))
	}
	var kept *v1alpha1.Receipt
	if stored := s.Receipt; stored != nil {
		kept = compute(&stored.Evidence)
		recommend.Seal(kept, stored)
	}
	measured := s.Snapshot.Measured
	switch {
	case measured == nil:
		return kept
	case measured.State == v1alpha1.MeasurementAmbiguous:
		return nil
	case measured.State == v1alpha1.MeasurementUnavailable && measured.Evidence == nil:
		return kept
	case measured.Evidence == nil:
		return nil
	}
	if fresh := compute(measured.Evidence); kept == nil || worthStoring(s, kept, fresh, names) {
		recommend.Seal(fresh, nil)
		return fresh
	}
	return kept
}

func worthStoring(s *goal.Scope, kept, fresh *v1alpha1.Receipt, names []string) bool {
	was, is := &kept.Evidence, &fresh.Evidence
	progress := recommend.Progress(was, s.Settings, names)
	switch {
	case is.Query.End.Sub(was.Query.End.Time).Abs() >= s.Settings.Update.Cooldown,
		!recommend.SameQuestion(was.Query, is.Query),
		was.Partial != is.Partial, was.Capped != is.Capped, !slices.Equal(was.Warnings, is.Warnings),
		progress.Collected < progress.Required && progress != recommend.Progress(is, s.Settings, names):
		return true
	}
	return !slices.EqualFunc(kept.Containers, fresh.Containers, func(a, b v1alpha1.ContainerReceipt) bool {
		return a.Name == b.Name && sameResult(a.CPU, b.CPU) && sameResult(a.Memory, b.Memory)
	}) || limitFloorMoved(s, was, is) || len(outgrownDecreases(s, kept)) != len(outgrownDecreases(s, fresh))
}

func sameResult(a, b *v1alpha1.Derivation) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Next == b.Next && a.BackUp == b.BackUp && !sparse.ExceedsThreshold(a.Uncapped, b.Uncapped) && slices.Equal(a.Holds, b.Holds)
}

// limitFloorMoved reports whether a controlled limit's peak has risen, or its start has come or gone.
func limitFloorMoved(s *goal.Scope, was, is *v1alpha1.Evidence) bool {
	for _, c := range is.Containers {
		for _, r := range size.Resources {
			now, before := recommend.UsageOf(is, c.Name, r), recommend.UsageOf(was, c.Name, r)
			if now != nil && before != nil && (now.AnyPodPeak() > before.AnyPodPeak() || now.NoStart != before.NoStart) && s.ControlsLimit(c.Name, r) {
				return true
			}
		}
	}
	return false
}
