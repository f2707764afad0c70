package gate

import "attune.io/attune/pkg/api/v1alpha1"

// cell says whether a gate guards an action. The zero value is a question that
// nobody answered, and fails a test.
type cell uint8

const (
	x cell = iota + 1 // the gate applies
	o                 // the action is exempt
)

type row [actionCount]cell

type workloadGate struct {
	guards row
	name   string
	check  func(*Judge, Action) []v1alpha1.Verdict
}

type podGate struct {
	guards row
	name   string
	check  func(*Judge, *write) []v1alpha1.Verdict
}

// The columns are Open, Resize, CatchUp, Revert, Undo, Bump, Boost, Evict,
// Persist and Admit. Verdicts come out in the order of the rows.
var workloadGates = []workloadGate{
	{row{x, x, x, o, x, x, x, x, x, x}, "valid settings", invalidSettings},
	{row{x, x, x, o, x, x, x, x, x, x}, "workload", workloadUnusable},
	{row{x, x, x, o, x, x, x, x, x, o}, "pod list", podsUnknown},
	{row{x, x, x, o, o, x, x, x, x, x}, "mode", modeForbids},
	{row{o, o, o, o, o, x, x, x, x, x}, "feature switch", featureOff},
	{row{x, x, x, o, o, x, x, x, x, x}, "paused", paused},
	{row{x, x, x, o, x, x, x, x, x, x}, "freeze", frozen},
	{row{x, x, x, o, x, x, x, o, o, o}, "resize API", resizeUnserved},
	{row{x, x, x, o, o, o, x, x, x, x}, "fresh data", dataUnusable},
	{row{x, x, x, o, o, o, o, x, x, x}, "enough data", tooLittleData},
	{row{o, o, o, o, o, o, o, o, o, x}, "confidence", lowConfidence},
	{row{x, x, x, o, x, x, x, x, x, x}, "VPA", activeVPA},
	{row{x, x, x, o, x, x, x, x, x, x}, "HPA list", hpasUnknown},
	{row{x, x, x, o, x, x, x, x, x, o}, "scaled to zero", scaledToZero},
	{row{x, x, x, o, x, o, o, x, x, o}, "rollout", rollingOut},
	{row{o, o, o, o, o, o, o, o, x, o}, "writable template", templateLocked},
	{row{x, x, x, o, o, o, o, o, o, o}, "cooldown", coolingDown},
	{row{x, x, x, o, o, o, o, x, x, o}, "schedule", outsideWindow},
	{row{x, x, x, o, o, o, o, o, o, o}, "HPA warning", sharedWithHPA},
}

var podGates = []podGate{
	{row{o, x, x, o, x, x, x, x, o, o}, "pod alive", podGone},
	{row{o, x, x, o, o, o, o, o, o, o}, "pod ready", podNotReady},
	{row{o, x, x, o, x, o, o, x, o, o}, "pod revision", podOutdated},
	{row{o, x, x, o, x, x, x, o, o, o}, "platform", platformUnsupported},
	{row{o, x, x, o, x, x, x, x, x, x}, "QoS class", qosChanges},
	{row{o, x, x, o, x, x, x, x, x, x}, "pod-level resources", envelopeBinds},
	{row{o, x, x, o, x, x, x, x, x, x}, "LimitRange", limitRangeBroken},
	{row{o, x, x, o, x, x, x, x, x, x}, "ResourceQuota", quotaExceeded},
	{row{o, x, x, o, x, x, x, o, o, o}, "own node", nodeCannotGive},
	{row{o, o, o, o, o, o, o, x, x, x}, "largest node", noNodeFits},
	{row{o, o, o, o, o, o, x, o, o, o}, "boost without restart", boostRestarts},
	{row{o, o, o, o, o, o, o, x, o, o}, "eviction", evictionForbidden},
	{row{o, x, x, o, x, x, o, x, o, o}, "disruption", disrupts},
	{row{o, x, x, o, o, x, x, o, o, o}, "budget", overBudget},
	{row{o, x, x, o, o, o, o, o, o, o}, "one shot", shotTaken},
	{row{o, x, x, o, x, o, x, o, o, o}, "concurrency", tooManyAtOnce},
}
