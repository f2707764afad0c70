package policy

import (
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

	key := keyOf(f.policy)
	now := memory{records: len(f.records), conflict: f.selection.describeLosses()}
	if now.conflict != "" && now.conflict != l.index.memoryOf(key).conflict {
		warn(v1alpha1.ReadyPolicyConflict, "", now.conflict)
	}
	l.index.setMemory(key, now)
}
