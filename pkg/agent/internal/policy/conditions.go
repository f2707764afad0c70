package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	maxMessage     = 2000
	namesInMessage = 3
)

func condition(kind string, isTrue bool, reason, format string, args ...any) *metav1.Condition {
	status := metav1.ConditionFalse
	if isTrue {
		status = metav1.ConditionTrue
	}
	return &metav1.Condition{Type: kind, Status: status, Reason: reason, Message: shorten(fmt.Sprintf(format, args...))}
}

func shorten(message string) string { return text.Shorten(text.Clean(message), maxMessage) }

// setCondition sets a condition, keeping its transition time while its status holds.
func setCondition(conditions *[]metav1.Condition, policy *v1alpha1.AttunePolicy, now time.Time, c *metav1.Condition) {
	c.ObservedGeneration, c.LastTransitionTime = policy.Generation, metav1.NewTime(now).Rfc3339Copy()
	meta.SetStatusCondition(conditions, *c)
}

// conditions rebuilds those of this loop, and leaves another writer's in place.
func (f facts) conditions(counts v1alpha1.WorkloadCounts) []metav1.Condition {
	conditions := slices.Clone(f.policy.Status.Conditions)
	for _, own := range []struct {
		kind  string
		built *metav1.Condition
	}{
		{v1alpha1.ConditionReady, f.ready(counts)},
		{v1alpha1.ConditionResizing, f.resizing()},
		{v1alpha1.ConditionDegraded, f.degraded()},
		{v1alpha1.ConditionScheduleBlocked, f.scheduleBlocked()},
		{v1alpha1.ConditionResizeBlocked, f.resizeBlocked(counts)},
		{v1alpha1.ConditionSafetyObservation, f.safetyObservation()},
		{v1alpha1.ConditionTemplatePersistence, f.templatePersistence()},
		{v1alpha1.ConditionSynced, f.synced()},
		{v1alpha1.ConditionCredentialsExposed, f.credentialsExposed()},
	} {
		if own.built == nil {
			meta.RemoveStatusCondition(&conditions, own.kind)
		} else {
			setCondition(&conditions, f.policy, f.now, own.built)
		}
	}
	return conditions
}

func (f facts) credentialsExposed() *metav1.Condition {
	exposures := f.settings.Exposures()
	if len(exposures) == 0 {
		return nil
	}
	return condition(v1alpha1.ConditionCredentialsExposed, true, v1alpha1.ExposedInClear, "%s", text.Join(exposures, ". ", settings.Exposure.String))
}

func names(records []*record) string {
	all := make([]string, len(records))
	for i, r := range records {
		all[i] = r.Spec.Name
	}
	return text.List(slices.Compact(all), namesInMessage)
}

func (f facts) cooldownEnd(r *record) time.Time {
	state := r.Status.State
	if state.LastChangeAt == nil {
		return time.Time{}
	}
	return state.LastChangeAt.Add(f.settings.Update.CooldownAfter(state.ConsecutiveReverts))
}

// wake is when a cooldown ends or the schedule turns, whichever is first.
func (f facts) wake() (first time.Time) {
	consider := func(at time.Time) {
		if at.After(f.now) && (first.IsZero() || at.Before(first)) {
			first = at
		}
	}
	for _, r := range f.records {
		consider(f.cooldownEnd(r))
	}
	schedule := f.settings.Update.Schedule
	closing, _ := schedule.NextClosing(f.now)
	consider(closing)
	consider(schedule.NextOpening(f.now))
	return first
}

func (f facts) resizing() *metav1.Condition {
	const kind = v1alpha1.ConditionResizing
	if changing := f.matching(isChanging); len(changing) > 0 {
		return condition(kind, true, v1alpha1.ResizingInProgress, "A change is under way for %s", names(changing))
	}
	if !f.settings.Update.Type.Resizes() {
		return nil
	}
	if cooling := f.matching(func(r *record) bool { return f.cooldownEnd(r).After(f.now) }); len(cooling) > 0 {
		return condition(kind, false, v1alpha1.ResizingCooldownActive, "The cooldown is running for %s", names(cooling))
	}
	return condition(kind, false, v1alpha1.ResizingIdle, "No change is under way")
}

