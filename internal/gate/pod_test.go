package gate

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

func first(edit func(*workload.Pod)) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) { edit(s.Pods.Value[0]) }
}
func node(edit func(*corev1.Node)) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) { edit(s.Nodes["n1"].Value.Node) }
}
func minor(n int) func(*snapshot.Snapshot) { return func(s *snapshot.Snapshot) { s.Cluster.Minor = n } }

// kubelet gives the pods' node a version, and makes it the only one that a new pod can get.
func kubelet(version string) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		n1 := s.Nodes["n1"].Value.Node
		n1.Status.NodeInfo.KubeletVersion, s.AllNodes.Value = version, []*corev1.Node{n1}
	}
}

func quota(key corev1.ResourceName, used, hard string, scopes ...corev1.ScopedResourceSelectorRequirement) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		q := corev1.ResourceQuota{ObjectMeta: named("team")}
		q.Spec.Hard, q.Status.Used = corev1.ResourceList{key: resource.MustParse(hard)}, corev1.ResourceList{key: resource.MustParse(used)}
		q.Spec.ScopeSelector = &corev1.ScopeSelector{MatchExpressions: scopes}
		s.Quotas.Value = append(s.Quotas.Value, q)
	}
}

func limitRange(item corev1.LimitRangeItem) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		s.LimitRanges.Value = append(s.LimitRanges.Value, podspec.Range("bounds", item))
	}
}

func pdb(expected, needed, healthy int32) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		b := policyv1.PodDisruptionBudget{ObjectMeta: named(fmt.Sprint("pdb-", len(s.PDBs.Value)))}
		b.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}
		b.Status = policyv1.PodDisruptionBudgetStatus{ExpectedPods: expected, DesiredHealthy: needed, CurrentHealthy: healthy, DisruptionsAllowed: healthy - needed}
		s.PDBs.Value = append(s.PDBs.Value, b)
	}
}

func restartOn(r size.Resource) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		for _, pod := range s.Pods.Value {
			podspec.RestartOn(&pod.Spec.Containers[0], r)
		}
	}
}

// resizing sends the last pod a larger size, which its kubelet answers with a reason.
func resizing(pending string) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		pod := s.Pods.Value[2]
		pod.SpecResources = podspec.Sizes("1/4 2Gi/2Gi")
		pod.Trial = &trial.Trial{Phase: trial.Applying, From: pod.StatusResources, To: pod.SpecResources}
		if pending != "" {
			pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: corev1.PodResizePending, Status: corev1.ConditionTrue, Reason: pending})
		}
	}
}

func annotated(key, value string) func(*snapshot.Snapshot) {
	return first(func(p *workload.Pod) { p.Annotations = map[string]string{key: value} })
}

func budget(perMinute, perCooldown int64) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		s.Settings.Value.Update.PerMinute, s.Settings.Value.Update.PerCooldown = settings.Budget{CPU: perMinute}, settings.Budget{CPU: perCooldown}
	}
}

func surge(extra, unavailable int32) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		s.Workload.Value.Strategy = workload.Strategy{Surge: extra, Unavailable: unavailable}
	}
}

func neighbourSurge(cpu v1alpha1.Millicores) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		s.Surges.Value = map[string][]snapshot.Surge{"team": {{Workload: "Deployment/api", Size: v1alpha1.Size{CPURequest: cpu}}}}
	}
}

// selecting has the template and the first pod select one node.
func selecting(name string) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		for _, node := range s.AllNodes.Value {
			node.Labels = map[string]string{"name": node.Name}
		}
		s.Workload.Value.Template.Spec.NodeSelector = map[string]string{"name": name}
		s.Pods.Value[0].Spec.NodeSelector = map[string]string{"name": name}
	}
}

func requested(small, large int64) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		s.Settings.Value.Update.ResizeMethod = v1alpha1.InPlaceOnly
		s.Requested = map[string]snapshot.Amounts{"node-0": {CPU: small}, "node-1": {CPU: large}}
	}
}

func tainted(key string, effect corev1.TaintEffect) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		s.AllNodes.Value[1].Spec.Taints = []corev1.Taint{{Key: key, Effect: effect}}
	}
}

