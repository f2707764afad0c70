package checks

import (
	"encoding/json"
	"slices"
	"strings"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// The effects that several fixes share.
const (
	agentRestarts = "the agent restarts, and reads all usage again; pods keep their sizes meanwhile"
	agentMay      = "the agent may then do that wherever its policies call for it"
	usageIsRead   = "usage is read again with the new setting, and sizes follow from it"
	policyTakesUp = "the policy takes up the workloads that then match, and resizes them if its type does"
	crdsApplied   = "the cluster gets the checkout's CRDs; no object is deleted, and no size changes"
)

func kubectl(words ...string) check.Script { return check.Script{{verdict.Kubectl(words...)}} }

func helm(words ...string) check.Script {
	return check.Script{{append(verdict.Command{"helm"}, words...)}}
}

// thenApply pipes the manifest that a command prints to the API server.
func thenApply(command check.Script, flags ...string) check.Script {
	return check.Script{append(command[0], slices.Concat(verdict.Kubectl("apply", "--server-side"), flags, []string{"--force-conflicts", "-f", "-"}))}
}

// on returns a command on one object.
func on(verb string, o check.Object, more ...string) check.Script {
	return kubectl(slices.Concat([]string{verb, strings.ToLower(o.Kind), o.Name}, inNamespace(o.Namespace), more)...)
}

// attune returns one of the plugin's commands on a policy or a workload.
func attune(command string, o check.Object, more ...string) check.Script {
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

// set returns the command that sets a field under an object's spec, such as
// cpu.overhead.
func set[T any](o check.Object, field string, value T) check.Script {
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
	return policyNamed(p.Namespace, p.Name)
}

// policyNamed takes a policy's name as a record of that namespace has it.
func policyNamed(namespace, name string) check.Object {
	ref := v1alpha1.RefTo(name)
	return check.Object{Kind: ref.Kind(), Namespace: ref.Namespace(namespace), Name: ref.Name, Policy: name}
}

func workloadObject(record *v1alpha1.AttuneWorkload) check.Object {
	return check.Object{Kind: string(record.Spec.Kind), Namespace: record.Namespace, Name: record.Spec.Name, Policy: record.Spec.Policy}
}

// sourceOf returns the object to edit for a value: the defaults that set it, or
// else the policy.
func sourceOf(p *view.Policy, origin settings.Origin) check.Object {
	switch origin.Layer {
	case settings.LayerClusterDefaults, settings.LayerChartDefaults:
		return check.Object{Kind: "AttuneDefaults", Name: origin.Name}
	case settings.LayerNamespaceDefaults:
		return check.Object{Kind: "AttuneNamespaceDefaults", Namespace: p.Namespace, Name: origin.Name}
	default:
		return policyObject(p)
	}
}

// sourceOfField is sourceOf for a field's path.
func sourceOfField(p *view.Policy, field string) check.Object {
	value, _ := p.Settings.Lookup(field)
	return sourceOf(p, value.Origin)
}
