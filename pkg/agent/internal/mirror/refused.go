package mirror

import (
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Refused lists the kinds that the agent may not read in some namespace.
func (m *Mirror) Refused() (kinds []schema.GroupKind) {
	for gvk, stores := range m.stores {
		for _, s := range stores {
			if apierrors.IsForbidden(s.err()) {
				kinds = append(kinds, gvk.GroupKind())
				break
			}
		}
	}
	return kinds
}
