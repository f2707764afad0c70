package decide

import (
	"cmp"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// report turns the pass into a plan, and rebuilds the status.
func (p *pass) report() {
	failure := cmp.Or(p.noteFailures(), p.noteRefusedWrites())
	p.logOpenChange()
	p.logPodChanges()
	p.logReverts()

	status := p.status
	status.ObservedGeneration, status.PolicyGeneration = p.Record.Generation, p.policyGeneration()
	if p.settings != nil {
		status.Mode = p.settings.Update.Type
	}
	status.Pods = p.podCounts()
	status.Sync = p.sync(failure)
	status.Activity = p.activity()
	status.Verdicts = p.verdicts.summaries()
	p.plan.Status = *status
	p.collectActions()
}

// collectActions puts reverts first.
func (p *pass) collectActions() {
	var rest []PodAction
	for _, pod := range p.pods {
		action := pod.action
		if pod.trial != pod.Trial && !sameTrial(pod.trial, pod.Trial) {
			action.Marks.SetTrial(pod.trial, p.Record.Spec.Policy)
		}
		if action.Resize == nil {
			action.Increase, action.Adjustments = gate.Amounts{}, nil
		}
		switch {
		case action.Marks.Empty() && action.Resize == nil && !action.Evict:
		case action.Urgent():
			p.plan.Pods = append(p.plan.Pods, action)
		default:
			rest = append(rest, action)
		}
	}
	p.plan.Pods = append(p.plan.Pods, rest...)
}

func sameTrial(a, b *workload.Trial) bool { return a != nil && b != nil && a.String() == b.String() }

// noteFailures reports the writes that the API server refused, and returns the
// gravest reason.
func (p *pass) noteFailures() v1alpha1.Reason {
	var gravest v1alpha1.Reason
	for pod := range p.livePods() {
		failure, failed := p.Failures[pod.Name]
		switch {
		case failed && failure.Kind == gate.EvictionRefused && pod.action.Action == gate.Evict:
			p.note(pod, block(v1alpha1.ReasonEvictionBlocked, "The eviction was refused: "+sentence(failure.Message),
				"Check the pod's PodDisruptionBudgets. The agent keeps trying."))
		case !p.failing(pod):
		case pod.in(workload.PhaseReverting):
			p.strand(pod, "The revert was refused: "+sentence(failure.Message), p.revertFix(pod))
		default:
			gravest = v1alpha1.ReasonResizeFailed
			p.note(pod, block(v1alpha1.ReasonResizeFailed, "The resize was refused: "+sentence(failure.Message), refusedFix))
		}
	}
	if p.anyLive(func(pod *pod) bool { return pod.stranded }) {
		return v1alpha1.ReasonRevertFailed
	}
	return gravest
}

const refusedFix = "Let the agent patch pods and pods/resize, in RBAC and in admission policies. It keeps trying."

// revertFix asks the gates, which no revert waits for, why one was refused: others
// may have taken the room that the change gave up.
func (p *pass) revertFix(pod *pod) string {
	for _, v := range p.judge.Pod(gate.Proposal{Action: gate.Undo, Pod: pod.Pod, From: pod.held(), To: pod.trial.To}) {
		switch {
		case v.Reason == v1alpha1.ReasonPlatformUnsupported || v.Reason == v1alpha1.ReasonEnvelopeConstraint:
			return "The pod cannot be resized in place, so replace it: kubectl delete pod -n " + pod.Namespace + " " + pod.Name
		case v.Effect == v1alpha1.EffectBlock && apiWouldRefuse(v):
			return v.Fix
		}
	}
	return refusedFix
}

func (p *pass) podCounts() v1alpha1.PodCounts {
	var counts v1alpha1.PodCounts
	for pod := range p.livePods() {
		counts.Total++
		answer, _ := pod.Answer()
		// A retry may fail too, and must not cost two status writes.
		if pod.lacking && (pod.action.Resize == nil || p.failing(pod)) {
			counts.Pending++
		}
		if pod.boosted() {
			counts.Boosted++
		}
		switch {
		case pod.Garbled:
			counts.Incomplete++
		case answer == workload.Deferred:
			counts.Deferred++
		case answer == workload.Infeasible, pod.lacking && pod.in(workload.PhaseInfeasible):
			counts.Infeasible++
		case pod.in(workload.PhaseApplying, workload.PhaseWithdrawing):
			counts.Applying++
		case pod.in(workload.PhaseObserving) && (pod.trial.Since.IsZero() || p.Now.Before(pod.trial.Since.Add(p.observationPeriod()))):
			counts.Observing++
		case pod.trial.Active():
			counts.Evaluating++
		}
	}
	return counts
}

// sync counts a pod that a gate holds as in sync: that is the policy at work.
func (p *pass) sync(failure v1alpha1.Reason) *v1alpha1.Sync {
	switch {
	case p.settings != nil && !p.resizes(), p.settings == nil && p.status.Sync == nil:
		return nil
	case failure != "":
		return &v1alpha1.Sync{Reason: failure}
	case p.verdicts.has(func(v v1alpha1.Verdict) bool { return v.Reason == v1alpha1.ReasonEditWar }):
		return &v1alpha1.Sync{Reason: v1alpha1.ReasonEditWar}
	case p.anyLive(func(pod *pod) bool { return pod.drifted }) && !p.verdicts.has(holdsDrift):
		return &v1alpha1.Sync{Reason: v1alpha1.ReasonDrifted}
	default:
		return &v1alpha1.Sync{Synced: true}
	}
}

// holdsDrift leaves out the cooldown, which every drift waits for.
func holdsDrift(v v1alpha1.Verdict) bool {
	return v.Effect != v1alpha1.EffectWarn && v.Reason != v1alpha1.ReasonCooldownActive && v.Reason != v1alpha1.ReasonObserving
}

func (p *pass) activity() v1alpha1.Activity {
	counts := p.status.Pods
	blocked := p.verdicts.has(func(v v1alpha1.Verdict) bool { return v.Effect == v1alpha1.EffectBlock })
	switch {
	case p.state.Revert != nil || p.anyLive(func(pod *pod) bool { return pod.in(workload.PhaseReverting) }):
		return v1alpha1.ActivityReverting
	case counts.Applying > 0:
		return v1alpha1.ActivityResizing
	case counts.Observing+counts.Evaluating > 0:
		return v1alpha1.ActivityObserving
	case p.settings == nil || p.workload == nil:
		return v1alpha1.ActivityBlocked
	case !derived(p.status.Receipt):
		return v1alpha1.ActivityCollecting
	case !p.acts():
		return v1alpha1.ActivityRecommending
	case blocked:
		return v1alpha1.ActivityBlocked
	case p.wanting || p.state.Open != nil || counts.Pending+counts.Deferred > 0:
		return v1alpha1.ActivityWaiting
	default:
		return v1alpha1.ActivitySettled
	}
}

func (p *pass) savings(suggested v1alpha1.Sizes) v1alpha1.WorkloadSavings {
	var pods []*workload.Pod
	held := map[*workload.Pod]v1alpha1.Sizes{}
	for pod := range p.livePods() {
		pods, held[pod.Pod] = append(pods, pod.Pod), pod.held()
	}
	return savings.Of(p.workload, pods, func(pod *workload.Pod) v1alpha1.Sizes { return held[pod] }, suggested, p.settings.Prices)
}
