package open_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"attune.io/attune/internal/source/cache"
	"attune.io/attune/internal/source/reach"
	"attune.io/attune/internal/usage"
	"attune.io/attune/test/backends"
)

const hosted = "address: 'https://metrics.example.com'"

// behindHostedStore returns the headers of the last query.
func (s *scene) behindHostedStore(check func(*http.Request) int) *atomic.Pointer[http.Header] {
	var sent atomic.Pointer[http.Header]
	s.add(steady(podOf("api", 0), 0.1, 200))
	s.reach("metrics.example.com", backends.Front(s, shared.URL, func(r *http.Request) int {
		sent.Store(new(r.Header.Clone()))
		return check(r)
	}))
	s.options.Agent.Namespace = "agents"
	return &sent
}

func anyone(*http.Request) int { return http.StatusOK }

func TestBasicAuthenticationAndHeadersComeFromSecrets(t *testing.T) {
	s := newScene(t)
	sent := s.behindHostedStore(backends.Basic("123456", "glc_a:b c"))
	s.configure("prometheus: {"+hosted+", basicAuthSecret: {name: login}, headersSecret: {name: extra}, headers: {X-Scope-OrgID: clear}}", "")
	s.secrets.put(s.namespace, "extra", map[string]string{"x-scope-orgid": "\ufeffshop\r\n"})
	s.fails(s.measure(), usage.CauseCredentials, "/login: not found")
	s.secrets.put(s.namespace, "login", map[string]string{"user": "123456", "password": planted})
	s.fails(s.measure(), usage.CauseCredentials, `no key "username"`)

	s.secrets.put(s.namespace, "login", map[string]string{"username": "123456", "password": planted})
	source, window := s.source(), cache.NewWindow(s.subjects()[0].Request().Spec)
	s.fails(s.refreshed(source, window, now), usage.CauseUnauthorized, `username and password in the Secret "login"`)
	s.secrets.put(s.namespace, "login", map[string]string{"username": "123456\n", "password": "glc_a:b c\n"})
	s.expect(s.refreshed(source, window, now), 100, 200)
	if got := sent.Load().Values("X-Scope-OrgID"); len(got) != 1 || got[0] != "shop" {
		t.Errorf("the tenant header is %q", got)
	}

	for says, data := range map[string]map[string]string{"no keys": {}, `key "host" is not`: {"host": "other"}, "line break": {"A": planted + "\nB: c"}} {
		s.secrets.put(s.namespace, "extra", data)
		s.fails(s.measure(), usage.CauseCredentials, says)
	}
}

func TestAnAdministratorsSecretIsNotReplacedByATenants(t *testing.T) {
	s := newScene(t)
	sent := s.behindHostedStore(anyone)
	wantTenant := func(want string) {
		t.Helper()
		if s.expect(s.measure(), 100, 200); sent.Load().Get("X-Scope-OrgID") != want {
			t.Errorf("sent %v, want the tenant %s", sent.Load(), want)
		}
	}
	s.secrets.put(s.namespace, "extra", map[string]string{"X-Scope-OrgID": "tenants"})
	s.configure("", "prometheus: {"+hosted+", headersSecret: {name: extra}}")
	wantTenant("tenants")

	s.secrets.put("agents", "login", map[string]string{"username": "admin", "password": planted})
	s.configure("", "prometheus: {"+hosted+", headersSecret: {name: extra}, basicAuthSecret: {name: login}}")
	s.fails(s.measure(), usage.CauseCredentials, "agents/extra: not found")
	s.secrets.put("agents", "extra", map[string]string{"X-Scope-OrgID": "administrators"})
	wantTenant("administrators")
	s.options.Agent.Namespace, s.options.Agent.Find = "", func(context.Context) string { return "agents" }
	wantTenant("administrators")

	// A tenant who names the Secret, or takes the address for its own, gets nothing from the agent's namespace.
	s.configure("prometheus: {"+hosted+", basicAuthSecret: {name: login}}", "")
	s.fails(s.measure(), usage.CauseCredentials, s.namespace+"/login: not found")
	s.configure("prometheus: {"+hosted+"}", "prometheus: {"+hosted+", headersSecret: {name: extra}, basicAuthSecret: {name: login}}")
	if wantTenant(""); sent.Load().Get("Authorization") != "" {
		t.Errorf("sent %v", sent.Load())
	}
}

