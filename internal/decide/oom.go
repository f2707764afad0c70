package decide

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// noticeOOMKills raises a container's memory floor for each kill that the last
// floor did not prevent.
func (p *pass) noticeOOMKills() {
	if p.settings == nil {
		return
	}
	bump := p.settings.OOMBump
	if bump == nil || p.settings.Update.Type == v1alpha1.UpdateObserve {
		p.state.OOMBumps = nil
		return
	}
	for _, pod := range p.pods {
		for c := range workload.Containers(&pod.Spec) {
			if kill, killed := pod.LastOOMKill(c.Name); killed && p.manages(c.Name) && p.isNewKill(pod, c.Name, kill) {
				p.raiseFloor(pod, c.Name, kill, bump)
			}
		}
	}
	for _, floor := range p.state.OOMBumps {
		if !p.reached(floor.HoldUntil.Time) {
			p.noteBounds(floor)
		}
	}
}

// noteBounds says what would keep another kill from raising a floor.
func (p *pass) noteBounds(floor v1alpha1.OOMFloor) {
	if floor.Capped && floor.Count >= p.settings.OOMBump.MaxBumps {
		p.note(nil, warn(v1alpha1.ReasonOOMBumpCapped,
			fmt.Sprintf("Container %s was OOM-killed again after %d bumps, which is maxBumps.", floor.Container, floor.Count),
			"Look for a leak, or raise memory.oomBump.maxBumps."))
	}
	if most := v1alpha1.Bytes(p.settings.For(floor.Container).Memory.MaxAllowed); most > 0 && floor.Request >= most {
		p.note(nil, warn(v1alpha1.ReasonOOMBumpClamped,
			fmt.Sprintf("Container %s was OOM-killed, and its bump stops at memory.maxAllowed, %s.", floor.Container, most),
			"Raise memory.maxAllowed."))
	}
}

func (p *pass) isNewKill(pod *pod, name string, kill workload.OOMKill) bool {
	if p.Now.Sub(kill.At) >= p.settings.OOMBump.Hold {
		return false
	}
	// A kill from before the last resize, or under a size that may not have taken, says nothing new.
	if t := pod.trial; t != nil && lowers(t.To[name], t.Before()[name], size.Memory) &&
		(kill.Run < t.Restarts[name] || slices.Contains(t.Unconfirmed, name) || pod.in(workload.PhaseApplying, workload.PhaseReverting)) {
		return false
	}
	i := p.floorIndex(name)
	if i < 0 {
		return true
	}
	floor, had := p.state.OOMBumps[i], pod.Actual[name]
	held := p.Now.Before(floor.HoldUntil.Time)
	return kill.At.After(floor.KilledAt.Time) && (!held || had.MemoryRequest >= p.floor(name).Request)
}

func (p *pass) raiseFloor(pod *pod, name string, kill workload.OOMKill, bump *settings.OOMBump) {
	had := pod.Actual[name]
	i := p.floorIndex(name)
	if i < 0 {
		i, p.state.OOMBumps = len(p.state.OOMBumps), append(p.state.OOMBumps, v1alpha1.OOMFloor{Container: name})
	}
	floor := &p.state.OOMBumps[i]
	if !p.Now.Before(floor.HoldUntil.Time) {
		*floor = v1alpha1.OOMFloor{Container: name, Origin: had.MemoryRequest}
	}
	floor.KilledAt, floor.Restarts = metav1.NewTime(kill.At), kill.Run
	capped := floor.Count >= bump.MaxBumps
	if capped && !floor.Capped {
		p.alarm(v1alpha1.ReasonOOMBumpCapped, "capped", "container %s was OOM-killed after its last allowed bump", name)
	}
	if floor.Capped = capped; capped {
		return
	}
	request := bumped(int64(floor.Origin), floor.Count+1, bump)
	if request <= int64(had.MemoryRequest) {
		request = bumped(int64(had.MemoryRequest), 1, bump)
	}
	most := p.settings.For(name).Memory.MaxAllowed
	clamped := most > 0 && request > most
	if clamped {
		request = most
		p.alarm(v1alpha1.ReasonOOMBumpClamped, "clamped", "the bump of container %s stops at memory.maxAllowed, %s", name, v1alpha1.Bytes(most))
	}
	rises := request > int64(had.MemoryRequest)
	if !rises && floor.Change != 0 {
		// The kill is noted, and the bump that holds stays as it is.
		return
	}
	floor.Change, floor.HoldUntil, floor.Request = p.nextID(), metav1.NewTime(p.Now.Add(bump.Hold)), v1alpha1.Bytes(request)
	if !rises {
		return
	}
	floor.Count++
	if floor.Limit = 0; had.MemoryLimit > 0 && p.controlsLimit(name, size.Memory) {
		floor.Limit = v1alpha1.Bytes(bumped(int64(had.MemoryLimit), 1, bump))
	}
	if pinned := floor.Limit == 0 && had.MemoryLimit > 0 && had.MemoryLimit == had.MemoryRequest; !clamped && !pinned {
		p.alarm(v1alpha1.ReasonOOMBumped, "bumped", "container %s of pod %s was OOM-killed; its memory request stays at %s or more for now", name, pod.Name, floor.Request)
	}
}

// bumped is the larger of origin x ratio^n and origin + minBump x n.
func bumped(origin int64, n int32, bump *settings.OOMBump) int64 {
	scaled := origin
	for range n {
		scaled = bump.Ratio.Of(scaled)
	}
	return size.RoundUp(size.Memory, max(scaled, origin+size.MulDivUp(bump.MinBump, int64(n), 1)))
}

