package hpa

import (
	"maps"

	"attune.io/attune/internal/goal"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// view gives a pod, as an HPA sees it, at some other size.
type view func(*goal.Scope, *plan.Pod, hpa.Pod) hpa.Pod

func present(_ *goal.Scope, _ *plan.Pod, seen hpa.Pod) hpa.Pod { return seen }

func unboosted(_ *goal.Scope, pod *plan.Pod, seen hpa.Pod) hpa.Pod {
	seen.Sizes = pod.Base
	return seen
}

func original(s *goal.Scope, pod *plan.Pod, seen hpa.Pod) hpa.Pod {
	seen.Sizes = pod.Base
	// A pod that nobody has resized is as its owner made it, even if a webhook made it differ from the template.
	if w := s.Workload; w != nil && pod.Trial == nil && pod.Generation == 1 && s.Whole().LastWrite() == nil && maps.Equal(w.TemplateSizes(), w.OriginalSizes()) {
		return seen
	}
	return s.AtOriginal(seen)
}

func shareOf(s *goal.Scope, metric v1alpha1.HPAMetric, at view) (hpa.Share, bool) {
	var pods []hpa.Pod
	for pod := range s.Pods.Live() {
		pods = append(pods, at(s, pod, pod.Scaled(metric.Resource)))
	}
	return hpa.ShareOf(metric, pods, s.Cluster)
}
