package hpa

import (
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Pod is a pod with its containers at some size.
type Pod struct {
	Spec  *corev1.PodSpec
	Sizes v1alpha1.Sizes
}

// Share is what an HPA measures a metric's usage against. An HPA divides the
// pods' summed usage by their summed requests, so these are means over the pods.
type Share struct {
	Request int64
	// Limit is zero if some container has none.
	Limit int64
	// Containers holds the requests of the containers that every pod has. It is
	// empty where the request is not a sum of containers.
	Containers map[string]int64
	// Uniform is set when all pods have the same request.
	Uniform bool
}

// ShareOf is false where the HPA cannot compute the metric either: there is no
// pod, or a container that counts has no request.
func ShareOf(metric v1alpha1.HPAMetric, pods []Pod, cluster workload.Cluster) (Share, bool) {
	share := Share{Uniform: true, Containers: map[string]int64{}}
	var first int64
	limited, holders := true, map[string]int{}
	for i, pod := range pods {
		one := podShare(metric, pod, cluster)
		if one.Request == 0 {
			return Share{}, false
		}
		if i == 0 {
			first = one.Request
		}
		share.Uniform, limited = share.Uniform && one.Request == first, limited && one.Limit > 0
		share.Request, share.Limit = add(share.Request, one.Request), add(share.Limit, one.Limit)
		for name, request := range one.Containers {
			share.Containers[name] = add(share.Containers[name], request)
			holders[name]++
		}
	}
	mean := func(sum int64) int64 { return size.MulDivUp(sum, 1, int64(len(pods))) }
	share.Request, share.Limit = mean(share.Request), mean(share.Limit)
	if !limited {
		share.Limit = 0
	}
	for name, sum := range share.Containers {
		if share.Containers[name] = mean(sum); holders[name] < len(pods) {
			delete(share.Containers, name)
		}
	}
	return share, len(pods) > 0
}

func podShare(metric v1alpha1.HPAMetric, pod Pod, cluster workload.Cluster) Share {
	r := metric.Resource
	if metric.Container != "" {
		s := pod.Sizes[metric.Container]
		return Share{Request: s.Request(r), Limit: s.Limit(r)}
	}
	share := Share{Containers: map[string]int64{}}
	requested, limited := true, true
	for name, s := range pod.Sizes {
		share.Containers[name] = s.Request(r)
		share.Request, share.Limit = add(share.Request, s.Request(r)), add(share.Limit, s.Limit(r))
		requested, limited = requested && s.Request(r) > 0, limited && s.Limit(r) > 0
	}
	if !requested {
		share.Request = 0
	}
	podLevel := workload.PodLevelResources(pod.Spec, nil)
	if most := podLevel.Limit(r); !limited || most > 0 && most < share.Limit {
		share.Limit = most
	}
	if podLevel.Request(r) > 0 && cluster.ScalesByPodLevel() {
		share.Request, share.Containers = podLevel.Request(r), nil
	}
	return share
}

func add(a, b int64) int64 { return min(a+b, size.Max) }
