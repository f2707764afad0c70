package agent_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

func TestARequestThatItsLimitHoldsDownIsCountedOncePerPod(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(2)
	d.Containers[0].CPU, d.Containers[0].CPULimit = "100m", "120m"
	w.Deploy(d)
	w.policy("web", auto)
	w.start()
	w.awaitSize("web", "120m", "1Gi")
	w.awaitMetric(2, "attune_request_clamped_total", "resource=cpu")
}

func TestStaleDataIsCountedClaimsNoSavingAndResizesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(web(1))
	w.policy("web")
	w.start()
	w.awaitMetric(1.76, "attune_savings_cpu_cores")
	w.awaitMetric(prom.Gi, "attune_recommendation_memory_bytes", "workload=web", "container=app")

	// Usage ends two hours ahead.
	w.advance(3 * time.Hour)
	w.awaitMetric(1, "attune_stale_recommendations_total")
	w.awaitMetric(0, "attune_savings_cpu_cores")
	w.awaitMetric(0, "attune_savings_estimated_monthly_dollars")
	w.Eventually("the policy lists a stale recommendation", func() error {
		var policy v1alpha1.AttunePolicy
		w.Get("web", &policy)
		s := policy.Status
		if len(s.Recommendations) != 1 || !s.Recommendations[0].Stale || s.Workloads.WithRecommendations != 0 || s.Savings != nil {
			return fmt.Errorf("its status is %+v", s)
		}
		return nil
	})

	w.policy("web", auto)
	w.awaitVerdict(webRecord, v1alpha1.ReasonStaleRecommendation)
	w.must(want(w.writesTo("pods/resize"), 0))
	w.awaitMetric(1, "attune_stale_recommendations_total")
}

func TestSamplesThatAreNotNumbersAreCountedAndQueuesAreMeasured(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	usage := &d.Containers[0].Usage
	usage.From, usage.Memory = time.Now().Add(-time.Hour), prom.Flat(math.NaN())
	w.Deploy(d)
	w.policy("web")
	w.start()
	w.Eventually("they are counted", func() error {
		return w.atLeast(1, "attune_nan_inf_samples_total", "container=app", "metric_type=memory")
	})
	w.awaitMetric(absent, "attune_nan_inf_samples_total", "metric_type=cpu")
	for _, name := range []string{"workqueue_depth", "workqueue_longest_running_processor_seconds"} {
		w.Eventually(name+" is served", func() error { return w.atLeast(0, name, "name=apply") })
	}
}
