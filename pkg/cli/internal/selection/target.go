package selection

import (
	"slices"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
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
	return session.Problemf("Attune does not size the kind %q", typed).
		Fixf("The kinds are %s. For another namespace, use -n.", text.List(kinds, len(kinds))).Suggest(typed, slices.Concat(kinds, shorts), "%[2]s/%[1]s", name)
}

// MayBePolicy reports whether the name, if there is one, can be a policy's.
func (t Target) MayBePolicy() bool { return t.form == formBare || t.form == formPolicy }

// MayBeWorkload is false if the name was given as a policy's, a record's or a pod's.
func (t Target) MayBeWorkload() bool { return t.form == formBare || t.form == formWorkload }
