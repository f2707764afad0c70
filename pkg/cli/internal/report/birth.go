package report

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
)

// The reasons for a pod on which admission left no word.
const (
	ReasonOlderThanPolicy v1alpha1.Reason = "OlderThanPolicy"
	ReasonNotAsked        v1alpha1.Reason = "NotAsked"
)

// birthOf reads what admission wrote on a pod, and tries the rules on the next.
func birthOf(pod *corev1.Pod, now *decision) *explain.Pod {
	seen, birth := workload.NewPod(pod), &explain.Pod{Name: pod.Name}
	var next decide.Birth
	if now.whole && now.Workload.Value != nil {
		next = decide.AdmitNext(now.Snapshot)
		birth.Next = &explain.NextPod{From: now.Workload.Value.TemplateSizes(), To: next.Sizes, Verdicts: next.Verdicts}
	}
	if sized := seen.InitialSize(); sized != nil {
		birth.Sized, birth.From, birth.To = true, sized.From, sized.To
		return birth
	}
	birth.Reason, birth.Message = seen.NotSized()
	switch {
	case birth.Reason != "":
	case pod.CreationTimestamp.Before(&now.Record.CreationTimestamp):
		birth.Reason, birth.Message = ReasonOlderThanPolicy, "it was created before a policy selected its workload"
	case slices.ContainsFunc(next.Verdicts, func(v v1alpha1.Verdict) bool { return v.Reason == v1alpha1.ReasonFeatureOff }):
		birth.Reason, birth.Message = v1alpha1.ReasonFeatureOff, "initial sizing is not switched on"
	default:
		birth.Reason = ReasonNotAsked
		birth.Message = "the agent left no word on it: initial sizing was off then, the policy was invalid, or the webhook did not answer. " +
			"`kubectl attune doctor` checks the webhook"
	}
	return birth
}
