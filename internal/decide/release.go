package decide

import (
	"slices"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// release lets go of a workload whose record is being deleted. The pods keep
// the sizes that they have, less any boost, and lose the agent's marks. HPAs get
// their original targets back.
func (p *pass) release() {
	hpas, template, pods := p.releaseHPAs(), p.releaseTemplate(), p.releasePods()
	p.plan.Released = hpas && template && pods
	p.plan.Status = *p.status

	// The other verdicts stay, so that a release which nothing holds costs no write.
	isBlocker := func(v v1alpha1.VerdictSummary) bool { return v.Reason == v1alpha1.ReasonCleanupBlocked }
	blockers := slices.DeleteFunc(p.verdicts.summaries(), func(v v1alpha1.VerdictSummary) bool { return !isBlocker(v) })
	p.plan.Status.Verdicts = slices.Concat(blockers, slices.DeleteFunc(slices.Clone(p.status.Verdicts), isBlocker))
}

// releaseHPAs puts the original targets back, and reports whether that is done.
func (p *pass) releaseHPAs() bool {
	if !p.HPAs.Known() && len(p.state.HPATargets) > 0 {
		p.blockRelease(nil, "HorizontalPodAutoscalers", "the HPA's original target to be put back", p.HPAs.Unknown, "list and watch horizontalpodautoscalers")
		return false
	}
	for i := range p.HPAs.Value {
		p.restoreHPA(&p.HPAs.Value[i])
	}
	for _, write := range p.plan.HPAs {
		object := hpa.Object(write.From.Name)
		if message, refused := p.RefusedWrites[object]; refused {
			p.blockRelease(nil, object, "the original target of HPA "+write.From.Name+" to be put back", message, "patch horizontalpodautoscalers")
		}
	}
	return len(p.plan.HPAs) == 0
}

// releaseTemplate makes a restore that is still owed, and reports whether none is.
func (p *pass) releaseTemplate() bool {
	const what = "a harmful size to be taken out of the pod template"
	object := string(p.Record.Spec.Kind) + "/" + p.Record.Spec.Name
	if write := p.state.TemplateWrite; write != nil && write.Restore && !write.Done && !p.Workload.Known() {
		p.blockRelease(nil, object, what, p.Workload.Unknown, "read "+object)
		return false
	}
	restoring := p.sendRestore()
	if message, refused := p.RefusedWrites[object]; restoring && refused {
		p.blockRelease(nil, object, what, message, "patch "+object)
	}
	return !restoring
}

// releasePods reports whether the pods need nothing more.
func (p *pass) releasePods() bool {
	const what = "the agent's work on the pods to be ended"
	if !p.Pods.Known() {
		p.blockRelease(nil, "", what, p.Pods.Unknown, "list and watch pods")
		return false
	}
	p.revertPods()
	busy := false
	for _, pod := range p.pods {
		p.releasePod(pod)
		unmarking := !pod.taken && !pod.action.Marks.Empty()
		// A size that failed before the deletion is no longer being sent.
		if failure, failed := p.Failures[pod.Name]; failed && (pod.taken || unmarking && failure.Sizes == nil && failure.Kind == gate.ResizeRefused) {
			p.blockRelease(pod, "", what, failure.Message, "patch pods and pods/resize")
		}
		busy = busy || pod.taken || unmarking
	}
	p.collectActions()
	return !busy
}

func (p *pass) releasePod(pod *pod) {
	switch live := pod.Live(); {
	case pod.taken:
	case live && pod.in(workload.PhaseReverting, workload.PhaseWithdrawing) && pod.unsent():
		p.resize(pod, gate.Revert, pod.trial.To)
	case live && pod.boosted():
		p.resize(pod, gate.Revert, p.fitUnboosted(pod))
	case live && pod.in(workload.PhaseApplying) && pod.sent() && (pod.stalled() || pod.errored()):
		// Nobody would observe it if it were applied later.
		p.resize(pod, gate.Revert, pod.heldBefore())
	case live && p.comingBack(pod):
		// Its trial tells the next pod to wait.
		pod.taken = true
	default:
		pod.action.Marks = workload.Unmark(&pod.ObjectMeta)
	}
}

func (p *pass) blockRelease(on *pod, object, what, cause, permission string) {
	verdict := block(v1alpha1.ReasonCleanupBlocked, "The cleanup waits for "+what+": "+sentence(cause),
		"Let the agent "+permission+", in RBAC and in admission policies. It keeps trying.")
	verdict.Object = object
	p.note(on, verdict)
}
