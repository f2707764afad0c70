package gate

import (
	"fmt"
	"slices"
	"time"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates keep what a person has raised, in a pod or in the pod template.

// The places of a raise.
const (
	inPod      = "a pod"
	inTemplate = "the pod template"
)

// HoldEnd returns when a raise may be lowered. It is zero if that is so already, or
// if no settings say.
func (j *Judge) HoldEnd(raise v1alpha1.ManualRaise) time.Time {
	if j.settings == nil || !raise.At.Add(j.settings.Update.ManualRaiseHold).After(j.d.Now) {
		return time.Time{}
	}
	return raise.At.Add(j.settings.Update.ManualRaiseHold)
}

// held gives a verdict for each of the raises that matches and is still held.
func (j *Judge) held(raises []v1alpha1.ManualRaise, place string, match func(*v1alpha1.ManualRaise) bool) (verdicts verdict.List) {
	for _, raise := range raises {
		end, r := j.HoldEnd(raise), raise.Resource
		if end.IsZero() || !match(&raise) {
			continue
		}
		what, to := "request", raise.To.Request(r)
		if !raise.OfRequest() {
			what, to = "limit", raise.To.Limit(r)
		}
		verdicts = append(verdicts, verdict.Wait(v1alpha1.ReasonManualRaiseHeld, fmt.Sprintf("Someone raised the %s %s of container %s to %s in %s, so it is not lowered until %s.",
			r, what, raise.Container, size.Format(r, to), place, clock(end))).
			Until(end).Advise("To end the hold sooner, take the raise back, or shorten updateStrategy.manualRaiseHold.")...)
	}
	return verdicts
}

func anyRaise(*v1alpha1.ManualRaise) bool { return true }

// lowersRaise reports whether a container's move goes below a raise. A request may
// rise under a raised limit, which then stays.
func lowersRaise(raise *v1alpha1.ManualRaise, from, to v1alpha1.Size) bool {
	r := raise.Resource
	return raise.OfRequest() && to.Request(r) < min(from.Request(r), raise.To.Request(r)) ||
		raise.OfLimit() && to.Limit(r) < min(from.Limit(r), raise.To.Limit(r)) && to.Request(r) <= from.Request(r)
}

// raisedByHand holds a pod's raise for that pod. It holds any raise for the whole
// workload too: the other replicas are not cut in what may be an incident.
func raisedByHand(j *Judge, m Move) verdict.List {
	lowered := func(raise *v1alpha1.ManualRaise) bool {
		return raise.Container == m.Container && raise.Resource == m.Resource && lowersRaise(raise, m.Before, m.Size)
	}
	if m.Pod != nil {
		return j.held(m.Pod.Raises, inPod, lowered)
	}
	verdicts := j.held(j.d.State.ManualRaises, inTemplate, lowered)
	for pod := range j.d.Pods.Live() {
		verdicts = append(verdicts, j.held(pod.Raises, inPod, lowered)...)
	}
	return verdicts
}

// raisesComeDownFirst holds a decrease that no pod could prove, since each is still
// on its way down from a raise.
func raisesComeDownFirst(j *Judge, m Move) verdict.List {
	ready := func(pod *plan.Pod) bool {
		i := pod.Raises.Index(m.Container, m.Resource)
		return i < 0 || !j.HoldEnd(pod.Raises[i]).IsZero()
	}
	if m.To >= m.From || j.d.Pods.None() || j.d.Pods.Any(ready) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonEarlierChange, fmt.Sprintf("The %s request of container %s is still being stepped down from a raise.", m.Resource, m.Container))
}

func templateRaised(j *Judge, _ plan.Action) verdict.List {
	return j.held(j.d.State.ManualRaises, inTemplate, anyRaise)
}

func podRaised(j *Judge, w *write) verdict.List { return j.held(w.Pod.Raises, inPod, anyRaise) }

// undoesTemplateRaise covers a size that was chosen for pods of an older revision.
func undoesTemplateRaise(j *Judge, w *write) verdict.List {
	return j.held(j.d.State.ManualRaises, inTemplate, func(raise *v1alpha1.ManualRaise) bool {
		return lowersRaise(raise, w.From[raise.Container], w.To[raise.Container])
	})
}

// rolloutLosesRaise holds the template until each raised pod has been stepped down.
func rolloutLosesRaise(j *Judge, _ plan.Action) verdict.List {
	if !j.sizing() || j.workload.Batch || !j.d.Pods.Any(func(pod *plan.Pod) bool {
		held := slices.ContainsFunc(pod.Raises, func(raise v1alpha1.ManualRaise) bool { return !j.HoldEnd(raise).IsZero() })
		return held || len(pod.Raises) > 0 && (pod.Drifted || pod.Trial.Active())
	}) {
		return nil
	}
	return verdict.Wait(v1alpha1.ReasonManualRaiseHeld, "The template waits, since its rollout would replace a pod that someone has raised.").On(j.workload.String())
}
