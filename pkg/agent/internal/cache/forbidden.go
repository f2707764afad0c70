package cache

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Forbidden lists the kinds that the agent may not read in some namespace.
func (c *Cache) Forbidden() (kinds []schema.GroupKind) {
	for gvk, stores := range c.stores {
		for _, s := range stores {
			if apierrors.IsForbidden(s.err()) {
				kinds = append(kinds, gvk.GroupKind())
				break
			}
		}
	}
	return kinds
}
