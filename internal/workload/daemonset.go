package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

var daemonSetKind = Kind{
	Name:         v1alpha1.KindDaemonSet,
	GVK:          appsv1.SchemeGroupVersion.WithKind("DaemonSet"),
	Resource:     "daemonsets",
	Short:        "ds",
	TemplatePath: []string{"spec", "template"},
	New:          func() Object { return &appsv1.DaemonSet{} },
	NewList:      func() ObjectList { return &appsv1.DaemonSetList{} },
	read:         typed(readDaemonSet),
}

func readDaemonSet(d *appsv1.DaemonSet) *Workload {
	w := &Workload{
		ObjectMeta: d.ObjectMeta,
		Template:   d.Spec.Template,
		Selector:   d.Spec.Selector,
		Replicas:   d.Status.DesiredNumberScheduled,
		Rollout:    unobserved(d.Generation, d.Status.ObservedGeneration),
		Strategy:   daemonSetStrategy(&d.Spec.UpdateStrategy, d.Status.DesiredNumberScheduled),
		rolling:    d.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType,
	}
	if w.rolling {
		w.RevisionUnknown = "its ControllerRevisions could not be listed"
	}
	return w
}

// NeedsRevisions reports whether SetRevisions must be called before Pods.
func (w *Workload) NeedsRevisions() bool { return w.rolling }

// SetRevisions finds a DaemonSet's current revision among those that match its
// PodSelector. If they cannot be listed, do not call it: RevisionUnknown stays set.
func (w *Workload) SetRevisions(revisions []appsv1.ControllerRevision) {
	if !w.rolling {
		return
	}
	var current *appsv1.ControllerRevision
	for i := range revisions {
		// A rollback renumbers the old revision, so the highest is always current.
		if r := &revisions[i]; metav1.IsControlledBy(r, w) && (current == nil || r.Revision > current.Revision) {
			current = r
		}
	}
	w.revision, w.RevisionUnknown = "", ""
	if current == nil {
		w.RevisionUnknown = "it owns no ControllerRevision that matches its selector"
		return
	}
	if w.revision = current.Labels[appsv1.ControllerRevisionHashLabelKey]; w.revision == "" {
		w.RevisionUnknown = "ControllerRevision " + current.Name + " has no " + appsv1.ControllerRevisionHashLabelKey + " label"
	}
}
