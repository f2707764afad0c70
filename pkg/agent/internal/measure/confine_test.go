package measure

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

func TestOnlyATenantsQueryOnASharedStoreIsConfined(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ sharedCredentials, byAdministrator, ownStore, confined bool }{
		"a tenant's query, shared credentials": {sharedCredentials: true, confined: true},
		"an administrator's query":             {sharedCredentials: true, byAdministrator: true},
		"no credentials":                       {confined: true},
		"the tenant's own store":               {ownStore: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			for namespace, errors := range map[string]float64{r.namespace: 0, r.namespace + "-bank": 9} {
				server.Add(t, prom.Series{Name: "errors", Labels: prom.Labels{"namespace": namespace}, Samples: []prom.Sample{{Time: start, Value: errors}}})
			}
			guardrails := []v1alpha1.SLOGuardrail{
				{Name: "all", Query: "sum(errors)", Threshold: "1"},
				{Name: "the bank's", Query: `errors{namespace="{{ .Namespace }}-bank"}`, Threshold: "1"},
			}
			policy := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: "api"}}
			defaults := v1alpha1.AttuneDefaults{ObjectMeta: metav1.ObjectMeta{Name: "global"}}
			defaults.Spec.MetricsSource.Prometheus = &v1alpha1.PrometheusSource{Address: server.URL}
			if test.sharedCredentials {
				defaults.Spec.MetricsSource.Prometheus.Headers = map[string]string{"X-Scope-OrgID": "all"}
			}
			if test.ownStore {
				policy.Spec.MetricsSource.Prometheus, defaults.Spec.MetricsSource.Prometheus = defaults.Spec.MetricsSource.Prometheus, nil
			}
			if test.byAdministrator {
				defaults.Spec.UpdateStrategy.SLOGuardrails = guardrails
			} else {
				policy.Spec.UpdateStrategy.SLOGuardrails = guardrails
			}
			r.settings = settings.Salvage(settings.Inputs{Policy: policy, ClusterDefaults: []v1alpha1.AttuneDefaults{defaults}})
			r.run()
			got := r.check(snapshot.MetricCheck{Pod: podOf("api"), Since: start, SLOs: true}).Breached
			theirs := got["the bank's"]
			if got["all"] != (snapshot.Known(!test.confined)) || theirs.Value == test.confined ||
				strings.Contains(theirs.Why(), "may read only series with namespace=") != test.confined {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestATenantsQueryStaysInTheAdministratorsCluster(t *testing.T) {
	r := newRig(t)
	for cluster, errors := range map[string]float64{"ours": 0, "theirs": 9} {
		server.Add(t, prom.Series{Name: "errors", Labels: prom.Labels{"namespace": r.namespace, "cluster": cluster}, Samples: []prom.Sample{{Time: start, Value: errors}}})
	}
	policy := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: "api"}}
	policy.Spec.UpdateStrategy.SLOGuardrails = []v1alpha1.SLOGuardrail{
		{Name: "all", Query: "sum(errors)", Threshold: "1"}, {Name: "theirs", Query: `errors{cluster="theirs"}`, Threshold: "1"},
	}
	defaults := v1alpha1.AttuneDefaults{ObjectMeta: metav1.ObjectMeta{Name: "global"}}
	defaults.Spec.MetricsSource.Prometheus = &v1alpha1.PrometheusSource{
		Address: server.URL, Headers: map[string]string{"X-Scope-OrgID": "all"}, Matchers: map[string]string{"cluster": "ours"},
	}
	r.settings = settings.Salvage(settings.Inputs{Policy: policy, ClusterDefaults: []v1alpha1.AttuneDefaults{defaults}})
	r.run()
	got := r.check(snapshot.MetricCheck{Pod: podOf("api"), Since: start, SLOs: true}).Breached
	if got["all"] != snapshot.Known(false) || !strings.Contains(got["theirs"].Why(), `only series with cluster="ours"`) {
		t.Errorf("got %+v", got)
	}
}
