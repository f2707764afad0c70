// Package chart_test renders and installs the chart with the real helm.
package chart_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/programs"
)

const chartDir = "../../charts/attune"

func TestMain(m *testing.M) { sandbox.Main(m, sandbox.Options{Pods: true, NoCRDs: true}) }

// helm runs against the sandbox, or against no cluster if that is nil.
func helm(t *testing.T, s *sandbox.Sandbox, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), programs.MustPath(t, programs.Helm), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	if s != nil {
		cmd = s.Command(t.Context(), cmd.Path, args...)
	}
	result := sandbox.Run(t, cmd)
	if result.ExitCode != 0 {
		t.Fatalf("helm %v: %+v", args, result)
	}
	return result.Stdout
}

// This test is not parallel, since it ends by deleting the CRDs.
func TestPlainManifestsRollOutAndLeaveNothingBehind(t *testing.T) {
	s := sandbox.Shared(t)
	kubectl := func(args ...string) string {
		t.Helper()
		result := s.Kubectl(t, args...)
		if result.ExitCode != 0 || result.Stderr != "" {
			t.Fatalf("kubectl %v: %+v", args, result)
		}
		return result.Stdout
	}
	kubectl("apply", "--server-side", "--kustomize", "../../deploy")
	kubectl("rollout", "status", "--namespace", sandbox.AgentNamespace, "deployment/attune", "--timeout=3m")
	kubectl("delete", "--kustomize", "../../deploy", "--timeout=3m")
	const clusterScoped = "namespaces,crds,clusterroles,clusterrolebindings,validatingwebhookconfigurations,mutatingwebhookconfigurations"
	for name := range strings.Lines(kubectl("get", clusterScoped, "-o", "name")) {
		if strings.Contains(name, "attune") {
			t.Errorf("left behind: %s", name)
		}
	}
}

// This test is not parallel, so that it meets a cluster with no CRDs.
func TestHelmInstallsUpgradesAndUninstallsUnderRestrictedPodSecurity(t *testing.T) {
	s := sandbox.Shared(t)
	ns := s.Namespace(t)
	ns.Apply("{apiVersion: v1, kind: Namespace, metadata: {name: $NAMESPACE, labels: {pod-security.kubernetes.io/enforce: restricted}}}")
	release := []string{"--namespace", ns.Name, "full", chartDir, "--values", "testdata/full.yaml", "--wait", "--timeout=3m"}

	notes := helm(t, s, append([]string{"install"}, release...)...)
	if !strings.HasSuffix(strings.TrimSpace(notes), "kubectl attune doctor") {
		t.Errorf("the notes end with something else:\n%s", notes)
	}
	var deployment appsv1.Deployment
	ns.Get("full-attune", &deployment)
	if !*deployment.Spec.Template.Spec.Containers[0].SecurityContext.ReadOnlyRootFilesystem || deployment.Status.AvailableReplicas == 0 {
		t.Errorf("want available pods with a read-only root, got %+v", deployment)
	}
	var defaults v1alpha1.AttuneDefaults
	must(t, s.Client.Get(t.Context(), client.ObjectKey{Name: "full-attune"}, &defaults))
	if got := defaults.Spec.MetricsSource.Prometheus.Address; got != "http://prometheus.monitoring:9090" {
		t.Errorf("the default address is %q", got)
	}

	// No webhook has answered yet.
	must(t, s.Client.Get(t.Context(), client.ObjectKey{Name: "full-attune"}, &v1alpha1.AttuneClusterPolicy{}))

	helm(t, s, append([]string{"upgrade", "--set=replicaCount=1,leaderElection.enabled=false"}, release...)...)
	if ns.Get("full-attune", &deployment); deployment.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType {
		t.Errorf("with no leader the strategy is %s", deployment.Spec.Strategy.Type)
	}

	helm(t, s, "uninstall", "--namespace", ns.Name, "full")
	if err := s.Client.Get(t.Context(), client.ObjectKeyFromObject(&defaults), &defaults); !apierrors.IsNotFound(err) {
		t.Errorf("the defaults outlived the release: %v", err)
	}
}
