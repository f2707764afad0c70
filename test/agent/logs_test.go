package agent_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// logged looks for a line of the agent's log that matches a pattern.
func (w *world) logged(pattern string) error {
	text, err := os.ReadFile(w.logFile.Name())
	if err == nil && !regexp.MustCompile(pattern).Match(text) {
		return fmt.Errorf("no line matches %s", pattern)
	}
	return err
}

func TestEachLogLevelAddsItsDetail(t *testing.T) {
	t.Parallel()
	byVerbosity := [][]string{
		1: {
			`msg=Queried .*container_cpu_usage_seconds_total.* took=`,
			`msg=Decided .*deployment-web.* pods=1 .*data=Fresh`,
			`msg=Verdict .*reason=NamespaceFrozen`,
			`msg="Left a container alone" .*container=istio-proxy reason="known sidecar auto-exclude"`,
			`msg=Measured .*container=app cpuPoints=[1-9]\d+ memPoints=[1-9]\d+`,
			`msg=Recommended .*container=app current=.*100m.* next=.*120m`,
			`msg=Adjusted .*resource=cpu reason=RequestClamped`,
		},
		2: {`msg=Step .*container=app resource=cpu step=overhead result=240m`},
	}
	w, d := newWorld(t), web(1)
	d.Containers[0].CPU, d.Containers[0].CPULimit = "100m", "120m"
	d.Containers = append(d.Containers, sandbox.Container{Name: "istio-proxy", CPU: "10m"})
	w.Deploy(d)
	w.Apply(`{apiVersion: v1, kind: Namespace, metadata: {name: $NAMESPACE, annotations: {attune.io/freeze: "true"}}}`)
	w.policy("web", auto)
	for w.verbosity = range byVerbosity {
		w.stop()
		w.start()
		w.awaitVerdict(webRecord, v1alpha1.ReasonNamespaceFrozen)
		for verbosity, patterns := range byVerbosity {
			for _, pattern := range patterns {
				if verbosity <= w.verbosity {
					w.Eventually("the line is logged", func() error { return w.logged(pattern) })
				} else if w.logged(pattern) == nil {
					t.Errorf("verbosity %d logs %s", w.verbosity, pattern)
				}
			}
		}
	}

	w.prometheus.breakWith(func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(http.StatusForbidden) })
	w.advance(10 * time.Minute)
	w.Eventually("the failure is logged", func() error { return w.logged(`msg="A query failed" .*query=.*container_.* error=.*403`) })
}
