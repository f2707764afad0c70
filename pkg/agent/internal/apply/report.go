package apply

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// etcdLimit is the most bytes that etcd takes in a request, by default.
	etcdLimit = 3 << 19
	// maxAlikeEvents bounds the events for verdicts that differ only in their message.
	maxAlikeEvents = 4
)

// report publishes and counts what the status just stored has added. A restart
// repeats nothing, since the comparison is with the stored status.
func (p *pass) report(ctx context.Context) {
	record := p.snapshot.Record
	published := sets.New[v1alpha1.Reason]()
	for _, e := range p.plan.Events {
		published.Insert(e.Reason)
		p.Metrics.CountReason(record, e.Reason, e.Detail)
		// Each change has events of its own, which a series would hide.
		instance := fmt.Sprintf("status.history[%d]", p.plan.Status.State.LastID)
		p.publish(ctx, events.Event{Warning: e.Warning, Reason: e.Reason, Record: record.Name, Instance: instance, Message: e.Message})
	}
	for _, v := range newVerdicts(record.Status.Verdicts, p.plan.Status.Verdicts) {
		if published.Has(v.Reason) {
			continue
		}
		if v.first {
			p.Metrics.CountReason(record, v.Reason, "")
		}
		if rule := verdict.Lookup(v.Reason).Event; rule != verdict.EventNever && (rule != verdict.EventUnlessWait || v.Effect != v1alpha1.EffectWait) {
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
		p.publish(ctx, events.Event{Warning: true, Reason: verdict.ReasonRecordTooLarge, Record: record.Name, Message: fmt.Sprintf(
			"%s: With %s, its record is above etcd's limit of 1.5 MiB, so no change can start. List some in excludedContainers, or annotate the workload with %s=true.",
			subjectOf(record), text.Plural(len(status.Containers), "container"), v1alpha1.AnnotationSkip)})
	}
}

func subjectOf(record *v1alpha1.AttuneWorkload) string {
	return strings.TrimSuffix(strings.ToLower(string(record.Spec.Kind))+"/"+record.Spec.Name+"@"+record.Spec.Partition.Pool, "@")
}

func (p *pass) publish(ctx context.Context, e events.Event) {
	log.FromContext(ctx).Info(e.Message, "policy", p.snapshot.Record.Spec.Policy, "reason", e.Reason)
	// A cluster policy's events are outside the team's namespace, so the record gets these.
	switch {
	case p.policy != nil && !p.policy.ClusterWide():
		p.Events.Publish(p.policy, e)
	case e.Reason == v1alpha1.ReasonRecommendationsReady:
		// The record shows that itself, and these would be a third of a start's writes.
	case !p.gone:
		p.Events.PublishOn(p.policy, events.Object(v1alpha1.GroupVersion.WithKind("AttuneWorkload"), p.snapshot.Record), e)
	}
	// A workload's team looks there first. That a recommendation exists is news only to the policy's owner.
	if w := p.snapshot.Workload.Value; w != nil && w.UID != "" && e.Record != "" && e.Reason != v1alpha1.ReasonRecommendationsReady {
		e.Message = strings.TrimPrefix(e.Message, subjectOf(p.snapshot.Record)+": ")
		p.Events.PublishOn(p.policy, events.Object(w.GVK(), w), e)
	}
}

// identity leaves out a verdict's message, whose numbers may change on any pass.
// Pods come and go, and count as one object.
type identity struct {
	reason v1alpha1.Reason
	object string
	effect v1alpha1.Effect
}

func identify(v v1alpha1.VerdictSummary) identity {
	if strings.HasPrefix(v.Object, "Pod/") {
		return identity{v.Reason, "Pod", v.Effect}
	}
	return identity{v.Reason, v.Object, v.Effect}
}

// newVerdict is one that the stored status lacks.
type newVerdict struct {
	v1alpha1.Verdict

	// instance gives its event a series of its own, since a series keeps only its first message.
	instance string
	// first is set if no other verdict has had its reason and object.
	first bool
}

// newVerdicts returns the verdicts with a new message, where those of an identity
// have grown in number. So a quota that becomes short of a second resource is
// reported, and a number that moves is not.
func newVerdicts(old, current []v1alpha1.VerdictSummary) (added []newVerdict) {
	growth, reported, seen := map[identity]int{}, map[identity]int{}, sets.New[identity]()
	for _, v := range old {
		growth[identify(v)]--
		reported[identify(v)]++
		seen.Insert(identity{reason: v.Reason, object: identify(v).object})
	}
	for _, v := range current {
		growth[identify(v)]++
	}
	for _, v := range current {
		id := identify(v)
		unchanged := func(o v1alpha1.VerdictSummary) bool { return identify(o) == id && o.Message == v.Message }
		if n := reported[id]; n == 0 || id.object != "Pod" && growth[id] > 0 && n < maxAlikeEvents && !slices.ContainsFunc(old, unchanged) {
			subject := identity{reason: v.Reason, object: id.object}
			added = append(added, newVerdict{v.Verdict, fmt.Sprintf("%s[%s,%d]", id.object, v.Effect, n), !seen.Has(subject)})
			reported[id]++
			seen.Insert(subject)
		}
	}
	return added
}

func verdictEvent(record *v1alpha1.AttuneWorkload, v newVerdict) events.Event {
	entry := verdict.Lookup(v.Reason)
	e := events.Event{
		Warning: entry.Event != verdict.EventNormal,
		Reason:  cmp.Or(entry.EventReason, v.Reason), Cause: v.Reason, Record: record.Name, Instance: v.instance,
		Message: strings.TrimSpace(text.Sentence(v.Message) + " " + v.Fix),
	}
	if entry.Event == verdict.EventPerPolicy {
		e.Record, e.Instance = "", ""
	} else {
		e.Message = subjectOf(record) + ": " + e.Message
	}
	return e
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
