// Package change holds the life of a workload's change. Its table is the only
// writer of the open change, the revert, the accepted size and the cooldown.
package change

import (
	"fmt"
	"slices"

	"attune.io/attune/internal/plan"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Phase is where a workload stands. It follows from the stored state.
type Phase string

// The phases.
const (
	Idle Phase = "Idle"
	// Canary is an open change that only its cohort may have.
	Canary Phase = "Canary"
	// Spreading is an open change that all pods may have.
	Spreading Phase = "Spreading"
	Reverting Phase = "Reverting"
)

// PhaseOf returns the phase of a state.
func PhaseOf(state *v1alpha1.State) Phase {
	switch open := state.Open; {
	case open == nil && state.Revert == nil:
		return Idle
	case open == nil:
		return Reverting
	case open.Canary != nil && !open.Canary.Promoted:
		return Canary
	default:
		return Spreading
	}
}

// Event is what moves a workload to another phase, or changes its accepted size or its cooldown.
type Event string

// The events. The table explains each.
const (
	Opened         Event = "Opened"
	CanaryOpened   Event = "CanaryOpened"
	Promoted       Event = "Promoted"
	Passed         Event = "Passed"
	CutShort       Event = "CutShort"
	Harmed         Event = "Harmed"
	Reverted       Event = "Reverted"
	PutBack        Event = "PutBack"
	Adopted        Event = "Adopted"
	Chosen         Event = "Chosen"
	Released       Event = "Released"
	Raised         Event = "Raised"
	CooldownCaused Event = "CooldownCaused"
)

var (
	open     = []Phase{Canary, Spreading}
	anyPhase = []Phase{Idle, Canary, Spreading, Reverting}
)

// unchanged, in place of a phase, leaves it as it is.
const unchanged Phase = ""

var transitions = map[Event]struct {
	from []Phase
	to   Phase
}{
	Opened:       {[]Phase{Idle}, Spreading},
	CanaryOpened: {[]Phase{Idle}, Canary},
	Promoted:     {[]Phase{Canary}, Spreading},
	Passed:       {[]Phase{Spreading}, Idle},
	// It was superseded, undone, or could reach no pod.
	CutShort: {open, Idle},
	// In Idle, the accepted size did the harm.
	Harmed:   {[]Phase{Idle, Canary, Spreading}, Reverting},
	Reverted: {[]Phase{Reverting}, Idle},
	// A harmed resource goes back to its original size.
	PutBack: {anyPhase, Reverting},
	// A size that the pods have already becomes the accepted one.
	Adopted: {[]Phase{Idle, Reverting}, unchanged},
	// A person chose the accepted size, by an undo or an edit of the template.
	Chosen: {[]Phase{Idle, Reverting}, unchanged},
	// The policy no longer keeps pods at the accepted size.
	Released: {anyPhase, unchanged},
	Raised:   {anyPhase, unchanged},
	// Something other than a change's start or revert calls for a cooldown.
	CooldownCaused: {anyPhase, unchanged},
}

// Machine changes a draft's state by the table.
type Machine struct {
	d *plan.Draft
	// manages reports whether the policy sizes a container.
	manages func(container string) bool
}

// maxID keeps an edited annotation from overflowing the numbering.
const maxID = 1 << 40

// New returns the machine of one pass.
func New(d *plan.Draft, manages func(container string) bool) *Machine {
	for _, pod := range d.Pods {
		// A record that was deleted and made again must not reuse a number.
		if pod.Trial != nil {
			d.State.LastID = max(d.State.LastID, min(pod.Trial.Change, maxID))
		}
	}
	return &Machine{d: d, manages: manages}
}

// NextID returns a number that no change or row of the history has had.
func (m *Machine) NextID() int64 {
	m.KeepNumbers()
	m.d.State.LastID++
	return m.d.State.LastID
}

// fire runs an event's effect if the table allows the event, and checks where it led.
func (m *Machine) fire(event Event, effect func(*v1alpha1.State, *plan.Result)) (out plan.Result) {
	from, transition := PhaseOf(m.d.State), transitions[event]
	if !slices.Contains(transition.from, from) {
		return plan.Result{Errors: []error{fmt.Errorf("a workload in phase %s cannot take the event %s", from, event)}}
	}
	effect(m.d.State, &out)
	if to := PhaseOf(m.d.State); to != transition.to && (transition.to != unchanged || to != from) {
		out.Errors = append(out.Errors, fmt.Errorf("the event %s took a workload from phase %s to %s", event, from, to))
	}
	return out
}
