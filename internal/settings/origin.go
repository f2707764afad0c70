package settings

import (
	"fmt"
	"slices"
)

// Layer is a place where a value can be set. A lower layer wins.
type Layer int

// The layers, nearest first. The zero Layer means that nothing set the value.
const (
	LayerContainer Layer = iota + 1
	LayerPolicy
	LayerClusterPolicy
	LayerProfile
	LayerNamespaceDefaults
	LayerClusterDefaults
	LayerChartDefaults
	LayerPreset
	LayerBuiltIn
)

// Origin is the object, entry or profile that set a value.
type Origin struct {
	Layer Layer
	Name  string
}

var builtIn = Origin{Layer: LayerBuiltIn}

func (o Origin) String() string {
	switch o.Layer {
	case LayerContainer:
		return fmt.Sprintf("containerPolicies %q", o.Name)
	case LayerPolicy:
		return "policy"
	case LayerClusterPolicy:
		return fmt.Sprintf("AttuneClusterPolicy %q", o.Name)
	case LayerProfile:
		return "runtimeProfile " + o.Name
	case LayerPreset:
		return "preset " + o.Name
	case LayerNamespaceDefaults:
		return fmt.Sprintf("AttuneNamespaceDefaults %q", o.Name)
	case LayerClusterDefaults, LayerChartDefaults:
		return fmt.Sprintf("AttuneDefaults %q", o.Name)
	default:
		return "built-in"
	}
}

// FromAdministrator reports whether the value came from a cluster policy or the cluster's
// defaults, which no tenant of a namespace can write.
func (o Origin) FromAdministrator() bool {
	return o.Layer == LayerClusterPolicy || o.Layer == LayerClusterDefaults || o.Layer == LayerChartDefaults
}

// FromTenant reports whether the value came from an object in the namespace.
func (o Origin) FromTenant() bool {
	return o.Layer == LayerContainer || o.Layer == LayerPolicy || o.Layer == LayerNamespaceDefaults
}

func (o Origin) inPolicy() bool {
	return o.Layer == LayerContainer || o.Layer == LayerPolicy || o.Layer == LayerClusterPolicy
}

// phrase completes a sentence about a value.
func (o Origin) phrase() string {
	switch o.Layer {
	case LayerContainer, LayerClusterPolicy:
		return "on " + o.String()
	case LayerPolicy:
		return "on the policy"
	case LayerBuiltIn:
		return "by default"
	default:
		return "from " + o.String()
	}
}

// Value is one setting in effect, formatted for people. It holds no credential.
type Value struct {
	// Container is the containerPolicies entry that set it, if one did.
	Container string
	// Field is its path under spec, or under that entry: cpu.overhead.
	Field  string
	Text   string
	Origin Origin
}

// Values lists every setting in effect, in the order of the reference, and then
// what each containerPolicies entry overrides. A field that is off or has no
// value is left out.
func (s *Settings) Values() []Value { return slices.Clone(s.values) }

// Lookup finds a policy-wide value by its path, such as updateStrategy.cooldown.
// It is for messages: decisions read the typed fields.
func (s *Settings) Lookup(field string) (Value, bool) {
	for _, value := range s.values {
		if value.Field == field && value.Container == "" {
			return value, true
		}
	}
	return Value{}, false
}

// SecretNamespace says where to find a Secret key that the origin names: beside the workload,
// or for a cluster policy, which has no namespace, in the agent's.
func (o Origin) SecretNamespace(workloads, agents string) string {
	if o.Layer == LayerClusterPolicy {
		return agents
	}
	return workloads
}
