package v1alpha1

import "strings"

// WorkloadKind is a workload's kind. The seven known kinds go by their names alone. Any
// other carries its API group, as kubectl writes it: Cluster.postgresql.cnpg.io.
type WorkloadKind string

// The known kinds, whose objects Attune reads.
const (
	KindDeployment  WorkloadKind = "Deployment"
	KindStatefulSet WorkloadKind = "StatefulSet"
	KindDaemonSet   WorkloadKind = "DaemonSet"
	KindReplicaSet  WorkloadKind = "ReplicaSet"
	KindJob         WorkloadKind = "Job"
	KindCronJob     WorkloadKind = "CronJob"
	KindRollout     WorkloadKind = "Rollout"
)

const (
	// KindLabelled is the kind of the pods that share a value of LabelWorkload.
	KindLabelled WorkloadKind = "Workload.attune.io"
	// AnyKind stands for every kind, in a policy.
	AnyKind WorkloadKind = "*"
)

var knownGroups = map[WorkloadKind]string{
	KindDeployment: "apps", KindStatefulSet: "apps", KindDaemonSet: "apps", KindReplicaSet: "apps",
	KindJob: "batch", KindCronJob: "batch", KindRollout: "argoproj.io",
}

// KindIn joins an API group and a kind. A known kind needs no group.
func KindIn(apiGroup string, kind WorkloadKind) WorkloadKind {
	if apiGroup == "" || apiGroup == knownGroups[kind] {
		return kind
	}
	return kind + "." + WorkloadKind(apiGroup)
}

// Split undoes KindIn. The group is empty for a known kind.
func (k WorkloadKind) Split() (apiGroup string, kind WorkloadKind) {
	name, group, _ := strings.Cut(string(k), ".")
	return group, WorkloadKind(name)
}

// Known reports whether the kind is one of the seven.
func (k WorkloadKind) Known() bool { return knownGroups[k] != "" }
