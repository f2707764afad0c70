// Package shape makes a wanted size legal for the place where it will be
// written. It only adjusts: holding a size back is the gates' job.
package shape

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Destination describes where a size will be written.
type Destination struct {
	// Spec is the pod's or the template's.
	Spec *corev1.PodSpec
	// Present is the size that the result replaces, for every resizable container.
	Present v1alpha1.Sizes
	// Live is set for a running pod: no key can be added, the QoS class is
	// pinned, and the cluster's version matters.
	Live bool
	// WholeCores keeps a Guaranteed container on two or more whole cores, which the kubelet may pin.
	WholeCores bool
	// Template gives the limit-to-request ratios, so that replicas agree and
	// rounding does not add up. Present's are used where it has none.
	Template v1alpha1.Sizes
	// Previous is the size before the last accepted change, if there was one. It
	// shows that a limit was raised even where the template has followed.
	Previous v1alpha1.Sizes
	// Target is the recommendation's target, if known. A Guaranteed pod's request
	// already holds its limitMultiplier, which must not be applied to it again.
	Target v1alpha1.Sizes
	// Settings say which limits are controlled, and bound them. Without
	// settings, as in a revert, the wanted values are taken as they are.
	Settings *settings.Settings
	// LeastLimits holds the limits that an HPA needs in order to scale out. They count only with settings.
	LeastLimits v1alpha1.Sizes
	// Evidence gives the peaks that limits stay above. It may be nil.
	Evidence *v1alpha1.Evidence
	// Receipt, if set, gives the holds. They keep a limit from falling too.
	Receipt     *v1alpha1.Receipt
	LimitRanges []corev1.LimitRange
	Cluster     workload.Cluster
}

// Fitted is a legal size.
type Fitted struct {
	// Sizes has an entry for every container of Destination.Present.
	Sizes v1alpha1.Sizes
	// Adjustments says, by container, why a value is not the wanted one.
	Adjustments map[string][]v1alpha1.Adjustment
}

// Fit returns the size nearest to want that the destination can take.
//
// A missing container or a zero request in want leaves that resource as it is.
// A zero limit beside a request is derived where the limit is controlled, and
// kept elsewhere. Any other limit is taken where the limit is controlled.
// Fitting a result again, with that result present, changes nothing.
func Fit(want v1alpha1.Sizes, dest Destination) Fitted {
	fitted := Fitted{Sizes: v1alpha1.Sizes{}}
	maps.Copy(fitted.Sizes, dest.Present)
	guaranteed := workload.QoS(dest.Spec, dest.Present) == corev1.PodQOSGuaranteed && !workload.HasPodLevelResources(dest.Spec)
	for _, r := range size.Resources {
		bounds := containerBounds(dest.LimitRanges, r)
		for c := range workload.Containers(dest.Spec) {
			f := newFitting(want[c.Name], &dest, c, r)
			if f == nil {
				continue
			}
			f.bounds, f.guaranteed = bounds, guaranteed
			f.run()
			fitted.Sizes[c.Name] = fitted.Sizes[c.Name].With(r, f.request, f.limit)
			fitted.Note(c.Name, f.notes...)
		}
		fitted.fitPodRanges(&dest, r)
	}
	return fitted
}

// Note adds adjustments to a container.
func (f *Fitted) Note(container string, notes ...v1alpha1.Adjustment) {
	if len(notes) == 0 {
		return
	}
	if f.Adjustments == nil {
		f.Adjustments = map[string][]v1alpha1.Adjustment{}
	}
	f.Adjustments[container] = append(f.Adjustments[container], notes...)
}

// All returns every container's adjustments, in the order of their names.
func (f *Fitted) All() (all []v1alpha1.Adjustment) {
	for _, name := range slices.Sorted(maps.Keys(f.Adjustments)) {
		all = append(all, f.Adjustments[name]...)
	}
	return all
}
