package change

import (
	"slices"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Inherit returns the state that a pool's record starts from: the main record's, with its accepted
// and harmed sizes and any change under way, less what only the main record does.
func Inherit(main *v1alpha1.State) *v1alpha1.State {
	s := main.DeepCopy()
	s.Partitions, s.TemplateWrite, s.Replacement = nil, nil, nil
	s.FieldConflicts = slices.DeleteFunc(s.FieldConflicts, func(c v1alpha1.FieldConflict) bool {
		return c.Over == v1alpha1.ConflictTemplate || c.Over == v1alpha1.ConflictHPA
	})
	s.Brake.Place, s.Brake.Waiting = "", false
	if s.Open != nil {
		// What other pools' pods have passed proves nothing here.
		s.Open.Applied, s.Open.Passed = 0, 0
	}
	return s
}

// lastOfAll returns the highest number that any of a workload's records has used. They share
// one sequence, since a pod takes its trial along when it passes from one to another.
func lastOfAll(records *snapshot.Records) (last int64) {
	if records == nil {
		return 0
	}
	for _, record := range append([]*v1alpha1.AttuneWorkload{records.Main}, records.Pools...) {
		if record != nil {
			last = max(last, record.Status.State.LastID)
		}
	}
	return min(last, maxID)
}

// KeepNumbers makes the main record go on from its pools' numbers, before one of them leaves.
func (m *Machine) KeepNumbers() { m.d.State.LastID = max(m.d.State.LastID, lastOfAll(m.d.Records)) }
