package apply

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// roomPoll is how often an eviction that waits for room looks again. Nothing wakes a
// record when a pod leaves a node that it has no pod on.
const roomPoll = 15 * time.Second

// Recreate finds the pods that an undo cannot take back in place. If the undo asks for
// that, it evicts them one at a time, each once the last one's replacement is ready.
func Recreate(scope *goal.Scope) plan.Result {
	s := step{Scope: scope}
	if s.Workload == nil || s.Undo().AwaitsPools() {
		return s.Result
	}
	if !s.Undo().HasSize() {
		// No other step follows an earlier eviction now, and the workload's other records wait for it.
		if s.Undo().Recreates() {
			s.endEviction()
		}
		return s.Result
	}
	// Those that do not serve go first.
	var unready, ready plan.Pods
	for pod := range s.Pods.Live() {
		if pod.NotInPlace = s.whyNotInPlace(pod); pod.NotInPlace == nil {
			continue
		}
		if pod.NotInPlace.Has(verdict.ReasonNeedsNewPod) && !s.Undo().Recreates() {
			s.Note(pod, pod.NotInPlace)
		}
		if pod.Ready() {
			ready = append(ready, pod)
		} else {
			unready = append(unready, pod)
		}
	}
	if s.Undo().Recreates() && s.followRecreation() {
		s.recreateFirst(slices.Concat(unready, ready))
	} else if last := s.State.Eviction; last != nil && last.Pods > 0 && !s.Undo().Recreates() {
		s.State.Eviction = nil
	}
	return s.Result
}

// inPlaceOnly holds the reasons that a new pod is free of.
var inPlaceOnly = []v1alpha1.Reason{
	v1alpha1.ReasonNodeNeighbors, v1alpha1.ReasonNodeAllocatable, v1alpha1.ReasonPlatformUnsupported, v1alpha1.ReasonEnvelopeConstraint,
}

// whyNotInPlace is nil for a pod that is back, or that a resize can take back.
func (s *step) whyNotInPlace(pod *plan.Pod) verdict.List {
	if s.Undo().Reached(pod) {
		return nil
	}
	g, want := s.Accepted(), s.Undo().Of(pod)
	needsNew := func(message string) verdict.List {
		return verdict.Block(verdict.ReasonNeedsNewPod, message).Fix(s.Recreate())
	}
	g.Sizes = want
	fitted, held := s.FitAndHold(g, s.Destination(pod))
	switch why := fixedAtCreation(pod, want); {
	case why != "":
		return needsNew(why)
	case !held.Allows():
		return nil
	case !maps.Equal(fitted.Sizes, want):
		return needsNew("No resize can give the pod this size." + firstAdjustment(fitted))
	case pod.BeyondRepair():
		return needsNew("The pod's container is killed too soon after each start to take a new limit.")
	case s.Refusal(pod, want) != nil:
		return needsNew("The node has refused the size. " + plan.Sentence(s.Refusal(pod, want).Message))
	case pod.NeedsReplacing(), pod.Stalled() && maps.Equal(pod.Base, want):
		return verdict.Wait(v1alpha1.ReasonResizeDeferred, "Node "+pod.Spec.NodeName+" has no room for the size.").On("Node/" + pod.Spec.NodeName)
	}
	obstacles := slices.DeleteFunc(s.Judge.Pod(gate.Propose(plan.Repair, pod, want)), func(v v1alpha1.Verdict) bool {
		return !slices.Contains(inPlaceOnly, v.Reason)
	})
	if len(obstacles) == 0 {
		return nil
	}
	return obstacles
}

// fixedAtCreation says what keeps a pod from a size wherever it runs, or nothing.
func fixedAtCreation(pod *plan.Pod, want v1alpha1.Sizes) string {
	if is, was := workload.QoS(&pod.Spec, pod.Base), workload.QoS(&pod.Spec, want); is != was {
		return fmt.Sprintf("The pod is %s, and no resize can make it %s.", is, was)
	}
	if !maps.Equal(sparse.Overlay(pod.Base, want), want) {
		return "The pod has a request or a limit that its owner never gave it, and no resize can remove one."
	}
	return ""
}

// needsNewPod takes a pod of any of the workload's records.
func (s *step) needsNewPod(pod *plan.Pod) bool {
	if slices.Contains(s.Others, pod) {
		return fixedAtCreation(pod, s.Undo().Of(pod)) != ""
	}
	return pod.NotInPlace.Has(verdict.ReasonNeedsNewPod)
}

func firstAdjustment(fitted shape.Fitted) string {
	if all := fitted.All(); len(all) > 0 {
		return " " + plan.Sentence(all[0].Message)
	}
	return ""
}

func (s *step) recreateFirst(pods plan.Pods) {
	for _, pod := range pods {
		want := s.Undo().Of(pod)
		if pod.Action.Resize != nil || !s.tryEviction(plan.EvictUndo, pod, want) {
			if pod.NotEvicted.Has(v1alpha1.ReasonNodeNeighbors) {
				s.WakeAt(s.Now.Add(roomPoll))
			}
			continue
		}
		s.Judge.Commit(gate.Propose(plan.EvictUndo, pod, want))
		if old := s.State.Eviction; old == nil || old.UID != string(pod.UID) {
			from, to := sparse.Differing(pod.Size(), want)
			s.State.Eviction = &v1alpha1.Eviction{
				ID: s.Change.NextID(), Pod: pod.Name, UID: string(pod.UID), At: s.Time(), From: from, To: to, Pods: s.Whole().Pods().Count((*plan.Pod).Live),
			}
		}
		s.Evict(pod)
		return
	}
	if old := s.State.Eviction; old != nil && !old.Done {
		s.State.Eviction = nil
	}
}

// followRecreation reports whether another eviction may be considered. Unlike a change, an undo
// may evict the last replica, so it never gives up waiting for a replacement.
func (s *step) followRecreation() bool {
	last := s.State.Eviction
	if !s.awaitsReplacement() {
		return true
	}
	s.logEviction(last, v1alpha1.CauseUndo)
	// Only the known kinds say how many pods they want.
	live, wanted := plan.Pods(slices.Collect(s.Whole().Pods().Live())), cmp.Or(last.Pods, s.Workload.Replicas)
	if s.Workload.Kind.Known() {
		wanted = min(wanted, s.Workload.Replicas)
	}
	if len(live) < int(wanted) {
		return false
	}
	// Creation times have whole seconds, so several pods can be the newest.
	newest := slices.Clone(live)
	if len(live) > 0 {
		at := live.Newest().CreationTimestamp
		newest = slices.DeleteFunc(newest, func(pod *plan.Pod) bool { return !pod.CreationTimestamp.Equal(&at) })
	}
	// Where the workload has shrunk, as a DaemonSet does with its nodes, the newest pod may be an old one.
	switch replaced := len(live) >= int(max(1, last.Pods)); {
	case replaced && !newest.Any(func(pod *plan.Pod) bool { return !s.needsNewPod(pod) }):
		last.ReplacementUnchanged = true
	case newest.Any(func(pod *plan.Pod) bool { return !pod.Ready() }):
		return false
	default:
		s.State.Eviction = nil
	}
	return true
}
