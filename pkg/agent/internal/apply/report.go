package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// reasonResizeSkipped is the event for any gate that holds one pod.
	reasonResizeSkipped  v1alpha1.Reason = "ResizeSkipped"
	reasonRecordTooLarge v1alpha1.Reason = "RecordTooLarge"

	// etcdLimit is the most bytes that etcd takes in a request, by default.
	etcdLimit = 3 << 19
)

var (
	podSkips = sets.New(
		v1alpha1.ReasonPodNotReady, v1alpha1.ReasonPodNotRunning, v1alpha1.ReasonPodTerminating,
		v1alpha1.ReasonPlatformUnsupported, v1alpha1.ReasonQoSClassChange, v1alpha1.ReasonEnvelopeConstraint,
		v1alpha1.ReasonLimitRangeViolated, v1alpha1.ReasonQuotaExceeded, v1alpha1.ReasonQuotaListUnavailable,
		v1alpha1.ReasonNodeUnavailable, v1alpha1.ReasonNodeAllocatable, v1alpha1.ReasonNodeNeighbors, v1alpha1.ReasonNodePressure,
	)
	// chosen verdicts are what the policy's owner asked for, or its first hours.
	chosen = sets.New(
		v1alpha1.ReasonModeDoesNotResize, v1alpha1.ReasonFeatureOff, v1alpha1.ReasonPaused, v1alpha1.ReasonWorkloadSkipped,
		v1alpha1.ReasonInsufficientData, v1alpha1.ReasonLowConfidence, v1alpha1.ReasonScaledToZero,
	)
	// notableWaits are told too, though they end by themselves.
	notableWaits = podSkips.Union(policyWide).Insert(
		v1alpha1.ReasonBudgetExhausted, v1alpha1.ReasonRolloutInProgress, v1alpha1.ReasonDaemonSetRevisionUnavailable,
		v1alpha1.ReasonStaleRecommendation, v1alpha1.ReasonResizeDeferred, v1alpha1.ReasonResizeStuck,
		v1alpha1.ReasonAwaitingPromotion, v1alpha1.ReasonEvictionBlocked, v1alpha1.ReasonLastReplica, v1alpha1.ReasonTemplateUndone,
	)
	// policyWide verdicts hold all of a policy's workloads, and make one series.
	policyWide = sets.New(
		v1alpha1.ReasonInvalidConfig, v1alpha1.ReasonMetricsUnavailable, v1alpha1.ReasonNamespaceFrozen, v1alpha1.ReasonResizeUnsupported,
		v1alpha1.ReasonHPAListUnavailable, v1alpha1.ReasonVPAListUnavailable, v1alpha1.ReasonPodListUnavailable,
	)
)

// report publishes and counts what the status just stored has added. A restart
// repeats nothing, since the comparison is with the stored status.
func (p *pass) report(ctx context.Context) {
	record := p.snapshot.Record
	told := sets.New[v1alpha1.Reason]()
	for _, e := range p.plan.Events {
		told.Insert(e.Reason)
		p.Metrics.Happened(record, e.Reason, e.Detail)
		// Each change has events of its own, which a series would hide.
		instance := fmt.Sprintf("status.history[%d]", p.plan.Status.State.LastID)
		p.publish(ctx, events.Event{Warning: e.Warning, Reason: e.Reason, Record: record.Name, Instance: instance, Message: e.Message})
	}
	for _, v := range newVerdicts(record.Status.Verdicts, p.plan.Status.Verdicts) {
		if told.Has(v.Reason) {
			continue
		}
		p.Metrics.Happened(record, v.Reason, "")
		if notableWaits.Has(v.Reason) || (v.Effect != v1alpha1.EffectWait && !chosen.Has(v.Reason)) {
			p.publish(ctx, verdictEvent(record, v))
		}
	}
	if stale := v1alpha1.MeasurementStale; p.plan.Status.Measurement.State == stale && record.Status.Measurement.State != stale {
		p.Metrics.BecameStale(record)
	}
}

