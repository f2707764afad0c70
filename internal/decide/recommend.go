package decide

import (
	"fmt"
	"maps"
	"slices"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// recommend runs the chain, and fits its results to the workload.
func (p *pass) recommend() {
	if !p.acts() && p.state.Undo == "" {
		// Nothing keeps the pods at it, so it would soon describe none of them.
		p.state.Accepted = nil
	}
	before := p.status.Receipt
	typical := p.typicalDestination()
	typical.Present = p.baselineSizes(typical.Present)
	names := p.managed(typical.Present)

	p.status.Receipt = p.chooseReceipt(names, typical.Present)
	measured := p.templateDestination()
	typical.Evidence, typical.Target = measured.Evidence, measured.Target
	p.status.Progress = recommend.Progress(typical.Evidence, p.settings, names)
	if !derived(before) && derived(p.status.Receipt) {
		p.announce(v1alpha1.ReasonRecommendationsReady, "there is enough usage for a recommendation")
	}

	next := p.fitNext(typical)
	p.proposal = p.controlled(next.Sizes, p.results(nextOf))
	p.baseline = pick(typical.Present, p.proposal)
	p.describeContainers(names, typical, next)
}

// acts reports whether the policy lets the agent change sizes in any way.
func (p *pass) acts() bool {
	return p.resizes() || p.settings.Update.Type == v1alpha1.UpdateRecommend && p.sizesNewPods()
}

func (p *pass) resizes() bool {
	mode := p.settings.Update.Type
	return mode != v1alpha1.UpdateObserve && mode != v1alpha1.UpdateRecommend
}

// managed returns the containers that the policy sizes.
func (p *pass) managed(sizes v1alpha1.Sizes) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(sizes)), func(name string) bool { return !p.manages(name) })
}

func (p *pass) manages(name string) bool {
	_, excluded := p.settings.Excluded(name)
	return !excluded
}

// currentPods leaves out the pods of an old revision, unless there are no others.
func (p *pass) currentPods() []*pod {
	live := slices.Collect(p.livePods())
	if current := slices.DeleteFunc(slices.Clone(live), func(pod *pod) bool { return pod.Outdated != "" }); len(current) > 0 {
		return current
	}
	return live
}

