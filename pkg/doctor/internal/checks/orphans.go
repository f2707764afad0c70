package checks

import (
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

const (
	// maxOrphansRead bounds the workloads whose pods are read, since a deleted cluster policy may leave thousands.
	maxOrphansRead = 200
	maxPodsNamed   = 20
)

// orphaned reports all the verdicts of the records that no policy has, since the other
// checks go by policy. It reads the pods itself, since the agent may be gone too.
func orphaned(ctx context.Context, v *view.View) (check.Outcome, error) {
	records, err := v.Records(ctx)
	outcome, reads := check.Fine("no record has outlived its policy"), 0
	stillChanged := func(record *v1alpha1.AttuneWorkload) (detail string, may bool) {
		if reads++; reads > maxOrphansRead {
			return "", record.Status.State.Accepted != nil || record.Divided()
		}
		pods := changedPods(ctx, v, record)
		if len(pods) == 0 {
			return "", false
		}
		return "still changed: " + text.List(pods, maxPodsNamed), true
	}
	stored := make(map[client.ObjectKey]bool, len(records))
	for _, record := range records {
		stored[client.ObjectKeyFromObject(record)] = true
	}
	for _, record := range records {
		// A main record speaks for all the workload's pods.
		spokenFor := record.OfPool() && stored[client.ObjectKey{Namespace: record.Namespace, Name: workload.MainName(record)}]
		if !record.Orphaned() {
			if spokenFor || record.Status.State.Seen == nil && record.Status.State.Accepted == nil && !record.Divided() || !policyGone(ctx, v, record) {
				continue
			}
			if detail, changed := stillChanged(record); changed {
				outcome.Add(check.Finding{
					Object: workloadObject(record), Detail: detail, Cause: "the policy is gone, no agent has seen that, and pods still have sizes that it gave them",
					Fix: "start the agent and undo them, or replace the pods", Effect: "the pods go back to their original size once the agent runs",
					Commands: attune("undo", workloadObject(record), "--to", string(v1alpha1.UndoOriginal)),
				})
			}
			continue
		}
		for _, held := range record.Status.Verdicts {
			finding := verdictFinding(view.Sized{AttuneWorkload: record}, held)
			switch {
			case held.Reason == v1alpha1.ReasonCleanupBlocked:
				// The deletion check has it.
				continue
			case held.Reason == v1alpha1.ReasonOrphaned && spokenFor:
				continue
			case held.Reason == v1alpha1.ReasonOrphaned && held.Until != nil:
				finding.Fix = "it goes by itself; to drop it now, with its history"
				finding.Effect = "its pods keep their sizes, and are no longer watched for harm"
				finding.Commands = on("delete", check.Object{Kind: "AttuneWorkload", Namespace: record.Namespace, Name: record.Name})
			case held.Reason == v1alpha1.ReasonOrphaned:
				// One cause for all, since a report shows no detail of a finding that is only alike.
				pods, _ := stillChanged(record)
				finding.Cause = "a workload with no policy still has sizes that the agent gave it. They are watched for harm, and its record goes 30 days after they are back (Orphaned)"
				finding.Detail = strings.TrimSuffix("Policy "+record.Spec.FormerPolicy+" no longer sizes the workload; "+pods, "; ")
				finding.Fix, finding.Topic = "let a policy select it, replace the pods, or undo it", "still changed"
			}
			outcome.Add(finding)
		}
	}
	return outcome, err
}

// policyGone is false where that cannot be told.
func policyGone(ctx context.Context, v *view.View, record *v1alpha1.AttuneWorkload) bool {
	if ref := v1alpha1.RefTo(record.Spec.Policy); ref.Cluster {
		list, err := view.List(ctx, v, &v1alpha1.AttuneClusterPolicyList{}, view.Everywhere)
		return err == nil && !slices.ContainsFunc(list.Items, func(p v1alpha1.AttuneClusterPolicy) bool { return p.Name == ref.Name })
	}
	stored, err := view.Once(v, "policy keys", func() (map[client.ObjectKey]bool, error) {
		list, err := view.List(ctx, v, &v1alpha1.AttunePolicyList{})
		keys := make(map[client.ObjectKey]bool, len(list.Items))
		for i := range list.Items {
			keys[client.ObjectKeyFromObject(&list.Items[i])] = true
		}
		return keys, err
	})
	return err == nil && !stored[client.ObjectKey{Namespace: record.Namespace, Name: record.Spec.Policy}]
}

// changedPods names the pods to which the agent gave a size other than their original. It has none if they cannot be read.
func changedPods(ctx context.Context, v *view.View, record *v1alpha1.AttuneWorkload) (names []string) {
	g := &gather.Gatherer{Reader: v.Reader}
	w, err := g.Workload(ctx, record.Namespace, record.Spec.Kind, record.Spec.Name)
	if err != nil {
		return nil
	}
	pods, _ := g.Pods(ctx, w)
	for _, pod := range pods {
		ours := pod.Trial != nil || trial.ReadInitialSize(pod.Annotations) != nil || w.Annotations[v1alpha1.AnnotationOriginalSize] != ""
		if pod.Live() && ours && differs(pod, record.Status.State.Original) {
			names = append(names, pod.Name)
		}
	}
	return names
}

func differs(pod *workload.Pod, original v1alpha1.Sizes) bool {
	for name, has := range pod.SpecResources {
		if was, known := original[name]; known && has != was {
			return true
		}
	}
	return false
}
