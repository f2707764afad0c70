package open_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	"attune.io/attune/internal/source/cache"
	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/reach"
	"attune.io/attune/internal/usage"
	"attune.io/attune/test/backends"
)

func TestARotatedSecretIsNoticedAtTheFirstRefusal(t *testing.T) {
	t.Parallel()
	for name, stale := range map[string]map[string]string{"token": {"token": "old"}, "Datadog": {"api-key": "old", "app-key": "old"}} {
		s := sceneAt(t, shared)
		authenticated[name](s)
		s.add(steady(podOf("api", 0), 0.1, 200))
		secret := map[string]string{"token": "reader", "Datadog": "datadog"}[name]
		s.secrets.put(s.namespace, secret, stale)
		source, window := s.source(), cache.NewWindow(s.subjects()[0].Request().Spec)
		if r := s.refreshed(source, window, now); r.Cause != usage.CauseUnauthorized && r.Cause != usage.CauseForbidden {
			t.Errorf("%s: got %+v", name, r.Measurement)
		}
		// The clock stands still, so the old value has not expired.
		s.secrets.put(s.namespace, secret, map[string]string{"token": "Bearer " + token, "api-key": backends.DatadogAPIKey, "app-key": backends.DatadogAppKey})
		s.expect(s.refreshed(source, window, now), 100, 200)
	}
}

func TestARefusedTokenNamesItsSecret(t *testing.T) {
	t.Parallel()
	s := sceneAt(t, shared)
	s.behindToken()
	s.secrets.put(s.namespace, "reader", map[string]string{"token": planted + "expired"})
	s.fails(s.measure(), usage.CauseUnauthorized, `current token in the Secret "reader"`)
}

func TestARefusalByAManagedServiceNamesItsFix(t *testing.T) {
	s := newScene(t)
	s.behindSigV4()
	s.settings.Metrics.Prometheus.SigV4.RoleARN = ""
	s.fails(s.measure(), usage.CauseForbidden, "aps:QueryMetrics")
	s.settings.Metrics.Prometheus.SigV4.Region = "us-east-1"
	s.fails(s.measure(), usage.CauseForbidden, "sigv4.region is the workspace's")
	s.settings.Metrics.Prometheus.SigV4 = nil
	s.fails(s.measure(), usage.CauseForbidden, "set metricsSource.prometheus.sigv4.region")

	const querier = "thanos-querier.openshift-monitoring.svc"
	s.reach(querier, backends.Front(t, shared.URL, backends.Bearer(token)))
	s.configure("prometheus: {address: 'https://"+querier+":9091', tls: {insecureSkipVerify: true}}", "")
	s.fails(s.measure(), usage.CauseUnauthorized, "openshift.bindClusterMonitoringView")
}

func TestTheAgentsCredentialsGoOnlyWhereAnAdministratorChose(t *testing.T) {
	t.Parallel()
	const (
		address = "address: 'https://thanos.example.com'"
		sigv4   = "sigv4: {region: eu-west-1}"
		role    = "sigv4: {region: eu-west-1, roleArn: '" + backends.Role + "'}"
		refused = "refused"
	)
	listed := []string{"*.example.com"}
	for _, test := range []struct {
		policy, cluster string
		hosts, roles    []string
		// sent is how the Authorization header starts.
		sent string
	}{
		{cluster: address, sent: "Bearer agent"},
		{policy: address, cluster: address, sent: ""},
		{policy: address, hosts: listed, sent: "Bearer agent"},
		{policy: address, hosts: []string{"thanos.example.com:9091", "thanos.example.com/team", "example.com"}, sent: ""},
		{policy: address + ", bearerTokenSecret: {name: own, key: token}", hosts: listed, sent: "Bearer own"},
		{policy: "headers: {Host: evil.example.com}", cluster: address, sent: refused},
		{policy: "headers: {X-Scope-OrgID: other}", cluster: address, sent: refused},
		{policy: "queryParameters: {namespace: other}", cluster: address, sent: refused},
		{policy: "tls: {insecureSkipVerify: true}", cluster: address, sent: refused},
		{policy: "labelNames: {namespace: team}", cluster: address, sent: refused},
		{policy: address, cluster: address + ", " + sigv4, sent: ""},
		{policy: address + ", " + sigv4, sent: refused},
		{policy: address + ", " + sigv4, hosts: listed, sent: "AWS4-HMAC-S"},
		{policy: role, cluster: address, sent: refused},
		{policy: role, cluster: address, roles: []string{"arn:aws:iam::123456789012:role/{namespace}"}, sent: refused},
		{policy: role, cluster: address, roles: []string{"arn:aws:iam::123456789012:role/att*"}, sent: "AWS4-HMAC-S"},
		{policy: sigv4, sent: refused},
	} {
		s := sceneAt(t, shared)
		var sent atomic.Value
		sent.Store(refused)
		s.reach("thanos.example.com", backends.Front(t, shared.URL, func(r *http.Request) int {
			header := r.Header.Get("Authorization")
			sent.Store(header[:min(len(header), max(len(test.sent), 1))])
			return http.StatusOK
		}))
		s.secrets.put(s.namespace, "own", map[string]string{"token": "own"})
		s.configure("prometheus: {"+test.policy+"}", "prometheus: {"+test.cluster+"}")
		s.options.Rules.ServiceAccountToken, s.options.Rules.Hosts, s.options.Rules.Roles = true, test.hosts, test.roles
		s.options.Agent.Token = credential.Cache(credential.Refresh, nil, func(context.Context) (string, error) { return "agent", nil })
		if r := s.measure(); sent.Load() != test.sent || (test.sent == refused) != (r.Cause == usage.CauseNotAllowed) {
			t.Errorf("%+v: sent %q, and got %+v", test, sent.Load(), r.Measurement)
		}
	}
}

