package decide

import (
	"maps"
	"slices"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func (p *pass) recreates() bool {
	return p.resizes() && p.settings.Update.ResizeMethod == v1alpha1.InPlaceOrRecreate
}

// tooBig reports whether a pod's size was infeasible where another node might do.
func tooBig(pod *pod) bool {
	return pod.in(workload.PhaseInfeasible) && pod.trial.Refusal != nil && pod.trial.Refusal.Capacity
}

// outgrown reports whether a size is more than a pod's node has at all. The gate
// then sends no resize, so the kubelet never gets to call it infeasible.
func (p *pass) outgrown(pod *pod, want v1alpha1.Sizes) bool {
	if !p.recreates() || pod.trial.Active() || pod.drifted || pod.boosting() {
		return false
	}
	verdicts := p.judge.Pod(gate.Proposal{Action: gate.Resize, Pod: pod.Pod, From: pod.held(), To: want})
	return slices.ContainsFunc(verdicts, func(v v1alpha1.Verdict) bool { return v.Reason == v1alpha1.ReasonNodeAllocatable })
}

// onlyNewPodsCanProve reports whether the open change is waiting for a larger node.
func (p *pass) onlyNewPodsCanProve() bool {
	open := p.state.Open
	if open == nil || open.Passed > 0 || !p.recreates() {
		return false
	}
	fits := func(pod *pod) bool { return !p.outgrown(pod, p.fitGoal(pod, p.openGoal()).Sizes) }
	return p.anyLive(func(pod *pod) bool { return pod.of(open.ID) && tooBig(pod) }) ||
		p.anyLive(func(*pod) bool { return true }) && !p.anyLive(fits)
}

// replaceable reports whether a new change could reach a pod by replacing it.
func (p *pass) replaceable(m move) bool {
	want := m.fitted.Sizes
	switch {
	case p.recreates() && tooBig(m.pod) && len(p.refused(m.pod, want)) > 0:
		return p.mayEvict(m.pod, want)
	case !p.outgrown(m.pod, want) || p.settings.Update.Type == v1alpha1.UpdateCanary:
		return false
	case p.persists() && p.settings.Update.Type == v1alpha1.UpdateAuto && p.mayPersist(p.fitTemplate(p.proposal)):
		return true
	default:
		return p.mayEvict(m.pod, want)
	}
}

// evict replaces, one at a time, the pods that cannot get their size in place.
func (p *pass) evict() {
	if !p.followEviction() || !p.recreates() {
		return
	}
	for pod := range p.livePods() {
		want := p.needsReplacing(pod)
		if want == nil || pod.taken || !p.mayEvict(pod, want) {
			continue
		}
		p.judge.Commit(gate.Proposal{Action: gate.Evict, Pod: pod.Pod, From: pod.held(), To: want})
		old := p.state.Eviction
		if old == nil || old.UID != string(pod.UID) {
			from, to := changed(pod.held(), want)
			if pod.beyondRepair() {
				from, to = changed(pod.trial.Before(), want)
			}
			p.state.Eviction = &v1alpha1.Eviction{ID: p.nextID(), Pod: pod.Name, UID: string(pod.UID), At: p.now(), From: from, To: to}
			if p.settings.Update.Type == v1alpha1.UpdateOneShot {
				p.startCooldown()
			}
		}
		pod.taken, pod.action.Action = true, gate.Evict
		failure, failed := p.Failures[pod.Name]
		pod.action.Evict = !failed || failure.Kind != gate.EvictionRefused || p.reached(failure.RetryAt)
		return
	}
	if old := p.state.Eviction; old != nil && !old.Done {
		p.state.Eviction = nil
	}
}

// mayEvict runs the gates on an eviction, and records what they say.
func (p *pass) mayEvict(pod *pod, want v1alpha1.Sizes) bool {
	shared := p.judge.Workload(gate.Evict)
	_, verdicts := p.judgePod(pod, gate.Evict, want)
	pointless := p.pointless(pod, want)
	p.note(nil, shared...)
	p.note(pod, pointless...)
	all := slices.Concat(shared, verdicts, pointless)
	if !gate.Allows(all) {
		p.evictionRefusal = evictionRefusal(all)
	}
	return gate.Allows(all)
}

// needsReplacing returns the size that only a new pod can have, or nil.
func (p *pass) needsReplacing(pod *pod) v1alpha1.Sizes {
	if pod.beyondRepair() {
		return pod.trial.To
	}
	g := p.acceptedGoal()
	if p.state.Open != nil {
		g = p.openGoal()
	}
	if g.sizes == nil {
		return nil
	}
	want := p.fitGoal(pod, g).Sizes
	if maps.Equal(want, pod.base) {
		return nil
	}
	if tooBig(pod) && len(p.refused(pod, want)) > 0 || p.outgrown(pod, want) && p.hasTurn(pod, g) {
		return want
	}
	return nil
}

// hasTurn reports whether the mode would let a pod have a goal now, were it resized.
func (p *pass) hasTurn(pod *pod, g goal) bool {
	if last := p.state.Eviction; last != nil && last.UID == string(pod.UID) {
		return true
	}
	return p.canary() == nil && gate.Allows(p.judge.Workload(g.action))
}

// pointless objects when the replacement would be no better off.
func (p *pass) pointless(pod *pod, want v1alpha1.Sizes) []v1alpha1.Verdict {
	had := pod.base
	if pod.beyondRepair() {
		had = pod.trial.Before()
	}
	_, needed := changed(had, want)
	if last := p.state.Eviction; last != nil && last.Fruitless && (near(last.To, needed) || shows(had, last.From) || shows(p.state.Template, last.From)) {
		return []v1alpha1.Verdict{block(v1alpha1.ReasonEvictionBlocked,
			"Pod "+last.Pod+" was evicted, and its replacement came back at the old size.",
			"Put the size in the pod template, then: "+p.command("resume"))}
	}
	enough := covers(p.state.Template, needed)
	for name := range needed {
		enough = enough && p.state.Template[name] != had[name]
	}
	if enough || p.sizesReplacement(needed) {
		return nil
	}
	return []v1alpha1.Verdict{block(v1alpha1.ReasonEvictionBlocked,
		"A replacement would start at the template's size, so an eviction would not help.",
		"Put the size in the pod template, or turn on updateStrategy.initialSizing or templatePersistence.")}
}

// covers reports whether has is near each value that needed sets, or above it.
func covers(has, needed v1alpha1.Sizes) bool {
	short := func(has, needed int64) bool { return far(has, max(has, needed)) }
	for name, r := range values(needed) {
		if short(has[name].Request(r), needed[name].Request(r)) || has[name].Limit(r) != 0 && short(has[name].Limit(r), needed[name].Limit(r)) {
			return false
		}
	}
	return true
}

func evictionRefusal(verdicts []v1alpha1.Verdict) string {
	for _, v := range verdicts {
		if v.Reason == v1alpha1.ReasonLastReplica {
			return "eviction_last_replica"
		}
		if v.Reason == v1alpha1.ReasonDisruptionBudget {
			return "eviction_denied"
		}
		if v.Reason == v1alpha1.ReasonPDBListUnavailable {
			return "eviction_list_failed"
		}
	}
	return ""
}

// followEviction watches what came of the last eviction, and reports whether
// another may be considered.
func (p *pass) followEviction() bool {
	last := p.state.Eviction
	if last == nil || last.Fruitless {
		return true
	}
	if p.anyLive(func(pod *pod) bool { return string(pod.UID) == last.UID }) {
		return true
	}
	if !last.Done {
		last.Done = true
		p.log(v1alpha1.HistoryEntry{
			ID: last.ID, At: last.At, Cause: v1alpha1.CauseRecommendation, Method: v1alpha1.MethodEviction,
			From: last.From, To: last.To, Result: v1alpha1.ResultEvicted, Pods: 1, EndedAt: new(p.now()),
		})
		p.announce(v1alpha1.ReasonEvicted, "evicted pod %s, which could not be resized in place", last.Pod)
	}
	live := slices.Collect(p.livePods())
	if len(live) == 0 || len(live) < int(p.workload.Replicas) {
		if p.reached(last.At.Add(stuckAfter)) {
			p.state.Eviction = nil
		}
		return false
	}
	newest := slices.MaxFunc(live, func(a, b *pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	// Creation times have whole seconds, so several pods can be the newest.
	unchanged := func(pod *pod) bool {
		return pod.CreationTimestamp.Equal(&newest.CreationTimestamp) && shows(pod.held(), last.From)
	}
	switch {
	case slices.ContainsFunc(live, unchanged) || !newest.Ready() && p.reached(last.At.Add(stuckAfter)):
		last.Fruitless = true
	case newest.Ready():
		p.state.Eviction = nil
	default:
		return false
	}
	return true
}
