package advice

import (
	"cmp"
	"maps"
	"slices"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Describe words the move that is held: "app cpu 2 to 480m".
func (h *Hold) Describe() string {
	return sparse.Describe(v1alpha1.Sizes{h.Container: h.From}, v1alpha1.Sizes{h.Container: h.To})
}

// value is one resource of one container.
type value struct {
	container string
	resource  size.Resource
}

func (a *Advice) moved() (values []value) {
	_, moved := sparse.Changed(a.From, a.To)
	for name, r := range sparse.Values(moved) {
		values = append(values, value{name, r})
	}
	return values
}

// holdValues asks the gates on the workload and on each value. A rollout takes a value
// from the template's to the new one, and from that of the running pods too.
func (a *Advice) holdValues(running v1alpha1.Sizes) {
	values, judge := a.moved(), a.scope.Judge
	if len(values) == 0 {
		return
	}
	shared := a.withoutWarnings(judge.Workload(plan.Advise))
	from, to := a.defaulted(a.From), a.defaulted(a.To)
	for _, v := range values {
		verdicts := slices.Clone(shared)
		for _, before := range []v1alpha1.Size{from[v.container], cmp.Or(running[v.container], from[v.container])} {
			move := gate.MoveOf(v.container, v.resource, before, to[v.container])
			if move.From != move.To || before.Limit(v.resource) != move.Size.Limit(v.resource) {
				verdicts = slices.Concat(verdicts, judge.Value(plan.Advise, move), judge.Cut(plan.Advise, move))
			}
		}
		a.hold(v, append(verdicts, a.heldByAgent(v)...))
	}
}

// heldByAgent stands in for the gates whose facts only the agent could read.
func (a *Advice) heldByAgent(v value) verdict.List {
	if facts := a.scope.Snapshot; facts.Advising.Partial {
		for _, h := range StoredHolds(facts.Record.Status.Containers) {
			if v == (value{h.Container, h.Resource}) {
				return h.Verdicts
			}
		}
	}
	return nil
}

// holdWhatNoPodMayHave asks the gates on a whole pod. If they refuse the size, it takes
// one value after another, and holds those that they refuse. So they have passed the result.
func (a *Advice) holdWhatNoPodMayHave() {
	values, judge := a.moved(), a.scope.Judge
	if len(values) == 0 {
		return
	}
	if verdicts := judge.Pod(a.proposal(a.To)); verdicts.Allows() {
		a.withoutWarnings(verdicts)
		return
	}
	// Cuts make room for raises, and too little memory does more harm than too little CPU.
	rank := func(v value) int {
		switch {
		case a.To[v.container].Request(v.resource) < a.From[v.container].Request(v.resource):
			return 0
		case v.resource == size.Memory:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(values, func(x, y value) int { return cmp.Compare(rank(x), rank(y)) })
	passed := a.From
	for _, v := range values {
		next := with(passed, v.container, v.resource, a.To[v.container])
		if !a.hold(v, judge.Pod(a.proposal(next))) {
			passed = next
		}
	}
	slices.SortFunc(a.Held, func(x, y Hold) int {
		return cmp.Or(cmp.Compare(x.Container, y.Container), cmp.Compare(x.Resource, y.Resource))
	})
}

// hold takes a value out of the advice unless the verdicts allow it, and reports whether it did.
func (a *Advice) hold(v value, verdicts verdict.List) bool {
	if verdicts = a.withoutWarnings(verdicts); len(verdicts) == 0 {
		return false
	}
	if !slices.ContainsFunc(a.Held, func(h Hold) bool { return v == value{h.Container, h.Resource} }) {
		a.Held = append(a.Held, Hold{Container: v.container, Resource: v.resource, From: only(a.From[v.container], v.resource), To: only(a.To[v.container], v.resource), Verdicts: verdicts})
	}
	a.To = with(a.To, v.container, v.resource, a.From[v.container])
	return true
}

// withoutWarnings moves the warnings to the advice, and returns the other verdicts, each once.
func (a *Advice) withoutWarnings(verdicts verdict.List) (holds verdict.List) {
	for _, v := range verdicts {
		list := &holds
		if v.Effect == v1alpha1.EffectWarn {
			list = &a.Warnings
		}
		if !slices.ContainsFunc(*list, func(old v1alpha1.Verdict) bool { return old.Message == v.Message }) {
			*list = append(*list, v)
		}
	}
	return holds
}

// Allows reports whether the gates on a whole pod pass a part of the advice.
func (a *Advice) Allows(to v1alpha1.Sizes) bool { return a.scope.Judge.Pod(a.proposal(to)).Allows() }

func (a *Advice) proposal(to v1alpha1.Sizes) gate.Proposal {
	return gate.Proposal{Action: plan.Advise, From: a.defaulted(a.From), To: a.defaulted(to)}
}

// defaulted adds what a LimitRange gives a pod where its template is silent.
func (a *Advice) defaulted(sizes v1alpha1.Sizes) v1alpha1.Sizes {
	return sparse.Overlay(sizes, shape.WithDefaults(&a.scope.Workload.Template.Spec, sizes, a.scope.LimitRanges))
}

// with returns sizes in which one resource of a container is as in another size.
func with(sizes v1alpha1.Sizes, container string, r size.Resource, other v1alpha1.Size) v1alpha1.Sizes {
	sizes = maps.Clone(sizes)
	sizes[container] = sizes[container].With(r, other.Request(r), other.Limit(r))
	return sizes
}

func only(s v1alpha1.Size, r size.Resource) v1alpha1.Size {
	return v1alpha1.Size{}.With(r, s.Request(r), s.Limit(r))
}
