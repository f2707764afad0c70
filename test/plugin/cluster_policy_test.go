package plugin_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/sandbox"
)

// estate is two namespaces, each with the Deployment web, under one cluster policy.
type estate struct {
	shop

	other shop
	// policy is acp/NAME.
	policy string
}

func (e estate) manifest(overhead int) string {
	return fmt.Sprintf(`
apiVersion: attune.io/v1alpha1
kind: AttuneClusterPolicy
metadata: {name: %s}
spec:
  namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: In, values: [%[1]s, %s]}]}
  metricsSource: {prometheus: {address: %q}}
  cpu: {overhead: "%d"}`, e.Name, e.other.Name, e.Sandbox.Prometheus.URL, overhead)
}

func newEstate(t *testing.T) estate {
	t.Helper()
	e := estate{shop: shop{sandbox.Shared(t).Namespace(t), t}, other: shop{sandbox.Shared(t).Namespace(t), t}}
	e.policy = "acp/" + e.Name
	for _, s := range []shop{e.shop, e.other} {
		s.Deploy(sandbox.Deployment{Name: "web", Containers: []sandbox.Container{app}})
	}
	e.other.Apply("{apiVersion: attune.io/v1alpha1, kind: AttuneNamespaceDefaults, metadata: {name: team}, spec: {memory: {overhead: '77'}}}")
	e.Apply(e.manifest(50))
	stored := &v1alpha1.AttuneClusterPolicy{ObjectMeta: metav1.ObjectMeta{Name: e.Name}}
	t.Cleanup(func() { _ = e.Sandbox.Client.Delete(context.Background(), stored) })
	e.Eventually("the policy counts both recommendations", func() error {
		if e.Get(e.Name, stored); stored.Status.Workloads.WithRecommendations != 2 {
			return fmt.Errorf("its status is %+v", stored.Status)
		}
		return nil
	})
	return e
}

