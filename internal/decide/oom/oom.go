// Package oom raises a container's memory after an OOM kill. It owns State.OOMBumps.
package oom

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// NoticeKills raises a container's memory floor for each kill that the last floor did not prevent.
func NoticeKills(s *goal.Scope) (out plan.Result) {
	if !s.Valid {
		return out
	}
	if s.Settings.OOMBump == nil || s.Mode(v1alpha1.UpdateObserve) {
		s.State.OOMBumps = nil
		return out
	}
	for _, pod := range s.Pods {
		for c := range workload.Containers(&pod.Spec) {
			if kill, killed := pod.LastOOMKill(c.Name); killed && s.Settings.Controls(c.Name, size.Memory) && isNewKill(s, pod, c.Name, kill) {
				out.Add(raiseFloor(s, pod, c.Name, kill))
			}
		}
	}
	for _, floor := range s.State.OOMBumps {
		if floor.HoldUntil.After(s.Now) {
			out.WakeAt(floor.HoldUntil.Time)
			out.Note(nil, bounds(s, floor))
		}
	}
	return out
}

// bounds says what would keep another kill from raising a floor.
func bounds(s *goal.Scope, floor v1alpha1.OOMFloor) (verdicts verdict.List) {
	if floor.Capped && floor.Count >= s.Settings.OOMBump.MaxBumps {
		verdicts = verdict.Warn(v1alpha1.ReasonOOMBumpCapped, fmt.Sprintf("Container %s was OOM-killed again after %d bumps, which is maxBumps.", floor.Container, floor.Count)).
			Advise("Look for a leak, or raise memory.oomBump.maxBumps.")
	}
	if ceiling := v1alpha1.Bytes(s.Settings.For(floor.Container).Memory.MaxAllowed); ceiling > 0 && floor.Request >= ceiling {
		verdicts = append(verdicts, verdict.Warn(v1alpha1.ReasonOOMBumpClamped,
			fmt.Sprintf("Container %s was OOM-killed, and its bump stops at memory.maxAllowed, %s.", floor.Container, ceiling)).Advise("Raise memory.maxAllowed.")...)
	}
	return verdicts
}

func isNewKill(s *goal.Scope, pod *plan.Pod, name string, kill workload.OOMKill) bool {
	if s.Now.Sub(kill.At) >= s.Settings.OOMBump.Hold {
		return false
	}
	// A kill from before the last resize, or under a size that may not have taken, says nothing new.
	if t := pod.Trial; t != nil && sparse.Lowers(t.To[name], t.Before()[name], size.Memory) &&
		(kill.Run < t.Restarts[name] || slices.Contains(t.Unconfirmed, name) || pod.In(trial.Applying, trial.Reverting)) {
		return false
	}
	stored := plan.Floors(s.State.OOMBumps).Of(name)
	return kill.At.After(stored.KilledAt.Time) && pod.StatusResources[name].MemoryRequest >= s.Floors().Of(name).Request
}

func raiseFloor(s *goal.Scope, pod *plan.Pod, name string, kill workload.OOMKill) (out plan.Result) {
	had, bump := pod.StatusResources[name], s.Settings.OOMBump
	i := slices.IndexFunc(s.State.OOMBumps, func(f v1alpha1.OOMFloor) bool { return f.Container == name })
	if i < 0 {
		i, s.State.OOMBumps = len(s.State.OOMBumps), append(s.State.OOMBumps, v1alpha1.OOMFloor{})
	}
	floor := &s.State.OOMBumps[i]
	if !s.Now.Before(floor.HoldUntil.Time) {
		*floor = v1alpha1.OOMFloor{Container: name, Origin: had.MemoryRequest}
	}
	floor.KilledAt, floor.Restarts = metav1.NewTime(kill.At), kill.Run
	capped := floor.Count >= bump.MaxBumps
	if capped && !floor.Capped {
		out.Alarm(v1alpha1.ReasonOOMBumpCapped, "capped", "container %s was OOM-killed after its last allowed bump", name)
	}
	if floor.Capped = capped; capped {
		return out
	}
	request := bumped(int64(floor.Origin), floor.Count+1, bump)
	if request <= int64(had.MemoryRequest) {
		request = bumped(int64(had.MemoryRequest), 1, bump)
	}
	ceiling := s.Settings.For(name).Memory.MaxAllowed
	clamped := ceiling > 0 && request > ceiling
	if clamped {
		request = ceiling
		out.Alarm(v1alpha1.ReasonOOMBumpClamped, "clamped", "the bump of container %s stops at memory.maxAllowed, %s", name, v1alpha1.Bytes(ceiling))
	}
	rises := request > int64(had.MemoryRequest)
	if rises || floor.Change == 0 {
		floor.Change, floor.HoldUntil, floor.Request = s.Change.NextID(), metav1.NewTime(s.Now.Add(bump.Hold)), v1alpha1.Bytes(request)
	}
	if !rises {
		return out
	}
	floor.Count++
	if floor.Limit = 0; had.MemoryLimit > 0 && s.ControlsLimit(name, size.Memory) {
		floor.Limit = v1alpha1.Bytes(bumped(int64(had.MemoryLimit), 1, bump))
	}
	if pinned := floor.Limit == 0 && had.MemoryLimit > 0 && had.MemoryLimit == had.MemoryRequest; !clamped && !pinned {
		out.Alarm(v1alpha1.ReasonOOMBumped, "bumped", "container %s of pod %s was OOM-killed; its memory request stays at %s or more for now", name, pod.Name, floor.Request)
	}
	return out
}

// bumped is the larger of origin x ratio^n and origin + minBump x n.
func bumped(origin int64, n int32, bump *settings.OOMBump) int64 {
	scaled := origin
	for range n {
		scaled = bump.Ratio.Of(scaled)
	}
	return size.RoundUp(size.Memory, max(scaled, origin+size.MulDivUp(bump.MinBump, int64(n), 1)))
}
