package prometheus

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/text"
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
	// strays is RE2 that covers the owner's pods whose names do not fit. It is empty if there are none.
	strays string
}

const (
	anyPod = ".+"
	// maxStraysBytes keeps a list of names a small part of a query.
	maxStraysBytes, maxStrays = 2000, 100
)

func selectionOf(w usage.Workload) podSelection {
	return podSelection{
		namespace: w.Namespace, pattern: regexp.QuoteMeta(w.Pods.Prefix) + grouped(w.Pods.Suffix), except: w.Pods.Except, owner: w.Pods.Owner, strays: anyPod,
	}
}

// in evaluates an expression for the selection's pods. With an owner, kube-state-metrics decides
// at each step for the pods that it knows, and the name decides for the rest.
func (pods podSelection) in(s *Source, step time.Duration, expression func(matchers []string) string) string {
	found := expression(s.podMatchers(pods.namespace, pods.pattern, pods.except, pods.containers))
	if pods.owner == (usage.PodOwner{}) {
		return found
	}
	state, on := kubeState{s, pods.namespace, lookbackFor(step)}, "on ("+labelName(s.config.PodLabel)+")"
	found = fmt.Sprintf("((%s) unless %s %s)", found, on, state.byPod(state.others(pods)))
	if pods.strays == "" {
		return found
	}
	return fmt.Sprintf("(%s or ((%s) and %s %s))",
		found, expression(s.podMatchers(pods.namespace, pods.strays, "", pods.containers)), on, state.byPod(state.own(pods.owner)))
}

// lookbackFor allows for a value that sums up the hour before it, by when its pod can be gone.
func lookbackFor(step time.Duration) time.Duration { return max(step, usage.StrainPeriod) }

// findStrays asks for the names of the pods that only kube-state-metrics can tell are a workload's,
// by its index in the query. It spares reading every pod of a namespace once for each workload there,
// which is what a failure falls back on.
func findStrays(ctx context.Context, s *Source, q usage.Query) (map[int]string, error) {
	strays, names := map[int]string{}, map[int][]string{}
	var owned []int
	for i, w := range q.Workloads {
		if w.Pods.Owner != (usage.PodOwner{}) {
			owned, strays[i] = append(owned, i), anyPod
		}
	}
	lookback := time.Duration(q.Range.Len())*q.Step + lookbackFor(q.Step)
	err := inPieces(owned, func(some []int) error {
		query := text.Join(some, " or ", func(i int) string {
			pods := selectionOf(q.Workloads[i])
			unfit := kubeState{s, pods.namespace, lookback}.own(pods.owner, match("pod", "!~", pods.pattern))
			return tag(fmt.Sprintf("topk(%d,%s)", maxStrays+1, aggregate("max", []string{"pod"}, unfit)), ownerLabel, strconv.Itoa(i), "pod", ".*")
		})
		if len(query) > maxQueryBytes && len(some) > 1 {
			return wire.TooLarge(backend, nil)
		}
		err := s.instant(ctx, "owners", query, q.Range.Time(q.Range.Last), func(labels map[string]string, _ float64) {
			if i, err := strconv.Atoi(labels[ownerLabel]); err == nil && strays[i] != "" && len(names[i]) <= maxStrays {
				names[i] = append(names[i], byName(labels["pod"]))
			}
		})
		for _, i := range some {
			slices.Sort(names[i])
			if list := strings.Join(names[i], "|"); err == nil && len(names[i]) <= maxStrays && len(list) <= maxStraysBytes {
				strays[i] = list
			}
		}
		return err
	})
	if err != nil && usage.AsError(err).Outage() && usage.AsError(err).Cause != usage.CauseTimeout {
		return nil, err
	}
	return strays, nil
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

// own gives, of the pods that fit some matchers, those that are known to be the owner's.
func (k kubeState) own(owner usage.PodOwner, pods ...string) string {
	labelled := func(operator, value string) string {
		return k.series(podLabelsMetric, append(slices.Clone(pods), match(workloadLabel, operator, value))...)
	}
	if owner.Kind == "" {
		return labelled("=", owner.Name)
	}
	named := []string{match(ownerKindLabel, "=", owner.Kind), match(ownerNameLabel, "=", owner.Name)}
	terms := k.between(owner, pods, named, []string{match("job_name", "=~", usage.GeneratedJobs)})
	if owner.Direct {
		terms = append(terms, k.controlled(podOwnerMetric, slices.Concat(pods, named)...))
	}
	return fmt.Sprintf("((%s) unless on (pod) %s)", strings.Join(terms, " or "), labelled("!=", ""))
}

// others gives, of the pods whose names fit, those that are known to be another workload's.
func (k kubeState) others(pods podSelection) string {
	fitting := match("pod", "=~", pods.pattern)
	terms := []string{k.series(podLabelsMetric, fitting, match(workloadLabel, "!=", ""))}
	if owner := pods.owner; owner.Kind != "" {
		direct := []string{fitting}
		if owner.Jobs || owner.ReplicaSets {
			direct = append(direct, match(ownerKindLabel, "!~", "Job|ReplicaSet"))
		}
		terms = slices.Concat(terms, []string{k.controlled(podOwnerMetric, direct...)}, k.between(owner, []string{fitting}, nil, nil))
	}
	return fmt.Sprintf("(%s) unless on (pod) %s", strings.Join(terms, " or "), k.own(pods.owner, fitting))
}

// byPod gives the pod's name the label that the usage metrics have it in.
func (k kubeState) byPod(expression string) string {
	if k.config.PodLabel == "pod" {
		return "(" + expression + ")"
	}
	return tag(expression, k.config.PodLabel, "$1", "pod", "(.*)")
}
