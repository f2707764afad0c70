package agent_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

const fleetExports = "attune_fleet_report_export_total"

type fleetReport struct {
	Cluster                                                string
	PolicyCount, WithRecommendations, CPURequestMillicores int
	EstimatedMonthlySavingsUSD                             float64
}

// startWithFleetReport gives the agent a report of its own, named after the namespace.
func (w *world) startWithFleetReport(flags ...string) {
	w.t.Helper()
	w.ownUser(everything)
	w.start(append(flags, "--fleet-report-enabled", "--fleet-report-configmap="+w.Name, "--fleet-report-cluster=east")...)
}

// nextFleetReport lets an interval pass, and returns the report after that.
func (w *world) nextFleetReport() (report fleetReport) {
	w.t.Helper()
	w.Eventually("a first export was tried", func() error { return w.atLeast(1, fleetExports) })
	before, err := w.metric(fleetExports, []string{"result=success"})
	w.must(err)
	w.advance(5 * time.Minute)
	w.Eventually("the report is exported", func() error { return w.atLeast(before+1, fleetExports, "result=success") })
	var stored corev1.ConfigMap
	w.must(w.Sandbox.Client.Get(w.t.Context(), client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: w.Name}, &stored))
	w.must(json.Unmarshal([]byte(stored.Data["report.json"]), &report))
	return report
}

func TestTheFleetReportSurvivesARefusalAndSumsEveryPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(web(2))
	w.policy("web")
	const idle = 100
	for i := range idle {
		w.policy(fmt.Sprint("idle-", i), "paused: true")
	}
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		if attempt.resource == "configmaps" {
			return nil, errInjected
		}
		return send()
	})
	w.startWithFleetReport()
	w.Eventually("an export fails", func() error { return w.atLeast(1, fleetExports, "result=failed") })
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyMonitoring)

	w.api.inject(nil)
	// An export that is under way may have read web before it had a status.
	w.nextFleetReport()
	// Two pods go from 2 cores to 240m, at $0.031 for each of a month's 730 hours.
	want := fleetReport{Cluster: "east", PolicyCount: idle + 1, WithRecommendations: 1, CPURequestMillicores: 4000, EstimatedMonthlySavingsUSD: 79.66}
	if got := w.nextFleetReport(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestASettledClusterSeesNoWriteButTheHeartbeat(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(fitting("web"))
	api := web(1)
	api.Name = "api"
	w.Deploy(api)
	w.policy("web", auto)
	w.policy("api")
	w.startWithFleetReport()
	w.awaitHealthy("web")
	w.awaitCondition("api", v1alpha1.ConditionReady, v1alpha1.ReadyMonitoring)
	w.Eventually("both first recommendations are told", func() error {
		if told := w.countEvents(string(v1alpha1.ReasonRecommendationsReady)); told < 2 {
			return fmt.Errorf("%d are", told)
		}
		return nil
	})
	w.nextFleetReport()

	// Each turn reads new samples and exports the report, within one cooldown.
	settled := time.Now()
	for range 8 {
		queries, err := w.metric("attune_prometheus_query_duration_seconds", nil)
		w.must(err)
		w.nextFleetReport()
		w.Eventually("new samples are read", func() error { return w.atLeast(queries+1, "attune_prometheus_query_duration_seconds") })
		w.awaitPass()
	}
	w.stop()

	requests, err := w.Sandbox.Requests(w.identity.UserName)
	w.must(err)
	reads := 0
	for _, r := range requests {
		switch {
		// A review is a question, and stores nothing.
		case r.Time.Before(settled) || r.Resource == "leases" || strings.HasSuffix(r.Resource, "reviews"):
		case r.Verb == "get" || r.Verb == "list" || r.Verb == "watch":
			reads++
		default:
			t.Errorf("it wrote: %s %s", r.Verb, r.URI)
		}
	}
	if reads == 0 {
		t.Error("the audit log shows nothing of the agent")
	}
}
