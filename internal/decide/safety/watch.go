package safety

import (
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// sign is harm as one container shows it.
type sign struct {
	harm   v1alpha1.Harm
	at     time.Time
	detail string
	// had is the container's size at the time.
	had v1alpha1.Size
}

// watch looks, for as long as a container has less than its original size, for harm that
// this could have caused. It remembers each new one, and returns them.
func (s *step) watch() (found []v1alpha1.HarmedSize) {
	for _, pod := range s.Pods {
		// Usage can send a request all the way back up before the watch has read the harm behind it.
		justBack := pod.Trial != nil && pod.Trial.Cause == v1alpha1.CauseBackUp && s.AnyBelow(pod.WatchedSizes(s.Now))
		if !s.Answerable(pod) || !s.AnyBelow(pod.StatusResources) && !justBack {
			continue
		}
		s.Watch = s.Watch || pod.Live()
		for _, name := range slices.Sorted(maps.Keys(pod.StatusResources)) {
			for _, sign := range s.signs(pod, name) {
				h := s.harmedSize(pod, name, sign)
				switch {
				case h.Request+h.Limit == 0 || s.counted(h, sign.at):
				case !s.AutoRevert:
					s.Change.CountHarm(sign.at)
					s.Note(pod, verdict.Warn(v1alpha1.ReasonHarmNotReverted, "The pod shows harm ("+string(h.Harm)+"), but autoRevert is off.").Fix(s.Attune("", "undo")))
				default:
					h.Change = s.Change.NextID()
					s.Change.Remember(h)
					s.blameTrial(pod, h)
					found = append(found, h)
				}
			}
		}
	}
	for _, h := range s.State.HarmedSizes {
		if s.Holding(h) {
			s.WakeAt(h.At.Add(plan.PutBackHold))
			s.Note(nil, verdict.Warn(verdict.ReasonHarmed, plan.Harmed(h)+" Its "+string(h.Resource)+" goes back to the original size.").Fix(s.Attune("See what was changed", "history")))
		}
	}
	return found
}

func (s *step) signs(pod *plan.Pod, name string) (signs []sign) {
	t, has, original := pod.Trial, pod.StatusResources[name], s.State.Original[name]
	if kill, killed := pod.LastOOMKill(name); killed {
		// A kill from before the last resize counts too if that started from a lowered size.
		if t == nil || pod.KilledInTrial(name) || plan.IsBelow(t.Before()[name], original, size.Memory) && !kill.At.Before(t.At) {
			signs = append(signs, sign{v1alpha1.HarmOOMKill, kill.At, "it was OOM-killed", has})
		}
	}
	if pod.EvictedForMemory() {
		signs = append(signs, sign{v1alpha1.HarmNotReady, pod.EndedAt(), "its node evicted the pod for memory", has})
	}
	if pod.In(trial.Observing) && t.Harm == v1alpha1.HarmThrottle {
		signs = append(signs, sign{t.Harm, s.Now, "more than half of its CPU periods were throttled", has})
	}
	if reading, read := s.Strain[pod.Name][name]; read && pod.Live() {
		node, cpu := s.Nodes[pod.Spec.NodeName].Value, s.Allocatable(pod).CPURequest
		c := strain.Conditions{
			Size: has, Original: original, Since: sizedAt(pod), StartedAt: firstStart(pod, name),
			NodeBusy: node.Node != nil && strain.Full(node.Requested.Value.CPU, int64(cpu)), NodeCPU: cpu,
		}
		if t != nil {
			c.Before = t.Before()[name]
		}
		for _, r := range size.Resources {
			if harm, at, detail := strain.Judge(reading, c, r); harm != "" {
				signs = append(signs, sign{harm, at, detail, c.SizeAt(at)})
			}
		}
	}
	return signs
}

// firstStart gives a start's allowance to the first run only. A starved container that
// fails its liveness probe would otherwise always be starting.
func firstStart(pod *plan.Pod, name string) time.Time {
	if pod.Restarts(name) > 0 {
		return ptr.Deref(pod.Status.StartTime, pod.CreationTimestamp).Time
	}
	return pod.StartedAt(name)
}

// sizedAt returns when a pod got the size that it has.
func sizedAt(pod *plan.Pod) time.Time {
	switch t := pod.Trial; {
	case t == nil || t.Cause == v1alpha1.CauseTemplate && t.Via == nil:
		return pod.CreationTimestamp.Time
	case t.Since.After(t.At) && len(t.Unchecked) == 0:
		return t.Since
	default:
		return t.At
	}
}

// harmedSize holds only the values that are below the original and could have caused the harm.
func (s *step) harmedSize(pod *plan.Pod, name string, sign sign) v1alpha1.HarmedSize {
	h := v1alpha1.HarmedSize{Container: name, Resource: size.Memory, Harm: sign.harm, Pod: pod.Name, Detail: sign.detail, At: s.Time()}
	if sign.harm == v1alpha1.HarmThrottle || sign.harm == v1alpha1.HarmStarvation {
		h.Resource = size.CPU
	}
	h.Request, h.Limit = plan.Below(sign.had, s.State.Original[name], h.Resource)
	if sign.harm == v1alpha1.HarmThrottle {
		h.Request = 0
	} else if sign.harm != v1alpha1.HarmOOMKill {
		h.Limit = 0
	}
	return h
}

// counted reports whether a harm is, or is part of, one that is known.
func (s *step) counted(h v1alpha1.HarmedSize, at time.Time) bool {
	return slices.ContainsFunc(s.State.HarmedSizes, func(old v1alpha1.HarmedSize) bool {
		return old.Container == h.Container && old.Resource == h.Resource && (s.Holding(old) || !at.After(old.At.Time))
	})
}

// blameTrial has a change that is still under way reverted as a whole, if it lowered the harmed resource.
func (s *step) blameTrial(pod *plan.Pod, h v1alpha1.HarmedSize) {
	t := pod.Trial
	if t == nil || t.Harm != "" || !pod.Live() || !s.revertible(pod) || !pod.Sent() || !sparse.Lowers(t.From[h.Container], t.To[h.Container], h.Resource) {
		return
	}
	if s.InOpen(pod) && pod.In(trial.Passed) {
		pod.Advance(trial.LateHarmFound)
	}
	if pod.In(trial.Observing) {
		pod.Edit().Harm = h.Harm
	}
}
