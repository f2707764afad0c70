package packing

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	operators "k8s.io/apimachinery/pkg/selection"
)

// podIndex finds the pods of a selector without visiting the others.
type podIndex struct {
	namespaces map[string]*namespaceIndex
	names      []string
	// selected is by namespace selector.
	selected map[string][]string
}

type namespaceIndex struct {
	labels labels.Set
	pods   []*pod
	// byLabel is filled for a key when a selector first asks for it.
	byLabel map[string]map[string][]*pod
}

func newPodIndex(pods []*pod, namespaces []corev1.Namespace) *podIndex {
	x := &podIndex{namespaces: map[string]*namespaceIndex{}, selected: map[string][]string{}}
	for _, p := range pods {
		if x.namespaces[p.Namespace] == nil {
			x.namespaces[p.Namespace] = &namespaceIndex{labels: labels.Set{corev1.LabelMetadataName: p.Namespace}, byLabel: map[string]map[string][]*pod{}}
		}
		x.namespaces[p.Namespace].pods = append(x.namespaces[p.Namespace].pods, p)
	}
	for i := range namespaces {
		if in := x.namespaces[namespaces[i].Name]; in != nil {
			maps.Copy(in.labels, namespaces[i].Labels)
		}
	}
	x.names = slices.Sorted(maps.Keys(x.namespaces))
	return x
}

func (x *podIndex) matching(namespaces []string, selector labels.Selector) (pods []*pod) {
	requirements, selectable := selector.Requirements()
	for _, name := range namespaces {
		if in := x.namespaces[name]; in != nil && selectable {
			for _, p := range in.candidates(requirements) {
				if selector.Matches(labels.Set(p.Labels)) {
					pods = append(pods, p)
				}
			}
		}
	}
	return pods
}

// candidates returns the fewest pods that one of the requirements leaves.
func (in *namespaceIndex) candidates(requirements labels.Requirements) []*pod {
	fewest := in.pods
	for _, r := range requirements {
		values := r.ValuesUnsorted()
		if op := r.Operator(); len(values) != 1 || op != operators.Equals && op != operators.In {
			continue
		}
		if in.byLabel[r.Key()] == nil {
			byValue := map[string][]*pod{}
			for _, p := range in.pods {
				byValue[p.Labels[r.Key()]] = append(byValue[p.Labels[r.Key()]], p)
			}
			in.byLabel[r.Key()] = byValue
		}
		if pods := in.byLabel[r.Key()][values[0]]; len(pods) < len(fewest) {
			fewest = pods
		}
	}
	return fewest
}

// ofTerm returns the pods that a term of a pod in a namespace speaks of.
func (x *podIndex) ofTerm(namespace string, term *corev1.PodAffinityTerm) []*pod {
	namespaces := term.Namespaces
	if term.NamespaceSelector != nil {
		key := keyOf(term.NamespaceSelector)
		if _, known := x.selected[key]; !known {
			selector := widest(term.NamespaceSelector)
			x.selected[key] = slices.DeleteFunc(slices.Clone(x.names), func(name string) bool { return !selector.Matches(x.namespaces[name].labels) })
		}
		namespaces = slices.Concat(namespaces, x.selected[key])
	} else if len(namespaces) == 0 {
		namespaces = []string{namespace}
	}
	return x.matching(slices.Compact(slices.Sorted(slices.Values(namespaces))), widest(term.LabelSelector))
}

// widest takes a selector that does not parse to select everything, so that its pod repels too much and not too little.
func widest(selector *metav1.LabelSelector) labels.Selector {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Everything()
	}
	return parsed
}

// validity holds whether each selector parses, since checking one is slow.
type validity map[string]bool

// selectorsParse reports whether all the rules that a pod has about other pods can be read.
func (v validity) selectorsParse(spec *corev1.PodSpec) bool {
	parses := func(selector *metav1.LabelSelector) bool {
		if selector == nil {
			return true
		}
		key := keyOf(selector)
		if _, known := v[key]; !known {
			_, err := metav1.LabelSelectorAsSelector(selector)
			v[key] = err == nil
		}
		return v[key]
	}
	return !slices.ContainsFunc(slices.Concat(requiredTerms(spec)), func(t corev1.PodAffinityTerm) bool {
		return !parses(t.LabelSelector) || !parses(t.NamespaceSelector)
	}) && !slices.ContainsFunc(requiredSpreads(spec), func(c corev1.TopologySpreadConstraint) bool { return !parses(c.LabelSelector) })
}
