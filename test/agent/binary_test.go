package agent_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/test/sandbox"
)

// This test is not parallel, since all agents write the one heartbeat.
func TestTheBinaryLeadsResizesAndHandsOver(t *testing.T) {
	w := newWorld(t)
	w.Deploy(web(2))
	w.policy("web", auto)
	binary, err := w.Sandbox.StartAgent(t.Context(), sandbox.AgentOptions{
		Flags: []string{"--leader-elect", "--watch-namespaces= " + w.Name + ", unused"}, Env: []string{"POD_NAME=attune-0"},
	})
	w.must(err)
	t.Cleanup(binary.Kill)
	w.metricsURL = binary.MetricsURL
	w.awaitSize("web", "1", "1Gi")
	w.awaitMetric(1, "attune_leader")
	w.awaitMetric(2, "attune_resize_total")

	w.Eventually("its heartbeat says who it is", func() error {
		agents, err := agentinfo.Find(t.Context(), w.Sandbox.Client, "")
		if len(agents) != 1 {
			return errors.Join(err, fmt.Errorf("found %+v", agents))
		}
		if a := agents[0]; !a.Alive(time.Now()) || a.Pod != "attune-0" || a.User != binary.UserName || !a.Watches(w.Name) || a.Watches("default") {
			return fmt.Errorf("found %+v", a)
		}
		return nil
	})

	w.must(binary.Stop())
	var lease coordinationv1.Lease
	w.must(w.Sandbox.Client.Get(t.Context(), client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: "attune-leader"}, &lease))
	if holder := lease.Spec.HolderIdentity; holder != nil && *holder != "" {
		t.Errorf("%s still holds the lease after SIGTERM", *holder)
	}
	for line := range strings.Lines(binary.Log()) {
		var entry struct{ Level, Msg string }
		if json.Unmarshal([]byte(line), &entry) != nil || entry.Msg == "" {
			t.Errorf("a line of the log is not structured: %s", line)
		}
	}
}
