package packing

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"attune.io/attune/internal/size"
)

// effort bounds a search. work is what it may spend on improving its first answer: a small
// cluster, where one node matters, is searched widely, and a large one uses it up at once.
type effort struct{ rounds, work int }

var (
	fullEffort  = effort{rounds: 2, work: 1_500_000}
	lightEffort = effort{rounds: 1, work: 100_000}
)

// search returns the best nodes to remove. It starts from an earlier answer, and keeps
// to that unless another is better.
func (l *layout) search(from selection, e effort) selection {
	limit, candidates := l.work+e.work, l.candidates()
	start := make(selection, len(from))
	for _, node := range candidates {
		start[node] = from[node]
	}
	best := l.grow(start, candidates, e.rounds)
	if l.work < limit && slices.Contains(start, true) {
		if fresh := l.grow(make(selection, len(from)), candidates, e.rounds); l.worth(fresh) > l.worth(best) {
			best = fresh
		}
	}
	return l.improve(best, candidates, limit)
}

func (m *model) worth(chosen selection) (total int64) {
	for node, gone := range chosen {
		if gone {
			total += m.nodes[node].worth
		}
	}
	return total
}

// candidates lists the nodes that nothing pins. First come those that give up the least room for
// their worth, and among equals those whose pods are easiest to place.
func (l *layout) candidates() (nodes []int) {
	room, burden := make([]int64, len(l.nodes)), make([]int64, len(l.nodes))
	for i := range l.nodes {
		n := &l.nodes[i]
		if len(n.keeps) > 0 || l.seats[i].reserved != nil {
			continue
		}
		var largest int64
		for _, p := range n.natives {
			if p.movable {
				burden[i], largest = burden[i]+p.bulk, max(largest, p.bulk)
			}
		}
		if burden[i] += 4 * largest; !n.closed {
			// Nodes of one type differ a little in memory, which must not decide.
			room[i] = size.MulDivDown((l.bulk(n.allocatable)+full/16)/(full/8), size.Max/full, n.worth)
		}
		nodes = append(nodes, i)
	}
	slices.SortStableFunc(nodes, func(a, b int) int { return cmp.Or(cmp.Compare(room[a], room[b]), cmp.Compare(burden[a], burden[b])) })
	return nodes
}

// grow removes one node after another, and then brings back those that a scheduler would miss.
// In a further round, other nodes may go in their place.
func (l *layout) grow(from selection, candidates []int, rounds int) selection {
	l.arrange(from)
	l.settle()
	best, tried := l.chosen(), slices.Clone(from)
	for range rounds {
		drained := false
		for _, node := range candidates {
			if !tried[node] && l.lastOfDomain(node) == nil && l.drain(node, way{manner: mannerEven, hasty: true}, nil) {
				tried[node], drained = true, true
			}
		}
		if !drained {
			break
		}
		l.settle()
		grown := l.chosen()
		if l.worth(grown) <= l.worth(best) {
			break
		}
		best = grown
	}
	return best
}

// drain removes a node if the pods on it find room now. If not, it changes nothing, and
// tells stuck, which may be nil, of the first pod that did not.
func (l *layout) drain(node int, w way, stuck func(*pod)) bool {
	queue := l.movableOn(node)
	l.setGone(node, true)
	if l.deal(queue, w, func(p *pod) bool {
		if stuck != nil {
			stuck(p)
		}
		return false
	}) {
		return true
	}
	l.undrain(node, queue)
	return false
}

// movableOn lists the pods that a node's removal would displace, the pickiest first.
func (l *layout) movableOn(node int) []*pod {
	pods := slices.DeleteFunc(slices.Concat(l.nodes[node].natives, l.seats[node].guests), func(p *pod) bool { return p.at != node || !p.movable })
	slices.SortFunc(pods, pickiestFirst)
	return slices.Compact(pods)
}

func (l *layout) undrain(node int, pods []*pod) {
	l.setGone(node, false)
	for _, p := range pods {
		if p.at != node {
			l.move(p, node)
		}
	}
}

// improve brings a few nodes back and tries the others in their place, until the work reaches a limit.
func (l *layout) improve(best selection, candidates []int, limit int) selection {
	dice, verdicts := rand.New(rand.NewPCG(3, 0)), map[string]bool{}
	holds := func(chosen selection) bool {
		key := chosen.key()
		if _, known := verdicts[key]; !known {
			verdicts[key] = l.holds(chosen, glance)
		}
		return verdicts[key]
	}
	current, order := best, slices.Clone(candidates)
	for round := 0; round < 8*len(candidates) && l.work < limit; round++ {
		next, back := slices.Clone(current), []int(nil)
		dice.Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
		for _, node := range order {
			if next[node] && len(back) < round%4 {
				next[node], back = false, append(back, node)
			}
		}
		kept := slices.DeleteFunc(slices.Clone(order), func(node int) bool { return current[node] })
		for _, node := range append(kept, back...) {
			if l.work < limit {
				next[node] = true
				next[node] = holds(next)
			}
		}
		switch worth := l.worth(next); {
		case worth > l.worth(best) && !l.holds(next, thorough):
			verdicts[next.key()] = false
		case worth > l.worth(best):
			best, current = next, next
		case worth == l.worth(best):
			current = next
		}
	}
	return best
}

func (s selection) key() string {
	bits := make([]byte, (len(s)+7)/8)
	for node, gone := range s {
		if gone {
			bits[node/8] |= 1 << (node % 8)
		}
	}
	return string(bits)
}
