package gather

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// RecordOf returns the record of the nearest of a pod's Candidates that has one, or nil.
func (g *Gatherer) RecordOf(ctx context.Context, namespace string, owners []workload.Ref) (*v1alpha1.AttuneWorkload, error) {
	for _, owner := range owners {
		record := &v1alpha1.AttuneWorkload{}
		key := client.ObjectKey{Namespace: namespace, Name: workload.RecordName(owner.GroupKind(), owner.Name)}
		switch err := g.get(ctx, "AttuneWorkload", key, record); {
		case err == nil && record.DeletionTimestamp == nil:
			return record, nil
		case unlessGone(err) != nil:
			return nil, err
		}
	}
	return nil, nil
}

// SnapshotForAdmission is Snapshot without the nodes, and without the pods unless a
// quota counts them. It is nil for a policy that does not size new pods, and an
// error means that this is not known.
func (g *Gatherer) SnapshotForAdmission(ctx context.Context, record *v1alpha1.AttuneWorkload, now time.Time) (*snapshot.Snapshot, error) {
	s := &snapshot.Snapshot{Now: now, Record: record, Pods: snapshot.NotApplicable[[]*workload.Pod]()}
	_, err := g.fillPolicy(ctx, s)
	if unread, is := errors.AsType[*ReadError](err); is {
		return nil, unlessGone(unread)
	}
	if s.Settings.Value == nil || !s.Settings.Value.Update.InitialSizing {
		return nil, nil
	}
	if g.fillSurroundings(ctx, s); len(s.Quotas.Value) > 0 {
		g.fillWorkload(ctx, s)
	} else {
		s.Workload = snapshot.Read(g.Workload(ctx, record.Namespace, record.Spec.Kind, record.Spec.Name))
	}
	scalerReader{g}.fillScalers(ctx, s)
	fillRequest(ctx, g, s)
	if record.OfPool() {
		// Its main record says which edits of the template are the agent's.
		if s.Records, err = Records(ctx, g, record); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Lacks reports whether the controller that a pod names is missing from the reader.
func (g *Gatherer) Lacks(ctx context.Context, pod *corev1.Pod) bool {
	owner, _ := workload.Controller(pod)
	kind := owner.WorkloadKind()
	return kind != nil && Gone(g.get(ctx, owner.Kind, client.ObjectKey{Namespace: pod.Namespace, Name: owner.Name}, kind.New()))
}
