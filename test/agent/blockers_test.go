package agent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// plugin runs kubectl-attune in the namespace, and returns its words with single spaces.
func (w *world) plugin(args ...string) string {
	w.t.Helper()
	result := w.Sandbox.Plugin(w.t, append(args, "-n", w.Name)...)
	if result.ExitCode != 0 {
		w.t.Fatalf("%v: exit %d\n%s%s", args, result.ExitCode, result.Stdout, result.Stderr)
	}
	return strings.Join(strings.Fields(result.Stdout), " ")
}

// explains wants some phrases in what explain says about a workload.
func (w *world) explains(target string, phrases ...string) {
	w.t.Helper()
	output := w.plugin("explain", target)
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			w.t.Errorf("explain does not say %q:\n%s", phrase, output)
		}
	}
}

// growing asks for 200m and needs 240m.
func growing(replicas int32, node string) sandbox.Deployment {
	d := web(replicas)
	d.Containers[0].CPU, d.Node = "200m", node
	return d
}

func TestExplainShowsEveryBlockerAtOnceAndTheirFixesWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	node := w.AddNode("4", "4Gi")
	d := growing(1, node)
	d.Containers[0].CPU, d.Containers[0].CPULimit, d.Containers[0].MemoryLimit = "2", "2", "1Gi"
	d.Containers = append(d.Containers, growing(1, node).Containers[0])
	d.Containers[1].Name, d.Containers[1].Memory = "cache", "512Mi"
	d.Containers[1].CPULimit, d.Containers[1].MemoryLimit = "200m", "512Mi"
	w.Deploy(d)
	w.must(w.Sandbox.Kubelet.SetNodeCondition(t.Context(), node, corev1.NodeDiskPressure, true))
	w.Apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.memory: 1600Mi}}}")
	w.Apply(`{apiVersion: v1, kind: Namespace, metadata: {name: $NAMESPACE, annotations: {attune.io/freeze: "true"}}}`)
	opening := time.Now().UTC().Add(30 * time.Minute)
	w.policy("web", "memory: {controlledValues: RequestsAndLimits}", fmt.Sprintf(
		`updateStrategy: {type: Auto, schedule: {windows: [{start: "%s", end: "%s"}]}}`, opening.Format("15:04"), opening.Add(time.Hour).Format("15:04")))
	w.start()

	w.awaitRecord(webRecord, "the quota is counted", func(s *status) bool { return strings.Contains(fmt.Sprint(s.Verdicts), "is left") })
	w.awaitMetric(1, "attune_schedule_skipped_total")
	w.awaitMetric(1, "attune_capacity_skip_total", "reason=pressure")
	w.explains("web",
		"NamespaceFrozen", "kubectl attune unfreeze -n "+w.Name,
		"OutsideWindow", opening.Format("15:04"),
		"would change QoS class from Guaranteed", "RequestsAndLimits",
		"ResourceQuota team: requests.memory needs 1812Mi more (1674Mi of it for the surge of a rollout of Deployment/web), and 64Mi of 1600Mi is left",
		"patch resourcequota team",
		"DiskPressure", "kubectl describe node "+node)

	w.plugin(strings.Fields(w.awaitVerdict(webRecord, v1alpha1.ReasonNamespaceFrozen).Fix)[2:]...)
	for _, reason := range []v1alpha1.Reason{v1alpha1.ReasonQoSClassChange, v1alpha1.ReasonQuotaExceeded} {
		_, command, _ := strings.Cut(w.awaitVerdict(webRecord, reason).Fix, "kubectl ")
		if result := w.Sandbox.Kubectl(t, strings.Fields(strings.ReplaceAll(command, "'", ""))...); result.ExitCode != 0 {
			t.Fatalf("the fix for %s failed: %s", reason, result.Stderr)
		}
	}
	w.must(w.Sandbox.Kubelet.SetNodeCondition(t.Context(), node, corev1.NodeDiskPressure, false))
	w.awaitRecord(webRecord, "only the window is left", func(s *status) bool {
		return len(s.Verdicts) == 1 && s.Verdicts[0].Reason == v1alpha1.ReasonOutsideWindow
	})
	w.must(w.checkSize("web", "2", "1Gi"))
	w.advance(31 * time.Minute)
	w.awaitSize("web", "1", "1Gi")
	w.awaitMetric(absent, "attune_resize_total", "result=failed")
}

