package packing

import (
	"cmp"
	"slices"
)

// way is how a deal chooses among the nodes that a pod fits.
type way struct {
	manner manner
	// noise is the most that chance adds to a node's score.
	noise int64
	// hasty gives up on a pod early. That may keep a node, and can never remove one.
	hasty bool
}

type manner int

const (
	// The plan's own manners keep the headroom, and keep a pod in its pool if they can.
	mannerEven manner = iota
	mannerTight
	// mannerScheduler prefers empty and balanced nodes, and fills any to the brim.
	mannerScheduler
	// mannerBoundless takes no heed of CPU and memory, to show what else is in the way.
	mannerBoundless
)

var evenly = way{manner: mannerEven}

// A large cluster is sampled, as the scheduler does, so that a pod costs the same in any.
const (
	wholeSearch = 32
	sample      = 6
	hastySearch = 256
)

// find returns the best node for a waiting pod, or nowhere.
func (l *layout) find(p *pod, w way) int {
	nodes := p.possibleNodes()
	if len(nodes) == 0 {
		return nowhere
	}
	var buffer [4]int
	most := buffer[:0]
	for _, s := range p.spreads {
		most = append(most, s.most(p))
	}
	best, bestScore, found, tried := nowhere, int64(0), 0, 0
	for i, left := int(l.dice.Uint64()%uint64(len(nodes))), len(nodes); left > 0; i, left = i+1, left-1 {
		if i == len(nodes) {
			i = 0
		}
		node := nodes[i]
		if l.seats[node].gone {
			continue
		}
		if tried++; l.hasRoom(node, p, w) && l.shortage(node, p) == nowhere && p.objection(node, most) == "" {
			if score := l.score(node, p, w); best == nowhere || score > bestScore {
				best, bestScore = node, score
			}
			found++
		}
		if len(nodes) > wholeSearch && (found >= sample || found > 0 && tried >= wholeSearch || w.hasty && tried >= hastySearch) {
			break
		}
	}
	l.work += tried
	return best
}

func (l *layout) hasRoom(node int, p *pod, w way) bool {
	n, used := &l.nodes[node], l.seats[node].used
	if w.manner == mannerBoundless {
		return true
	}
	if w.manner == mannerScheduler || p.loose {
		return n.allocatable.admits(used, p.size.away)
	}
	return n.limit.admits(used, p.size.away) && l.pool[n.pool].limit.admits(l.pool[n.pool].used, p.size.away)
}

// shortage returns a resource of which a node has too little for a pod, or nowhere.
func (l *layout) shortage(node int, p *pod) int {
	for _, d := range p.demands {
		if l.seats[node].free[d.resource] < d.amount {
			return d.resource
		}
	}
	return nowhere
}

func (l *layout) score(node int, p *pod, w way) (score int64) {
	n := &l.nodes[node]
	cpu, memory := n.shares(l.seats[node].used.plus(p.size.away))
	// This is the scheduler's LeastAllocated and BalancedAllocation together.
	score = -max(cpu, memory)
	if w.manner == mannerTight {
		score = min(cpu, memory)
	}
	switch {
	case w.manner == mannerScheduler && p.placement.pull != nil:
		score += p.placement.pull[node]
	case w.manner != mannerScheduler && p.home != nowhere && l.nodes[p.home].pool == n.pool:
		score += 2 * full
	}
	if w.noise > 0 {
		score += int64(l.dice.Uint64() % uint64(w.noise))
	}
	return score
}

// deal places the waiting pods in order. stuck is told of one that fits nowhere, and says whether to go on.
func (l *layout) deal(queue []*pod, w way, stuck func(*pod) bool) bool {
	for progress := true; len(queue) > 0; {
		var later []*pod
		lastRound := !progress
		progress = false
		for _, p := range queue {
			if p.at != nowhere {
				continue
			}
			switch node := l.find(p, w); {
			case node != nowhere:
				l.move(p, node)
				progress = true
			case !lastRound && len(p.joins)+len(p.spreads) > 0:
				// The scheduler tries it again, and other pods may have made its place by then.
				later = append(later, p)
			case !stuck(p):
				return false
			}
		}
		queue = later
	}
	return true
}

// dealAll is deal for all that wait, after which each standby pod must still fit. With mend, a
// node comes back for each pod that is stuck. It reports whether none had to.
func (l *layout) dealAll(queue []*pod, w way, mend bool) bool {
	clean := true
	stuck := func(p *pod) bool {
		if node := l.blame(p); node != nowhere {
			if clean = false; mend {
				l.setGone(node, false)
			}
		}
		return clean || mend
	}
	if l.deal(queue, w, stuck) {
		for _, p := range l.standby {
			if l.find(p, w) == nowhere && !stuck(p) {
				break
			}
		}
	}
	return clean
}

// blame returns a removed node that a stuck pod could use, or whose pods have taken its room.
// It returns nowhere if no removal is at fault.
func (l *layout) blame(p *pod) int {
	if p.home != nowhere && !p.evicted {
		return p.home
	}
	for _, node := range p.placement.nodes {
		if l.seats[node].gone && l.couldHold(node, p) {
			return node
		}
	}
	for _, node := range p.placement.nodes {
		for _, guest := range l.seats[node].guests {
			if guest.at == node && guest.home != nowhere && !guest.evicted && l.seats[guest.home].gone && l.couldHold(node, p) {
				return guest.home
			}
		}
	}
	return nowhere
}

// waiting lists the pods that need a node, in the cluster's order.
func (l *layout) waiting() []*pod {
	queue := slices.Clone(l.homeless)
	for node := range l.seats {
		if l.seats[node].gone {
			for _, p := range l.nodes[node].natives {
				if p.movable && !p.evicted {
					queue = append(queue, p)
				}
			}
		}
	}
	return queue
}

func largestFirst(a, b *pod) int { return cmp.Or(cmp.Compare(b.bulk, a.bulk), a.index-b.index) }

// pickiestFirst starts with the pods that the fewest nodes will do for.
func pickiestFirst(a, b *pod) int {
	if fewer := len(a.placement.nodes) - len(b.placement.nodes); fewer != 0 {
		return fewer
	}
	rules := func(p *pod) int { return min(1, len(p.avoids)+len(p.joins)+len(p.spreads)+len(p.demands)-1) }
	return cmp.Or(rules(b)-rules(a), largestFirst(a, b))
}
