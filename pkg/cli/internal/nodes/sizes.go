package nodes

import (
	"context"
	"maps"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/size"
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
	for _, item := range items {
		if item.Divided() {
			continue
		}
		s := &sized{item, summary.Advised(proposal.Subject{Snapshot: item.Snapshot}.Advise(advice.Options{}), r.Cluster.Connection)}
		w := s.forPacking()
		r.sized[w] = s
		own, _ := item.OwnPods()
		for _, pod := range own {
			owners[client.ObjectKeyFromObject(pod)] = w
		}
		if own := item.Workload.Value; own.Kind == v1alpha1.KindCronJob {
			cronJobs[types.NamespacedName{Namespace: own.Namespace, Name: own.Name}] = w
		}
	}
	for i := range pods {
		r.cluster.Pods = append(r.cluster.Pods, packing.Pod{Pod: &pods[i], Workload: owners[client.ObjectKeyFromObject(&pods[i])]})
	}
	var all batchv1.CronJobList
	if err := r.Gatherer.Reader.List(ctx, &all); err != nil {
		r.Skip((&gather.ReadError{Action: "list CronJobs", Err: err}).Error())
	}
	for i := range all.Items {
		if job := &all.Items[i]; len(job.Status.Active) == 0 && !ptr.Deref(job.Spec.Suspend, false) {
			key := client.ObjectKeyFromObject(job)
			r.cluster.Pods = append(r.cluster.Pods, packing.Pod{Pod: nextPod(key, &job.Spec.JobTemplate.Spec.Template), Workload: cronJobs[key], Standby: true})
		}
	}
}

// nextPod makes a pod from a template. As at the API server, an absent request follows the limit.
func nextPod(name types.NamespacedName, template *corev1.PodTemplateSpec) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: *template.Spec.DeepCopy()}
	pod.Namespace, pod.Name = name.Namespace, name.Name
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range containers {
			requests := corev1.ResourceList{}
			maps.Copy(requests, containers[i].Resources.Limits)
			maps.Copy(requests, containers[i].Resources.Requests)
			containers[i].Resources.Requests = requests
		}
	}
	return pod
}
