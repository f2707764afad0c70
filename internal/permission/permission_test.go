package permission

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestOnlyFeaturesThatAreOnHaveNeeds(t *testing.T) {
	const (
		persist = "templatePersistence: {enabled: true}"
		forge   = "repository: acme/shop, tokenSecretRef: {name: forge, key: token}"
		datadog = "metricsSource: {datadog: {apiKeySecretRef: {name: keys, key: api}}}"
		login   = "metricsSource: {prometheus: {address: 'https://metrics.test', basicAuthSecret: {name: login}}}"
	)
	for _, c := range []struct {
		kind            v1alpha1.WorkloadKind
		policy, cluster string
		ownKeys         bool
		want            []string
	}{
		{kind: "Deployment", policy: "updateStrategy: {type: Auto}"},
		{kind: "Deployment", policy: "updateStrategy: {type: Auto, " + persist + "}", want: []string{"write the pod template of a Deployment"}},
		{kind: "Deployment", policy: "updateStrategy: {type: Observe, " + persist + "}"},
		{kind: "Job", policy: "updateStrategy: {type: Auto, " + persist + "}"},
		{kind: "Job", cluster: "updateStrategy: {export: {configMap: true}}", want: []string{"write ConfigMaps for export.configMap"}},
		{kind: "Job", policy: "updateStrategy: {export: {pullRequest: {enabled: true, " + forge + "}}}", want: []string{"get Secret shop/forge"}},
		{kind: "Job", policy: "updateStrategy: {export: {pullRequest: {enabled: true, dryRun: true, " + forge + "}}}"},
		{kind: "Job", policy: "updateStrategy: {export: {pullRequest: {" + forge + "}}}"},
		{kind: "Job", cluster: datadog, want: []string{"get Secret shop/keys"}},
		{kind: "Job", cluster: datadog, ownKeys: true},
		{kind: "Job", policy: datadog, ownKeys: true, want: []string{"get Secret shop/keys"}},
		{kind: "Job", policy: login, want: []string{"get Secret shop/login"}},
		{kind: "Job", cluster: login, want: []string{"get Secret home/login", "get Secret shop/login"}},
	} {
		in := settings.Inputs{Policy: &v1alpha1.AttunePolicy{}, ClusterDefaults: make([]v1alpha1.AttuneDefaults, 1)}
		if yaml.UnmarshalStrict([]byte("{"+c.policy+"}"), &in.Policy.Spec) != nil || yaml.UnmarshalStrict([]byte("{"+c.cluster+"}"), &in.ClusterDefaults[0].Spec) != nil {
			t.Fatalf("%+v does not parse", c)
		}
		in.Policy.Namespace = "shop"
		var got []string
		for _, need := range Of(settings.Salvage(in), c.kind, Agent{Namespace: "home", OwnDatadogKeys: c.ownKeys}) {
			for _, way := range need.Ways() {
				got = append(got, way.String())
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v needs %q", c, got)
		}
	}
}
