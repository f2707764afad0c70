package doctor_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/sandbox"
)

// healthy gives a namespace one policy that recommends, and one that has resized.
func healthy(t *testing.T) *scene {
	t.Helper()
	s := newScene(t, sandbox.Shared(t))
	s.web(idle)
	s.web(func(d *sandbox.Deployment) { d.Name = "api" })
	// The observation outlasts the test, so that nothing moves while doctor looks.
	s.policy("web", onWeb, fromShared, "updateStrategy: {type: Auto, safetyObservationPeriod: 1h}")
	s.policy("api", "targetRef: {kind: Deployment, selector: {matchLabels: {app: api}}}", fromShared)
	s.awaitReady("web", "api")
	s.Eventually("web's resize is observed", func() error {
		var record v1alpha1.AttuneWorkload
		s.Get(workload.RecordName(v1alpha1.KindDeployment, "web"), &record)
		if pods := record.Status.Pods; pods.Observing == 0 || pods.Observing != pods.Total {
			return fmt.Errorf("its pods are %+v", pods)
		}
		return nil
	})
	return s
}

func (s *scene) awaitReady(policies ...string) {
	s.t.Helper()
	s.Eventually("the policies have recommendations", func() error {
		for _, name := range policies {
			var policy v1alpha1.AttunePolicy
			if s.Get(name, &policy); policy.Status.Workloads.WithRecommendations == 0 {
				return fmt.Errorf("%s has the status %s", name, describe(policy.Status))
			}
		}
		return nil
	})
}

func TestAHealthyClusterIsClean(t *testing.T) {
	t.Parallel()
	s := healthy(t)
	// The real binary carries the same version as the agent.
	result := s.Sandbox.Plugin(t, "doctor", "-n", s.Name, "-o", "json")
	var report doctor.Report
	s.must(json.Unmarshal([]byte(result.Stdout), &report))
	for _, c := range report.Checks {
		if c.Status != doctor.StatusPass || c.Message == "" || len(c.Notes) > 0 {
			t.Error(describe(c))
		}
	}
	if result.ExitCode != 0 || len(report.Checks) == 0 {
		t.Errorf("exit %d with %d checks: %s", result.ExitCode, len(report.Checks), result.Stderr)
	}
	t.Log(s.Sandbox.Plugin(t, "doctor", "-n", s.Name).Stdout)
}

func TestScopeAndExitCodes(t *testing.T) {
	t.Parallel()
	s := healthy(t)
	s.policy("checkout", "targetRef: {kind: Deployment, name: gone}", fromShared)
	s.web(func(d *sandbox.Deployment) { d.Name = "left-out" })
	s.Eventually("the policy is seen to select nothing", func() error {
		var policy v1alpha1.AttunePolicy
		if s.Get("checkout", &policy); !strings.Contains(describe(policy.Status.Conditions), v1alpha1.ReadyNoWorkloadsFound) {
			return fmt.Errorf("its status is %s", describe(policy.Status))
		}
		return nil
	})
	nobody, err := s.Sandbox.User("nobody")
	s.must(err)
	admin := s.Sandbox.Kubeconfig
	for _, tc := range []struct {
		kubeconfig, args string
		code             int
		says             string
	}{
		{admin, "-n " + s.Name, 1, `no Deployment "gone"`},
		{admin, "-A checkout", 1, "policy/checkout in " + s.Name},
		{admin, "web -n " + s.Name, 0, "for policy web"},
		{admin, "deploy/web -n " + s.Name, 0, "for deploy/web in namespace"},
		{admin, "pod " + s.Pods("api")[0].Name + " -n " + s.Name, 0, "for deploy/api in namespace"},
		{admin, "deploy/wbe -n " + s.Name, 2, "deploy/web"},
		{admin, "deploy/left-out -n " + s.Name, 2, `policy "checkout" selects nothing`},
		{admin, "--ignore target-name -n " + s.Name, 0, "target-name: silenced by --ignore"},
		{admin, "--ignore target-nam -n " + s.Name, 2, `did you mean "target-name"?`},
		{admin, "chekout -n " + s.Name, 2, `did you mean "checkout"?`},
		{admin, "-n no-such-place", 2, `no namespace "no-such-place"`},
		{nobody.Kubeconfig, "-A", 2, "Name a namespace where you have access"},
	} {
		result := plugin(t.Context(), tc.kubeconfig, strings.Fields("doctor "+tc.args)...)
		if said := strings.Join(strings.Fields(result.Stdout+result.Stderr), " "); result.ExitCode != tc.code || !strings.Contains(said, tc.says) {
			t.Errorf("doctor %s: want exit %d and %q; got %d:\n%s%s", tc.args, tc.code, tc.says, result.ExitCode, result.Stdout, result.Stderr)
		}
	}
}

