package verdict

import "attune.io/attune/pkg/api/v1alpha1"

// ReasonResizeSkipped is the reason of the event for any gate that holds one pod.
const ReasonResizeSkipped v1alpha1.Reason = "ResizeSkipped"

// Reasons that the API package does not export. A new reason is one more line here.
var (
	ReasonNeedsNewPod          = declare("NeedsNewPod", Entry{Check: NoCheck})
	ReasonUndoUnderWay         = declare("UndoUnderWay", Entry{Event: EventNever, Check: NoCheck})
	ReasonRequestUnavailable   = declare("RequestUnavailable", Entry{})
	ReasonExportFailed         = declare("ExportFailed", Entry{})
	ReasonHarmed               = declare("Harmed", Entry{Check: CheckHarm})
	ReasonReplacing            = declare("Replacing", Entry{Routine: true, Event: EventNever, Check: NoCheck})
	ReasonReplaced             = declare("Replaced", Entry{})
	ReasonReplacementFailed    = declare("ReplacementFailed", Entry{Event: EventAlways})
	ReasonCannotSurge          = declare("CannotSurge", Entry{})
	ReasonHeldAfterHarm        = declare("HeldAfterHarm", Entry{Deliberate: true, Event: EventNever, Check: NoCheck})
	ReasonIneffectiveSetting   = declare("IneffectiveSetting", Entry{})
	ReasonSizeUnproven         = declare("SizeUnproven", Entry{})
	ReasonNotMeasurable        = declare("NotMeasurable", Entry{Event: EventNever, Condition: ShownElsewhere, Check: NoCheck})
	ReasonNotRevertible        = declare("NotRevertible", Entry{})
	ReasonSizedPodsRefused     = declare("SizedPodsRefused", Entry{})
	ReasonRolloutStalled       = declare("RolloutStalled", Entry{Check: CheckRollouts})
	ReasonRolloutStopsAllPods  = declare("RolloutStopsAllPods", Entry{Condition: InTemplatePersistence, Rank: 8, Check: CheckTemplateWrites})
	ReasonTemplateForbidden    = declare("TemplateForbidden", Entry{FromMemory: true, Condition: InTemplatePersistence, Rank: 9, Check: NoCheck})
	ReasonTemplateRestored     = declare("TemplateRestored", Entry{Condition: InTemplatePersistence, Rank: 7, Check: CheckTemplateWrites})
	ReasonRecordTooLarge       = declare("RecordTooLarge", Entry{})
	ReasonLimitNeedsStart      = declare("LimitNeedsStart", Entry{})
	ReasonLimitHeld            = declare("LimitHeld", Entry{})
	ReasonEqualMemoryKept      = declare("EqualMemoryKept", Entry{})
	ReasonAgentSilent          = declare("AgentSilent", Entry{})
	ReasonKindNotResized       = declare("KindNotResized", Entry{Routine: true, Event: EventNever, Condition: ShownElsewhere, Check: NoCheck})
	ReasonUnevenPods           = declare("UnevenPods", Entry{})
	ReasonServedByCopy         = declare("ServedByCopy", Entry{})
	ReasonOutsidePolicy        = declare("OutsidePolicy", Entry{})
	ReasonHPATargetFixed       = declare("HPATargetFixed", Entry{})
	ReasonAwaitingRollout      = declare("AwaitingRollout", Entry{Event: EventNormal, Check: CheckNewPods})
	ReasonRequestsWithdrawn    = declare("RequestsWithdrawn", Entry{})
	ReasonStillStarting        = declare("StillStarting", Entry{Event: EventNever, Check: NoCheck})
	ReasonUnwatched            = declare("Unwatched", Entry{})
	ReasonStaysBurstable       = declare("StaysBurstable", Entry{Check: CheckNewPods})
	ReasonOneSize              = declare("OneSize", Entry{Check: CheckPools})
	ReasonPoolUnrecorded       = declare("PoolUnrecorded", Entry{Fault: true, FromMemory: true, Check: CheckPools})
	ReasonPoolNeedsMore        = declare("PoolNeedsMore", Entry{})
	ReasonWholeCoresKept       = declare("WholeCoresKept", Entry{})
	ReasonRequestInEnvironment = declare("RequestInEnvironment", Entry{})
)

