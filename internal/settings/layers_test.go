package settings

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestTheChartsDefaultsLieUnderAnAdministratorsWhateverTheirNames(t *testing.T) {
	const address, headers = "metricsSource.prometheus.address", "metricsSource.prometheus.headers"
	chart := v1alpha1.AttuneDefaults{
		ObjectMeta: metav1.ObjectMeta{Name: "attune", Labels: map[string]string{"app.kubernetes.io/component": "agent"}},
		Spec:       read[v1alpha1.DefaultsSpec](t, "metricsSource: {prometheus: {address: 'http://chart', headers: {X-Scope-OrgID: shop}}}"),
	}
	for _, name := range []string{"acme", "default"} {
		for _, c := range []struct{ own, field, from string }{
			{"cpu: {minAllowed: 250m}", "cpu.minAllowed", name},
			{"cpu: {minAllowed: 250m}", address, "attune"},
			{"cpu: {minAllowed: 250m}", headers, "attune"},
			{"metricsSource: {prometheus: {address: 'http://own'}}", address, name},
			// What was meant for the chart's server goes to no other.
			{"metricsSource: {prometheus: {address: 'http://own'}}", headers, ""},
		} {
			in := layers{cluster: c.own}.inputs(t)
			in.ClusterDefaults[0].Name = name
			in.ClusterDefaults = append(in.ClusterDefaults, chart)
			s, err := Resolve(in)
			if err != nil {
				t.Fatal(err)
			}
			if value, _ := s.Lookup(c.field); value.Origin.Name != c.from || !s.Metrics.Origin.FromAdministrator() {
				t.Errorf("beside %s {%s}, %s is from %q, want %q; the source is from %s", name, c.own, c.field, value.Origin.Name, c.from, s.Metrics.Origin)
			}
		}
	}
}
