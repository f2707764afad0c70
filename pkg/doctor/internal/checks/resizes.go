package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

func frozen(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := view.Policies(ctx, v)
	if err != nil {
		return check.Outcome{}, err
	}
	outcome := check.Fine("no policy's namespace is frozen")
	namespaces, unread := v.Namespaces(ctx)
	reported := map[string]bool{}
	for i := range namespaces {
		name := namespaces[i].Name
		if !workload.IsTrue(namespaces[i].Annotations[v1alpha1.AnnotationFreeze]) ||
			!slices.ContainsFunc(policies, func(p *view.Policy) bool { return p.Namespace == name }) {
			continue
		}
		object := check.Object{Kind: "Namespace", Name: name}
		reported[name] = true
		outcome.Add(check.Finding{
			Object: object, Cause: "the namespace is frozen, so no new change starts in it; reverts and undos still run",
			Effect: "changes start again in the whole namespace",
			Fix:    "when the time has come, lift the freeze", Commands: kubectl("attune", "unfreeze", "-n", name),
		})
	}
	// The agent may see a freeze that doctor may not, or be unable to look.
	held, err := verdictsOf(verdict.CheckFrozen, "")(ctx, v)
	outcome.Findings = append(outcome.Findings, slices.DeleteFunc(held.Findings, func(f check.Finding) bool { return reported[f.Object.Namespace] })...)
	return outcome, cmp.Or(err, unread)
}

// observationSlack covers the kubelet's delay and the checks that need a whole
// window after the observation period.
const observationSlack = 15 * time.Minute

// observation reads the pods themselves, since a stuck agent writes no verdict.
func observation(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := view.Policies(ctx, v)
	if err != nil {
		return check.Outcome{}, err
	}
	byKey := map[types.NamespacedName]*view.Policy{}
	for _, p := range policies {
		byKey[p.Key()] = p
	}
	tracked, err := view.List(ctx, v, &corev1.PodList{}, client.MatchingLabels{v1alpha1.LabelTracked: "true"})
	outcome := check.Fine("no pod is stuck under observation")
	for i := range tracked.Items {
		pod := workload.NewPod(&tracked.Items[i])
		p := byKey[types.NamespacedName{Namespace: pod.Namespace, Name: pod.Annotations[v1alpha1.AnnotationPolicy]}]
		if !pod.Live() || p == nil && v.Policy != "" || v.Record != nil && !podSelector(ctx, v, v.Record).Matches(labels.Set(pod.Labels)) {
			continue
		}
		object := check.Object{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name}
		finding := check.Finding{
			Object: object, Fix: "stop tracking it; it keeps its size", Commands: on("label", object, v1alpha1.LabelTracked+"-"),
			Effect: "the pod's last change can no longer be reverted",
		}
		switch {
		case pod.Surge != nil && pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] == "" && (p == nil || v.Now.Sub(pod.Surge.At) > trial.LongestSurge+observationSlack):
			finding.Cause, finding.Fix = "the pod was taken out of its ReplicaSet to be replaced, and was not handed back", "let its ReplicaSet adopt it"
			finding.Commands = on("patch", object, "--type", "merge", "-p",
				fmt.Sprintf(`{"metadata":{"labels":{%q:%q},"ownerReferences":null}}`, appsv1.DefaultDeploymentUniqueLabelKey, pod.Surge.Hash))
			finding.Effect = "its ReplicaSet deletes the extra pod"
		case pod.TrialUnparseable:
			finding.Cause = "the pod is labelled as tracked, but its " + v1alpha1.AnnotationTrial + " annotation cannot be read"
		case p == nil && v.Now.Sub(pod.Trial.At) > agentTimeout:
			finding.Cause = "the pod is still tracked, but its policy is gone"
		case p != nil && overdue(pod, p, v.Now):
			finding.Cause, finding.Detail = "the pod's observation should have ended long ago", "resized "+text.Relative(pod.Trial.At, v.Now)
			finding.Fix, finding.Effect = "check that the agent runs and may patch pods, and see what it waits for", ""
			finding.Commands = attune("explain", policyObject(p))
		default:
			continue
		}
		outcome.Add(finding)
	}
	return outcome, err
}

func overdue(pod *workload.Pod, p *view.Policy, now time.Time) bool {
	if answer, _ := pod.Answer(); !pod.Trial.Active() || answer == workload.Deferred || p.Unseen != nil {
		return false
	}
	update := p.Settings.Update
	longest := max(update.SafetyObservationPeriod, update.Canary.ObservationPeriod, p.Settings.Metrics.RateWindow)
	for _, guardrail := range update.SLOGuardrails {
		longest = max(longest, guardrail.EvaluationWindow)
	}
	return now.Sub(cmp.Or(pod.Trial.Since, pod.Trial.At)) > longest+observationSlack
}