var (
	alone     = func(s *snapshot.Snapshot) { s.Pods.Value = s.Pods.Value[:1] }
	oneAtOnce = func(s *snapshot.Snapshot) { s.Settings.Value.Update.MaxConcurrentResizes = 1 }
	notReady  = first(func(p *workload.Pod) { p.Status.Conditions = nil })
	nodeSizes = func(s *snapshot.Snapshot) {
		s.AllNodes.Value = podspec.Nodes("2 7Gi", "8 4Gi")
	}
	pressure = node(func(n *corev1.Node) {
		n.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeDiskPressure, Status: corev1.ConditionTrue}, {Type: corev1.NodeMemoryPressure}}
	})
	blind = func(s *snapshot.Snapshot) {
		s.Nodes, s.Quotas, s.LimitRanges = nil, snapshot.Unknown[[]corev1.ResourceQuota]("forbidden"), snapshot.Unknown[[]corev1.LimitRange]("forbidden")
	}
	critical = corev1.ScopedResourceSelectorRequirement{
		ScopeName: corev1.ResourceQuotaScopePriorityClass, Operator: corev1.ScopeSelectorOpIn, Values: []string{"critical"},
	}
)

const usual, up, down = "1/4 1Gi/2Gi", "2/4 1Gi/2Gi", "500m/4 1Gi/2Gi"

