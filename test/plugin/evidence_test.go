package plugin_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

func TestScanWritesNoDecreaseThatTheEvidenceDoesNotJustify(t *testing.T) {
	t.Parallel()
	const manifest = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - name: app
        resources: {requests: {cpu: %s, memory: %s}}
`
	now := time.Now()
	for name, c := range map[string]struct {
		usage             prom.Usage
		killed            bool
		cpu, memory, says string
	}{
		"a week":           {prom.Usage{}, false, "600m", "1300Mi", "That saves"},
		"six hours":        {prom.Usage{From: now.Add(-6 * time.Hour)}, false, "3", "4Gi", "minimumHistory"},
		"two days":         {prom.Usage{From: now.Add(-48 * time.Hour)}, false, "1500m", "2Gi", "That saves"},
		"a kill":           {prom.Usage{}, true, "600m", "4Gi", "OOM-killed"},
		"a child's kill":   {prom.Usage{OOMEvents: prom.Switch(0, now.Add(-24*time.Hour), 1)}, false, "600m", "4Gi", "OOM-killed"},
		"a starved period": {prom.Usage{Waiting: prom.Daily(0.05, 0.8, 9, 11)}, false, "3", "1300Mi", "starved"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := shop{sandbox.Shared(t).Namespace(t), t}
			c.usage.CPU, c.usage.Memory = prom.Flat(0.5), prom.Flat(1000*prom.Mi)
			pods := s.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{{CPU: "3", Memory: "4Gi", Usage: c.usage}}})
			if c.killed {
				s.Control(pods[0]).Kill("app", kubelet.OOMKilled)
			}
			flags := " --set memory.allowDecrease=true --prometheus-url " + s.Sandbox.Prometheus.URL
			s.run(0, "scan"+flags, c.says)
			file := filepath.Join(t.TempDir(), "web.yaml")
			must(t, os.WriteFile(file, fmt.Appendf(nil, manifest, "3", "4Gi"), 0o600))
			s.run(0, "scan --write "+filepath.Dir(file)+flags)
			if got, _ := os.ReadFile(file); string(got) != fmt.Sprintf(manifest, c.cpu, c.memory) {
				t.Errorf("want %s and %s, got\n%s", c.cpu, c.memory, got)
			}
		})
	}
}