func (p *pass) floorIndex(name string) int {
	return slices.IndexFunc(p.state.OOMBumps, func(f v1alpha1.OOMFloor) bool { return f.Container == name })
}

// floor returns a container's floor while it holds, and a zero one otherwise.
func (p *pass) floor(name string) v1alpha1.OOMFloor {
	i := p.floorIndex(name)
	if i < 0 || p.settings == nil || !p.manages(name) || !p.Now.Before(p.state.OOMBumps[i].HoldUntil.Time) {
		return v1alpha1.OOMFloor{}
	}
	floor := p.state.OOMBumps[i]
	if most := v1alpha1.Bytes(p.settings.For(name).Memory.MaxAllowed); most > 0 {
		floor.Request = min(floor.Request, most)
	}
	return floor
}

// floored lays the memory floors on top of a size that is legal for dest.
func (p *pass) floored(sizes v1alpha1.Sizes, dest shape.Destination) v1alpha1.Sizes {
	dest.Present = sizes
	for _, stored := range p.state.OOMBumps {
		floor := p.floor(stored.Container)
		had, present := dest.Present[stored.Container]
		if !present || had.MemoryRequest >= floor.Request && (had.MemoryLimit == 0 || had.MemoryLimit >= floor.Limit) {
			continue
		}
		want := v1alpha1.Size{MemoryRequest: max(had.MemoryRequest, floor.Request)}
		if had.MemoryLimit > 0 && floor.Limit > 0 {
			want.MemoryLimit = max(had.MemoryLimit, floor.Limit, want.MemoryRequest)
			if had.MemoryLimit > had.MemoryRequest {
				want.MemoryLimit = max(want.MemoryLimit, want.MemoryRequest+v1alpha1.Bytes(size.Mi))
			}
		}
		dest.Present = shape.Fit(v1alpha1.Sizes{stored.Container: want}, dest).Sizes
	}
	return dest.Present
}

// withFloors raises a revert's target to the floors, if the API server would
// take that. A revert must not fail for a bump's sake.
func (p *pass) withFloors(sizes v1alpha1.Sizes, pod *pod) v1alpha1.Sizes {
	if p.settings == nil || !p.resizes() {
		return sizes
	}
	if raised := p.floored(sizes, p.destination(pod)); !maps.Equal(raised, sizes) && p.legal(pod, raised) {
		return raised
	}
	return sizes
}

// latestFloor returns the newest floor that holds, or a zero one.
func (p *pass) latestFloor() v1alpha1.OOMFloor {
	var latest v1alpha1.OOMFloor
	for _, stored := range p.state.OOMBumps {
		if floor := p.floor(stored.Container); floor.Change > latest.Change {
			latest = floor
		}
	}
	return latest
}

// bumpPods raises every pod that is under a floor, with no wait for a cooldown.
func (p *pass) bumpPods() {
	latest := p.latestFloor()
	if latest.Change == 0 {
		return
	}
	for pod := range p.livePods() {
		p.noteUselessBump(pod)
		if !p.resizes() || pod.taken || pod.in(workload.PhaseReverting, workload.PhaseWithdrawing) || p.state.Undo != "" {
			continue
		}
		fitted := shape.Fitted{Sizes: p.floored(pod.held(), p.destination(pod))}
		if maps.Equal(fitted.Sizes, pod.held()) || pod.unnudged(fitted.Sizes) || pod.in(workload.PhaseApplying) && pod.sent() && !pod.stalled() ||
			maps.Equal(fitted.Sizes, pod.base) {
			continue
		}
		pod.lacking = true
		p.bumpPod(pod, latest, fitted)
	}
}

func (p *pass) bumpPod(pod *pod, latest v1alpha1.OOMFloor, fitted shape.Fitted) {
	shared := p.judge.Workload(gate.Bump)
	proposal, verdicts := p.judgePod(pod, gate.Bump, fitted.Sizes)
	refused := p.refused(pod, fitted.Sizes)
	p.note(nil, shared...)
	p.note(pod, refused...)
	if !gate.Allows(slices.Concat(shared, verdicts, refused)) {
		return
	}
	p.commit(pod, proposal, fitted)
	spreading := p.state.Open != nil && pod.of(p.state.Open.ID)
	switch {
	case pod.in(workload.PhaseObserving), spreading && pod.in(workload.PhasePassed) && pod.sent():
		// The change that the pod is trying still has to be observed, and perhaps reverted.
		pod.edit().Phase = workload.PhaseApplying
		p.send(pod, gate.Bump, fitted.Sizes)
	case pod.in(workload.PhaseApplying) && maps.Equal(pod.trial.To, fitted.Sizes):
		p.send(pod, gate.Bump, fitted.Sizes)
	default:
		p.begin(pod, latest.Change, v1alpha1.CauseOOMBump, gate.Bump, fitted.Sizes)
	}
	for _, stored := range p.state.OOMBumps {
		if floor := p.floor(stored.Container); floor.Change != 0 && pod.trial != pod.Trial {
			pod.action.Marks.SetOOMBump(floor)
		}
	}
}

// noteUselessBump says so when the limit that killed a container will stay.
func (p *pass) noteUselessBump(pod *pod) {
	for _, stored := range p.state.OOMBumps {
		name := stored.Container
		limit := pod.base[name].MemoryLimit
		if p.floor(name).Change != 0 && limit > 0 && !p.controlsLimit(name, size.Memory) {
			p.note(nil, warn(v1alpha1.ReasonOOMBumpCannotHelp,
				fmt.Sprintf("Container %s was OOM-killed with a memory limit of %s. A larger request alone cannot prevent that.", name, limit),
				"Raise the limit in the pod template, or set memory.controlledValues to RequestsAndLimits."))
		}
	}
}
