package gather

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// releasedKey files, in byController, the pods that a surge has taken out of a Deployment's ReplicaSets.
func releasedKey(deployment string) string { return "released/" + deployment }

// fillServices asks the API server, since a surge is rare and no other rule needs them.
func fillServices(ctx context.Context, g *Gatherer, s *snapshot.Snapshot) {
	mayBeReleased := func(pod *workload.Pod) bool {
		return pod.Surge == nil && pod.Trial != nil && pod.Trial.Harm != "" && (pod.Stalled() || len(pod.Trial.Unconfirmed) > 0)
	}
	if s.Record.Spec.Kind == v1alpha1.KindDeployment && slices.ContainsFunc(s.Pods.Value, mayBeReleased) {
		var list corev1.ServiceList
		err := g.list(ctx, "Services", &list, client.InNamespace(s.Record.Namespace))
		s.Services = snapshot.Read(list.Items, err)
	}
}

// addReleased adds the pods that a surge took out of a ReplicaSet which is no longer the workload's.
// Only the agent hands them back, so it must not lose sight of them.
func addReleased(ctx context.Context, g *Gatherer, s *snapshot.Snapshot) {
	if !g.Indexed || s.Record.Spec.Kind != v1alpha1.KindDeployment || !s.Pods.Known() {
		return
	}
	released, err := g.listPods(ctx, client.InNamespace(s.Record.Namespace), client.MatchingFields{byController: releasedKey(s.Record.Spec.Name)})
	if err != nil {
		s.Pods = snapshot.Unknown[[]*workload.Pod](err.Error())
		return
	}
	for _, found := range released {
		if !slices.ContainsFunc(s.Pods.Value, func(other *workload.Pod) bool { return other.UID == found.UID }) {
			s.Pods.Value = append(s.Pods.Value, workload.NewPod(found))
			slices.SortFunc(s.Pods.Value, func(a, b *workload.Pod) int { return cmp.Compare(a.Name, b.Name) })
		}
	}
}
