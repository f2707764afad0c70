package discover

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"
)

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestGooglesProxyIsToldFromAnApplicationsFrontend(t *testing.T) {
	for ports, want := range map[string]int{
		"{name: web, port: 9090}": 1, "{name: http, port: 80}": 0, "{name: http, port: 80}, {name: metrics, port: 9090}": 0,
	} {
		service := parse[corev1.Service](t, "{metadata: {name: frontend, namespace: gmp-public}, spec: {ports: ["+ports+"]}}")
		found := wellKnown(&service, Scope{})
		if len(found) != want || want == 1 && (!found[0].Trusted || found[0].Address != "http://frontend.gmp-public.svc:9090") {
			t.Errorf("%s gave %+v", ports, found)
		}
	}
}

func TestATenantsNamespaceWithAUsualNameServesOnlyItself(t *testing.T) {
	service := parse[corev1.Service](t, "{metadata: {name: frontend, namespace: gmp-public}, spec: {ports: [{name: web, port: 9090}]}}")
	for marks, want := range map[string]int{
		"": 1, "annotations: {openshift.io/requester: ann}": 0, "labels: {capsule.clastix.io/tenant: shop}": 0, "annotations: {hnc.x-k8s.io/subnamespace-of: shop}": 0,
	} {
		namespace := parse[corev1.Namespace](t, "{metadata: {name: gmp-public, "+marks+"}}")
		reader := fake.NewClientBuilder().WithObjects(service.DeepCopy(), &namespace).Build()
		found, err := Find(t.Context(), reader, Scope{})
		if fit, _ := Serving(found, "shop"); err != nil || len(found) != 1 || len(fit) != want {
			t.Errorf("with %q: got %+v, %v", marks, found, err)
		}
		if named, _ := Find(t.Context(), reader, Scope{Only: []string{"gmp-public"}}); len(named) != 1 || !named[0].Trusted {
			t.Errorf("with %q, and named by an administrator: got %+v", marks, named)
		}
	}
}

func TestEveryServiceOverShardsIsKnown(t *testing.T) {
	services := parse[[]corev1.Service](t, `[
  {metadata: {name: stack, namespace: m}, spec: {ports: [{port: 9090}], selector: {operator.prometheus.io/name: k8s}}},
  {metadata: {name: by-instance, namespace: m}, spec: {selector: {app.kubernetes.io/instance: k8s, part-of: kube-prometheus}}},
  {metadata: {name: other, namespace: m}, spec: {ports: [{port: 9090}], selector: {operator.prometheus.io/name: apps}}},
  {metadata: {name: thanos-query, namespace: m}, spec: {selector: {app.kubernetes.io/name: thanos-query}}},
  {metadata: {name: elsewhere, namespace: x}, spec: {selector: {app.kubernetes.io/instance: k8s}}}]`)
	for shards, want := range map[string][]string{"null": nil, "1": nil, "2": {"prometheus-operated", "stack", "by-instance"}} {
		prometheus := parse[unstructured.Unstructured](t,
			"{kind: Prometheus, metadata: {name: k8s, namespace: m}, spec: {shards: "+shards+", podMetadata: {labels: {part-of: kube-prometheus}}}}")
		var got []string
		for _, key := range shardedServices(&prometheus, services) {
			got = append(got, key.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s shards: got %q, want %q", shards, got, want)
		}
	}
}