func TestATenantNeedsConsentForCloudWatchAndForAnotherNamespacesVPA(t *testing.T) {
	s := newScene(t)
	server := s.onCloudWatch()
	for policy, flag := range map[string]string{
		"cloudwatch: {" + cloudWatchOf + "}":                                   "--allowed-credential-hosts",
		"cloudwatch: {" + cloudWatchOf + ", roleArn: '" + backends.Role + "'}": "--allowed-role-arns",
		"vpa: {name: api, namespace: staging}":                                 "--allowed-vpa-namespaces",
	} {
		s.configure(policy, "")
		s.fails(s.measure(), usage.CauseNotAllowed, flag)
	}
	if server.Requests() > 0 {
		t.Errorf("%d requests were made", server.Requests())
	}
}

func TestSourcesAreSharedOnlyWithTheSameCredentials(t *testing.T) {
	t.Parallel()
	const address = "prometheus: {address: 'https://thanos.example.com'"
	seen := map[open.Key]string{}
	for _, layers := range [][2]string{
		{address + "}"}, {"", address + "}"},
		{address + ", headers: {X-Scope-OrgID: a}}"}, {address + ", headers: {X-Scope-OrgID: b}}"},
		// Each scene has its own namespace, and so its own Secret of this name.
		{address + ", bearerTokenSecret: {name: a, key: b}}"}, {address + ", bearerTokenSecret: {name: a, key: b}}"},
		{"datadog: {" + datadogKeys + "}"}, {"datadog: {" + datadogKeys + "}"},
		{"", address + ", sigv4: {region: eu-west-1}}"}, {"", address + ", sigv4: {region: eu-west-1, roleArn: '" + backends.Role + "'}}"},
		{"", "cloudwatch: {" + cloudWatchOf + "}"}, {"cloudwatch: {" + cloudWatchOf + "}"},
	} {
		s := sceneAt(t, shared)
		s.configure(layers[0], layers[1])
		key := s.options.Key(s.settings)
		if other, shared := seen[key]; shared {
			t.Errorf("%q shares a source with %q", layers, other)
		}
		seen[key] = layers[0] + layers[1]
	}
}

func TestTheUsersTokenGoesOnlyToTheAddressThatTheUserTyped(t *testing.T) {
	t.Setenv(reach.TokenVariable, token)
	s := sceneAt(t, shared)
	s.add(steady(podOf("api", 0), 0.1, 200))
	front := backends.Front(t, shared.URL, backends.Bearer(token))
	s.configure("prometheus: {address: '"+front.URL+"', tls: {insecureSkipVerify: true}}", "")
	s.options = reach.Cluster{}.Options("")
	s.fails(s.measure(), usage.CauseUnauthorized)
	s.options = reach.Cluster{}.Options(front.URL)
	s.expect(s.measure(), 100, 200)
}
