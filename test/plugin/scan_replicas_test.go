package plugin_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

func TestWasteIsPricedForThePodsThatRanAndNotForASpike(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	week := sandbox.Container{CPU: "2", Memory: "1Gi", Usage: prom.Usage{CPU: prom.Flat(0.2), Memory: prom.Flat(500 * prom.Mi), Interval: 2 * time.Minute}}
	hour := week
	hour.Usage.From = time.Now().Add(-time.Hour)
	s.Deploy(sandbox.Deployment{Name: "steady", Replicas: 2, Containers: []sandbox.Container{week}})
	pods := s.Deploy(sandbox.Deployment{Name: "web", Replicas: 15, Containers: []sandbox.Container{{CPU: week.CPU, Memory: week.Memory}}})
	s.AddUsage([]*corev1.Pod{pods[0], pods[1]}, week)
	s.AddUsage(pods[2:], hour)

	scanIt := "scan --sort-by name --prometheus-url " + s.Sandbox.Prometheus.URL
	var scan explain.Scan
	must(t, json.Unmarshal([]byte(s.run(0, scanIt+" -o json").Stdout), &scan))
	steady, spiked := scan.Workloads[0], scan.Workloads[1]
	// Thirteen more pods in one of 168 hours.
	if ratio := float64(spiked.Waste.MonthlySavingsMicros) / float64(steady.Waste.MonthlySavingsMicros); !(math.Abs(ratio-(2+13.0/168)/2) < 0.05) {
		t.Errorf("the spike's waste is %+v, %.2f times that of two steady pods", spiked.Waste, ratio)
	}
	if spiked.Pods != 15 || spiked.Waste.CPUTotal != 30_000 {
		t.Errorf("today it has %d pods and %s", spiked.Pods, spiked.Waste.CPUTotal)
	}
	s.run(0, scanIt, "deploy/web: priced for the 2.", "pods that ran on average")

	s.Apply(policy("$PROMETHEUS", ""))
	s.Eventually("the agent prices it alike", func() error {
		var savings explain.Savings
		must(t, json.Unmarshal([]byte(s.run(0, "savings -o json").Stdout), &savings))
		if got, want := savings.Total.MonthlySavingsMicros, spiked.Savings.MonthlySavingsMicros; want == 0 || math.Abs(float64(got-want)) > 0.05*float64(want) {
			return fmt.Errorf("it saves %d, and the scan %d", got, want)
		}
		return nil
	})
}
