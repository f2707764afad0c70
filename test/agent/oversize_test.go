package agent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

func TestARecordThatEtcdCannotHoldIsExplainedAndResizesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	usage := prom.Usage{CPU: prom.Flat(0.002), Memory: prom.Flat(5 * prom.Mi), From: time.Now().Add(-5 * time.Hour), Interval: 2 * time.Minute}
	crowded := sandbox.Deployment{Name: "web", Replicas: 1}
	for i := range 450 {
		crowded.Containers = append(crowded.Containers, sandbox.Container{Name: fmt.Sprintf("%s-%d", strings.Repeat("c", 50), i), CPU: "10m", Memory: "5Mi", Usage: usage})
	}
	w.Deploy(crowded)
	w.policy("web", auto)
	w.start()
	if note := w.awaitEvents("RecordTooLarge")[0].Note; !strings.Contains(note, "450 containers") || !strings.Contains(note, "attune.io/skip") {
		t.Errorf("the event %q lacks the cause or the fix", note)
	}
	w.must(w.checkSize("web", "10m", "5Mi"))

	w.Sandbox.Kubectl(t, "annotate", "-n", w.Name, "deployment", "web", "attune.io/skip=true")
	w.awaitGone(webRecord, &v1alpha1.AttuneWorkload{})
}
