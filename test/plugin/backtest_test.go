package plugin_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

// unevenUsage varies for a week and then holds still, so that the step in which the
// agent happens to measure makes no difference.
func unevenUsage(level float64) prom.Curve {
	still := time.Now().Add(-6 * time.Hour)
	return func(at time.Time) float64 {
		if at.After(still) || still.Sub(at) > 6*24*time.Hour {
			return level
		}
		return level * (0.8 + math.Round(2*math.Sin(float64(at.Unix())/9000))/10)
	}
}

func TestABacktestChoosesTheSizeThatTheAgentDoes(t *testing.T) {
	for name, tuning := range map[string]string{
		"Percentile": "{maxChangePercent: 100, allowDecrease: true}",
		"Adaptive":   "{estimator: Adaptive, risk: Moderate, allowDecrease: true}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := shop{sandbox.Shared(t).Namespace(t), t}
			used := prom.Usage{CPU: unevenUsage(0.4), Memory: unevenUsage(500 * prom.Mi), From: time.Now().Add(-170 * time.Hour)}
			s.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{{CPU: "2", Memory: "4Gi", Usage: used}}})
			s.Apply(fmt.Sprintf("%s\n  cpu: %s\n  memory: %[2]s", policy("$PROMETHEUS", ""), tuning))

			var report explain.Backtest
			must(t, json.Unmarshal([]byte(s.run(0, "backtest deploy/web --since 1h -o json").Stdout), &report))
			if len(report.Sizes) < 2 || report.Sizes[0].CPURequest != "2" || report.Runs[0].Score.CostMicros >= report.Unchanged.Score.CostMicros {
				t.Fatalf("want today's size and then a cheaper one: %+v", report)
			}
			foreseen := report.Sizes[len(report.Sizes)-1]

			s.Apply(fmt.Sprintf("%s\n  cpu: %s\n  memory: %[2]s", policy("$PROMETHEUS", "type: Auto"), tuning))
			s.awaitCPU(string(foreseen.CPURequest), 1)
			if memory := s.Pods("web")[0].Status.ContainerStatuses[0].Resources.Requests.Memory(); v1alpha1.Quantity(memory.String()) != foreseen.MemoryRequest {
				t.Errorf("the agent gave %s of memory, and the backtest %s", memory, foreseen.MemoryRequest)
			}
			s.run(0, "explain web", "Reproduced")
		})
	}
}

func TestSwitchingToAdaptiveMeasuresAgainAndExplainsTheChoice(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{}, "")
	s.run(0, "explain web --set cpu.estimator=Adaptive", "smaller", "chosen", "larger")
	s.run(0, "backtest --since 2d --compare estimator=Adaptive --compare metricsSource.queryStep=10m", "RUN 3", "app memory")
	s.run(0, "backtest web", "The backend has 7d", "and not 30d")

	s.Apply(policy("$PROMETHEUS", "") + "\n  cpu: {estimator: Adaptive}")
	s.await("Adaptive has sized CPU", func(status *v1alpha1.AttuneWorkloadStatus) bool {
		d := status.Receipt.Derivation("app", "cpu")
		return d != nil && d.Parameters.Risk == v1alpha1.RiskLow
	})
	s.run(0, "explain web", "Reproduced", "The least sum wins")
}

func TestABacktestNeedsNoPolicy(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	s.Deploy(sandbox.Deployment{Name: "web", Replicas: 2, Containers: []sandbox.Container{app}})
	flags := " --since 1d --prometheus-url " + s.Sandbox.Prometheus.URL
	// Two replicas of 2 cores and 1Gi for a day.
	s.run(0, "backtest deploy/web"+flags, "No policy selects this workload", "Cost of the requests $3.17")
	s.run(2, "backtest deploy/api"+flags, "there is no deploy/api")
}
