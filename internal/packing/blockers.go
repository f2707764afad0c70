package packing

import (
	"fmt"
	"slices"
)

// blockers says what keeps each remaining node. The pods must be packed.
func (l *layout) blockers() (all []Blocker) {
	for node := range l.seats {
		switch s := &l.seats[node]; {
		case s.gone:
		case len(l.nodes[node].keeps) > 0:
			all = append(all, l.nodes[node].keeps...)
		case s.reserved != nil:
			all = append(all, Blocker{node, ReasonWaitingPod, s.reserved.Pod.Pod, "fits on no node as they are filled now"})
		default:
			all = append(all, l.whyNeeded(node))
		}
	}
	return all
}

// whyNeeded looks first for a pod that no amount of CPU or memory would let go elsewhere.
func (l *layout) whyNeeded(node int) Blocker {
	held, last := l.movableOn(node), l.lastOfDomain(node)
	blocker := Blocker{Node: node, Reason: ReasonSchedulingOrder, Message: "holds pods that may fit elsewhere, but no plan was found that the scheduler would surely manage"}
	for _, w := range []way{{manner: mannerBoundless}, evenly} {
		if !l.drain(node, w, func(p *pod) { blocker = l.whyStuck(node, p, w) }) {
			return blocker
		}
		i := slices.IndexFunc(l.standby, func(p *pod) bool { return l.find(p, w) == nowhere })
		if l.undrain(node, held); i >= 0 {
			return Blocker{node, ReasonWaitingPod, l.standby[i].Pod.Pod, "would have no node for its next run"}
		}
		if last != nil {
			domain := last.domainOf[node]
			return Blocker{node, ReasonTopologySpread, last.needed[domain].Pod.Pod, fmt.Sprintf("is spread over %s, and this is the last node in %s", last.key, last.values[domain])}
		}
	}
	return blocker
}

func (l *layout) whyStuck(node int, p *pod, w way) Blocker {
	if w.manner != mannerBoundless {
		return Blocker{Node: node, Reason: ReasonNoRoom, Message: "holds pods that the other nodes have too little " + l.lacking(p) + " for"}
	}
	blocker := Blocker{node, ReasonNodeSelection, p.Pod.Pod, "may run on no other node that remains, by its selector, affinity or tolerations"}
	remains := func(node int) bool { return !l.seats[node].gone }
	if p.placement.unmounted != nil && slices.ContainsFunc(p.placement.unmounted.nodes, remains) {
		blocker.Reason, blocker.Message = ReasonVolumeZone, "has a volume that no other remaining node can mount"
	}
	most := make([]int, len(p.spreads))
	for i, s := range p.spreads {
		most[i] = s.most(p)
	}
	for _, other := range p.placement.nodes {
		if !remains(other) {
			continue
		}
		if short := l.shortage(other, p); short != nowhere {
			r := l.resources[short]
			blocker.Reason, blocker.Message = r.shortage, fmt.Sprintf(shortages[r.shortage], r.name)
			continue
		}
		// A node that has the resources tells more than one that lacks them.
		blocker.Reason = p.objection(other, most)
		blocker.Message = objections[blocker.Reason]
		break
	}
	return blocker
}

var (
	shortages = map[Reason]string{
		ReasonPodCount:         "finds every other node at its limit of %s",
		ReasonHostPort:         "needs host port %s, which no other node has free",
		ReasonExtendedResource: "needs %s, which no other node has free",
		ReasonVolumeCount:      "needs a volume of %s, and no other node can attach one more",
	}
	objections = map[Reason]string{
		ReasonPodAntiAffinity: "is kept off the other nodes by pod anti-affinity",
		ReasonPodAffinity:     "must run beside other pods, and no other node will do",
		ReasonTopologySpread:  "would break its topology spread on any other node",
	}
)

// lacking names the resource that keeps a pod off the most nodes.
func (l *layout) lacking(p *pod) string {
	lead := 0
	for _, node := range p.placement.nodes {
		n, s := &l.nodes[node], &l.seats[node]
		short := func(more Amounts) bool {
			return !s.gone && !(n.limit.admits(s.used, more) && l.pool[n.pool].limit.admits(l.pool[n.pool].used, more))
		}
		if short(Amounts{CPU: p.size.away.CPU}) {
			lead++
		}
		if short(Amounts{Memory: p.size.away.Memory}) {
			lead--
		}
	}
	switch {
	case lead > 0:
		return "CPU"
	case lead < 0:
		return "memory"
	}
	return "CPU and memory"
}
