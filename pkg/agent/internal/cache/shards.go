package cache

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A watch cannot select a share of the namespaces, so the objects of other shards
// arrive too. They are dropped here, and read from the API server when asked for.

// OtherShardListener is told of an object of another shard, as namespace/name. Current
// is nil once it is deleted. It must be quick, and must not keep the object.
type OtherShardListener func(key string, current client.Object)

// otherShardObject is the placeholder, in a list being read, for an object of another shard.
type otherShardObject = metav1.PartialObjectMetadata

func (s *store) keeps(namespace string) bool {
	return s.storesNamespace == nil || s.kind.ClusterScoped || s.storesNamespace(namespace)
}

// prepare returns the item to store, or an *otherShardObject for an object of another shard.
// Each object goes through it once.
func (s *store) prepare(obj client.Object) runtime.Object {
	if s.keeps(obj.GetNamespace()) {
		strip(obj)
		return pack(obj)
	}
	if s.kind.OtherShards != nil {
		key := objectKey(obj)
		s.otherShardKeys.Insert(key)
		s.kind.OtherShards(key, obj)
	}
	return &otherShardObject{ObjectMeta: metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName()}}
}

func (s *store) forgetOtherShard(key string) {
	if s.otherShardKeys.Has(key) {
		s.otherShardKeys.Delete(key)
		s.kind.OtherShards(key, nil)
	}
}
