package gate

import (
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// These gates look at what a pod has been through.

func refusedByNode(j *Judge, w *write) verdict.List {
	refusal := j.d.Refusal(w.Pod, w.To)
	if refusal == nil {
		return nil
	}
	if !refusal.Until.IsZero() {
		return verdict.Wait(v1alpha1.ReasonResizeStuck, "The kubelet did not apply this size, so it was withdrawn. "+plan.Sentence(refusal.Message)).Until(refusal.Until)
	}
	advice := "Lower maxAllowed, move the pod to a larger node, or set updateStrategy.resizeMethod to InPlaceOrRecreate."
	if !refusal.Capacity {
		advice = "Put the size in the pod template, so that new pods start with it."
	} else if s := j.settings; s != nil && s.Update.Type.Resizes() && s.Update.ResizeMethod == v1alpha1.InPlaceOrRecreate {
		advice = "Lower maxAllowed, or move the pod to a larger node."
	}
	return verdict.Block(v1alpha1.ReasonInfeasibleBlocked, "The node cannot give this size, so it was withdrawn. "+plan.Sentence(refusal.Message)).
		On("Node/" + w.spec.NodeName).Advise(advice)
}

func podBusy(j *Judge, w *write) verdict.List {
	pod := w.Pod
	// A size that has not reached the containers can give way, and an undo or a way back up replaces any.
	replaceable := pod.In(trial.Applying) && (pod.Unsent() || pod.Stalled()) && pod.Trial.Nudges == 0 && pod.Trial.Cause != v1alpha1.CauseOOMBump ||
		w.Action.Is(plan.Undo|plan.BackUp) && pod.In(trial.Applying, trial.Observing)
	switch {
	case pod.Boosting():
		verdicts := verdict.Wait(v1alpha1.ReasonStartupBoosted, "The pod's startup boost ends first.")
		if pod.Boost != nil && !pod.Boost.Ended {
			verdicts.Until(pod.Boost.Until)
		}
		return verdicts
	case pod.Drifted && j.d.InOpen(pod):
		return verdict.Wait(v1alpha1.ReasonDrifted, "Another writer resized the pod during this change, so it is left out.")
	case pod.Taken || pod.Trial.Active() && !replaceable:
		return verdict.Wait(v1alpha1.ReasonEarlierChange, "The pod's earlier change ends first.")
	default:
		return nil
	}
}

func evictionWouldNotHelp(j *Judge, w *write) verdict.List {
	had, template := w.Pod.Base, j.d.State.Template
	if w.Pod.NeedsReplacing() {
		had = w.Pod.Trial.Before()
	}
	_, needed := sparse.Changed(had, w.To)
	for _, last := range j.d.Whole().Evictions() {
		if last.ReplacementUnchanged && (sparse.WithinThreshold(last.To, needed) || sparse.ContainsAll(had, last.From) || sparse.ContainsAll(template, last.From)) {
			return verdict.Block(v1alpha1.ReasonEvictionBlocked, "Pod "+last.Pod+" was evicted, and its replacement came back at the old size.").
				Fix(j.d.Attune("Put the size in the pod template, then", "resume"))
		}
	}
	enough := sparse.Covers(template, needed)
	for name := range needed {
		enough = enough && template[name] != had[name]
	}
	if enough || w.Replacement != nil && sparse.Covers(w.Replacement, needed) {
		return nil
	}
	return verdict.Block(v1alpha1.ReasonEvictionBlocked, "A replacement would start at the template's size, so an eviction would not help.").
		Advise("Put the size in the pod template, or turn on updateStrategy.initialSizing or templatePersistence.")
}
