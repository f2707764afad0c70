package plugin_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/podspec"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

// mixedShop has waste, risk, a sidecar, a namespace's minimum, and names that begin alike.
func mixedShop(t *testing.T) shop {
	t.Helper()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	s.Apply(`{apiVersion: v1, kind: LimitRange, metadata: {name: floor}, spec: {limits: [{type: Container, min: {cpu: 50m}}]}}`)
	idle := prom.Usage{CPU: prom.Flat(0.01), Memory: prom.Flat(20 * prom.Mi)}
	s.Deploy(sandbox.Deployment{Name: "web", Replicas: 2, Containers: []sandbox.Container{
		app, {Name: "logs", Sidecar: true, CPU: "100m", Memory: "64Mi", Usage: idle}, {Name: "istio-proxy", CPU: "1", Memory: "64Mi", Usage: idle},
	}})
	s.Deploy(sandbox.Deployment{Name: "web-canary", Containers: []sandbox.Container{{
		CPU: "100m", Memory: "256Mi", MemoryLimit: "320Mi", Usage: prom.Usage{CPU: prom.Flat(0.9), Memory: prom.Flat(300 * prom.Mi)},
	}}})
	s.Deploy(sandbox.Deployment{Name: "manual", Containers: []sandbox.Container{{CPU: "1"}}, Edit: func(d *appsv1.Deployment) {
		d.Annotations = map[string]string{v1alpha1.AnnotationSkip: "true"}
	}})
	return s
}

func (s shop) scan(args string) explain.Scan {
	s.t.Helper()
	var scan explain.Scan
	must(s.t, json.Unmarshal([]byte(s.run(0, "scan -o json "+args).Stdout), &scan))
	return scan
}

func (s shop) address() string {
	return " --set metricsSource.prometheus.address=" + s.Sandbox.Prometheus.URL
}

func TestScanAndTheAgentGiveTheSameTargets(t *testing.T) {
	t.Parallel()
	s := mixedShop(t)
	flags := "--set cpu.overhead=50 --set memory.allowDecrease=true" + s.address()
	scan := s.scan(flags)
	if len(scan.Workloads) != 2 || scan.Workloads[0].Containers[0].Target.CPURequest != 600 || scan.Workloads[0].Containers[1].Target.CPURequest != 50 {
		t.Fatalf("want web first, with 600m for app and the namespace's 50m for logs: %+v", scan.Workloads)
	}
	s.Apply(s.run(0, "scan --emit-policies "+flags).Stdout)
	for _, scanned := range scan.Workloads {
		s.Eventually("the agent agrees on "+scanned.Name, func() error {
			var record v1alpha1.AttuneWorkload
			if err := s.Sandbox.Client.Get(t.Context(), s.Key("deployment-"+scanned.Name), &record); err != nil {
				return err
			}
			var sizes []v1alpha1.ContainerSizes
			for _, c := range scanned.Containers {
				sizes = append(sizes, c.ContainerSizes)
			}
			if diff := cmp.Diff(record.Status.Containers, sizes) + cmp.Diff(record.Status.Savings, scanned.Savings); diff != "" {
				return fmt.Errorf("-agent +scan:\n%s", diff)
			}
			return nil
		})
	}
	if again := s.run(0, "scan --emit-policies "+flags, "with a policy already: deploy/web and deploy/web-canary"); again.Stdout != "" {
		t.Errorf("a second policy was written:\n%s", again.Stdout)
	}
}

func TestScanRanksAndWritesEveryForm(t *testing.T) {
	t.Parallel()
	s := mixedShop(t)
	url := " --prometheus-url " + strings.TrimPrefix(s.Sandbox.Prometheus.URL, "http://")
	scan := s.scan("--sort-by risk --top 1" + url)
	var reasons []explain.RiskReason
	for _, risk := range scan.Workloads[0].Risks {
		reasons = append(reasons, risk.Reason)
	}
	if !slices.Equal(reasons, []explain.RiskReason{explain.RiskMemoryNearLimit, explain.RiskCPUAboveRequest}) || len(scan.Workloads) != 1 || scan.Total.Workloads != 2 {
		t.Errorf("got %v in %+v", reasons, scan)
	}
	s.run(0, "scan"+url, "deploy/web app 2 2 480m 1Gi 650Mi", "memory peak 300Mi is 94% of the 320Mi limit", "1 workload with attune.io/skip", "allowDecrease")
	s.run(0, "scan -o markdown"+url, "| deploy/web | app | 2 | 2 |")
	if page := s.run(0, "scan -o html"+url, "target 480m", "limit 320Mi", "of today&#39;s spend", "$0.031 a core").Stdout; strings.Count(page, `class="plot"`) != 6 ||
		strings.Index(page, "Nodes must go") > strings.Index(page, "--set") {
		t.Errorf("want a chart for each resource of three containers:\n%s", page)
	}
	// Two pods, each 1520m and 50m too large, at a dollar a core for 730 hours.
	priced := s.run(0, "scan web -o csv --set costPricing.cpuPerCoreHour=1 --set costPricing.memoryPerGiBHour=0"+url)
	rows, err := csv.NewReader(strings.NewReader(priced.Stdout)).ReadAll()
	must(t, err)
	if waste := slices.Index(rows[0], "monthly_waste_dollars"); len(rows) != 3 || rows[1][waste] != "2292.20" || rows[2][waste] != "" {
		t.Errorf("got %q", rows)
	}

	const manifest = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web-canary}
