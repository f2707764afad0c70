package packing

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"attune.io/attune/internal/workload"
)

// placement is where a pod may go, whatever else runs there. Pods with the same rules share one.
type placement struct {
	nodes []int
	// pull is by node, and nil without preferences: how strongly the scheduler is drawn to it.
	pull []int64
	// unmounted is the placement without the pod's volumes, or nil if it has none that matter.
	unmounted *placement
}

type placer struct {
	*model

	known map[string]*placement
}

func newPlacer(m *model) *placer { return &placer{m, map[string]*placement{}} }

// keyOf is equal for equal values. Their encoding sorts maps, and cannot fail.
func keyOf(value interface{ Marshal() ([]byte, error) }) string {
	encoded, _ := value.Marshal()
	return string(encoded)
}

// nodeRules keeps what a spec says of nodes.
func nodeRules(spec *corev1.PodSpec) *corev1.PodSpec {
	rules := &corev1.PodSpec{NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations}
	if spec.Affinity != nil && spec.Affinity.NodeAffinity != nil {
		rules.Affinity = &corev1.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	return rules
}

func (b *placer) of(spec *corev1.PodSpec, volumes []*corev1.NodeSelector) *placement {
	rules := nodeRules(spec)
	key := keyOf(rules)
	if b.known[key] == nil {
		b.known[key] = b.byRules(rules)
	}
	result := b.known[key]
	unmounted := result
	for _, volume := range volumes {
		if key += "\x00" + keyOf(volume); b.known[key] == nil {
			selector := nodeaffinity.NewLazyErrorNodeSelector(volume)
			b.known[key] = &placement{pull: result.pull, unmounted: unmounted, nodes: slices.DeleteFunc(slices.Clone(result.nodes), func(n int) bool {
				matches, _ := selector.Match(b.nodes[n].Node.Node) // a term that does not parse matches no node
				return !matches
			})}
		}
		result = b.known[key]
	}
	return result
}

func (b *placer) byRules(rules *corev1.PodSpec) *placement {
	result, admits := &placement{}, workload.MayRunOnNow(rules)
	for i := range b.nodes {
		if n := &b.nodes[i]; !n.closed && admits(n.Node.Node) {
			result.nodes = append(result.nodes, i)
		}
	}
	result.pull = b.pullOf(rules, result.nodes)
	return result
}

// pullOf has the scheduler's default weights, where an empty node has 1 over a full one:
// 2 for preferred node affinity, and 3 against a taint that is not tolerated.
func (b *placer) pullOf(rules *corev1.PodSpec, nodes []int) []int64 {
	pull, most := make([]int64, len(b.nodes)), int64(0)
	if rules.Affinity != nil {
		if terms, err := nodeaffinity.NewPreferredSchedulingTerms(rules.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution); err == nil {
			for _, n := range nodes {
				pull[n] = terms.Score(b.nodes[n].Node.Node)
				most = max(most, pull[n])
			}
		}
	}
	for _, n := range nodes {
		if pull[n] = 2 * full * pull[n] / max(1, most); workload.Discourages(b.nodes[n].Node.Node, rules.Tolerations) {
			pull[n] -= 3 * full
		}
	}
	if !slices.ContainsFunc(pull, func(amount int64) bool { return amount != 0 }) {
		return nil
	}
	return pull
}
