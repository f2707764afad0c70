package agent_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
	"attune.io/attune/test/sandbox/prom"
)

type alertRule struct {
	Alert, Expr string
	Annotations map[string]string
}

// shipped is what the chart gives to Prometheus and Grafana.
type shipped struct {
	alerts []alertRule
	// panels holds each dashboard query, with its variables filled in.
	panels []string
	// monitor is the ConfigMap of the ServiceMonitor.
	monitor *corev1.ConfigMap
}

func (w *world) renderMonitoring() (all shipped) {
	w.t.Helper()
	objects, err := sandbox.RenderChart(w.t.Context(),
		"--set=metrics.prometheusRule.enabled=true,metrics.serviceMonitor.enabled=true,metrics.dashboards.enabled=true")
	w.must(err)
	dashboards := 0
	for _, object := range objects {
		if object.GetKind() != "ConfigMap" {
			continue
		}
		configMap := &corev1.ConfigMap{}
		w.must(runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, configMap))
		for key, content := range configMap.Data {
			switch {
			case strings.HasSuffix(key, ".json"):
				dashboards++
				all.panels = append(all.panels, w.queriesOf(content)...)
			case configMap.Name == "attune-servicemonitor":
				all.monitor = configMap
			case configMap.Name == "attune-prometheusrule":
				var rule struct {
					Spec struct{ Groups []struct{ Rules []alertRule } }
				}
				w.must(yaml.Unmarshal([]byte(content), &rule))
				all.alerts = rule.Spec.Groups[0].Rules
			}
		}
	}
	if dashboards != 2 || len(all.alerts) == 0 {
		w.t.Fatalf("the chart has %d dashboards and %d alerts", dashboards, len(all.alerts))
	}
	return all
}

var labelValues = regexp.MustCompile(`^label_values\((.*), (\w+)\)$`)

func (w *world) queriesOf(dashboard string) (queries []string) {
	w.t.Helper()
	var parsed struct {
		Templating struct {
			List []struct{ Name, Type, Query string }
		}
		Panels []struct{ Targets []struct{ Expr string } }
	}
	w.must(json.Unmarshal([]byte(dashboard), &parsed))
	// Only a variable that the dashboard declares gets a value.
	values := []string{"$__rate_interval", "5m"}
	for _, variable := range parsed.Templating.List {
		if variable.Type == "query" {
			values = append(values, "$"+variable.Name, ".+")
			queries = append(queries, labelValues.ReplaceAllString(variable.Query, "count by ($2) ($1)"))
		}
	}
	for _, panel := range parsed.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	for i := range queries {
		queries[i] = strings.NewReplacer(values...).Replace(queries[i])
	}
	return queries
}

// scrape starts a Prometheus that scrapes the agent as the ServiceMonitor asks.
func (w *world) scrape(monitor *corev1.ConfigMap) *prom.Server {
	w.t.Helper()
	var manifest struct {
		Spec struct {
			Endpoints []struct {
				HonorLabels   bool
				Scheme        string
				TLSConfig     struct{ InsecureSkipVerify bool }
				Authorization struct{ Credentials corev1.SecretKeySelector }
			}
		}
	}
	w.must(yaml.Unmarshal([]byte(monitor.Data["manifest.yaml"]), &manifest))
	target, err := url.Parse(w.metricsURL)
	w.must(err)
	endpoint := manifest.Spec.Endpoints[0]
	return prom.New(w.t, prom.Options{Config: fmt.Sprintf(`scrape_configs:
- job_name: attune-metrics
  scrape_interval: 1s
  honor_labels: %t
  scheme: %s
  tls_config: {insecure_skip_verify: %t}
  authorization: {credentials: %q}
  static_configs: [{targets: [%q], labels: {namespace: %s, cluster: east}}]
`, endpoint.HonorLabels, endpoint.Scheme, endpoint.TLSConfig.InsecureSkipVerify, w.chartToken(endpoint.Authorization.Credentials), target.Host, sandbox.AgentNamespace)})
}

// chartToken installs the account that comes with the ServiceMonitor, and returns a key of its Secret.
func (w *world) chartToken(key corev1.SecretKeySelector) string {
	w.t.Helper()
	objects, err := sandbox.RenderChart(w.t.Context(), "--set=metrics.serviceMonitor.enabled=true", "--show-only=templates/metrics-reader.yaml")
	w.must(err)
	for _, object := range objects {
		w.must(client.IgnoreAlreadyExists(w.Sandbox.Client.Create(w.t.Context(), object)))
	}
	var secret corev1.Secret
	w.Eventually("the token is issued", func() error {
		w.must(w.Sandbox.Client.Get(w.t.Context(), client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: key.Name}, &secret))
		if len(secret.Data[key.Key]) == 0 {
			return fmt.Errorf("the Secret %s has no %s", key.Name, key.Key)
		}
		return nil
	})
	account := "system:serviceaccount:" + secret.Namespace + ":" + secret.Annotations[corev1.ServiceAccountNameKey]
	w.must(w.Sandbox.AwaitScraper(w.t.Context(), account))
	return string(secret.Data[key.Key])
}