func TestWhatHoldsAResizeFailsOnlyOnceResizingIsAskedFor(t *testing.T) {
	t.Parallel()
	s := newScene(t, sandbox.Shared(t))
	s.web(idle, func(d *sandbox.Deployment) {
		c := &d.Containers[0]
		c.CPULimit, c.MemoryLimit = c.CPU, c.Memory
	})
	s.web(func(d *sandbox.Deployment) { d.Name = "api" })
	const both = "targetRef: {kind: Deployment, selector: {matchExpressions: [{key: app, operator: Exists}]}}"
	held := func(want doctor.Status) {
		t.Helper()
		s.await("the class holds web", func(report *doctor.Report) error {
			c := checkOf(report, "verdicts")
			all := slices.Concat(c.Findings, c.Notes)
			if len(all) != 1 || all[0].ID != "QoSClassChange" || all[0].Status != want || report.Failed() != (want == fail) ||
				all[0].Reach != 2 || !strings.Contains(all[0].Effect, "Limits then follow requests, down") {
				return fmt.Errorf("%s; all findings: %v", describe(c), troubles(report))
			}
			return nil
		})
	}
	s.policy("all", both, fromShared)
	held(doctor.StatusNote)
	s.policy("all", both, fromShared, auto)
	held(fail)
	for args, code := range map[string]int{"deploy/web": 1, "deploy/api": 0, "deploy/web --ignore QoSClassChange": 0} {
		if result := plugin(t.Context(), s.Sandbox.Kubeconfig, strings.Fields("doctor -n "+s.Name+" "+args)...); result.ExitCode != code {
			t.Errorf("doctor %s exits %d:\n%s%s", args, result.ExitCode, result.Stdout, result.Stderr)
		}
	}
}

// reader returns a user who may read Attune's kinds, pods and Deployments in the
// scene's namespace, and nothing else.
func (s *scene) reader() sandbox.Identity {
	s.t.Helper()
	user, err := s.Sandbox.User(s.Name)
	s.must(err)
	s.kubectl("create", "role", "read", "--verb=get,list", "--resource=attunepolicies,attuneworkloads,pods,deployments,replicasets")
	s.kubectl("create", "rolebinding", "read", "--role=read", "--user="+user.UserName)
	s.Eventually("the role is in force", func() error {
		if result := plugin(s.t.Context(), user.Kubeconfig, "history", "-n", s.Name); result.ExitCode != 0 {
			return fmt.Errorf("%s", result.Stderr)
		}
		return nil
	})
	return user
}

func TestAReaderOfOneNamespaceGetsFindingsAndOneLineOnWhatWasSkipped(t *testing.T) {
	t.Parallel()
	s := healthy(t)
	s.policy("typo", "targetRef: {kind: Deployment, name: wbe}", fromShared)
	result := plugin(t.Context(), s.reader().Kubeconfig, "doctor", "-n", s.Name)
	t.Log(result.Stdout)
	if result.ExitCode != 1 || !strings.Contains(result.Stdout, `did you mean "web"`) || !strings.Contains(result.Stdout, "1 failure in") {
		t.Errorf("exit %d: %s", result.ExitCode, result.Stderr)
	}
	if n := strings.Count(result.Stdout, "Skipped"); n != 1 || !strings.Contains(result.Stdout, "you may not") {
		t.Errorf("%d lines say what was skipped", n)
	}
}

func TestDoctorSendsNoCredentialAndBlamesNoOneForItsOwnRefusal(t *testing.T) {
	t.Parallel()
	var asked, leaked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1); r.ParseForm() != nil || strings.Contains(fmt.Sprint(r.Header, r.Form), "hush") {
			leaked.Add(1)
		}
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	s := newScene(t, sandbox.Shared(t))
	s.web()
	s.policy("web", onWeb, from("$PROMETHEUS?code=hush", "headers: {X-Code: hush}", "queryParameters: {other: hush}"))
	s.awaitReady("web")
	s.options.PrometheusURL = server.URL
	report, err := doctor.Run(t.Context(), s.config, s.Sandbox.Client, s.options)
	s.must(err)
	found := troubles(report)
	delete(found, "agent-version") // A test's binary has no version.
	if asked.Load() == 0 || leaked.Load() > 0 || strings.Contains(describe(report), "hush") || len(found) > 0 {
		t.Errorf("%d requests, %d with a credential; findings: %v", asked.Load(), leaked.Load(), found)
	}
}

func TestPrometheusIsReachedThroughTheServiceProxy(t *testing.T) {
	t.Parallel()
	s := newScene(t, sandbox.Shared(t))
	s.Apply("{apiVersion: v1, kind: Service, metadata: {name: prometheus}, spec: {ports: [{name: grpc, port: 10901}, {name: http, port: 80}]}}")
	s.must(s.Sandbox.Expose(t.Context(), s.Key("prometheus"), 80, strings.TrimPrefix(s.Sandbox.Prometheus.URL, "http://")))
	// With no workload the agent asks nothing, so the answer is doctor's own.
	s.policy("web", onWeb, from("http://prometheus.$NAMESPACE.svc"))
	s.await("Prometheus answers", func(report *doctor.Report) error {
		if c := checkOf(report, "metrics-backend"); !strings.HasPrefix(c.Message, "Prometheus answers at http://prometheus.") {
			return fmt.Errorf("%s", describe(c))
		}
		return nil
	})
}
