package decide

import (
	"maps"
	"slices"
	"time"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// goal is a size that the pods should have.
type goal struct {
	change int64
	cause  v1alpha1.ChangeCause
	action gate.Action
	sizes  v1alpha1.Sizes
}

// move is a goal fitted to a pod that lacks it.
type move struct {
	pod    *pod
	fitted shape.Fitted
}

func (p *pass) openGoal() goal {
	open := p.state.Open
	return goal{change: open.ID, cause: open.Cause, action: gate.Resize, sizes: open.To}
}

// acceptedGoal has no sizes if none was accepted.
func (p *pass) acceptedGoal() goal {
	accepted := p.state.Accepted
	switch {
	case accepted == nil:
		return goal{}
	case p.state.Undo != "":
		return goal{change: accepted.Change, cause: v1alpha1.CauseUndo, action: gate.Undo, sizes: accepted.Sizes}
	default:
		return goal{change: accepted.Change, cause: v1alpha1.CauseCatchUp, action: gate.CatchUp, sizes: accepted.Sizes}
	}
}

// movePods gives each pod the open change's size, or else the accepted one.
func (p *pass) movePods() {
	catchUp := p.acceptedGoal()
	if p.state.Open != nil {
		if !p.resizes() {
			p.awaitBirths()
			return
		}
		p.moveTo(p.openGoal(), p.enlist)
		p.noteCanary()
		if canary := p.state.Open.Canary; canary == nil || canary.Promoted {
			return
		}
	}
	if catchUp.sizes != nil && (p.resizes() || catchUp.action == gate.Undo) {
		p.moveTo(catchUp, func(pod *pod, _ bool) bool {
			inChange := p.state.Open != nil && (pod.of(p.state.Open.ID) || slices.Contains(p.state.Open.Canary.Pods, pod.Name))
			return !inChange && (!pod.drifted || catchUp.action == gate.Undo)
		})
	}
}

// moveTo resizes the pods that lack a goal, as far as the gates allow. Admit
// chooses among them; able tells it that nothing but a turn is missing.
func (p *pass) moveTo(g goal, admit func(pod *pod, able bool) bool) {
	moves := p.lackingPods(g)
	if len(moves) == 0 {
		return
	}
	shared := p.judge.Workload(g.action)
	noted := false
	for _, m := range moves {
		m.pod.lacking = true
		objections := p.objections(m, g.action)
		able := gate.Allows(slices.DeleteFunc(slices.Clone(objections), gate.Queued))
		if !admit(m.pod, able) {
			continue
		}
		p.note(m.pod, objections...)
		p.logEnvelopeSkip(m, g.cause, objections)
		// A size that was chosen and failed to go out has had its turn.
		retry := m.pod.of(g.change) && m.pod.in(workload.PhaseApplying) && m.pod.unsent()
		verdicts := shared
		if retry {
			verdicts = slices.DeleteFunc(slices.Clone(shared), gate.Queued)
		}
		if !noted {
			p.note(nil, verdicts...)
			noted = !retry
		}
		m.pod.queued = able && gate.Allows(slices.DeleteFunc(slices.Clone(shared), gate.Queued))
		if !gate.Allows(verdicts) || !gate.Allows(objections) {
			continue
		}
		p.commit(m.pod, p.proposalFor(m, g.action), m.fitted)
		p.begin(m.pod, g.change, g.cause, g.action, m.fitted.Sizes)
		if p.settings.Update.Type == v1alpha1.UpdateOneShot && g.action != gate.Undo && !retry {
			p.startCooldown()
			shared, noted = p.judge.Workload(g.action), false
		}
	}
}

// lackingPods returns the pods that do not have a goal's size, those whose
// resize is still to be sent first.
func (p *pass) lackingPods(g goal) []move {
	var first, rest []move
	for pod := range p.livePods() {
		// What a pod was once given for a change stays good, though limits follow the peak.
		if g.change != 0 && pod.of(g.change) && pod.sent() && pod.in(workload.PhaseApplying, workload.PhaseObserving, workload.PhasePassed) {
			continue
		}
		fitted := p.fitGoal(pod, g)
		switch {
		case maps.Equal(fitted.Sizes, pod.held()) || pod.unnudged(fitted.Sizes):
		case pod.in(workload.PhaseApplying) && pod.unsent():
			first = append(first, move{pod, fitted})
		default:
			rest = append(rest, move{pod, fitted})
		}
	}
	return append(first, rest...)
}

// fitGoal returns a pod's one wanted size.
func (p *pass) fitGoal(pod *pod, g goal) shape.Fitted { return p.fitGoalTo(p.destination(pod), g) }

func (p *pass) fitGoalTo(dest shape.Destination, g goal) shape.Fitted {
	if g.action == gate.Undo {
		dest.Settings, dest.Evidence = nil, nil
		return shape.Fit(g.sizes, dest)
	}
	want := v1alpha1.Sizes{}
	for name, r := range values(g.sizes) {
		s, present := dest.Present[name]
		if !present || !p.manages(name) {
			continue
		}
		request, tuning := g.sizes[name].Request(r), p.settings.For(name).Of(r)
		switch lowers := request < s.Request(r); {
		case lowers && !tuning.AllowDecrease:
			// An increase that someone made by hand stays.
		case lowers && request > 0 && request < tuning.MinAllowed:
			// The bound was raised after the size was chosen, perhaps in an incident.
			set(want, name, r, min(tuning.MinAllowed, s.Request(r)), 0)
		default:
			set(want, name, r, request, g.sizes[name].Limit(r))
		}
	}
	fitted := shape.Fit(want, dest)
	fitted.Sizes = p.floored(fitted.Sizes, dest)
	return fitted
}

func (p *pass) proposalFor(m move, action gate.Action) gate.Proposal {
	return gate.Proposal{Action: action, Pod: m.pod.Pod, From: m.pod.held(), To: m.fitted.Sizes}
}

// objections returns all that stands between one pod and a size.
func (p *pass) objections(m move, action gate.Action) []v1alpha1.Verdict {
	pod := m.pod
	verdicts := append(p.judge.Pod(p.proposalFor(m, action)), p.refused(pod, m.fitted.Sizes)...)
	replaceable := pod.in(workload.PhaseApplying) && (pod.unsent() || pod.stalled()) && pod.trial.Nudges == 0 && pod.trial.Cause != v1alpha1.CauseOOMBump ||
		action == gate.Undo && pod.in(workload.PhaseApplying, workload.PhaseObserving)
	switch {
	case pod.boosting():
		verdicts = append(verdicts, wait(v1alpha1.ReasonStartupBoosted, "The pod's startup boost ends first.", pod.boostUntil()))
	case pod.drifted && p.state.Open != nil && pod.of(p.state.Open.ID):
		verdicts = append(verdicts, wait(v1alpha1.ReasonDrifted, "Another writer resized the pod during this change, so it is left out.", time.Time{}))
	case pod.taken || pod.trial.Active() && !replaceable:
		verdicts = append(verdicts, wait(v1alpha1.ReasonEarlierChange, "The pod's earlier change ends first.", time.Time{}))
	}
	return verdicts
}

// dropUnwanted takes back the sizes that were chosen, or wait for room, and are
// no longer called for.
func (p *pass) dropUnwanted() {
	for pod := range p.livePods() {
		if pod.taken || !pod.in(workload.PhaseApplying) {
			continue
		}
		wanted := pod.trial.Cause == v1alpha1.CauseOOMBump ||
			p.state.Open != nil && pod.of(p.state.Open.ID) ||
			p.state.Accepted != nil && pod.of(p.state.Accepted.Change)
		if pod.unsent() && !pod.queued && p.Measured != nil || pod.stalled() && !wanted {
			p.withdraw(pod, nil)
		}
	}
}
