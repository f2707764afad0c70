package decide

import (
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"
)

const skippedForEnvelope = "envelope_constraint"

// ruledOut tells these rows from those of pods that catch up with a template's
// size, which have no number either.
func ruledOut(entry v1alpha1.HistoryEntry) bool { return entry.Reason == skippedForEnvelope }

// logEnvelopeSkip lists a resize that pod-level resources rule out, once for
// each step. No change was opened for it, so the row has no number.
func (p *pass) logEnvelopeSkip(m move, cause v1alpha1.ChangeCause, objections []v1alpha1.Verdict) {
	binds := func(v v1alpha1.Verdict) bool { return v.Reason == v1alpha1.ReasonEnvelopeConstraint }
	if p.envelopeLogged || !p.resizes() || !slices.ContainsFunc(objections, binds) {
		return
	}
	// One pod speaks for all, so that unequal replicas cannot fill the history.
	p.envelopeLogged = true
	from, to := changed(m.pod.held(), m.fitted.Sizes)
	if slices.ContainsFunc(p.status.History, func(e v1alpha1.HistoryEntry) bool {
		return ruledOut(e) && near(e.From, from) && near(e.To, to)
	}) {
		return
	}
	p.ownHistory()
	p.keepHistory(append(p.status.History, v1alpha1.HistoryEntry{
		At: p.now(), Cause: cause, Method: v1alpha1.MethodInPlace,
		From: from, To: to, Result: v1alpha1.ResultFailed, Reason: skippedForEnvelope, EndedAt: new(p.now()),
	}))
}
