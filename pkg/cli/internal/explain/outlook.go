package explain

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// outlookOf prefers the fresh decision to the stored one. now may be nil.
func (e *explainer) outlookOf(stored *v1alpha1.AttuneWorkloadStatus, now *preview.Decision) (v1alpha1.Activity, *explain.Outlook) {
	status, outlook := stored, &explain.Outlook{}
	if now != nil && now.Complete {
		status, outlook.Recomputed = &now.Plan.Status, true
		for _, action := range now.Plan.Pods {
			if action.Resize != nil {
				outlook.Due++
			}
		}
	}
	activity := status.Activity
	outlook.Pods, outlook.Verdicts = status.Pods, summary.Verdicts(status.Verdicts, e.Cluster.Connection)
	// Only the running agent knows its budget, its checks and its failed writes.
	for _, old := range summary.Verdicts(stored.Verdicts, e.Cluster.Connection) {
		same := func(v v1alpha1.VerdictSummary) bool {
			return v.Reason == old.Reason && v.Effect == old.Effect && v.Object == old.Object
		}
		if !outlook.Recomputed || !verdict.Lookup(old.Reason).FromMemory || slices.ContainsFunc(status.Verdicts, same) {
			continue
		}
		outlook.Verdicts = append(outlook.Verdicts, old)
		if old.Effect != v1alpha1.EffectWarn {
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

// The reasons for a pod that admission did not annotate.
const (
	reasonOlderThanPolicy v1alpha1.Reason = "OlderThanPolicy"
	reasonNotAsked        v1alpha1.Reason = "NotAsked"
)

// admissionOf reads what admission wrote on a pod, and works out what the next pod would get.
func (e *explainer) admissionOf(pod *corev1.Pod, now *preview.Decision) *explain.Pod {
	seen, result := workload.NewPod(pod), &explain.Pod{Name: pod.Name}
	result.Resize = resizeOf(seen.Trial, &now.Record.Status)
	var next decide.AdmissionResult
	if now.Complete && now.Workload.Value != nil {
		next = decide.AdmitNext(now.Snapshot)
		for i, v := range next.Verdicts {
			next.Verdicts[i] = summary.Connected(v, e.Cluster.Connection)
		}
		result.Next = &explain.NextPod{From: now.Workload.Value.TemplateSizes(), To: next.Sizes, Verdicts: next.Verdicts}
	}
	if sized := trial.ReadInitialSize(seen.Annotations); sized != nil {
		result.Sized, result.From, result.To = true, sized.From, sized.To
		return result
	}
	result.Reason, result.Message = trial.NotSized(seen.Annotations)
	switch {
	case result.Reason != "":
	case pod.CreationTimestamp.Before(&now.Record.CreationTimestamp):
		result.Reason, result.Message = reasonOlderThanPolicy, "it was created before a policy selected its workload"
	case next.Verdicts.Has(v1alpha1.ReasonFeatureOff):
		result.Reason, result.Message = v1alpha1.ReasonFeatureOff, "initial sizing is not switched on"
	default:
		result.Reason = reasonNotAsked
		result.Message = "the agent left no word on it: initial sizing was off then, the policy was invalid, or the webhook did not answer. " +
			e.Cluster.Connection.Sprintf("%s checks the webhook", ui.Attune("doctor"))
	}
	return result
}
