package change

import (
	"maps"
	"slices"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// The reasons that history gives for a change that was cut short.
const (
	Superseded = "superseded"
	Abandoned  = "abandoned"
	Undone     = timeline.Undone
)

// Open starts a change, and with cooldown the wait before the next.
func (m *Machine) Open(change *v1alpha1.Change, cooldown bool) plan.Result {
	event := Opened
	if change.Canary != nil {
		event = CanaryOpened
	}
	return m.fire(event, func(s *v1alpha1.State, out *plan.Result) {
		if s.Open = change; cooldown {
			s.LastChangeAt = new(m.d.Time())
		}
		out.Log(plan.ChangeOpened{Change: *change, Receipt: m.d.Receipt})
	})
}

// Promote opens a canary's change to all pods.
func (m *Machine) Promote() plan.Result {
	return m.fire(Promoted, func(s *v1alpha1.State, out *plan.Result) {
		s.Open.Canary.Promoted = true
		out.Announce(v1alpha1.ReasonCanaryPromoted, "change %d goes to all pods", s.Open.ID)
	})
}

// Count brings the open change's progress up to date. It keeps the highest counts,
// since pods come and go.
func (m *Machine) Count() (out plan.Result) {
	open := m.d.State.Open
	applied := m.d.Pods.Count(func(pod *plan.Pod) bool { return pod.Of(open.ID) && pod.Applied() })
	if open.Applied == 0 && applied > 0 {
		out.AnnounceResize(open.ID, "change %d: %s", open.ID, sparse.Describe(m.d.ShownFrom(open), open.To))
	}
	open.Applied = max(open.Applied, applied)
	open.Passed = max(open.Passed, m.d.Pods.Count(func(pod *plan.Pod) bool { return pod.Of(open.ID) && pod.In(trial.Passed) }))
	return out
}

// Pass accepts the open change's size.
func (m *Machine) Pass() plan.Result {
	return m.fire(Passed, func(s *v1alpha1.State, out *plan.Result) {
		m.accept(s.Open.ID, s.Open.To, s.Open.From)
		s.ConsecutiveReverts = 0
		m.addOutcome(v1alpha1.Outcome{Result: v1alpha1.ResultSuccess})
		m.end(out, v1alpha1.ResultSuccess, "")
	})
}

// CutShort ends a change that neither passed nor did harm. If pods were given it and
// nothing took it back, it has not failed.
func (m *Machine) CutShort(reason string) plan.Result {
	return m.fire(CutShort, func(s *v1alpha1.State, out *plan.Result) {
		if reason == Superseded && s.Open.Passed > 0 && PhaseOf(s) == Spreading {
			m.accept(s.Open.ID, s.Open.To, s.Open.From)
		}
		switch {
		case reason == Undone:
			m.end(out, v1alpha1.ResultReverted, reason)
		case s.Open.Applied > 0 && (reason == Superseded || reason == Abandoned):
			m.end(out, v1alpha1.ResultSuccess, reason)
		default:
			m.end(out, v1alpha1.ResultFailed, reason)
		}
	})
}

// Harm starts the revert of the change that harmed a pod, and ends any open change.
// With withdraw, the accepted size goes too.
func (m *Machine) Harm(pod *plan.Pod, withdraw bool) plan.Result {
	return m.fire(Harmed, func(s *v1alpha1.State, out *plan.Result) {
		t := pod.Trial
		if s.Revert = (&v1alpha1.Revert{Change: t.Change, Harm: t.Harm, Pod: pod.Name, At: m.d.Time()}); withdraw {
			s.Accepted = nil
		}
		if open := s.Open; open != nil {
			s.Revert.Open = open.ID
			if out.Add(m.Count()); pod.Of(open.ID) {
				open.Applied = max(open.Applied, 1)
			}
			m.end(out, v1alpha1.ResultReverted, string(t.Harm))
		}
		out.Add(m.CountRevert(t.Harm))
		out.Alarm(v1alpha1.ReasonReverted, string(t.Harm), "reverting change %d: pod %s shows harm (%s)", t.Change, pod.Name, t.Harm)
	})
}

// CountRevert starts a cooldown that is longer than the last.
func (m *Machine) CountRevert(harm v1alpha1.Harm) plan.Result {
	m.d.State.ConsecutiveReverts++
	m.CountHarm(m.d.Now)
	m.addOutcome(v1alpha1.Outcome{Result: v1alpha1.ResultReverted, Harm: harm})
	return m.StartCooldown()
}

// FinishRevert ends the revert.
func (m *Machine) FinishRevert() plan.Result {
	return m.fire(Reverted, func(s *v1alpha1.State, out *plan.Result) {
		out.Log(plan.RevertEnded(*s.Revert))
		s.Revert = nil
	})
}

// Adopt accepts a size with no change, because the pods have it or had it.
func (m *Machine) Adopt(sizes, previous v1alpha1.Sizes) plan.Result {
	return m.fire(Adopted, func(*v1alpha1.State, *plan.Result) { m.accept(m.NextID(), sizes, previous) })
}

// Undo accepts the size that a person asked for.
func (m *Machine) Undo(sizes, current v1alpha1.Sizes) plan.Result {
	return m.fire(Chosen, func(_ *v1alpha1.State, out *plan.Result) {
		m.accept(m.NextID(), sizes, sparse.Pick(current, sizes))
		out.Announce(v1alpha1.ReasonUndoHeld, "undo: %s", sparse.Describe(current, sizes))
	})
}

// Edit accepts a value that a person put in the template. It gets a new number, so
// that pods which passed the old size are looked at again.
func (m *Machine) Edit(container string, r size.Resource, request, limit int64) plan.Result {
	return m.fire(Chosen, func(s *v1alpha1.State, _ *plan.Result) {
		if s.Accepted == nil {
			s.Accepted = &v1alpha1.Accepted{}
		}
		if s.Accepted.Change = m.NextID(); s.Accepted.Sizes == nil {
			s.Accepted.Sizes = v1alpha1.Sizes{}
		}
		sparse.Set(s.Accepted.Sizes, container, r, request, limit)
	})
}

// Release forgets the accepted size.
func (m *Machine) Release() plan.Result {
	return m.fire(Released, func(s *v1alpha1.State, _ *plan.Result) { s.Accepted = nil })
}

// ReleaseContainer forgets the accepted size of one container.
func (m *Machine) ReleaseContainer(name string) plan.Result {
	return m.fire(Released, func(s *v1alpha1.State, _ *plan.Result) {
		if s.Accepted != nil {
			delete(s.Accepted.Sizes, name)
		}
	})
}

// StartCooldown starts the wait before the next change.
func (m *Machine) StartCooldown() plan.Result {
	return m.fire(CooldownCaused, func(s *v1alpha1.State, _ *plan.Result) { s.LastChangeAt = new(m.d.Time()) })
}

// accept makes a size the one that steps start from and new pods are given.
func (m *Machine) accept(change int64, sizes, previous v1alpha1.Sizes) {
	merged := maps.Clone(sizes)
	if old := m.d.State.Accepted; old != nil {
		for name, r := range sparse.Values(old.Sizes) {
			if merged[name].Request(r) == 0 && m.manages(name) {
				sparse.Set(merged, name, r, old.Sizes[name].Request(r), old.Sizes[name].Limit(r))
			}
		}
		if maps.Equal(sizes, previous) {
			previous = old.Previous
		}
	}
	m.d.State.Accepted = &v1alpha1.Accepted{Change: change, Sizes: merged, Previous: previous}
}

func (m *Machine) end(out *plan.Result, result v1alpha1.Result, reason string) {
	entry := m.d.ChangeEntry(m.d.State.Open)
	entry.Result, entry.Reason, entry.EndedAt = result, reason, new(m.d.Time())
	out.Log(plan.ChangeEnded(entry))
	m.d.State.Open = nil
}

func (m *Machine) addOutcome(outcome v1alpha1.Outcome) {
	const kept = 5
	s := m.d.State
	s.Outcomes = append(s.Outcomes, outcome)
	s.Outcomes = slices.Clip(s.Outcomes[max(0, len(s.Outcomes)-kept):])
}
