// Package status builds a record's status from what the steps decided. All that it
// adds is output: nothing here reaches the state or an action.
package status

import (
	"cmp"
	"slices"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

type report struct {
	*goal.Scope

	decided *plan.Result
	status  v1alpha1.AttuneWorkloadStatus
	// historyOwned is set once the rows are a copy of the stored ones.
	historyOwned bool
}

// Blind returns the status of a workload whose pods cannot be read.
func Blind(s *goal.Scope, decided *plan.Result) v1alpha1.AttuneWorkloadStatus {
	status := s.Snapshot.Record.Status
	status.State, status.Verdicts, status.Activity = *s.State, summarize(decided.Notes), v1alpha1.ActivityBlocked
	status.Undo = nil
	return status
}

// Releasing returns the status of a record that is deleted or has expired. Its other verdicts
// stay, so that a release which nothing holds costs no write.
func Releasing(s *goal.Scope, decided *plan.Result) v1alpha1.AttuneWorkloadStatus {
	status := s.Snapshot.Record.Status
	blocks := func(v v1alpha1.VerdictSummary) bool { return v.Reason == v1alpha1.ReasonCleanupBlocked }
	status.State, status.Verdicts = *s.State, slices.Concat(
		slices.DeleteFunc(summarize(decided.Notes), func(v v1alpha1.VerdictSummary) bool { return !blocks(v) }),
		slices.DeleteFunc(slices.Clone(status.Verdicts), blocks))
	return status
}

// Report returns the status after a whole pass.
func Report(s *goal.Scope, decided *plan.Result) v1alpha1.AttuneWorkloadStatus {
	r := &report{Scope: s, decided: decided, status: s.Snapshot.Record.Status}
	status := &r.status
	failure := cmp.Or(r.noteFailures(), r.noteRefusedWrites())
	status.Verdicts = summarize(decided.Notes)
	// The events come first, since a change's cause may be among them.
	chronicle{r}.update()
	r.keepBasis()
	r.logEvents()
	r.logOpenChange()
	r.logPodChanges()
	r.logReverts()
	r.announceCauses()

	status.ObservedGeneration, status.PolicyGeneration = s.Snapshot.Record.Generation, s.Policy.Generation
	status.State, status.Measurement, status.Receipt = *s.State, s.Measurement, s.Receipt
	if s.Valid {
		status.Mode = s.Settings.Update.Type
	}
	if s.Sizing() {
		status.Containers, status.Progress, status.Savings = s.Recommendation.Containers, s.Recommendation.Progress, s.Recommendation.Savings
	}
	status.Pods, status.Undo = r.podCounts(), r.undoProgress()
	status.Sync, status.Activity = r.sync(failure), r.activity()
	r.speakForPools()
	return *status
}

var grantResize = plan.Grant("patch pods and pods/resize")

// failing reports whether a pod's size was chosen, and refused by the API server.
func (r *report) failing(pod *plan.Pod) bool {
	_, failed := r.Failures[pod.Name]
	return failed && (pod.Taken || pod.Queued) && !pod.In(trial.Infeasible)
}

// noteFailures reports the pods' writes that the API server refused, and returns the gravest reason.
func (r *report) noteFailures() (gravest v1alpha1.Reason) {
	for pod := range r.Pods.Live() {
		switch failure := r.Failures[pod.Name]; {
		case failure.Kind == snapshot.EvictionRefused && pod.Action.Action == plan.Evict:
			r.decided.Note(pod, verdict.Block(v1alpha1.ReasonEvictionBlocked, "The eviction was refused: "+plan.Sentence(failure.Message)).
				Advise("Check the pod's PodDisruptionBudgets. The agent keeps trying."))
		case !r.failing(pod):
		case pod.In(trial.Reverting):
			pod.RevertFailed = true
			r.decided.Note(pod, verdict.Block(v1alpha1.ReasonRevertFailed, "The revert was refused: "+plan.Sentence(failure.Message)).Fix(r.revertFix(pod)))
		default:
			gravest = v1alpha1.ReasonResizeFailed
			r.decided.Note(pod, verdict.Block(gravest, "The resize was refused: "+plan.Sentence(failure.Message)).Advise(grantResize))
		}
	}
	if r.Pods.Any(func(pod *plan.Pod) bool { return pod.RevertFailed }) {
		return v1alpha1.ReasonRevertFailed
	}
	return gravest
}

// revertFix asks the gates, which no revert waits for, why one was refused: others
// may have taken the room that the change gave up.
func (r *report) revertFix(pod *plan.Pod) verdict.Fix {
	for _, v := range r.Judge.Pod(gate.Propose(plan.Repair, pod, pod.Trial.To)) {
		if v.Reason == v1alpha1.ReasonPlatformUnsupported || v.Reason == v1alpha1.ReasonEnvelopeConstraint {
			return plan.DeletePod("The pod cannot be resized in place, so replace it", pod)
		} else if v.Effect == v1alpha1.EffectBlock {
			return verdict.FixOf(v)
		}
	}
	return verdict.Fix{Text: grantResize}
}

// noteRefusedWrites reports the planned writes to the template and to HPAs whose last
// attempt failed, and returns the first reason.
func (r *report) noteRefusedWrites() (reason v1alpha1.Reason) {
	if w := r.Workload; r.decided.TemplateSize != nil {
		if message, refused := r.Snapshot.RefusedWrites[w.String()]; refused {
			reason = v1alpha1.ReasonTemplatePatchFailed
			r.decided.Note(nil, verdict.Block(reason, "The pod template was not written: "+plan.Sentence(message)).On(w.String()).
				Advise(plan.Grant("patch "+workload.KindOf(w.Kind).Resource+" and create pods of this size as a dry run")+
					" The chart's value is rbac.writeTemplates."))
			// A later success replaces this row.
			if entry := r.TemplateEntry(r.State.TemplateWrite); r.row(entry) < 0 {
				entry.Result, entry.Reason = v1alpha1.ResultFailed, "refused"
				r.log(entry)
			}
		}
	}
	for _, write := range r.decided.HPAWrites {
		name := write.From.Name
		if message, refused := r.Snapshot.RefusedWrites[hpa.Object(name)]; refused {
			reason = cmp.Or(reason, v1alpha1.ReasonHPATuneFailed)
			r.decided.Note(nil, verdict.Block(v1alpha1.ReasonHPATuneFailed, "HPA "+name+" was not written: "+plan.Sentence(message)).On(hpa.Object(name)).
				Advise(plan.Grant("patch horizontalpodautoscalers")))
		}
	}
	return reason
}

func (r *report) podCounts() (counts v1alpha1.PodCounts) {
	for pod := range r.Pods.Live() {
		counts.Total++
		// A retry may fail too, and must not cost two status writes.
		if pod.Lacking && (pod.Action.Resize == nil || r.failing(pod)) {
			counts.Pending++
		}
		if pod.Boosted() {
			counts.Boosted++
		}
		switch answer, _ := pod.Answer(); {
		case pod.TrialUnparseable:
			counts.Incomplete++
		case answer == workload.Deferred:
			counts.Deferred++
		case answer == workload.Infeasible, pod.Lacking && pod.In(trial.Infeasible):
			counts.Infeasible++
		case pod.In(trial.Applying, trial.Withdrawing):
			counts.Applying++
		case pod.In(trial.Observing) && (pod.Trial.Since.IsZero() || r.Now.Before(pod.Trial.Since.Add(r.Settings.Update.SafetyObservationPeriod))):
			counts.Observing++
		case pod.Trial.Active():
			counts.Evaluating++
		}
	}
	return counts
}

func (r *report) has(match func(v1alpha1.VerdictSummary) bool) bool {
	return slices.ContainsFunc(r.status.Verdicts, match)
}

// sync counts a pod that a gate holds as in sync: that is the policy at work.
func (r *report) sync(failure v1alpha1.Reason) *v1alpha1.Sync {
	// The waits that every drift goes through are left out.
	holdsDrift := func(v v1alpha1.VerdictSummary) bool {
		return v.Effect != v1alpha1.EffectWarn && v.Reason != v1alpha1.ReasonDrifted && v.Reason != v1alpha1.ReasonCooldownActive && v.Reason != v1alpha1.ReasonObserving
	}
	switch {
	case r.Snapshot.Orphaned && failure != "":
		return &v1alpha1.Sync{Reason: failure}
	case r.Snapshot.Orphaned, r.Valid && !r.Resizes(), !r.Valid && r.status.Sync == nil:
		return nil
	case failure != "":
		return &v1alpha1.Sync{Reason: failure}
	case r.has(func(v v1alpha1.VerdictSummary) bool { return v.Reason == v1alpha1.ReasonEditWar }):
		return &v1alpha1.Sync{Reason: v1alpha1.ReasonEditWar}
	case r.Pods.Any(func(pod *plan.Pod) bool { return pod.Drifted }) && !r.has(holdsDrift):
		return &v1alpha1.Sync{Reason: v1alpha1.ReasonDrifted}
	default:
		return &v1alpha1.Sync{Synced: true}
	}
}

func (r *report) activity() v1alpha1.Activity {
	switch counts := r.status.Pods; {
	case r.State.Revert != nil || r.Pods.Any(func(pod *plan.Pod) bool { return pod.In(trial.Reverting) }):
		return v1alpha1.ActivityReverting
	case counts.Applying > 0:
		return v1alpha1.ActivityResizing
	case counts.Observing+counts.Evaluating > 0:
		return v1alpha1.ActivityObserving
	case !r.Sizing():
		return v1alpha1.ActivityBlocked
	case !goal.Derived(r.Receipt):
		return v1alpha1.ActivityCollecting
	case !r.Acts():
		return v1alpha1.ActivityRecommending
	case r.has(func(v v1alpha1.VerdictSummary) bool { return v.Effect == v1alpha1.EffectBlock }):
		return v1alpha1.ActivityBlocked
	case r.decided.Pending || r.State.Open != nil || counts.Pending+counts.Deferred > 0:
		return v1alpha1.ActivityWaiting
	default:
		return v1alpha1.ActivitySettled
	}
}
