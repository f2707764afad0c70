package nodes

import (
	"context"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/workload"
)

// addNextRuns gives each CronJob that is between runs a standby pod.
func (r *reading) addNextRuns(ctx context.Context, cronJobs map[types.NamespacedName]*packing.Workload) {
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

// absentReplicas returns pending pods for those that an HPA has taken away for now. Without
// them a plan made at night would promise nodes that the day needs.
func (s *sized) absentReplicas(w *packing.Workload) []packing.Pod {
	receipt, own := s.Record.Status.Receipt, s.Workload.Value
	if len(s.HPAs.Value) == 0 || receipt == nil {
		return nil
	}
	live := slices.DeleteFunc(slices.Clone(s.Subject.Pods), func(pod *workload.Pod) bool { return !pod.Live() })
	template := own.Template
	if len(live) > 0 {
		// It has what webhooks add.
		template.Labels, template.Spec = live[0].Labels, live[0].Spec
	}
	pod := packing.Pod{Pod: nextPod(types.NamespacedName{Namespace: own.Namespace, Name: own.Name}, &template), Workload: w}
	// A new replica gets claims of its own.
	pod.Spec.NodeName, pod.Spec.Volumes = "", nil
	// A rollout's extra pods may have been counted.
	peak := min(int(receipt.Evidence.PeakPods), int(s.HPAs.Value[0].Spec.MaxReplicas))
	return slices.Repeat([]packing.Pod{pod}, max(0, peak-len(live)))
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
