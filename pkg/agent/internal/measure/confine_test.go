package measure

import (
	"cmp"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/usage"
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

func TestAStoreOfSeveralClustersServesNoTenantUntilAnAdministratorPicksOne(t *testing.T) {
	t.Parallel()
	shared := prom.New(t, prom.Options{})
	for _, cluster := range []string{"", "theirs"} {
		system := steady
		system.Namespace, system.Pod, system.Container = metav1.NamespaceSystem, "coredns-x2x4z", "dns"
		system.From, system.Labels = start.Add(-time.Hour), prom.Labels{"cluster": cluster}
		system.Names = map[string]string{"container_memory_working_set_bytes": "working_set"}
		shared.AddUsage(t, system)
	}
	type source = v1alpha1.PrometheusSource
	for name, c := range map[string]struct {
		administrator, tenant *source
		refused               bool
	}{
		"nobody picks":             {&source{Address: shared.URL}, nil, true},
		"the tenant picks":         {&source{Address: shared.URL}, &source{Matchers: map[string]string{"cluster": "theirs"}}, true},
		"the tenant renames":       {&source{Address: shared.URL}, &source{MetricNames: v1alpha1.MetricNames{Memory: "errors"}}, true},
		"matchers that pick none":  {&source{Address: shared.URL, Matchers: map[string]string{"container": "dns"}}, nil, true},
		"the administrator picks":  {&source{Address: shared.URL, Matchers: map[string]string{"cluster": ""}}, nil, false},
		"it is the tenant's store": {nil, &source{Address: shared.URL}, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			policy := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: r.namespace, Name: "api"}}
			policy.Spec.UpdateStrategy.SLOGuardrails = []v1alpha1.SLOGuardrail{{Name: "any", Query: "vector(2)", Threshold: "1"}}
			defaults := v1alpha1.AttuneDefaults{ObjectMeta: metav1.ObjectMeta{Name: "global"}}
			policy.Spec.MetricsSource.Prometheus, defaults.Spec.MetricsSource.Prometheus = c.tenant, c.administrator
			cmp.Or(c.administrator, c.tenant).MetricNames.Memory = "working_set"
			r.settings = settings.Salvage(settings.Inputs{Policy: policy, ClusterDefaults: []v1alpha1.AttuneDefaults{defaults}})
			r.run()
			guardrail := r.check(snapshot.MetricCheck{Pod: podOf("api"), Since: start, SLOs: true}).Breached["any"]
			r.Watch(r.key("api"), r.watchRequest("api"))
			r.awaitWatch("api")
			if _, err := r.Strain(r.key("api")); (err != nil) != (name == "the tenant picks") {
				t.Errorf("the watch gives %v", err)
			}
			r.Track(r.key("api"), r.subject("api"))
			r.eventually("a measurement", func() bool { return r.Latest(r.key("api")) != nil })
			if got := r.Latest(r.key("api")); (got.Cause == usage.CauseManyClusters) != c.refused || guardrail.Known() == c.refused {
				t.Errorf("got %+v, and the guardrail %+v", got.Measurement, guardrail)
			}
		})
	}
}