func TestAnIncreaseWaitsUntilItsNeighbourLeavesTheNode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	node := w.AddNode("1", "4Gi")
	w.Deploy(growing(1, node))
	w.Deploy(sandbox.Deployment{Name: "neighbour", Node: node, Containers: []sandbox.Container{{CPU: "790m"}}})
	w.policy("web", auto)
	w.start()
	if v := w.awaitVerdict(webRecord, v1alpha1.ReasonNodeNeighbors); v.Object != "Node/"+node || !strings.Contains(v.Message, "10m free") {
		t.Errorf("got %+v", v)
	}
	if e := w.awaitEvents("ResizeSkipped")[0]; e.Action != string(v1alpha1.ReasonNodeNeighbors) || !strings.Contains(e.Note, "exceeded by neighbors") {
		t.Errorf("the event has the action %s and says %q", e.Action, e.Note)
	}
	w.awaitMetric(1, "attune_capacity_skip_total", "reason=neighbors")
	w.patch("neighbour", &appsv1.Deployment{}, `{"spec":{"replicas":0}}`)
	w.awaitSize("web", "240m", "1Gi")
}

func TestALimitRangeStopsARequestAtWhatTheAPIServerTakes(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Containers[0].CPU, d.Containers[0].CPULimit = "600m", "2"
	w.Apply(`{apiVersion: v1, kind: LimitRange, metadata: {name: ratio}, spec: {limits: [{type: Container, maxLimitRequestRatio: {cpu: "4"}}]}}`)
	w.Apply(`{apiVersion: v1, kind: LimitRange, metadata: {name: whole}, spec: {limits: [{type: Pod, max: {cpu: "2"}}]}}`)
	w.Deploy(d)
	w.policy("web", auto)
	w.start()
	w.awaitSize("web", "500m", "1Gi")
	w.explains("web", "LimitRange ratio")
}

func TestResizesThatRestartTakeTurnsWithinThePDB(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(3)
	d.Containers[0].CPU, d.Containers[0].Memory = "240m", "512Mi"
	d.Edit = func(deployment *appsv1.Deployment) {
		deployment.Spec.Template.Spec.Containers[0].ResizePolicy = []corev1.ContainerResizePolicy{
			{ResourceName: corev1.ResourceMemory, RestartPolicy: corev1.RestartContainer},
		}
	}
	first := w.Control(w.Deploy(d)[0])
	w.pdb(3)
	w.policy("web", "updateStrategy: {type: Auto, maxConcurrentResizes: 3}")
	w.start()
	w.awaitVerdict(webRecord, v1alpha1.ReasonDisruptionBudget)
	w.must(w.checkSize("web", "240m", "512Mi"))

	first.HoldResizes(true)
	w.pdb(2)
	w.awaitRecord(webRecord, "one pod goes first", func(s *status) bool { return s.Pods.Applying == 1 && s.Pods.Pending == 2 })
	w.awaitVerdict(webRecord, v1alpha1.ReasonOneAtATime)
	first.HoldResizes(false)
	w.observe(webRecord, 3)
	for _, pod := range w.awaitSize("web", "240m", "650Mi") {
		w.must(want(pod.Status.ContainerStatuses[0].RestartCount, 1))
	}
	w.awaitMetric(absent, "attune_reverts_total")
}

func (w *world) pdb(minAvailable int) {
	w.t.Helper()
	w.Apply(fmt.Sprintf("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, "+
		"spec: {minAvailable: %d, selector: {matchLabels: {app: web}}}}", minAvailable))
}
