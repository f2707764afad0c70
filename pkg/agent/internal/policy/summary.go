package policy

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/permission"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Caps that keep a status far below the size limit of an object.
const (
	maxErrors     = 10
	maxCanaries   = 50
	maxCanaryPods = 50
	maxContainers = 1500
	maxExplained  = 500
)

// facts is all that a status is built from.
type facts struct {
	now    time.Time
	policy *v1alpha1.AttunePolicy
	// settings are salvaged where invalid is set.
	settings  *settings.Settings
	invalid   error
	selection selection
	// records are sorted by workload name. A workload that was just won has none yet.
	records    []*record
	recordsErr error
	// missing holds the needs that the agent's roles do not meet.
	missing []permission.Need
}

type record = v1alpha1.AttuneWorkload

// summarize builds a policy's status from scratch, and says when time alone will
// change it. From the stored status it keeps the conditions' transition times
// and what the pull request exporter wrote.
func summarize(f facts) (status v1alpha1.AttunePolicyStatus, wake time.Time) {
	status = v1alpha1.AttunePolicyStatus{
		ObservedGeneration: f.policy.Generation,
		Type:               f.settings.Update.Type,
		Workloads:          f.counts(),
		Recommendations:    f.recommendations(),
		Savings:            f.savings(),
		ResizeHistory:      f.history(),
		Cooldown:           f.cooldown(),
		Canary:             f.canary(),
		WorkloadErrors:     f.workloadErrors(),
		GitOpsPR:           f.policy.Status.GitOpsPR,
	}
	status.Conditions = f.conditions(status.Workloads)
	return status, f.wake()
}

func isFresh(r *record) bool { return r.Status.Measurement.State == v1alpha1.MeasurementFresh }

func hasSizes(r *record) bool {
	return slices.ContainsFunc(r.Status.Containers, func(c v1alpha1.ContainerSizes) bool { return c.Next != nil })
}

func isRecommended(r *record) bool { return isFresh(r) && hasSizes(r) }

func isChanging(r *record) bool {
	pods := r.Status.Pods
	return pods.Applying+pods.Observing+pods.Evaluating > 0 || r.Status.State.Revert != nil ||
		r.Status.Activity == v1alpha1.ActivityResizing || r.Divided() && (r.Status.Activity == v1alpha1.ActivityObserving || r.Status.Activity == v1alpha1.ActivityReverting)
}

func isPending(r *record) bool {
	if r.Divided() && r.Status.Mode.Resizes() {
		return r.Status.Activity == v1alpha1.ActivityWaiting || r.Status.Activity == v1alpha1.ActivityBlocked
	}
	differs := func(c v1alpha1.ContainerSizes) bool { return c.Next != nil && *c.Next != c.Current }
	return isFresh(r) && !isChanging(r) && (r.Status.Pods.Pending > 0 || slices.ContainsFunc(r.Status.Containers, differs))
}

// matching returns the records for which something holds.
func (f facts) matching(isTrue func(*record) bool) []*record {
	var found []*record
	for _, r := range f.records {
		if isTrue(r) {
			found = append(found, r)
		}
	}
	return found
}

// workloads counts the main records for which something holds. Each speaks for its pools.
func (f facts) workloads(isTrue func(*record) bool) int {
	return len(f.matching(func(r *record) bool { return !r.OfPool() && isTrue(r) }))
}

func (f facts) counts() v1alpha1.WorkloadCounts {
	counts := v1alpha1.WorkloadCounts{
		Discovered:          toInt32(max(len(f.selection.won), f.workloads(func(*record) bool { return true }))),
		WithRecommendations: toInt32(f.workloads(isRecommended)),
		Resized:             toInt32(f.workloads(isChanging)),
		Pending:             toInt32(f.workloads(isPending)),
		DataPointsRequired:  toInt32(f.settings.Metrics.MinimumDataPoints),
	}
	for _, r := range f.records {
		counts.Deferred += r.Status.Pods.Deferred
		counts.Infeasible += r.Status.Pods.Infeasible
		counts.DataPointsCollected = max(counts.DataPointsCollected, toInt32(r.Status.Progress.Collected))
	}
	return counts
}

func toInt32[N int | int64](count N) int32 { return int32(min(max(count, 0), math.MaxInt32)) } //nolint:gosec // clamped

func (f facts) recommendations() []v1alpha1.WorkloadRecommendation {
	var listed []v1alpha1.WorkloadRecommendation
	containers := 0
	for _, r := range f.records {
		if !hasSizes(r) || r.OfPool() {
			continue
		}
		containers += len(r.Status.Containers)
		if len(listed) == f.settings.Update.MaxStatusRecommendations || containers > maxContainers {
			break
		}
		explained := f.settings.Update.IncludeExplanationsInStatus && containers <= maxExplained
		listed = append(listed, recommendationOf(r, explained))
	}
	return listed
}

