package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/pkg/api/v1alpha1"
)

var statefulSetKind = Kind{
	Name:         v1alpha1.KindStatefulSet,
	GVK:          appsv1.SchemeGroupVersion.WithKind("StatefulSet"),
	Resource:     "statefulsets",
	Short:        "sts",
	TemplatePath: []string{"spec", "template"},
	New:          func() Object { return &appsv1.StatefulSet{} },
	NewList:      func() ObjectList { return &appsv1.StatefulSetList{} },
	read:         typed(readStatefulSet),
}

func readStatefulSet(s *appsv1.StatefulSet) *Workload {
	w := &Workload{
		ObjectMeta: s.ObjectMeta,
		Template:   s.Spec.Template,
		Selector:   s.Spec.Selector,
		Replicas:   ptr.Deref(s.Spec.Replicas, 1),
		Rollout:    unobserved(s.Generation, s.Status.ObservedGeneration),
	}
	w.Indexes, w.Strategy = w.Replicas, statefulSetStrategy(&s.Spec.UpdateStrategy, w.Replicas)
	if s.Spec.Ordinals != nil {
		w.Indexes += s.Spec.Ordinals.Start
	}
	// Under OnDelete old pods stay until someone deletes them, so they are resized.
	if s.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType && s.Status.CurrentRevision != s.Status.UpdateRevision {
		w.revision = s.Status.UpdateRevision
	}
	return w
}
