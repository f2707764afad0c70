package settings

import (
	"slices"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

var aggressive = spec{Inheritable: v1alpha1.Inheritable{
	Memory:         v1alpha1.MemoryPolicy{MemoryTuning: memoryTuning{Tuning: tuning{AllowDecrease: new(true)}}, OOMBump: &v1alpha1.OOMBump{}},
	UpdateStrategy: strategy{QoSClass: v1alpha1.QoSAllowBurstable, AddMissingRequests: new(true), TuneHPAs: new(true)},
}}

// withPreset puts the preset's values behind every layer, whichever layer names it.
func withPreset(layers stack[spec]) stack[spec] {
	preset := oneOf(scalar(layers, "preset", func(d *spec) v1alpha1.Preset { return d.Preset }).or(string(v1alpha1.PresetConservative)),
		v1alpha1.PresetConservative, v1alpha1.PresetAggressive)
	if preset == v1alpha1.PresetAggressive {
		layers.layers = append(slices.Clip(layers.layers), layered[spec]{Origin{LayerPreset, string(preset)}, &aggressive})
	}
	return layers
}

type resourceList = v1alpha1.ControlledResources

// resolveControlled marks the resource of a container that controlledResources leaves out.
func resolveControlled(s stack[resourceList], c *Container) {
	const example = "[memory]"
	list, f := pick(s, "controlledResources", func(list *resourceList) resourceList { return *list }, func(list resourceList) string {
		if list != nil && len(list) == 0 {
			return "[]"
		}
		return text.Join(list, ", ", func(r v1alpha1.ControlledResource) string { return string(r) })
	})
	has := func(r size.Resource) bool { return slices.Contains(list, v1alpha1.ControlledResource(r)) }
	unknown := func(r v1alpha1.ControlledResource) bool { return !slices.Contains(size.Resources[:], size.Resource(r)) }
	switch f = f.or("cpu, memory"); {
	case !f.set():
	case len(list) == 0:
		f.reject("must name a resource; excludedContainers leaves a whole container alone", example)
	case slices.ContainsFunc(list, unknown):
		f.reject("may hold only cpu and memory, one to an item", example)
	case !has(size.CPU) && c.Memory.FromCPURatio > 0:
		f.reject("must hold cpu, from which memory.memoryFromCpuRatio derives memory", "[cpu, memory]")
	default:
		c.CPU.Uncontrolled, c.Memory.Uncontrolled = !has(size.CPU), !has(size.Memory)
	}
	f.list()
}
