package explain

import (
	"context"
	"maps"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/explain"
)

// fromMemory reports whether a verdict rests on what only the running agent
// holds: its budget, its probes, or a write that failed.
func fromMemory(verdict v1alpha1.VerdictSummary) bool {
	return slices.Contains([]v1alpha1.Reason{
		v1alpha1.ReasonBudgetExhausted, v1alpha1.ReasonResizeFailed, v1alpha1.ReasonRevertFailed, v1alpha1.ReasonCleanupBlocked,
		v1alpha1.ReasonEvictionBlocked, v1alpha1.ReasonTemplatePatchFailed, v1alpha1.ReasonHPATuneFailed, v1alpha1.ReasonCheckUnavailable,
	}, verdict.Reason)
}

// outlookOf prefers the fresh decision to the stored one. now may be nil.
func outlookOf(stored *v1alpha1.AttuneWorkloadStatus, now *preview.Decision) (v1alpha1.Activity, *explain.Outlook) {
	status, outlook := stored, &explain.Outlook{Verdicts: []v1alpha1.VerdictSummary{}}
	if now != nil && now.Whole {
		status, outlook.Recomputed = &now.Plan.Status, true
		for _, action := range now.Plan.Pods {
			if action.Resize != nil {
				outlook.Due++
			}
		}
	}
	activity := status.Activity
	outlook.Pods, outlook.Verdicts = status.Pods, append(outlook.Verdicts, status.Verdicts...)
	for _, verdict := range stored.Verdicts {
		same := func(v v1alpha1.VerdictSummary) bool { return v.Reason == verdict.Reason }
		if !outlook.Recomputed || !fromMemory(verdict) || slices.ContainsFunc(status.Verdicts, same) {
			continue
		}
		outlook.Verdicts = append(outlook.Verdicts, verdict)
		if verdict.Effect != v1alpha1.EffectWarn {
			activity, outlook.Pods, outlook.Due = stored.Activity, stored.Pods, 0
		}
	}
	effects := []v1alpha1.Effect{v1alpha1.EffectBlock, v1alpha1.EffectWait, v1alpha1.EffectWarn}
	slices.SortStableFunc(outlook.Verdicts, func(a, b v1alpha1.VerdictSummary) int {
		return slices.Index(effects, a.Effect) - slices.Index(effects, b.Effect)
	})
	outlook.From, outlook.To = nextChange(status)
	outlook.Until = lastWait(outlook.Verdicts)
	return activity, outlook
}

func nextChange(status *v1alpha1.AttuneWorkloadStatus) (from, to v1alpha1.Sizes) {
	if open := status.State.Open; open != nil {
		return open.From, open.To
	}
	from, to = v1alpha1.Sizes{}, v1alpha1.Sizes{}
	for _, c := range status.Containers {
		if c.Next != nil {
			from[c.Name], to[c.Name] = c.Current, *c.Next
		}
	}
	if maps.Equal(from, to) {
		return nil, nil
	}
	return from, to
}

func lastWait(verdicts []v1alpha1.VerdictSummary) (until *metav1.Time) {
	for _, verdict := range verdicts {
		switch {
		case verdict.Effect == v1alpha1.EffectWarn:
		case verdict.Until == nil:
			return nil
		case until == nil || until.Before(verdict.Until):
			until = verdict.Until
		}
	}
	return until
}

// The reasons for a pod on which admission left no word.
const (
	reasonOlderThanPolicy v1alpha1.Reason = "OlderThanPolicy"
	reasonNotAsked        v1alpha1.Reason = "NotAsked"
)

// lacksSizingWebhook is false where it cannot be known: in a saved cluster, and to
// a tenant who may not list webhooks.
func (e *explainer) lacksSizingWebhook(ctx context.Context) bool {
	var installed registration.MutatingWebhookConfigurationList
	if e.Cluster.Client == nil || e.Cluster.Client.List(ctx, &installed) != nil {
		return false
	}
	return !slices.ContainsFunc(installed.Items, func(c registration.MutatingWebhookConfiguration) bool {
		return slices.ContainsFunc(c.Webhooks, func(w registration.MutatingWebhook) bool { return w.Name == agentinfo.SizingWebhook })
	})
}

// admissionOf reads what admission wrote on a pod, and tries the rules on the next.
func admissionOf(pod *corev1.Pod, now *preview.Decision, noWebhook bool) *explain.Pod {
	seen, result := workload.NewPod(pod), &explain.Pod{Name: pod.Name}
	var next decide.Birth
	if now.Whole && now.Workload.Value != nil {
		next = decide.AdmitNext(now.Snapshot)
		if noWebhook && next.Sizes != nil {
			next = decide.Birth{Verdicts: []v1alpha1.Verdict{{
				Effect: v1alpha1.EffectBlock, Reason: v1alpha1.ReasonFeatureOff,
				Message: "the webhook that sizes new pods is not installed",
				Fix:     "kubectl attune doctor -n " + pod.Namespace,
			}}}
		}
		result.Next = &explain.NextPod{From: now.Workload.Value.TemplateSizes(), To: next.Sizes, Verdicts: next.Verdicts}
	}
	if sized := seen.InitialSize(); sized != nil {
		result.Sized, result.From, result.To = true, sized.From, sized.To
		return result
	}
	result.Reason, result.Message = seen.NotSized()
	switch {
	case result.Reason != "":
	case pod.CreationTimestamp.Before(&now.Record.CreationTimestamp):
		result.Reason, result.Message = reasonOlderThanPolicy, "it was created before a policy selected its workload"
	case slices.ContainsFunc(next.Verdicts, func(v v1alpha1.Verdict) bool { return v.Reason == v1alpha1.ReasonFeatureOff }):
		result.Reason, result.Message = v1alpha1.ReasonFeatureOff, "initial sizing is not switched on"
	default:
		result.Reason = reasonNotAsked
		result.Message = "the agent left no word on it: initial sizing was off then, the policy was invalid, or the webhook did not answer. " +
			"`kubectl attune doctor` checks the webhook"
	}
	return result
}
