package chart_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

// deployIdle deploys a workload that asks for 2 cores and uses 200m, under a policy with more fields.
func deployIdle(t *testing.T, s *sandbox.Sandbox, namespace, name, fields string) {
	t.Helper()
	must(t, s.CreateNamespace(t.Context(), namespace))
	_, err := s.Deploy(t.Context(), namespace, sandbox.Deployment{Name: name, Containers: []sandbox.Container{
		{CPU: "2", Memory: "1Gi", Usage: prom.Usage{CPU: prom.Flat(0.2), Memory: prom.Flat(500 * prom.Mi)}},
	}})
	must(t, err)
	sandbox.Eventually(t, "the policy is admitted", func() error {
		return s.Apply(t.Context(), namespace, fmt.Sprintf(
			"{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: %s}, spec: {targetRef: {kind: Deployment, name: %[1]s}, %s}}", name, fields))
	})
}

func inAuto(s *sandbox.Sandbox) string {
	return fmt.Sprintf("updateStrategy: {type: Auto}, metricsSource: {prometheus: {address: %q}}", s.Prometheus.URL)
}

func awaitReady(t *testing.T, s *sandbox.Sandbox, namespace, name, reason string) (ready *metav1.Condition) {
	t.Helper()
	sandbox.Eventually(t, namespace+"/"+name+" has the reason "+reason, func() error {
		var policy v1alpha1.AttunePolicy
		must(t, s.Client.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &policy))
		if ready = meta.FindStatusCondition(policy.Status.Conditions, v1alpha1.ConditionReady); ready == nil || ready.Reason != reason {
			return fmt.Errorf("the condition is %+v", ready)
		}
		return nil
	})
	return ready
}

func awaitCPU(t *testing.T, s *sandbox.Sandbox, namespace, want string) {
	t.Helper()
	sandbox.Eventually(t, "the pod in "+namespace+" is resized", func() error {
		var pods corev1.PodList
		must(t, s.Client.List(t.Context(), &pods, client.InNamespace(namespace)))
		if cpu := pods.Items[0].Status.ContainerStatuses[0].Resources.Requests.Cpu(); cpu.String() != want {
			return fmt.Errorf("it has %s of CPU", cpu)
		}
		return nil
	})
}

func TestTheDefaultInstallResizesWithoutSecretsTemplatesOrOpenMetrics(t *testing.T) {
	t.Parallel()
	options := sandbox.Everything()
	options.DefaultRoles = true
	s := sandbox.New(t, options)
	deployIdle(t, s, "shop", "web", inAuto(s))
	awaitCPU(t, s, "shop", "1")
	awaitReady(t, s, "shop", "web", v1alpha1.ReadyMonitoring)

	canI := func(want, question string) {
		t.Helper()
		args := append([]string{"auth", "can-i", "--kubeconfig", s.Agent.Kubeconfig, "-n", "shop"}, strings.Fields(question)...)
		if result := s.Kubectl(t, args...); strings.TrimSpace(result.Stdout) != want {
			t.Errorf("can-i %s: want %s, got %+v", question, want, result)
		}
	}
	canI("yes", "patch pods --subresource=resize")
	for _, question := range []string{
		"get secrets", "list secrets", "watch secrets", "create secrets", "get secrets -n kube-system", "get secrets -n " + sandbox.AgentNamespace,
		"list configmaps", "create configmaps", "update configmaps", "patch configmaps", "delete configmaps",
		"patch deployments", "update deployments", "patch statefulsets", "patch daemonsets", "patch replicasets", "patch cronjobs", "patch jobs",
		"create pods",
	} {
		canI("no", question)
	}

	if page, err := s.Metrics(t.Context(), s.Agent.MetricsURL); err != nil || !strings.Contains(string(page), `namespace="shop"`) {
		t.Errorf("a scraper with the chart's role got %v and %d bytes", err, len(page))
	}
	tenant, err := s.ServiceAccount(t.Context(), "shop", "tenant")
	must(t, err)
	for _, c := range []struct{ url, token, want string }{
		{s.Agent.MetricsURL, "", "401"},
		{s.Agent.MetricsURL, tenant.Config.BearerToken, "403"},
		{strings.Replace(s.Agent.MetricsURL, "https", "http", 1), "", "400"},
	} {
		if _, err := sandbox.Scrape(t.Context(), c.url, c.token); err == nil || !strings.Contains(err.Error(), "answers "+c.want) {
			t.Errorf("want %s, got %v", c.want, err)
		}
	}
	must(t, s.CheckAgentPermissions())
}

func TestAnAdministratorsDefaultsCountBesideTheCharts(t *testing.T) {
	t.Parallel()
	s := sandbox.New(t, sandbox.Everything())
	for _, defaults := range render[v1alpha1.AttuneDefaults](t, "AttuneDefaults", "--set=prometheus.address="+s.Prometheus.URL) {
		must(t, s.Client.Create(t.Context(), &defaults))
	}
	must(t, s.Apply(t.Context(), "", "{apiVersion: attune.io/v1alpha1, kind: AttuneDefaults, metadata: {name: default}, spec: {cpu: {minAllowed: 1500m}}}"))
	deployIdle(t, s, "shop", "web", "updateStrategy: {type: Auto}")
	awaitCPU(t, s, "shop", "1500m")
	report, err := doctor.Run(t.Context(), s.Config, s.Client, doctor.Options{Namespace: "shop"})
	must(t, err)
	if found := checkOf(report, "defaults"); found.Status != doctor.StatusPass {
		t.Errorf("doctor says %+v", found)
	}
}

func checkOf(report *doctor.Report, id string) doctor.Check {
	return report.Checks[slices.IndexFunc(report.Checks, func(c doctor.Check) bool { return c.ID == id })]
}

func TestAWatchedNamespaceCanBeDeletedWithItsPolicy(t *testing.T) {
	t.Parallel()
	options := sandbox.Everything()
	options.DefaultRoles, options.ChartValues = true, []string{"watchNamespaces={shop,bank}"}
	s := sandbox.New(t, options)
	deployIdle(t, s, "shop", "web", inAuto(s))
	awaitCPU(t, s, "shop", "1")

	// The agent's Role goes with the namespace, so nothing there may wait for the agent.
	must(t, s.Client.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}))
	sandbox.Eventually(t, "the namespace is gone", func() error { return gone(t.Context(), s, "shop") })
	deployIdle(t, s, "bank", "web", inAuto(s))
	awaitCPU(t, s, "bank", "1")
}

func gone(ctx context.Context, s *sandbox.Sandbox, name string) error {
	var namespace corev1.Namespace
	if err := s.Client.Get(ctx, client.ObjectKey{Name: name}, &namespace); !apierrors.IsNotFound(err) {
		return errors.Join(fmt.Errorf("its status is %+v", namespace.Status), err)
	}
	return nil
}
