// Package vpa takes sizes from a VerticalPodAutoscaler's recommendation.
package vpa

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Kind is the VerticalPodAutoscaler's kind, which needs a CRD.
var Kind = schema.GroupVersionKind{Group: "autoscaling.k8s.io", Version: "v1", Kind: "VerticalPodAutoscaler"}

// Source is a usage.Source that has sizes and no samples.
type Source struct {
	Cluster client.Reader
	Name    client.ObjectKey
}

// autoscaler is the part of the object that is read.
type autoscaler struct {
	Spec struct {
		TargetRef struct {
			Name string `json:"name"`
		} `json:"targetRef"`
	} `json:"spec"`
	Status struct {
		Recommendation struct {
			Containers []struct {
				Name   string              `json:"containerName"`
				Target corev1.ResourceList `json:"target"`
			} `json:"containerRecommendations"`
		} `json:"recommendation"`
		Conditions []struct {
			Type   string                 `json:"type"`
			Status corev1.ConditionStatus `json:"status"`
		} `json:"conditions"`
	} `json:"status"`
}

// Read implements usage.Source. A VPA has only its current recommendation, which is put at the last tick.
func (s Source) Read(ctx context.Context, q usage.Query) ([]usage.Answer, error) {
	found, err := s.get(ctx)
	if err != nil {
		return nil, err
	}
	answers, given := make([]usage.Answer, len(q.Workloads)), found.targets(q.Range.Last)
	for i, w := range q.Workloads {
		// A selector would otherwise give one workload's sizes to every container of that name.
		if target := found.Spec.TargetRef.Name; target != "" && target != w.Name && w.Namespace == s.Name.Namespace {
			answers[i].Err = s.failure(usage.CauseConfig, fmt.Sprintf("is for %.253q, not for this workload", target),
				"give each workload its own policy and its own VPA", nil)
			continue
		}
		answers[i].Series = slices.DeleteFunc(slices.Clone(given), func(s usage.Series) bool { return !w.Containers.Has(s.Container) })
	}
	return answers, nil
}

func (s Source) get(ctx context.Context) (*autoscaler, error) {
	if s.Cluster == nil {
		return nil, s.failure(usage.CauseConfig, "cannot be read without a cluster", "run this against the live cluster", nil)
	}
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(Kind)
	switch err := s.Cluster.Get(ctx, s.Name, object); {
	case meta.IsNoMatchError(err):
		return nil, s.failure(usage.CauseConfig, "cannot exist, as its CRD is not installed", "install the VPA's recommender, or use another source", err)
	case apierrors.IsNotFound(err):
		return nil, s.failure(usage.CauseConfig, "is not found", `create it with updateMode "Off", or correct metricsSource.vpa`, err)
	case apierrors.IsForbidden(err):
		return nil, s.failure(usage.CauseForbidden, "may not be read", "grant get on verticalpodautoscalers in that namespace", err)
	case err != nil:
		return nil, s.failure(usage.CauseUnreachable, "could not be read", "check the API server's health", err)
	}
	var found autoscaler
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &found); err != nil {
		return nil, s.failure(usage.CauseWrongAPI, "has a recommendation that cannot be read", "check its status, and its recommender's version", err)
	}
	return &found, nil
}

// targets is empty while the recommender says that it provides no recommendation.
func (a *autoscaler) targets(now usage.Tick) (given []usage.Series) {
	for _, condition := range a.Status.Conditions {
		if condition.Type == "RecommendationProvided" && condition.Status == corev1.ConditionFalse {
			return nil
		}
	}
	for _, c := range a.Status.Recommendation.Containers {
		for signal, target := range map[usage.Signal]*resource.Quantity{usage.GivenCPU: c.Target.Cpu(), usage.GivenMemory: c.Target.Memory()} {
			if amount := signal.Amount(target.AsApproximateFloat64()); amount > 0 {
				given = append(given, usage.Series{SeriesID: usage.SeriesID{Container: c.Name, Signal: signal}, First: now, Values: []int64{amount}})
			}
		}
	}
	return given
}

func (s Source) failure(cause usage.Cause, problem, fix string, detail error) *usage.Error {
	return &usage.Error{Cause: cause, Problem: fmt.Sprintf("VerticalPodAutoscaler %s %s", s.Name, problem), Fix: fix, Detail: detail}
}

// Describe implements usage.Source.
func (s Source) Describe(usage.Workload, usage.Sampling) v1alpha1.Query {
	return v1alpha1.Query{Backend: string(settings.BackendVPA), Address: s.Name.String()}
}

// Close implements usage.Source.
func (Source) Close() {}
