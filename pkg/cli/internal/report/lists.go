package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// Part is one cluster's share of a list report.
type Part struct {
	Selection

	// Context is empty unless several clusters were asked for.
	Context string
	Cluster *session.Cluster
}

func (p *Part) subject(record *v1alpha1.AttuneWorkload) explain.Subject {
	subject := SubjectOf(record)
	subject.Context = p.Context
	return subject
}

// Recommendations lists each record's sizes.
func Recommendations(parts []Part) explain.Recommendations {
	report := explain.Recommendations{Workloads: []explain.Recommendation{}}
	for _, part := range parts {
		for i := range part.Records {
			status := &part.Records[i].Status
			add(&report.Total, status)
			report.Workloads = append(report.Workloads, recommendationOf(part.subject(&part.Records[i]), status))
		}
	}
	return report
}

func recommendationOf(subject explain.Subject, status *v1alpha1.AttuneWorkloadStatus) explain.Recommendation {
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

func add(total *explain.Total, status *v1alpha1.AttuneWorkloadStatus) {
	s := status.Savings
	total.Workloads++
	total.Pods += int(status.Pods.Total)
	total.CPUTotal += s.CPUTotal
	total.CPUReduction += s.CPUReduction
	total.CPUIncrease += s.CPUIncrease
	total.MemoryTotal += s.MemoryTotal
	total.MemoryReduction += s.MemoryReduction
	total.MemoryIncrease += s.MemoryIncrease
	total.MonthlySavingsMicros += s.MonthlySavingsMicros
	total.MonthlyIncreaseMicros += s.MonthlyIncreaseMicros
}

// Net is the monthly saving less the monthly increase. Each is rounded to a cent
// first, so that the three agree where they are printed together.
func Net(s v1alpha1.WorkloadSavings) int64 {
	const cent = 10_000
	return ((s.MonthlySavingsMicros+cent/2)/cent - (s.MonthlyIncreaseMicros+cent/2)/cent) * cent
}

// Savings totals the records by namespace and by the name that groupOf gives
// each, with the largest saving first.
func Savings(parts []Part, groupOf func(*v1alpha1.AttuneWorkload) string) explain.Savings {
	report := explain.Savings{Groups: []explain.SavingsGroup{}}
	places := map[explain.SavingsGroup]int{}
	for _, part := range parts {
		for i := range part.Records {
			record := &part.Records[i]
			key := explain.SavingsGroup{Context: part.Context, Namespace: record.Namespace, Name: groupOf(record)}
			if _, seen := places[key]; !seen {
				places[key] = len(report.Groups)
				report.Groups = append(report.Groups, key)
			}
			add(&report.Groups[places[key]].Total, &record.Status)
			add(&report.Total, &record.Status)
		}
	}
	slices.SortStableFunc(report.Groups, func(a, b explain.SavingsGroup) int {
		return cmp.Compare(Net(b.WorkloadSavings), Net(a.WorkloadSavings))
	})
	return report
}

// History lists the changes that began or ended since a time.
func History(parts []Part, since time.Time) explain.History {
	report := explain.History{Changes: []explain.Change{}}
	for _, part := range parts {
		for i := range part.Records {
			record := &part.Records[i]
			for _, entry := range record.Status.History {
				if cmp.Or(entry.EndedAt, &entry.At).Time.Before(since) {
					continue
				}
				report.Changes = append(report.Changes, explain.Change{
					Subject: part.subject(record), HistoryEntry: entry, Replayable: pastReceipt(record, entry.ID) != nil,
				})
			}
		}
	}
	slices.SortStableFunc(report.Changes, func(a, b explain.Change) int { return a.At.Compare(b.At.Time) })
	return report
}

func pastReceipt(record *v1alpha1.AttuneWorkload, change int64) *v1alpha1.Receipt {
	for i, past := range record.Status.PastReceipts {
		if past.Change == change {
			return &record.Status.PastReceipts[i].Receipt
		}
	}
	return nil
}

// Status reports on one cluster's agents, and on the policies in scope.
func Status(ctx context.Context, part Part) (explain.Status, error) {
	var report explain.Status
	policies, err := PoliciesOf(ctx, part)
	if err != nil {
		return report, part.Cluster.Explain(err)
	}
	totals := map[[2]string]explain.Total{}
	for i := range part.Records {
		record := &part.Records[i]
		key := [2]string{record.Namespace, record.Spec.Policy}
		total := totals[key]
		add(&total, &record.Status)
		totals[key] = total
		report.Workloads = append(report.Workloads, explain.WorkloadStatus{
			Subject: part.subject(record), Activity: record.Status.Activity,
			Pods: record.Status.Pods, Progress: record.Status.Progress, Verdicts: record.Status.Verdicts,
		})
	}
	for i := range policies {
		status := policyStatus(&policies[i])
		status.Context, status.Total = part.Context, totals[[2]string{status.Namespace, status.Name}]
		if status.Total.Workloads > 0 || !part.Narrowed {
			report.Policies = append(report.Policies, status)
		}
	}
	report.Agents, _ = Agents(ctx, part.Cluster, part.Namespace) // A namespace's tenant may not read them.
	for i := range report.Agents {
		report.Agents[i].Context = part.Context
	}
	return report, nil
}

// PoliciesOf returns the policy that was named, or else all in scope.
func PoliciesOf(ctx context.Context, part Part) ([]v1alpha1.AttunePolicy, error) {
	if part.Policy != nil {
		return []v1alpha1.AttunePolicy{*part.Policy}, nil
	}
	return Policies(ctx, part.Cluster.Reader, part.Namespace)
}

func policyStatus(policy *v1alpha1.AttunePolicy) explain.PolicyStatus {
	status := explain.PolicyStatus{
		Namespace: policy.Namespace, Name: policy.Name, Mode: cmp.Or(policy.Status.Type, policy.Spec.UpdateStrategy.Type),
		Outdated: policy.Status.ObservedGeneration < policy.Generation,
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
