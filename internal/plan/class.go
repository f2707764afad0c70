package plan

import (
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// LeftGuaranteed reports whether a pod of some size is Burstable, and would be Guaranteed at its original size.
func (d *Draft) LeftGuaranteed(spec *corev1.PodSpec, sizes v1alpha1.Sizes) bool {
	return workload.QoS(spec, sizes) == corev1.PodQOSBurstable && workload.QoS(spec, sparse.Overlay(sizes, d.State.Original)) == corev1.PodQOSGuaranteed
}

// WithinClass lets a running pod that left Guaranteed at its creation rise all the way. No resize
// can give the class back, so one request stops a unit short of its limit.
func (d *Draft) WithinClass(to v1alpha1.Sizes, dest shape.Destination) v1alpha1.Sizes {
	if dest.Live && workload.QoS(dest.Spec, to) == corev1.PodQOSGuaranteed && d.LeftGuaranteed(dest.Spec, dest.Present) {
		return shape.KeepClass(to, dest)
	}
	return to
}
