package doctor_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/process"
	"attune.io/attune/test/sandbox/prom"
)

func from(address string, more ...string) string {
	fields := strings.Join(append([]string{"address: '" + address + "'"}, more...), ", ")
	return "metricsSource: {prometheus: {" + fields + "}}"
}

func useShared(s *scene) { s.policy("web", onWeb, fromShared) }

// withToken seeds a policy that needs key "token" of Secret "prom", after the
// Secret's data if there is any.
func withToken(data string) func(*scene) {
	return func(s *scene) {
		s.file = filepath.Join(s.t.TempDir(), "token")
		s.must(os.WriteFile(s.file, []byte("a token\n"), 0o600))
		if data != "" {
			s.Apply("{apiVersion: v1, kind: Secret, metadata: {name: prom}, stringData: " + data + "}")
		}
		withPolicy(onWeb, from("$PROMETHEUS", "bearerTokenSecret: {name: prom, key: token}"))(s)
	}
}

func editedDay(edit func(*prom.Usage)) prom.Usage {
	usage := day(0.1)
	edit(&usage)
	return usage
}

func addUsage(usage prom.Usage) func(*scene) {
	return func(s *scene) {
		usage.Namespace, usage.Pod, usage.Container = s.Name, s.Pods("web")[0].Name, "app"
		s.Sandbox.Prometheus.AddUsage(s.t, usage)
	}
}

// thenAskAgain changes the query, so that the row need not wait for the next step.
func thenAskAgain(repair func(*scene)) func(*scene) {
	return func(s *scene) {
		repair(s)
		s.policy("web", onWeb, "metricsSource: {historyWindow: 6d, prometheus: {address: '$PROMETHEUS'}}")
	}
}

