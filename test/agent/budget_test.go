package agent_test

import (
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestABudgetStartsEmptyAndSpreadsIncreases(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(2)
	d.Containers[0].CPU = "200m"
	w.Deploy(d)
	// Each pod needs 40m, which takes 40 minutes to come.
	w.policy("web", "updateStrategy: {type: Auto, maxConcurrentResizes: 2, maxTotalCpuIncrease: 60m}")
	w.start()
	w.awaitVerdict(webRecord, v1alpha1.ReasonBudgetExhausted)
	w.awaitEvents(v1alpha1.ReasonBudgetExhausted)
	w.must(w.checkSize("web", "200m", "1Gi"))

	w.advance(45 * time.Minute)
	w.awaitRecord(webRecord, "one pod is resized", func(s *status) bool { return s.Pods.Observing == 1 && s.Pods.Pending == 1 })
	w.awaitMetric(1, "attune_resize_total")
	w.advance(40 * time.Minute)
	w.awaitSize("web", "240m", "1Gi")
}
