package decide

import (
	"fmt"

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
	// A size that only goes to the template is not bound by what a resize can do.
	typical.Live = typical.Live && (p.resizes() || !p.persistsEarly())
	names := p.managed(typical.Present)

	p.status.Receipt = p.chooseReceipt(names, typical.Present)
	measured := p.templateDestination()
	typical.Evidence, typical.Target = measured.Evidence, measured.Target
	p.status.Progress = recommend.Progress(typical.Evidence, p.settings, names)
	if !derived(before) && derived(p.status.Receipt) {
		p.announce(v1alpha1.ReasonRecommendationsReady, "there is enough usage for a recommendation")
	}

	next := p.keepHeldRequests(p.fitNext(typical), typical.Present)
	p.proposal = p.controlled(next.Sizes, p.results(nextOf))
	p.baseline = pick(typical.Present, p.proposal)
	p.describeContainers(names, typical, next)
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
		current = largest(current, pods, (*pod).unboosted)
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
