package policy

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/api/v1alpha1"
)

// publishEvents publishes what is new since the last pass.
func (l *loop) publishEvents(f facts, before v1alpha1.AttunePolicyStatus) {
	warn := func(reason v1alpha1.Reason, instance, message string) {
		l.Publish(f.policy, events.Event{Warning: true, Reason: reason, Instance: instance, Message: message})
	}
	edited := before.ObservedGeneration != f.policy.Generation

	was := meta.FindStatusCondition(before.Conditions, v1alpha1.ConditionReady)
	is := meta.FindStatusCondition(f.policy.Status.Conditions, v1alpha1.ConditionReady)
	if is.Reason == v1alpha1.ReadyInvalidConfig && (was == nil || was.Message != is.Message) {
		warn(v1alpha1.ReasonInvalidConfig, "", is.Message)
	}
	if edited && f.invalid == nil {
		for _, warning := range f.settings.Warnings() {
			warn(verdict.ReasonIneffectiveSetting, warning.Field, warning.Message)
		}
	}

	last, conflict := l.lastPasses.Of(keyOf(f.policy)), f.selection.describeLosses()
	if conflict != "" && conflict != last.conflict {
		warn(v1alpha1.ReadyPolicyConflict, "", conflict)
	}
	last.records.Store(int64(len(f.records)))
	last.conflict, last.waitingSince = conflict, time.Time{}
}