func (e estate) file(content string) string {
	e.t.Helper()
	path := filepath.Join(e.t.TempDir(), "policy.yaml")
	must(e.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// everywhere runs the plugin with no -n.
func (e estate) everywhere(code int, args string, words ...string) sandbox.Result {
	e.t.Helper()
	result := e.Sandbox.Plugin(e.t, strings.Fields(args)...)
	want(e.t, result, code, words...)
	return result
}

// wantCPU explains a workload, and wants the target of its CPU.
func (s shop) wantCPU(args, target string) {
	s.t.Helper()
	if report := s.explain(0, "deploy/web "+args); report.Workloads[0].Containers[0].Target.CPURequest.String() != target || !report.Reproduced {
		s.t.Errorf("with %q the target is %v, want %s", args, report.Workloads[0].Containers[0].Target, target)
	}
}

func TestAnAdministratorReadsAndPreviewsAClusterPolicy(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	e.run(0, "explain deploy/web", "policy "+e.policy, "Reproduced", `cpu.overhead 50 AttuneClusterPolicy "`+e.Name+`"`)
	e.other.run(0, "explain", `memory.overhead 77 AttuneNamespaceDefaults "team"`)
	whole := e.everywhere(0, "explain "+e.policy, "Cluster policy "+e.Name+" · Recommend · 2 workloads", "deploy/web in "+e.other.Name)
	if strings.Contains(whole.Stdout, "AttuneNamespaceDefaults") {
		t.Errorf("one namespace's defaults pass for the policy's:\n%s", whole.Stdout)
	}
	e.everywhere(0, "recommendations "+e.policy, e.Name+" deploy/web", e.other.Name+" deploy/web")
	e.everywhere(0, "status "+e.policy, e.policy+" Recommend Monitoring 2")
	e.run(0, "status", e.policy+" Recommend Monitoring 1")
	e.run(0, "savings "+e.Name, "1 workload")
	e.everywhere(2, "status "+e.policy+"x", "no cluster policy", "Did you mean "+e.policy)

	e.wantCPU("", "600m")
	e.wantCPU("--set cpu.overhead=100", "800m")
	e.wantCPU("-f "+e.file(e.manifest(25)), "500m")
	e.everywhere(0, "explain "+e.policy+" --set cpu.overhead=100", "cpu.overhead: 50 → 100 for 2 workloads")
	e.everywhere(0, "recommendations "+e.policy+" -f "+e.file(e.manifest(25)), "cpu.overhead: 50 → 25 for 2 workloads")
	e.everywhere(2, "explain "+e.policy+" --set targetRef.name=web", "a cluster policy has no targetRef")
	narrowed := e.run(0, "recommendations -o json --set workloadSelector.matchLabels.app=api")
	var listed struct{ Workloads []json.RawMessage }
	if must(t, json.Unmarshal([]byte(narrowed.Stdout), &listed)); len(listed.Workloads) != 0 {
		t.Errorf("a narrower selector keeps the workload:\n%s", narrowed.Stdout)
	}
	e.run(0, "scan --emit-policies --prometheus-url "+e.Sandbox.Prometheus.URL, "kind: AttunePolicy")

	bundle := filepath.Join(t.TempDir(), "bundle.tar.gz")
	e.run(0, "doctor "+e.policy+" -o wide --bundle "+bundle, "a cluster policy selects this namespace", "1 policy, with valid settings")
	e.run(0, "explain deploy/web --from "+bundle, "Reproduced", `AttuneClusterPolicy "`+e.Name+`"`)
	e.run(0, "doctor -o wide --from "+bundle, "a cluster policy selects this namespace")
}

func TestATeamThatMayNotReadTheClusterPolicyReadsAndPreviewsItsOwnWorkloads(t *testing.T) {
	t.Parallel()
	e := newEstate(t)
	team := e.other
	user, err := e.Sandbox.User(team.Name)
	must(t, err)
	team.Apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: team},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}, subjects: [{kind: User, name: ` + user.UserName + `}]}`)
	as := " --kubeconfig " + user.Kubeconfig
	kubectl := func(args string) sandbox.Result { return e.Sandbox.Kubectl(t, strings.Fields(args+as)...) }
	team.Eventually("the team may read its records", func() error {
		if result := kubectl("get aw -n " + team.Name); result.ExitCode != 0 {
			return fmt.Errorf("%+v", result)
		}
		return nil
	})
	want(t, kubectl("get "+e.policy), 1, "Forbidden")

	team.run(0, "explain deploy/web -o wide"+as, "Reproduced", "cpu.overhead 50 the agent's record", "AttuneClusterPolicy "+e.Name)
	team.run(0, "explain"+as, "policy "+e.policy)
	team.run(0, "status"+as, e.policy+" Recommend - 1")
	team.run(0, "recommendations "+e.policy+as, "deploy/web", "600m")
	team.run(0, "savings"+as, "1 workload")
	team.run(0, "history"+as)
	team.run(0, "diff"+as, "suggested by policy "+e.policy, "cpu: 600m")

	team.wantCPU("--set cpu.overhead=100"+as, "800m")
	team.run(0, "recommendations --set cpu.overhead=100"+as, "cpu.overhead: 50 → 100 for 1 workload", "800m")
	defaults := e.file("{kind: AttuneNamespaceDefaults, metadata: {name: team}, spec: {cpu: {overhead: '5'}, memory: {overhead: '90'}}}")
	if edited := team.run(0, "explain -f "+defaults+as, "memory.overhead: 77 → 90"); strings.Contains(edited.Stdout, "cpu.overhead") {
		t.Errorf("the namespace's defaults win over the cluster policy:\n%s", edited.Stdout)
	}
	team.wantCPU("-f "+e.file(policy(e.Sandbox.Prometheus.URL, ""))+as, "480m")

	var report doctor.Report
	must(t, json.Unmarshal([]byte(team.run(0, "doctor deploy/web -o json"+as).Stdout), &report))
	for _, c := range report.Checks {
		if c.ID == "metrics-backend" && c.Status != doctor.StatusPass || c.ID == "cluster-policies" && c.Status != doctor.StatusSkip || len(c.Findings) > 0 {
			t.Errorf("doctor says %+v", c)
		}
	}
}