func recommendationOf(r *record, explained bool) v1alpha1.WorkloadRecommendation {
	out := v1alpha1.WorkloadRecommendation{Workload: r.Spec.Name, Kind: r.Spec.Kind, Stale: !isFresh(r)}
	receipt := cmp.Or(r.Status.Receipt, &v1alpha1.Receipt{})
	for _, c := range r.Status.Containers {
		if c.Next == nil {
			continue
		}
		container := v1alpha1.ContainerRecommendation{
			Name: c.Name, Current: c.Current, Recommended: *c.Next, Target: *cmp.Or(c.Target, c.Next),
			LastUpdated: later(nil, receipt.Evidence.Query.End),
		}
		var confidences, points []int64
		for _, resource := range size.Resources {
			derivation, usage := receipt.Derivation(c.Name, resource), recommend.UsageOf(&receipt.Evidence, c.Name, resource)
			if derivation != nil {
				confidences = append(confidences, derivation.Confidence)
			}
			if derivation != nil && usage != nil {
				points = append(points, usage.Points)
				out.LastDataTime = later(out.LastDataTime, usage.Newest)
			}
		}
		if len(confidences) > 0 {
			container.Confidence = recommend.ConfidenceOf(slices.Min(confidences))
		}
		if len(points) > 0 {
			container.DataPoints = toInt32(slices.Min(points))
		}
		if explained {
			container.Explanation = recommend.Explanation(v1alpha1.ContainerReceipt{
				CPU: receipt.Derivation(c.Name, size.CPU), Memory: receipt.Derivation(c.Name, size.Memory),
			})
		}
		out.Containers = append(out.Containers, container)
	}
	return out
}

func later(known *metav1.Time, t metav1.Time) *metav1.Time {
	if t.IsZero() || known != nil && !known.Before(&t) {
		return known
	}
	return &t
}

func (f facts) savings() *v1alpha1.PolicySavings {
	if !slices.ContainsFunc(f.records, isRecommended) {
		return nil
	}
	var sum v1alpha1.WorkloadSavings
	for _, r := range f.records {
		savings.Add(&sum, &r.Status)
	}
	return &v1alpha1.PolicySavings{
		CPURequestTotal: sum.CPUTotal, CPURequestReduction: sum.CPUReduction, CPURequestIncrease: sum.CPUIncrease,
		MemoryRequestTotal: sum.MemoryTotal, MemoryRequestReduction: sum.MemoryReduction, MemoryRequestIncrease: sum.MemoryIncrease,
		EstimatedMonthlySavings: parsableDollars(sum.MonthlySavingsMicros), EstimatedMonthlyCostIncrease: parsableDollars(sum.MonthlyIncreaseMicros),
	}
}

// parsableDollars leaves out the thousands separator, which scripts trip on.
func parsableDollars(micros int64) string { return strings.ReplaceAll(text.Dollars(micros), ",", "") }

func (f facts) cooldown() *v1alpha1.CooldownStatus {
	if !f.settings.Update.Type.Resizes() {
		return nil
	}
	var reverts int32
	for _, r := range f.records {
		reverts = max(reverts, r.Status.State.ConsecutiveReverts)
	}
	return &v1alpha1.CooldownStatus{
		EffectiveCooldown:  v1alpha1.Duration(f.settings.Update.CooldownAfter(reverts).String()),
		BackoffMultiplier:  settings.Backoff(reverts),
		ConsecutiveReverts: reverts,
	}
}

func (f facts) canary() *v1alpha1.CanaryStatus {
	status := &v1alpha1.CanaryStatus{Phase: v1alpha1.CanaryFullRollout}
	for _, r := range f.records {
		open := r.Status.State.Open
		if open == nil || open.Canary == nil {
			continue
		}
		phase, pods := v1alpha1.CanaryFullRollout, open.Canary.Pods
		if !open.Canary.Promoted {
			phase, status.Phase = v1alpha1.CanaryInProgress, v1alpha1.CanaryInProgress
		}
		if len(status.Workloads) < maxCanaries {
			status.Workloads = append(status.Workloads,
				v1alpha1.CanaryWorkload{Workload: r.Spec.Name, Phase: phase, Pods: pods[:min(len(pods), maxCanaryPods)]})
		}
	}
	if len(status.Workloads) == 0 {
		return nil
	}
	return status
}

// workloadErrors lists workloads lost to another policy last, since that is often intended.
func (f facts) workloadErrors() []v1alpha1.WorkloadError {
	var errs []v1alpha1.WorkloadError
	add := func(name string, reason v1alpha1.Reason, message string) {
		if len(errs) < maxErrors {
			errs = append(errs, v1alpha1.WorkloadError{Workload: name, Reason: string(reason), Error: shorten(message)})
		}
	}
	for _, r := range f.records {
		for _, v := range r.Status.Verdicts {
			if verdict.Lookup(v.Reason).Fault {
				add(r.Spec.Name, v.Reason, v.Message)
			}
		}
	}
	for _, r := range f.matching(inState(v1alpha1.MeasurementAmbiguous)) {
		add(r.Spec.Name, v1alpha1.ReasonAmbiguousMetrics, r.Status.Measurement.Message)
	}
	for _, r := range f.matching(inState(v1alpha1.MeasurementUnavailable)) {
		add(r.Spec.Name, v1alpha1.ReasonMetricsUnavailable, r.Status.Measurement.Message)
	}
	for _, lost := range f.selection.lost[:min(len(f.selection.lost), maxErrors)] {
		add(lost.workload, v1alpha1.ReadyPolicyConflict, lost.String())
	}
	return errs
}

func inState(state v1alpha1.MeasurementState) func(*record) bool {
	return func(r *record) bool { return r.Status.Measurement.State == state }
}
