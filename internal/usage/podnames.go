package usage

import (
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// PodPattern matches the names of a workload's pods, past and present. Samples
// are found by name because they outlive the objects that say who owned a pod.
type PodPattern struct {
	// Prefix is literal text. Suffix is the rest, in RE2 without anchors or a
	// top-level alternation. Workloads of one kind share it, unless their names are cut.
	Prefix, Suffix string
	// Except, if set, is RE2 for whole names that fit but belong to another workload.
	Except string
	// Owner is set where a record of past pods' owners may overrule their names.
	Owner PodOwner
	// Lasting is set where the pattern lists single pods, and so changes as they come and
	// go. It identifies the rest of the pattern.
	Lasting string
}

// Regexp gives Prefix and Suffix as RE2 without anchors, as PromQL takes it.
func (p PodPattern) Regexp() string { return regexp.QuoteMeta(p.Prefix) + p.Suffix }

// SplitsAtDash reports whether Suffix alone tells where Prefix ends in a pod's name:
// at a dash, with the same number of dashes after it in every name.
func (p PodPattern) SplitsAtDash() bool {
	return strings.HasSuffix(p.Prefix, "-") && !strings.Contains(p.Suffix, "|")
}

// PodNames is a workload's pattern, checked against its neighbours'.
type PodNames struct {
	PodPattern

	// AmbiguousWith lists, as Kind/name, the workloads whose pods cannot be told
	// from this one's.
	AmbiguousWith []string
}

// decisive is how many characters of a hash or a minute another workload's name
// must match before a pod with that name is taken to be the other's.
const decisive = 6

// PodNamesOf returns the pattern of a known workload's pod names. neighbours are the
// namespace's workloads of any kind; they may include this one.
func PodNamesOf(w *workload.Workload, neighbours []*workload.Workload) PodNames {
	own := formsOf(w)
	names := PodNames{PodPattern: patternOf(own)}
	var except []string
	for _, other := range neighbours {
		if !mayCollide(w, other) {
			continue
		}
		forms := formsOf(other)
		if !slices.ContainsFunc(own, func(f form) bool { return slices.ContainsFunc(forms, f.overlaps) }) {
			continue
		}
		theirs := patternOf(forms)
		switch longer := len(theirs.Prefix) - len(names.Prefix); {
		case longer > decisive:
			except = append(except, theirs.Regexp())
		case longer >= -decisive:
			names.AmbiguousWith = append(names.AmbiguousWith, other.String())
		}
	}
	slices.Sort(except)
	slices.Sort(names.AmbiguousWith)
	names.Except = strings.Join(except, "|")
	return names
}

func patternOf(forms []form) PodPattern {
	prefix := commonPrefix(forms)
	return PodPattern{Prefix: prefix, Suffix: expression(forms, len(prefix))}
}

// mayCollide rules out cheaply the workloads whose names differ early, and
// those that are the same application under another kind.
func mayCollide(w, other *workload.Workload) bool {
	const neverCut = maxGenerateName - 12
	shared := min(len(w.Name), len(other.Name), neverCut)
	if w.Name[:shared] != other.Name[:shared] || w.Namespace != other.Namespace || (w.Kind == other.Kind && w.Name == other.Name) {
		return false
	}
	// The Jobs of an unknown owner have no other object to speak for them.
	parent, _ := other.Parent()
	return parent.WorkloadKind() == nil && !derivesFrom(w, other) && !derivesFrom(other, w)
}

func derivesFrom(w, other *workload.Workload) bool {
	parent, _ := w.Parent()
	return parent.String() == other.String() || (w.TemplateRef != nil && w.TemplateRef.String() == other.String())
}

// formsOf lists the forms that the names of a workload's pods take.
func formsOf(w *workload.Workload) []form {
	switch w.Kind {
	case v1alpha1.KindDeployment, v1alpha1.KindRollout:
		return hashedNames(w)
	case v1alpha1.KindStatefulSet:
		return ordinalNames(w)
	case v1alpha1.KindJob:
		return jobNames(literal(w.Name), w.Indexes)
	case v1alpha1.KindCronJob:
		return cronNames(w)
	default:
		return []form{generated(literal(w.Name + "-"))}
	}
}

// A template hash is a 32-bit number, so one in 43,000 is shorter than minHash.
// Matching those would also match the pods of a DaemonSet named NAME-db.
const minHash, maxHash = 6, 10

// hashedNames gives NAME-HASH-RANDOM.
func hashedNames(w *workload.Workload) []form {
	var forms []form
	name := literal(w.Name + "-")
	for n := minHash; n <= maxHash; n++ {
		forms = append(forms, generated(name.then(hashChars, n).then('-', 1)))
	}
	return forms
}

// ordinalNames gives NAME-ORDINAL. Five digits are matched only where they are
// in use, as they could also be the random end of another kind's pod name.
func ordinalNames(w *workload.Workload) []form {
	var forms []form
	for n := 1; n <= max(4, digitsIn(w.Indexes-1)); n++ {
		forms = append(forms, literal(w.Name+"-").then(digits, n))
	}
	return forms
}

// jobNames gives JOB-RANDOM or JOB-INDEX-RANDOM. The controller cuts the Job's
// name, not the index.
func jobNames(job form, indexes int32) []form {
	if indexes == 0 {
		return []form{generated(job.then('-', 1))}
	}
	var forms []form
	// Earlier runs may have had more completions.
	for n := 1; n <= max(3, digitsIn(indexes-1)); n++ {
		forms = append(forms, generated(job.cut(maxGenerateName-n-2).then('-', 1).then(digits, n).then('-', 1)))
	}
	return forms
}

// cronNames gives the pod names of Jobs called NAME-MINUTE. Until 2046 a Unix
// minute starts with a digit that no template hash has, which tells these pods
// from those of a Deployment of the same name.
func cronNames(w *workload.Workload) []form {
	job := literal(w.Name+"-").then(minuteStarts, 1).then(digits, 7)
	return append(jobNames(job, w.Indexes), jobNames(job.then(digits, 1), w.Indexes)...)
}
