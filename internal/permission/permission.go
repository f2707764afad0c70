// Package permission says what a policy needs that the chart's default roles lack.
// The agent and doctor each put these needs to the API server's authorizer.
package permission

import (
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Value is the chart's value that grants a need. Its rules are in files/optional-rules.yaml.
type Value string

// The values.
const (
	SecretNamespaces Value = "rbac.secretNamespaces"
	ExportConfigMaps Value = "rbac.exportConfigMaps"
	WriteTemplates   Value = "rbac.writeTemplates"
)

// Need is what one feature needs in one namespace.
type Need struct {
	Value     Value  `json:"value"`
	Namespace string `json:"namespace"`
	// Secret is the Secret to get, and Kind the kind whose templates are written.
	Secret string                `json:"secret,omitempty"`
	Kind   v1alpha1.WorkloadKind `json:"kind,omitempty"`
	// Otherwise, if set, is another namespace in which the same would do.
	Otherwise string `json:"otherwise,omitempty"`
}

// Agent is what the needs depend on besides a policy.
type Agent struct {
	Namespace string
	// OwnDatadogKeys is set if it has a Secret for an administrator's Datadog.
	OwnDatadogKeys bool
}

// Ways lists the needs of which any one meets this one, the best first.
func (n Need) Ways() []Need {
	first, second := n, n
	if first.Otherwise = ""; n.Otherwise == "" {
		return []Need{first}
	}
	second.Namespace, second.Otherwise = n.Otherwise, ""
	return []Need{first, second}
}

// ToExport is the need of export.configMap.
func ToExport(namespace string) Need { return Need{Value: ExportConfigMaps, Namespace: namespace} }

// ToWrite is the need of a write to one kind's templates. It is empty for a kind that has none to write.
func ToWrite(namespace string, kind v1alpha1.WorkloadKind) []Need {
	if known := workload.KindOf(kind); known == nil || known.Immutable != "" {
		return nil
	}
	return []Need{{Value: WriteTemplates, Namespace: namespace, Kind: kind}}
}

// ToPersist is ToWrite, if the settings ask for such writes.
func ToPersist(s *settings.Settings, kind v1alpha1.WorkloadKind) []Need {
	if s == nil || s.Update.TemplatePersistence == "" || s.Update.Type == v1alpha1.UpdateObserve {
		return nil
	}
	return ToWrite(s.Namespace, kind)
}

// ToRestore is ToWrite, if a size must come out of a record's template. No setting turns that off.
func ToRestore(record *v1alpha1.AttuneWorkload) []Need {
	if write := record.Status.State.TemplateWrite; write == nil || !write.Restore || write.Done {
		return nil
	}
	return ToWrite(record.Namespace, record.Spec.Kind)
}

// Of lists the needs of a policy for one kind.
func Of(s *settings.Settings, kind v1alpha1.WorkloadKind, agent Agent) (needs []Need) {
	for _, use := range s.SecretsRead(agent.OwnDatadogKeys) {
		need := Need{Value: SecretNamespaces, Namespace: use.Origin.SecretNamespace(s.Namespace, agent.Namespace), Secret: use.Name}
		// A whole Secret that an administrator names is looked for in the agent's namespace first.
		if use.Key == "" && use.Origin.FromAdministrator() {
			need.Namespace, need.Otherwise = agent.Namespace, s.Namespace
		}
		if !slices.Contains(needs, need) {
			needs = append(needs, need)
		}
	}
	if s.Update.Export.ConfigMap {
		needs = append(needs, ToExport(s.Namespace))
	}
	if kind == v1alpha1.AnyKind {
		// One chart value grants them all.
		kind = v1alpha1.KindDeployment
	}
	return append(needs, ToPersist(s, kind)...)
}

// Requests lists what the authorizer must allow.
func (n Need) Requests() (requests []authorizationv1.ResourceAttributes) {
	add := func(group, resource string, verbs ...string) {
		for _, verb := range verbs {
			requests = append(requests, authorizationv1.ResourceAttributes{Namespace: n.Namespace, Group: group, Resource: resource, Name: n.Secret, Verb: verb})
		}
	}
	switch n.Value {
	case SecretNamespaces:
		add("", "secrets", "get")
	case ExportConfigMaps:
		add("", "configmaps", "create", "delete", "list", "update")
	case WriteTemplates:
		kind := workload.KindOf(n.Kind)
		add(kind.GVK.Group, kind.Resource, "patch")
		add("", "pods", "create")
	}
	return requests
}

// String completes "the agent may not".
func (n Need) String() string {
	switch n.Value {
	case SecretNamespaces:
		return fmt.Sprintf("get Secret %s/%s", n.Namespace, n.Secret)
	case ExportConfigMaps:
		return "write ConfigMaps for export.configMap"
	default:
		return fmt.Sprintf("write the pod template of a %s", n.Kind)
	}
}

// Settings lists the values that grant some needs, as Helm's --set takes them. Granted
// holds the present rbac.secretNamespaces, since a list is replaced as a whole.
func Settings(needs []Need, granted []string) (values []string) {
	namespaces := slices.Clone(granted)
	for _, n := range needs {
		if n.Value == SecretNamespaces {
			namespaces = append(namespaces, n.Namespace)
		}
	}
	slices.Sort(namespaces)
	for _, n := range needs {
		to := "true"
		if n.Value == SecretNamespaces {
			to = "{" + strings.Join(slices.Compact(slices.Clone(namespaces)), ",") + "}"
		}
		values = append(values, string(n.Value)+"="+to)
	}
	slices.Sort(values)
	return slices.Compact(values)
}