func TestATenantCannotMoveTheAdministratorsBoundary(t *testing.T) {
	t.Parallel()
	const (
		login   = hosted + ", basicAuthSecret: {name: login}"
		ours    = ", matchers: {cluster: ours}"
		cluster = "cloudwatch: {" + cloudWatchOf + "}"
		role    = ", roleArn: '" + backends.Role + "'}"
	)
	in := func(fields string) string { return "prometheus: {" + fields + "}" }
	for _, test := range []struct{ policy, cluster, refused string }{
		{in("matchers: {cluster: theirs}"), in(login + ours), "matchers"},
		{in("matchers: {job: kubelet}"), in(login + ours), "matchers"},
		{in("matchers: {cluster: theirs}"), in(login), "matchers"},
		{in("matchers: {cluster: theirs}"), in(hosted + ", headers: {X-Scope-OrgID: all}" + ours), "matchers"},
		{in("matchers: {cluster: theirs}"), in(hosted + ", bearerTokenSecret: {name: a, key: b}" + ours), "matchers"},
		{in("labelNames: {namespace: namespace}"), in(login + ", labelNames: {namespace: exported_namespace}"), "labelNames.namespace"},
		{in("matchers: {cluster: theirs}"), in(hosted + ours), "matchers"},
		{in(hosted + ", basicAuthSecret: {name: any}, matchers: {cluster: theirs}"), in(hosted + ours), "matchers"},
		{in("labelNames: {namespace: cluster}"), in(hosted), "labelNames.namespace"},
		{in(hosted + ", headers: {X-Scope-OrgID: theirs}"), in(hosted + ", headers: {X-Scope-OrgID: ours}"), "address"},
		{in(hosted + ", headers: {X-Scope-OrgID: theirs}"), in(hosted + ", headersSecret: {name: extra}"), "address"},
		{in(hosted), in("address: 'https://metrics.example.com?extra_label=cluster=ours'"), "address"},
		{in("address: 'http://vm.monitoring/select/8/prometheus'"), in("address: 'http://vm.monitoring.svc/select/7/prometheus'"), "address"},
		{in("address: 'http://querier.monitoring', headers: {X-Scope-OrgID: theirs}"), in(hosted + ", headers: {X-Scope-OrgID: ours}"), "address"},
		{in("headersSecret: {name: mine}"), in(login), "headersSecret"},
		{in("headers: {X-Scope-OrgID: other}"), in(hosted + ", headersSecret: {name: extra}"), "headers"},
		{in("tls: {insecureSkipVerify: true}"), in(login), "tls"},
		{in("headersSecret: {name: mine}"), "", "only discovered"},
		{"cloudwatch: {region: eu-west-1, clusterName: theirs" + role, cluster, "clusterName"},
		{"cloudwatch: {region: us-east-1, clusterName: " + backends.Cluster + role, cluster, "region"},

		{"cloudwatch: {" + cloudWatchOf + role, cluster, ""},
		{in("address: 'http://vm.monitoring/select/7/prometheus/'"), in("address: 'http://vm.monitoring.svc/select/7/prometheus'"), ""},
		{in("address: 'http://vm.monitoring', queryParameters: {extra_label: namespace=shop}"), in(hosted), "queryParameters"},
		{in("address: 'http://thanos.monitoring?replicaLabels[]=cluster'"), in(hosted), "queryParameters"},
		{in("address: 'http://thanos.monitoring', queryParameters: {dedup: 'true'}"), in(hosted), ""},
		{in("address: 'http://prometheus.monitoring'"), in(hosted + ", headers: {X-Scope-OrgID: ours}"), ""},
		{in("address: 'https://own.example.com', headers: {X-Scope-OrgID: mine}"), in(hosted + ", headers: {X-Scope-OrgID: ours}"), ""},
		{in("matchers: {cluster: ours, job: kubelet}"), in(login + ours), ""},
		{in("labelNames: {pod: pod_name}"), in(login + ours + ", labelNames: {namespace: exported_namespace}"), ""},
		{in("matchers: {cluster: ours}, labelNames: {namespace: kubernetes_namespace}"), in(hosted), ""},
		{in(hosted + ", basicAuthSecret: {name: mine}, matchers: {cluster: theirs}"), in(login + ours), ""},
	} {
		s := sceneAt(t, shared)
		s.configure(test.policy, test.cluster)
		s.options.Rules.Roles, s.options.Rules.MonitoringNamespaces = []string{"*"}, []string{"monitoring"}
		if _, err := s.options.Rules.Judge(s.settings); (err != nil) != (test.refused != "") || err != nil && !strings.Contains(err.Error(), test.refused) {
			t.Errorf("%+v gave %v", test, err)
		}
	}

	// A refused policy must not get the source that another has opened.
	allowed, refused := sceneAt(t, shared), sceneAt(t, shared)
	allowed.configure("", in(hosted+", headers: {X-Scope-OrgID: all}, matchers: {cluster: theirs}"))
	refused.configure(in("matchers: {cluster: theirs}"), in(hosted+", headers: {X-Scope-OrgID: all}"+ours))
	if allowed.options.Key(allowed.settings) == refused.options.Key(refused.settings) {
		t.Error("they share a source")
	}
}

func TestTheUsersCredentialsGoToAnAdministratorsServerThatAsksForThem(t *testing.T) {
	t.Setenv(reach.TokenVariable, token)
	const address = hosted + ", tls: {insecureSkipVerify: true}"
	for _, test := range []struct {
		policy, cluster string
		check           func(*http.Request) int
		sent            bool
	}{
		{cluster: address, check: backends.Bearer(token), sent: true},
		{cluster: address + ", basicAuthSecret: {name: unreadable}", check: backends.Bearer(token), sent: true},
		{cluster: address, check: anyone},
		{policy: address, cluster: address, check: backends.Bearer(token)},
		{policy: "headers: {Host: mine.example.com}", cluster: address, check: backends.Bearer(token)},
	} {
		s := sceneAt(t, shared)
		sent := s.behindHostedStore(test.check)
		s.configure("prometheus: {"+test.policy+"}", "prometheus: {"+test.cluster+"}")
		s.options.Route = reach.Cluster{}.Options("").Route
		if r := s.measure(); test.sent {
			s.expect(r, 100, 200)
		} else if sent.Load().Get("Authorization") != "" {
			t.Errorf("%q over %q was sent the token", test.policy, test.cluster)
		}
	}
}
