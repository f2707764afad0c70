package workload

import (
	batchv1 "k8s.io/api/batch/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

var cronJobKind = Kind{
	Name:         v1alpha1.KindCronJob,
	GVK:          batchv1.SchemeGroupVersion.WithKind("CronJob"),
	Resource:     "cronjobs",
	Short:        "cj",
	TemplatePath: []string{"spec", "jobTemplate", "spec", "template"},
	Via:          v1alpha1.KindJob,
	New:          func() Object { return &batchv1.CronJob{} },
	NewList:      func() ObjectList { return &batchv1.CronJobList{} },
	read:         typed(readCronJob),
	podNames:     cronNames,
}

func readCronJob(c *batchv1.CronJob) *Workload {
	return readJobSpec(c.ObjectMeta, &c.Spec.JobTemplate.Spec)
}

// cronNames gives the pod names of Jobs called NAME-MINUTE. Until 2046 a Unix
// minute starts with a digit that no template hash has, which tells these pods
// from those of a Deployment of the same name.
func cronNames(w *Workload) []form {
	job := literal(w.Name+"-").then("123", 1).then(digits, 7)
	return append(jobNames(job, w.indexes), jobNames(job.then(digits, 1), w.indexes)...)
}
