package selection

import (
	"slices"
	"strings"

	"attune.io/attune/internal/settings"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
)

// Target is what a command's arguments name. The zero Target is everything.
type Target struct {
	Name string
	// Kind is nil unless the name is a workload's. An unknown kind is as it was typed, so compare it by Is.
	Kind *workload.Kind
	// Pool is what follows an @.
	Pool string
	form form
}

type form int

const (
	// formBare is a policy's name or, failing that, a workload's.
	formBare form = iota
	formPolicy
	formClusterPolicy
	formRecord
	formPod
	formWorkload
)

var forms = map[string]form{
	"ap": formPolicy, "policy": formPolicy, "policies": formPolicy, "attunepolicy": formPolicy, "attunepolicies": formPolicy,
	"acp": formClusterPolicy, "attuneclusterpolicy": formClusterPolicy, "attuneclusterpolicies": formClusterPolicy,
	"aw": formRecord, "attuneworkload": formRecord, "attuneworkloads": formRecord,
	"po": formPod, "pod": formPod, "pods": formPod,
}

// ParseTarget reads POLICY, KIND/NAME or KIND NAME, with kinds as kubectl spells them.
// A workload may have @POOL after it.
func ParseTarget(args []string) (Target, error) {
	target, err := parseTarget(args)
	if name, pool, found := strings.Cut(target.Name, "@"); found && name != "" && pool != "" {
		target.Name, target.Pool = name, pool
	}
	return target, err
}

func parseTarget(args []string) (Target, error) {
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
		if f == formClusterPolicy {
			name, f = v1alpha1.PolicyRef{Cluster: true, Name: name}.String(), formPolicy
		}
		return Target{Name: name, form: f}, nil
	}
	if _, bare := v1alpha1.WorkloadKind(kind).Split(); !settings.IsKind(string(bare)) {
		return Target{}, unknownKind(kind, name)
	}
	return Target{Name: name, Kind: workload.Describe(v1alpha1.WorkloadKind(kind)), form: formWorkload}, nil
}

// Names reports whether the target may name a workload.
func (t Target) Names(kind v1alpha1.WorkloadKind, name string) bool {
	return name == t.Name && (t.form == formBare || t.Kind != nil && t.Kind.Is(kind))
}

// Resolve gives a target of an unknown kind the whole name of the one that it stands for among
// some workloads. It returns any other target as it is.
func (t Target) Resolve(among []*workload.Workload) (Target, error) {
	if t.Kind == nil || t.Kind.Name.Known() {
		return t, nil
	}
	var kinds, ofKind []string
	for _, w := range among {
		if t.Names(w.Kind, w.Name) {
			kinds = append(kinds, string(w.Kind))
		} else if t.Kind.Is(w.Kind) {
			ofKind = append(ofKind, w.Name)
		}
	}
	slices.Sort(kinds)
	switch kinds = slices.Compact(kinds); {
	case len(kinds) > 1:
		return t, session.Problemf("several API groups have a %s named %q", t.Kind.Name, t.Name).
			Fixf("Name one of %s.", text.Join(kinds, ", ", func(kind string) string { return strings.ToLower(kind) + "/" + t.Name }))
	case len(kinds) == 1:
		t.Kind = workload.Describe(v1alpha1.WorkloadKind(kinds[0]))
		return t, nil
	case len(ofKind) > 0:
		return t, session.Problemf("no pod belongs to %s/%s", t.Kind.Name, t.Name).Fixf("Those with pods are %s.", text.List(ofKind, 8)).
			Suggest(t.Name, ofKind, "%s/%s", t.Kind.Name)
	}
	return t, unknownKind(string(t.Kind.Name), t.Name)
}

func unknownKind(typed, name string) error {
	var kinds, shorts []string
	for _, kind := range workload.Kinds {
		kinds, shorts = append(kinds, kind.Singular()), append(shorts, kind.Short)
	}
	return session.Problemf("no workload here is of the kind %q", typed).
		Fixf("The kinds are %s, and any that owns a pod. For another namespace, use -n.", strings.Join(kinds, ", ")).
		Suggest(typed, slices.Concat(kinds, shorts), "%[2]s/%[1]s", name)
}

// MayBePolicy reports whether the name, if there is one, can be a policy's.
func (t Target) MayBePolicy() bool { return t.form == formBare || t.form == formPolicy }

// MayBeWorkload is false if the name was given as a policy's, a record's or a pod's.
func (t Target) MayBeWorkload() bool { return t.form == formBare || t.form == formWorkload }
