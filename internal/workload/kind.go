package workload

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Object has the methods of controller-runtime's client.Object.
type Object interface {
	metav1.Object
	runtime.Object
}

// ObjectList has the methods of controller-runtime's client.ObjectList.
type ObjectList interface {
	metav1.ListInterface
	runtime.Object
}

// Kind describes one kind of workload.
type Kind struct {
	Name v1alpha1.WorkloadKind
	GVK  schema.GroupVersionKind
	// Resource is the plural in API paths and RBAC rules.
	Resource string
	// Short is kubectl's short name, or the singular if there is none.
	Short string
	// Optional is set for a kind that needs a CRD. Its objects are unstructured.
	Optional bool
	// TemplatePath leads from the object to its pod template.
	TemplatePath []string
	// Immutable says why the template can never be written.
	Immutable string
	// Via is the kind that stands between the workload and its pods, if any.
	Via v1alpha1.WorkloadKind

	New     func() Object
	NewList func() ObjectList

	// read returns nil for an object of another kind.
	read func(Object) (*Workload, error)
}

// Kinds lists the known kinds, whose objects are read. A workload of any other is inferred.
var Kinds = []Kind{deploymentKind, statefulSetKind, daemonSetKind, replicaSetKind, jobKind, cronJobKind, rolloutKind}

// KindOf returns nil for an unknown kind.
func KindOf(name v1alpha1.WorkloadKind) *Kind {
	for i := range Kinds {
		if Kinds[i].Name == name {
			return &Kinds[i]
		}
	}
	return nil
}

// Describe is KindOf, with a Kind that has only its names for an unknown one.
func Describe(name v1alpha1.WorkloadKind) *Kind {
	return cmp.Or(KindOf(name), &Kind{Name: name, Short: strings.ToLower(string(name))})
}

// Is reports whether a kind that someone typed stands for another. An unknown one is read as kubectl
// would: cluster, Cluster.postgresql.cnpg.io, clusters.postgresql or clusters.v1.postgresql.cnpg.io.
func (k *Kind) Is(other v1alpha1.WorkloadKind) bool {
	if k.Name.Known() || other.Known() {
		return k.Name == other
	}
	group, kind := other.Split()
	plural, singular := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: string(kind)})
	name, typed, _ := strings.Cut(k.Singular(), ".")
	version, unversioned, _ := strings.Cut(typed, ".")
	return (name == singular.Resource || name == plural.Resource) &&
		(typed == "" || strings.HasPrefix(group+".", typed+".") || strings.HasPrefix(version, "v") && unversioned == group)
}

// ParseKind reads a kind as kubectl does: deploy, Deployment, deployments.apps
// or deployments.v1.apps. It returns nil for any other.
func ParseKind(text string) *Kind {
	name, group, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ".")
	for i := range Kinds {
		k := &Kinds[i]
		if (name == k.Singular() || name == k.Resource || name == k.Short) &&
			(group == "" || group == k.GVK.Group || group == k.GVK.Version+"."+k.GVK.Group) {
			return k
		}
	}
	return nil
}

// Singular is the kind in lower case.
func (k *Kind) Singular() string { return strings.ToLower(string(k.Name)) }

// IsTrue reads a switch in a label or an annotation.
func IsTrue(value string) bool { return strings.EqualFold(strings.TrimSpace(value), "true") }

// typed adapts the reader of one Go type.
func typed[T Object](read func(T) *Workload) func(Object) (*Workload, error) {
	return func(object Object) (*Workload, error) {
		if o, ok := object.(T); ok {
			return read(o), nil
		}
		return nil, nil //nolint:nilnil // another kind's reader takes it
	}
}
