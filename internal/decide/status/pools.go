package status

import (
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"
)

// byUrgency orders the activities that a pool passes on to its main record.
var byUrgency = []v1alpha1.Activity{
	v1alpha1.ActivityWaiting, v1alpha1.ActivityBlocked, v1alpha1.ActivityObserving, v1alpha1.ActivityResizing, v1alpha1.ActivityReverting,
}

// speakForPools gives a main record its most urgent pool's activity and any pool's failure,
// so that a count of workloads needs only their main records.
func (r *report) speakForPools() {
	for _, pool := range r.Pools {
		if pool.Status == nil || len(pool.Pods) == 0 {
			continue
		}
		if slices.Index(byUrgency, pool.Status.Activity) > slices.Index(byUrgency, r.status.Activity) {
			r.status.Activity = pool.Status.Activity
		}
		if own, theirs := r.status.Sync, pool.Status.Sync; own != nil && own.Synced && theirs != nil {
			r.status.Sync = theirs
		}
	}
}
