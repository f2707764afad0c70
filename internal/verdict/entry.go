package verdict

import "attune.io/attune/pkg/api/v1alpha1"

// DegradedReverts of a workload's last five changes make its policy Degraded.
const DegradedReverts = 3

// Entry says how a reason is treated and reported. The zero value suits most gates.
type Entry struct {
	// Queues is set if a wait for this reason only puts a pod in line. Such a pod
	// keeps a change open.
	Queues bool
	// Routine is set for a hold that is part of everyday work. The timeline leaves it out.
	Routine bool
	// Deliberate is set for a block that someone chose. Doctor warns, and does not fail.
	Deliberate bool
	// Fault is set if something broke. The policy lists it in workloadErrors.
	Fault bool
	// FromMemory is set if only the running agent can know it, so the plugin cannot recompute it.
	FromMemory bool
	Event      EventRule
	// EventReason, if set, is a broader reason that the event has in this one's place.
	EventReason v1alpha1.Reason
	Condition   ConditionRule
	// Rank orders the reasons of one ConditionRule. The lowest is shown.
	Rank  int
	Check Check
	// Counter is the metric that counts the reason, and Label its label there.
	Counter Counter
	Label   string
}

// EventRule says when a new verdict is published as an event.
type EventRule int

// The event rules.
const (
	EventUnlessWait EventRule = iota // a warning, unless the verdict ends by itself
	EventNever                       // the policy's owner asked for it, or expects it
	EventAlways                      // a warning, even for a wait
	EventPerPolicy                   // as EventAlways, in one series for all of a policy's workloads
	EventNormal                      // as EventAlways, but not a warning
)

// ConditionRule says which of a policy's conditions shows a verdict.
type ConditionRule int

// The condition rules.
const (
	InResizeBlocked       ConditionRule = iota // if it blocks, and nothing more pressing does
	LeadsResizeBlocked                         // whatever its effect, and in any mode
	InTemplatePersistence                      // whatever its effect
	ShownElsewhere                             // the spec, or a condition built from other facts, shows it
)

// Check is the id of the doctor check that reports a verdict.
type Check string

// The checks that report verdicts.
const (
	CheckOther          Check = ""     // the catch-all, "verdicts"
	NoCheck             Check = "none" // the policy asks for it, or doctor finds the cause itself
	CheckFrozen         Check = "frozen"
	CheckStartupBoost   Check = "startup-boost"
	CheckOOMBump        Check = "oom-bump"
	CheckPodsDeferred   Check = "pods-deferred"
	CheckPodsInfeasible Check = "pods-infeasible"
	CheckHarm           Check = "harm"
	CheckEditWar        Check = "edit-war"
	CheckManualRaises   Check = "manual-raises"
	CheckSynced         Check = "synced"
	CheckTemplateWrites Check = "template-writes"
	CheckRollouts       Check = "rollouts"
	CheckNewPods        Check = "new-pods"
	CheckPools          Check = "node-pools"
	CheckHPATargets     Check = "hpa-targets"
)

// Counter names one of the agent's metrics. Zero is none.
type Counter int

// The counters.
const (
	CountCapacitySkips Counter = iota + 1
	CountScheduleSkips
	CountInfeasibleSkips
	CountBudgetSkips
	CountOOMBumps
	CountEvictions
	CountReverts
	CountErrors
	CountLimitDecreases
)

// Lookup returns a reason's entry, or the zero one for a reason from another version.
func Lookup(reason v1alpha1.Reason) Entry { return catalogue[reason] }

// Reasons lists the catalogue's reasons, in no order.
func Reasons() (all []string) {
	for reason := range catalogue {
		all = append(all, string(reason))
	}
	return all
}

// declare adds a reason to the catalogue while the package is initialized.
func declare(reason v1alpha1.Reason, entry Entry) v1alpha1.Reason {
	catalogue[reason] = entry
	return reason
}
