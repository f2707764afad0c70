package measure

import (
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

func (r *rig) check(check snapshot.MetricCheck) snapshot.CheckResult {
	r.Helper()
	r.StartChecks(r.key("api"), r.settings, "api", []snapshot.MetricCheck{check})
	r.awaitWake("api")
	return r.CheckResults(r.key("api"))[check.Pod]
}

func TestMetricChecksGiveFactsOrSayWhyNot(t *testing.T) {
	r := newRig(t)
	since := start.Add(-3 * time.Minute)
	r.add("api", prom.Usage{Memory: steady.Memory, Throttled: func(at time.Time) float64 {
		if at.Before(since) {
			return 0.1
		}
		return 0.8
	}})
	memory := `container_memory_working_set_bytes{namespace="{{ .Namespace }}",pod="{{ .PodName }}"}`
	r.settings.Update.SLOGuardrails = []settings.Guardrail{
		{Name: "above", Query: memory, Threshold: prom.Mi, Comparison: v1alpha1.ComparisonAbove},
		{Name: "below", Query: memory, Threshold: prom.Mi, Comparison: v1alpha1.ComparisonBelow},
		{Name: "no series", Query: "no_such_metric"}, {Name: "NaN", Query: "0/0"}, {Name: "rejected", Query: "rate("},
	}
	r.run()
	got := r.check(snapshot.MetricCheck{Pod: podOf("api"), Since: since, Throttle: []string{"app", "unscraped"}, SLOs: true})

	if got.Throttled["app"] != (snapshot.Known(80*size.Percent)) || got.Throttled["unscraped"].Known() || !got.Since.Equal(since) {
		t.Errorf("got %+v", got)
	}
	if got.Breached["above"] != (snapshot.Known(true)) || got.Breached["below"] != snapshot.Known(false) || len(got.Breached) != 5 {
		t.Errorf("got %+v", got.Breached)
	}
	for _, name := range []string{"no series", "NaN", "rejected"} {
		if fact := got.Breached[name]; fact.Value || !strings.Contains(fact.Why(), name) {
			t.Errorf("%s: got %+v", name, fact)
		}
	}
}

func TestAMetricCheckIsRunOnceThenRenewedThenExpires(t *testing.T) {
	r := newRig(t)
	r.add("api", prom.Usage{Throttled: prom.Flat(0.3)})
	r.settings.Update.SLOGuardrails = []settings.Guardrail{{Name: "errors", Query: "1"}}
	r.down.Store(true)
	r.run()
	check := snapshot.MetricCheck{Pod: podOf("api"), Since: start.Add(-time.Hour), Throttle: []string{"app"}}
	if got := r.check(check); got.Throttled["app"].Known() {
		t.Errorf("with the backend down: %+v", got)
	}
	r.down.Store(false)
	r.StartChecks(r.key("api"), r.settings, "api", []snapshot.MetricCheck{check})

	r.clock.Step(recheckAfter)
	if got := r.check(check); got.Throttled["app"].Value != 30*size.Percent || r.queries.Load() != 2 {
		t.Errorf("got %+v after %d queries", got, r.queries.Load())
	}
	check.Throttle, check.SLOs = nil, true
	if got := r.check(check); !got.Breached["errors"].Value || len(got.Throttled) != 1 {
		t.Errorf("a second question lost the first answer: %+v", got)
	}
	check.Since = start
	if got := r.check(check); len(got.Throttled) != 0 {
		t.Errorf("a new observation kept an old answer: %+v", got)
	}
	r.clock.Step(resultTTL)
	if got := r.CheckResults(r.key("api")); got != nil {
		t.Errorf("got %+v", got)
	}
}
