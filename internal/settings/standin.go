package settings

import (
	"encoding/json"
	"slices"
	"strings"

	"attune.io/attune/pkg/api/v1alpha1"
)

// StandIn rebuilds a record's cluster policy from the values that the record keeps, for a reader
// who may not read the policy. It lacks those kept as a digest, and selects every workload.
// What the given defaults explain is left to them, so that a preview of an edit to them shows it.
func StandIn(record *v1alpha1.AttuneWorkload, defaults Inputs) *v1alpha1.AttunePolicy {
	stored := &v1alpha1.AttuneClusterPolicy{}
	stored.Name, stored.Generation = v1alpha1.RefTo(record.Spec.Policy).Name, record.Status.PolicyGeneration
	stored.Status.ObservedGeneration, stored.Status.Type = stored.Generation, record.Status.Mode
	policy := stored.In(record.Namespace)
	policy.Spec.Scope.Unread = true
	if !record.Spec.Kind.Known() && record.Status.Mode.Resizes() {
		policy.Spec.Scope.Kinds = []v1alpha1.KindRef{{Kind: v1alpha1.AnyKind}}
	}

	defaults.Policy = policy
	inherited := Salvage(defaults)
	for _, kept := range record.Status.Timeline.Settings {
		given, _ := inherited.Lookup(kept.Field)
		switch {
		case kept.Digest != "":
		case kept.Container != "":
			assign(entryFor(&policy.Spec, kept.Container), kept)
		case given.Text != kept.Value || given.Origin == builtIn:
			assign(&policy.Spec, kept)
		}
	}
	return policy
}

func entryFor(spec *v1alpha1.AttunePolicySpec, container string) *v1alpha1.ContainerPolicy {
	i := slices.IndexFunc(spec.ContainerPolicies, func(c v1alpha1.ContainerPolicy) bool { return c.ContainerName == container })
	if i < 0 {
		i, spec.ContainerPolicies = len(spec.ContainerPolicies), append(spec.ContainerPolicies, v1alpha1.ContainerPolicy{ContainerName: container})
	}
	return &spec.ContainerPolicies[i]
}

// assign sets a field from its text, in the first form that the field takes: a string, a number
// or a switch, a list, or a block that is merely present.
func assign[T any](block *T, kept v1alpha1.SettingValue) {
	asString, _ := json.Marshal(kept.Value)
	asList, _ := json.Marshal(strings.Split(kept.Value, ", "))
	for _, value := range []string{string(asString), kept.Value, string(asList), "{}"} {
		for _, name := range slices.Backward(strings.Split(kept.Field, ".")) {
			key, _ := json.Marshal(name)
			value = "{" + string(key) + ":" + value + "}"
		}
		if json.Unmarshal([]byte(value), new(T)) == nil {
			_ = json.Unmarshal([]byte(value), block) // it has just decoded
			return
		}
	}
}
