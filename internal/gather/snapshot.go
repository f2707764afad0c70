package gather

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Snapshot reads all that the cluster knows about a record's workload. What
// cannot be read is unknown. Measured and the agent's memory are left empty.
func (g *Gatherer) Snapshot(ctx context.Context, record *v1alpha1.AttuneWorkload, now time.Time) *gate.Snapshot {
	s := &gate.Snapshot{Now: now, Record: record}
	g.fill(ctx, s, func() { _ = g.fillPolicy(ctx, s) }) // the snapshot has the error too
	return s
}

func (g *Gatherer) fillPolicy(ctx context.Context, s *gate.Snapshot) error {
	policy := &v1alpha1.AttunePolicy{}
	if err := g.get(ctx, "AttunePolicy", client.ObjectKey{Namespace: s.Record.Namespace, Name: s.Record.Spec.Policy}, policy); err != nil {
		s.Settings = fact[*settings.Settings](nil, err)
		return err
	}
	resolved, err := g.Settings(ctx, policy)
	s.Policy, s.Settings = policy, fact(resolved, err)
	return err
}

// SnapshotUnder is Snapshot for a policy that need not be stored, as in a preview.
func (g *Gatherer) SnapshotUnder(ctx context.Context, policy *v1alpha1.AttunePolicy, record *v1alpha1.AttuneWorkload, now time.Time) *gate.Snapshot {
	s := &gate.Snapshot{Now: now, Record: record, Policy: policy}
	g.fill(ctx, s, func() { s.Settings = fact(g.Settings(ctx, policy)) })
	return s
}

func (g *Gatherer) fill(ctx context.Context, s *gate.Snapshot, readSettings func()) {
	g.together(
		func() {
			if readSettings(); makesPods(s.Settings.Value) {
				s.NodeSizes = fact(g.NodeSizes(ctx))
			}
		},
		func() {
			g.fillWorkload(ctx, s)
			g.together(
				func() { s.Nodes = g.Nodes(ctx, s.Pods.Value) },
				func() { s.PDBs = fact(g.PDBs(ctx, s.Record.Namespace, s.Pods.Value)) },
			)
		},
		func() { g.fillSurroundings(ctx, s) },
	)
}

// fillSurroundings reads the facts that do not depend on the workload's pods.
func (g *Gatherer) fillSurroundings(ctx context.Context, s *gate.Snapshot) {
	namespace, spec := s.Record.Namespace, s.Record.Spec
	if g.Cluster != nil {
		s.Cluster = g.Cluster()
	}
	g.together(
		func() {
			object := &corev1.Namespace{}
			s.Namespace = fact(object, g.get(ctx, "Namespace", client.ObjectKey{Name: namespace}, object))
		},
		func() { s.Quotas = fact(g.Quotas(ctx, namespace)) },
		func() { s.LimitRanges = fact(g.LimitRanges(ctx, namespace)) },
		func() { s.HPAs = fact(g.HPAs(ctx, namespace, spec.Kind, spec.Name)) },
		func() { s.VPAs = fact(g.VPAs(ctx, namespace, spec.Kind, spec.Name)) },
	)
}

// makesPods reports whether a policy's sizes can reach a pod that has no node yet.
func makesPods(s *settings.Settings) bool {
	return s != nil && (s.Update.InitialSizing || s.Update.TemplatePersistence != "" || s.Update.ResizeMethod == v1alpha1.InPlaceOrRecreate)
}

func (g *Gatherer) fillWorkload(ctx context.Context, s *gate.Snapshot) {
	w, err := g.Workload(ctx, s.Record.Namespace, s.Record.Spec.Kind, s.Record.Spec.Name)
	if Gone(err) {
		return
	}
	s.Workload = fact(w, err)
	_, s.RefUnread = errors.AsType[*refError](err)
	switch {
	case w != nil:
		s.Pods = fact(g.Pods(ctx, w))
	case g.Indexed:
		s.Pods = fact(g.podsOfUnread(ctx, s.Record))
	default:
		s.Pods = fact[[]*workload.Pod](nil, err)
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
