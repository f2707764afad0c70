package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"attune.io/attune/pkg/api/v1alpha1"
)

var replicaSetKind = Kind{
	Name:         v1alpha1.KindReplicaSet,
	GVK:          appsv1.SchemeGroupVersion.WithKind("ReplicaSet"),
	Resource:     "replicasets",
	Short:        "rs",
	TemplatePath: []string{"spec", "template"},
	New:          func() Object { return &appsv1.ReplicaSet{} },
	NewList:      func() ObjectList { return &appsv1.ReplicaSetList{} },
	read:         typed(readReplicaSet),
}

// A ReplicaSet never replaces a running pod, so it has no rollout.
func readReplicaSet(r *appsv1.ReplicaSet) *Workload {
	w := &Workload{
		ObjectMeta: r.ObjectMeta,
		Template:   r.Spec.Template,
		Selector:   r.Spec.Selector,
		Replicas:   ptr.Deref(r.Spec.Replicas, 1),
	}
	for _, c := range r.Status.Conditions {
		w.note(condition{string(c.Type), c.Status, c.Reason, c.Message})
	}
	return w
}
