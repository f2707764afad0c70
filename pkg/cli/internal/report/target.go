// Package report reads a cluster and builds the values of package explain. It
// prints nothing, and leaves every rule to the packages that the agent uses.
package report

import (
	"slices"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// Target is what a command's arguments name. The zero Target is everything.
type Target struct {
	Name string
	// Kind is nil unless the name is a workload's.
	Kind *workload.Kind
	form form
}

type form int

const (
	// formBare is a policy's name or, failing that, a workload's.
	formBare form = iota
	formPolicy
	formRecord
	formPod
	formWorkload
)

var forms = map[string]form{
	"ap": formPolicy, "policy": formPolicy, "policies": formPolicy, "attunepolicy": formPolicy, "attunepolicies": formPolicy,
	"aw": formRecord, "attuneworkload": formRecord, "attuneworkloads": formRecord,
	"po": formPod, "pod": formPod, "pods": formPod,
}

// ParseTarget reads POLICY, KIND/NAME or KIND NAME, with kinds as kubectl spells them.
func ParseTarget(args []string) (Target, error) {
	typed := strings.Join(args, "/")
	kind, name, hasKind := strings.Cut(typed, "/")
	switch {
	case len(args) == 0:
		return Target{}, nil
	case typed == "" || hasKind && (name == "" || strings.Contains(name, "/")):
		return Target{}, session.Problemf("%q is not a policy or a workload", strings.Join(args, " ")).
			Fixf("Name one policy, or one workload as in deploy/checkout.")
	case !hasKind:
		return Target{Name: typed}, nil
	}
	if known := workload.ParseKind(kind); known != nil {
		return Target{Name: name, Kind: known, form: formWorkload}, nil
	}
	if f, ok := forms[strings.TrimSuffix(strings.ToLower(kind), "."+v1alpha1.GroupVersion.Group)]; ok {
		return Target{Name: name, form: f}, nil
	}
	return Target{}, unknownKind(kind, name)
}

func unknownKind(typed, name string) error {
	var kinds, shorts []string
	for _, kind := range workload.Kinds {
		kinds, shorts = append(kinds, kind.Singular()), append(shorts, kind.Short)
	}
	problem := session.Problemf("Attune does not size the kind %q", typed)
	if nearest, ok := text.Nearest(typed, slices.Concat(kinds, shorts)); ok {
		return problem.Fixf("Did you mean %s/%s?", nearest, name)
	}
	return problem.Fixf("The kinds are %s. For another namespace, use -n.", text.List(kinds, len(kinds)))
}

// ShortName spells a workload as an argument: deploy/checkout.
func ShortName(kind v1alpha1.WorkloadKind, name string) string {
	if known := workload.KindOf(kind); known != nil {
		return known.Short + "/" + name
	}
	return strings.ToLower(string(kind)) + "/" + name
}

// SubjectOf identifies a record's workload.
func SubjectOf(record *v1alpha1.AttuneWorkload) explain.Subject {
	return explain.Subject{Namespace: record.Namespace, Kind: record.Spec.Kind, Name: record.Spec.Name, Policy: record.Spec.Policy}
}
