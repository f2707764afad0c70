// Package plugin_test runs the real kubectl-attune against the sandbox and the real agent.
package plugin_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

func TestMain(m *testing.M) { sandbox.Main(m, sandbox.Everything()) }

// shop is a namespace with the Deployment web: 2 cores asked, 400m used at the busiest hour.
type shop struct {
	*sandbox.Namespace

	t *testing.T
}

var app = sandbox.Container{
	CPU: "2", Memory: "1Gi", Usage: prom.Usage{CPU: prom.Daily(0.2, 0.4, 14, 15), Memory: prom.Flat(500 * prom.Mi)},
}

func newShop(t *testing.T, web sandbox.Deployment, updateStrategy string) shop {
	t.Helper()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	web.Name = "web"
	if web.Containers == nil {
		web.Containers = []sandbox.Container{app}
	}
	s.Deploy(web)
	s.Apply(policy("$PROMETHEUS", updateStrategy))
	s.await("there is a recommendation", func(status *v1alpha1.AttuneWorkloadStatus) bool {
		return len(status.Containers) > 0 && status.Containers[0].Next != nil
	})
	// The policy's status is written after the record's.
	s.Eventually("the policy counts the recommendation", func() error {
		var stored v1alpha1.AttunePolicy
		if s.Get("web", &stored); stored.Status.Workloads.WithRecommendations == 0 {
			return fmt.Errorf("its conditions are %+v", stored.Status.Conditions)
		}
		return nil
	})
	return s
}

func policy(address, updateStrategy string) string {
	return fmt.Sprintf(`
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata: {name: web}
spec:
  targetRef: {kind: Deployment, name: web}
  metricsSource: {prometheus: {address: %q}}
  updateStrategy: {%s}`, address, updateStrategy)
}

func (s shop) await(what string, holds func(*v1alpha1.AttuneWorkloadStatus) bool) {
	s.t.Helper()
	s.Eventually(what, func() error {
		var record v1alpha1.AttuneWorkload
		if err := s.Sandbox.Client.Get(s.t.Context(), s.Key("deployment-web"), &record); err != nil || holds(&record.Status) {
			return err
		}
		return fmt.Errorf("the workload is %s, with %+v", record.Status.Activity, record.Status.Verdicts)
	})
}

// awaitCPU waits until so many pods really have a request.
func (s shop) awaitCPU(request string, pods int) {
	s.t.Helper()
	s.Eventually(fmt.Sprintf("%d pods have %s", pods, request), func() error {
		var seen []string
		for _, pod := range s.Pods("web") {
			seen = append(seen, "["+pod.Status.ContainerStatuses[0].Resources.Requests.Cpu().String()+"]")
		}
		if all := strings.Join(seen, ""); strings.Count(all, "["+request+"]") != pods {
			return fmt.Errorf("they have %s", all)
		}
		return nil
	})
}

// run runs the plugin in the namespace, and wants an exit code and some words.
func (s shop) run(code int, args string, words ...string) sandbox.Result {
	s.t.Helper()
	result := s.Sandbox.Plugin(s.t, append(strings.Fields(args), "-n", s.Name)...)
	want(s.t, result, code, words...)
	return result
}

func want(t *testing.T, result sandbox.Result, code int, words ...string) {
	t.Helper()
	output := result.Stdout + result.Stderr
	if result.ExitCode != code {
		t.Fatalf("exit %d, want %d:\n%s", result.ExitCode, code, output)
	}
	for _, word := range words {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), word) {
			t.Fatalf("no %q in:\n%s", word, output)
		}
	}
}

func (s shop) explain(code int, args string) explain.Report {
	s.t.Helper()
	var report explain.Report
	must(s.t, json.Unmarshal([]byte(s.run(code, "explain -o json "+args).Stdout), &report))
	return report
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