var podCases = []struct {
	name string
	// spec defaults to usual.
	spec, to     string
	action       plan.Action
	edit         func(*snapshot.Snapshot)
	want, phrase string
}{
	{"healthy", "", up, plan.Resize, both(), "", ""},
	{"terminating", "", up, plan.Resize, first(func(p *workload.Pod) { p.DeletionTimestamp = &metav1.Time{} }), "Wait:PodTerminating", ""},
	{"unscheduled", "", up, plan.Boost, first(func(p *workload.Pod) { p.Spec.NodeName = "" }), "Wait:PodNotRunning", ""},
	{"a new pod has no node", "", up, plan.Admit, first(func(p *workload.Pod) { p.Spec.NodeName, p.Status = "", corev1.PodStatus{} }), "", ""},
	{"not ready", "", up, plan.CatchUp, notReady, "Wait:PodNotReady", ""},
	{"a bump needs no readiness", "", up, plan.Bump, notReady, "", ""},
	{"outdated", "", up, plan.Resize, first(func(p *workload.Pod) { p.Outdated = "old revision" }), "Wait:RolloutInProgress", "old revision"},
	{"Windows pod", "", up, plan.Resize, first(func(p *workload.Pod) { p.Spec.OS = &corev1.PodOS{Name: corev1.Windows} }), "Block:PlatformUnsupported", "Windows"},
	{"Windows node", "", up, plan.Resize, node(func(n *corev1.Node) { n.Labels = map[string]string{corev1.LabelOSStable: "windows"} }), "Block:PlatformUnsupported", ""},
	{"an old kubelet", "", up, plan.Resize, first(func(p *workload.Pod) {
		p.Status.ContainerStatuses = []corev1.ContainerStatus{{State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}
	}), "Block:PlatformUnsupported", "Node/n1"},

	{"leaving Guaranteed", "1/1 1Gi/1Gi", "500m/1 1Gi/1Gi", plan.Resize, both(), "Block:QoSClassChange", "would change QoS class from Guaranteed"},
	{"no eviction to leave it", "1/1 1Gi/1Gi", "500m/1 1Gi/1Gi", plan.Evict, both(), "Block:QoSClassChange", "RequestsAndLimits"},
	{"a new pod could not get it back", "1/1 1Gi/1Gi", "500m/1 1Gi/1Gi", plan.Admit, both(), "Block:QoSClassChange Block:NotRevertible", "Guaranteed again"},
	{"nor may it leave it under Recommend", "1/1 1Gi/1Gi", "500m/1 1Gi/1Gi", plan.Admit, mode(v1alpha1.UpdateRecommend), "Block:QoSClassChange", "AllowBurstable"},
	{"a new pod may leave it if allowed", "1/1 1Gi/1Gi", "500m/1 1Gi/1Gi", plan.Admit, allowBurstable, "", ""},
	{"a running one then waits", "1/1 1Gi/1Gi", "500m/1 1Gi/1Gi", plan.Resize, allowBurstable, "Wait:AwaitingRollout", "not restarted"},
	{"and is not evicted", "1/1 1Gi/1Gi", "500m/1 1Gi/1Gi", plan.Evict, allowBurstable, "Wait:AwaitingRollout", ""},
	{"a new pod with pod-level resources before 1.36", "pod: 2/2, app: 1", "500m", plan.Admit, minor(35), "Block:NotRevertible", "1.35"},
	{"and from 1.36", "pod: 2/2, app: 1", "500m", plan.Admit, minor(36), "", ""},
	{"becoming Guaranteed", "500m/1 1Gi/1Gi", "1/1 1Gi/1Gi", plan.Resize, both(), "Block:QoSClassChange", "from Burstable to Guaranteed"},
	{"an init container keeps it Burstable", "1/1 1Gi/1Gi, init:", "500m/1 1Gi/1Gi", plan.Resize, both(), "", ""},

	{"pod-level resources before 1.36", "pod: 2/2, app: 1", "500m", plan.Resize, minor(35), "Block:EnvelopeConstraint", "1.35"},
	{"or on a kubelet before it", "pod: 2/2, app: 1", "500m", plan.Resize, both(minor(36), kubelet("v1.35.2-eks-1a2b3c")),
		"Block:EnvelopeConstraint", "a kubelet of Kubernetes 1.35"},
	{"or for a new pod that may get one", "pod: 2/2, app: 1", "500m", plan.Admit, both(minor(36), kubelet("v1.35.2")), "Block:NotRevertible", "kubelet of Kubernetes 1.35"},
	{"a kubelet from before pods/resize", "", down, plan.Resize, both(minor(34), kubelet("v1.31.9")), "Block:PlatformUnsupported", "Kubernetes 1.31"},
	{"one that has it behind a gate, and reports resources", "", down, plan.Resize, both(minor(34), kubelet("v1.32.9+k3s1")), "", ""},
	{"a new pod cannot know of that gate", "", down, plan.Admit, both(minor(34), kubelet("v1.32.9")), "Block:NotRevertible", "by default resizes nothing"},
	{"unless the API server needs it too", "", down, plan.Admit, both(minor(32), kubelet("v1.32.9")), "", ""},
	{"or the pod cannot get that node", "", down, plan.Admit, both(minor(34), kubelet("v1.32.9"), node(func(n *corev1.Node) {
		n.Spec.Taints = []corev1.Taint{{Key: "old", Effect: corev1.TaintEffectNoSchedule}}
	})), "", ""},
	{"a kubelet that gives no version", "", down, plan.Resize, kubelet(""), "", ""},
	{"within pod-level resources", "pod: 2/2, app: 1", "2", plan.Resize, minor(36), "", ""},
	{"a pod-level limit is a cap", "pod: 2/2, app: 1", "3", plan.Persist, both(), "Block:EnvelopeConstraint", "need 3 cpu, and its limit is 2"},
	{"unless limits are controlled", "pod: 2/2, app: 1", "3", plan.Persist, func(s *snapshot.Snapshot) { s.Settings.Value.CPU.ControlsLimit = true }, "", ""},
	{"a node must declare pod-level resizes", "pod: 1/4, app: 1", "2", plan.Resize, minor(36), "Block:EnvelopeConstraint", "does not declare"},
	{"and may", "pod: 1/4, app: 1", "2", plan.Resize, both(minor(36), node(func(n *corev1.Node) { n.Status.DeclaredFeatures = []string{podLevelFeature} })), "", ""},

	{"another container breaks a LimitRange", "1, init: 10m", "500m", plan.Resize, limitRange(corev1.LimitRangeItem{Min: podspec.List("50m")}),
		"Block:LimitRangeViolated", "container init would have 10m cpu, below the minimum of 50m"},
	{"a default limit would stick", "1", "500m", plan.Resize, limitRange(corev1.LimitRangeItem{Default: podspec.List("2")}), "Block:LimitRangeViolated", "taken back"},
	{"so would default storage", "1", "500m", plan.Resize, limitRange(corev1.LimitRangeItem{Default: corev1.ResourceList{corev1.ResourceEphemeralStorage: resource.MustParse("1Gi")}}),
		"Block:LimitRangeViolated", "ephemeral-storage"},
	{"a template just gets the default", "1", "500m", plan.Persist, limitRange(corev1.LimitRangeItem{Default: podspec.List("2")}), "", ""},

	{"quota fits exactly", "", up, plan.Resize, quota("requests.cpu", "3", "4"), "", ""},
	{"quota alias", "", up, plan.Resize, quota("cpu", "3500m", "4"), "Block:ResourceQuotaExceeded", "ResourceQuota team: cpu needs 1 more, and 500m of 4 is left"},
	{"quota on limits", "- 100Mi/1Gi", "- 500Mi/5Gi", plan.Resize, quota("limits.memory", "3Gi", "4Gi"), "Block:ResourceQuotaExceeded", `{"limits.memory":"7Gi"}`},
	{"a decrease in an exceeded quota", "", down, plan.Resize, quota("cpu", "9", "4"), "", ""},
	{"one container does not pay for another", "1, log: 1", "2, log: 10m", plan.Resize, quota("cpu", "3500m", "4"), "Block:ResourceQuotaExceeded", "needs 1 more"},
	{"a quota of another scope", "", up, plan.Resize, quota("cpu", "4", "4", critical), "", ""},
	{"a quota of its scope", "", up, plan.Resize, both(quota("cpu", "4", "4", critical), first(func(p *workload.Pod) { p.Spec.PriorityClassName = "critical" })), "Block:ResourceQuotaExceeded", ""},
	{"a quota needs a value that the pod lacks", "1", "500m", plan.Resize, quota("limits.cpu", "0", "4"), "Block:ResourceQuotaExceeded", "container app does not set it"},
	{"a new pod needs room for all of itself", "", up, plan.Admit, quota("cpu", "3", "4"), "Block:ResourceQuotaExceeded", "needs 2 more"},
	{"and for every missing replica", "", up, plan.Admit, both(quota("cpu", "3", "8"), func(s *snapshot.Snapshot) { s.Workload.Value.Replicas = 6 }),
		"Block:ResourceQuotaExceeded", "needs 6 more"},
	{"a template needs room for each replica", "", up, plan.Persist, quota("cpu", "3", "5"), "Block:ResourceQuotaExceeded", "needs 3 more"},
	{"a raise leaves room for the surge", "", up, plan.Resize, both(surge(1, 0), quota("cpu", "3", "5999m")), "Block:ResourceQuotaExceeded", `{"cpu":"6"}`},
	{"and goes ahead with it", "", up, plan.Resize, both(surge(1, 0), quota("cpu", "3", "6")), "", ""},
	{"and for a neighbour's", "", up, plan.Resize, both(neighbourSurge(3000), quota("cpu", "3", "6")), "Block:ResourceQuotaExceeded", "Deployment/api"},
	{"unless that has no room anyway", "", up, plan.Resize, both(neighbourSurge(3001), quota("cpu", "3", "6")), "", ""},
	{"a bump needs none", "", up, plan.Bump, both(surge(1, 0), quota("cpu", "3", "4")), "", ""},
	{"nor the way back to the original", "", up, plan.Resize, both(surge(1, 0), quota("cpu", "3", "4"), func(s *snapshot.Snapshot) {
		s.Record.Status.State.Original = podspec.Sizes(up)
	}), "", ""},
	{"a surge pod is not counted twice", "", up, plan.Admit, both(surge(1, 0), quota("cpu", "3", "6")), "", ""},
	{"but leaves room for the next", "", up, plan.Admit, both(surge(1, 0), quota("cpu", "3", "5500m")), "Block:ResourceQuotaExceeded", "surge"},
	{"a smaller template still starts a rollout", "", down, plan.Persist, both(surge(1, 0), quota("cpu", "3", "3")), "Block:ResourceQuotaExceeded", "needs 500m more"},
	{"which may stop a pod first", "", down, plan.Persist, both(surge(1, 1), quota("cpu", "3", "3")), "", ""},
	{"but not all of them", "", down, plan.Persist, surge(0, 3), "Block:RolloutStopsAllPods", "RollingUpdate"},

	{"unreadable facts block an increase", "", up, plan.Resize, blind, "Block:QuotaListUnavailable Block:QuotaListUnavailable Block:NodeUnavailable", "node status unavailable"},
	{"and no decrease", "", down, plan.Resize, blind, "", ""},
	{"and no revert", "", up, plan.Revert, blind, "", ""},
	{"but a smaller new pod", "", down, plan.Admit, blind, "Block:QuotaListUnavailable", "could refuse a new pod"},
	{"and a smaller template", "", down, plan.Persist, blind, "Block:QuotaListUnavailable", "could refuse a new pod"},
	{"pressure", "", up, plan.Resize, pressure, "Wait:NodePressure", "node has DiskPressure"},
	{"back up under pressure", "", up, plan.BackUp, pressure, "", ""},
	{"a decrease under pressure", "", down, plan.Resize, pressure, "", ""},
	{"more than the node", "1", "9", plan.Resize, both(), "Block:NodeAllocatableExceeded", "needs 9 cpu, and n1 has 8"},
	{"more than neighbours leave", "1", "7", plan.Resize, both(), "Wait:NodeRequestsExceeded", "needs 6 more cpu, and n1 has 5 free"},
	{"more than the largest node", "- 1Gi", "- 9Gi", plan.Persist, nodeSizes, "Block:NodeAllocatableExceeded", "the largest node has 7Gi"},
	{"more than any one node", "1 1Gi", "4 6Gi", plan.Admit, nodeSizes, "Block:NodeAllocatableExceeded", "no node has both"},
	{"only the nodes that it selects", "1", "4", plan.Persist, both(nodeSizes, selecting("node-0")), "Block:NodeAllocatableExceeded", "that it may run on has 2"},
	{"a new pod's own selector", "1", "4", plan.Admit, both(nodeSizes, selecting("node-0")), "Block:NodeAllocatableExceeded", "that it may run on has 2"},
	{"an eviction too", "1", "4", plan.Evict, both(nodeSizes, selecting("node-0")), "Block:NodeAllocatableExceeded", "that it may run on has 2"},
	{"a pool with no nodes now", "1", "4", plan.Persist, both(nodeSizes, selecting("none")), "Wait:NodeUnavailable", "no node now"},
	{"a taint keeps it off the large node", "1", "4", plan.Persist, both(nodeSizes, tainted("gpu", corev1.TaintEffectNoSchedule)), "Block:NodeAllocatableExceeded", "has 2"},
	{"unless it is tolerated", "1", "4", plan.Persist, both(nodeSizes, tainted("gpu", corev1.TaintEffectNoSchedule), func(s *snapshot.Snapshot) {
		s.Workload.Value.Template.Spec.Tolerations = []corev1.Toleration{{Key: "gpu", Operator: corev1.TolerationOpExists}}
	}), "", ""},
	{"or only a preference", "1", "4", plan.Persist, both(nodeSizes, tainted("gpu", corev1.TaintEffectPreferNoSchedule)), "", ""},
	{"or a cordon", "1", "4", plan.Persist, both(nodeSizes, tainted(corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule)), "", ""},
	{"a DaemonSet needs every node", "1", "4", plan.Persist, both(nodeSizes, func(s *snapshot.Snapshot) { s.Workload.Value.Kind = v1alpha1.KindDaemonSet }),
		"Block:NodeAllocatableExceeded", "must also run on node-0"},
	{"a new pod is not raised out of the only room", "1", "2", plan.Admit, both(nodeSizes, requested(1000, 8000)), "Wait:NodeRequestsExceeded", "room for the larger size"},
	{"but into room elsewhere", "1", "2", plan.Admit, both(nodeSizes, requested(1000, 6000)), "", ""},
	{"which a cordon rules out", "1", "2", plan.Admit, both(nodeSizes, requested(1000, 6000), tainted(corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule)),
		"Wait:NodeRequestsExceeded", ""},
	{"a cut needs no room", "1", "500m", plan.Admit, both(nodeSizes, requested(2000, 8000)), "", ""},
	{"no nodes yet", "- 1Gi", "- 9Gi", plan.Admit, both(), "", ""},

	{"larger than the budget", "", up, plan.Bump, budget(4000, 500), "Block:IncreaseExceedsBudget", `{"maxTotalCpuIncrease":"1"}`},
	{"budget used up", "", up, plan.Resize, both(budget(4000, 0), func(s *snapshot.Snapshot) { s.Budget = &snapshot.Budget{Available: snapshot.Amounts{CPU: 999}} }), "Wait:BudgetExhausted", ""},
	{"memory has no budget", "", "1/4 2Gi/2Gi", plan.Resize, both(budget(4000, 0), func(s *snapshot.Snapshot) { s.Budget = &snapshot.Budget{} }), "", ""},
	{"another pod awaits its kubelet", "", up, plan.Resize, both(oneAtOnce, resizing("")), "Wait:ConcurrencyLimit", ""},
	{"a Deferred pod holds no place", "", up, plan.Resize, both(oneAtOnce, resizing(corev1.PodReasonDeferred)), "", ""},
	{"nor an Infeasible one", "", up, plan.Resize, both(oneAtOnce, resizing(corev1.PodReasonInfeasible)), "", ""},

	{"a restart waits for the last", "", "1/4 2Gi/2Gi", plan.Resize, both(restartOn(size.Memory), resizing("")), "Wait:OneAtATime", ""},
	{"but not for a Deferred one", "", "1/4 2Gi/2Gi", plan.Resize, both(restartOn(size.Memory), resizing(corev1.PodReasonDeferred)), "", ""},
	{"a restart waits for the PDB", "", up, plan.Resize, both(restartOn(size.CPU), pdb(3, 2, 2)), "Wait:DisruptionBudget", "2 pods are healthy"},
	{"a PDB with no slack", "", up, plan.Resize, both(restartOn(size.CPU), pdb(3, 3, 3)), "Block:DisruptionBudget", "edit pdb pdb-0"},
	{"a PDB does not hold a resize with no restart", "", up, plan.Resize, both(restartOn(size.Memory), pdb(3, 3, 3)), "", ""},
	{"nor a pod that is down anyway", "", up, plan.Bump, both(restartOn(size.CPU), pdb(3, 3, 3), notReady), "", ""},
	{"a boost that would restart", "", up, plan.Boost, restartOn(size.CPU), "Block:RestartRequired", "container app"},
	{"eviction", "", up, plan.Evict, pdb(3, 2, 3), "", ""},
	{"two PDBs", "", up, plan.Evict, both(pdb(3, 1, 3), pdb(3, 1, 3)), "Block:DisruptionBudget", "pdb-0, pdb-1"},
	{"PDBs unreadable", "", up, plan.Evict, func(s *snapshot.Snapshot) { s.PDBs = snapshot.Unknown[[]policyv1.PodDisruptionBudget]("forbidden") }, "Block:PDBListUnavailable", ""},
	{"the last running replica", "", up, plan.Evict, func(s *snapshot.Snapshot) {
		s.Pods.Value[1].Status.Phase, s.Pods.Value[2].DeletionTimestamp = corev1.PodPending, &metav1.Time{}
	}, "Block:LastReplica", ""},
	{"a sole replica is not restarted", "", up, plan.Resize, both(restartOn(size.CPU), alone), "Block:LastReplica", "would restart container app"},
	{"but is resized", "", up, plan.Resize, both(restartOn(size.Memory), alone), "", ""},
	{"and restarted after an OOM kill", "", up, plan.Bump, both(restartOn(size.CPU), alone), "", ""},
	{"the only ready pod is not restarted", "", up, plan.Resize, both(restartOn(size.CPU), func(s *snapshot.Snapshot) {
		s.Pods.Value[1].Status.Conditions, s.Pods.Value[2].Status.Conditions = nil, nil
	}), "Wait:PodNotReady", "no other pod"},
	{"nor one that asks not to be disrupted", "", up, plan.CatchUp, both(restartOn(size.CPU), annotated(doNotDisrupt, "true")), "Block:DoNotDisrupt", "would restart"},
	{"no PDB is asked about a Pending pod", "", up, plan.Evict, both(pdb(3, 3, 2), notReady, first(func(p *workload.Pod) { p.Status.Phase = corev1.PodPending })), "", ""},
	{"do not disrupt", "", up, plan.Evict, annotated(doNotDisrupt, "true"), "Block:DoNotDisrupt", doNotDisrupt},
	{"not safe to evict", "", up, plan.Evict, annotated(safeToEvict, "false"), "Block:DoNotDisrupt", safeToEvict},
	{"safe to evict", "", up, plan.Evict, annotated(safeToEvict, "true"), "", ""},
}

func TestPodGates(t *testing.T) {
	t.Parallel()
	for _, c := range podCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := healthy(cmp.Or(c.spec, usual))
			c.edit(s)
			expect(t, New(s).Pod(propose(s, c.action, 0, c.to)), c.want, c.phrase)
			expect(t, New(s).Pod(propose(s, plan.Revert, 0, c.to)), "", "")
		})
	}
}

