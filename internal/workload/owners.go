package workload

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Ref names an object in the same namespace.
type Ref struct {
	APIVersion, Kind, Name string
	UID                    types.UID
}

// String gives Kind/name.
func (r Ref) String() string { return r.Kind + "/" + r.Name }

// WorkloadKind returns nil unless the object is of a known kind.
// The group counts: other projects have a StatefulSet or a Job of their own.
func (r Ref) WorkloadKind() *Kind {
	group, _, _ := strings.Cut(r.APIVersion, "/")
	if k := KindOf(v1alpha1.WorkloadKind(r.Kind)); k != nil && k.GVK.Group == group {
		return k
	}
	return nil
}

// Controller returns the owner that manages an object. A pod that a surge has released
// still counts as its ReplicaSet's.
func Controller(object metav1.Object) (Ref, bool) {
	owner := metav1.GetControllerOfNoCopy(object)
	if owner == nil {
		return Ref{}, false
	}
	if surge := trial.ReadSurge(object); surge != nil && owner.Kind == string(v1alpha1.KindDeployment) {
		return Ref{APIVersion: owner.APIVersion, Kind: string(v1alpha1.KindReplicaSet), Name: surge.ReplicaSet, UID: surge.ReplicaSetUID}, true
	}
	return Ref{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, UID: owner.UID}, true
}

// Owners returns an object's chain of controllers, nearest first. The last is
// the place to edit. The chain ends where read returns nil.
func Owners(object metav1.Object, read func(Ref) metav1.Object) []Ref {
	var chain []Ref
	for object != nil {
		owner, owned := Controller(object)
		if !owned || slices.Contains(chain, owner) {
			break
		}
		chain = append(chain, owner)
		object = read(owner)
	}
	return chain
}

// Parent returns the workload whose pods this one makes: the owner of a ReplicaSet or of
// a run, or the one that the template's workload label names.
func (w *Workload) Parent() (Ref, bool) {
	owner, _ := Controller(w)
	if k := owner.WorkloadKind(); k != nil && k.Via == w.Kind {
		return owner, true
	}
	if w.Inferred() {
		return Ref{}, false
	}
	if ref, is := labelled(w.Template.Labels); is {
		return ref, true
	}
	return joinsOwner(w, w.Kind, &w.Template)
}

// CheckTarget refuses a ReplicaSet that is only one revision of a known workload, and
// a workload whose pods all belong to a labelled one.
func (w *Workload) CheckTarget() error {
	if parent, has := w.Parent(); has && w.Kind == v1alpha1.KindReplicaSet && parent.WorkloadKind() != nil {
		return fmt.Errorf("%s %s/%s is owned by a %s; target the %[4]s instead", w.Kind, w.Namespace, w.Name, parent.Kind)
	}
	if ref, is := labelled(w.Template.Labels); is && !w.Inferred() {
		return fmt.Errorf("the pods of %s %s/%s have the label %s; use targetRef: {apiGroup: %s, kind: %s, name: %s} instead",
			w.Kind, w.Namespace, w.Name, v1alpha1.LabelWorkload, v1alpha1.GroupVersion.Group, ref.Kind, ref.Name)
	}
	return nil
}

// Controllers returns the UIDs that the workload's pods name as their
// controller. between holds objects of the kind's Via, whoever owns them.
func (w *Workload) Controllers(between []metav1.Object) sets.Set[types.UID] {
	uids := sets.New[types.UID]()
	if w.Inferred() {
		for _, part := range w.Members.Parts {
			uids.Insert(part.UID)
		}
		return uids
	}
	if KindOf(w.Kind).Via == "" {
		return uids.Insert(w.UID)
	}
	for _, object := range between {
		if metav1.IsControlledBy(object, w) {
			uids.Insert(object.GetUID())
		}
	}
	return uids
}

// Pods reads the candidates whose owner chain reaches the workload, by name.
// No label counts but the workload label, which wins. between is as for Controllers.
func (w *Workload) Pods(candidates []*corev1.Pod, between []metav1.Object) []*Pod {
	controllers := w.Controllers(between)
	var pods []*Pod
	for _, candidate := range candidates {
		owner, owned := Controller(candidate)
		if joined, joins := Joins(candidate); joins && joined.Key() == w.String() || !joins && owned && controllers.Has(owner.UID) {
			pods = append(pods, w.Pod(candidate))
		}
	}
	slices.SortFunc(pods, func(a, b *Pod) int { return cmp.Compare(a.Name, b.Name) })
	return pods
}

// Pod reads a pod that is known to belong to the workload.
func (w *Workload) Pod(pod *corev1.Pod) *Pod {
	p := NewPod(pod)
	if w.revision != "" && pod.Labels[appsv1.ControllerRevisionHashLabelKey] != w.revision {
		p.Outdated = "the pod is not of the current revision, " + w.revision
	}
	return p
}
