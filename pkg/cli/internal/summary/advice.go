package summary

import (
	"slices"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// Advised is RecommendationOf with a subject's advice in place of the stored one, if it has any.
func Advised(s proposal.Subject, connection ui.Connection) explain.Recommendation {
	r := RecommendationOf(SubjectOf(s.Record), &s.Record.Status)
	r.Held = HoldsOf(s, connection)
	before := s.RowsBefore()
	r.Counted = len(before) > 0
	same := true
	for i := range r.Containers {
		if c := &r.Containers[i]; c.Suggested != nil && s.Advice != nil {
			same = same && *c.Suggested == s.Advice.To[c.Name]
			c.Suggested, c.Held = new(s.Advice.To[c.Name]), s.Advice.HeldIn(c.Name)
		}
	}
	// Only the agent may have seen the prices.
	if s.Advice != nil && (!same || !s.Advising.Partial) {
		r.Savings = s.Advice.Savings
	}
	if awaitsRollout(s) {
		r.AwaitingRollout.WorkloadSavings = s.Advice.AwaitingRollout
		if !slices.ContainsFunc(before, func(row proposal.Subject) bool { return awaitsRollout(row.Advise(advice.Options{})) }) {
			r.AwaitingRollout.Workloads = 1
		}
	}
	r.AdviceState, r.ToDo = stateOf(&r), toDoOf(s, &r, connection)
	return r
}

func awaitsRollout(s proposal.Subject) bool {
	return s.Advice != nil && s.Advice.AwaitingRollout != v1alpha1.WorkloadSavings{}
}

// unreadHere are the reasons whose fix is about the agent's rights, where the plugin lacks the user's.
var unreadHere = []v1alpha1.Reason{
	v1alpha1.ReasonHPAListUnavailable, v1alpha1.ReasonVPAListUnavailable, v1alpha1.ReasonQuotaListUnavailable, v1alpha1.ReasonNodeUnavailable,
}

// HoldsOf lists what a subject's advice holds, or else what its record does.
func HoldsOf(s proposal.Subject, connection ui.Connection) (holds []explain.Hold) {
	var all []advice.Hold
	if s.Advice != nil {
		all = s.Advice.Held
	} else {
		all = advice.StoredHolds(s.Record.Status.Containers)
	}
	for _, h := range all {
		hold := explain.Hold{
			Container: h.Container, Resource: h.Resource, SizeDiff: explain.SizeDiff{From: h.From, To: h.To}, Reason: h.Verdicts[0].Reason, Savings: h.Worth,
		}
		for _, v := range h.Verdicts {
			if v.Remedy != nil && slices.Contains(unreadHere, v.Reason) {
				v.Fix, v.Remedy = "ask for the right to list them", nil
			}
			hold.Verdicts = append(hold.Verdicts, Connected(v, connection))
		}
		holds = append(holds, hold)
	}
	return holds
}

// StateOf says whether one resource of a container can have its suggested size.
func StateOf(c *explain.ContainerRecommendation, r size.Resource) explain.AdviceState {
	_, recommended := c.Confidence[r]
	switch {
	case c.Uncontrolled == r:
		return explain.StateUncontrolled
	case slices.ContainsFunc(c.Held, func(h v1alpha1.HeldSize) bool { return h.Resource == r }):
		return explain.StateHeld
	case c.Suggested == nil:
		return explain.StateCollecting
	case c.Suggested.Request(r) != c.Current.Request(r) || c.Suggested.Limit(r) != 0 && c.Suggested.Limit(r) != c.Current.Limit(r):
		return explain.StateReady
	case !recommended:
		return explain.StateCollecting
	}
	return explain.StateSettled
}

func stateOf(w *explain.Recommendation) explain.AdviceState {
	has := map[explain.AdviceState]bool{}
	for i := range w.Containers {
		for _, r := range size.Resources {
			has[StateOf(&w.Containers[i], r)] = true
		}
	}
	if has[explain.StateReady] && has[explain.StateHeld] {
		return explain.StatePartlyHeld
	}
	for _, state := range []explain.AdviceState{explain.StateReady, explain.StateHeld, explain.StateSettled} {
		if has[state] {
			return state
		}
	}
	return explain.StateCollecting
}
