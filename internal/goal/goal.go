package goal

import (
	"maps"
	"slices"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Goal is a size that the pods should have. It has no Sizes if there is none.
type Goal struct {
	Change int64
	Cause  v1alpha1.ChangeCause
	Action plan.Action
	Sizes  v1alpha1.Sizes
}

// Wanted returns the open change's size, or else the accepted one.
func (s *Scope) Wanted() Goal {
	if open := s.State.Open; open != nil {
		return Goal{Change: open.ID, Cause: open.Cause, Action: plan.Resize, Sizes: open.To}
	}
	return s.Accepted()
}

// Accepted returns the accepted size.
func (s *Scope) Accepted() Goal {
	switch accepted := s.State.Accepted; {
	case accepted == nil:
		return Goal{}
	case s.State.Undo != "":
		return Goal{Change: accepted.Change, Cause: v1alpha1.CauseUndo, Action: plan.Undo, Sizes: accepted.Sizes}
	default:
		return Goal{Change: accepted.Change, Cause: v1alpha1.CauseCatchUp, Action: plan.CatchUp, Sizes: accepted.Sizes}
	}
}

// Destination describes a running pod to Fit.
func (s *Scope) Destination(pod *plan.Pod) shape.Destination { return s.withSettings(s.Exact(pod)) }

// Template describes the pod template to Fit.
func (s *Scope) Template() shape.Destination { return s.withSettings(s.ExactTemplate()) }

func (s *Scope) withSettings(dest shape.Destination) shape.Destination {
	if s.Valid {
		dest.Settings, dest.LeastLimits = s.Settings, s.leastLimits(dest)
	}
	if s.Receipt != nil {
		// The targets are made once per receipt rather than once per pod.
		if s.targetsOf != s.Receipt {
			s.targets, s.targetsOf = Requests(s.Receipt, func(d *v1alpha1.Derivation) int64 { return d.Target }), s.Receipt
		}
		dest.Receipt, dest.Evidence, dest.Target = s.Receipt, &s.Receipt.Evidence, s.targets
	}
	return dest
}

// Typical stands for all the pods. It has the newest one's containers, injected ones
// included, each at the size that the next step starts from.
func (s *Scope) Typical() shape.Destination {
	dest := s.Template()
	if pods := s.Pods.Current(); len(pods) > 0 {
		dest = s.Destination(pods.Newest())
		dest.Present = pods.Largest(dest.Present, intended)
	}
	dest.Present = s.Baseline(dest.Present)
	return dest
}

// intended is a pod's size without a manual raise, and with the requests that it gave up to find a node.
// A size that is still to be taken back is nothing to step from.
func intended(pod *plan.Pod) v1alpha1.Sizes {
	if t := pod.Trial; t != nil && t.Cause == v1alpha1.CauseUnscheduled && pod.Sent() {
		return t.From
	}
	if pod.In(trial.Reverting) && pod.Unsent() {
		return sparse.Overlay(pod.Unraised(), pod.Trial.To)
	}
	return pod.Unraised()
}

// Requests returns one result of each of a receipt's derivations.
func Requests(receipt *v1alpha1.Receipt, result func(*v1alpha1.Derivation) int64) v1alpha1.Sizes {
	want := v1alpha1.Sizes{}
	if receipt == nil {
		return want
	}
	for _, c := range receipt.Containers {
		for _, r := range size.Resources {
			if d := c.Of(r); d != nil {
				sparse.Set(want, c.Name, r, result(d), 0)
			}
		}
	}
	return want
}

// Next picks, for Requests, the request after one step.
func Next(d *v1alpha1.Derivation) int64 { return d.Next }

// Derived reports whether a receipt recommends anything.
func Derived(receipt *v1alpha1.Receipt) bool {
	return receipt != nil && slices.ContainsFunc(receipt.Containers, func(c v1alpha1.ContainerReceipt) bool { return c.CPU != nil || c.Memory != nil })
}

// Fit returns a destination's one wanted size: the goal, with the OOM floors on top, and the
// original size wherever harm calls for it. A value that a gate holds stays as it is.
func (s *Scope) Fit(g Goal, dest shape.Destination) shape.Fitted {
	fitted, _ := s.FitAndHold(g, dest)
	return fitted
}

// FitAndHold is Fit, with the verdicts on the values that stay.
func (s *Scope) FitAndHold(g Goal, dest shape.Destination) (shape.Fitted, verdict.List) {
	fitted := s.fit(g, dest)
	if g.Action == plan.AdmitUnproven {
		// ForNewPod has left out what is unproven, and an OOM floor needs no proof.
		g.Action = plan.Admit
	}
	held := s.KeepHeld(g.Action, dest.Present, &fitted)
	fitted.Sizes, _ = s.PutBack(fitted.Sizes, dest)
	fitted.Sizes = s.WithinClass(fitted.Sizes, dest)
	return fitted, held
}

func (s *Scope) fit(g Goal, dest shape.Destination) shape.Fitted {
	if g.Action.Is(plan.Undo | plan.PersistUndo) {
		dest.Settings, dest.Evidence, dest.Receipt = nil, nil, nil
		return shape.Fit(g.Sizes, dest)
	}
	want := v1alpha1.Sizes{}
	for name, r := range sparse.Values(g.Sizes) {
		has, present := dest.Present[name]
		if !present || !s.Settings.Controls(name, r) {
			continue
		}
		request, tuning := g.Sizes[name].Request(r), s.Settings.For(name).Of(r)
		switch lowers := request < has.Request(r); {
		case lowers && g.Action == plan.BackUp:
		case lowers && !tuning.AllowDecrease && !s.takesBack(name, r, has.Request(r), request):
			// An increase that someone made by hand stays.
		case lowers && request > 0 && request < tuning.MinAllowed:
			// The bound was raised after the size was chosen, perhaps in an incident.
			sparse.Set(want, name, r, min(tuning.MinAllowed, has.Request(r)), 0)
		default:
			sparse.Set(want, name, r, request, g.Sizes[name].Limit(r))
		}
	}
	fitted := shape.Fit(want, dest)
	fitted.Sizes = s.Floors().Raise(fitted.Sizes, dest)
	return fitted
}

// takesBack reports whether a decrease only takes back what the agent itself added.
func (s *Scope) takesBack(name string, r size.Resource, from, to int64) bool {
	accepted, floor := s.State.Accepted, s.State.RisenFrom[name].Request(r)
	return accepted != nil && floor > 0 && to >= floor && from <= max(accepted.Sizes[name].Request(r), accepted.Previous[name].Request(r))
}

// UnderFloor reports whether an OOM floor would raise what a destination has.
func (s *Scope) UnderFloor(dest shape.Destination) bool {
	return !maps.Equal(s.Floors().Raise(dest.Present, dest), dest.Present)
}

// ForTemplate returns the write that puts a size in the pod template, or the undo's while one holds.
func (s *Scope) ForTemplate(want v1alpha1.Sizes) gate.Proposal {
	p := gate.Proposal{Action: plan.Persist, From: s.State.Template, To: s.State.Template}
	if s.State.Undo != "" {
		p.Action, p.To = plan.PersistUndo, s.Undo().OfTemplate()
	} else if len(want) > 0 {
		p.To = s.Fit(Goal{Action: p.Action, Sizes: s.Managed(want)}, s.Template()).Sizes
	}
	return p
}

// Report runs every gate on one write, and adds their verdicts to out.
func (s *Scope) Report(p gate.Proposal, out *plan.Result) verdict.List {
	own, shared := s.Judge.Pod(p), s.Judge.Workload(p.Action)
	out.Note(p.Pod, own)
	out.Note(nil, shared)
	return slices.Concat(shared, own)
}

// Replacing returns the proposal to replace a pod, with the size that admission would give the next one.
func Replacing(s *Scope, action plan.Action, pod *plan.Pod, want v1alpha1.Sizes) gate.Proposal {
	p := gate.Propose(action, pod, want)
	if g, verdicts, _ := s.ForNewPod("", s.Template()); verdicts.Allows() {
		p.Replacement = s.Fit(g, s.Template()).Sizes
	}
	return p
}

// ForNewPod returns the goal of a pod that is being created, with the workload's verdicts
// on it, and those on the values that it leaves out. Where they hold a recommended size, an OOM
// floor or a put-back still applies. The name is empty if it is yet to be generated.
func (s *Scope) ForNewPod(name string, dest shape.Destination) (_ Goal, verdicts, held verdict.List) {
	g, action := s.Accepted(), plan.Admit
	switch canary := s.Canary(); {
	case s.State.Undo != "":
		action = plan.AdmitUndo
	// A finished run cannot be enlisted, so a batch workload's next pod is the canary.
	case s.State.Open != nil && (canary == nil || slices.Contains(canary.Pods, name) || s.Workload.Batch && len(canary.Pods) == 0):
		g = s.Wanted()
	case s.State.Accepted == nil:
		g.Sizes, action = s.State.Proposed, plan.AdmitUnproven
	}
	if g.Action != plan.Undo {
		g.Action = action
	}
	verdicts = s.Judge.Workload(action)
	if braked := s.Judge.Workload(plan.AdmitCut); braked != nil && s.UnprovenCut(g) {
		if s.State.Accepted == nil {
			verdicts = append(verdicts, braked...)
		} else {
			g = s.Accepted()
			g.Action = action
		}
	}
	allowed, held := s.allowedValues(action, g.Sizes, dest.Present)
	if held.Has(verdict.ReasonStillStarting) && s.State.Open != nil {
		// Without the cut, its pass would prove nothing. It joins the change once it has started.
		g = s.Accepted()
		g.Action = action
		allowed, _ = s.allowedValues(action, g.Sizes, dest.Present)
	}
	if len(held) > 0 {
		g.Sizes = allowed
	}
	nothingLeft := !verdicts.Allows() || len(held) > 0 && sparse.ContainsAll(dest.Present, allowed)
	if nothingLeft && s.UnderFloor(dest) {
		return Goal{Change: s.Floors().Latest().Change, Cause: v1alpha1.CauseOOMBump, Action: plan.AdmitFloor}, s.Judge.Workload(plan.AdmitFloor), nil
	}
	if _, harm := s.PutBack(dest.Present, dest); harm != nil && nothingLeft {
		return Goal{Change: harm.Change, Cause: v1alpha1.CauseHarm, Action: plan.AdmitFloor}, s.Judge.Workload(plan.AdmitFloor), nil
	}
	return g, verdicts, held
}

// allowedValues leaves out the values that a gate holds.
func (s *Scope) allowedValues(action plan.Action, want, present v1alpha1.Sizes) (allowed v1alpha1.Sizes, held verdict.List) {
	allowed = v1alpha1.Sizes{}
	after := sparse.Overlay(present, want)
	_, moved := sparse.Changed(present, after)
	for name, r := range sparse.Values(sparse.Pick(want, moved)) {
		if !s.Settings.Controls(name, r) && s.State.Undo == "" {
			continue
		}
		verdicts := s.Judge.Value(action, gate.MoveOf(name, r, present[name], after[name]))
		if verdicts.Allows() {
			sparse.Set(allowed, name, r, want[name].Request(r), want[name].Limit(r))
		} else {
			held = append(held, verdicts...)
		}
	}
	return allowed, held
}

// UnprovenCut reports whether a new pod's goal is an open cut that no pod has passed.
func (s *Scope) UnprovenCut(g Goal) bool {
	return plan.OpenCut(s.State) && g.Change == s.State.Open.ID && s.State.Open.Passed == 0
}

// Boosted multiplies the CPU requests of some containers, up to maxAllowed.
func (s *Scope) Boosted(containers v1alpha1.Sizes, dest shape.Destination) shape.Fitted {
	want := v1alpha1.Sizes{}
	for name, has := range containers {
		request := s.Settings.StartupBoost.Multiplier.Of(int64(has.CPURequest))
		if ceiling := s.Settings.For(name).CPU.MaxAllowed; ceiling > 0 {
			request = min(request, ceiling)
		}
		if request > int64(has.CPURequest) {
			sparse.Set(want, name, size.CPU, request, 0)
		}
	}
	fitted := shape.Fit(want, dest)
	fitted.Sizes = s.WithinClass(fitted.Sizes, dest)
	return fitted
}

// NoRoomForBoost is the warning for a boost that would raise nothing.
func NoRoomForBoost() verdict.List {
	return verdict.Warn(v1alpha1.ReasonBoostSkipped, "The CPU request is already at its limit or at cpu.maxAllowed, so there is no room for a boost.").
		Advise("Set cpu.controlledValues to RequestsAndLimits, or raise the limit or cpu.maxAllowed.")
}
