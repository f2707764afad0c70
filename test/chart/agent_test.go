package chart_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

func TestTheAgentWorksAndUninstallsUnderTheNarrowestValues(t *testing.T) {
	t.Parallel()
	options := sandbox.Everything()
	options.DefaultRoles = true
	options.ChartValues = []string{
		"watchNamespaces={shop}", "recommendOnly=true", "leaderElection.enabled=true",
		"logging.level=2", "logging.format=text", "prometheusTimeout=10m", "maxPrometheusSeries=100",
	}
	s := sandbox.New(t, options)
	_, err := s.Deploy(t.Context(), "shop", sandbox.Deployment{Name: "web", Containers: []sandbox.Container{
		{CPU: "2", Memory: "1Gi", Usage: prom.Usage{CPU: prom.Flat(0.2), Memory: prom.Flat(500 * prom.Mi)}},
	}})
	must(t, err)
	must(t, s.Apply(t.Context(), "shop", fmt.Sprintf(`{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: web},
  spec: {targetRef: {kind: Deployment, name: web}, metricsSource: {prometheus: {address: %q}}}}`, s.Prometheus.URL)))
	sandbox.Eventually(t, "the policy has a recommendation", func() error {
		var policy v1alpha1.AttunePolicy
		must(t, s.Client.Get(t.Context(), client.ObjectKey{Namespace: "shop", Name: "web"}, &policy))
		if len(policy.Status.Recommendations) == 0 {
			return errors.Join(fmt.Errorf("its conditions are %v", policy.Status.Conditions), s.CheckAgentPermissions())
		}
		return nil
	})

	for _, kind := range []string{"attunepolicies", "attuneworkloads"} {
		if result := s.Kubectl(t, "delete", kind, "--all", "--all-namespaces", "--timeout=2m"); result.ExitCode != 0 {
			t.Fatalf("%s are stuck: %+v\n%s", kind, result, s.Agent.LogTail())
		}
	}
	must(t, s.Agent.Stop())
	must(t, s.CheckAgentPermissions())

	agent, err := sandbox.NewClient(s.Agent.Config)
	must(t, err)
	if err := agent.List(t.Context(), &corev1.SecretList{}); !apierrors.IsForbidden(err) {
		t.Fatalf("the agent listed Secrets: %v", err)
	}
	sandbox.Eventually(t, "a refusal is reported", func() error {
		if err := s.CheckAgentPermissions(); err == nil || !strings.Contains(err.Error(), "list secrets") {
			return errors.Join(errors.New("the report lacks it"), err)
		}
		return nil
	})
}
