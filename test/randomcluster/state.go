package randomcluster

import (
	"cmp"
	"math/bits"
	"slices"

	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/size"
)

// State is where a cluster's pods are, with some nodes gone.
type State struct {
	*Cluster

	At   []int
	Gone []bool

	limit     size.Ratio
	suggested bool
	used      []packing.Amounts
	onNode    [][]int
	ofApp     map[*App][]int
}

// NewState has every pod at home. Allows fills no node beyond the limit.
func (c *Cluster) NewState(limit size.Ratio, suggested bool) *State {
	s := &State{
		Cluster: c, At: slices.Repeat([]int{Nowhere}, len(c.Pods)), Gone: make([]bool, len(c.Nodes)), limit: limit, suggested: suggested,
		used: make([]packing.Amounts, len(c.Nodes)), onNode: make([][]int, len(c.Nodes)), ofApp: map[*App][]int{},
	}
	for pod := range c.Pods {
		s.Move(pod, c.Pods[pod].Node)
	}
	return s
}

func (s *State) requests(pod int) packing.Amounts {
	if s.suggested {
		return s.Pods[pod].Suggested
	}
	return s.Pods[pod].Requests
}

// Move puts a pod on a node, or Nowhere, and asks nothing.
func (s *State) Move(pod, node int) {
	needs, app := s.requests(pod), s.Pods[pod].App
	if from, is := s.At[pod], func(other int) bool { return other == pod }; from != Nowhere {
		s.used[from] = packing.Amounts{CPU: s.used[from].CPU - needs.CPU, Memory: s.used[from].Memory - needs.Memory}
		s.onNode[from], s.ofApp[app] = slices.DeleteFunc(s.onNode[from], is), slices.DeleteFunc(s.ofApp[app], is)
	}
	if s.At[pod] = node; node != Nowhere {
		s.used[node] = packing.Amounts{CPU: s.used[node].CPU + needs.CPU, Memory: s.used[node].Memory + needs.Memory}
		s.onNode[node], s.ofApp[app] = append(s.onNode[node], pod), append(s.ofApp[app], pod)
	}
}

// Allows reports whether a pod that is Nowhere may go to a node.
func (s *State) Allows(pod, node int) bool {
	p, n, needs := s.Pods[pod], s.Nodes[node], s.requests(pod)
	if s.Gone[node] || n.Pool != p.Pool || len(s.onNode[node]) >= n.MaxPods ||
		s.used[node].CPU+needs.CPU > s.limit.OfDown(n.Has.CPU) || s.used[node].Memory+needs.Memory > s.limit.OfDown(n.Has.Memory) {
		return false
	}
	here := func(counts func(*App) bool) (count int) {
		for _, other := range s.onNode[node] {
			if counts(s.Pods[other].App) {
				count++
			}
		}
		return count
	}
	switch p.Rule {
	case OnePerNode:
		return here(func(a *App) bool { return a == p.App }) == 0
	case OnePerZone:
		return !slices.ContainsFunc(s.ofApp[p.App], func(other int) bool { return s.Nodes[s.At[other]].Zone == n.Zone })
	case SpreadOverZones:
		return s.leastIn(p, node, func(node int) int { return s.Nodes[node].Zone })
	case SpreadOverNodes:
		return s.leastIn(p, node, func(node int) int { return node })
	case BesideOther:
		return here(func(a *App) bool { return a == p.Other }) > 0
	case HostPort:
		return here(func(a *App) bool { return a.Rule == HostPort && a.Port == p.Port }) == 0
	case GPU:
		return here(func(a *App) bool { return a.Rule == GPU }) < n.GPUs
	case ZonalVolume:
		return p.Node == Nowhere || s.Nodes[p.Node].Zone == n.Zone
	default:
		return true
	}
}

// leastIn reports whether no domain of the pod's pool has fewer of its replicas than the node's.
func (s *State) leastIn(p Pod, node int, domainOf func(node int) int) bool {
	counts := map[int]int{}
	for _, other := range s.ofApp[p.App] {
		counts[domainOf(s.At[other])]++
	}
	for other := 0; other < len(s.Nodes) && counts[domainOf(node)] > 0; other++ {
		// A taint does not take a node out of the count, and a selector does.
		if !s.Gone[other] && (p.Pool == 0 || s.Nodes[other].Pool == p.Pool) && counts[domainOf(other)] < counts[domainOf(node)] {
			return false
		}
	}
	return true
}

// MostRemovable tries every set of nodes, and every place for their pods at the suggested sizes. It
// knows nothing of a scheduler's greed. Like a plan, it leaves a node in each zone that a spread uses.
func (c *Cluster) MostRemovable(limit size.Ratio) (most int) {
	for set := uint(1); set < 1<<len(c.Nodes); set++ {
		if bits.OnesCount(set) <= most {
			continue
		}
		s := c.NewState(limit, true)
		for node := range s.Gone {
			s.Gone[node] = set>>node&1 == 1
		}
		if waiting, allowed := s.Evict(); allowed && s.placeAll(waiting) {
			most = bits.OnesCount(set)
		}
	}
	return most
}

// Evict takes the pods off the nodes that are gone, and lists those that need another, the largest first.
func (s *State) Evict() (waiting []int, allowed bool) {
	allowed = true
	for pod, p := range s.Pods {
		if !s.Gone[p.Node] {
			continue
		}
		if s.Move(pod, Nowhere); p.Rule != DaemonSet {
			waiting = append(waiting, pod)
		}
		zoneLeft := false
		for node, n := range s.Nodes {
			zoneLeft = zoneLeft || !s.Gone[node] && n.Zone == s.Nodes[p.Node].Zone && (p.Pool == 0 || n.Pool == p.Pool)
		}
		allowed = allowed && p.Rule != Bare && (p.Rule != SpreadOverZones || zoneLeft)
	}
	follows := func(pod int) (depth int) {
		for app := s.Pods[pod].App; app.Other != nil; app = app.Other {
			depth++
		}
		return depth
	}
	slices.SortStableFunc(waiting, func(a, b int) int {
		return cmp.Or(follows(a)-follows(b), cmp.Compare(s.requests(b).CPU, s.requests(a).CPU))
	})
	return waiting, allowed
}

func (s *State) placeAll(waiting []int) bool {
	if len(waiting) == 0 || !s.roomFor(waiting) {
		return len(waiting) == 0
	}
	for node := range s.Nodes {
		if s.Allows(waiting[0], node) {
			if s.Move(waiting[0], node); s.placeAll(waiting[1:]) {
				return true
			}
			s.Move(waiting[0], Nowhere)
		}
	}
	return false
}

// roomFor reports whether each pool that takes a pod stays within the limit as a whole.
func (s *State) roomFor(waiting []int) bool {
	var cpu, memory [2]int64
	for node, n := range s.Nodes {
		if !s.Gone[node] && slices.ContainsFunc(waiting, func(pod int) bool { return s.Pods[pod].Pool == n.Pool }) {
			cpu[n.Pool] += s.limit.OfDown(n.Has.CPU) - s.used[node].CPU
			memory[n.Pool] += s.limit.OfDown(n.Has.Memory) - s.used[node].Memory
		}
	}
	for _, pod := range waiting {
		cpu[s.Pods[pod].Pool] -= s.requests(pod).CPU
		memory[s.Pods[pod].Pool] -= s.requests(pod).Memory
	}
	return min(cpu[0], cpu[1], memory[0], memory[1]) >= 0
}
