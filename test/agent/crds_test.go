package agent_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

const (
	availableKinds = "attune_dependency_available"
	requiredKinds  = "attune_dependency_required"
	noticeLimit    = 20 * time.Second
)

var (
	serviceMonitor = schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: "ServiceMonitor"}
	prometheusRule = serviceMonitor.GroupVersion().WithKind("PrometheusRule")
	foreignKinds   = []schema.GroupVersionKind{
		serviceMonitor, prometheusRule,
		{Group: "argoproj.io", Version: "v1alpha1", Kind: "Rollout"},
		{Group: "autoscaling.k8s.io", Version: "v1", Kind: "VerticalPodAutoscaler"},
	}
)

// installKinds applies our CRDs, and for each foreign kind one that takes any field.
func (w *world) installKinds() {
	w.t.Helper()
	for _, kind := range foreignKinds {
		w.Apply(sandbox.CRD(kind.ToAPIVersionAndKind()))
	}
	w.must(w.Sandbox.InstallCRDs(w.t.Context()))
}

// awaitKinds holds the agent to noticing in time that all kinds came (1) or went (0).
func (w *world) awaitKinds(state float64) {
	w.t.Helper()
	began := time.Now()
	w.awaitMetric(6*state, availableKinds, "group=attune.io")
	for _, kind := range foreignKinds {
		w.awaitMetric(state, availableKinds, "group="+kind.Group, "kind="+kind.Kind)
	}
	took := time.Since(began).Round(100 * time.Millisecond)
	if w.t.Logf("all kinds read %v after %s", state, took); took > noticeLimit {
		w.t.Errorf("that is more than %s", noticeLimit)
	}
}

func inAgentNamespace(kind schema.GroupVersionKind) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	object.SetNamespace(sandbox.AgentNamespace)
	object.SetName("attune")
	return object
}

func (w *world) awaitMonitoringObjects() {
	w.t.Helper()
	for _, kind := range []schema.GroupVersionKind{serviceMonitor, prometheusRule} {
		object := inAgentNamespace(kind)
		w.Eventually("there is a "+kind.Kind, func() error {
			return w.Sandbox.Client.Get(w.t.Context(), client.ObjectKeyFromObject(object), object)
		})
	}
}

// startFromChart runs the binary with the ConfigMaps, flags and roles that these
// values give, on a cluster with no CRD at all.
func startFromChart(t *testing.T, values ...string) (*world, *sandbox.Agent) {
	t.Helper()
	s := sandbox.New(t, sandbox.Options{NoCRDs: true, Pods: true, ChartValues: values})
	w := &world{Namespace: s.Namespace(t), t: t}
	_, err := s.InstallAgent(t.Context())
	w.must(err)
	objects, err := sandbox.RenderChart(t.Context(), "--set="+strings.Join(values, ","))
	w.must(err)
	for _, object := range objects {
		if object.GetKind() == "ConfigMap" {
			w.must(s.Client.Create(t.Context(), object))
		}
	}
	agent, err := s.StartAgent(t.Context(), sandbox.AgentOptions{})
	w.must(err)
	w.metricsURL = agent.MetricsURL
	return w, agent
}

