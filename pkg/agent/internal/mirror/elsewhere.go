package mirror

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A watch cannot select a share of the namespaces, so the objects of other shards
// arrive too. They are dropped here, and read from the API server when asked for.

// PassListener hears of an object that is not held, as namespace/name. Current
// is nil once it is deleted. It must be quick, and must not keep the object.
type PassListener func(key string, current client.Object)

// passed stands, in a list that is being read, for an object that is not held.
type passed = metav1.PartialObjectMetadata

func (s *store) keeps(namespace string) bool {
	return s.holds == nil || s.kind.ClusterScoped || s.holds(namespace)
}

// admit returns the item to hold, or a *passed for an object of another shard.
// Each object goes through it once.
func (s *store) admit(obj client.Object) runtime.Object {
	if s.keeps(obj.GetNamespace()) {
		strip(obj)
		return pack(obj)
	}
	if s.kind.Passing != nil {
		key := objectKey(obj)
		s.passing.Insert(key)
		s.kind.Passing(key, obj)
	}
	return &passed{ObjectMeta: metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName()}}
}

func (s *store) forgetPassed(key string) {
	if s.passing.Has(key) {
		s.passing.Delete(key)
		s.kind.Passing(key, nil)
	}
}
