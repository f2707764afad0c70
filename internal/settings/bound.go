package settings

import (
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"
)

// BoundByDefaults reports whether a default could make one of a policy's own
// values invalid: a maximum with no minimum, or a surge window with no history
// window.
func BoundByDefaults(policy *v1alpha1.AttunePolicy) bool {
	spec := &policy.Spec
	windowed := func(surge *v1alpha1.Surge) bool {
		return surge != nil && isSet(surge.Window) && !isSet(spec.MetricsSource.HistoryWindow)
	}
	capped := func(own, wide v1alpha1.Tuning) bool {
		return isSet(own.MaxAllowed) && !isSet(own.MinAllowed) && !isSet(wide.MinAllowed)
	}
	cpu, memory := spec.CPU.Tuning, spec.Memory.Tuning
	return windowed(spec.CPU.Surge) || windowed(spec.Memory.Surge) || capped(cpu, cpu) || capped(memory, memory) ||
		slices.ContainsFunc(spec.ContainerPolicies, func(c v1alpha1.ContainerPolicy) bool {
			return capped(c.CPU, cpu) || capped(c.Memory.Tuning, memory)
		})
}

func isSet[T comparable](value T) bool {
	var unset T
	return value != unset
}
