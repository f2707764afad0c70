package packing

import (
	"cmp"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// selection marks, by node, those to remove.
type selection []bool

// layout is the model at one set of sizes, with some nodes gone. Their pods wait, until a deal places them.
type layout struct {
	*model

	seats []seat
	// pool sums the open nodes that remain.
	pool []struct{ used, limit Amounts }
	// homeless pods need a node whichever nodes go, and standby ones need room afterwards.
	homeless, standby []*pod
	unplaced          []*corev1.Pod
	dice              *rand.PCG
	// work counts the nodes that were tried for a pod.
	work int
}

// seat is the state of a node.
type seat struct {
	gone bool
	used Amounts
	// free is by resource.
	free []int64
	// guests has the pods that a deal put here, and may have taken away since.
	guests []*pod
	// reserved is the pod for whose sake the node must stay.
	reserved *pod
}

// position is the state of a pod.
type position struct {
	at   int
	size footprint
	// holds is what it takes of its node.
	holds Amounts
	bulk  int64
	// evicted is set if it has outgrown its home. A loose pod may use up the headroom.
	evicted, loose bool
}

func newLayout(m *model) *layout {
	l := &layout{model: m, seats: make([]seat, len(m.nodes)), pool: make([]struct{ used, limit Amounts }, m.pools), dice: &rand.PCG{}}
	for i := range m.nodes {
		n := &m.nodes[i]
		if l.seats[i].free = slices.Clone(n.capacity); !n.closed {
			l.pool[n.pool].limit = l.pool[n.pool].limit.plus(n.limit)
		}
	}
	for _, p := range m.pods {
		p.at = nowhere
	}
	return l
}

// move takes a pod from where it is to a node, or to nowhere.
func (l *layout) move(p *pod, to int) {
	if p.at != nowhere {
		l.count(p, -1)
	}
	if p.at, p.holds = to, p.size.away; to == nowhere {
		return
	}
	if to == p.home && !p.evicted {
		p.holds = p.size.home
	} else {
		l.seats[to].guests = append(l.seats[to].guests, p)
	}
	l.count(p, 1)
}

func (l *layout) count(p *pod, sign int64) {
	s, n, delta := &l.seats[p.at], &l.nodes[p.at], Amounts{sign * p.holds.CPU, sign * p.holds.Memory}
	if s.used = s.used.plus(delta); !n.closed {
		l.pool[n.pool].used = l.pool[n.pool].used.plus(delta)
	}
	for _, d := range p.demands {
		s.free[d.resource] -= sign * d.amount
	}
	for _, t := range p.countedIn {
		t.add(p.at, int(sign))
	}
}

// setGone removes a node, whose pods then wait, or brings it back with its own pods.
func (l *layout) setGone(node int, gone bool) {
	s, n, sign, to := &l.seats[node], &l.nodes[node], 1, node
	if s.gone = gone; gone {
		sign, to = -1, nowhere
		l.dismissGuests(node)
	}
	for _, p := range n.natives {
		if !p.evicted {
			l.move(p, to)
		}
	}
	if !n.closed {
		l.pool[n.pool].limit = l.pool[n.pool].limit.plus(Amounts{int64(sign) * n.limit.CPU, int64(sign) * n.limit.Memory})
	}
	for _, t := range l.topologies {
		if domain := t.domainOf[node]; domain != nowhere {
			t.domains -= min(1, t.nodes[domain])
			t.nodes[domain] += sign
			t.domains += min(1, t.nodes[domain])
		}
	}
}

func (l *layout) dismissGuests(node int) {
	s := &l.seats[node]
	for _, p := range s.guests {
		if p.at == node && (p.home != node || p.evicted) {
			l.move(p, nowhere)
		}
	}
	s.guests = s.guests[:0]
}

// recall undoes every deal.
func (l *layout) recall() {
	for node := range l.seats {
		l.dismissGuests(node)
	}
}

// arrange removes just the chosen nodes, and leaves their pods waiting.
func (l *layout) arrange(chosen selection) {
	l.recall()
	for node, gone := range chosen {
		if l.seats[node].gone != gone {
			l.setGone(node, gone)
		}
	}
}

func (l *layout) chosen() selection {
	chosen := make(selection, len(l.seats))
	for node := range l.seats {
		chosen[node] = l.seats[node].gone
	}
	return chosen
}

// resize brings every node back, and gives the pods new sizes.
func (l *layout) resize(sizeOf func(*pod) footprint) {
	l.arrange(make(selection, len(l.seats)))
	l.homeless, l.standby, l.unplaced = nil, nil, nil
	var waiting, standby []*pod
	for _, p := range l.pods {
		if size := sizeOf(p); size != p.size || p.at != p.home {
			p.size, p.bulk, p.evicted = size, l.bulk(size.away), false
			l.move(p, p.home)
		}
		if p.loose = p.Standby; p.Standby {
			standby = append(standby, p)
		} else if p.home == nowhere {
			waiting = append(waiting, p)
		}
	}
	for node := range l.seats {
		l.seats[node].reserved = nil
		waiting = append(waiting, l.evictOverflow(node)...)
	}
	l.dice.Seed(0, 0)
	slices.SortStableFunc(waiting, largestFirst)
	for _, p := range waiting {
		l.house(p)
	}
	l.standby = slices.DeleteFunc(standby, func(p *pod) bool { return l.find(p, evenly) == nowhere })
	l.recall()
}

// evictOverflow takes pods off a node that its pods have outgrown, those that grew most first.
func (l *layout) evictOverflow(node int) (evicted []*pod) {
	s, n := &l.seats[node], &l.nodes[node]
	var today Amounts
	for _, p := range n.natives {
		today = today.plus(p.today.home)
	}
	overflows := func() bool {
		return s.used.CPU > max(n.allocatable.CPU, today.CPU) || s.used.Memory > max(n.allocatable.Memory, today.Memory)
	}
	if !overflows() {
		return nil
	}
	growth := func(p *pod) int64 { return l.bulk(p.size.home.minus(p.today.home)) }
	for _, p := range slices.SortedStableFunc(slices.Values(n.natives), func(a, b *pod) int { return cmp.Compare(growth(b), growth(a)) }) {
		if p.movable && overflows() {
			l.move(p, nowhere)
			p.evicted, evicted = true, append(evicted, p)
		}
	}
	if overflows() {
		l.unplaced = append(l.unplaced, slices.MaxFunc(n.natives, func(a, b *pod) int { return cmp.Compare(growth(a), growth(b)) }).Pod.Pod)
	}
	return evicted
}

// house finds out whether a pod without a node could have one, if none went.
func (l *layout) house(p *pod) {
	node := l.find(p, evenly)
	if p.loose = node == nowhere; p.loose {
		node = l.find(p, evenly)
	}
	if node != nowhere {
		l.move(p, node)
		l.homeless = append(l.homeless, p)
		return
	}
	l.unplaced = append(l.unplaced, p.Pod.Pod)
	// An autoscaler would add a node for it, so one that would do is not counted as spare.
	spare := nowhere
	for _, node := range p.placement.nodes {
		if s := &l.seats[node]; s.reserved == nil && node != p.home && l.couldHold(node, p) && (spare == nowhere || l.bulk(s.used) < l.bulk(l.seats[spare].used)) {
			spare = node
		}
	}
	if spare != nowhere {
		l.seats[spare].reserved = p
	}
	if p.evicted {
		p.evicted, l.seats[p.home].reserved = false, p
		l.move(p, p.home)
	}
}

// couldHold reports whether a node would be large enough for a pod, if it were empty.
func (m *model) couldHold(node int, p *pod) bool {
	n := &m.nodes[node]
	return n.allocatable.admits(Amounts{}, p.size.away) && !slices.ContainsFunc(p.demands, func(d demand) bool { return d.amount > n.capacity[d.resource] })
}

func (l *layout) outcome() Outcome {
	o := Outcome{Nodes: make([]Load, len(l.seats)), At: slices.Repeat([]int{nowhere}, l.given), Unplaced: l.unplaced}
	for node := range l.seats {
		if o.Nodes[node] = (Load{Removed: l.seats[node].gone, Requests: l.seats[node].used}); l.seats[node].gone {
			o.Removed++
			o.MonthlyMicros += l.nodes[node].MonthlyMicros
		}
	}
	for _, p := range l.pods {
		if o.At[p.index] = p.at; p.at != nowhere {
			o.Nodes[p.at].Pods++
		}
	}
	return o
}