func TestCommittedWritesAddUpWithinAPass(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, to string
		action   plan.Action
		edit     func(*snapshot.Snapshot)
		allowed  int
		want     string
		queued   bool
	}{
		{"quota", up, plan.Resize, quota("cpu", "3", "5"), 2, "Block:ResourceQuotaExceeded", false},
		{"node", "3/4 1Gi/2Gi", plan.Resize, both(), 2, "Wait:NodeRequestsExceeded", false},
		{"budget", up, plan.Resize, budget(2500, 0), 2, "Wait:BudgetExhausted", true},
		{"concurrency", down, plan.Resize, oneAtOnce, 1, "Wait:ConcurrencyLimit", true},
		{"OneShot", down, plan.CatchUp, mode(v1alpha1.UpdateOneShot), 1, "Wait:OneAtATime", true},
		{"restarts", down, plan.Resize, both(restartOn(size.CPU), pdb(3, 1, 3)), 1, "Wait:OneAtATime", true},
		{"evictions", up, plan.Evict, both(), 1, "Wait:OneAtATime", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := healthy(usual)
			c.edit(s)
			j := New(s)
			for i := range c.allowed {
				p := propose(s, c.action, i, c.to)
				expect(t, j.Pod(p), "", "")
				j.Commit(p)
			}
			got := j.Pod(propose(s, c.action, c.allowed, c.to))
			expect(t, got, c.want, "")
			if got.Allows() || got[:1].AllowsInTurn() != c.queued {
				t.Errorf("Allows = %t, and Queued should be %t", got.Allows(), c.queued)
			}
		})
	}
}

func BenchmarkJudgeAndCommit2000Pods(b *testing.B) {
	s := healthy(usual)
	both(quota("cpu", "3", "9000"), limitRange(corev1.LimitRangeItem{Min: podspec.List("1m")}))(s)
	for len(s.Pods.Value) < 2000 {
		pod := s.Pods.Value[0].DeepCopy()
		pod.Name = fmt.Sprint("web-", len(s.Pods.Value))
		s.Pods.Value = append(s.Pods.Value, workload.NewPod(pod))
	}
	to := podspec.Sizes(down)
	for b.Loop() {
		j := New(s)
		for _, pod := range s.Pods.Value {
			p := Proposal{Action: plan.Resize, Pod: plan.NewPod(pod), From: pod.SpecResources, To: to}
			j.Pod(p)
			j.Commit(p)
		}
	}
}

// No node will do, so all of them are looked at twice.
func BenchmarkARaiseAgainst5000Nodes(b *testing.B) {
	s := healthy(usual)
	s.AllNodes.Value = podspec.Nodes(slices.Repeat([]string{"8 32Gi"}, 5000)...)
	selecting("none")(s)
	j, p := New(s), propose(s, plan.Persist, 0, up)
	for b.Loop() {
		j.Pod(p)
	}
}
