package change

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Reject counts a revert against each request that could have caused it.
func (m *Machine) Reject(harm v1alpha1.Harm, from, to v1alpha1.Sizes) {
	_, moved := sparse.Changed(from, to)
	for name, r := range sparse.Values(moved) {
		if harm == v1alpha1.HarmOOMKill && (r != size.Memory || !sparse.Lowers(from[name], to[name], r)) ||
			(harm == v1alpha1.HarmThrottle || harm == v1alpha1.HarmStarvation) && r != size.CPU {
			continue
		}
		rejection := v1alpha1.Rejection{
			Container: name, Resource: r, Request: to[name].Request(r),
			Count: 1, Harm: harm, At: m.d.Time(), PolicyGeneration: m.d.Policy.Generation,
		}
		m.Forgive(func(old v1alpha1.Rejection) bool {
			same := old.Container == name && old.Resource == r
			if same && !sparse.ExceedsThreshold(old.Request, rejection.Request) {
				rejection.Count += old.Count
			}
			return same
		})
		m.d.State.Rejections = append(m.d.State.Rejections, rejection)
	}
}

// CountHarm tells the brake of harm to a lowered workload, whether or not it is reverted.
func (m *Machine) CountHarm(at time.Time) {
	b, at := &m.d.State.Brake, at.UTC().Truncate(time.Second)
	// A kubelet's clock may be ahead of ours.
	if (b.Lowered || m.d.Lowered()) && !at.After(m.d.Now) && (b.HarmedAt == nil || at.After(b.HarmedAt.Time)) {
		b.HarmedAt = new(metav1.NewTime(at))
	}
}

// Forgive drops the rejections that match.
func (m *Machine) Forgive(match func(v1alpha1.Rejection) bool) {
	m.d.State.Rejections = slices.DeleteFunc(m.d.State.Rejections, match)
}

// Resume forgets the rejections and field conflicts that a person has looked at.
func (m *Machine) Resume() {
	m.d.State.Rejections = nil
	for i := range m.d.State.FieldConflicts {
		m.d.State.FieldConflicts[i].Count = 0
	}
}

// conflictMemory is how long a field conflict is counted after it has ended.
const conflictMemory = 48 * time.Hour

// Conflict records whether another writer has undone something, and reports whether that is news.
func (m *Machine) Conflict(over v1alpha1.ConflictTarget, active bool, manager string) (out plan.Result, news bool) {
	s := m.d.State
	i := slices.IndexFunc(s.FieldConflicts, func(c v1alpha1.FieldConflict) bool { return c.Over == over })
	if i < 0 {
		if !active {
			return out, false
		}
		i, s.FieldConflicts = len(s.FieldConflicts), append(s.FieldConflicts, v1alpha1.FieldConflict{Over: over})
	}
	conflict := &s.FieldConflicts[i]
	news, conflict.Active = active && !conflict.Active, active
	switch until := conflict.At.Add(conflictMemory); {
	case news:
		conflict.Count++
		conflict.At, conflict.Manager = m.d.Time(), manager
	case active:
	case until.After(m.d.Now):
		out.WakeAt(until)
	default:
		s.FieldConflicts = slices.Delete(s.FieldConflicts, i, i+1)
	}
	return out, news
}
