package command

import (
	"slices"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/gather"
	"attune.io/attune/pkg/api/v1alpha1"
)

// orphan takes an app's policy from its record, and lets the agent look at it once.
func (s *shop) orphan(name string) {
	s.t.Helper()
	record := find[*v1alpha1.AttuneWorkload](s, "deployment-"+name)
	s.objects = slices.DeleteFunc(s.objects, func(o client.Object) bool {
		_, policy := o.(*v1alpha1.AttunePolicy)
		return policy && o.GetName() == record.Spec.Policy
	})
	record.Spec.Policy, record.Spec.FormerPolicy = "", record.Spec.Policy
	facts, _ := (&gather.Gatherer{Reader: goldenCase{objects: s.objects}.cluster(s.t)}).Snapshot(s.t.Context(), record, testNow)
	record.Status = decide.Decide(facts).Status
}

func TestARecordWithNoPolicyIsShownAndNotCounted(t *testing.T) {
	t.Parallel()
	s := busyShop(t)
	s.record("checkout").State.Outcomes = []v1alpha1.Outcome{{Result: v1alpha1.ResultSuccess}}
	s.orphan("checkout")
	alone := newShop(t)
	alone.policy("checkout", `{updateStrategy: {type: Auto}}`)
	alone.add(app{name: "checkout", policy: "checkout"}, v1alpha1.State{LastChangeAt: ago(time.Minute)})
	alone.orphan("checkout")
	runGolden(t, []goldenCase{
		{name: "orphan/explain", args: "explain checkout", objects: s.objects},
		{name: "orphan/change", args: "explain deploy/checkout --change 2", objects: s.objects},
		{name: "orphan/preview", args: "explain deploy/checkout --set cpu.overhead=50", objects: s.objects},
		{name: "orphan/status", args: "status", objects: s.objects},
		{name: "orphan/status-alone", args: "status", objects: alone.objects},
		{name: "orphan/history", args: "history deploy/checkout", objects: s.objects},
		{name: "orphan/savings", args: "savings --by policy", objects: s.objects},
		{name: "orphan/recommendations", args: "recommendations", objects: s.objects},
		{name: "orphan/diff", args: "diff deploy/checkout", objects: s.objects},
		{name: "orphan/undo", args: "undo deploy/checkout", objects: s.objects},
	})
}

func TestExplainSaysUntilWhenARaiseIsHeld(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.policy("checkout", `{updateStrategy: {type: Auto}}`)
	s.add(app{name: "checkout", policy: "checkout"}, v1alpha1.State{ManualRaises: []v1alpha1.ManualRaise{{
		Container: "app", Resource: "cpu", From: sized(500, 0), To: sized(2000, 0), At: *ago(10 * time.Hour),
	}}})
	runGolden(t, []goldenCase{{name: "explain/manual-raise", args: "explain checkout", objects: s.objects}})
}