func isDegraded(r *record) bool { return len(r.Status.State.Harms()) >= verdict.DegradedReverts }

// workloadOf is the same for all the records of a workload.
func workloadOf(r *record) client.ObjectKey {
	return client.ObjectKey{Namespace: r.Namespace, Name: workload.RecordName(r.Spec.Kind, r.Spec.Name)}
}

func workloadsAmong(records []*record) int {
	seen := map[client.ObjectKey]bool{}
	for _, r := range records {
		seen[workloadOf(r)] = true
	}
	return len(seen)
}

func (f facts) degraded() *metav1.Condition {
	reverting := f.matching(isDegraded)
	if len(reverting) == 0 {
		return nil
	}
	first, harms := reverting[0], []string{}
	for _, harm := range first.Status.State.Harms() {
		harms = append(harms, cmp.Or(string(harm), "unknown"))
	}
	return condition(v1alpha1.ConditionDegraded, true, v1alpha1.DegradedHighRevertRate,
		"%d of the last %d changes to %s were reverted: %s%s; the plugin's history command lists them",
		len(harms), len(first.Status.State.Outcomes), first.Spec.Name, strings.Join(harms, ", "), andMore(workloadsAmong(reverting)))
}

func (f facts) scheduleBlocked() *metav1.Condition {
	const kind = v1alpha1.ConditionScheduleBlocked
	update := f.settings.Update
	switch {
	case update.Schedule == nil || f.invalid != nil || !update.Type.Resizes() && update.TemplatePersistence == "":
		return nil
	case update.Schedule.Open(f.now):
		return condition(kind, false, v1alpha1.ScheduleInsideWindow, "Changes may start: the schedule is %s", update.Schedule)
	}
	return condition(kind, true, v1alpha1.ScheduleOutsideWindow, "No change starts before %s: the schedule is %s",
		update.Schedule.NextOpening(f.now).Format("Monday 2006-01-02 15:04 MST"), update.Schedule)
}

// fromVerdict builds a condition from the first wanted verdict and the others of
// its workload with that reason and object, or returns nil.
func (f facts) fromVerdict(kind string, isTrue bool, wanted func(v1alpha1.VerdictSummary) bool) *metav1.Condition {
	for _, r := range f.records {
		at := slices.IndexFunc(r.Status.Verdicts, wanted)
		if at < 0 {
			continue
		}
		first := r.Status.Verdicts[at]
		alike := f.matching(func(other *record) bool {
			return slices.ContainsFunc(verdict.Find(&other.Status, first.Reason), wanted)
		})
		var parts []string
		for _, v := range verdict.Find(&r.Status, first.Reason) {
			if wanted(v) && v.Object == first.Object {
				parts = append(parts, v.Message, v.Fix)
			}
		}
		parts[0] += andMore(workloadsAmong(alike))
		return condition(kind, isTrue, string(first.Reason), "%s: %s", r.Spec.Name, joinClauses(parts))
	}
	return nil
}

// joinClauses leaves out those that are empty or repeated.
func joinClauses(clauses []string) string {
	joined := clauses[0]
	for i, clause := range clauses {
		if i > 0 && clause != "" && !slices.Contains(clauses[:i], clause) {
			joined = strings.TrimSuffix(joined, ".") + "; " + clause
		}
	}
	return joined
}

// fromRule is fromVerdict for the reason of lowest rank that has the rule.
func (f facts) fromRule(kind string, isTrue bool, rule verdict.ConditionRule) *metav1.Condition {
	var first v1alpha1.Reason
	for _, r := range f.records {
		for _, v := range r.Status.Verdicts {
			if entry := verdict.Lookup(v.Reason); entry.Condition == rule && (first == "" || entry.Rank < verdict.Lookup(first).Rank) {
				first = v.Reason
			}
		}
	}
	return f.fromVerdict(kind, isTrue, hasReason(first))
}

