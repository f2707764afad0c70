package gather

import (
	"context"
	"strings"
	"time"

	policyv1 "k8s.io/api/policy/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// FillForNewPods reads what a new pod of a workload is held to. Set Now, Record, Workload
// and Pods first. What only a resize needs, such as the room on each node, is not read.
func FillForNewPods(ctx context.Context, g *Gatherer, s *snapshot.Snapshot) {
	s.PDBs, s.Nodes = snapshot.NotApplicable[[]policyv1.PodDisruptionBudget](), map[string]snapshot.Fact[snapshot.Node]{}
	for _, pod := range s.Pods.Value {
		if pod.Spec.NodeName != "" && !pod.Finished() {
			s.Nodes[pod.Spec.NodeName] = snapshot.NotApplicable[snapshot.Node]()
		}
	}
	g.together(
		func() { s.AllNodes = snapshot.Read(g.AllNodes(ctx)) },
		func() { scalerReader{g}.fillScalers(ctx, s) },
		func() { g.fillSurroundings(ctx, s) },
		func() { s.Advising.ServedBy = servedBy(ctx, g, s.Workload.Value) },
	)
}

// SnapshotForAdvice reads what a record's suggestion is judged by, under settings that are resolved already.
func SnapshotForAdvice(ctx context.Context, g *Gatherer, record *v1alpha1.AttuneWorkload, resolved snapshot.Fact[*settings.Settings], now time.Time) *snapshot.Snapshot {
	s := &snapshot.Snapshot{Now: now, Record: record, Settings: resolved}
	s.Settings.Value = resolved.Value.ForKind(record.Spec.Kind)
	g.fillWorkload(ctx, s)
	FillForNewPods(ctx, g, s)
	fillRecords(ctx, g, s)
	return s
}

// servedBy finds the copy that Flagger makes of a workload, and runs in its place between releases.
func servedBy(ctx context.Context, g *Gatherer, w *workload.Workload) string {
	if w == nil || w.Inferred() {
		return ""
	}
	primary, err := g.bare(ctx, w.Namespace, w.Kind, w.Name+"-primary")
	if err != nil {
		return ""
	}
	if owner, _ := workload.Controller(primary); owner.Kind != "Canary" || !strings.HasPrefix(owner.APIVersion, "flagger.app/") {
		return ""
	}
	return primary.String()
}
