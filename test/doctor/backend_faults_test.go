package doctor_test

import (
	"net/http"
	"testing"

	"attune.io/attune/test/backends"
	"attune.io/attune/test/sandbox"
)

// failing puts a broken front before Prometheus. Its repair touches nothing in the
// cluster, so the finding clears only if the agent recovers unaided.
func failing(name string, broken backends.Fault, says ...string) fault {
	var front *backends.Server
	return fault{
		name: name, check: "metrics-backend", status: fail, quiet: []string{"conditions", "verdicts"}, says: says,
		seed: func(s *scene) {
			front = backends.Front(s.t, s.Sandbox.Prometheus.URL, func(*http.Request) int { return http.StatusOK })
			front.Break(broken)
			withPolicy(onWeb, from(front.URL, "tls: {insecureSkipVerify: true}"))(s)
		},
		repair: func(*scene) { front.Break(nil) },
	}
}

var backendFaults = []fault{
	failing("401", backends.Echo(http.StatusUnauthorized), "HTTP 401", "valid credentials"),
	failing("403", backends.Echo(http.StatusForbidden), "HTTP 403", "permission to query"),
	failing("429", backends.Echo(http.StatusTooManyRequests), "HTTP 429", "--prometheus-qps"),
	failing("a timeout", backends.Echo(http.StatusGatewayTimeout), "did not answer in time", "--prometheus-timeout"),
	failing("a truncated body", backends.Truncate, "cut short", "proxy limits"),
	{
		// Without both keys the agent sends nothing, so Datadog is never dialled.
		name: "no Datadog application key", check: "secrets", status: fail, quiet: []string{"metrics-backend"},
		says: []string{`no key "app-key"`, "--from-file=app-key=FILE"},
		seed: func(s *scene) {
			s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: datadog}, stringData: {api-key: x}}")
			withPolicy(onWeb, "metricsSource: {datadog: {apiKeySecretRef: {name: datadog, key: api-key}}}")(s)
		},
		repair: useShared,
	},
	{
		name: "the agent's AWS identity", check: "metrics-backend", status: fail,
		says:   []string{"only an administrator may lend", "--allowed-role-arns"},
		seed:   withPolicy(onWeb, "metricsSource: {cloudwatch: {region: eu-west-1, clusterName: prod}}"),
		repair: useShared,
	},
	{
		name: "no VPA", check: "metrics-backend", status: fail,
		says:   []string{"VerticalPodAutoscaler", "/absent"},
		seed:   withPolicy(onWeb, "metricsSource: {vpa: {name: absent}}"),
		repair: useShared,
	},
}

func TestBackendFaults(t *testing.T) {
	t.Parallel()
	for _, f := range backendFaults {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			f.play(newScene(t, sandbox.Shared(t)))
		})
	}
}
