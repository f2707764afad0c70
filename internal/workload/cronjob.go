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
}

func readCronJob(c *batchv1.CronJob) *Workload {
	w := readJobSpec(c.ObjectMeta, &c.Spec.JobTemplate.Spec)
	w.ActiveJobs = len(c.Status.Active)
	return w
}
