package plan

import (
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// TunedTarget is an HPA's target that this pass follows.
type TunedTarget struct {
	v1alpha1.HPATarget

	Base   hpa.Base
	Share  hpa.Share
	Bounds settings.PercentBounds
	// Disputed is set while another writer's target must be left as it is.
	Disputed bool
	// Leaving is set once nobody asks for tuning. The target follows until the pods are back at their original size.
	Leaving bool
}

// String names the target in a sentence.
func (t *TunedTarget) String() string { return "the " + t.Label() + " target of HPA " + t.HPA }

// Scaled returns the pod as an HPA on a resource sees it.
func (pod *Pod) Scaled(r size.Resource) hpa.Pod {
	return hpa.Pod{Spec: &pod.Spec, Sizes: pod.SpecResources, Unready: pod.Status.Phase == corev1.PodPending || r == size.CPU && !pod.Ready()}
}

// WithBoost returns what the spec would hold for a base size. A boost stays unless the size changes its values.
func (pod *Pod) WithBoost(base v1alpha1.Sizes) v1alpha1.Sizes {
	if pod.Boosted() && sparse.ContainsAll(base, pod.Boost.From) {
		return sparse.Overlay(base, pod.Boost.To)
	}
	return base
}

// Ahead returns a target's share once the resizes that this pass sends or prepares have
// lowered their requests. Raises count only when they are in the spec. So between two
// writes an HPA reads too low, which its stabilization window absorbs, and never too high.
func (d *Draft) Ahead(t *TunedTarget) hpa.Share {
	share := t.Share
	for _, pod := range d.Pods {
		next := pod.Action.Resize
		if next == nil {
			next = pod.Prepared
		}
		if next != nil && pod.Live() {
			share = share.Lowered(t.HPAMetric, pod.Scaled(t.Resource), next, d.Cluster)
		}
	}
	return share
}

// PercentFor returns the target for a share that is ahead of the pods.
func (t *TunedTarget) PercentFor(ahead hpa.Share) int32 {
	percent, _ := t.Base.Retune(ahead, t.Bounds)
	return max(percent, t.Wanted)
}
