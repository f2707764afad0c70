package timeline

import (
	"slices"

	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// WhyResized words the cause of a pod's latest resize. The history may have no row for it yet.
func WhyResized(status *v1alpha1.AttuneWorkloadStatus, t *trial.Trial) string {
	switch {
	case t.Harm != "":
		return "taken back after " + Harm(t.Harm)
	case t.Refusal != nil:
		return "the node cannot give the size that was asked for"
	}
	row := v1alpha1.HistoryEntry{Cause: t.Cause}
	if i := slices.IndexFunc(status.History, func(e v1alpha1.HistoryEntry) bool { return e.ID == t.Change && e.Cause == t.Cause }); i >= 0 {
		row = status.History[i]
	}
	if i := slices.IndexFunc(status.PastReceipts, func(p v1alpha1.PastReceipt) bool { return p.Change == t.Change }); i >= 0 && t.Cause != v1alpha1.CauseUndo {
		row.Factors = status.PastReceipts[i].Factors
	}
	return Why(&row)
}
