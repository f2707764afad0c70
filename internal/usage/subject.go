package usage

import (
	"cmp"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Subject is a workload to measure, as the agent and the plugin both know it.
type Subject struct {
	Settings *settings.Settings
	Workload *workload.Workload
	PodNames PodNames
	// Pods tell when containers started, and since when there should be samples.
	Pods []*workload.Pod
	// LargestNode holds the most CPU and memory that any node has, as requests.
	// It is zero if the nodes are unknown.
	LargestNode v1alpha1.Size
	// Raises is from the record's state, if there is a record.
	Raises []v1alpha1.TemplateRaise
	// Pool is nil for a whole workload. Otherwise Pods holds only the pool's.
	Pool *Pool
}

// Request returns what must be read, and how it is summarized.
func (s Subject) Request() Request {
	metrics, w := s.Settings.Metrics, s.Workload
	request := Request{
		Spec: Spec{
			Workload: Workload{
				Namespace: w.Namespace, Kind: w.Kind, Name: w.Name, Batch: w.Batch,
				Pods: s.PodNames.PodPattern, Containers: s.containers(),
			},
			Sampling: Sampling{Step: metrics.QueryStep, RateWindow: metrics.RateWindow, Aggregation: metrics.PodAggregation},
			History:  metrics.HistoryWindow,
		},
		CPUSurge:    surgeWindow(s.Settings.CPU.Surge),
		MemorySurge: surgeWindow(s.Settings.Memory.Surge),
		CPURisks:    s.Settings.AdaptiveRisks(size.CPU),
		MemoryRisks: s.Settings.AdaptiveRisks(size.Memory),
		Raises:      s.Raises,
		LargestNode: s.largestNode(),
		Pinnable:    pinnableHosts(s.Pods),
	}
	s.addStarts(&request)
	if s.Pool != nil {
		request.Partition, request.Members = s.Pool.Partition, s.members()
	}
	if others := s.PodNames.AmbiguousWith; len(others) > 0 {
		request.Ambiguous = fmt.Sprintf("its pods' names cannot be told from those of %s, so their samples would mix; "+
			"rename one of them, so that the names differ sooner", text.List(others, maxListed))
	}
	if boost := s.Settings.StartupBoost; boost != nil && boost.ExcludeFromHistory {
		request.CPUByPod = true
		request.Startups = make(map[string]Interval, len(s.Pods))
		for _, pod := range s.Pods {
			from := startOf(pod)
			// A rate still holds the startup for one more window.
			request.Startups[pod.Name] = Interval{from, from.Add(boost.Duration + metrics.RateWindow)}
		}
	}
	return request
}

// containers includes those that a webhook has added to a pod.
func (s Subject) containers() ContainerNames {
	var names []string
	add := func(spec *corev1.PodSpec) {
		for c := range workload.Containers(spec) {
			names = append(names, c.Name)
		}
	}
	add(&s.Workload.Template.Spec)
	for _, pod := range s.Pods {
		add(&pod.Spec)
	}
	return ContainerNames{}.With(names...)
}

// nodeMargin allows for what a node keeps back from its pods, and for a rate's error.
const nodeMargin = 125 * size.Percent

// largestNode is unknown for a workload that asks for more than today's nodes
// have: an autoscaler makes a larger one when it runs.
func (s Subject) largestNode() (largest v1alpha1.Size) {
	for _, r := range size.Resources {
		most := s.LargestNode.Request(r)
		for c := range workload.Containers(&s.Workload.Template.Spec) {
			if max(size.In(c.Resources.Requests, r), size.In(c.Resources.Limits, r)) > s.LargestNode.Request(r) {
				most = 0
			}
		}
		largest = largest.With(r, nodeMargin.Of(most), 0)
	}
	return largest
}

func (s Subject) addStarts(request *Request) {
	for _, pod := range s.Pods {
		for c := range workload.Containers(&pod.Spec) {
			at := pod.StartedAt(c.Name)
			if at.IsZero() {
				continue
			}
			request.Starts = append(request.Starts, Start{Pod: pod.Name, Container: c.Name, At: at.UTC()})
			if since := cmp.Or(pod.Status.StartTime, &pod.CreationTimestamp).UTC(); request.PodSince.IsZero() || since.Before(request.PodSince) {
				request.PodSince = since
			}
			for _, r := range size.Resources {
				request.NeedsStart = request.NeedsStart || size.In(c.Resources.Limits, r) > 0 && s.Settings.For(c.Name).Of(r).ControlsLimit
			}
		}
	}
}

func surgeWindow(surge *settings.Surge) time.Duration {
	if surge == nil {
		return 0
	}
	return surge.Window
}

// startOf is when a pod's boost began or, failing that, when it was created.
func startOf(pod *workload.Pod) time.Time {
	stamp, err := time.Parse(time.RFC3339, pod.Annotations[v1alpha1.AnnotationStartupBoostAt])
	if err != nil || stamp.Before(pod.CreationTimestamp.Time) {
		return pod.CreationTimestamp.UTC()
	}
	return stamp.UTC()
}