// reportOversize explains a status that could not be stored, if its size is why.
// The API server has three different errors for that, and none names the cause.
func (p *pass) reportOversize(ctx context.Context) {
	record, status := p.snapshot.Record, &p.plan.Status
	if stored, err := json.Marshal(status); err == nil && len(stored) > etcdLimit {
		p.publish(ctx, events.Event{Warning: true, Reason: reasonRecordTooLarge, Record: record.Name, Message: fmt.Sprintf(
			"%s: With %s, its record is above etcd's limit of 1.5 MiB, so no change can start. List some in excludedContainers, or annotate the workload with %s=true.",
			subjectOf(record), text.Plural(len(status.Containers), "container"), v1alpha1.AnnotationSkip)})
	}
}

func subjectOf(record *v1alpha1.AttuneWorkload) string {
	return strings.ToLower(string(record.Spec.Kind)) + "/" + record.Spec.Name
}

func (p *pass) publish(ctx context.Context, e events.Event) {
	log.FromContext(ctx).Info(e.Message, "policy", p.snapshot.Record.Spec.Policy, "reason", e.Reason)
	if p.snapshot.Policy != nil {
		p.Events.Publish(p.snapshot.Policy, e)
	}
}

// identity is a verdict's typed reason and object. Pods come and go, and count
// as one object.
type identity struct {
	reason v1alpha1.Reason
	object string
}

func identify(v *v1alpha1.Verdict) identity {
	if strings.HasPrefix(v.Object, "Pod/") {
		return identity{reason: v.Reason}
	}
	return identity{v.Reason, v.Object}
}

func newVerdicts(old, current []v1alpha1.VerdictSummary) []*v1alpha1.Verdict {
	seen := sets.New[identity]()
	for i := range old {
		seen.Insert(identify(&old[i].Verdict))
	}
	var added []*v1alpha1.Verdict
	for i := range current {
		if v := &current[i].Verdict; !seen.Has(identify(v)) {
			seen.Insert(identify(v))
			added = append(added, v)
		}
	}
	return added
}

func verdictEvent(record *v1alpha1.AttuneWorkload, v *v1alpha1.Verdict) events.Event {
	e := events.Event{
		Warning: v.Reason != v1alpha1.ReasonRolloutInProgress && v.Reason != v1alpha1.ReasonAwaitingPromotion,
		Reason:  v.Reason, Cause: v.Reason, Record: record.Name, Instance: identify(v).object,
		Message: strings.TrimSpace(text.Sentence(v.Message) + " " + v.Fix),
	}
	switch {
	case podSkips.Has(v.Reason):
		e.Reason = reasonResizeSkipped
	case v.Reason == v1alpha1.ReasonLastReplica:
		e.Reason = v1alpha1.ReasonEvictionBlocked
	}
	if policyWide.Has(v.Reason) {
		e.Record, e.Instance = "", ""
	} else {
		e.Message = subjectOf(record) + ": " + e.Message
	}
	return e
}

func hasVerdict(status *v1alpha1.AttuneWorkloadStatus, reason v1alpha1.Reason) bool {
	return slices.ContainsFunc(status.Verdicts, func(v v1alpha1.VerdictSummary) bool { return v.Reason == reason })
}

// sampleDeferred measures the age of Deferred resizes once a minute. It returns
// when to do so next, or zero.
func (p *pass) sampleDeferred() time.Time {
	if p.plan.Status.Pods.Deferred == 0 {
		return time.Time{}
	}
	if now := p.snapshot.Now; now.Sub(p.memory.sampledAt) >= time.Minute {
		p.memory.sampledAt = now
		for _, pod := range p.snapshot.Pods.Value {
			if answer, _ := pod.Answer(); answer == workload.Deferred && pod.Trial != nil {
				p.Metrics.StillDeferred(p.snapshot.Record, now.Sub(pod.Trial.At))
			}
		}
	}
	return p.memory.sampledAt.Add(time.Minute)
}
