package doctor

import (
	"context"
	"encoding/json"
	"io"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/bundle"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/view"
)

// bundledKinds lists what the other reports read in a namespace.
func bundledKinds() []client.ObjectList {
	lists := []client.ObjectList{
		&v1alpha1.AttuneWorkloadList{}, &v1alpha1.AttuneLedgerList{}, &corev1.PodList{}, &corev1.LimitRangeList{}, &corev1.ResourceQuotaList{},
		&appsv1.ControllerRevisionList{}, &policyv1.PodDisruptionBudgetList{}, &autoscalingv2.HorizontalPodAutoscalerList{}, gather.NewVPAList(),
		&corev1.ServiceList{},
	}
	for i := range workload.Kinds {
		lists = append(lists, workload.Kinds[i].NewList())
	}
	return lists
}

// writeBundle ignores failed reads: the bundle holds them, and repeats them.
func writeBundle(ctx context.Context, v *view.View, recorder *bundle.Recorder, report *Report, file io.Writer) error {
	manifest := bundle.Manifest{CreatedAt: v.Now, Plugin: v.Plugin, Namespace: v.Namespace, Policy: v.Policy}
	var reads sync.WaitGroup
	for _, list := range bundledKinds() {
		reads.Go(func() { _, _ = view.List(ctx, v, list) })
	}
	reads.Go(func() { _, _ = view.List(ctx, v, &corev1.NodeList{}, view.Everywhere) })
	reads.Go(func() {
		_, _ = view.List(ctx, v, &v1alpha1.AttuneLedgerArchiveList{}, view.Everywhere, gather.ArchivesOf(v.Namespace))
	})
	reads.Go(func() { _, _ = v.Namespaces(ctx) })
	reads.Go(func() { _, _ = v.Defaults(ctx) })
	reads.Go(func() { _, _ = v.ClusterPolicies(ctx) })
	reads.Go(func() { manifest.Kubernetes, _ = v.Version(ctx) })
	reads.Go(func() { manifest.Cluster, _ = v.Resizing(ctx) })
	reads.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	if pods, _ := view.List(ctx, v, &corev1.PodList{}); v.Namespace != "" {
		if err := recorder.Neighbours(ctx, pods.Items); err != nil {
			return err
		}
	}
	findings, err := json.Marshal(report)
	if err != nil {
		return err
	}
	b, err := recorder.Finish(manifest, v.AllAnswers(), findings)
	if err != nil {
		return err
	}
	return b.Write(file)
}