spec:
  template:
    spec:
      containers:
      - name: app
        resources: {requests: {cpu: %s, memory: %s}, limits: {memory: 320Mi}} # by hand
`
	file := filepath.Join(t.TempDir(), "canary.yaml")
	must(t, os.WriteFile(file, fmt.Appendf(nil, manifest, "100m", "256Mi"), 0o600))
	for _, step := range []struct{ flag, says, cpu, memory string }{{" --dry-run", "+ resources", "100m", "256Mi"}, {"", "Wrote", "1080m", "320Mi"}} {
		s.run(0, "scan deploy/web-canary --write "+filepath.Dir(file)+step.flag+url, step.says)
		if got, _ := os.ReadFile(file); string(got) != fmt.Sprintf(manifest, step.cpu, step.memory) {
			t.Errorf("after --write%s:\n%s", step.flag, got)
		}
	}
}

func TestAReaderOfOneNamespaceScansWithOneRequestForEachKind(t *testing.T) {
	t.Parallel()
	s := mixedShop(t)
	reader := s.reader()
	as := " --kubeconfig " + reader.Kubeconfig + s.address()
	result := s.run(0, "scan"+as, "480m", "cannot list CronJobs: forbidden")
	if strings.Count(result.Stderr, "warning:") != 1 {
		t.Errorf("want one line on what was skipped:\n%s", result.Stderr)
	}
	// A request is logged after its answer.
	s.Eventually("the audit log has one request for each kind", func() error {
		requests, err := s.Sandbox.Requests(reader.UserName)
		must(t, err)
		counts := map[string]int{}
		for _, request := range requests {
			counts[request.Resource]++
		}
		if counts["deployments"] != 1 || counts["replicasets"] != 1 || counts["pods"] != 1 || counts["limitranges"] != 1 {
			return fmt.Errorf("the requests are %v", counts)
		}
		return nil
	})
	s.run(2, "scan -A"+as, "forbidden", "-n")
	s.run(2, "scan wbe"+as, "Did you mean deploy/web?")
}

// scanWithoutCRDs finds a Prometheus whose first port is not for queries.
func scanWithoutCRDs(t *testing.T, bare *sandbox.Sandbox) {
	t.Helper()
	want(t, bare.Plugin(t, "scan"), 2, "no Prometheus was found", "--prometheus-url")
	must(t, bare.CreateNamespace(t.Context(), "monitoring"))
	must(t, bare.Apply(t.Context(), "monitoring",
		"{apiVersion: v1, kind: Service, metadata: {name: thanos-query}, spec: {ports: [{name: grpc, port: 10901}, {name: http, port: 9090}]}}"))
	service := client.ObjectKey{Namespace: "monitoring", Name: "thanos-query"}
	must(t, bare.Expose(t.Context(), service, 9090, strings.TrimPrefix(sandbox.Shared(t).Prometheus.URL, "http://")))
	want(t, bare.Plugin(t, "scan", "-A"), 0, "default deploy/web app 0 2 480m", "thanos-query.monitoring.svc:9090, discovered")
}

func TestAPodsOwnRequestIsItsWaste(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	s.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{{Usage: app.Usage}}, Edit: func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.Resources = new(podspec.Resources("2 1Gi"))
	}})
	w := s.scan(s.address()).Workloads[0]
	if !sandbox.Supports(sandbox.PodLevelResources) {
		// The API server drops the field, so the pod asks for nothing.
		if w.Waste.CPUIncrease != 480 || w.Waste.CPUReduction != 0 || len(w.Risks) != 2 {
			t.Errorf("it wastes %+v, with the risks %+v", w.Waste, w.Risks)
		}
		return
	}
	if w.Waste.CPUReduction != 1520 || w.Waste.MemoryReduction != 374*prom.Mi || len(w.Risks) > 0 || w.Savings.CPUReduction != 0 {
		t.Errorf("it wastes %+v and can save %+v, with the risks %+v", w.Waste, w.Savings, w.Risks)
	}
	s.run(0, "scan"+s.address(), "the pod's own request of 2")
}
