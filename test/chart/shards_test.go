package chart_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/test/sandbox"
)

func TestEachShardHasADeploymentOfItsOwnBehindTheSameServices(t *testing.T) {
	t.Parallel()
	deployments := render[appsv1.Deployment](t, "Deployment", "--set=shards=3")
	services := render[corev1.Service](t, "Service", "--set=shards=3")
	if len(deployments) != 3 || len(services) == 0 {
		t.Fatalf("got %d Deployments and %d Services", len(deployments), len(services))
	}
	for i, d := range deployments {
		pod := labels.Set(d.Spec.Template.Labels)
		if args := d.Spec.Template.Spec.Containers[0].Args; !slices.Contains(args, "--shards=3") || !slices.Contains(args, fmt.Sprint("--shard=", i)) {
			t.Errorf("%s has the flags %v", d.Name, args)
		}
		for j, other := range deployments {
			if selects := labels.SelectorFromSet(other.Spec.Selector.MatchLabels).Matches(pod); selects != (i == j) {
				t.Errorf("%s selects the pods of %s: %t", other.Name, d.Name, selects)
			}
		}
		for _, service := range services {
			if !labels.SelectorFromSet(service.Spec.Selector).Matches(pod) {
				t.Errorf("Service %s leaves out %s", service.Name, d.Name)
			}
		}
	}
	_, err := sandbox.RenderChart(t.Context(), "--set=shards=2,leaderElection.enabled=false")
	if err == nil || !strings.Contains(err.Error(), "needs leaderElection.enabled=true") {
		t.Errorf("shards without an election: got %v", err)
	}
}
