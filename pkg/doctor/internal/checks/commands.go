package checks

import (
	"encoding/json"
	"slices"
	"strings"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// kubectl spells a command. Every word is quoted, since names come from the cluster.
func kubectl(words ...string) string {
	line := []string{"kubectl"}
	for _, word := range words {
		line = append(line, text.ShellQuote(word))
	}
	return strings.Join(line, " ")
}

// on spells a command on one object.
func on(verb string, o check.Object, more ...string) string {
	return kubectl(slices.Concat([]string{verb, strings.ToLower(o.Kind), o.Name}, inNamespace(o.Namespace), more)...)
}

// attune spells one of the plugin's commands on a policy or a workload.
func attune(command string, o check.Object, more ...string) string {
	name := o.Name
	if o.Kind != check.PolicyKind {
		name = strings.ToLower(o.Kind) + "/" + name
	}
	return kubectl(slices.Concat([]string{"attune", command, name}, inNamespace(o.Namespace), more)...)
}

func inNamespace(namespace string) []string {
	if namespace == "" {
		return nil
	}
	return []string{"-n", namespace}
}

// set spells the command that sets a field under an object's spec, such as
// cpu.overhead.
func set[T any](o check.Object, field string, value T) string {
	patch := compact(value)
	for _, name := range slices.Backward(strings.Split("spec."+field, ".")) {
		patch = "{" + compact(name) + ":" + patch + "}"
	}
	return on("patch", o, "--type", "merge", "-p", patch)
}

func compact[T any](value T) string {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) //nolint:errchkjson // strings, numbers and API types
	return strings.TrimSpace(encoded.String())
}

func policyObject(p *view.Policy) check.Object {
	return check.Object{Kind: check.PolicyKind, Namespace: p.Namespace, Name: p.Name, Policy: p.Name}
}

func workloadObject(record *v1alpha1.AttuneWorkload) check.Object {
	return check.Object{Kind: string(record.Spec.Kind), Namespace: record.Namespace, Name: record.Spec.Name, Policy: record.Spec.Policy}
}

// holder returns the object to edit for a value: the defaults that set it, or
// else the policy.
func holder(p *view.Policy, origin settings.Origin) check.Object {
	switch origin.Layer {
	case settings.LayerClusterDefaults:
		return check.Object{Kind: "AttuneDefaults", Name: origin.Name}
	case settings.LayerNamespaceDefaults:
		return check.Object{Kind: "AttuneNamespaceDefaults", Namespace: p.Namespace, Name: origin.Name}
	default:
		return policyObject(p)
	}
}

// holderOf is holder for a field's path.
func holderOf(p *view.Policy, field string) check.Object {
	value, _ := p.Settings.Lookup(field)
	return holder(p, value.Origin)
}
