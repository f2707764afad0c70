package packing

import (
	"math"
	"slices"
)

// topology divides the nodes into domains by a label.
type topology struct {
	key string
	// domainOf is by node, and nowhere for one that is left out.
	domainOf []int
	// The rest is by domain. nodes counts those that remain, and needed marks a domain that must keep one.
	values  []string
	members [][]int
	nodes   []int
	needed  []*pod
	// domains counts those that have a node left.
	domains int
}

// tally counts some pods in each domain of a topology.
type tally struct {
	*topology

	// counts has no zeros.
	counts map[int]int
}

func (t *tally) add(node, delta int) {
	if domain := t.domainOf[node]; domain != nowhere {
		if count := t.counts[domain] + delta; count == 0 {
			delete(t.counts, domain)
		} else {
			t.counts[domain] = count
		}
	}
}

// neighbours is what a pod asks of other pods, and they of it.
type neighbours struct {
	// It needs a pod in its domain in each of joins, and none in each of avoids.
	joins, avoids []*tally
	spreads       []spread
	countedIn     []*tally
}

type spread struct {
	*tally

	maxSkew, minDomains int
}

// most returns how many pods a domain may hold, and still take this one.
func (s spread) most(p *pod) int {
	least := 0
	if len(s.counts) == s.domains && s.domains >= s.minDomains {
		least = math.MaxInt
		for _, count := range s.counts {
			least = min(least, count)
		}
	}
	if slices.Contains(p.countedIn, s.tally) {
		least--
	}
	return least + s.maxSkew
}

// objection returns the rule that keeps a pod off a node, or "". most is by spread.
func (p *pod) objection(node int, most []int) Reason {
	for _, t := range p.avoids {
		if t.counts[t.domainOf[node]] > 0 {
			return ReasonPodAntiAffinity
		}
	}
	for i, s := range p.spreads {
		if domain := s.domainOf[node]; domain == nowhere || s.counts[domain] > most[i] {
			return ReasonTopologySpread
		}
	}
	for _, t := range p.joins {
		if domain := t.domainOf[node]; domain == nowhere || t.counts[domain] == 0 && !p.startsItsGroup() {
			return ReasonPodAffinity
		}
	}
	return ""
}

// possibleNodes narrows a placement to the nodes near the pods that this one must join, if those are few.
func (p *pod) possibleNodes() []int {
	if len(p.joins) == 0 || len(p.joins[0].counts)*wholeSearch > len(p.joins[0].members) || p.startsItsGroup() {
		return p.placement.nodes
	}
	var near []int
	for domain := range p.joins[0].counts {
		for _, node := range p.joins[0].members[domain] {
			if _, allowed := slices.BinarySearch(p.placement.nodes, node); allowed {
				near = append(near, node)
			}
		}
	}
	slices.Sort(near)
	return near
}

// startsItsGroup lets the first of some pods that are drawn to each other go anywhere.
func (p *pod) startsItsGroup() bool {
	return !slices.ContainsFunc(p.joins, func(t *tally) bool { return len(t.counts) > 0 || !slices.Contains(p.countedIn, t) })
}
