// Package sizing runs the chain, and fits its results to the workload. It owns the
// receipt, State.Proposed, State.Seen and State.RisenFrom.
package sizing

import (
	"maps"
	"slices"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Recommend sets the draft's receipt and recommendation.
func Recommend(s *goal.Scope) (out plan.Result) {
	if !s.Acts() && s.State.Undo == "" {
		// Nothing keeps the pods at it, so it would soon describe none of them.
		out = s.Change.Release()
	}
	s.State.RisenFrom = risenFrom(s)
	baseline := s.Typical().Present
	names := slices.Sorted(maps.Keys(s.Managed(baseline)))
	before := s.Receipt
	if s.Receipt = chooseReceipt(s, names, baseline); !goal.Derived(before) && goal.Derived(s.Receipt) {
		out.Announce(v1alpha1.ReasonRecommendationsReady, "there is enough usage for a recommendation")
	}
	if measured := s.Snapshot.Measured; measured != nil {
		s.Measurement = measured.Measurement
	}

	typical := s.Typical()
	// A size that only goes to the template is not bound by what a resize can do.
	typical.Live = typical.Live && (s.Resizes() || !s.PersistsEarly())
	// A Job's next run gets only what a resize could take back.
	typical.Live = typical.Live || s.Workload.Batch && s.Resizes() && s.SizesNewPods() && !s.PersistsEarly()
	steps := goal.Requests(s.Receipt, goal.Next)
	next := fitSteadily(s, steps, typical)
	action := plan.Open
	if !s.Acts() {
		action = plan.Recommend
	}
	out.Note(nil, s.KeepHeld(action, typical.Present, &next))
	out.Note(nil, s.KeepUncut(action, typical.Present, &next))
	s.KeepRaisedLimits(next.Sizes, typical.Present, s.State.ManualRaises)

	r := plan.Recommendation{To: s.Controlled(next.Sizes, steps), Progress: recommend.Progress(typical.Evidence, s.Settings, names)}
	r.From = sparse.Pick(typical.Present, r.To)
	r.BackUp = backUp(s, typical, r)
	r.Containers, r.Savings = describe(s, names, typical, next)
	s.Recommendation, s.State.Proposed, s.State.Seen = r, nil, nil
	if s.Divided() {
		// Its pods' sizes, and what they save, are their pools'.
		s.Recommendation.Savings = v1alpha1.WorkloadSavings{}
		return out
	}
	if s.State.Accepted == nil && len(r.To) > 0 {
		s.State.Proposed = r.To
	}
	if s.Resizes() && goal.Derived(s.Receipt) {
		s.State.Seen = v1alpha1.Sizes{}
		for _, c := range r.Containers {
			s.State.Seen[c.Name] = c.Current
		}
	}
	return out
}

// fitSteadily applies the change filter to a limit whose request stays, so that a
// limit that follows the peak does not cause a resize whenever that moves.
func fitSteadily(s *goal.Scope, want v1alpha1.Sizes, dest shape.Destination) shape.Fitted {
	fitted, steady := shape.Fit(want, dest), v1alpha1.Sizes{}
	for name, r := range sparse.Values(want) {
		was, is := dest.Present[name], fitted.Sizes[name]
		if was.Request(r) == is.Request(r) && was.Limit(r) != is.Limit(r) && !sparse.ExceedsThreshold(was.Limit(r), is.Limit(r)) {
			sparse.Set(steady, name, r, 0, was.Limit(r))
		}
	}
	if len(steady) > 0 {
		fitted = shape.Fit(sparse.Overlay(want, steady), dest)
	}
	fitted.Sizes = s.Floors().Raise(fitted.Sizes, dest)
	return fitted
}

// describe returns the sizes and savings that reports show.
func describe(s *goal.Scope, names []string, typical shape.Destination, next shape.Fitted) ([]v1alpha1.ContainerSizes, v1alpha1.WorkloadSavings) {
	current := s.State.Template
	if pods := s.Pods.Current(); len(pods) > 0 {
		current = pods.Largest(typical.Present, unboosted)
	}
	typical.Live = false
	target := shape.Fit(typical.Target, typical).Sizes
	recommended := goal.Requests(s.Receipt, goal.Next)
	typical.Receipt = recommend.Lasting(s.Receipt, s.Settings)
	typical.Target = goal.Requests(typical.Receipt, func(d *v1alpha1.Derivation) int64 { return d.Target })
	wanted := fitSteadily(s, goal.Requests(typical.Receipt, func(d *v1alpha1.Derivation) int64 { return d.Uncapped }), typical).Sizes
	s.KeepRaisedLimits(wanted, typical.Present, s.State.ManualRaises)
	if needed := neededInPools(s); len(needed) > 0 {
		for _, sizes := range []*v1alpha1.Sizes{&wanted, &target, &next.Sizes} {
			*sizes = sparse.Largest(*sizes, sparse.Pick(needed, *sizes))
		}
	}
	maps.DeleteFunc(wanted, func(name string, _ v1alpha1.Size) bool {
		_, has := recommended[name]
		return !has && s.Floors().Of(name).Request == 0
	})
	keepUncontrolled(s, wanted)
	advised := advice.Of(s, wanted, advice.Options{})

	containers := make([]v1alpha1.ContainerSizes, len(names))
	for i, name := range names {
		c := v1alpha1.ContainerSizes{Name: name, Template: s.State.Template[name], Current: current[name]}
		for _, r := range size.Resources {
			if !s.Settings.Controls(name, r) {
				c.Uncontrolled = r
			}
		}
		if pod := s.Pods.First(func(pod *plan.Pod) bool { return putOff(pod, name) }); pod != nil {
			c.Pending = new(pod.SpecResources[name])
		}
		if _, has := wanted[name]; has {
			c.Next, c.Target, c.Adjustments = new(next.Sizes[name]), new(target[name]), next.Adjustments[name]
			c.Suggested, c.Held = new(advised.To[name]), advised.HeldIn(name)
		}
		containers[i] = c
	}
	return containers, advised.Savings
}

// keepUncontrolled suggests the template's own values for what the policy leaves alone, whatever the pods have.
func keepUncontrolled(s *goal.Scope, wanted v1alpha1.Sizes) {
	for name, r := range sparse.Values(wanted) {
		if !s.Settings.Controls(name, r) {
			wanted[name] = wanted[name].With(r, 0, 0)
		}
	}
}

// neededInPools returns the most that any of a divided workload's pools wants in the template.
// Usage over all its pods can be less, as where they are averaged.
func neededInPools(s *goal.Scope) (needed v1alpha1.Sizes) {
	for _, pool := range s.Pools {
		if pool.Status != nil && len(pool.Pods) > 0 {
			needed = sparse.Largest(needed, advice.Stored(pool.Status.Containers, nil))
		}
	}
	return needed
}

// unboosted returns the size that a pod really has, less a boost that will end.
func unboosted(pod *plan.Pod) v1alpha1.Sizes {
	if pod.Boost != nil && !pod.Boost.Ended && sparse.ContainsAll(pod.StatusResources, pod.Boost.To) {
		return sparse.Overlay(pod.StatusResources, pod.Boost.From)
	}
	return pod.StatusResources
}

// putOff reports whether the kubelet has answered a container's resize, and not applied it.
func putOff(pod *plan.Pod, name string) bool {
	answer, _ := pod.Answer()
	return answer != workload.Applied && answer != workload.InProgress && pod.SpecResources[name] != pod.StatusResources[name]
}
