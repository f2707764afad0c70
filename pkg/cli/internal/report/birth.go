package report

import (
	"context"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/agentinfo"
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

// lacksSizingWebhook is false where it cannot be known: in a saved cluster, and to
// a tenant who may not list webhooks.
func (e *Explainer) lacksSizingWebhook(ctx context.Context) bool {
	var installed registration.MutatingWebhookConfigurationList
	if e.cluster.Client == nil || e.cluster.Client.List(ctx, &installed) != nil {
		return false
	}
	return !slices.ContainsFunc(installed.Items, func(c registration.MutatingWebhookConfiguration) bool {
		return slices.ContainsFunc(c.Webhooks, func(w registration.MutatingWebhook) bool { return w.Name == agentinfo.SizingWebhook })
	})
}

// birthOf reads what admission wrote on a pod, and tries the rules on the next.
func birthOf(pod *corev1.Pod, now *decision, noWebhook bool) *explain.Pod {
	seen, birth := workload.NewPod(pod), &explain.Pod{Name: pod.Name}
	var next decide.Birth
	if now.whole && now.Workload.Value != nil {
		next = decide.AdmitNext(now.Snapshot)
		if noWebhook && next.Sizes != nil {
			next = decide.Birth{Verdicts: []v1alpha1.Verdict{{
				Effect: v1alpha1.EffectBlock, Reason: v1alpha1.ReasonFeatureOff,
				Message: "the webhook that sizes new pods is not installed",
				Fix:     "kubectl attune doctor -n " + pod.Namespace,
			}}}
		}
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
