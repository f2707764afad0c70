package gather

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Snapshot reads all that the cluster knows about a record's workload. What
// cannot be read is unknown. Measured and the agent's memory are left empty. The
// policy is nil if it is gone.
func (g *Gatherer) Snapshot(ctx context.Context, record *v1alpha1.AttuneWorkload, now time.Time) (s *snapshot.Snapshot, policy *v1alpha1.AttunePolicy) {
	s = &snapshot.Snapshot{Now: now, Record: record}
	g.fill(ctx, s, func() { policy, _ = g.fillPolicy(ctx, s) }) // the snapshot has the error too
	return s, policy
}

func (g *Gatherer) fillPolicy(ctx context.Context, s *snapshot.Snapshot) (*v1alpha1.AttunePolicy, error) {
	policy, err := g.PolicyOf(ctx, s.Record)
	switch {
	case err != nil:
		s.Settings = snapshot.Unknown[*settings.Settings](err.Error())
		return nil, err
	case policy == nil:
		s.Orphaned, s.Settings = true, snapshot.Unknown[*settings.Settings]("no policy has the workload")
		return nil, nil
	}
	return policy, g.fillSettings(ctx, s, policy)
}

// PolicyOf returns a record's policy, or nil if it has none or that is deleted.
func (g *Gatherer) PolicyOf(ctx context.Context, record *v1alpha1.AttuneWorkload) (*v1alpha1.AttunePolicy, error) {
	if record.Spec.Policy == "" {
		return nil, nil
	}
	policy, err := Policy(ctx, g.Reader, client.ObjectKey{Namespace: record.Namespace, Name: record.Spec.Policy})
	if apierrors.IsForbidden(err) && policy.ClusterWide() && g.StandIn != nil {
		return g.StandIn(ctx, record), nil
	}
	if err != nil || policy.DeletionTimestamp != nil {
		return nil, unlessGone(err)
	}
	return policy, nil
}

func (g *Gatherer) fillSettings(ctx context.Context, s *snapshot.Snapshot, policy *v1alpha1.AttunePolicy) error {
	resolved, err := g.Settings(ctx, policy)
	s.Settings = snapshot.Read(resolved.ForKind(s.Record.Spec.Kind), err)
	s.SetPolicy(policy)
	return err
}

// SnapshotUnder is Snapshot for a policy that need not be stored, as in a preview.
func (g *Gatherer) SnapshotUnder(ctx context.Context, policy *v1alpha1.AttunePolicy, record *v1alpha1.AttuneWorkload, now time.Time) *snapshot.Snapshot {
	s := &snapshot.Snapshot{Now: now, Record: record}
	g.fill(ctx, s, func() { _ = g.fillSettings(ctx, s, policy) }) // the snapshot has the error too
	return s
}

func (g *Gatherer) fill(ctx context.Context, s *snapshot.Snapshot, readSettings func()) {
	g.together(
		readSettings,
		func() { s.AllNodes = snapshot.Read(g.AllNodes(ctx)) },
		func() {
			g.fillWorkload(ctx, s)
			addReleased(ctx, g, s)
			g.together(
				func() { s.Nodes = g.Nodes(ctx, s.Pods.Value) },
				func() { scalerReader{g}.fillScalers(ctx, s) },
				func() { s.PDBs = snapshot.Read(scalerReader{g}.PDBs(ctx, s.Record.Namespace, s.Pods.Value)) },
			)
		},
		func() { g.fillSurroundings(ctx, s) },
		func() { fillRequest(ctx, g, s) },
	)
	fillRecords(ctx, g, s)
	if slices.ContainsFunc(s.Pods.Value, (*workload.Pod).RevertPutOff) || mayRecreate(s) {
		s.AllNodes = snapshot.Read(g.AllNodes(ctx))
		s.Requested = g.Requested(ctx, s.AllNodes.Value)
	}
	fillServices(ctx, g, s)
}

// fillSurroundings reads the facts that do not depend on the workload's pods.
func (g *Gatherer) fillSurroundings(ctx context.Context, s *snapshot.Snapshot) {
	namespace := s.Record.Namespace
	if g.Cluster != nil {
		s.Cluster = g.Cluster()
	}
	g.together(
		func() {
			object := &corev1.Namespace{}
			s.Namespace = snapshot.Read(object, g.get(ctx, "Namespace", client.ObjectKey{Name: namespace}, object))
		},
		func() {
			s.Quotas = snapshot.Read(g.Quotas(ctx, namespace))
			s.Surges = snapshot.Read(surges(ctx, g, namespace, s.Quotas.Value, s.Now))
		},
		func() { s.LimitRanges = snapshot.Read(g.LimitRanges(ctx, namespace)) },
	)
}

func (g *Gatherer) fillWorkload(ctx context.Context, s *snapshot.Snapshot) {
	w, err := g.Workload(ctx, s.Record.Namespace, s.Record.Spec.Kind, s.Record.Spec.Name)
	if Gone(err) {
		s.Workload, s.Pods = snapshot.Known[*workload.Workload](nil), snapshot.Known[[]*workload.Pod](nil)
		return
	}
	s.Workload = snapshot.Read(w, err)
	_, s.RefUnread = errors.AsType[*refError](err)
	switch {
	case w != nil:
		s.Pods = snapshot.Read(g.Pods(ctx, w))
	case g.Indexed:
		s.Pods = snapshot.Read(g.podsOfUnread(ctx, s.Record))
	default:
		s.Pods = snapshot.Unknown[[]*workload.Pod](err.Error())
	}
}

// Quotas returns a namespace's ResourceQuotas.
func (g *Gatherer) Quotas(ctx context.Context, namespace string) ([]corev1.ResourceQuota, error) {
	var list corev1.ResourceQuotaList
	err := g.list(ctx, "ResourceQuotas", &list, client.InNamespace(namespace))
	return list.Items, err
}

// LimitRanges returns a namespace's LimitRanges.
func (g *Gatherer) LimitRanges(ctx context.Context, namespace string) ([]corev1.LimitRange, error) {
	var list corev1.LimitRangeList
	err := g.list(ctx, "LimitRanges", &list, client.InNamespace(namespace))
	return list.Items, err
}
