package doctor_test

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// withClusterPolicy applies one that is named after the scene's namespace, and checks it in all namespaces.
func withClusterPolicy(spec string) func(*scene) {
	return func(s *scene) {
		s.Apply("{apiVersion: attune.io/v1alpha1, kind: AttuneClusterPolicy, metadata: {name: $NAMESPACE}, spec: {" + spec + "}}")
		s.options.Namespace, s.options.Policy = "", s.Name
		s.t.Cleanup(func() {
			s.must(s.Sandbox.Client.Delete(context.Background(), &v1alpha1.AttuneClusterPolicy{ObjectMeta: metav1.ObjectMeta{Name: s.Name}}))
		})
	}
}

var clusterPolicyFaults = []fault{
	{
		name: "cluster policy selects no namespace", check: "cluster-policies", status: warn,
		says:   []string{"no namespace has the labels tier=gold"},
		seed:   withClusterPolicy("namespaceSelector: {matchLabels: {tier: gold}}"),
		repair: func(s *scene) { s.kubectl("label", "namespace", s.Name, "tier=gold") },
	},
	{
		name: "cluster policy selects only a reserved namespace", check: "cluster-policies", status: warn,
		says: []string{"matches only kube-public, which must be named to count"},
		seed: func(s *scene) {
			s.kubectl("label", "namespace", "kube-public", "tier=system")
			withClusterPolicy("namespaceSelector: {matchLabels: {tier: system}}")(s)
		},
	},
	{
		name: "cluster policy selects no workload", check: "cluster-policies", status: warn,
		says: []string{"no workload in its namespaces has the labels tier=front"},
		seed: withClusterPolicy("workloadSelector: {matchLabels: {tier: front}}"),
		repair: func(s *scene) {
			s.Apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: front}}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}}}`)
		},
	},
	{
		name: "invalid cluster policy", check: "settings", status: fail,
		says: []string{"minAllowed", "kubectl patch attuneclusterpolicy"},
		seed: withClusterPolicy("cpu: {minAllowed: '2', maxAllowed: '1'}"),
	},
	{
		name: "no CRD for cluster policies", check: "cluster-policies", status: warn, quiet: []string{"crds"},
		says: []string{"there is no CRD for attuneclusterpolicies"},
		seed: func(s *scene) { s.kubectl("delete", "crd", "attuneclusterpolicies.attune.io") },
	},
}
