package decide_test

import (
	"testing"
	"time"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/snapshot"
)

func TestHarmThatALateWatchHidStillTakesBackTheWholeChange(t *testing.T) {
	w := newWorld(t, 3, roomy, shrinking+auto)
	w.run(time.Minute)
	w.now = w.now.Add(5 * time.Minute)
	stale := decide.Decide(w.snapshot())
	harmed := w.pods[1]
	harmed.kill("OOMKilled")
	w.store(stale.Status)
	for _, action := range stale.Pods {
		// The API server refuses a metadata patch for an old version of a pod.
		if action.Pod.Name != harmed.Name {
			w.execute(action)
		}
	}
	w.settle()
	w.wantSizes(roomy)
	w.wantHistory("Recommendation Reverted oomkill")
}

func TestAResizeThatGoesOutLateIsNotTakenForStuck(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	w.refuse = func(string) *snapshot.Failure {
		return &snapshot.Failure{Kind: snapshot.ResizeRefused, Message: "unavailable"}
	}
	w.run(15 * time.Minute)
	w.refuse, w.now = nil, w.now.Add(time.Minute)
	// The agent's own write wakes it before the kubelet has answered.
	w.pass()
	w.pass()
	w.settle()
	w.wantSizes(shrunk)
}
