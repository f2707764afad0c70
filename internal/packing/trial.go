package packing

import (
	"math/rand/v2"
	"slices"
)

// trial tests the nodes that are gone now. The result depends on nothing else, so a selection
// that has passed will pass again.
type trial struct {
	*layout

	// The waiting pods, in two orders.
	largest, pickiest []*pod
}

func (l *layout) newTrial() trial {
	l.recall()
	t := trial{layout: l, largest: l.waiting()}
	slices.SortFunc(t.largest, largestFirst)
	t.pickiest = slices.Clone(t.largest)
	slices.SortFunc(t.pickiest, pickiestFirst)
	return t
}

// repeats says how often a deal is tried. Chance evens out among many pods, so those need few.
func (t trial) repeats(least, most int) int {
	const placements = 12_000
	return min(most, max(least, placements/max(1, len(t.largest))))
}

// packs looks for an arrangement that keeps the headroom, and leaves the pods in it.
func (t trial) packs() bool {
	for i := range t.repeats(2, 8) {
		queue, w := t.pickiest, way{manner: []manner{mannerEven, mannerTight}[i%2], noise: int64(i/4) * full / 4}
		if i/2%2 == 1 {
			queue = t.largest
		}
		t.recall()
		if t.dice.Seed(1, uint64(i)); t.dealAll(queue, w, false) {
			return true
		}
	}
	return false
}

// How many rehearsals a selection gets, at most.
const (
	glance   = 6
	thorough = 96
)

// rehearses deals the pods as a scheduler might: the largest or the pickiest last, or in any
// order. Noise stands for the scores that are not simulated, such as the spreading of replicas.
func (t trial) rehearses(most int, mend bool) bool {
	clean, queue := true, make([]*pod, len(t.largest))
	for i := range t.repeats(3, most) {
		t.dice.Seed(2, uint64(i))
		if copy(queue, t.largest); i%3 == 1 {
			copy(queue, t.pickiest)
		}
		if slices.Reverse(queue); i%3 == 2 {
			rand.New(t.dice).Shuffle(len(queue), func(a, b int) { queue[a], queue[b] = queue[b], queue[a] })
		}
		t.recall()
		w := way{manner: mannerScheduler, noise: []int64{0, full / 8, full / 4, full / 2}[i%4]}
		if clean = t.dealAll(queue, w, mend) && clean; !clean && !mend {
			break
		}
	}
	return clean
}

// holds reports whether the chosen nodes can go.
func (l *layout) holds(chosen selection, rehearsals int) bool {
	l.arrange(chosen)
	if l.emptiesADomain() {
		return false
	}
	t := l.newTrial()
	return t.packs() && t.rehearses(rehearsals, false)
}

// settle brings nodes back until the rest can go, and leaves the pods packed.
func (l *layout) settle() {
	for {
		t := l.newTrial()
		if !t.rehearses(thorough, true) {
			continue
		}
		if t.packs() {
			return
		}
		// This is the first deal of packs, so it fails too and brings a node back.
		l.recall()
		l.dice.Seed(1, 0)
		l.dealAll(t.pickiest, evenly, true)
	}
}

// pack arranges a selection that holds.
func (l *layout) pack(chosen selection) Outcome {
	l.arrange(chosen)
	l.newTrial().packs()
	return l.outcome()
}

func (l *layout) emptiesADomain() bool {
	for _, t := range l.topologies {
		for domain, p := range t.needed {
			if p != nil && t.nodes[domain] == 0 {
				return true
			}
		}
	}
	return false
}

// lastOfDomain returns the topology in which a node is the last of a domain that must keep one, or nil.
func (l *layout) lastOfDomain(node int) *topology {
	for _, t := range l.topologies {
		if domain := t.domainOf[node]; domain != nowhere && t.needed[domain] != nil && t.nodes[domain] == 1 {
			return t
		}
	}
	return nil
}
