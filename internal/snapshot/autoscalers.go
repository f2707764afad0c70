package snapshot

import (
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload/hpa"
)

// Treatment says what the agent does about one of the HPAs.
func (s *Snapshot) Treatment(h *hpa.Autoscaler) hpa.Treatment {
	policy := s.Settings.Value
	if policy == nil {
		policy = s.Salvaged
	}
	tuneAll := policy != nil && policy.Update.TuneHPAs
	treatment := hpa.TreatmentOf(h, tuneAll)
	if slices.Contains(s.KEDAHPAs, h.Name) {
		treatment = hpa.Asked(h, tuneAll)
	}
	if treatment != hpa.Ignored && slices.Contains(s.SharedHPAs, h.Name) {
		return hpa.Shared
	}
	return treatment
}

// VPA is a VerticalPodAutoscaler.
type VPA struct {
	Name string
	// UpdateMode is as written. Anything but Off changes pods.
	UpdateMode string
	// Boosts is set if it raises every starting container's CPU, which it does in any mode.
	Boosts bool
	// Containers holds its container policies by name, where * stands for the others.
	Containers map[string]VPAContainer
}

// VPAContainer is one of a VPA's container policies.
type VPAContainer struct {
	// Spared lists the resources that it leaves alone.
	Spared []size.Resource
	Boosts bool
}

func (v VPA) policyFor(container string) VPAContainer {
	if policy, named := v.Containers[container]; named {
		return policy
	}
	return v.Containers["*"]
}

// Controls reports whether the VPA gives a container's resource its recommended size.
func (v VPA) Controls(container string, r size.Resource) bool {
	return v.UpdateMode != "Off" && !slices.Contains(v.policyFor(container).Spared, r)
}

// BoostsStart reports whether the VPA resizes a container's resource as it starts.
func (v VPA) BoostsStart(container string, r size.Resource) bool {
	return r == size.CPU && (v.Boosts || v.policyFor(container).Boosts)
}