// provokeFailingRevert lowers a memory limit as far as is safe, has the pod
// OOM-killed as the third harm in a row, and fails the revert.
func (w *world) provokeFailingRevert() {
	d := fitting("api")
	d.Replicas, d.Containers[0].MemoryLimit = 1, "1Gi"
	if !sandbox.Supports(sandbox.LowerMemoryLimits) {
		// The limit falls only with a restart, which a last replica is spared.
		d.Replicas = 2
		d.Edit = func(d *appsv1.Deployment) { podspec.RestartOn(&d.Spec.Template.Spec.Containers[0], size.Memory) }
	}
	w.Deploy(d)
	w.policy("api", "updateStrategy: {type: Auto, safetyObservationPeriod: 2h}",
		"memory: {allowDecrease: true, controlledValues: RequestsAndLimits, maxAllowed: 520Mi, maxChangePercent: 100}")
	w.awaitRecord("deployment-api", "the pods are observed", func(s *status) bool { return s.Pods.Observing == d.Replicas })
	w.awaitMetric(float64(d.Replicas), "attune_memory_limit_decrease_total", "policy=api", "result=clamped_usage")
	w.Eventually("it has two earlier reverts", func() error {
		var record v1alpha1.AttuneWorkload
		w.Get("deployment-api", &record)
		record.Status.State.Outcomes = slices.Repeat([]v1alpha1.Outcome{{Result: v1alpha1.ResultReverted, Harm: v1alpha1.HarmOOMKill}}, 2)
		return w.Sandbox.Client.Status().Update(w.t.Context(), &record)
	})
	var statusFailed atomic.Bool
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		if attempt.resource == "pods/resize" && strings.HasPrefix(attempt.name, "api-") ||
			attempt.resource == "attuneworkloads/status" && !statusFailed.Swap(true) {
			return nil, errInjected
		}
		return send()
	})
	w.Control(w.Pods("api")[0]).Kill("app", kubelet.OOMKilled)
	w.awaitVerdict("deployment-api", v1alpha1.ReasonRevertFailed)
}

func (w *world) provokeClampedBump() {
	d := fitting("cache")
	d.Containers[0].MemoryLimit = "1Gi"
	w.Deploy(d)
	w.policy("cache", auto, "memory: {controlledValues: RequestsAndLimits, maxAllowed: 1100Mi, oomBump: {}}")
	w.awaitActivity("deployment-cache", v1alpha1.ActivitySettled)
	w.Control(w.Pods("cache")[0]).Kill("app", kubelet.OOMKilled)
}

// provokeDeferral fills a node with a pod that the agent does not watch.
func (w *world) provokeDeferral() {
	d := fitting("worker")
	d.Node, d.Containers[0].CPU = w.AddNode("1", "4Gi"), "100m"
	w.Deploy(d)
	other := w.Sandbox.Namespace(w.t)
	other.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: filler, labels: {app: filler}},
  spec: {nodeName: ` + d.Node + `, containers: [{name: app, image: filler, resources: {requests: {cpu: 890m}}}]}}`)
	other.WaitForPods("filler", 1)
	w.policy("worker", auto)
}

func (w *world) provokeSetupFaults() {
	w.policy("invalid", "updateStrategy: {schedule: {timezone: Mars/Olympus}}")
	w.Deploy(fitting("blind"))
	forge := httptest.NewTLSServer(http.NotFoundHandler())
	w.t.Cleanup(forge.Close)
	w.policyFrom("blind", missingToken(w).prometheus, fmt.Sprintf(`updateStrategy: {export: {pullRequest: {enabled: true, provider: gitea,
  repository: shop/deploy, apiUrl: %q, allowPrivateEndpoints: true, tokenSecretRef: {name: forge, key: token}}}}`, forge.URL))
}

// labelInText leaves out a label under "with", which may be absent.
var labelInText = regexp.MustCompile(`\{\{-? *\$labels\.(\w+)`)

// checkFires wants a result with each label that the alert's text names.
func (w *world) checkFires(server *prom.Server, rule alertRule) error {
	found, err := query(server, rule.Expr)
	if err != nil {
		return err
	}
	for _, named := range labelInText.FindAllStringSubmatch(strings.Join(slices.Collect(maps.Values(rule.Annotations)), " "), -1) {
		if value := found[0][named[1]]; value == "" || named[1] == "namespace" && value != w.Name {
			return fmt.Errorf("%s names the label %s, and has %v", rule.Alert, named[1], found[0])
		}
	}
	return nil
}

func TestEveryAlertAndDashboardQueryFindsItsDataInAPrometheusThatScrapesTheAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	chart := w.renderMonitoring()
	chart.monitor.Name = w.Name + "-monitor"
	w.must(w.Sandbox.Client.Create(t.Context(), chart.monitor))
	w.Deploy(fitting("web"))
	w.policy("web", briskAuto)
	w.startWithFleetReport("--monitoring-configmaps="+chart.monitor.Name, "--metrics-secure")
	server := w.scrape(chart.monitor)
	w.provokeSetupFaults()
	w.provokeClampedBump()
	w.provokeDeferral()
	w.provokeEditWar("other-sizer")
	w.provokeFailingRevert()
	w.provokeStop()

	var agentDown alertRule
	for _, rule := range chart.alerts {
		w.Eventually(rule.Alert+" finds its data", func() error {
			err := checkExists(server, rule.Expr)
			switch rule.Alert {
			case "AttuneAgentDown":
				agentDown = rule
			case "AttuneAgentStalled":
				// A stall takes minutes of real time.
			default:
				err = errors.Join(err, w.checkFires(server, rule))
			}
			if err != nil {
				w.advance(5 * time.Second)
			}
			return err
		})
	}
	for _, expr := range chart.panels {
		w.Eventually("a panel has data", func() error {
			_, err := query(server, expr)
			return errors.Join(err, checkExists(server, expr))
		})
	}
	checkThatMistakesAreCaught(t, server)
	t.Logf("ran %d alerts and %d dashboard queries", len(chart.alerts), len(chart.panels))

	// One scrape that times out meets the expression, which the rule's "for" rides out.
	w.Eventually("AttuneAgentDown is quiet", func() error {
		if w.checkFires(server, agentDown) == nil {
			return errors.New("it fires while the agent runs")
		}
		return nil
	})
	w.stop()
	w.Eventually("AttuneAgentDown fires", func() error { return w.checkFires(server, agentDown) })
}
