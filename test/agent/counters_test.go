package agent_test

import "testing"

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
