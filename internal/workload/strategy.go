package workload

import (
	"cmp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Strategy says how a new pod template reaches the pods. It is zero where no pod is replaced.
type Strategy struct {
	// Surge is how many pods a rollout adds to the replicas, and Unavailable how many it may stop at once.
	Surge, Unavailable int32
}

// StopsEveryPod reports whether a new template may leave no pod running for a while.
func (w *Workload) StopsEveryPod() bool {
	return w.Replicas > 0 && w.Strategy.Unavailable >= w.Replicas
}

// share reads a number or a percentage of the replicas. The API server has refused any other.
func share(value *intstr.IntOrString, fallback intstr.IntOrString, replicas int32, roundUp bool) int32 {
	count, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(value, &fallback), int(replicas), roundUp)
	return int32(max(0, min(count, int(replicas)))) //nolint:gosec // at most the replicas
}

// rollingUpdate rounds as the Deployment controller does, and Argo's canary with it.
func rollingUpdate(r *appsv1.RollingUpdateDeployment, replicas int32) Strategy {
	r, quarter := cmp.Or(r, &appsv1.RollingUpdateDeployment{}), intstr.FromString("25%")
	s := Strategy{Surge: share(r.MaxSurge, quarter, replicas, true), Unavailable: share(r.MaxUnavailable, quarter, replicas, false)}
	if s == (Strategy{}) {
		s.Unavailable = min(1, replicas)
	}
	return s
}

func deploymentStrategy(s *appsv1.DeploymentStrategy, replicas int32) Strategy {
	if s.Type == appsv1.RecreateDeploymentStrategyType {
		return Strategy{Unavailable: replicas}
	}
	return rollingUpdate(s.RollingUpdate, replicas)
}

func statefulSetStrategy(s *appsv1.StatefulSetUpdateStrategy, replicas int32) Strategy {
	if s.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return Strategy{}
	}
	r := cmp.Or(s.RollingUpdate, &appsv1.RollingUpdateStatefulSetStrategy{})
	updated := max(0, replicas-ptr.Deref(r.Partition, 0))
	return Strategy{Unavailable: min(updated, max(1, share(r.MaxUnavailable, intstr.FromInt32(1), replicas, false)))}
}

func daemonSetStrategy(s *appsv1.DaemonSetUpdateStrategy, nodes int32) Strategy {
	if s.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return Strategy{}
	}
	r := cmp.Or(s.RollingUpdate, &appsv1.RollingUpdateDaemonSet{})
	if surge := share(r.MaxSurge, intstr.FromInt32(0), nodes, true); surge > 0 {
		return Strategy{Surge: surge}
	}
	return Strategy{Unavailable: share(r.MaxUnavailable, intstr.FromInt32(1), nodes, true)}
}

// argoStrategy holds the fields of a Rollout's strategy that decide its surge.
type argoStrategy struct {
	BlueGreen *struct{} `json:"blueGreen"`
	Canary    struct {
		MaxSurge           *intstr.IntOrString `json:"maxSurge"`
		MaxUnavailable     *intstr.IntOrString `json:"maxUnavailable"`
		TrafficRouting     *struct{}           `json:"trafficRouting"`
		DynamicStableScale bool                `json:"dynamicStableScale"`
	} `json:"canary"`
}

func (s *argoStrategy) of(replicas int32) Strategy {
	if s.BlueGreen != nil || s.Canary.TrafficRouting != nil && !s.Canary.DynamicStableScale {
		// The old pods all stay until the new ones have all the traffic.
		return Strategy{Surge: replicas}
	}
	return rollingUpdate(&appsv1.RollingUpdateDeployment{MaxSurge: s.Canary.MaxSurge, MaxUnavailable: s.Canary.MaxUnavailable}, replicas)
}

// condition holds what the kinds' own types of condition have in common.
type condition struct {
	Type    string                 `json:"type"`
	Status  corev1.ConditionStatus `json:"status"`
	Reason  string                 `json:"reason"`
	Message string                 `json:"message"`
}

// note takes in one of the conditions that Deployments, ReplicaSets and Rollouts share.
func (w *Workload) note(c condition) {
	switch {
	case c.Type == string(appsv1.DeploymentReplicaFailure) && c.Status == corev1.ConditionTrue && c.Reason == "FailedCreate":
		w.CannotCreate = cmp.Or(c.Message, c.Reason)
	case c.Type == string(appsv1.DeploymentProgressing) && c.Reason == "ProgressDeadlineExceeded":
		w.PastDeadline = true
	}
}
