// Package goal says, from the settings and the state, which one size each pod, new
// pod and template should have. It only answers; the steps in decide act.
package goal

import (
	"maps"
	"slices"

	"attune.io/attune/internal/change"
	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Scope is a draft with the settings, for the steps that need them.
type Scope struct {
	*plan.Draft

	Snapshot *snapshot.Snapshot
	// Settings is never nil. Unless Valid is set it holds what could be salvaged,
	// and no new work may start from it.
	Settings *settings.Settings
	Valid    bool
	Judge    *gate.Judge
	Change   *change.Machine

	targets   v1alpha1.Sizes
	targetsOf *v1alpha1.Receipt
}

// NewScope starts a pass.
func NewScope(given *snapshot.Snapshot) *Scope {
	s := &Scope{Draft: plan.NewDraft(given), Snapshot: given, Settings: given.Settings.Value, Valid: given.Settings.Value != nil}
	if !s.Valid {
		if s.Settings = given.Salvaged; s.Settings == nil {
			s.Settings = settings.BuiltIn()
		}
	}
	if s.OfPool() && !given.Record.Started() && s.Records != nil && s.Records.Main != nil {
		s.State = change.Inherit(&s.Records.Main.Status.State)
	}
	s.Judge, s.Change = gate.For(given, s.Draft), change.New(s.Draft, s.Manages)
	return s
}

// Sizing reports whether new work may be considered.
func (s *Scope) Sizing() bool { return s.Valid && s.Workload != nil }

// Mode reports whether the policy has a type.
func (s *Scope) Mode(mode v1alpha1.UpdateType) bool { return s.Valid && s.Settings.Update.Type == mode }

// Resizes reports whether the policy resizes running pods.
func (s *Scope) Resizes() bool { return s.Valid && s.Settings.Update.Type.Resizes() }

// Acts reports whether the policy lets the agent change sizes in any way.
func (s *Scope) Acts() bool {
	return s.Resizes() || s.Mode(v1alpha1.UpdateRecommend) && s.SizesNewPods()
}

// Recreates reports whether a pod may be evicted for its size.
func (s *Scope) Recreates() bool {
	return s.Resizes() && s.Settings.Update.ResizeMethod == v1alpha1.InPlaceOrRecreate
}

// Persists reports whether the policy asks for the template, and the agent may write it.
func (s *Scope) Persists() bool {
	if !s.Sizing() || s.OfPool() || s.Settings.Update.TemplatePersistence == "" || s.Snapshot.TemplateForbidden {
		return false
	}
	lock, _ := s.Workload.TemplateLock()
	return lock == ""
}

// PersistsEarly reports whether the template gets a size before any pod has proved
// it: by the policy's choice, or because only a new pod can have it.
func (s *Scope) PersistsEarly() bool {
	return s.Persists() && (s.Settings.Update.TemplatePersistence == v1alpha1.PersistOnRecommendation || s.needsLargerNode())
}

// SizesNewPods reports whether a size can reach pods at their creation, with no resize.
func (s *Scope) SizesNewPods() bool {
	return s.PersistsEarly() || s.Sizing() && s.Judge.SizesAtCreation() && (s.Workload.Batch || s.Resizes())
}

// Outgrown reports whether a size is more than a pod's node has at all. The gate
// then lets no resize out, so the kubelet never gets to call it infeasible.
func (s *Scope) Outgrown(pod *plan.Pod, want v1alpha1.Sizes) bool {
	return s.Recreates() && !pod.Trial.Active() && !pod.Drifted && !pod.Boosting() &&
		s.Judge.Pod(gate.Propose(plan.Open, pod, want)).Has(v1alpha1.ReasonNodeAllocatable)
}

// needsLargerNode reports whether only pods on other nodes can prove the open change.
func (s *Scope) needsLargerNode() bool {
	if open := s.State.Open; open == nil || open.Passed > 0 || !s.Recreates() {
		return false
	}
	fits := func(pod *plan.Pod) bool { return !s.Outgrown(pod, s.ForPod(s.Wanted(), pod).Sizes) }
	return s.Pods.Any(func(pod *plan.Pod) bool { return s.InOpen(pod) && pod.TooBig() }) || !s.Pods.None() && !s.Pods.Any(fits)
}

// Manages reports whether the policy sizes a container.
func (s *Scope) Manages(name string) bool {
	_, excluded := s.Settings.Excluded(name)
	return !excluded
}

// Managed returns the sizes of the containers that the policy sizes.
func (s *Scope) Managed(sizes v1alpha1.Sizes) v1alpha1.Sizes {
	managed := maps.Clone(sizes)
	maps.DeleteFunc(managed, func(name string, _ v1alpha1.Size) bool { return !s.Manages(name) })
	return managed
}

// ControlsLimit reports whether the policy moves a limit with its request.
func (s *Scope) ControlsLimit(name string, r size.Resource) bool {
	return s.Valid && s.Settings.For(name).Of(r).ControlsLimit
}

// Controlled returns the values of sizes that the policy controls, for the resources in keys.
func (s *Scope) Controlled(sizes, keys v1alpha1.Sizes) v1alpha1.Sizes {
	result := v1alpha1.Sizes{}
	for name, r := range sparse.Values(keys) {
		limit := sizes[name].Limit(r)
		if !s.ControlsLimit(name, r) {
			limit = 0
		}
		sparse.Set(result, name, r, sizes[name].Request(r), limit)
	}
	return result
}

// Floors returns the OOM floors in force. They hold with invalid settings too.
func (s *Scope) Floors() plan.Floors {
	floors := slices.DeleteFunc(slices.Clone(s.State.OOMBumps), func(floor v1alpha1.OOMFloor) bool {
		return !s.Settings.Controls(floor.Container, size.Memory) || !s.Now.Before(floor.HoldUntil.Time)
	})
	for i, floor := range floors {
		if ceiling := v1alpha1.Bytes(s.Settings.For(floor.Container).Memory.MaxAllowed); ceiling > 0 {
			floors[i].Request = min(floor.Request, ceiling)
		}
	}
	return floors
}

// ExactFloors is Floors for a write that Fit takes as it is, so a limit that the
// policy no longer controls is left out, as is a floor that a gate holds.
func (s *Scope) ExactFloors() plan.Floors {
	floors := slices.DeleteFunc(s.Floors(), func(floor v1alpha1.OOMFloor) bool {
		original := s.State.Original[floor.Container]
		raised := plan.AtLeast(original, v1alpha1.Size{MemoryRequest: floor.Request, MemoryLimit: floor.Limit}, size.Memory)
		return !s.Judge.Value(plan.Bump, gate.MoveOf(floor.Container, size.Memory, original, raised)).Allows()
	})
	for i, floor := range floors {
		if memory := s.Settings.For(floor.Container).Memory; s.Valid && !memory.ControlsLimit {
			floors[i].Limit = 0
		} else if memory.MaxLimit > 0 {
			floors[i].Limit = min(floor.Limit, v1alpha1.Bytes(memory.MaxLimit))
		}
	}
	return floors
}

// Commit counts a resize that the gates allow, and says how its size was made legal.
func (s *Scope) Commit(p gate.Proposal, fitted shape.Fitted) {
	s.Judge.Commit(p)
	p.Pod.Action.Adjustments = append(p.Pod.Action.Adjustments, fitted.All()...)
}