var metricsFaults = []fault{
	{
		name: "no Secret", check: "secrets", status: fail, quiet: []string{"metrics-backend"},
		says: []string{`Secret "prom"`, "not in the policy's namespace"},
		seed: withToken(""),
	},
	{
		name: "another key", check: "secrets", status: fail,
		says: []string{`no key "token"; it has bearer`},
		seed: withToken("{bearer: x}"),
	},
	{
		name: "blank key", check: "secrets", status: fail,
		says: []string{`key "token" of Secret "prom" is empty`},
		seed: withToken(`{token: " \n", other: kept}`),
	},
	{
		name: "Prometheus down", check: "metrics-backend", status: fail, quiet: []string{"conditions", "verdicts", "data-points"},
		says: []string{"refused"},
		seed: func(s *scene) {
			address, err := process.ReserveAddress()
			s.must(err)
			withPolicy(onWeb, from("http://"+address.String()))(s)
		},
		repair: useShared,
	},
	{
		name: "a login page in place of Prometheus", check: "metrics-backend", status: fail,
		says: []string{"HTML"},
		seed: func(s *scene) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				_, _ = io.WriteString(w, "<!DOCTYPE html><html>Sign in</html>")
			}))
			s.t.Cleanup(server.Close)
			withPolicy(onWeb, from(server.URL))(s)
		},
		repair: useShared,
	},
	{
		name: "no cAdvisor scrape", check: "cadvisor-series", status: fail, quiet: []string{"data-fresh", "conditions"},
		says:   []string{"no container_memory_working_set_bytes series", "/metrics/cadvisor"},
		seed:   func(s *scene) { withPolicy(onWeb, from(prom.New(s.t, prom.Options{}).URL))(s) },
		repair: useShared,
	},
	{
		name: "relabelled series", check: "cadvisor-series", status: fail, quiet: []string{"data-fresh", "conditions"},
		says: []string{"relabelled", "exported_namespace, pod and container"},
		seed: func(s *scene) {
			s.web(using(editedDay(func(u *prom.Usage) { u.Labels = prom.Labels{"namespace": "monitoring", "exported_namespace": s.Name} })))
			useShared(s)
		},
	},
	{
		name: "OpenTelemetry's names", check: "cadvisor-series", status: fail, quiet: []string{"data-fresh", "conditions"},
		says: []string{"OpenTelemetry's names, container_cpu_time_seconds_total and"},
		seed: func(s *scene) {
			server := prom.New(s.t, prom.Options{})
			withPolicy(onWeb, from(server.URL))(s)
			server.AddUsage(s.t, editedDay(func(u *prom.Usage) {
				u.Names = map[string]string{"container_cpu_usage_seconds_total": "container_cpu_time_seconds_total"}
				u.Labels = prom.Labels{"k8s_namespace_name": s.Name, "k8s_pod_name": s.Pods("web")[0].Name, "k8s_container_name": "app"}
			}))
		},
	},
	{
		name: "matchers that match nothing", check: "cadvisor-series", status: fail,
		says: []string{"matchers match none"},
		seed: withPolicy(onWeb, from("$PROMETHEUS", "matchers: {cluster: elsewhere}")),
	},
	{
		name: "no recording rule", check: "cadvisor-series", status: fail,
		says:   []string{"no pod:memory:bytes series", "recording rule"},
		seed:   withPolicy(onWeb, "metricsSource: {cpuRecordingMetric: 'pod:cpu:cores', memoryRecordingMetric: 'pod:memory:bytes', prometheus: {address: '$PROMETHEUS'}}"),
		repair: useShared,
	},
	{
		name: "short retention", check: "retention", status: warn,
		says: []string{"only 2d of the 7d history window"},
		seed: func(s *scene) { withPolicy(onWeb, from(prom.New(s.t, prom.Options{Retention: "2d"}).URL))(s) },
	},
	{
		name: "cgroup v1", check: "cgroup-v2", status: warn,
		says: []string{"cgroup v1 is in use on 1 node"},
		seed: withCgroup(1), repair: withCgroup(2),
	},
	{
		name: "too little data", check: "data-points", status: warn, quiet: []string{"conditions"},
		says: []string{"of 48 points, enough in 3h"},
		seed: func(s *scene) {
			s.web(using(editedDay(func(u *prom.Usage) { u.From = time.Now().Add(-45 * time.Minute) })))
			useShared(s)
		},
	},
	{
		name: "stale data", check: "data-fresh", status: warn,
		says: []string{"stale", "scraped"},
		seed: func(s *scene) {
			s.web(using(editedDay(func(u *prom.Usage) { u.To = time.Now().Add(-time.Hour) })))
			useShared(s)
		},
		repair: thenAskAgain(addUsage(editedDay(func(u *prom.Usage) { u.From, u.Run = time.Now().Add(-30*time.Minute), 1 }))),
	},
	{
		name: "one resource's samples stopped", check: "data-fresh", status: warn, quiet: []string{"data-history"},
		says: []string{"stale", "memory samples", "not lowered"},
		seed: func(s *scene) {
			s.web(using(editedDay(func(u *prom.Usage) { u.Memory = nil })))
			addUsage(editedDay(func(u *prom.Usage) { u.CPU, u.To = nil, time.Now().Add(-time.Hour) }))(s)
			useShared(s)
		},
		repair: thenAskAgain(addUsage(editedDay(func(u *prom.Usage) { u.CPU, u.From, u.Run = nil, time.Now().Add(-time.Hour), 1 }))),
	},
	{
		name: "six hours of history", check: "data-history", status: warn,
		says: []string{"minimumHistory", "covers 6h", "of 1d"},
		seed: func(s *scene) {
			s.web(using(editedDay(func(u *prom.Usage) { u.CPU, u.From = prom.Flat(0.02), time.Now().Add(-6*time.Hour-10*time.Minute) })))
			useShared(s)
		},
		repair: func(s *scene) {
			s.policy("web", onWeb, "metricsSource: {minimumHistory: 5h, prometheus: {address: '$PROMETHEUS'}}")
		},
	},
	{
		name: "a heavy start", check: "heavy-start", status: warn,
		says: []string{"first minutes", "startupBoost"},
		seed: func(s *scene) {
			s.web(using(editedDay(func(u *prom.Usage) { u.CPU = prom.Switch(2.5, u.From.Add(5*time.Minute), 0.1) })))
			useShared(s)
		},
	},
	{
		name: "pods that are not scraped", check: "data-fresh", status: warn, quiet: []string{"conditions", "data-points"},
		says: []string{"no samples for the workload's pods"},
		seed: func(s *scene) {
			s.web(using(prom.Usage{}))
			// The store has other workloads' series.
			other := day(0.1)
			other.Namespace, other.Pod, other.Container = s.Name, "other", "app"
			s.Sandbox.Prometheus.AddUsage(s.t, other)
			useShared(s)
		},
		repair: thenAskAgain(addUsage(day(0.1))),
	},
	{
		name: "pods that no node takes", check: "data-fresh", status: warn, quiet: []string{"conditions", "data-points", "verdicts"},
		says: []string{"never been scheduled", "describe pod web-"},
		seed: func(s *scene) {
			s.Apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
				template: {metadata: {labels: {app: web}}, spec: {nodeSelector: {pool: none}, containers: [{name: app, image: app}]}}}}`)
			other := day(0.1)
			other.Namespace, other.Pod, other.Container = s.Name, "other", "app"
			s.Sandbox.Prometheus.AddUsage(s.t, other)
			useShared(s)
		},
		repair: func(s *scene) { s.kubectl("scale", "deploy/web", "--replicas=0") },
	},
	{
		name: "two clusters in one store", check: "data-quality", status: fail, quiet: []string{"conditions", "verdicts"},
		says: []string{"several clusters", `"eu" and "us"`, "matchers"},
		seed: func(s *scene) {
			s.web(using(editedDay(func(u *prom.Usage) { u.Labels = prom.Labels{"cluster": "eu"} })))
			addUsage(editedDay(func(u *prom.Usage) { u.Labels = prom.Labels{"cluster": "us"} }))(s)
			useShared(s)
		},
		repair: func(s *scene) { s.policy("web", onWeb, from("$PROMETHEUS", "matchers: {cluster: eu}")) },
	},
	{
		name: "one busy pod", check: "uneven-usage", status: warn,
		says: []string{"far more memory", "uses 2Gi, and the median is 200Mi"},
		seed: func(s *scene) {
			s.web(using(prom.Usage{}), func(d *sandbox.Deployment) { d.Replicas = 3 })
			pods := s.Pods("web")
			s.AddUsage(pods[:1], sandbox.Container{Usage: editedDay(func(u *prom.Usage) {
				u.Memory, u.Labels = prom.Flat(2*prom.Gi), prom.Labels{"load": "high"}
			})})
			s.AddUsage(pods[1:], sandbox.Container{Usage: editedDay(func(u *prom.Usage) { u.Labels = prom.Labels{"load": "low"} })})
			useShared(s)
		},
		repair: func(s *scene) { s.policy("web", onWeb, from("$PROMETHEUS", "matchers: {load: low}")) },
	},
	{
		name: "sparse scrapes", check: "data-quality", status: warn, quiet: []string{"data-points"},
		says: []string{"missing CPU coverage", "rateWindow"},
		seed: func(s *scene) {
			s.web(using(editedDay(func(u *prom.Usage) { u.Interval = 7 * time.Minute })))
			useShared(s)
		},
		repair: func(s *scene) {
			s.policy("web", onWeb, "metricsSource: {rateWindow: 28m, prometheus: {address: '$PROMETHEUS'}}")
		},
	},
}

// withCgroup points a policy at a Prometheus whose one kubelet reports a version.
func withCgroup(version float64) func(*scene) {
	return func(s *scene) {
		server, now := prom.New(s.t, prom.Options{}), time.Now()
		server.Add(s.t, prom.Series{Name: "kubelet_cgroup_version", Samples: prom.Sampled(now.Add(-time.Hour), now.Add(time.Hour), time.Minute, prom.Flat(version))})
		s.policy("web", onWeb, from(server.URL))
	}
}
