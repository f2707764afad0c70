package apply

import (
	"maps"
	"slices"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// move is a goal fitted to a pod that lacks it.
type move struct {
	pod    *plan.Pod
	fitted shape.Fitted
}

func (m move) as(action plan.Action) gate.Proposal {
	return gate.Propose(action, m.pod, m.fitted.Sizes)
}

// Move gives each pod the open change's size, or else the accepted one.
func Move(scope *goal.Scope) plan.Result {
	s, catchUp := step{Scope: scope}, scope.Accepted()
	if s.State.Open != nil {
		if s.Resizes() {
			s.moveTo(s.Wanted(), s.enlist)
		} else if !s.Pods.Any(s.trying) {
			s.Note(nil, verdict.Wait(v1alpha1.ReasonAwaitingNewPod, "The next new pod gets the size, and is observed."))
		}
		if !s.Resizes() || s.Canary() == nil {
			return s.Result
		}
		s.Note(nil, s.canaryProgress())
	}
	if catchUp.Sizes != nil && (s.Resizes() || catchUp.Action == plan.Undo) {
		s.moveTo(catchUp, func(pod *plan.Pod, _ bool) bool {
			inCanary := s.InOpen(pod) || s.Canary() != nil && slices.Contains(s.Canary().Pods, pod.Name)
			return !inCanary && (!pod.Drifted || catchUp.Action == plan.Undo)
		})
	}
	return s.Result
}

// moveTo resizes the pods that lack a goal, as far as the gates allow. Choose picks
// among them; able tells it that a pod only has to wait for its turn.
func (s *step) moveTo(g goal.Goal, choose func(pod *plan.Pod, able bool) bool) {
	for _, m := range s.lacking(g) {
		m.pod.Lacking = true
		if g.Action == plan.BackUp && !s.legal(m.pod, m.fitted.Sizes) {
			if part := s.PartThatFits(m.pod, m.fitted.Sizes, s.legal); part != nil {
				m.fitted.Sizes = part
			}
		}
		// A size that was chosen and failed to go out has had its turn.
		p := m.as(g.Action)
		if !g.Action.Is(plan.Undo|plan.BackUp) && m.pod.Of(g.Change) && m.pod.In(trial.Applying) && m.pod.Unsent() {
			p.Action = plan.Resend
		}
		// When a refusal lapses, the pod may take a place in a canary.
		if refusal := s.Refusal(m.pod, p.To); refusal != nil {
			s.WakeAt(refusal.Until)
		}
		own := s.Judge.Pod(p)
		if !choose(m.pod, own.AllowsInTurn()) {
			continue
		}
		shared := s.Judge.Workload(p.Action)
		s.note(m, own, g.Cause)
		s.Note(nil, shared)
		if m.pod.Queued = own.AllowsInTurn() && shared.AllowsInTurn(); !own.Allows() || !shared.Allows() {
			if shared.Allows() && own.Without(v1alpha1.ReasonHPATargetPending).Allows() {
				// The pod keeps its turn while the target rises.
				s.Judge.Commit(p)
				m.pod.Prepared = m.pod.WithBoost(p.To)
			}
			continue
		}
		s.Commit(p, m.fitted)
		if g.Action == plan.Resize {
			m.pod.Action.Adjustments = append(m.pod.Action.Adjustments, s.inheritedAdjustments(m.fitted)...)
		}
		s.Begin(m.pod, g.Change, g.Cause, g.Action, m.fitted.Sizes)
		if s.Mode(v1alpha1.UpdateOneShot) && p.Action.Is(plan.Resize|plan.CatchUp) {
			s.Add(s.Change.StartCooldown())
		}
	}
}

// note reports the verdicts on a move, and lists one that pod-level resources rule out.
func (s *step) note(m move, verdicts verdict.List, cause v1alpha1.ChangeCause) {
	if s.Note(m.pod, verdicts); s.Resizes() && verdicts.Has(v1alpha1.ReasonEnvelopeConstraint) {
		from, to := sparse.Changed(m.pod.Size(), m.fitted.Sizes)
		s.Log(plan.RuledOut{At: s.Time(), EndedAt: new(s.Time()), Cause: cause, Method: v1alpha1.MethodInPlace, From: from, To: to, Result: v1alpha1.ResultFailed})
	}
}

// inheritedAdjustments returns those that shaped the recommendation. A change's size
// is legal already, so fitting it to a pod does not repeat them.
func (s *step) inheritedAdjustments(fitted shape.Fitted) (inherited []v1alpha1.Adjustment) {
	for _, c := range s.Recommendation.Containers {
		for _, a := range c.Adjustments {
			if !slices.ContainsFunc(fitted.Adjustments[c.Name], func(own v1alpha1.Adjustment) bool { return own.Reason == a.Reason && own.Resource == a.Resource }) {
				inherited = append(inherited, a)
			}
		}
	}
	return inherited
}

// lacking returns the pods that do not have a goal's size, those whose resize is still to be sent first.
func (s *step) lacking(g goal.Goal) []move {
	var first, rest []move
	for pod := range s.Pods.Live() {
		// What a pod was once given for a change stays good, though limits follow the peak.
		if g.Change != 0 && g.Action != plan.Undo && pod.Of(g.Change) && pod.Sent() && pod.In(trial.Applying, trial.Observing, trial.Passed) && !s.holdEnded(g, pod) && !gotOnlyAPart(pod, g) {
			continue
		}
		switch m := (move{pod, s.ForPod(g, pod)}); {
		case pod.Has(m.fitted.Sizes):
		case g.Action == plan.Undo && pod.Of(g.Change) && pod.In(trial.Applying) && maps.Equal(pod.Base, m.fitted.Sizes):
			// It waits for its kubelet.
		case pod.In(trial.Applying) && pod.Unsent():
			first = append(first, m)
		default:
			rest = append(rest, m)
		}
	}
	return append(first, rest...)
}

// holdEnded reports whether a pod passed a change without one of its requests, and may have that now.
func (s *step) holdEnded(g goal.Goal, pod *plan.Pod) bool {
	if !pod.In(trial.Passed) {
		return false
	}
	for name, r := range sparse.Values(g.Sizes) {
		want, has := g.Sizes[name].Request(r), pod.Base[name].Request(r)
		if want != has && has == pod.Trial.From[name].Request(r) && s.Fit(g, s.Destination(pod)).Sizes[name].Request(r) == want {
			return true
		}
	}
	return false
}

// gotOnlyAPart reports whether a pod went back up as far as there was room, and no further.
func gotOnlyAPart(pod *plan.Pod, g goal.Goal) bool {
	return pod.Trial.Cause == v1alpha1.CauseBackUp && pod.In(trial.Passed) && gate.Increase(pod.Base, g.Sizes) != snapshot.Amounts{}
}

func (s *step) legal(pod *plan.Pod, to v1alpha1.Sizes) bool {
	return s.Judge.Pod(gate.Propose(plan.Repair, pod, to)).Allows()
}

// DropUnwanted takes back the sizes that were chosen, or wait for room, and are no longer called for.
func DropUnwanted(s *goal.Scope) (out plan.Result) {
	for pod := range s.Pods.Live() {
		if pod.Taken || !pod.In(trial.Applying) {
			continue
		}
		wanted := slices.Contains([]v1alpha1.ChangeCause{v1alpha1.CauseOOMBump, v1alpha1.CauseBackUp, v1alpha1.CauseUnwatched}, pod.Trial.Cause) ||
			s.InOpen(pod) || s.State.Accepted != nil && pod.Of(s.State.Accepted.Change)
		if pod.Unsent() && !pod.Queued && s.Snapshot.Measured != nil || pod.Stalled() && !wanted {
			s.Withdraw(pod, nil)
		}
	}
	return out
}
