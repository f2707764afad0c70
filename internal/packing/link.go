package packing

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"attune.io/attune/internal/workload"
)

func requiredTerms(spec *corev1.PodSpec) (affinity, antiAffinity []corev1.PodAffinityTerm) {
	if a := spec.Affinity; a != nil && a.PodAffinity != nil {
		affinity = a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	if a := spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		antiAffinity = a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return affinity, antiAffinity
}

func requiredSpreads(spec *corev1.PodSpec) []corev1.TopologySpreadConstraint {
	return slices.DeleteFunc(slices.Clone(spec.TopologySpreadConstraints), func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable == corev1.ScheduleAnyway
	})
}

// linker makes one tally for each distinct rule.
type linker struct {
	*model

	index      *podIndex
	topologyOf map[string]*topology
	repelling  map[string][2]*tally
	joining    map[string][]*tally
	spreading  map[string][]spread
}

// linkNeighbours leaves out matchLabelKeys of affinity terms: the API server has merged them into the selector.
func linkNeighbours(m *model, index *podIndex) {
	k := &linker{m, index, map[string]*topology{}, map[string][2]*tally{}, map[string][]*tally{}, map[string][]spread{}}
	for _, p := range m.pods {
		affinity, antiAffinity := requiredTerms(&p.Spec)
		for i := range antiAffinity {
			k.repel(p, &antiAffinity[i])
		}
		if p.movable && len(affinity) > 0 {
			k.join(p, affinity)
		}
		if constraints := requiredSpreads(&p.Spec); p.movable && len(constraints) > 0 {
			k.spread(p, constraints)
		}
	}
}

// topology divides the nodes that have a label and pass a test. The name tells tests apart.
func (k *linker) topology(key, name string, counts func(*corev1.Node) bool) *topology {
	if name = key + "\x00" + name; k.topologyOf[name] != nil {
		return k.topologyOf[name]
	}
	t, domains := &topology{key: key, domainOf: make([]int, len(k.nodes))}, map[string]int{}
	for i := range k.nodes {
		value, labelled := k.nodes[i].Labels[key]
		if t.domainOf[i] = nowhere; !labelled || counts != nil && !counts(k.nodes[i].Node.Node) {
			continue
		}
		if _, known := domains[value]; !known {
			domains[value], t.values, t.members = len(t.values), append(t.values, value), append(t.members, nil)
		}
		t.domainOf[i] = domains[value]
		t.members[domains[value]] = append(t.members[domains[value]], i)
	}
	for _, members := range t.members {
		t.nodes = append(t.nodes, len(members))
	}
	t.domains, t.needed = len(domains), make([]*pod, len(domains))
	k.topologyOf[name], k.topologies = t, append(k.topologies, t)
	return t
}

func newTally(t *topology, members []*pod) *tally {
	counted := &tally{t, map[int]int{}}
	for _, p := range members {
		p.countedIn = append(p.countedIn, counted)
	}
	return counted
}

// repel works both ways: a pod avoids those that its term matches, and they avoid it.
func (k *linker) repel(p *pod, term *corev1.PodAffinityTerm) {
	key := p.Namespace + "\x00" + keyOf(term)
	if _, known := k.repelling[key]; !known {
		t, matched := k.topology(term.TopologyKey, "", nil), k.index.ofTerm(p.Namespace, term)
		k.repelling[key] = [2]*tally{newTally(t, matched), newTally(t, nil)}
		for _, other := range matched {
			other.avoids = append(other.avoids, k.repelling[key][1])
		}
	}
	p.avoids, p.countedIn = append(p.avoids, k.repelling[key][0]), append(p.countedIn, k.repelling[key][1])
}

// join counts, as the scheduler does, only the pods that match all the terms.
func (k *linker) join(p *pod, terms []corev1.PodAffinityTerm) {
	key := p.Namespace + "\x00" + keyOf(&corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms})
	if k.joining[key] == nil {
		matches, members := map[*pod]int{}, []*pod(nil)
		for i := range terms {
			for _, other := range k.index.ofTerm(p.Namespace, &terms[i]) {
				if matches[other]++; matches[other] == len(terms) {
					members = append(members, other)
				}
			}
		}
		for i := range terms {
			k.joining[key] = append(k.joining[key], newTally(k.topology(terms[i].TopologyKey, "", nil), members))
		}
	}
	p.joins = k.joining[key]
}

func (k *linker) spread(p *pod, constraints []corev1.TopologySpreadConstraint) {
	rules, keys := nodeRules(&p.Spec), []string{}
	for i := range constraints {
		c := &constraints[i]
		keys, c.LabelSelector = append(keys, c.TopologyKey), withLabelKeys(c, p.Labels)
	}
	key := p.Namespace + "\x00" + keyOf(&corev1.PodSpec{TopologySpreadConstraints: constraints}) + "\x00" + keyOf(rules)
	if k.spreading[key] == nil {
		for i := range constraints {
			c := &constraints[i]
			var members []*pod
			// To the scheduler, an empty selector counts no pod here.
			if selector := widest(c.LabelSelector); !selector.Empty() {
				members = k.index.matching([]string{p.Namespace}, selector)
			}
			name, counts := spreadNodes(c, rules, keys)
			k.spreading[key] = append(k.spreading[key], spread{
				tally: newTally(k.topology(c.TopologyKey, name, counts), members), maxSkew: int(c.MaxSkew), minDomains: int(ptr.Deref(c.MinDomains, 1)),
			})
		}
	}
	p.spreads = k.spreading[key]
	for _, s := range p.spreads {
		// The scheduler would forget a zone that has no node, but whoever spread the pods meant to use it.
		if p.home != nowhere && s.key != corev1.LabelHostname && s.domainOf[p.home] != nowhere {
			s.needed[s.domainOf[p.home]] = cmp.Or(s.needed[s.domainOf[p.home]], p)
		}
	}
}

// withLabelKeys merges matchLabelKeys into the selector, which the API server does only from 1.34.
func withLabelKeys(c *corev1.TopologySpreadConstraint, own labels.Set) *metav1.LabelSelector {
	if len(c.MatchLabelKeys) == 0 || c.LabelSelector == nil {
		return c.LabelSelector
	}
	merged := c.LabelSelector.DeepCopy()
	for _, key := range c.MatchLabelKeys {
		if own.Has(key) {
			merged.MatchExpressions = append(merged.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{own[key]}})
		}
	}
	return merged
}

// spreadNodes returns the test of the nodes that a constraint counts, with a name for it.
// They have the keys of all the pod's constraints.
func spreadNodes(c *corev1.TopologySpreadConstraint, rules *corev1.PodSpec, keys []string) (string, func(*corev1.Node) bool) {
	honoured := &corev1.PodSpec{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}
	if ptr.Deref(c.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor {
		honoured.NodeSelector, honoured.Affinity = rules.NodeSelector, rules.Affinity
	}
	if ptr.Deref(c.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor {
		honoured.Tolerations = rules.Tolerations
	}
	admits := workload.MayRunOnNow(honoured)
	return strings.Join(keys, ",") + "\x00" + keyOf(honoured), func(n *corev1.Node) bool {
		return admits(n) && !slices.ContainsFunc(keys, func(key string) bool { return !labels.Set(n.Labels).Has(key) })
	}
}
