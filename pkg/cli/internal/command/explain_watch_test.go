package command

import (
	"strings"
	"testing"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestExplainSaysWhatTheWatchDoesNotSee(t *testing.T) {
	t.Parallel()
	for want, watch := range map[string]*v1alpha1.Watch{
		"Watch: it has less than its original size, so its metrics are watched":              {},
		"Watch: the store has no CPU pressure, so starvation is only inferred":               {Unseen: []v1alpha1.WatchSignal{v1alpha1.SignalPressure}},
		"child processes' OOM kills are not seen: no Prometheus was found; set its address.": {Failure: "no Prometheus was found; set its address"},
	} {
		s := steeredShop(t)
		s.record("cart").Watch = watch
		got := goldenCase{args: "explain deploy/cart", objects: s.objects}.run(t).stdout
		if !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}
