package v1alpha1

// Keys that the agent sets on a pod at its creation.
const (
	// AnnotationInitialSizing is "applied" on a pod that was sized.
	AnnotationInitialSizing = "attune.io/initial-sizing"
	// AnnotationInitialSize holds that pod's sizes before and after, as JSON.
	AnnotationInitialSize = "attune.io/initial-size"
	// AnnotationInitialSizingSkipped says why a pod was not sized, as "Reason: message".
	AnnotationInitialSizingSkipped = "attune.io/initial-sizing-skipped"
)

// ReasonAlreadySized is why a new pod that has the wanted size is left as it is.
const ReasonAlreadySized Reason = "AlreadySized"
