package gather

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// fillRequest reads what people have asked for the workload. Without the CRD, nobody has.
func fillRequest(ctx context.Context, g *Gatherer, s *snapshot.Snapshot) {
	var request v1alpha1.AttuneRequest
	err := g.get(ctx, "AttuneRequest", client.ObjectKey{Namespace: s.Record.Namespace, Name: workload.RequestName(s.Record.Spec)}, &request)
	s.Request = snapshot.Read(request.Spec, unlessGone(err))
}

// mayRecreate reports whether an undo may yet evict a pod, and so needs to know where there is room.
func mayRecreate(s *snapshot.Snapshot) bool {
	asked, progress := s.Request.Value.Undo, s.Record.Status.Undo
	return asked != nil && asked.Recreate && (progress == nil || progress.Request != asked.String() || len(progress.Left) > 0)
}
