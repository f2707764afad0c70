package v1alpha1

// Keys that people set.
const (
	// AnnotationSkip, set to "true" on a workload, opts it out.
	AnnotationSkip = "attune.io/skip"
	// LabelWorkload, on pods, makes those of a namespace that share its value one workload.
	LabelWorkload = "attune.io/workload"
	// AnnotationFreeze, set to "true" on a namespace, stops new changes in it.
	AnnotationFreeze = "attune.io/freeze"
	// AnnotationFrozenWithAll holds a time, on the namespaces that "freeze -A" froze, so that
	// "unfreeze -A" lifts no other freeze. On a cluster policy, it freezes the namespaces made after that time.
	AnnotationFrozenWithAll = "attune.io/frozen-with-all"
	// AnnotationAutoTune, set to "true" on an HPA, lets the agent retune its targets.
	// "false" keeps it from that, and "ignore" lets it resize and leave the targets alone.
	AnnotationAutoTune = "attune.io/auto-tune"
	// LabelInitialSizing, set to "disabled" on a namespace, keeps its new pods from being
	// sized. A namespace named kube-* needs the value "enabled".
	LabelInitialSizing = "attune.io/initial-sizing"
	// AnnotationSuppressWarnings lists, on a policy, the event reasons to mute.
	AnnotationSuppressWarnings = "attune.io/suppress-warnings"
)

// Prefixes of the annotations through which an AttunePolicy asks for one workload what
// its AttuneRequest can. The record's name completes the key.
const (
	// AnnotationPrefixPromote holds the number of the canary change to promote, then "@"
	// and the record's UID.
	AnnotationPrefixPromote = "promote.attune.io/"
	// AnnotationPrefixUndo holds "previous" or "template", then "@" and a time.
	// The size is held until the annotation is removed, or a later resume.
	AnnotationPrefixUndo = "undo.attune.io/"
	// AnnotationPrefixResume holds a time. Edit wars and reverts before it are forgotten.
	// With ResumeHarmed before the time, the sizes that did harm may be tried again too.
	AnnotationPrefixResume = "resume.attune.io/"
	ResumeHarmed           = "harmed@"
)

// Keys that the agent sets.
const (
	// LabelTracked is "true" on a pod from before its resize until it passes observation.
	LabelTracked = "attune.io/tracked"
	// AnnotationPolicy names a tracked pod's policy.
	AnnotationPolicy = "attune.io/policy"
	// AnnotationResizedAt is when a tracked pod's resize was sent.
	AnnotationResizedAt = "attune.io/resized-at"
	// AnnotationResizeApplyPending is "true" on a pod whose resize the kubelet has
	// left unfinished for a whole observation period.
	AnnotationResizeApplyPending = "attune.io/resize-apply-pending"
	// AnnotationTrial holds a pod's latest change, as JSON.
	AnnotationTrial = "attune.io/trial"
	// AnnotationStartupBoostAt is when a pod's latest boost began.
	AnnotationStartupBoostAt = "attune.io/startup-boost-at"
	// AnnotationStartupBoost holds a pod's latest boost, as JSON.
	AnnotationStartupBoost = "attune.io/startup-boost"
	// AnnotationPrefixOOMBump, with a container's name, describes its memory floor.
	AnnotationPrefixOOMBump = "attune.io/oom-bump."
	// AnnotationOriginalSize holds, as JSON on a workload whose template the agent has
	// written, what its owner gave each container.
	AnnotationOriginalSize = "attune.io/original-size"
	// AnnotationCreatedSize holds, as JSON on a resized pod whose workload has no template
	// to read, what its owner gave each container.
	AnnotationCreatedSize = "attune.io/created-size"
	// AnnotationHarmedSizes holds, as JSON on a pod, a copy of the record's harmed sizes.
	AnnotationHarmedSizes = "attune.io/harmed-sizes"
	// AnnotationManualRaises holds, as JSON on a pod, what another writer has raised there.
	AnnotationManualRaises = "attune.io/manual-raises"
	// AnnotationSurge holds, as JSON on a pod that is out of its ReplicaSet while its
	// replacement starts, what is needed to hand it back.
	AnnotationSurge = "attune.io/surge"
	// Finalizer is on the policies and records that v0.1.0 stored. The agent removes it.
	Finalizer = "attune.io/cleanup"
)
