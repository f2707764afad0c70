package apply

import (
	"testing"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestARequestEndsOnlyWithAWorkloadThatIsKnownToBeGone(t *testing.T) {
	gone := snapshot.Known[*workload.Workload](nil)
	for name, c := range map[string]struct {
		kind     v1alpha1.WorkloadKind
		pool     string
		workload snapshot.Fact[*workload.Workload]
		ends     bool
	}{
		"a deleted workload":        {v1alpha1.KindDaemonSet, "", gone, true},
		"one of its pools":          {v1alpha1.KindDaemonSet, "data", gone, false},
		"one that is there":         {v1alpha1.KindDaemonSet, "", snapshot.Known(&workload.Workload{}), false},
		"one that cannot be read":   {v1alpha1.KindDaemonSet, "", snapshot.Unknown[*workload.Workload]("forbidden"), false},
		"an operator's with no pod": {"Cluster.postgresql.cnpg.io", "", gone, false},
	} {
		s := &snapshot.Snapshot{Workload: c.workload, Request: snapshot.Known(v1alpha1.AttuneRequestSpec{Kind: c.kind, Name: "web", Paused: true})}
		s.Record = &v1alpha1.AttuneWorkload{Spec: v1alpha1.AttuneWorkloadSpec{Kind: c.kind, Name: "web", Partition: v1alpha1.Partition{Pool: c.pool}}}
		if got := requestEnds(s); got != c.ends {
			t.Errorf("%s: the request ends: %v", name, got)
		}
	}
}
