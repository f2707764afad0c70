package main

import (
	"context"
	_ "embed"
	"fmt"
	"math"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

const (
	namespace  = "shop"
	policyName = "storefront"
	// freshFor is how far ahead usage is written, and so how long a sandbox stays useful.
	freshFor = 24 * time.Hour
)

//go:embed policy.yaml
var policy string

// deployments are one that reserves far too much and one that reserves too little.
func deployments() []sandbox.Deployment {
	usage := func(cpu, memory prom.Curve) prom.Usage {
		return prom.Usage{CPU: cpu, Memory: memory, To: time.Now().Add(freshFor)}
	}
	selected := func(d *appsv1.Deployment) { d.Labels["tier"] = policyName }
	return []sandbox.Deployment{
		{Name: "checkout", Replicas: 3, Edit: selected, Containers: []sandbox.Container{
			{CPU: "2", Memory: "640Mi", Usage: usage(prom.Daily(0.2, 0.4, 14, 15), prom.Flat(500*prom.Mi))},
		}},
		{Name: "search", Replicas: 2, Edit: selected, Containers: []sandbox.Container{
			{CPU: "200m", Memory: "256Mi", Usage: usage(dailyWave(0.1, 0.3), dailyWave(240*prom.Mi, 300*prom.Mi))},
		}},
	}
}

// dailyWave is lowest at midnight, UTC, and highest at noon.
func dailyWave(low, high float64) prom.Curve {
	const day = 24 * time.Hour
	return func(at time.Time) float64 {
		angle := 2 * math.Pi * float64(at.Sub(at.Truncate(day))) / float64(day)
		return low + (high-low)*(1-math.Cos(angle))/2
	}
}

// openShop deploys the workloads and the policy, and waits for recommendations.
func openShop(ctx context.Context, s *sandbox.Sandbox) error {
	if err := s.CreateNamespace(ctx, namespace); err != nil {
		return err
	}
	for _, d := range deployments() {
		if _, err := s.Deploy(ctx, namespace, d); err != nil {
			return err
		}
	}
	defaults := fmt.Sprintf(`{apiVersion: attune.io/v1alpha1, kind: AttuneDefaults, metadata: {name: attune},
  spec: {metricsSource: {prometheus: {address: %q}}}}`, s.Prometheus.URL)
	if err := s.Apply(ctx, namespace, "---\n"+defaults+"\n---\n"+policy); err != nil {
		return err
	}
	return sandbox.Poll(ctx, func() error {
		var p v1alpha1.AttunePolicy
		if err := s.Client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: policyName}, &p); err != nil {
			return err
		}
		if len(p.Status.Recommendations) < len(deployments()) {
			return fmt.Errorf("the policy lacks recommendations: %+v", p.Status.Conditions)
		}
		return nil
	})
}

// awaitResizes waits until every pod runs at a size other than its template's.
func awaitResizes(ctx context.Context, s *sandbox.Sandbox) error {
	return sandbox.Poll(ctx, func() error {
		for _, d := range deployments() {
			var pods corev1.PodList
			if err := s.Client.List(ctx, &pods, client.InNamespace(namespace), client.MatchingLabels{"app": d.Name}); err != nil {
				return err
			}
			for _, pod := range pods.Items {
				running := pod.Status.ContainerStatuses
				if len(running) == 0 || equality.Semantic.DeepEqual(running[0].Resources.Requests, d.Containers[0].Resources().Requests) {
					return fmt.Errorf("pod %s is not resized", pod.Name)
				}
			}
		}
		return nil
	})
}
