package telemetry

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	dependencyAvailable = gauge("attune_dependency_available", "1 when a kind is installed and the agent may read it.", "group", "kind")
	dependencyRequired  = gauge("attune_dependency_required", "1 when the agent or a policy cannot do without a kind.", "group", "kind")
)

// Dependency is the state of a kind that may be missing.
type Dependency struct{ Available, Required bool }

// Dependencies holds them by kind.
type Dependencies map[schema.GroupKind]Dependency

func (out sink) dependencies(all Dependencies) {
	for kind, state := range all {
		out.set(dependencyAvailable, oneIf(state.Available), kind.Group, kind.Kind)
		out.set(dependencyRequired, oneIf(state.Required), kind.Group, kind.Kind)
	}
}
