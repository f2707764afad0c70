package decide

import (
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// A memory limit that is raised while its container is down may never reach the
// pod's cgroup, although the status shows it. Only a different size, sent while
// the container runs, repairs that.
const (
	maxNudges = 3
	// stayUp is how long a container must run to confirm a size.
	stayUp = time.Minute
)

// confirmed reports whether a size that the status shows can be believed, and
// otherwise works towards that.
func (p *pass) confirmed(pod *pod) bool {
	t := pod.trial
	if len(t.Unconfirmed) == 0 {
		return true
	}
	running := !slices.ContainsFunc(t.Unconfirmed, func(name string) bool { return !pod.Running(name) })
	if running && t.Nudges < maxNudges && pod.inDoubt() && p.nudge(pod) {
		return false
	}
	if running && p.reached(pod.upSince().Add(stayUp)) {
		pod.edit().Unconfirmed = nil
		return true
	}
	verdict := wait(v1alpha1.ReasonResizeUnconfirmed,
		"The memory limit was raised while the container was down, so it may not have taken. It is confirmed once the container stays up.", time.Time{})
	if pod.beyondRepair() {
		verdict = block(v1alpha1.ReasonResizeUnconfirmed,
			"The memory limit was raised while the container was down and did not take: the kills go on, too soon after each start to repair it in place.",
			"Make sure that the pod template has enough memory, then: kubectl delete pod -n "+pod.Namespace+" "+pod.Name)
	}
	p.note(pod, verdict)
	return false
}

// inDoubt reports whether there is a sign that the size did not take. A size
// sent at a first or second kill, when the restart is quick, does take.
func (pod *pod) inDoubt() bool {
	const firstBackedOffRun = 2
	return slices.ContainsFunc(pod.trial.Unconfirmed, func(name string) bool {
		return pod.trial.Restarts[name] >= firstBackedOffRun || pod.killedInTrial(name)
	})
}

// beyondRepair reports whether a container keeps dying before it can be nudged.
func (pod *pod) beyondRepair() bool {
	const kills = 3
	return pod.trial.Active() && slices.ContainsFunc(pod.trial.Unconfirmed, func(name string) bool {
		kill, killed := pod.LastOOMKill(name)
		return killed && !pod.Running(name) &&
			(kill.Run >= pod.trial.Restarts[name]+kills-1 || pod.trial.Nudges >= maxNudges && pod.killedInTrial(name))
	})
}

func (pod *pod) killedInTrial(name string) bool {
	kill, killed := pod.LastOOMKill(name)
	return killed && kill.Run >= pod.trial.Restarts[name]
}

func (pod *pod) upSince() time.Time {
	latest := pod.trial.At
	for _, name := range pod.trial.Unconfirmed {
		if started := pod.StartedAt(name); started.After(latest) {
			latest = started
		}
	}
	return latest
}

// nudge sends one Mi more, or one less where a quota or LimitRange has no room.
func (p *pass) nudge(pod *pod) bool {
	for _, step := range []v1alpha1.Bytes{v1alpha1.Bytes(size.Mi), v1alpha1.Bytes(-size.Mi)} {
		to := maps.Clone(pod.trial.To)
		for _, name := range pod.trial.Unconfirmed {
			s := to[name]
			if s.MemoryRequest == s.MemoryLimit {
				s.MemoryRequest += step
			}
			s.MemoryLimit += step
			to[name] = s
		}
		if !p.legal(pod, to) {
			continue
		}
		action := gate.Revert
		if pod.in(workload.PhaseApplying) {
			action = gate.Bump
		}
		pod.edit().Nudges++
		p.send(pod, action, to)
		return true
	}
	return false
}

// legal reports whether the API server would take a size as it is.
func (p *pass) legal(pod *pod, to v1alpha1.Sizes) bool {
	return maps.Equal(p.fitExactly(pod, to).Sizes, to) &&
		!slices.ContainsFunc(p.judge.Pod(gate.Proposal{Action: gate.Bump, Pod: pod.Pod, From: pod.held(), To: to}), apiWouldRefuse)
}

func apiWouldRefuse(v v1alpha1.Verdict) bool {
	return slices.Contains([]v1alpha1.Reason{
		v1alpha1.ReasonQoSClassChange, v1alpha1.ReasonEnvelopeConstraint, v1alpha1.ReasonLimitRangeViolated,
		v1alpha1.ReasonQuotaExceeded, v1alpha1.ReasonNodeAllocatable, v1alpha1.ReasonNodeNeighbors,
	}, v.Reason)
}

// unnudged reports whether a pod differs from a size by its nudges alone.
func (pod *pod) unnudged(to v1alpha1.Sizes) bool {
	if pod.trial == nil || pod.trial.Nudges == 0 || !pod.sent() {
		return false
	}
	slack := v1alpha1.Bytes(int64(pod.trial.Nudges) * size.Mi)
	within := func(a, b v1alpha1.Bytes) bool { return max(a-b, b-a) <= slack }
	return maps.EqualFunc(pod.base, to, func(a, b v1alpha1.Size) bool {
		return a.CPURequest == b.CPURequest && a.CPULimit == b.CPULimit &&
			within(a.MemoryRequest, b.MemoryRequest) && within(a.MemoryLimit, b.MemoryLimit)
	})
}
