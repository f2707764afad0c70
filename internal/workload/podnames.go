package workload

import (
	"regexp"
	"slices"
	"strings"
)

// PodNames recognises a workload's pods, past ones too, by name alone. Metrics
// outlive the objects that could say who owned them.
type PodNames struct {
	// Prefix is literal text.
	Prefix string
	// Suffix is the rest, in RE2 without anchors or a top-level alternation.
	// Workloads of one kind share it, unless their names are cut.
	Suffix string
	// Exclude holds RE2 for whole names that fit the above but belong to another
	// workload.
	Exclude []string
	// Rivals lists, as Kind/name, the workloads whose pods cannot be told from
	// this one's. With any, samples found by name are ambiguous.
	Rivals []string

	forms, excluded []form
}

// decisive is how many characters of a hash or a minute another workload's name
// must spell out before a pod with that name is taken to be the other's.
const decisive = 6

// PodNames returns the pattern of the workload's pod names. neighbours are the
// namespace's workloads of any kind; they may include this one.
func (w *Workload) PodNames(neighbours []*Workload) PodNames {
	names := w.ownPodNames()
	for _, other := range neighbours {
		if !w.mayCollide(other) {
			continue
		}
		theirs := other.ownPodNames()
		if !names.overlaps(&theirs) {
			continue
		}
		switch longer := len(theirs.Prefix) - len(names.Prefix); {
		case longer > decisive:
			names.Exclude = append(names.Exclude, theirs.Regexp())
			names.excluded = append(names.excluded, theirs.forms...)
		case longer >= -decisive:
			names.Rivals = append(names.Rivals, other.String())
		}
	}
	slices.Sort(names.Exclude)
	slices.Sort(names.Rivals)
	return names
}

// Regexp gives Prefix and Suffix as RE2 without anchors, as PromQL takes it.
func (n PodNames) Regexp() string { return regexp.QuoteMeta(n.Prefix) + n.Suffix }

// Match reports whether a pod of that name is the workload's.
func (n PodNames) Match(pod string) bool {
	fits := func(f form) bool { return f.matches(pod) }
	return strings.HasPrefix(pod, n.Prefix) && slices.ContainsFunc(n.forms, fits) && !slices.ContainsFunc(n.excluded, fits)
}

func (w *Workload) ownPodNames() PodNames {
	forms := KindOf(w.Kind).podNames(w)
	prefix := commonPrefix(forms)
	return PodNames{Prefix: prefix, Suffix: expression(forms, len(prefix)), forms: forms}
}

func (n PodNames) overlaps(other *PodNames) bool {
	return slices.ContainsFunc(n.forms, func(f form) bool { return slices.ContainsFunc(other.forms, f.overlaps) })
}

// mayCollide rules out cheaply the workloads whose names differ early, and
// those that are the same application under another kind.
func (w *Workload) mayCollide(other *Workload) bool {
	const neverCut = maxGenerateName - 12
	shared := min(len(w.Name), len(other.Name), neverCut)
	if w.Name[:shared] != other.Name[:shared] || w.Namespace != other.Namespace || (w.Kind == other.Kind && w.Name == other.Name) {
		return false
	}
	if _, child := other.Parent(); child {
		return false
	}
	return !w.derivesFrom(other) && !other.derivesFrom(w)
}

func (w *Workload) derivesFrom(other *Workload) bool {
	parent, _ := w.Parent()
	return parent.String() == other.String() || (w.TemplateRef != nil && w.TemplateRef.String() == other.String())
}
