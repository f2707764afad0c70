package decide

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// unproven returns the values that we put in the template and that no new pod has
// proved, with those that they replaced. It returns none where there are none.
func (p *pass) unproven() (before, tried v1alpha1.Sizes) {
	switch write := p.state.TemplateWrite; {
	case write == nil:
	case write.Restore && !write.Done:
		// The template keeps making pods of the harmful size until it is restored.
		return write.To, write.From
	case write.Done && !write.Proven && !write.Restore && !write.Undone:
		return write.From, write.To
	}
	return nil, nil
}

// adoptBornPods observes the pods that start at a size that we put in the
// template. A start can need more than a running pod did.
func (p *pass) adoptBornPods() {
	before, tried := p.unproven()
	if tried == nil {
		return
	}
	write := p.state.TemplateWrite
	if p.undoing(write.Change) && !write.Restore {
		// A person's wish is not on trial.
		write.Proven = true
		return
	}
	for _, pod := range p.pods {
		if pod.trial == nil && pod.started() && !pod.Garbled && shows(pod.base, tried) {
			pod.trial = &workload.Trial{
				Change: write.Change, Cause: v1alpha1.CauseTemplate, Phase: workload.PhaseObserving,
				From: overlay(pod.base, before), To: pod.base, At: p.Now, Since: p.Now,
			}
		}
	}
	write.Proven = !write.Restore && p.workload != nil && p.workload.Rollout == "" && p.bornPodsPassed(write.Change)
}

// undoing reports whether a change is the size that a person has asked for.
func (p *pass) undoing(change int64) bool {
	return p.state.Undo != "" && p.state.Accepted != nil && p.state.Accepted.Change == change
}

// undoesWrite reports whether an undo is to replace an unproven template write.
func (p *pass) undoesWrite() bool {
	_, tried := p.unproven()
	write := p.state.TemplateWrite
	return tried != nil && p.state.Undo != "" || write != nil && !write.Done && p.undoing(write.Change)
}

// started reports whether a container has run. A native sidecar that keeps dying
// leaves its pod Pending.
func (pod *pod) started() bool {
	if pod.DeletionTimestamp != nil {
		return false
	}
	for name := range pod.base {
		if _, killed := pod.LastOOMKill(name); killed || pod.Restarts(name) > 0 {
			return true
		}
	}
	return pod.Status.Phase != corev1.PodPending
}

func (pod *pod) bornOf(change int64) bool {
	return pod.of(change) && pod.trial.Cause == v1alpha1.CauseTemplate
}

// bornPodsPassed reports whether a pod from the template has passed, as have all
// that started before it did so. Under steady churn there is always a later one.
func (p *pass) bornPodsPassed(change int64) bool {
	born := slices.DeleteFunc(slices.Clone(p.pods), func(pod *pod) bool { return !pod.bornOf(change) })
	return slices.ContainsFunc(born, func(first *pod) bool {
		return first.in(workload.PhasePassed) && !slices.ContainsFunc(born, func(pod *pod) bool {
			return pod.trial.Active() && pod.DeletionTimestamp == nil && pod.trial.At.Before(first.trial.Since.Add(p.observationPeriod()))
		})
	})
}

// awaitBornPods objects to a further change or template write while the last
// write may yet have to be taken back.
func (p *pass) awaitBornPods() []v1alpha1.Verdict {
	write := p.state.TemplateWrite
	observed := func(pod *pod) bool { return pod.bornOf(write.Change) && pod.trial.Active() && !pod.stalled() }
	if write == nil || write.Proven || write.Restore || !p.anyLive(observed) {
		return nil
	}
	return []v1alpha1.Verdict{{Effect: v1alpha1.EffectWait, Reason: v1alpha1.ReasonObserving, Message: "Pods from the new template are under observation."}}
}

// noteUnscheduled tells of pods that we made larger and that find no node. They
// are not reverted: the cluster may be full at either size.
func (p *pass) noteUnscheduled() {
	before, tried := p.unproven()
	for pod := range p.livePods() {
		if pod.Spec.NodeName != "" || len(pod.Spec.SchedulingGates) > 0 {
			continue
		}
		from := pod.base
		if pod.in(workload.PhaseObserving) {
			from = pod.trial.From
		} else if shows(pod.base, tried) {
			from = overlay(pod.base, before)
		}
		if gate.Increase(gate.Proposal{From: from, To: pod.base}) != (gate.Amounts{}) && p.reached(pod.CreationTimestamp.Add(stuckAfter)) {
			p.note(pod, warn(v1alpha1.ReasonHarmNotReverted, "The pod was created with a request that the agent raised, and has found no node.",
				"Make room for it, or set maxAllowed and the pod template's request to what fits: kubectl describe pod -n "+pod.Namespace+" "+pod.Name))
		}
	}
}
