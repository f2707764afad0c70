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
	// Unready is set if the HPA takes no reading of the pod. It then counts the pod's
	// request when it scales out, and not when it scales in.
	Unready bool
}

// Share is what an HPA measures a metric's usage against. An HPA divides the
// pods' summed usage by their summed requests, so these are means over the pods.
type Share struct {
	// Request is the larger of the means over all pods and over the ready ones. So a pod
	// that is starting makes the HPA neither scale out late nor scale in early.
	Request int64
	// Limit is zero if some container has none.
	Limit int64
	// Containers holds the requests of the containers that every pod has. It is
	// empty where the request is not a sum of containers.
	Containers map[string]int64
	// Uniform is set when all pods have the same request.
	Uniform bool

	all, ready tally
}

type tally struct{ sum, pods int64 }

func (t tally) mean() int64 { return size.MulDivUp(t.sum, 1, max(t.pods, 1)) }

// ShareOf is false where the HPA cannot compute the metric either: there is no
// pod, a container that counts has no request, or all the requests are 0.
func ShareOf(metric v1alpha1.HPAMetric, pods []Pod, cluster workload.Cluster) (Share, bool) {
	share := Share{Uniform: true, Containers: map[string]int64{}}
	var first int64
	limited, holders := true, map[string]int{}
	for i, pod := range pods {
		one, requested := podShare(metric, pod, cluster)
		if !requested {
			return Share{}, false
		}
		if i == 0 {
			first = one.Request
		}
		share.Uniform, limited = share.Uniform && one.Request == first, limited && one.Limit > 0
		share.Limit = add(share.Limit, one.Limit)
		share.count(one.Request, 1, pod.Unready)
		for name, request := range one.Containers {
			share.Containers[name] = add(share.Containers[name], request)
			holders[name]++
		}
	}
	mean := func(sum int64) int64 { return tally{sum, share.all.pods}.mean() }
	if share.Limit = mean(share.Limit); !limited {
		share.Limit = 0
	}
	for name, sum := range share.Containers {
		if share.Containers[name] = mean(sum); holders[name] < len(pods) {
			delete(share.Containers, name)
		}
	}
	return share, share.Request > 0
}

func (s *Share) count(request, pods int64, unready bool) {
	s.all = tally{add(s.all.sum, request), s.all.pods + pods}
	if !unready {
		s.ready = tally{add(s.ready.sum, request), s.ready.pods + pods}
	}
	s.Request = max(s.all.mean(), s.ready.mean())
}

// Lowered returns the share once one of its pods has another size, if that lowers the
// pod's request. Only Request is brought up to date.
func (s Share) Lowered(metric v1alpha1.HPAMetric, pod Pod, to v1alpha1.Sizes, cluster workload.Cluster) Share {
	before, _ := podShare(metric, pod, cluster)
	pod.Sizes = to
	if after, _ := podShare(metric, pod, cluster); after.Request > 0 && after.Request < before.Request {
		s.count(after.Request-before.Request, 0, pod.Unready)
	}
	return s
}

func podShare(metric v1alpha1.HPAMetric, pod Pod, cluster workload.Cluster) (share Share, requested bool) {
	r := metric.Resource
	if metric.Container != "" {
		s := pod.Sizes[metric.Container]
		return Share{Request: s.Request(r), Limit: s.Limit(r)}, pod.requests(metric.Container, r)
	}
	share.Containers = map[string]int64{}
	requested, limited := true, true
	for name, s := range pod.Sizes {
		share.Containers[name] = s.Request(r)
		share.Request, share.Limit = add(share.Request, s.Request(r)), add(share.Limit, s.Limit(r))
		requested, limited = requested && pod.requests(name, r), limited && s.Limit(r) > 0
	}
	podLevel := workload.PodLevelResources(pod.Spec, pod.Sizes)
	if most := podLevel.Limit(r); !limited || most > 0 && most < share.Limit {
		share.Limit = most
	}
	// One pod-level request, of any resource, makes the HPA count every resource as the scheduler does.
	if pod.Spec.Resources != nil && len(pod.Spec.Resources.Requests) > 0 && cluster.ScalesByPodLevel() {
		share.Request, share.Containers = workload.Footprint(pod.Spec, pod.Sizes).Request(r), nil
		return share, share.Request > 0
	}
	return share, requested
}

// requests reports whether a container has a request. To an HPA, 0 is one.
func (p Pod) requests(name string, r size.Resource) bool {
	if p.Sizes[name].Request(r) > 0 {
		return true
	}
	for c := range workload.Containers(p.Spec) {
		if _, set := c.Resources.Requests[r]; set && c.Name == name {
			return true
		}
	}
	return false
}

func add(a, b int64) int64 { return min(a+b, size.Max) }
