package workload

import (
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

// GroupKind returns the object's kind as a record has it.
func (r Ref) GroupKind() v1alpha1.WorkloadKind {
	group, _, versioned := strings.Cut(r.APIVersion, "/")
	if !versioned {
		group = ""
	}
	return v1alpha1.KindIn(group, v1alpha1.WorkloadKind(r.Kind))
}

// Key gives Kind/name as Workload.String does, with the API group of an unknown kind.
func (r Ref) Key() string { return string(r.GroupKind()) + "/" + r.Name }

// Joins returns the inferred workload that a pod, a Job or a ReplicaSet is a member of. It
// looks at nothing but the object, so an index and a webhook give the same answer.
func Joins(object metav1.Object) (Ref, bool) {
	switch o := object.(type) {
	case *corev1.Pod:
		if ref, is := labelled(o.Labels); is {
			return ref, true
		}
		return unknownOwner(o)
	case *batchv1.Job:
		return joinsOwner(o, v1alpha1.KindJob, &o.Spec.Template)
	case *appsv1.ReplicaSet:
		return joinsOwner(o, v1alpha1.KindReplicaSet, &o.Spec.Template)
	default:
		return Ref{}, false
	}
}

func labelled(labels map[string]string) (Ref, bool) {
	value := labels[v1alpha1.LabelWorkload]
	if value == "" {
		return Ref{}, false
	}
	_, kind := v1alpha1.KindLabelled.Split()
	return Ref{APIVersion: v1alpha1.GroupVersion.String(), Kind: string(kind), Name: value}, true
}

// joinsOwner is true of the objects that stand for one revision or one run. A Deployment or a
// StatefulSet lasts, and stays a workload whoever owns it; so does a Job with a name of its own.
func joinsOwner(object metav1.Object, kind v1alpha1.WorkloadKind, template *corev1.PodTemplateSpec) (Ref, bool) {
	owner, owned := unknownOwner(object)
	if !owned || template.Labels[v1alpha1.LabelWorkload] != "" {
		return Ref{}, false
	}
	if kind == v1alpha1.KindReplicaSet || kind == v1alpha1.KindJob && (object.GetGenerateName() != "" || generatedName.MatchString(object.GetName())) {
		return owner, true
	}
	return Ref{}, false
}

// GeneratedEnd is RE2 for the end of a name that a controller made up: the API server's five
// random characters, a hash, or a time.
const GeneratedEnd = `-(?:[24-9bcdfghj-np-tvwxz]{5}|[4-9bcdf]{8,10}|[0-9]{8,})`

var generatedName = regexp.MustCompile(GeneratedEnd + "$")

// unknownOwner returns an object's controller if that is a custom resource or a
// ReplicationController. A Node owns a static pod, which nothing can resize.
func unknownOwner(object metav1.Object) (Ref, bool) {
	owner, owned := Controller(object)
	if !owned || owner.GroupKind().Known() {
		return Ref{}, false
	}
	// The API server takes any text in an owner reference.
	group, _ := owner.GroupKind().Split()
	if group == "" && owner.Kind != "ReplicationController" || !settings.IsKind(owner.Kind) ||
		group != "" && len(validation.IsDNS1123Subdomain(group)) > 0 || len(validation.IsDNS1123Subdomain(owner.Name)) > 0 {
		return Ref{}, false
	}
	return owner, true
}

// Candidates returns the workloads that a pod may belong to, nearest first. owners is its
// chain of controllers, and last is the last of them that could be read, or else the pod.
func Candidates(pod *corev1.Pod, owners []Ref, last metav1.Object) (candidates []Ref) {
	if ref, joins := Joins(pod); joins {
		return []Ref{ref}
	}
	for _, owner := range owners {
		if owner.WorkloadKind() != nil {
			candidates = append(candidates, owner)
		}
	}
	// A Job of a custom resource's CronJob is the CronJob's.
	if ref, joins := Joins(last); joins && len(candidates) == 1 {
		candidates = append(candidates, ref)
	}
	return candidates
}

// SelectedBy reports whether a policy's target selects the workload. One that names a custom
// resource also selects the Deployments and StatefulSets which that owns.
func (w *Workload) SelectedBy(target settings.Target) bool {
	if _, part := w.Parent(); part {
		return target.OneKind() && target.Matches(w.Kind, w.Name, w.Labels)
	}
	if target.Matches(w.Kind, w.Name, w.Labels) {
		return true
	}
	// A Job of its own is a task that the owner runs beside its pods.
	owner, owned := unknownOwner(w)
	return owned && w.Kind != v1alpha1.KindJob && target.Matches(owner.GroupKind(), owner.Name, w.Labels)
}

// SelectedByPolicy is SelectedBy for a policy that is read once. An invalid selector matches nothing.
func (w *Workload) SelectedByPolicy(policy *v1alpha1.AttunePolicy) bool {
	target, err := settings.PolicyTarget(policy)
	return err == nil && w.SelectedBy(target)
}