func TestKindsComeAndGoUnderOneProcessAndTheMonitoringObjectsWithThem(t *testing.T) {
	t.Parallel()
	began := time.Now()
	w, agent := startFromChart(t,
		"metrics.serviceMonitor.enabled=true", "metrics.prometheusRule.enabled=true", "fleetReport.enabled=true", "fleetReport.interval=5s")
	s := w.Sandbox
	w.awaitKinds(0)
	w.awaitMetric(2, requiredKinds, "group="+serviceMonitor.Group)
	w.awaitMetric(0, requiredKinds, "kind=Rollout")
	w.Eventually("the heartbeat says what waits", func() error {
		agents, err := agentinfo.Find(t.Context(), s.Client, "")
		waiting := agentinfo.Upkeep{Duty: agentinfo.DutyMonitoring, Kind: prometheusRule.Kind, Name: "attune", State: agentinfo.UpkeepAwaitsCRD}
		if err == nil && (len(agents) == 0 || !slices.Contains(agents[0].Upkeep, waiting)) {
			return fmt.Errorf("found %+v", agents)
		}
		return err
	})

	const rolloutPolicy = "{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: web}, spec: {targetRef: {kind: Rollout, name: web}}}"
	w.installKinds()
	w.awaitKinds(1)
	w.awaitMonitoringObjects()
	w.Apply(rolloutPolicy)
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyNoWorkloadsFound)
	w.awaitMetric(1, requiredKinds, "kind=Rollout")
	w.Eventually("the chart's role lets the report be written", func() error { return w.atLeast(1, fleetExports, "result=success") })

	w.kubectl("delete", "crd", "rollouts.argoproj.io")
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyWorkloadCRDMissing)
	w.kubectl("delete", "crd", "--all")
	w.awaitKinds(0)
	w.awaitMetric(absent, "attune_policy_ready")

	w.installKinds()
	w.awaitKinds(1)
	w.awaitMonitoringObjects()
	w.Apply(rolloutPolicy)
	w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyNoWorkloadsFound)

	// An upgrade edits one manifest and removes the other.
	var monitor corev1.ConfigMap
	w.must(s.Client.Get(t.Context(), client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: "attune-servicemonitor"}, &monitor))
	monitor.Data["manifest.yaml"] = strings.Replace(monitor.Data["manifest.yaml"], "port: metrics", "port: edited", 1)
	w.must(s.Client.Update(t.Context(), &monitor))
	w.must(s.Client.Delete(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: sandbox.AgentNamespace, Name: "attune-prometheusrule"}}))
	w.Eventually("the objects follow their ConfigMaps", func() error {
		left := s.Kubectl(t, "get", "servicemonitors,prometheusrules", "-n", sandbox.AgentNamespace, "-o=jsonpath={.items[*].kind} {..port}")
		if left.Stdout != "ServiceMonitor edited" {
			return fmt.Errorf("got %+v", left)
		}
		return nil
	})

	w.must(s.CheckAgentPermissions())
	w.checkNoBusyLoop(agent, time.Since(began))
}

func (w *world) kubectl(args ...string) {
	w.t.Helper()
	if result := w.Sandbox.Kubectl(w.t, args...); result.ExitCode != 0 {
		w.t.Fatalf("kubectl %v: %s", args, result.Stderr)
	}
}

// checkNoBusyLoop allows each kind a request a second, and each monitoring object
// one write per change.
func (w *world) checkNoBusyLoop(agent *sandbox.Agent, elapsed time.Duration) {
	w.t.Helper()
	var counts map[string]int
	// A write can be read before it is in the audit log.
	w.Eventually("the audit log shows one write per change", func() error {
		requests, err := w.Sandbox.Requests(agent.UserName)
		w.must(err)
		counts = map[string]int{}
		written := map[string]int{}
		for _, r := range requests {
			counts[r.Verb+" "+r.Resource]++
			// While a CRD is being deleted, the attempt to put its object back is refused.
			if r.Verb == "patch" && r.Code < http.StatusBadRequest {
				written[r.Resource]++
			}
		}
		if monitors, rules := written["servicemonitors"], written["prometheusrules"]; monitors != 3 || rules != 2 {
			return fmt.Errorf("the ServiceMonitor was written %d times and the PrometheusRule %d, want 3 and 2", monitors, rules)
		}
		return nil
	})
	for request, count := range counts {
		if count > int(elapsed.Seconds()) {
			w.t.Errorf("%s: %d times in %s", request, count, elapsed)
		}
	}
}

func TestNoChangeStartsWhileTheCRDWouldDropWhatTheRecordMustKeep(t *testing.T) {
	t.Parallel()
	w := newWorldIn(t, sandbox.New(t, sandbox.Options{Pods: true, Prometheus: true}))
	const original = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/state/properties/"
	rename := func(from, to string) {
		w.kubectl("patch", "crd", "attuneworkloads.attune.io", "--type=json", "-p", `[{"op":"move","from":"`+original+from+`","path":"`+original+to+`"}]`)
	}
	rename("original", "other")
	w.Deploy(web(1))
	w.policy("web", auto)
	w.start()
	w.Eventually("the record is refused", func() error { return w.atLeast(1, "attune_reconcile_errors_total", "error_type=status_update") })
	w.must(w.checkSize("web", "2", "1Gi"))

	rename("other", "original")
	w.Eventually("the change starts", func() error {
		w.advance(10 * time.Second)
		return w.checkSize("web", "1", "1Gi")
	})
}
