package usage

import (
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// PodOwner says how a backend that keeps the owners of past pods, as Prometheus does with
// kube-state-metrics, finds those of an inferred workload. The zero value asks for none.
type PodOwner struct {
	// Kind has no API group, since kube-state-metrics keeps none. It is empty if Name is a
	// value of the workload label.
	Kind, Name string
	// Direct is set if it controls pods itself, and the others if it has such objects between.
	Direct, Jobs, ReplicaSets bool
}

// GeneratedJobs is RE2 for the names of the Jobs that may be runs of their owner.
const GeneratedJobs = ".*(?:" + workload.GeneratedEnd + "|" + randomClass + "{5})"

// Surroundings is what else a namespace runs that an inferred workload's pods could be taken for.
type Surroundings struct {
	Workloads []*workload.Workload
	// Pods may include the workload's own.
	Pods []*corev1.Pod
}

// series is a member's own pod names, and the wider set that its siblings' names would be in.
type series struct {
	exact, wide []form
	// stem is the name that the wide forms are built on.
	stem string
	// ended is when a member that has finished was created, and zero for any other.
	ended time.Time
}

// maxEnded bounds the finished members that a pattern lists by name.
const maxEnded = 50

// Stems returns the names by which to look up an inferred workload's Surroundings.
func Stems(w *workload.Workload) []string {
	var stems []string
	for _, s := range seriesOf(w) {
		if s.wide != nil {
			stems = append(stems, s.stem)
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// InferredPodNames returns the pattern of an inferred workload's pod names. It reaches beyond
// the members that exist only where their names hold the workload's, and nothing around fits.
func InferredPodNames(w *workload.Workload, around Surroundings) PodNames {
	var others []form
	for _, other := range around.Workloads {
		if parent, part := other.Parent(); !part || parent.Key() != w.String() && !parent.GroupKind().Known() {
			others = append(others, formsOf(other)...)
		}
	}
	owner := ownerOf(w)
	for _, pod := range around.Pods {
		if joined, _ := workload.Joins(pod); joined.Key() != w.String() {
			others = append(others, literal(pod.Name))
			// kube-state-metrics cannot tell the two apart either.
			if controller, _ := workload.Controller(pod); controller.Kind == owner.Kind && controller.Name == owner.Name {
				owner = PodOwner{}
			}
		}
	}
	var wide []form
	var listed []series
	unique := map[string]bool{}
	for _, s := range seriesOf(w) {
		key := expression(s.wide, 0)
		if _, judged := unique[key]; !judged {
			unique[key] = s.wide != nil && !slices.ContainsFunc(s.wide, func(f form) bool { return slices.ContainsFunc(others, f.overlaps) })
			if unique[key] {
				wide = append(wide, s.wide...)
			}
		}
		if !unique[key] {
			listed = append(listed, s)
		}
	}
	slices.SortFunc(wide, slices.Compare)
	names := PodNames{PodPattern: patternOf(append(exactForms(listed), wide...))}
	if names.Owner = owner; len(listed) > 0 {
		names.Lasting = "listed or " + expression(wide, 0)
	}
	return names
}

// exactForms gives those of the members that run, and of the last that have finished.
func exactForms(listed []series) (forms []form) {
	slices.SortStableFunc(listed, func(a, b series) int { return b.ended.Compare(a.ended) })
	for i, s := range listed {
		if i < maxEnded || s.ended.IsZero() {
			forms = append(forms, s.exact...)
		}
	}
	slices.SortFunc(forms, slices.Compare)
	return forms
}

// Continues reports whether the samples read for an older request serve this one, though the pods
// that its pattern lists have changed: each new one has only just started, so the tail has it all.
func (r Request) Continues(old Request, now time.Time) bool {
	spec := r.Spec
	spec.Pods.Prefix, spec.Pods.Suffix = old.Pods.Prefix, old.Pods.Suffix
	if r.Pods.Lasting == "" || spec != old.Spec {
		return false
	}
	fitted, err := regexp.Compile("^" + regexp.QuoteMeta(old.Pods.Prefix) + "(?:" + old.Pods.Suffix + ")$")
	return err == nil && !slices.ContainsFunc(r.Starts, func(start Start) bool { return now.Sub(start.At) > r.Step && !fitted.MatchString(start.Pod) })
}

func ownerOf(w *workload.Workload) PodOwner {
	if w.Kind == v1alpha1.KindLabelled {
		return PodOwner{Name: w.Name}
	}
	has := func(kind v1alpha1.WorkloadKind) bool {
		return slices.ContainsFunc(w.Members.Parts, func(part *workload.Workload) bool { return part.Kind == kind })
	}
	return PodOwner{
		Kind: w.Members.Owner.Kind, Name: w.Name,
		Direct: len(w.Members.Pods) > 0, Jobs: has(v1alpha1.KindJob), ReplicaSets: has(v1alpha1.KindReplicaSet),
	}
}

func seriesOf(w *workload.Workload) (all []series) {
	var ofParts []form
	for _, part := range w.Members.Parts {
		s := series{exact: formsOf(part)}
		if stem, names := siblings(part.Name, part.GenerateName, w.Name, false); part.Kind == v1alpha1.KindJob || part.Kind == v1alpha1.KindReplicaSet {
			s.stem = stem
			for _, name := range names {
				s.wide = append(s.wide, jobNames(name, part.Indexes)...)
			}
		}
		if part.Replicas == 0 {
			s.ended = part.CreationTimestamp.Time
		}
		all, ofParts = append(all, s), append(ofParts, s.exact...)
	}
	for _, pod := range w.Members.Pods {
		if s := (series{exact: []form{literal(pod.Name)}}); !slices.ContainsFunc(ofParts, s.exact[0].overlaps) {
			s.stem, s.wide = siblings(pod.Name, pod.GenerateName, w.Name, true)
			if (&workload.Pod{Pod: pod}).Finished() {
				s.ended = pod.CreationTimestamp.Time
			}
			all = append(all, s)
		}
	}
	return all
}

var (
	ordinalEnd = regexp.MustCompile(`-[0-9]{1,4}$`)
	timeEnd    = regexp.MustCompile(`-[0-9]{8,}$`)
	hashEnd    = regexp.MustCompile("-" + hashClass + "{6,10}$")
	randomEnd  = regexp.MustCompile("-" + randomClass + "{5}$")
)

// siblings returns the names that an object's maker gives to others like it. There are none unless
// the fixed part holds the owner's name, for every owner may call its pods runner-x7k2p.
func siblings(name, generateName, owner string, ordinals bool) (stem string, names []form) {
	dash := strings.LastIndex(name, "-")
	stem, base := name[:max(dash, 0)], literal(name[:dash+1])
	switch {
	case generateName != "" && generated(literal(generateName)).overlaps(literal(name)):
		stem, names = strings.TrimSuffix(generateName, "-"), []form{generated(literal(generateName))}
	case ordinals && ordinalEnd.MatchString(name):
		for n := 1; n <= 4; n++ {
			names = append(names, base.then(digits, n))
		}
	case randomEnd.MatchString(name):
		names = []form{base.then(randomChars, randomLength)}
	case hashEnd.MatchString(name):
		for n := minHash; n <= maxHash; n++ {
			names = append(names, base.then(hashChars, n))
		}
	case timeEnd.MatchString(name):
		names = []form{base.then(digits, len(name)-dash-1)}
	}
	// A name that the API server cut may be that of another owner's pods too.
	if !strings.Contains("-"+stem[:min(len(stem), maxGenerateName-1)]+"-", "-"+owner+"-") {
		return "", nil
	}
	return stem, names
}
