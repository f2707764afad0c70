package shape

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// KeepClass returns the size nearest to one that Fit gave at which a running pod
// keeps its QoS class. It is for a revert, which no gate may hold: a pod that
// was sized at its creation can be of another class than its template.
func KeepClass(to v1alpha1.Sizes, dest Destination) v1alpha1.Sizes {
	class := workload.QoS(dest.Spec, dest.Present)
	if workload.QoS(dest.Spec, to) == class {
		return to
	}
	kept := maps.Clone(to)
	for _, r := range size.Resources {
		for c := range workload.Containers(dest.Spec) {
			present, limit := dest.Present[c.Name], to[c.Name].Limit(r)
			switch {
			case limit == 0:
			case class == corev1.PodQOSGuaranteed:
				kept[c.Name] = kept[c.Name].With(r, limit, limit)
			case present.Request(r) < present.Limit(r) && limit > size.Unit(r):
				// One request under its limit is enough to stay Burstable.
				kept[c.Name] = kept[c.Name].With(r, limit-size.Unit(r), limit)
				return kept
			}
		}
	}
	return kept
}
