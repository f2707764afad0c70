package agent

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// dependencies says which of the kinds that may be missing are there, and which
// are needed. Few clusters have them all, so only a needed one is a fault.
func (p *parts) dependencies() telemetry.Dependencies {
	all, named := p.keepers.monitoring.Dependencies(), p.kindsThatPoliciesName()
	for kind, state := range p.cache.Dependencies() {
		// The objects of a forbidden kind are unknown, and that holds changes back.
		required := state.Forbidden || kind.Group == v1alpha1.GroupVersion.Group || named.Has(kind)
		all[kind] = telemetry.Dependency{Available: state.Readable, Required: required}
	}
	return all
}

func (p *parts) kindsThatPoliciesName() sets.Set[schema.GroupKind] {
	kinds := sets.New[schema.GroupKind]()
	// Unreadable policies are a missing dependency themselves.
	for _, policy := range cache.All[v1alpha1.AttunePolicy](p.cache) {
		spec := &policy.Spec
		if target := workload.KindOf(spec.TargetRef.WorkloadKind()); target != nil && !spec.Paused {
			kinds.Insert(target.GVK.GroupKind())
		}
		if spec.MetricsSource.VPA != nil && !spec.Paused {
			kinds.Insert(gather.NewVPA().GroupVersionKind().GroupKind())
		}
	}
	return kinds
}
