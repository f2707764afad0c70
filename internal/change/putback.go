package change

import (
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

const needMargin = 110 * size.Percent

// Remember keeps a harmed size, with the larger values of any earlier one for its resource.
func (m *Machine) Remember(h v1alpha1.HarmedSize) {
	s := m.d.State
	s.LastID = max(s.LastID, min(h.Change, maxID))
	i := slices.IndexFunc(s.HarmedSizes, func(old v1alpha1.HarmedSize) bool { return old.Container == h.Container && old.Resource == h.Resource })
	switch {
	case i < 0:
		s.HarmedSizes = append(s.HarmedSizes, h)
	case !h.At.After(s.HarmedSizes[i].At.Time):
	case s.HarmedSizes[i].Lifted:
		s.HarmedSizes[i] = h
	default:
		h.Request, h.Limit = max(h.Request, s.HarmedSizes[i].Request), max(h.Limit, s.HarmedSizes[i].Limit)
		h.Needed = max(h.Needed, s.HarmedSizes[i].Needed)
		s.HarmedSizes[i] = h
	}
}

// NoteNeed keeps what a harmed resource uses once it has its original size again. The
// margin also keeps a creeping peak from causing a write at every step.
func (m *Machine) NoteNeed(peak func(container string, r size.Resource) int64) {
	for i, h := range m.d.State.HarmedSizes {
		if used := min(peak(h.Container, h.Resource), size.Max); m.d.Holding(h) && used > h.Needed {
			m.d.State.HarmedSizes[i].Needed = size.RoundUp(h.Resource, needMargin.Of(used))
		}
	}
}

// RetryHarmedSizes lets the sizes that did harm until some time be tried again.
func (m *Machine) RetryHarmedSizes(until time.Time) {
	for i, h := range m.d.State.HarmedSizes {
		m.d.State.HarmedSizes[i].Lifted = h.Lifted || !h.At.After(until)
	}
}

// PutBack ends any open change and starts a revert,
// unless the harm has started that of a change already.
func (m *Machine) PutBack(h v1alpha1.HarmedSize) plan.Result {
	return m.fire(PutBack, func(s *v1alpha1.State, out *plan.Result) {
		if s.Open != nil {
			out.Add(m.Count())
			out.Add(m.CutShort(Superseded))
		}
		if s.Revert == nil {
			s.Revert = &v1alpha1.Revert{Change: h.Change, Harm: h.Harm, Pod: h.Pod, At: h.At}
			out.Add(m.CountRevert(h.Harm))
			out.Alarm(v1alpha1.ReasonReverted, string(h.Harm), "putting %s back to its original size: pod %s shows harm (%s)", h.Resource, h.Pod, h.Harm)
		}
	})
}

// RaiseHarmed makes the original size the accepted one for each resource that a harm holds. It
// goes by the remembered harms, which the pods keep even if the record's write was lost.
func (m *Machine) RaiseHarmed() plan.Result {
	return m.fire(Raised, func(s *v1alpha1.State, _ *plan.Result) {
		for _, h := range s.HarmedSizes {
			if s.Accepted == nil || !m.d.Holding(h) {
				continue
			}
			// The previous size too, or an undo would bring the harm back.
			for _, sizes := range []*v1alpha1.Sizes{&s.Accepted.Sizes, &s.Accepted.Previous} {
				if has := (*sizes)[h.Container]; plan.IsBelow(has, s.Original[h.Container], h.Resource) {
					*sizes = maps.Clone(*sizes)
					(*sizes)[h.Container] = plan.AtLeast(has, s.Original[h.Container], h.Resource)
				}
			}
		}
	})
}
