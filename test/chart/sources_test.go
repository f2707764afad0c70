package chart_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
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
	if args := argsOf("--api-versions=project.openshift.io/v1"); !slices.Contains(args, "--prometheus-discovery-namespaces=openshift-monitoring") {
		t.Errorf("on OpenShift, a tenant's new project could serve the whole cluster: %v", args)
	}
}

func TestTheChartsStoreComesWithItsSecretsAndNoOthers(t *testing.T) {
	t.Parallel()
	const values = "--set=prometheus.address=https://store.test,prometheus.basicAuthSecret.name=login,prometheus.headersSecret.name=extra,prometheus.matchers.cluster=7"
	want := &v1alpha1.PrometheusSource{
		Address: "https://store.test", Matchers: map[string]string{"cluster": "7"},
		BasicAuthSecret: &v1alpha1.SecretRef{Name: "login"}, HeadersSecret: &v1alpha1.SecretRef{Name: "extra"},
	}
	defaults := render[v1alpha1.AttuneDefaults](t, "AttuneDefaults", values)
	if diff := cmp.Diff(want, defaults[0].Spec.MetricsSource.Prometheus); diff != "" {
		t.Error(diff)
	}
	roles := render[rbacv1.Role](t, "Role", values)
	i := slices.IndexFunc(roles, func(r rbacv1.Role) bool { return r.Name == "attune-sources" })
	if i < 0 || len(roles[i].Rules) != 1 || !slices.Equal(roles[i].Rules[0].ResourceNames, []string{"login", "extra"}) {
		t.Errorf("the roles are %+v", roles)
	}

	// The Secrets stay with the chart's address.
	own := v1alpha1.AttuneDefaults{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
	own.Spec.MetricsSource.Prometheus = &v1alpha1.PrometheusSource{Address: "https://other.test"}
	if s := settings.Salvage(settings.Inputs{ClusterDefaults: append(defaults, own)}); s.Metrics.Prometheus.HasCredentials() {
		t.Errorf("got %+v", s.Metrics.Prometheus)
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
