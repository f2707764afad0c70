package command

import (
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/golden"
)

func TestExplainInEachState(t *testing.T) {
	t.Parallel()
	s := steeredShop(t)
	s.policy("rough", `{updateStrategy: {type: Auto}}`)
	s.add(app{name: "rough", policy: "rough", sizes: v1alpha1.Sizes{"app": sized(480, 1229)}}, v1alpha1.State{
		LastChangeAt: ago(time.Hour), ConsecutiveReverts: 1,
	})
	s.record("rough").State.OOMBumps = []v1alpha1.OOMFloor{{
		Container: "app", Count: 1, Origin: v1alpha1.Bytes(size.Gi), Request: v1alpha1.Bytes(1229 * size.Mi),
		KilledAt: *ago(time.Hour), HoldUntil: *ago(-23 * time.Hour),
	}}
	s.record("checkout").Measurement = v1alpha1.Measurement{
		State: v1alpha1.MeasurementUnavailable, Message: "Prometheus refused the connection; check that it runs",
	}
	find[*v1alpha1.AttunePolicy](s, "web").Spec.CPU.Overhead = "-5"

	var all strings.Builder
	for _, name := range []string{"cart", "stock", "rough", "checkout", "search"} {
		verdict, _, _ := strings.Cut(goldenCase{args: "explain deploy/" + name, objects: s.objects}.run(t).stdout, "\nSettings\n")
		all.WriteString(verdict + strings.Repeat("=", 80) + "\n")
	}
	golden.Match(t, "testdata/explain/states.golden", all.String())
}
