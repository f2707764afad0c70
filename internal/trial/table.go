package trial

import (
	"fmt"
	"slices"
)

// Phase is how far a pod's change has come.
type Phase string

// The phases. The first four are active, and the rest are ends.
const (
	// Applying lasts from the intent until the status shows the size.
	Applying  Phase = "Applying"
	Observing Phase = "Observing"
	Reverting Phase = "Reverting"
	// Withdrawing takes a size that was never applied out of the spec.
	Withdrawing Phase = "Withdrawing"

	Passed     Phase = "Passed"
	Reverted   Phase = "Reverted"
	Infeasible Phase = "Infeasible"
	// Overridden means that another writer resized the pod meanwhile.
	Overridden Phase = "Overridden"
	// Abandoned means that the change was dropped with nothing learned.
	Abandoned Phase = "Abandoned"
)

// Event is what moves a trial to another phase.
type Event string

// The events. The table explains each.
const (
	SizeChosen      Event = "SizeChosen"
	CreatedAtSize   Event = "CreatedAtSize"
	SizeApplied     Event = "SizeApplied"
	SizeBumped      Event = "SizeBumped"
	NoHarmFound     Event = "NoHarmFound"
	LateHarmFound   Event = "LateHarmFound"
	RevertChosen    Event = "RevertChosen"
	PutBackChosen   Event = "PutBackChosen"
	RevertApplied   Event = "RevertApplied"
	RevertNeedless  Event = "RevertNeedless"
	WithdrawChosen  Event = "WithdrawChosen"
	RefusalRemoved  Event = "RefusalRemoved"
	UnwantedRemoved Event = "UnwantedRemoved"
	ResizedByOther  Event = "ResizedByOther"
	RunSucceeded    Event = "RunSucceeded"
	RunHarmed       Event = "RunHarmed"
	RunEnded        Event = "RunEnded"
)

var (
	fresh  = []Phase{""}
	active = []Phase{Applying, Observing, Reverting, Withdrawing}
)

var transitions = map[Event]struct {
	from []Phase
	to   Phase
}{
	SizeChosen: {fresh, Applying},
	// Admission or the template gave the pod its size.
	CreatedAtSize: {fresh, Observing},
	SizeApplied:   {[]Phase{Applying}, Observing},
	// An OOM bump joins the trial, which is then observed again.
	SizeBumped:    {[]Phase{Observing, Passed}, Applying},
	NoHarmFound:   {[]Phase{Observing}, Passed},
	LateHarmFound: {[]Phase{Passed}, Observing},

	RevertChosen: {[]Phase{Applying, Observing, Passed}, Reverting},
	// Harm sends a pod back to its original size, whatever gave it the one that it has.
	PutBackChosen: {fresh, Reverting},
	RevertApplied: {[]Phase{Reverting}, Reverted},
	// The harmful size had not been sent to this pod.
	RevertNeedless: {[]Phase{Reverting}, Abandoned},

	WithdrawChosen: {[]Phase{Applying, Reverting}, Withdrawing},
	// The spec no longer holds a size that the node refused, or that nobody wants.
	RefusalRemoved:  {[]Phase{Withdrawing}, Infeasible},
	UnwantedRemoved: {[]Phase{Withdrawing}, Abandoned},

	ResizedByOther: {active, Overridden},

	// The pod has finished, as a Job's does.
	RunSucceeded: {[]Phase{Applying, Observing}, Passed},
	RunHarmed:    {append([]Phase{Passed}, active...), Reverted},
	RunEnded:     {active, Abandoned},
}

// Advance is the only writer of a phase. It refuses an event that the table does
// not allow in the present one.
func (t *Trial) Advance(event Event) error {
	transition := transitions[event]
	if !slices.Contains(transition.from, t.Phase) {
		return fmt.Errorf("a trial in phase %q cannot take the event %s", t.Phase, event)
	}
	t.Phase = transition.to
	return nil
}

// Active reports whether the agent still has work to do on the pod.
func (t *Trial) Active() bool { return t != nil && slices.Contains(active, t.Phase) }