// typicalDestination stands for all the pods. It has the newest one's
// containers, injected ones included, each at the largest size that any pod has.
func (p *pass) typicalDestination() shape.Destination {
	pods := p.currentPods()
	if len(pods) == 0 {
		return p.templateDestination()
	}
	newest := slices.MaxFunc(pods, func(a, b *pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	dest := p.destination(newest)
	dest.Present = largest(dest.Present, pods, (*pod).held)
	return dest
}

// largest returns, for each of the containers, the largest request among the
// pods with the limit that goes with it.
func largest(containers v1alpha1.Sizes, pods []*pod, of func(*pod) v1alpha1.Sizes) v1alpha1.Sizes {
	result := make(v1alpha1.Sizes, len(containers))
	for name := range containers {
		var most v1alpha1.Size
		for _, pod := range pods {
			s := of(pod)[name]
			for _, r := range size.Resources {
				if s.Request(r) > most.Request(r) || s.Request(r) == most.Request(r) && s.Limit(r) > most.Limit(r) {
					most = most.With(r, s.Request(r), s.Limit(r))
				}
			}
		}
		result[name] = most
	}
	return result
}

// baselineSizes returns the size that the step cap starts from.
func (p *pass) baselineSizes(present v1alpha1.Sizes) v1alpha1.Sizes {
	if accepted := p.state.Accepted; accepted != nil {
		present = overlay(present, accepted.Sizes)
	}
	if open := p.state.Open; open != nil {
		present = overlay(present, open.From)
	}
	return present
}

// chooseReceipt keeps the stored evidence for as long as the new would make no
// difference, so that a settled workload costs one write per cooldown.
func (p *pass) chooseReceipt(names []string, baseline v1alpha1.Sizes) *v1alpha1.Receipt {
	input := recommend.Input{Settings: p.settings}
	for _, name := range names {
		input.Containers = append(input.Containers, recommend.Container{
			Name: name, Baseline: baseline[name], OOMFloor: int64(p.floor(name).Request), Raised: p.raised(name),
		})
	}
	compute := func(evidence *v1alpha1.Evidence) *v1alpha1.Receipt {
		input.Evidence = evidence
		return new(recommend.Compute(input))
	}
	var kept *v1alpha1.Receipt
	if stored := p.status.Receipt; stored != nil {
		kept = compute(&stored.Evidence)
	}
	if p.Measured == nil {
		return kept
	}
	p.status.Measurement = p.Measured.Measurement
	switch {
	case p.Measured.State == v1alpha1.MeasurementAmbiguous:
		return nil
	case p.Measured.State == v1alpha1.MeasurementUnavailable && p.Measured.Evidence == nil:
		return kept
	case p.Measured.Evidence == nil:
		return nil
	}
	if fresh := compute(p.Measured.Evidence); kept == nil || p.worthStoring(kept, fresh, names) {
		return fresh
	}
	return kept
}

func (p *pass) worthStoring(kept, fresh *v1alpha1.Receipt, names []string) bool {
	was, is := &kept.Evidence, &fresh.Evidence
	progress := recommend.Progress(was, p.settings, names)
	switch {
	case is.Query.End.Sub(was.Query.End.Time).Abs() >= p.settings.Update.Cooldown,
		!sameQuestion(was.Query, is.Query),
		was.Partial != is.Partial, was.Capped != is.Capped, !slices.Equal(was.Warnings, is.Warnings),
		progress.Collected < progress.Required && progress != recommend.Progress(is, p.settings, names):
		return true
	}
	return !slices.EqualFunc(kept.Containers, fresh.Containers, func(a, b v1alpha1.ContainerReceipt) bool {
		return a.Name == b.Name && sameResult(a.CPU, b.CPU) && sameResult(a.Memory, b.Memory)
	}) || p.limitPeakRose(was, is)
}

func sameQuestion(a, b v1alpha1.Query) bool {
	return a.Backend == b.Backend && a.Address == b.Address && a.CPU == b.CPU && a.Memory == b.Memory &&
		a.StepSeconds == b.StepSeconds && a.End.Sub(a.Start.Time) == b.End.Sub(b.Start.Time)
}

func sameResult(a, b *v1alpha1.Derivation) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Next == b.Next && !far(a.Uncapped, b.Uncapped) && slices.Equal(a.Holds, b.Holds)
}

// limitPeakRose reports whether a controlled limit's floor has gone up.
func (p *pass) limitPeakRose(was, is *v1alpha1.Evidence) bool {
	for _, c := range is.Containers {
		for _, r := range size.Resources {
			now, before := recommend.UsageOf(is, c.Name, r), recommend.UsageOf(was, c.Name, r)
			if now != nil && before != nil && now.AnyPodPeak() > before.AnyPodPeak() && p.controlsLimit(c.Name, r) {
				return true
			}
		}
	}
	return false
}

func (p *pass) controlsLimit(name string, r size.Resource) bool {
	return p.settings.For(name).Of(r).ControlsLimit
}

func derived(receipt *v1alpha1.Receipt) bool {
	return receipt != nil && slices.ContainsFunc(receipt.Containers, func(c v1alpha1.ContainerReceipt) bool {
		return c.CPU != nil || c.Memory != nil
	})
}

func nextOf(d *v1alpha1.Derivation) int64     { return d.Next }
func targetOf(d *v1alpha1.Derivation) int64   { return d.Target }
func uncappedOf(d *v1alpha1.Derivation) int64 { return d.Uncapped }

// results returns one of the receipt's results as wanted requests.
func (p *pass) results(result func(*v1alpha1.Derivation) int64) v1alpha1.Sizes {
	want := v1alpha1.Sizes{}
	if p.status.Receipt == nil {
		return want
	}
	for _, c := range p.status.Receipt.Containers {
		if c.CPU != nil {
			set(want, c.Name, size.CPU, result(c.CPU), 0)
		}
		if c.Memory != nil {
			set(want, c.Name, size.Memory, result(c.Memory), 0)
		}
	}
	return want
}

// targets is results(targetOf), made once per receipt rather than once per pod.
func (p *pass) targets() v1alpha1.Sizes {
	if p.targetsOf != p.status.Receipt {
		p.targetSizes, p.targetsOf = p.results(targetOf), p.status.Receipt
	}
	return p.targetSizes
}

// controlled returns the values of sizes that the policy controls, for the
// resources in keys.
func (p *pass) controlled(sizes, keys v1alpha1.Sizes) v1alpha1.Sizes {
	result := v1alpha1.Sizes{}
	for name, r := range values(keys) {
		limit := sizes[name].Limit(r)
		if !p.controlsLimit(name, r) {
			limit = 0
		}
		set(result, name, r, sizes[name].Request(r), limit)
	}
	return result
}

// fitNext fits the next requests, leaving out those that were reverted before.
func (p *pass) fitNext(dest shape.Destination) shape.Fitted {
	fitted := p.fitSteadily(p.results(nextOf), dest)
	_, moved := changed(dest.Present, fitted.Sizes)
	for name, r := range values(moved) {
		was := dest.Present[name]
		rejection := p.rejected(name, r, was.Request(r), moved[name].Request(r))
		if rejection == nil {
			continue
		}
		fitted.Sizes[name] = fitted.Sizes[name].With(r, was.Request(r), was.Limit(r))
		message := fmt.Sprintf("A %s request of %s for container %s was reverted %d times (%s), so it is not tried again.",
			r, size.Format(r, rejection.Request), name, rejection.Count, rejection.Harm)
		p.note(nil, block(v1alpha1.ReasonSizeRejected, message,
			fmt.Sprintf("Raise %[1]s.overhead or %[1]s.minAllowed, or try again: %s", r, p.command("resume"))))
		if fitted.Adjustments == nil {
			fitted.Adjustments = map[string][]v1alpha1.Adjustment{}
		}
		fitted.Adjustments[name] = append(fitted.Adjustments[name],
			v1alpha1.Adjustment{Resource: r, Reason: v1alpha1.ReasonSizeRejected, Message: message})
	}
	return fitted
}

// fitSteadily applies the change filter to a limit whose request stays, so that
// a limit that follows the peak does not cause a resize whenever that moves.
func (p *pass) fitSteadily(want v1alpha1.Sizes, dest shape.Destination) shape.Fitted {
	fitted := shape.Fit(want, dest)
	steady := v1alpha1.Sizes{}
	for name, r := range values(want) {
		was, is := dest.Present[name], fitted.Sizes[name]
		if was.Request(r) == is.Request(r) && was.Limit(r) != is.Limit(r) && !far(was.Limit(r), is.Limit(r)) {
			set(steady, name, r, 0, was.Limit(r))
		}
	}
	if len(steady) > 0 {
		fitted = shape.Fit(overlay(want, steady), dest)
	}
	fitted.Sizes = p.floored(fitted.Sizes, dest)
	return fitted
}

// describeContainers fills in the sizes that reports show.
func (p *pass) describeContainers(names []string, typical shape.Destination, next shape.Fitted) {
	current := typical.Present
	if pods := p.currentPods(); len(pods) > 0 {
		current = largest(current, pods, func(pod *pod) v1alpha1.Sizes { return pod.Actual })
	} else {
		current = p.state.Template
	}
	offline := typical
	offline.Live = false
	target := shape.Fit(p.targets(), offline).Sizes
	suggested := p.fitSteadily(p.results(uncappedOf), offline).Sizes
	recommended := p.results(nextOf)

	p.status.Containers = make([]v1alpha1.ContainerSizes, len(names))
	for i, name := range names {
		c := v1alpha1.ContainerSizes{Name: name, Template: p.state.Template[name], Current: current[name], Pending: p.pendingSize(name)}
		if _, has := recommended[name]; has || p.floor(name).Request > 0 {
			c.Next, c.Target, c.Suggested = new(next.Sizes[name]), new(target[name]), new(suggested[name])
			c.Adjustments = next.Adjustments[name]
		}
		p.status.Containers[i] = c
	}
	p.status.Savings = p.savings(p.controlled(suggested, recommended))
}

func (p *pass) pendingSize(name string) *v1alpha1.Size {
	for pod := range p.livePods() {
		if answer, _ := pod.Answer(); answer != workload.Applied && answer != workload.InProgress && pod.Asked[name] != pod.Actual[name] {
			return new(pod.Asked[name])
		}
	}
	return nil
}
