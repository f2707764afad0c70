package doctor_test

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

func withNodePrice(instanceType string) func(*scene) {
	return func(s *scene) {
		s.object("AttuneDefaults", "prices", "costPricing: {nodes: [{instanceType: "+instanceType+", perHour: '0.75'}, {instanceType: g5.2xlarge, perHour: 1}]}")
	}
}

// priceFaults are faults of the whole cluster.
var priceFaults = []fault{{
	name: "mistyped instance type", check: "node-prices", status: warn, quiet: []string{"defaults"},
	says: []string{"no price for 1 node of type m6i.4xlarge on-demand", `the entry for "m6i.4xlrge"`},
	seed: func(s *scene) {
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "priced", Labels: map[string]string{corev1.LabelInstanceTypeStable: "m6i.4xlarge"}}}
		s.must(s.Sandbox.Client.Create(s.t.Context(), node))
		withNodePrice("m6i.4xlrge")(s)
		s.t.Cleanup(func() {
			s.must(s.Sandbox.Client.Delete(context.Background(), node))
			s.must(s.Sandbox.Client.Delete(context.Background(), &v1alpha1.AttuneDefaults{ObjectMeta: metav1.ObjectMeta{Name: "prices"}}))
		})
	},
	repair: withNodePrice("m6i.4xlarge"),
}}
