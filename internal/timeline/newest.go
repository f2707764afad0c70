package timeline

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/pkg/api/v1alpha1"
)

// InNewestChange reports whether a record's last change before an undo is part of its workload's newest: it is
// that one, or was still under way when that began. The workload's records come to the same answer
// in whichever order they take up the undo, since that leaves their earlier rows in place.
func InNewestChange(record *v1alpha1.AttuneWorkload, records []*v1alpha1.AttuneWorkload, undo string, now time.Time) bool {
	start, end := lastChange(&record.Status, undo, now)
	if main := slices.IndexFunc(records, func(r *v1alpha1.AttuneWorkload) bool { return !r.OfPool() }); start.IsZero() && main >= 0 {
		// The pool still has the size that it took over.
		_, end = lastChange(&records[main].Status, undo, now)
	}
	return !slices.ContainsFunc(records, func(other *v1alpha1.AttuneWorkload) bool {
		began, _ := lastChange(&other.Status, undo, now)
		return other.Name != record.Name && !other.Idle() && began.After(end)
	})
}

// lastChange returns when a record last moved its size before an undo, or zero times.
func lastChange(status *v1alpha1.AttuneWorkloadStatus, undo string, now time.Time) (start, end time.Time) {
	state := &status.State
	if state.Open != nil {
		return state.Open.OpenedAt.Time, now
	}
	for _, row := range slices.Backward(status.History) {
		moves := row.Cause == v1alpha1.CauseRecommendation || row.Cause == v1alpha1.CauseBackUp || row.Cause == v1alpha1.CauseUndo
		inPods := row.Method == v1alpha1.MethodInPlace || row.Method == v1alpha1.MethodAdmission
		stood := row.Result == v1alpha1.ResultSuccess || row.Reason == Undone
		thisUndo := row.Cause == v1alpha1.CauseUndo && state.Undo == undo && state.Accepted != nil && row.ID == state.Accepted.Change
		if moves && inPods && stood && !thisUndo {
			return ptr.Deref(row.FirstAt, row.At).Time, ptr.Deref(row.EndedAt, metav1.NewTime(now)).Time
		}
	}
	return start, end
}
