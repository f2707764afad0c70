package gate

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

func verdict(effect v1alpha1.Effect, reason v1alpha1.Reason, object, message, fix string) []v1alpha1.Verdict {
	return []v1alpha1.Verdict{{Effect: effect, Reason: reason, Object: object, Message: message, Fix: fix}}
}

func block(reason v1alpha1.Reason, object, message, fix string) []v1alpha1.Verdict {
	return verdict(v1alpha1.EffectBlock, reason, object, message, fix)
}

func wait(reason v1alpha1.Reason, object, message, fix string) []v1alpha1.Verdict {
	return verdict(v1alpha1.EffectWait, reason, object, message, fix)
}

func warn(reason v1alpha1.Reason, object, message, fix string) []v1alpha1.Verdict {
	return verdict(v1alpha1.EffectWarn, reason, object, message, fix)
}

// until rounds up to the second that a record can store.
func until(end time.Time, verdicts []v1alpha1.Verdict) []v1alpha1.Verdict {
	verdicts[0].Until = new(metav1.NewTime(end.Add(time.Second - 1).Truncate(time.Second).UTC()))
	return verdicts
}

// unreadable blocks for want of a fact.
func unreadable(reason v1alpha1.Reason, what, why, resource string) []v1alpha1.Verdict {
	return block(reason, "", fmt.Sprintf("cannot read %s: %s", what, why),
		fmt.Sprintf("check that the agent may list and watch %s: kubectl attune doctor", resource))
}

func (j *Judge) namespace() string {
	switch {
	case j.s.Record != nil:
		return j.s.Record.Namespace
	case j.workload != nil:
		return j.workload.Namespace
	default:
		return ""
	}
}

func (j *Judge) policyName() string {
	var name string
	if j.s.Record != nil {
		name = j.s.Record.Spec.Policy
	}
	if j.settings != nil {
		name = cmp.Or(j.settings.Policy, name)
	}
	return name
}

func (j *Judge) policy() string { return "AttunePolicy/" + j.policyName() }

// kubectl spells a command in the workload's namespace.
func (j *Judge) kubectl(format string, args ...any) string {
	return "kubectl -n " + j.namespace() + " " + fmt.Sprintf(format, args...)
}

// patchPolicy spells the command that merges JSON into the policy's spec.
func (j *Judge) patchPolicy(spec string) string {
	return j.kubectl(`patch attunepolicy %s --type merge -p '{"spec":%s}'`, j.policyName(), spec)
}

func (j *Judge) patchStrategy(field, value string) string {
	return j.patchPolicy(fmt.Sprintf(`{"updateStrategy":{%q:%s}}`, field, value))
}
