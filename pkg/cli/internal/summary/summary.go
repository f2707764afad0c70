// Package summary turns records and policies into the values that several reports share.
package summary

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// ShortName writes a workload as an argument: deploy/checkout.
func ShortName(kind v1alpha1.WorkloadKind, name string) string {
	if known := workload.KindOf(kind); known != nil {
		return known.Short + "/" + name
	}
	return strings.ToLower(string(kind)) + "/" + name
}

// SubjectOf identifies a record's workload.
func SubjectOf(record *v1alpha1.AttuneWorkload) explain.Subject {
	return explain.Subject{Namespace: record.Namespace, Kind: record.Spec.Kind, Name: record.Spec.Name, Pool: record.Spec.Partition.Pool, Policy: record.Spec.Policy}
}

// RecommendationOf summarizes a record.
func RecommendationOf(subject explain.Subject, status *v1alpha1.AttuneWorkloadStatus) explain.Recommendation {
	return explain.Recommendation{
		Subject: subject, Mode: status.Mode, Activity: status.Activity, Measurement: status.Measurement,
		Progress: status.Progress, Pods: status.Pods.Total, Containers: containersOf(status), Savings: status.Savings,
	}
}

func containersOf(status *v1alpha1.AttuneWorkloadStatus) []explain.ContainerRecommendation {
	containers := make([]explain.ContainerRecommendation, len(status.Containers))
	for i, sizes := range status.Containers {
		containers[i] = explain.ContainerRecommendation{ContainerSizes: sizes, Confidence: map[corev1.ResourceName]int64{}}
		for _, r := range size.Resources {
			if derivation := status.Receipt.Derivation(sizes.Name, r); derivation != nil {
				containers[i].Confidence[r] = derivation.Confidence
			}
		}
	}
	return containers
}

// Add counts a record's workload in a total.
func Add(total *explain.Total, status *v1alpha1.AttuneWorkloadStatus) {
	AddAdvised(total, &explain.Recommendation{Measurement: status.Measurement, Savings: status.Savings, Pods: status.Pods.Total})
}

// AddAdvised counts a workload, its pods and their requests in a total, and its savings if they rest on fresh data.
func AddAdvised(total *explain.Total, w *explain.Recommendation) {
	if !w.Counted {
		total.Workloads++
	}
	total.Pods += int(w.Pods)
	savings.Sum(&total.WorkloadSavings, savings.Trusted(w.Savings, w.Measurement))
	total.AwaitingRollout.Workloads += w.AwaitingRollout.Workloads
	savings.Sum(&total.AwaitingRollout.WorkloadSavings, w.AwaitingRollout.WorkloadSavings)
}

// AddRecord is Add for any of a workload's records. Only its main one counts as a workload.
func AddRecord(total *explain.Total, subject explain.Subject, status *v1alpha1.AttuneWorkloadStatus) {
	if Add(total, status); subject.Pool != "" {
		total.Workloads--
	}
}

// Net is the monthly saving less the monthly increase. Each is rounded to a cent
// first, so that the three agree where they are printed together.
func Net(s v1alpha1.WorkloadSavings) int64 {
	const cent = 10_000
	return ((s.MonthlySavingsMicros+cent/2)/cent - (s.MonthlyIncreaseMicros+cent/2)/cent) * cent
}

// PastReceipt returns the receipt behind a change, or nil.
func PastReceipt(record *v1alpha1.AttuneWorkload, change int64) *v1alpha1.Receipt {
	for i, past := range record.Status.PastReceipts {
		if past.Change == change {
			return &record.Status.PastReceipts[i].Receipt
		}
	}
	return nil
}

// PolicyStatus summarizes a policy, without its total.
func PolicyStatus(policy *v1alpha1.AttunePolicy) explain.PolicyStatus {
	status := explain.PolicyStatus{
		Namespace: policy.Namespace, Name: policy.Name, Mode: cmp.Or(policy.Status.Type, policy.Spec.UpdateStrategy.Type),
		Outdated: policy.Status.ObservedGeneration < policy.Generation, Unread: policy.Unread(),
	}
	if ready := meta.FindStatusCondition(policy.Status.Conditions, v1alpha1.ConditionReady); ready != nil {
		status.Ready, status.Reason, status.Message = ready.Status == metav1.ConditionTrue, ready.Reason, ready.Message
	}
	return status
}

// Agents reads the agents' heartbeats, the latest first. Given a namespace, it
// leaves out the shards of other namespaces.
func Agents(ctx context.Context, cluster *session.Cluster, namespace string) ([]explain.Agent, error) {
	found, err := agentinfo.Find(ctx, cluster.Reader, "")
	found = slices.DeleteFunc(found, func(a agentinfo.Agent) bool { return namespace != "" && !a.Shard.Drives(namespace) })
	agents := make([]explain.Agent, len(found))
	for i, agent := range found {
		agents[i] = explain.Agent{
			Namespace: agent.Namespace, Version: agent.Version, Shard: agent.Shard.String(),
			Heartbeat: metav1.NewTime(agent.Heartbeat), Alive: agent.Alive(cluster.Now()),
		}
	}
	return agents, err
}

// LeastConfidence is -1 if nothing is recommended.
func LeastConfidence(r *explain.Recommendation) int64 {
	var all []int64
	for _, container := range r.Containers {
		all = slices.AppendSeq(all, maps.Values(container.Confidence))
	}
	if len(all) == 0 {
		return -1
	}
	return slices.Min(all)
}

// Connected returns a verdict whose commands have the caller's connection flags.
func Connected(v v1alpha1.Verdict, connection ui.Connection) v1alpha1.Verdict {
	if fix := verdict.FixOf(v); v.Remedy != nil {
		v.Fix, v.Remedy = verdict.Render(fix, connection), &fix
		for i, command := range fix.Commands {
			fix.Commands[i] = append(slices.Clip(command), connection...)
		}
	}
	return v
}

// Verdicts is Connected for a record's verdicts. It never returns nil.
func Verdicts(stored []v1alpha1.VerdictSummary, connection ui.Connection) []v1alpha1.VerdictSummary {
	all := append([]v1alpha1.VerdictSummary{}, stored...)
	for i := range all {
		all[i].Verdict = Connected(all[i].Verdict, connection)
	}
	return all
}
