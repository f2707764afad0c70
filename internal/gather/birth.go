package gather

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// RecordOf returns the record of the nearest of a pod's owners that has one, or nil.
func (g *Gatherer) RecordOf(ctx context.Context, namespace string, owners []workload.Ref) *v1alpha1.AttuneWorkload {
	for _, owner := range owners {
		if kind := owner.WorkloadKind(); kind != nil {
			record := &v1alpha1.AttuneWorkload{}
			key := client.ObjectKey{Namespace: namespace, Name: workload.RecordName(kind.Name, owner.Name)}
			if g.get(ctx, "AttuneWorkload", key, record) == nil && record.DeletionTimestamp == nil {
				return record
			}
		}
	}
	return nil
}

// SnapshotForBirth is Snapshot without the nodes, and without the pods unless a
// quota counts them. It stops at a policy that does not size new pods.
func (g *Gatherer) SnapshotForBirth(ctx context.Context, record *v1alpha1.AttuneWorkload, now time.Time) (_ *gate.Snapshot, sizesNewPods bool) {
	s := &gate.Snapshot{Now: now, Record: record}
	if g.fillPolicy(ctx, s); s.Settings.Value == nil || !s.Settings.Value.Update.InitialSizing {
		return s, false
	}
	if g.fillSurroundings(ctx, s); len(s.Quotas.Value) > 0 {
		g.fillWorkload(ctx, s)
	} else {
		s.Workload = fact(g.Workload(ctx, record.Namespace, record.Spec.Kind, record.Spec.Name))
	}
	return s, true
}

// Lacks reports whether the controller that a pod names is missing from the reader.
func (g *Gatherer) Lacks(ctx context.Context, pod *corev1.Pod) bool {
	owner, _ := workload.Controller(pod)
	kind := owner.WorkloadKind()
	return kind != nil && Gone(g.get(ctx, owner.Kind, client.ObjectKey{Namespace: pod.Namespace, Name: owner.Name}, kind.New()))
}