var catalogue = map[v1alpha1.Reason]Entry{
	// Gates on a workload.
	v1alpha1.ReasonInvalidConfig:                {Event: EventPerPolicy, Condition: ShownElsewhere, Check: NoCheck},
	v1alpha1.ReasonOrphaned:                     {Deliberate: true, Event: EventNever, Condition: ShownElsewhere, Check: NoCheck},
	v1alpha1.ReasonModeDoesNotResize:            {Routine: true, Event: EventNever, Condition: ShownElsewhere, Check: NoCheck},
	v1alpha1.ReasonFeatureOff:                   {Routine: true, Event: EventNever, Condition: ShownElsewhere, Check: NoCheck},
	v1alpha1.ReasonPaused:                       {Event: EventNever, Condition: ShownElsewhere, Check: NoCheck},
	v1alpha1.ReasonWorkloadUnavailable:          {Fault: true},
	v1alpha1.ReasonWorkloadSkipped:              {Deliberate: true, Event: EventNever, Condition: ShownElsewhere},
	v1alpha1.ReasonPodListUnavailable:           {Fault: true, Event: EventPerPolicy},
	v1alpha1.ReasonResizeUnsupported:            {Event: EventPerPolicy},
	v1alpha1.ReasonNamespaceFrozen:              {Deliberate: true, Event: EventPerPolicy, Condition: LeadsResizeBlocked, Rank: 1, Check: CheckFrozen},
	v1alpha1.ReasonInsufficientData:             {Routine: true, Event: EventNever, Condition: ShownElsewhere, Check: NoCheck},
	v1alpha1.ReasonLowConfidence:                {Routine: true, Event: EventNever},
	v1alpha1.ReasonMetricsUnavailable:           {Event: EventPerPolicy, Condition: ShownElsewhere, Check: NoCheck},
	v1alpha1.ReasonStaleRecommendation:          {Event: EventAlways, Check: NoCheck},
	v1alpha1.ReasonAmbiguousMetrics:             {Condition: ShownElsewhere, Check: NoCheck},
	v1alpha1.ReasonCooldownActive:               {Routine: true, Queues: true, Condition: ShownElsewhere},
	v1alpha1.ReasonManualRaiseHeld:              {Event: EventNormal, Check: CheckManualRaises},
	v1alpha1.ReasonOutsideWindow:                {Condition: ShownElsewhere, Counter: CountScheduleSkips},
	v1alpha1.ReasonDecreaseQueued:               {Queues: true, Check: NoCheck},
	v1alpha1.ReasonDecreasesStopped:             {Queues: true, Event: EventPerPolicy, Condition: LeadsResizeBlocked, Rank: 4, Check: NoCheck},
	v1alpha1.ReasonRolloutInProgress:            {Routine: true, Event: EventNormal},
	v1alpha1.ReasonDaemonSetRevisionUnavailable: {Fault: true, Event: EventAlways},
	v1alpha1.ReasonScaledToZero:                 {Deliberate: true, Event: EventNever},
	v1alpha1.ReasonHPAConflict:                  {Deliberate: true, Check: CheckHPATargets},
	v1alpha1.ReasonHPAListUnavailable:           {Event: EventPerPolicy, Condition: LeadsResizeBlocked, Rank: 2, Counter: CountErrors, Label: "list_hpas"},
	v1alpha1.ReasonVPAConflict:                  {},
	v1alpha1.ReasonVPAListUnavailable:           {Event: EventPerPolicy, Condition: LeadsResizeBlocked, Rank: 3, Counter: CountErrors, Label: "list_vpas"},
	v1alpha1.ReasonTemplateWorkloadRef:          {Deliberate: true, Condition: InTemplatePersistence, Rank: 3, Check: CheckTemplateWrites},
	v1alpha1.ReasonWorkloadRefUnread:            {Fault: true, Condition: InTemplatePersistence, Rank: 1, Check: CheckTemplateWrites},
	v1alpha1.ReasonTemplateOwned:                {Condition: InTemplatePersistence, Rank: 4, Check: CheckTemplateWrites},
	v1alpha1.ReasonTemplateImmutable:            {Condition: InTemplatePersistence, Rank: 5, Check: CheckTemplateWrites},

	// Gates on a pod or a template.
	v1alpha1.ReasonPodNotReady:           {Routine: true, Event: EventAlways, EventReason: ReasonResizeSkipped},
	v1alpha1.ReasonPodNotRunning:         {Routine: true, Event: EventAlways, EventReason: ReasonResizeSkipped},
	v1alpha1.ReasonPodTerminating:        {Routine: true, Event: EventAlways, EventReason: ReasonResizeSkipped},
	v1alpha1.ReasonPlatformUnsupported:   {Event: EventAlways, EventReason: ReasonResizeSkipped},
	v1alpha1.ReasonQoSClassChange:        {Event: EventAlways, EventReason: ReasonResizeSkipped},
	v1alpha1.ReasonEnvelopeConstraint:    {Event: EventAlways, EventReason: ReasonResizeSkipped},
	v1alpha1.ReasonLimitRangeViolated:    {Event: EventAlways, EventReason: ReasonResizeSkipped},
	v1alpha1.ReasonQuotaExceeded:         {Event: EventAlways, EventReason: ReasonResizeSkipped},
	v1alpha1.ReasonQuotaListUnavailable:  {Event: EventAlways, EventReason: ReasonResizeSkipped},
	v1alpha1.ReasonNodeUnavailable:       {Event: EventAlways, EventReason: ReasonResizeSkipped, Counter: CountCapacitySkips, Label: "unavailable"},
	v1alpha1.ReasonNodeAllocatable:       {Event: EventAlways, EventReason: ReasonResizeSkipped, Counter: CountCapacitySkips, Label: "allocatable"},
	v1alpha1.ReasonNodeNeighbors:         {Event: EventAlways, EventReason: ReasonResizeSkipped, Counter: CountCapacitySkips, Label: "neighbors"},
	v1alpha1.ReasonNodePressure:          {Event: EventAlways, EventReason: ReasonResizeSkipped, Counter: CountCapacitySkips, Label: "pressure"},
	v1alpha1.ReasonBudgetExhausted:       {Queues: true, FromMemory: true, Event: EventAlways, Counter: CountBudgetSkips},
	v1alpha1.ReasonIncreaseExceedsBudget: {},
	v1alpha1.ReasonConcurrencyLimit:      {Routine: true, Queues: true},
	v1alpha1.ReasonOneAtATime:            {Routine: true, Queues: true},
	v1alpha1.ReasonDisruptionBudget:      {Queues: true},
	v1alpha1.ReasonPDBListUnavailable:    {},
	v1alpha1.ReasonRestartRequired:       {Check: CheckStartupBoost},
	v1alpha1.ReasonLastReplica:           {Event: EventAlways, EventReason: v1alpha1.ReasonEvictionBlocked, Counter: CountEvictions, Label: "last_replica"},
	v1alpha1.ReasonDoNotDisrupt:          {Deliberate: true},
	ReasonResizeSkipped:                  {},

	// Adjustments of a size.
	v1alpha1.ReasonRequestClamped:        {},
	v1alpha1.ReasonRequestMissing:        {Deliberate: true, Check: CheckNewPods},
	v1alpha1.ReasonSidecarNotResizable:   {},
	v1alpha1.ReasonGuaranteedKept:        {},
	v1alpha1.ReasonLimitBounded:          {},
	v1alpha1.ReasonLimitRangeApplied:     {},
	v1alpha1.ReasonMemoryLimitUsageFloor: {Counter: CountLimitDecreases, Label: "clamped_usage"},
	v1alpha1.ReasonMemoryLimitPlatform:   {Counter: CountLimitDecreases, Label: "clamped_platform"},
	v1alpha1.ReasonMemoryLimitMinimum:    {},
	v1alpha1.ReasonMemoryLimitFilled:     {},
	v1alpha1.ReasonHeapCeiling:           {Counter: CountLimitDecreases, Label: "clamped_heap"},
	v1alpha1.ReasonCPULimitPeakFloor:     {},
	v1alpha1.ReasonCPULimitThrottled:     {},

	// The life of a change.
	v1alpha1.ReasonRecommendationsReady: {},
	v1alpha1.ReasonResized:              {},
	v1alpha1.ReasonResizeFailed:         {Fault: true, FromMemory: true, Check: CheckSynced},
	v1alpha1.ReasonResizeDeferred:       {Event: EventAlways, Check: CheckPodsDeferred},
	v1alpha1.ReasonResizeStuck:          {Event: EventAlways, Check: CheckPodsDeferred},
	v1alpha1.ReasonResizeUnconfirmed:    {},
	v1alpha1.ReasonInfeasibleBlocked:    {Check: CheckPodsInfeasible, Counter: CountInfeasibleSkips},
	v1alpha1.ReasonObserving:            {Routine: true},
	v1alpha1.ReasonCheckUnavailable:     {FromMemory: true},
	v1alpha1.ReasonHarmNotReverted:      {},
	v1alpha1.ReasonTrackingUnreadable:   {Check: NoCheck},
	v1alpha1.ReasonEarlierChange:        {Routine: true},
	v1alpha1.ReasonAwaitingNewPod:       {Routine: true},
	v1alpha1.ReasonBoostSkipped:         {Check: CheckStartupBoost},
	v1alpha1.ReasonReverted:             {Routine: true, Counter: CountReverts},
	v1alpha1.ReasonRevertFailed:         {Fault: true, FromMemory: true, Check: CheckSynced},
	v1alpha1.ReasonCleanupBlocked:       {FromMemory: true},
	v1alpha1.ReasonSizeRejected:         {},
	v1alpha1.ReasonCanaryInProgress:     {Routine: true},
	v1alpha1.ReasonAwaitingPromotion:    {Deliberate: true, Event: EventNormal},
	v1alpha1.ReasonCanaryPromoted:       {},
	v1alpha1.ReasonEvicted:              {},
	v1alpha1.ReasonEvictionBlocked:      {FromMemory: true, Event: EventAlways},
	v1alpha1.ReasonDrifted:              {Check: CheckSynced},
	v1alpha1.ReasonEditWar:              {Check: CheckEditWar},
	v1alpha1.ReasonUndoHeld:             {Deliberate: true},
	v1alpha1.ReasonStartupBoosted:       {},
	v1alpha1.ReasonOOMBumped:            {Counter: CountOOMBumps, Label: "applied"},
	v1alpha1.ReasonOOMBumpCapped:        {Check: CheckOOMBump, Counter: CountOOMBumps, Label: "capped"},
	v1alpha1.ReasonOOMBumpClamped:       {Check: CheckOOMBump, Counter: CountOOMBumps, Label: "clamped"},
	v1alpha1.ReasonOOMBumpCannotHelp:    {Check: CheckOOMBump, Counter: CountOOMBumps, Label: "skipped"},
	v1alpha1.ReasonTemplatePatched:      {},
	v1alpha1.ReasonTemplatePatchFailed:  {Fault: true, FromMemory: true, Condition: InTemplatePersistence, Rank: 2, Check: CheckTemplateWrites},
	v1alpha1.ReasonTemplateUndone:       {Event: EventAlways, Condition: InTemplatePersistence, Rank: 6, Check: CheckTemplateWrites},
	v1alpha1.ReasonAlreadySized:         {},

	// HPA targets.
	v1alpha1.ReasonHPATargetUpdated:  {},
	v1alpha1.ReasonHPATargetAdopted:  {},
	v1alpha1.ReasonHPATargetPending:  {Routine: true, Queues: true},
	v1alpha1.ReasonHPALimitFloor:     {},
	v1alpha1.ReasonHPATargetClamped:  {Check: CheckHPATargets},
	v1alpha1.ReasonHPATargetUndone:   {Check: CheckHPATargets},
	v1alpha1.ReasonHPATuneFailed:     {FromMemory: true, Check: CheckHPATargets},
	v1alpha1.ReasonHPAOwned:          {Check: CheckHPATargets},
	v1alpha1.ReasonHPABaseRepaired:   {},
	v1alpha1.ReasonHPABaseUnreadable: {Check: CheckHPATargets},
}
