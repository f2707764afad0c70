package decide

import (
	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/workload"
)

// release lets go of a workload whose record is being deleted. The pods keep
// the sizes that they have, less any boost, and lose the agent's marks. HPAs get
// their original targets back.
func (p *pass) release() {
	p.plan.Status = *p.status
	released, restoring := p.releaseHPAs(), p.sendRestore()
	if !p.Pods.Known() {
		return
	}
	p.revertPods()
	busy := !released || restoring
	for _, pod := range p.pods {
		switch live := pod.Live(); {
		case pod.taken:
		case live && pod.in(workload.PhaseReverting, workload.PhaseWithdrawing) && pod.unsent():
			p.resize(pod, gate.Revert, pod.trial.To)
		case live && pod.boosted() && pod.Spec.NodeName != "":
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
		busy = busy || pod.taken || !pod.action.Marks.Empty()
	}
	p.collectActions()
	p.plan.Released = !busy
}
