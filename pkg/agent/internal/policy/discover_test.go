package policy

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestALargePolicyFollowsEachChangeInWhatItSelects(t *testing.T) {
	h := newHarness(t)
	want := map[string]string{}
	for n := range manyRecords + 5 {
		want["deployment-"+h.deployment(fmt.Sprint("web", n)).Name] = "tier"
	}
	h.start().policy("tier", targetTier)
	h.waitRecords(want)
	for _, step := range []struct {
		record, policy string
		change         func()
	}{
		{"late", "tier", func() { h.deployment("late") }},
		{"web0", "once tier", func() {
			h.patch(&appsv1.Deployment{ObjectMeta: h.named("web0")}, `{"metadata":{"labels":{"tier":"back"}}}`)
		}},
		{"web1", "once tier", func() {
			h.patch(&appsv1.Deployment{ObjectMeta: h.named("web1")}, fmt.Sprintf(`{"metadata":{"annotations":{%q:"true"}}}`, v1alpha1.AnnotationSkip))
		}},
		{"web2", "once tier", func() { h.must(h.Sandbox.Client.Delete(t.Context(), &appsv1.Deployment{ObjectMeta: h.named("web2")})) }},
		{"web3", "rival", func() { h.policy("rival", "weight: 900, targetRef: {kind: Deployment, name: web3}") }},
		{"web3", "tier", func() { h.policy("rival", "weight: 1, targetRef: {kind: Deployment, name: web3}") }},
	} {
		step.change()
		want["deployment-"+step.record] = step.policy
		h.waitRecords(want)
	}
}
