package settings_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

// watchInputs takes fields of the policy's spec, and of the defaults' metricsSource.
func watchInputs(t *testing.T, policy, defaults string) settings.Inputs {
	t.Helper()
	in := settings.Inputs{
		Policy:          &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "api"}},
		ClusterDefaults: []v1alpha1.AttuneDefaults{{ObjectMeta: metav1.ObjectMeta{Name: "global"}}},
	}
	if err := yaml.UnmarshalStrict([]byte("{targetRef: {kind: Deployment, name: api}, "+policy+"}"), &in.Policy.Spec); err != nil {
		t.Fatal(err)
	}
	if err := yaml.UnmarshalStrict([]byte("{metricsSource: {"+defaults+"}}"), &in.ClusterDefaults[0].Spec); err != nil {
		t.Fatal(err)
	}
	return in
}

func mustWatch(t *testing.T, in settings.Inputs, stored *v1alpha1.WatchSource) settings.Watch {
	t.Helper()
	watch, err := settings.ResolveWatch(in, "shop", stored)
	if err != nil {
		t.Fatal(err)
	}
	return watch
}

const (
	sharedServer = "prometheus: {address: 'http://shared'}"
	ownServer    = "metricsSource: {queryStep: 1m, prometheus: {address: 'http://own', matchers: {cluster: eu}}}"
)

func TestTheWatchFindsASourceOnceThePolicyIsGone(t *testing.T) {
	for name, c := range map[string]struct {
		policy, defaults, address string
		substitute, tenants       bool
	}{
		"its own server":       {ownServer, sharedServer, "http://own", false, true},
		"the defaults'":        {"", sharedServer, "http://shared", false, false},
		"discovery":            {"", "", "", false, false},
		"a VPA":                {"metricsSource: {vpa: {name: api}}", sharedServer, "http://shared", false, false},
		"a default VPA":        {"", "vpa: {name: api}", "", false, false},
		"a token":              {"metricsSource: {prometheus: {address: 'https://own', bearerTokenSecret: {name: planted, key: t}}}", sharedServer, "http://shared", true, false},
		"basic authentication": {"metricsSource: {prometheus: {address: 'https://own', basicAuthSecret: {name: planted}}}", sharedServer, "http://shared", true, false},
		"secret headers":       {"metricsSource: {prometheus: {address: 'https://own', headersSecret: {name: planted}}}", sharedServer, "http://shared", true, false},
		"a header":             {"metricsSource: {prometheus: {headers: {X-Key: planted}}}", sharedServer, "http://shared", true, false},
		"a parameter":          {"metricsSource: {prometheus: {address: 'https://own', queryParameters: {key: planted}}}", "", "", true, false},
		"a password":           {"metricsSource: {prometheus: {address: 'https://me:planted@own'}}", "", "", true, false},
		"a query string":       {"metricsSource: {prometheus: {address: 'https://own?key=planted'}}", "", "", true, false},
		"Datadog's keys":       {"metricsSource: {datadog: {apiKeySecretRef: {name: planted, key: k}}}", sharedServer, "http://shared", true, false},
	} {
		in := watchInputs(t, c.policy, c.defaults)
		kept := mustWatch(t, in, nil).Copy
		if stored, _ := json.Marshal(kept); strings.Contains(string(stored), "planted") {
			t.Errorf("%s: the record would hold %s", name, stored)
		}
		in.Policy = nil
		watch := mustWatch(t, in, kept)
		m := watch.Settings.Metrics
		if m.Backend != settings.BackendPrometheus || m.Prometheus.Address != c.address || watch.Substitute != c.substitute ||
			m.Origin.FromTenant() != c.tenants || watch.Settings.Namespace != "shop" || watch.Copy != kept {
			t.Errorf("%s: got %+v, from %+v", name, m, watch)
		}
	}
}

func TestTheWatchKeepsItsSourceWhileSettingsAreInvalid(t *testing.T) {
	kept := mustWatch(t, watchInputs(t, ownServer, ""), nil).Copy
	for name, c := range map[string]struct {
		policy string
		stored *v1alpha1.WatchSource
	}{
		"elsewhere":     {ownServer + ", cpu: {minAllowed: lots}", nil},
		"in the source": {"metricsSource: {prometheus: {address: 'ftp://own'}}", kept},
	} {
		in := watchInputs(t, c.policy, sharedServer)
		if _, err := settings.Resolve(in); err == nil {
			t.Fatalf("%s: the policy is valid", name)
		}
		m := mustWatch(t, in, c.stored).Settings.Metrics
		if m.Prometheus.Address != "http://own" || m.Prometheus.Matchers["cluster"] != "eu" || m.QueryStep != time.Minute {
			t.Errorf("%s: got %+v", name, m)
		}
	}

	in := watchInputs(t, "", "prometheus: {address: 'ftp://shared'}")
	if _, err := settings.ResolveWatch(in, "shop", nil); err == nil || !strings.Contains(err.Error(), "must start with http") {
		t.Errorf("with no valid source, got %v", err)
	}
}
