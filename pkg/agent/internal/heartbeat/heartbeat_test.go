package heartbeat_test

import (
	"testing"
	"time"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/agent/internal/heartbeat"
	"attune.io/attune/test/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m, sandbox.Options{}) }

func TestTheHeartbeatStandsStillWhileALoopIsStuck(t *testing.T) {
	ns, now := sandbox.Shared(t).Namespace(t), time.Now()
	progress := &heartbeat.Progress{Now: func() time.Time { return now }}
	writer := heartbeat.Writer{Client: ns.Sandbox.Client, Progress: progress, Agent: agentinfo.Agent{Namespace: ns.Name, Lease: agentinfo.LeaseName}}
	expect := func(stalled string) {
		t.Helper()
		if err := writer.Beat(t.Context()); err != nil {
			t.Fatal(err)
		}
		agents, err := agentinfo.Find(t.Context(), ns.Sandbox.Client, "")
		if err != nil || len(agents) != 1 {
			t.Fatalf("found %+v, %v", agents, err)
		}
		healthy := stalled == ""
		if a := agents[0]; a.Stalled != stalled || a.Alive(now) != healthy || (progress.Check(nil) == nil) != healthy || a.User == "" {
			t.Errorf("got %+v and the probe %v, want stalled = %q", a, progress.Check(nil), stalled)
		}
	}
	end := progress.Begin("apply", time.Minute)
	expect("")
	now = now.Add(2 * time.Minute)
	expect("apply")
	end()
	expect("")
}
