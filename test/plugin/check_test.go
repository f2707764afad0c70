package plugin_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

// deployment has the container app. Its resources are on its eighth line.
func deployment(name, resources string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  template:
    spec:
      containers: [{name: app, image: app, resources: {%s}}]
`, name, resources)
}

func saved(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "objects.yaml")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func checked(t *testing.T, result sandbox.Result) (report explain.Check, findings []string) {
	t.Helper()
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%v: %s", err, result.Stderr)
	}
	for _, f := range report.Findings {
		findings = append(findings, fmt.Sprintf("%s %s %s:%d", f.Severity, f.Reason, f.Name, f.Line))
	}
	return report, findings
}

func TestCheckWorksWithExactlyTheExamplesRights(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	// Each of the last four days had a spike of 20 minutes, the last one 12 hours ago.
	last := time.Now().Add(-12 * time.Hour).Truncate(time.Hour)
	spiky := func(at time.Time) float64 {
		if before := last.Sub(at); before >= 0 && before < 4*24*time.Hour && before%(24*time.Hour) < 20*time.Minute {
			return 700 * prom.Mi
		}
		return 300 * prom.Mi
	}
	s.Deploy(sandbox.Deployment{Name: "api", Containers: []sandbox.Container{{CPU: "500m", Memory: "1Gi", Usage: prom.Usage{CPU: prom.Flat(0.2), Memory: spiky}}}})
	s.Deploy(sandbox.Deployment{Name: "web", Replicas: 2, Containers: []sandbox.Container{app}})
	s.Apply(`{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: api},
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}, maxReplicas: 3}}`)
	s.Apply("{apiVersion: v1, kind: Service, metadata: {name: prometheus}, spec: {ports: [{name: web, port: 9090}]}}")
	must(t, s.Sandbox.Expose(t.Context(), s.Key("prometheus"), 9090, strings.TrimPrefix(s.Sandbox.Prometheus.URL, "http://")))
	rights, err := os.ReadFile("../../examples/ci/rbac.yaml")
	must(t, err)
	s.Apply(strings.NewReplacer("namespace: shop", "namespace: "+s.Name, "namespace: monitoring", "namespace: "+s.Name).Replace(string(rights)))
	ci, err := s.Sandbox.ServiceAccount(t.Context(), s.Name, "attune-check")
	must(t, err)

	file := saved(t, deployment("api", "requests: {cpu: 100m}, limits: {memory: 512Mi}")+
		deployment("web", "requests: {cpu: 3, memory: 1Gi}")+deployment("new", "requests: {cpu: 1}"))
	check := func(file string, flags ...string) sandbox.Result {
		return s.Sandbox.Plugin(t, append(flags, "check", "-f", file, "-n", s.Name, "-o", "json", "--kubeconfig", ci.Kubeconfig,
			"--set", "metricsSource.prometheus.address=http://prometheus."+s.Name+".svc:9090", "--set", "costPricing.cpuPerCoreHour=0.1", "--set", "costPricing.memoryPerGiBHour=0.01")...)
	}
	var result sandbox.Result
	s.Eventually("the rights are in force, and nothing is left unread", func() error {
		if result = check(file); result.ExitCode != 1 || result.Stderr != "" {
			return fmt.Errorf("exit %d: %s", result.ExitCode, result.Stderr)
		}
		return nil
	})
	report, findings := checked(t, result)
	if want := []string{
		"error MemoryLimitPassed api:8", "warning HPAScalingPointMoved api:8", "warning CPURequestPassed api:8", "warning MemoryRequestPassed api:8",
		"warning Oversized web:16", "note NoHistory new:20",
	}; !slices.Equal(findings, want) {
		t.Fatalf("got %q\nwant %q", findings, want)
	}
	if when := "on 4 of 7 days, last on " + last.UTC().Format("Monday at 15:"); !strings.Contains(report.Findings[0].Message, when) {
		t.Errorf("%q lacks %q", report.Findings[0].Message, when)
	}
	// 730 hours of -0.4, +2 and +1 cores at 10 cents, and of half a GiB less at a cent.
	if report.MonthlyCostChangeMicros != 186_150_000 {
		t.Errorf("the cost changes by %d: %+v", report.MonthlyCostChangeMicros, report.Workloads)
	}

	// The sizes that scan gives pass.
	var sized strings.Builder
	for _, w := range s.scan(s.address() + " deploy/web").Workloads {
		sized.WriteString(deployment(w.Name, fmt.Sprintf("requests: {cpu: %s, memory: %s}", w.Containers[0].Target.CPURequest, w.Containers[0].Target.MemoryRequest)))
	}
	want(t, check(saved(t, sized.String())), 0, `"findings": []`, `"name": "web"`)
	// A check that cannot read usage does not pass.
	s.Sandbox.Kubectl(t, "delete", "service", "prometheus", "-n", s.Name)
	want(t, check(file), 2, "cannot read the usage of 3 workloads")
}

func TestCheckRefusesThePodsThatTheAPIServerRefuses(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	bounds := `---
{apiVersion: v1, kind: LimitRange, metadata: {name: sizes}, spec: {limits: [{type: Container, min: {cpu: 100m}, max: {memory: 1Gi}}]}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.cpu: 2, limits.cpu: 4}}}
`
	sizes := []string{
		"requests: {cpu: 2}, limits: {cpu: 4}", "requests: {cpu: 2001m}, limits: {cpu: 4}", "requests: {cpu: 1}", "limits: {cpu: 3}", "limits: {cpu: 1}",
		"requests: {cpu: 50m}, limits: {cpu: 1}", "limits: {cpu: 1, memory: 2Gi}", "requests: {memory: 2Gi}, limits: {cpu: 1}",
	}
	// The bounds come with the files first, and are in the cluster afterwards.
	refused := func(more string) (all []bool) {
		for _, resources := range sizes {
			all = append(all, s.Sandbox.Plugin(t, strings.Fields("check --fail-on error -n "+s.Name+s.address()+" -f "+saved(t, deployment("new", resources)+more))...).ExitCode == 1)
		}
		return all
	}
	withFiles := refused(bounds)
	s.Apply(bounds)
	s.Eventually("the quota is counted, and admission knows both", func() error {
		pod := podWith(t, s.Name, "limits: {cpu: 1}")
		if err := s.Sandbox.Client.Create(t.Context(), pod, client.DryRunAll); err != nil || pod.Spec.Containers[0].Resources.Limits.Memory().IsZero() {
			return fmt.Errorf("a pod gets %v: %w", pod.Spec.Containers[0].Resources, err)
		}
		if err := s.Sandbox.Client.Create(t.Context(), podWith(t, s.Name, "limits: {cpu: 9}"), client.DryRunAll); err == nil || !strings.Contains(err.Error(), "exceeded quota") {
			return fmt.Errorf("a large pod gets %w", err)
		}
		return nil
	})
	var byServer []bool
	for _, resources := range sizes {
		err := s.Sandbox.Client.Create(t.Context(), podWith(t, s.Name, resources), client.DryRunAll)
		if err != nil && !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) {
			t.Fatal(err)
		}
		byServer = append(byServer, err != nil)
	}
	if stored := refused(""); !slices.Equal(withFiles, byServer) || !slices.Equal(stored, byServer) || !slices.Contains(byServer, false) {
		t.Errorf("of %q\nthe API server refuses %v,\ncheck %v, and with the bounds in the files %v", sizes, byServer, stored, withFiles)
	}
}

func podWith(t *testing.T, namespace, resources string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "probe"}}
	must(t, yaml.Unmarshal([]byte("containers: [{name: app, image: app, resources: {"+resources+"}}]"), &pod.Spec))
	return pod
}

func TestAPolicyFileIsTakenExactlyIfKubectlTakesIt(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	var many []string
	for i := range 101 {
		many = append(many, fmt.Sprint("c", i))
	}
	for spec, taken := range map[string]bool{
		"cpu: &both {percentile: 95, overhead: 20}\n  memory: {<<: *both, percentile: 99}": true,
		"weight: 5\n  weight: 6\n  cpu:":                              true,
		"excludedContainers: [" + strings.Join(many[1:], ",") + "]":   true,
		"excludedContainers: [" + strings.Join(many, ",") + "]":       false,
		"containerPolicies: [{containerName: a}, {containerName: a}]": false,
		"cpu: {minAllowed: ' 1'}":                                     false,
		"updateStrategy: {cooldown: ' 1h'}":                           false,
		"updateStrategy: {cooldown: 1s}":                              false,
		"updateStrategy: {type: auto}":                                false,
		"cpu: {Percentile: 99}":                                       false,
	} {
		file := saved(t, "apiVersion: attune.io/v1alpha1\nkind: AttunePolicy\nmetadata: {name: web}\nspec:\n  targetRef: {kind: Deployment, name: web}\n  "+spec+"\n")
		kubectl, plugin := s.Sandbox.Kubectl(t, "apply", "--dry-run=server", "-n", s.Name, "-f", file), s.Sandbox.Plugin(t, "scan", "-n", s.Name, "-f", file)
		if (kubectl.ExitCode == 0) != taken || (plugin.ExitCode == 0) != taken {
			t.Errorf("%.80s\nkubectl: %s\nplugin: %s", spec, kubectl.Stderr, plugin.Stderr)
		}
	}
}
