package prometheus

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/usage"
)

// kube-state-metrics' series, and the labels that they have.
const (
	podOwnerMetric        = "kube_pod_owner"
	jobOwnerMetric        = "kube_job_owner"
	replicaSetOwnerMetric = "kube_replicaset_owner"
	podLabelsMetric       = "kube_pod_labels"

	ownerKindLabel  = "owner_kind"
	ownerNameLabel  = "owner_name"
	controllerLabel = "owner_is_controller"
	// workloadLabel is there only if kube-state-metrics' --metric-labels-allowlist has attune.io/workload.
	workloadLabel = "label_attune_io_workload"
)

// podSelection is how a query finds one workload's pods.
type podSelection struct {
	namespace, pattern, except string
	containers                 usage.ContainerNames
	owner                      usage.PodOwner
}

// in evaluates an expression for the selection's pods. With an owner, kube-state-metrics decides
// at each step for the pods that it knows, and the name decides for the rest.
func (pods podSelection) in(s *Source, step time.Duration, expression func(matchers []string) string) string {
	byName := expression(s.podMatchers(pods.namespace, pods.pattern, pods.except, pods.containers))
	if pods.owner == (usage.PodOwner{}) {
		return byName
	}
	// A value may sum up the hour before it, by when its pod can be gone.
	state := kubeState{s, pods.namespace, max(step, usage.StrainPeriod)}
	on := "on (" + labelName(s.config.PodLabel) + ")"
	return fmt.Sprintf("(((%s) and %s %s) or ((%s) unless %[2]s %[5]s))",
		expression(s.podMatchers(pods.namespace, ".+", "", pods.containers)), on, state.own(pods.owner), byName, state.anyones(pods))
}

// kubeState writes expressions that have a series for each of some pods.
type kubeState struct {
	*Source

	namespace string
	lookback  time.Duration
}

func (k kubeState) series(metric string, matchers ...string) string {
	matchers = slices.Concat([]string{match("namespace", "=", k.namespace)}, matchers)
	return over("last_over_time", selector(metric, k.withMatchers(matchers...)), k.lookback)
}

// controlled reads an owner metric. An object with no owner has a series too.
func (k kubeState) controlled(metric string, matchers ...string) string {
	return k.series(metric, append(matchers, match(controllerLabel, "!=", "false"))...)
}

// through gives the pods whose Job or ReplicaSet has a series that fits some matchers.
func (k kubeState) through(kind, metric, nameLabel string, pods, owners []string) string {
	return fmt.Sprintf("(%s and on (%s) %s)", k.controlled(podOwnerMetric, append(slices.Clone(pods), match(ownerKindLabel, "=", kind))...),
		ownerNameLabel, tag(aggregate("max", []string{nameLabel}, k.controlled(metric, owners...)), ownerNameLabel, "$1", nameLabel, "(.*)"))
}

func (k kubeState) between(owner usage.PodOwner, pods, owners, jobs []string) (terms []string) {
	if owner.Jobs {
		terms = append(terms, k.through("Job", jobOwnerMetric, "job_name", pods, slices.Concat(owners, jobs)))
	}
	if owner.ReplicaSets {
		terms = append(terms, k.through("ReplicaSet", replicaSetOwnerMetric, "replicaset", pods, owners))
	}
	return terms
}

// own gives the pods that are known to be the owner's.
func (k kubeState) own(owner usage.PodOwner) string {
	if owner.Kind == "" {
		return k.byPod(k.series(podLabelsMetric, match(workloadLabel, "=", owner.Name)))
	}
	named := []string{match(ownerKindLabel, "=", owner.Kind), match(ownerNameLabel, "=", owner.Name)}
	terms := k.between(owner, nil, named, []string{match("job_name", "=~", usage.GeneratedJobs)})
	if owner.Direct {
		terms = append(terms, k.controlled(podOwnerMetric, named...))
	}
	return k.byPod(fmt.Sprintf("(%s) unless on (pod) %s", strings.Join(terms, " or "), k.series(podLabelsMetric, match(workloadLabel, "!=", ""))))
}

// anyones gives, of the pods whose names fit, those whose workload is known.
func (k kubeState) anyones(pods podSelection) string {
	fitting := match("pod", "=~", pods.pattern)
	terms := []string{k.series(podLabelsMetric, fitting, match(workloadLabel, "!=", ""))}
	if owner := pods.owner; owner.Kind != "" {
		direct := []string{fitting}
		if owner.Jobs || owner.ReplicaSets {
			direct = append(direct, match(ownerKindLabel, "!~", "Job|ReplicaSet"))
		}
		terms = slices.Concat(terms, []string{k.controlled(podOwnerMetric, direct...)}, k.between(owner, []string{fitting}, nil, nil))
	}
	return k.byPod(strings.Join(terms, " or "))
}

// byPod gives the pod's name the label that the usage metrics have it in.
func (k kubeState) byPod(expression string) string {
	if k.config.PodLabel == "pod" {
		return "(" + expression + ")"
	}
	return tag(expression, k.config.PodLabel, "$1", "pod", "(.*)")
}