func hasReason(reason v1alpha1.Reason) func(v1alpha1.VerdictSummary) bool {
	return func(v v1alpha1.VerdictSummary) bool { return v.Reason == reason }
}

func (f facts) resizeBlocked(counts v1alpha1.WorkloadCounts) *metav1.Condition {
	const kind = v1alpha1.ConditionResizeBlocked
	if c := f.fromRule(kind, true, verdict.LeadsResizeBlocked); c != nil {
		return c
	}
	if counts.Infeasible > 0 {
		return condition(kind, true, string(v1alpha1.ReasonInfeasibleBlocked),
			"Infeasible for %s of %s: the node cannot fit the new size; lower maxAllowed, or set resizeMethod InPlaceOrRecreate",
			text.Plural(counts.Infeasible, "pod"), names(f.matching(func(r *record) bool { return r.Status.Pods.Infeasible > 0 })))
	}
	if counts.Deferred > 0 {
		return condition(kind, true, string(v1alpha1.ReasonResizeDeferred),
			"Deferred for %s of %s: the resize goes ahead when the node has room",
			text.Plural(counts.Deferred, "pod"), names(f.matching(func(r *record) bool { return r.Status.Pods.Deferred > 0 })))
	}
	if !f.settings.Update.Type.Resizes() {
		return nil
	}
	return f.fromVerdict(kind, true, func(v v1alpha1.VerdictSummary) bool {
		return v.Effect == v1alpha1.EffectBlock && verdict.Lookup(v.Reason).Condition == verdict.InResizeBlocked
	})
}

func (f facts) safetyObservation() *metav1.Condition {
	for _, phase := range []struct {
		reason, message string
		isTrue          func(*record) bool
	}{
		{v1alpha1.ObservationIncomplete, "The tracking annotations cannot be read on pods of %s",
			func(r *record) bool { return r.Status.Pods.Incomplete > 0 }},
		{v1alpha1.ObservationRestorePending, "After a revert, the template is still to be restored for %s",
			func(r *record) bool {
				write := r.Status.State.TemplateWrite
				return write != nil && write.Restore && !write.Done
			}},
		{v1alpha1.ObservationEvaluating, "A check or a revert is still open for pods of %s",
			func(r *record) bool { return r.Status.Pods.Evaluating > 0 || r.Status.State.Revert != nil }},
		{v1alpha1.ObservationObserving, "Watching the resized pods of %s",
			func(r *record) bool { return r.Status.Pods.Observing+r.Status.Pods.Applying > 0 }},
	} {
		if found := f.matching(phase.isTrue); len(found) > 0 {
			return condition(v1alpha1.ConditionSafetyObservation, true, phase.reason, phase.message, names(found))
		}
	}
	return nil
}

func (f facts) templatePersistence() *metav1.Condition {
	if f.settings.Update.TemplatePersistence == "" {
		return f.fromVerdict(v1alpha1.ConditionTemplatePersistence, false, hasReason(v1alpha1.ReasonWorkloadRefUnread))
	}
	return f.fromRule(v1alpha1.ConditionTemplatePersistence, false, verdict.InTemplatePersistence)
}

func (f facts) synced() *metav1.Condition {
	const kind = v1alpha1.ConditionSynced
	if failing := f.matching(func(r *record) bool { return r.Status.Sync != nil && !r.Status.Sync.Synced }); len(failing) > 0 {
		reason := cmp.Or(failing[0].Status.Sync.Reason, v1alpha1.ReasonDrifted)
		return condition(kind, false, string(reason), "Pods of %s lack the size that the agent wants; the plugin's explain command says why", names(failing))
	}
	if len(f.matching(func(r *record) bool { return r.Status.Sync != nil })) == 0 {
		return nil
	}
	return condition(kind, true, kind, "Every pod has the size that the agent wants, or a gate holds it")
}
