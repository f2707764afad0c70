package plugin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// It stops what the other tests share, and so is not parallel.
func TestExplainNeedsNeitherTheAgentNorPrometheus(t *testing.T) {
	s := newShop(t, sandbox.Deployment{}, "")
	s.Sandbox.Agent.Kill()
	must(t, s.Sandbox.Prometheus.Stop())
	defer func() {
		must(t, s.Sandbox.Prometheus.Resume(t.Context()))
		must(t, s.Sandbox.Agent.Resume(t.Context()))
	}()

	report := s.explain(0, "web")
	if c := report.Workloads[0].Containers[0]; !report.Reproduced || c.Target.CPURequest != 480 || c.Next.CPURequest != 1000 || !report.Workloads[0].Outlook.Recomputed {
		t.Errorf("reproduced %t with %+v, skipping %q", report.Reproduced, c, report.Skipped)
	}
	if target := s.explain(0, "web --set cpu.overhead=100").Workloads[0].Containers[0].Target; target.CPURequest != 800 {
		t.Errorf("the preview's target is %s, want 800m", target.CPURequest)
	}
	s.run(2, "explain web --live", "Reproduced", "cannot query usage", "--prometheus-url")

	var original v1alpha1.AttuneWorkload
	s.Get("deployment-web", &original)
	for _, c := range []struct{ path, value, says string }{
		{"receipt/containers/0/cpu/target", "100", "stored 100m, computed 480m"},
		{"receipt/evidence/containers/0/cpu/peak", "401", "do not match its digest"},
		{"receipt/algorithm", "999", "upgrade the plugin"},
		{"containers/0/next/cpuRequest", `"900m"`, "the record shows 900m"},
	} {
		edited := original.DeepCopy()
		patch := `[{"op": "replace", "path": "/status/` + c.path + `", "value": ` + c.value + `}]`
		must(t, s.Sandbox.Client.Status().Patch(t.Context(), edited, client.RawPatch(types.JSONPatchType, []byte(patch))))
		s.run(1, "explain deploy/web", "Not reproduced", c.says)
		edited.Status = original.Status
		must(t, s.Sandbox.Client.Status().Update(t.Context(), edited))
	}

	var record v1alpha1.AttuneWorkload
	s.Get("deployment-web", &record)
	record.Status.Measurement.Message = "gone\x1b[2J\a"
	must(t, s.Sandbox.Client.Status().Update(t.Context(), &record))
	if result := s.run(0, "explain web", `\x1b[2J\x07`); strings.ContainsAny(result.Stdout, "\x1b\a") {
		t.Errorf("an escape reached the terminal: %q", result.Stdout)
	}
}

func TestLiveQueriesAgreeWithTheAgent(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{}, "")
	live := s.explain(0, "web --live").Workloads[0].Live
	if !live.Compared || len(live.Differences) > 0 || live.Containers[0].Target.CPURequest != 480 {
		t.Errorf("compared %t, with differences %q and %+v", live.Compared, live.Differences, live.Containers)
	}
	if hours := live.Series[0].Hours; hours[14] != 400 || hours[3] != 200 {
		t.Errorf("the hours are %v, want 400m at 14:00 and 200m at 03:00", hours)
	}
	s.run(0, "explain web --live", "target 480m", "request 2", "p95 by hour")

	// Another window is another question, so the preview must ask it.
	preview := s.explain(0, "web --set metricsSource.historyWindow=1d").Workloads[0]
	if points := preview.Receipt.Evidence.Containers[0].CPU.Points; points != 288 || preview.Today.Containers[0].Target.CPURequest != 480 {
		t.Errorf("the preview has %d points, beside %+v", points, preview.Today.Containers)
	}
}

func TestAPreviewReachesAServiceThroughTheAPIServer(t *testing.T) {
	t.Parallel()
	s := shop{sandbox.Shared(t).Namespace(t), t}
	s.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{app}})
	s.Apply("{apiVersion: v1, kind: Service, metadata: {name: prometheus}, spec: {ports: [{name: grpc, port: 10901}, {name: web, port: 9090}]}}")
	must(t, s.Sandbox.Expose(t.Context(), s.Key("prometheus"), 9090, strings.TrimPrefix(s.Sandbox.Prometheus.URL, "http://")))
	file := filepath.Join(t.TempDir(), "policy.yaml")
	for _, host := range []string{"prometheus." + s.Name, "prometheus." + s.Name + ".svc.cluster.local"} {
		must(t, os.WriteFile(file, []byte(policy("http://"+host+":9090", "type: Auto")), 0o600))
		// Were this header passed on, the API server would refuse the unknown user.
		report := s.explain(0, "-f "+file+" --set metricsSource.prometheus.headers.Impersonate-User=nobody")
		if w := report.Workloads[0]; !report.WhatIf.New || w.Containers[0].Target.CPURequest != 480 || w.Outlook.Due != 1 {
			t.Errorf("%s: got %+v and %+v", host, w.Containers, w.Outlook)
		}
	}
	var policies v1alpha1.AttunePolicyList
	must(t, s.Sandbox.Client.List(t.Context(), &policies, client.InNamespace(s.Name)))
	if len(policies.Items) > 0 {
		t.Error("the preview wrote a policy")
	}
}

func TestAReaderOfOneNamespaceGetsEveryReport(t *testing.T) {
	t.Parallel()
	s := newShop(t, sandbox.Deployment{}, "")
	as := " --kubeconfig " + s.reader().Kubeconfig
	result := s.run(0, "explain web"+as, "Reproduced", "480m", "(forbidden)")
	if strings.Count(result.Stdout, "Skipped") != 1 || strings.Contains(result.Stdout, "Unavailable") {
		t.Errorf("want one line on what was skipped, and no verdict about it:\n%s", result.Stdout)
	}
	s.run(0, "explain web --set cpu.overhead=100"+as, "800m")
	for _, report := range []string{"recommendations", "diff", "savings"} {
		s.run(0, report+as, "480m")
	}
	s.run(0, "status"+as, "Recommending")
	s.run(0, "history"+as, "No changes")
	s.run(2, "recommendations -A"+as, "forbidden", "-n")
	s.run(2, "pause web"+as, "cannot patch")
	s.run(2, "explain wbe"+as, `Did you mean "web"?`)
}

// reader is a user who may read some groups of the namespace, and nothing else.
func (s shop) reader() sandbox.Identity {
	s.t.Helper()
	reader, err := s.Sandbox.User(s.Name)
	must(s.t, err)
	s.Apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: ["", apps, attune.io], resources: ["*"], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: ` + reader.UserName + `}]`)
	s.Eventually("the role counts", func() error {
		c, err := sandbox.NewClient(reader.Config)
		must(s.t, err)
		return c.List(s.t.Context(), &v1alpha1.AttunePolicyList{}, client.InNamespace(s.Name))
	})
	return reader
}
