package gate

import (
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// row is a gate with the actions that it holds. For those under warns, its verdicts
// are only warnings. It has no say in any other action, and no row names Revert.
type row[Subject any] struct {
	check        func(*Judge, Subject) verdict.List
	holds, warns plan.Action
}

const (
	// changes follow from a recommendation.
	changes = plan.Opens | plan.Resizes
	// newPods give a size to pods that do not exist yet.
	newPods = plan.Evicts | plan.Persists | plan.Admits
	// unasked is all that the agent starts by itself, and writes adds the undo.
	unasked = (changes | plan.BackUp | plan.Bump | plan.Boost | newPods) &^ plan.Undoes
	writes  = unasked | plan.Undoes
	// resizes go to a running pod.
	resizes = plan.Open | plan.Resizes | plan.Undo | plan.BackUp | plan.GiveBack | plan.Bump | plan.Boost
	// recommended is a new pod's size if it comes from usage, and not from the OOM floor.
	recommended = plan.Admit | plan.AdmitUnproven
)

// Verdicts come out in the order of the rows.
var workloadGates = []row[plan.Action]{
	{check: orphaned, holds: unasked | plan.FollowPolicy | plan.Advise},
	{check: invalidSettings, holds: unasked | plan.Advise},
	{check: workloadUnusable, holds: writes | plan.Advise},
	{check: podsUnknown, holds: writes&^plan.Admits | plan.Advise},
	{check: modeForbids, holds: unasked | plan.AdmitUndo},
	{check: featureOff, holds: plan.Bump | plan.Boost | newPods&^(plan.EvictUndo|plan.PersistUndo)},
	{check: paused, holds: unasked | plan.GiveBack | plan.Advise},
	{check: workloadPaused, holds: unasked | plan.GiveBack | plan.Advise},
	{check: requestUnknown, holds: unasked},
	{check: frozen, holds: unasked | plan.GiveBack | plan.Advise},
	{check: resizeUnserved, holds: writes &^ newPods},
	{check: dataUnusable, holds: changes | plan.BackUp | plan.Boost | plan.Evict | plan.Persist | recommended | plan.Advise, warns: plan.AdmitFloor},
	{check: unlessInherited(tooLittleData), holds: changes | plan.Evict | plan.Persist | recommended | plan.Advise, warns: plan.AdmitFloor},
	{check: notMeasurable, holds: plan.Opens},
	{check: lowConfidence, holds: recommended, warns: plan.AdmitFloor | plan.Advise},
	{check: vpasUnknown, holds: writes | plan.Advise},
	{check: hpasUnknown, holds: writes | plan.Advise},
	{check: scaledToZero, holds: writes&^(plan.Admits|plan.PersistUndo) | plan.Advise},
	{check: revisionUnknown, holds: changes | plan.Evicts | plan.Persists},
	{check: rollingOut, holds: changes | plan.Evicts | plan.Persists},
	{check: rolloutStalled, holds: plan.Persist | plan.FollowRollout},
	{check: templateRestored, holds: plan.Persist | plan.FollowRollout | plan.Advise},
	{check: sizedPodsRefused, holds: plan.Admits | plan.Advise},
	{check: templateLocked, holds: plan.Persists, warns: plan.FollowTemplate | plan.Advise},
	{check: templateForbidden, holds: plan.Persists, warns: plan.FollowTemplate},
	{check: coolingDown, holds: plan.Opens | plan.Resize | plan.CatchUp},
	{check: outsideWindow, holds: changes | plan.Evict | plan.Persist},
	{check: targetsCannotFollow, holds: plan.FollowHPA},
	{check: editWar(v1alpha1.ConflictHPA, "HPA's target"), holds: plan.RetuneHPA | plan.FollowHPA},
	{check: targetsLeaving, warns: plan.FollowHPA},
	{check: heldByUndo, holds: plan.Opens | plan.BackUp | plan.Advise},
	{check: reverting, holds: plan.Opens | plan.BackUp | plan.Advise},
	{check: editWar(v1alpha1.ConflictTemplate, "pod template"), holds: plan.Persists},
	{check: templateOnTrial, holds: plan.Opens | plan.Persist},
	{check: targetsLag, holds: plan.Opens},
	{check: editWar(v1alpha1.ConflictPods, "pods' size"), holds: plan.Opens | plan.BackUp},
	{check: ownerReplacesPods, holds: unasked &^ plan.BackUp},
	{check: podJustDrifted, holds: plan.Persist},
	{check: templateRaised, holds: plan.FollowRaises},
	{check: rolloutLosesRaise, holds: plan.Persist},
	{check: templateUndone, holds: plan.Persists},
	{check: needsProof, holds: plan.AdmitUnproven},
	{check: brakesNewPod, holds: plan.AdmitCut},
	{check: agentSilent, holds: plan.Advise},
	{check: servedByCopy, holds: plan.Advise},
}

// Open is exempt from the rows that only decide whose turn it is.
var podGates = []row[*write]{
	{check: podGone, holds: resizes | plan.Evicts},
	{check: podNotReady, holds: plan.Open | plan.Resizes},
	{check: podOutdated, holds: plan.Open | plan.Resizes | plan.Evicts},
	{check: lowersInRollout, holds: plan.Undo},
	{check: platformUnsupported, holds: resizes | plan.Repair | plan.EndBoost},
	{check: qosChanges, holds: resizes | newPods&^plan.EvictUndo | plan.Repair | plan.EndBoost | plan.Advise},
	{check: podLevelResourcesBind, holds: resizes | newPods&^plan.EvictUndo | plan.Repair | plan.EndBoost | plan.Advise},
	{check: irreversible, holds: recommended},
	{check: boundsUnread, holds: resizes | newPods | plan.Advise},
	{check: limitRangeBroken, holds: resizes | newPods | plan.Repair | plan.Advise},
	{check: quotaExceeded, holds: resizes | newPods | plan.Repair | plan.Advise},
	{check: nodeUnfit, holds: resizes},
	{check: underPressure, holds: resizes &^ (plan.BackUp | plan.GiveBack | plan.Undo)},
	{check: nodeFull, holds: resizes | plan.Repair},
	{check: noNodeFits, holds: newPods | plan.Advise},
	{check: nowhereToGo, holds: plan.EvictHarmed},
	{check: noRoomNow, holds: recommended},
	{check: nodeIsNew, holds: recommended | plan.Resize | plan.CatchUp},
	{check: cutsAStart, holds: plan.Open | plan.Resize | plan.CatchUp},
	{check: boostRestarts, holds: plan.Boost | plan.EndBoost},
	{check: stopsEveryPod, holds: plan.Persists},
	{check: mustStayUp, holds: plan.Open | plan.Resizes | plan.BackUp | plan.GiveBack | plan.Evict | plan.EvictHarmed},
	{check: cannotSurge, holds: plan.Surge},
	{check: leavesAService, holds: plan.Surge},
	{check: surgeMustWait, holds: plan.Surge},
	{check: surging, holds: plan.Evicts},
	{check: notReplaced, holds: plan.EvictUndo},
	{check: outageWithoutRoom, holds: plan.EvictUndo},
	{check: podRaised, holds: plan.Evicts&^plan.EvictUndo | plan.FollowRaises},
	{check: undoesTemplateRaise, holds: plan.Persist | recommended},
	{check: disruptionMustWait, holds: plan.Resizes | plan.Undo | plan.BackUp | plan.GiveBack | plan.Bump | plan.Evicts},
	{check: disruptionForbidden, holds: plan.Open | plan.Resizes | plan.Undo | plan.BackUp | plan.GiveBack | plan.Bump | plan.Evicts&^plan.Surge},
	{check: beyondBudget, holds: plan.Open | plan.Resizes | plan.Bump | plan.Boost},
	{check: budgetExhausted, holds: plan.Resizes | plan.Bump | plan.Boost},
	{check: oneShotUsed, holds: plan.Resizes},
	{check: stoppedMidway, holds: plan.Resize | plan.Persist},
	{check: noPlaceMidway, holds: plan.Resize | plan.Persist},
	{check: tooManyAtOnce, holds: plan.Resizes | plan.Undo | plan.BackUp | plan.Boost},
	{check: refusedByNode, holds: plan.Open | plan.Resizes | plan.Undo | plan.BackUp | plan.GiveBack | plan.Bump},
	{check: podBusy, holds: plan.Open | plan.Resizes | plan.Undo | plan.BackUp},
	{check: valuesHeld, holds: plan.Bump | plan.Boost | plan.EndBoost},
	{check: targetMustLead, holds: plan.Resizes | plan.Undo},
	{check: evictionWouldNotHelp, holds: plan.Evicts &^ plan.EvictUndo},
	{check: replacementNotBack, holds: plan.EvictUndo},
}

// These hold one request of the next size.
var valueGates = []row[Move]{
	{check: raisedByHand, holds: plan.Open | plan.Recommend | plan.Resize | plan.FollowRaises | plan.Advise},
	{check: unevenPods, holds: plan.Open | plan.Resizes | plan.Admits, warns: plan.Recommend | plan.Advise},
	{check: raisesComeDownFirst, holds: plan.Open},
	{check: harmedBefore, holds: plan.Open | plan.Recommend | plan.Advise},
	{check: restartsNoPodMayTake, holds: plan.Open},
	{check: requestMissing, holds: recommended},
	{check: startNeedsCPU, holds: plan.Admit},
	{check: startsHPA, holds: recommended | plan.Persist | plan.Advise},
	{check: unproven, holds: plan.AdmitUnproven},
	{check: rejected, holds: plan.Open | plan.Recommend},
	{check: controlledByVPA, holds: writes | plan.EndBoost | plan.Advise, warns: plan.Recommend},
	{check: unlessReturning(targetStaysBehind), holds: writes&^plan.Boost | plan.Advise, warns: plan.Recommend},
	// A boost ends, so it is never a return to the original size.
	{check: targetStaysBehind, holds: plan.Boost | plan.EndBoost},
	{check: baseUnreadable, holds: writes | plan.EndBoost | plan.Advise, warns: plan.Recommend},
	{check: targetRefused, holds: plan.Open},
	{check: revertedOnce, holds: plan.Advise},
	{check: outsidePolicy, holds: plan.Advise},
	{check: targetFixed, holds: plan.Advise},
	{check: poolNeedsMore, holds: plan.Advise},
}

// These hold the cut in one resource of the next size. What rises in it moves on.
var cutGates = []row[Move]{
	{check: brakesValue(decreasesStopped), holds: plan.Open | plan.Advise},
	{check: brakesValue(noPlace), holds: plan.Open},
	{check: cutAfterRevert, holds: plan.Advise},
}
