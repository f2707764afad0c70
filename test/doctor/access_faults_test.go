package doctor_test

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/yaml"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// shardedPrometheus is of the Operator's kind, whose CRD stays for the other tests.
func shardedPrometheus(s *scene) {
	s.Apply(sandbox.CRD("monitoring.coreos.com/v1", "Prometheus"))
	s.Eventually("the operator's object is stored", func() error {
		return s.TryApply("{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: main}, spec: {shards: 2}}")
	})
	s.Apply("{apiVersion: v1, kind: Service, metadata: {name: prometheus-operated}, spec: {ports: [{port: 9090}]}}")
}

// awaitConditions waits until the status of web's policy is current, and holds.
func (s *scene) awaitConditions(want map[string]string) {
	s.t.Helper()
	s.Eventually(fmt.Sprint("the conditions are ", want), func() error {
		var policy v1alpha1.AttunePolicy
		if err := s.Sandbox.Client.Get(s.t.Context(), s.Key("web"), &policy); err != nil {
			return err
		}
		for kind, reason := range want {
			if c := meta.FindStatusCondition(policy.Status.Conditions, kind); c == nil && reason != "" || c != nil && c.Reason != reason {
				return fmt.Errorf("got %s", describe(policy.Status.Conditions))
			}
		}
		if strings.Contains(describe(policy.Status), "hush") {
			s.t.Errorf("the status shows the credential: %s", describe(policy.Status))
		}
		return nil
	})
}

var accessFaults = []fault{
	{
		name: "a stored credential in clear", check: "clear-credentials", status: warn, quiet: []string{"conditions", "settings"},
		says: []string{`headers holds the credential "Authorization" in clear`, "headersSecret"},
		seed: func(s *scene) {
			s.web()
			var policy v1alpha1.AttunePolicy
			source := from(s.Sandbox.Prometheus.URL+"?token=hush", "headers: {Authorization: Bearer hush}", "queryParameters: {password: hush}")
			s.must(yaml.Unmarshal([]byte("{metadata: {name: web, namespace: "+s.Name+"}, spec: {"+onWeb+", "+source+"}}"), &policy))
			s.must(s.Sandbox.StorePolicy(s.t.Context(), &policy))
			s.awaitConditions(map[string]string{"Ready": "Monitoring", "CredentialsExposed": "StoredInClear"})
		},
		repair: func(s *scene) {
			explained := plugin(s.t.Context(), s.Sandbox.Kubeconfig, "explain", "deploy/web", "-n", s.Name, "-o", "json").Stdout
			if !strings.Contains(explained, "in clear") || strings.Contains(explained, "hush") {
				s.t.Errorf("explain says %s", explained)
			}
			for _, patch := range []string{`{"metadata":{"finalizers":["example.com/hold"]}}`, `{"metadata":{"finalizers":null}}`, `{"spec":{"paused":true}}`} {
				s.patch(&v1alpha1.AttunePolicy{}, "web", patch)
			}
			s.awaitConditions(map[string]string{"Ready": "Paused", "CredentialsExposed": "StoredInClear"})
			const renewed = `{"spec":{"metricsSource":{"prometheus":{"headers":{"Authorization":"Bearer new"}}}}}`
			if result := s.Sandbox.Kubectl(s.t, "patch", "ap", "web", "-n", s.Name, "--type=merge", "-p", renewed); !strings.Contains(result.Stderr, "headersSecret") {
				s.t.Errorf("a new credential in clear gave %+v", result)
			}
			s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: headers}, stringData: {Authorization: Bearer hush}}")
			s.patch(&v1alpha1.AttunePolicy{}, "web", `{"spec":{"paused":false,"metricsSource":{"prometheus":{"address":"`+s.Sandbox.Prometheus.URL+
				`","headers":null,"queryParameters":null,"headersSecret":{"name":"headers"}}}}}`)
			s.awaitConditions(map[string]string{"Ready": "Monitoring", "CredentialsExposed": ""})
		},
	},
	{
		name: "no password", check: "secrets", status: fail, quiet: []string{"metrics-backend"},
		says: []string{`no key "password"`, "--from-file=password=FILE"},
		seed: func(s *scene) {
			withToken("{username: me}")(s)
			s.policy("web", onWeb, from("$PROMETHEUS", "basicAuthSecret: {name: prom}"))
		},
	},
	{
		name: "no Secret of headers", check: "secrets", status: fail, quiet: []string{"metrics-backend"},
		says: []string{`Secret "prom", which headersSecret names`, "--from-file=Authorization=FILE"},
		seed: func(s *scene) {
			withToken("")(s)
			s.policy("web", onWeb, from("$PROMETHEUS", "headersSecret: {name: prom}"))
		},
	},
	{
		name: "the address of a sharded Prometheus", check: "discovery", status: fail, quiet: []string{"metrics-backend"},
		says: []string{"/main, which is sharded", "Thanos Query"},
		seed: func(s *scene) {
			shardedPrometheus(s)
			// Paused, so that the agent never looks the name up.
			withPolicy(onWeb, "paused: true", from("http://prometheus-operated."+s.Name+".svc:9090"))(s)
		},
		repair: useShared,
	},
	{
		name: "only a sharded Prometheus to discover", check: "discovery", status: fail, quiet: []string{"metrics-backend", "conditions"},
		says: []string{"discovery passes over", "(sharded, so each answer lacks some nodes)"},
		seed: func(s *scene) {
			shardedPrometheus(s)
			withPolicy(onWeb)(s)
		},
		repair: useShared,
	},
}
