package chart_test

import (
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

func TestSourceValuesBecomeFlags(t *testing.T) {
	t.Parallel()
	argsOf := func(values ...string) []string {
		return render[appsv1.Deployment](t, "Deployment", values...)[0].Spec.Template.Spec.Containers[0].Args
	}
	args := argsOf("--set=prometheusAuth.useServiceAccountToken=true,prometheusAuth.queryServiceAccount.name=reader,prometheusAuth.caFile=/ca.pem",
		"--set=datadogAuth.existingSecret.name=dd,prometheus.discoveryNamespaces={a,b},tenancy.allowedVpaNamespaces=staging",
		`--set-json=tenancy={"allowedCredentialHosts":["*.example.com:9091"],"allowedRoleArns":["arn:aws:iam::1:role/{namespace}"]}`)
	for _, want := range []string{
		"--prometheus-use-service-account-token=true", "--prometheus-query-service-account=reader", "--prometheus-ca-file=/ca.pem",
		"--datadog-api-key-secret=dd", "--datadog-api-key-secret-key=api-key", "--prometheus-discovery-namespaces=a,b",
		"--allowed-vpa-namespaces=staging", "--allowed-credential-hosts=*.example.com:9091", "--allowed-role-arns=arn:aws:iam::1:role/{namespace}",
	} {
		if !slices.Contains(args, want) {
			t.Errorf("%v lacks %s", args, want)
		}
	}
	if plain := strings.Join(argsOf(), " "); strings.Contains(plain, "account") || strings.Contains(plain, "allowed") || strings.Contains(plain, "datadog") {
		t.Errorf("the default values lend something: %s", plain)
	}
}

func TestOpenShiftsMonitoringRoleGoesToTheQueryAccountIfThereIsOne(t *testing.T) {
	t.Parallel()
	for create, want := range map[string]string{"true": "attune-prometheus-query", "false": "attune"} {
		var bound []string
		for _, binding := range render[rbacv1.ClusterRoleBinding](t, "ClusterRoleBinding",
			"--set=openshift.bindClusterMonitoringView=true,prometheusAuth.queryServiceAccount.create="+create) {
			if binding.RoleRef.Name == "cluster-monitoring-view" {
				bound = append(bound, binding.Subjects[0].Name)
			}
		}
		if !slices.Equal(bound, []string{want}) {
			t.Errorf("bound to %v, want %s", bound, want)
		}
	}
}
