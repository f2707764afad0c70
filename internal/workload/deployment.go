package workload

import (
	"cmp"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/pkg/api/v1alpha1"
)

var deploymentKind = Kind{
	Name:         v1alpha1.KindDeployment,
	GVK:          appsv1.SchemeGroupVersion.WithKind("Deployment"),
	Resource:     "deployments",
	Short:        "deploy",
	TemplatePath: []string{"spec", "template"},
	Via:          v1alpha1.KindReplicaSet,
	New:          func() Object { return &appsv1.Deployment{} },
	NewList:      func() ObjectList { return &appsv1.DeploymentList{} },
	read:         typed(readDeployment),
}

func readDeployment(d *appsv1.Deployment) *Workload {
	w := &Workload{
		ObjectMeta: d.ObjectMeta,
		Template:   d.Spec.Template,
		Selector:   d.Spec.Selector,
		Replicas:   ptr.Deref(d.Spec.Replicas, 1),
		Rollout: cmp.Or(
			unobserved(d.Generation, d.Status.ObservedGeneration),
			replacing(d.Status.Replicas, d.Status.UpdatedReplicas)),
	}
	w.Strategy = deploymentStrategy(&d.Spec.Strategy, w.Replicas)
	w.MinReady = time.Duration(d.Spec.MinReadySeconds) * time.Second
	w.ProgressDeadline = time.Duration(ptr.Deref(d.Spec.ProgressDeadlineSeconds, 0)) * time.Second
	for _, c := range d.Status.Conditions {
		w.note(condition{string(c.Type), c.Status, c.Reason, c.Message})
	}
	return w
}
