package v1alpha1

// The types of a policy's conditions. Ready is always present; each of the
// others only where it has something to say.
const (
	ConditionReady               = "Ready"
	ConditionResizing            = "Resizing"
	ConditionDegraded            = "Degraded"
	ConditionScheduleBlocked     = "ScheduleBlocked"
	ConditionResizeBlocked       = "ResizeBlocked"
	ConditionSafetyObservation   = "SafetyObservation"
	ConditionTemplatePersistence = "TemplatePersistence"
	ConditionGitOpsPullRequest   = "GitOpsPullRequest"
	ConditionSynced              = "Synced"
	ConditionCredentialsExposed  = "CredentialsExposed"
)

// ConditionServing is a cluster policy's, and says what Ready says of any other. Its own Ready is
// absent while it waits, since a False one would hold up `helm install --wait`.
const ConditionServing = "Serving"

// Reasons of the Ready condition. It is True with the first two.
const (
	ReadyMonitoring              = "Monitoring"
	ReadySeriesCapped            = "PrometheusSeriesCapped"
	ReadyInsufficientData        = "InsufficientData"
	ReadyMetricsUnavailable      = "MetricsUnavailable"
	ReadyAmbiguousMetrics        = "AmbiguousMetrics"
	ReadyInvalidConfig           = "InvalidConfig"
	ReadyPermissionMissing       = "PermissionMissing"
	ReadyPaused                  = "Paused"
	ReadyNoWorkloadsFound        = "NoWorkloadsFound"
	ReadyWorkloadDiscoveryFailed = "WorkloadDiscoveryFailed"
	ReadyWorkloadCRDMissing      = "WorkloadCRDMissing"
	ReadyPolicyConflict          = "PolicyConflict"
	ReadyConflictCheckFailed     = "ConflictCheckFailed"
	ReadyDeleting                = "Deleting"
)

// Reasons of the Resizing condition. It is True with the first.
const (
	ResizingInProgress     = "InProgress"
	ResizingCooldownActive = "CooldownActive"
	ResizingIdle           = "Idle"
)

// DegradedHighRevertRate means that three of a workload's last five changes
// were reverted.
const DegradedHighRevertRate = "HighRevertRate"

// ExposedInClear means that a policy or its defaults hold a credential that
// belongs in a Secret.
const ExposedInClear = "StoredInClear"

// Reasons of the ScheduleBlocked condition. It is True with the first.
const (
	ScheduleOutsideWindow = "OutsideWindow"
	ScheduleInsideWindow  = "InsideWindow"
)

// Reasons of the SafetyObservation condition, most pressing first.
const (
	ObservationIncomplete     = "Incomplete"
	ObservationRestorePending = "RestorePending"
	ObservationEvaluating     = "Evaluating"
	ObservationObserving      = "Observing"
)

// CanaryPhase is how far a canary change has come.
type CanaryPhase string

// The phases of a canary.
const (
	CanaryInProgress  CanaryPhase = "CanaryInProgress"
	CanaryFullRollout CanaryPhase = "FullRollout"
)
