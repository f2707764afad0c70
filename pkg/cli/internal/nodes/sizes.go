package nodes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/survey"
	"attune.io/attune/pkg/explain"
)

// sized is a workload with the sizes that scan reports.
type sized struct {
	*survey.Item

	recommendation explain.Recommendation
}

// forPacking leaves a size as the pods have it where a gate holds it, or its usage is not fresh.
func (s *sized) forPacking() *packing.Workload {
	w := &packing.Workload{NamesNode: s.Workload.Value.Template.Spec.NodeName != ""}
	if policy := s.Advising.Stored; policy == nil || !policy.Update.InitialSizing || s.Cluster.NoSizingWebhook {
		w.Replacement = s.Workload.Value.TemplateSizes()
	}
	if s.recommendation.Measurement.State != v1alpha1.MeasurementFresh {
		return w
	}
	w.Suggested, w.Targets = v1alpha1.Sizes{}, s.Targets()
	for i := range s.recommendation.Containers {
		c := &s.recommendation.Containers[i]
		for _, r := range size.Resources {
			if summary.StateOf(c, r) == explain.StateReady {
				sparse.Set(w.Suggested, c.Name, r, c.Suggested.Request(r), 0)
			}
		}
	}
	return w
}

func (r *reading) addPods(ctx context.Context, pods []corev1.Pod, items []*survey.Item) {
	r.sized = make(map[*packing.Workload]*sized, len(items))
	owners, cronJobs := make(map[types.NamespacedName]*packing.Workload, len(pods)), map[types.NamespacedName]*packing.Workload{}
	var absent []packing.Pod
	divided := map[*snapshot.Records][]pool{}
	for _, item := range items {
		if item.Divided() {
			continue
		}
		s := &sized{item, summary.Advised(proposal.Subject{Snapshot: item.Snapshot}.Advise(advice.Options{}), r.Cluster.Connection)}
		w := s.forPacking()
		r.sized[w], absent = s, append(absent, s.absentReplicas(w)...)
		own, _ := item.OwnPods()
		// A DaemonSet's pod is never moved.
		if item.Record.OfPool() && item.Record.Spec.Kind != v1alpha1.KindDaemonSet {
			divided[item.Records] = append(divided[item.Records], pool{w, largestOf(own)})
		}
		for _, pod := range own {
			owners[client.ObjectKeyFromObject(pod)] = w
		}
		if own := item.Workload.Value; own.Kind == v1alpha1.KindCronJob {
			cronJobs[types.NamespacedName{Namespace: own.Namespace, Name: own.Name}] = w
		}
	}
	for _, pools := range divided {
		moveAtSafeSize(pools)
	}
	for i := range pods {
		r.cluster.Pods = append(r.cluster.Pods, packing.Pod{Pod: &pods[i], Workload: owners[client.ObjectKeyFromObject(&pods[i])]})
	}
	r.cluster.Pods = append(r.cluster.Pods, absent...)
	r.addNextRuns(ctx, cronJobs)
}
