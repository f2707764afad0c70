package workload

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/pkg/api/v1alpha1"
)

var jobKind = Kind{
	Name:         v1alpha1.KindJob,
	GVK:          batchv1.SchemeGroupVersion.WithKind("Job"),
	Resource:     "jobs",
	Short:        "job",
	TemplatePath: []string{"spec", "template"},
	Immutable:    "a Job's pod template cannot be changed",
	New:          func() Object { return &batchv1.Job{} },
	NewList:      func() ObjectList { return &batchv1.JobList{} },
	read:         typed(readJob),
}

func readJob(j *batchv1.Job) *Workload {
	w := readJobSpec(j.ObjectMeta, &j.Spec)
	w.Selector = j.Spec.Selector
	for _, c := range j.Status.Conditions {
		if (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue {
			w.Replicas = 0
		}
	}
	return w
}

func readJobSpec(meta metav1.ObjectMeta, spec *batchv1.JobSpec) *Workload {
	w := &Workload{ObjectMeta: meta, Template: spec.Template, Batch: true, Replicas: ptr.Deref(spec.Parallelism, 1)}
	if spec.Completions != nil {
		w.Replicas = min(w.Replicas, *spec.Completions)
	}
	if ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion {
		w.Indexes = max(1, ptr.Deref(spec.Completions, 1))
	}
	return w
}
