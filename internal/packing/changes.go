package packing

import (
	"cmp"
	"slices"

	"attune.io/attune/internal/size"
)

const (
	maxChanges = 10
	// lookahead is how many of the likeliest resizes are each planned, to choose the next one.
	lookahead = 4
)

// holdsWaste reports whether the targets differ from the suggested sizes.
func (m *model) holdsWaste() bool {
	return slices.ContainsFunc(m.pods, func(p *pod) bool { return p.target != p.suggested })
}

// removedByPool counts the nodes that each pool loses.
func (m *model) removedByPool(o *Outcome) []int {
	counts := make([]int, m.pools)
	for node, load := range o.Nodes {
		if load.Removed {
			counts[m.nodes[node].pool]++
		}
	}
	return counts
}

// stranded lists the workloads whose waste is all on nodes that stay even at the targets, and that
// no other pod needs. Each is alone on its node, or in a pool that new sizes take no node from.
func (m *model) stranded(plan *Plan) (stranded []*Workload) {
	today, atTargets, idle := m.removedByPool(&plan.Today), m.removedByPool(&plan.AtTargets), make([]bool, len(m.nodes))
	for node := range m.nodes {
		n, movers := &m.nodes[node], 0
		var spare, incoming Amounts
		for _, p := range n.natives {
			if spare, incoming = spare.plus(p.today.home), incoming.minus(p.target.home); !p.fixed {
				movers++
			}
		}
		load := plan.AtTargets.Nodes[node]
		incoming = incoming.plus(load.Requests)
		idle[node] = !load.Removed && !plan.Suggested.Nodes[node].Removed && !BilledByPod(n.Node.Node) &&
			(movers == 1 || atTargets[n.pool] <= today[n.pool]) && n.limit.admits(spare, incoming)
	}
	wastes, matters := map[*Workload]bool{}, map[*Workload]bool{}
	for _, p := range m.pods {
		if p.Workload == nil || p.home == nowhere {
			continue
		}
		if !wastes[p.Workload] && m.bulk(p.today.home.minus(p.target.home)) > 0 {
			wastes[p.Workload], stranded = true, append(stranded, p.Workload)
		}
		matters[p.Workload] = matters[p.Workload] || !idle[p.home]
	}
	return slices.DeleteFunc(stranded, func(w *Workload) bool { return matters[w] })
}

// changes adds one resize after another, until as many nodes can go as with all of them.
func (l *layout) changes(plan *Plan, chosen selection) (changes []Change) {
	applied, reached, useful := map[*Workload]bool{}, plan.Today, 0
	for len(changes) < maxChanges && reached.Removed < plan.Suggested.Removed {
		next, from, limit := Change{}, chosen, l.work+lookahead*lightEffort.work
		for i, change := range l.ranked(plan, &reached, applied) {
			if i == lookahead || l.work > limit {
				break
			}
			l.resize(func(p *pod) footprint {
				if applied[p.Workload] || p.Workload == change.Workload {
					return p.suggested
				}
				return p.today
			})
			if found := l.search(from, lightEffort); i == 0 || l.worth(found) > l.worth(chosen) {
				next, chosen, reached = change, found, l.pack(found)
			}
		}
		if next.Workload == nil {
			break
		}
		// The other resizes include raises, so no more is promised than all of them give.
		next.Removed, next.MonthlyMicros = min(reached.Removed, plan.Suggested.Removed), min(reached.MonthlyMicros, plan.Suggested.MonthlyMicros)
		applied[next.Workload], changes = true, append(changes, next)
		if useful == 0 && next.Removed > plan.Today.Removed || useful > 0 && next.Removed > changes[useful-1].Removed {
			useful = len(changes)
		}
	}
	return changes[:cmp.Or(useful, len(changes))]
}

// ranked orders the resizes that are left by how much they free of what each pool is short of.
func (m *model) ranked(plan *Plan, reached *Outcome, applied map[*Workload]bool) (changes []Change) {
	weights, scores, index := m.scarcity(plan, reached), map[*Workload]int64{}, map[*Workload]int{}
	for _, p := range m.pods {
		freed := p.today.home.minus(p.suggested.home)
		if p.home == nowhere || freed == (Amounts{}) || applied[p.Workload] {
			continue
		}
		if _, known := index[p.Workload]; !known {
			index[p.Workload], changes = len(changes), append(changes, Change{Workload: p.Workload})
		}
		change, n := &changes[index[p.Workload]], &m.nodes[p.home]
		cpu, memory := n.shares(freed)
		change.Freed = change.Freed.plus(freed)
		scores[p.Workload] += cpu*weights[n.pool].CPU + memory*weights[n.pool].Memory
	}
	for _, w := range plan.Stranded {
		delete(scores, w)
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return scores[c.Workload] <= 0 })
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(scores[b.Workload], scores[a.Workload]) })
	return changes
}

// scarcity weighs CPU and memory in each pool. The fuller one counts far more, and a pool with no more nodes to lose hardly at all.
func (m *model) scarcity(plan *Plan, reached *Outcome) []Amounts {
	used, room, weights := make([]Amounts, m.pools), make([]Amounts, m.pools), make([]Amounts, m.pools)
	for node, load := range reached.Nodes {
		if n := &m.nodes[node]; !load.Removed {
			used[n.pool], room[n.pool] = used[n.pool].plus(load.Requests), room[n.pool].plus(n.allocatable)
		}
	}
	lost, losable := m.removedByPool(reached), m.removedByPool(&plan.Suggested)
	for pool := range weights {
		cpu, memory := int64(size.RatioOf(used[pool].CPU, room[pool].CPU)), int64(size.RatioOf(used[pool].Memory, room[pool].Memory))
		weight := func(share int64) int64 {
			tenths := size.MulDivUp(share, 10, max(cpu, memory))
			if lost[pool] >= losable[pool] {
				return tenths
			}
			return tenths * tenths * tenths * tenths
		}
		weights[pool] = Amounts{weight(cpu), weight(memory)}
	}
	return weights
}
