package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

// busy uses far more CPU than it requests, so that its next step is half as much again.
func busy(replicas int32, cpu string) sandbox.Deployment {
	d := web(replicas)
	d.Containers[0].CPU, d.Containers[0].Usage.CPU = cpu, prom.Flat(2)
	return d
}

func (w *world) awaitVerdictSaying(record string, reason v1alpha1.Reason, phrase string) {
	w.t.Helper()
	w.awaitRecord(record, fmt.Sprintf("%s says %q", reason, phrase), func(s *status) bool {
		return slices.ContainsFunc(verdict.Find(s, reason), func(v v1alpha1.VerdictSummary) bool { return strings.Contains(v.Message, phrase) })
	})
}

func (w *world) release(name string) {
	w.t.Helper()
	w.editDeployment(fmt.Sprintf(`{"spec":{"template":{"metadata":{"annotations":{"release":%q}}}}}`, name))
}

func TestARaiseLeavesAQuotaRoomForTheSurgeAndAStallIsReported(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old := w.Deploy(busy(2, "500m"))
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpu}, spec: {hard: {requests.cpu: %s}}}"
	w.Apply(fmt.Sprintf(quota, "1600m"))
	w.awaitQuotaUse("cpu", 1000)
	w.policy("web", "updateStrategy: {type: Auto}")
	w.start()
	w.awaitVerdictSaying(webRecord, v1alpha1.ReasonQuotaExceeded, "750m of it for the surge of a rollout of Deployment/web")
	w.release("2")
	for _, pod := range old {
		w.awaitGone(pod.Name, &corev1.Pod{})
	}
	w.awaitCPU("web", "500m 500m")

	w.Apply(fmt.Sprintf(quota, "1"))
	w.Eventually("the lower quota is enforced", func() error {
		var enforced corev1.ResourceQuota
		w.Get("cpu", &enforced)
		return want(enforced.Status.Hard.Name(corev1.ResourceRequestsCPU, "").MilliValue(), 1000)
	})
	w.release("3")
	w.awaitVerdictSaying(webRecord, verdict.ReasonRolloutStalled, "exceeded quota")
	w.explains("deploy/web", "RolloutStalled")
}

// capCPU refuses new pods above 1200m, from the users for whom an expression holds.
func (w *world) capCPU(users string) {
	w.t.Helper()
	w.Apply(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: $NAMESPACE}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NAMESPACE}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  matchConditions: [{name: users, expression: "` + users + `"}]
  validations:
    - {expression: "object.spec.containers.all(c, !quantity(c.resources.requests.cpu).isGreaterThan(quantity('1200m')))", message: too much CPU}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: $NAMESPACE}
spec: {policyName: $NAMESPACE, validationActions: [Deny]}`)
	w.Eventually("the rule is in force", func() error {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: "large"}, Spec: web(1).Template().Spec}
		err := w.Sandbox.Client.Create(w.t.Context(), pod, client.DryRunAll)
		return want(strings.Contains(fmt.Sprint(err), "too much CPU"), true)
	})
}

func TestARuleOnNewPodsKeepsASizeOutOfTheTemplateAndStopsNoReplacement(t *testing.T) {
	t.Parallel()
	h := newNursery(t, busy(1, "1"))
	h.capCPU("true")
	h.policy("web", persisting)
	h.observe(webRecord, 1)
	h.awaitVerdictSaying(webRecord, v1alpha1.ReasonTemplatePatchFailed, "too much CPU")
	h.awaitTemplate(v1alpha1.KindDeployment, "web", "1 1Gi")
	h.must(want(h.writesTo("deployments"), 0))

	h.wantCPU(h.replacement(), "1", verdict.ReasonSizedPodsRefused)
}

func TestATemplateFromWhichNoPodCanBeCreatedIsRestored(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), busy(2, "1")
	w.Deploy(d)
	p := partsOf("db", "")
	p.template.Spec.Containers[0].Resources = d.Containers[0].Resources()
	w.Create(p.statefulSet(2))
	w.AddUsage(w.WaitForPods("db", 2), d.Containers...)
	// The dry run passes, since the agent makes it.
	w.capCPU("!request.userInfo.username.startsWith('system:serviceaccount:" + sandbox.AgentNamespace + ":')")
	w.policy("web", persistingEarly)
	w.policyFor("db", "{kind: StatefulSet, name: db}", persistingEarly)
	w.start()
	for _, record := range []string{webRecord, "statefulset-db"} {
		w.awaitRecord(record, "the stall is seen", func(s *status) bool { return s.State.TemplateWrite != nil && s.State.TemplateWrite.StalledSince != nil })
	}
	w.advance(2 * time.Minute)
	w.awaitTemplate(v1alpha1.KindDeployment, "web", "1 1Gi")
	w.awaitTemplate(v1alpha1.KindStatefulSet, "db", "1 1Gi")
	w.awaitVerdictSaying(webRecord, verdict.ReasonTemplateRestored, "too much CPU")
	w.awaitVerdictSaying("statefulset-db", verdict.ReasonTemplateRestored, "got no replacement")
	w.awaitCPU("db", "1 1")
}

func TestNeitherAResizeNorATemplateWriteStopsASoleReplica(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Edit = func(d *appsv1.Deployment) {
		d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		d.Spec.Template.Spec.Containers[0].ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: corev1.ResourceMemory, RestartPolicy: corev1.RestartContainer}}
	}
	pod := w.Deploy(d)[0]
	w.policy("web", persisting, "memory: {allowDecrease: true}")
	w.start()
	w.awaitVerdictSaying(webRecord, v1alpha1.ReasonLastReplica, "would restart container app")
	w.observe(webRecord, 1)
	w.awaitVerdict(webRecord, verdict.ReasonRolloutStopsAllPods)
	w.awaitTemplate(v1alpha1.KindDeployment, "web", "2 1Gi")
	resized := w.awaitSize("web", "1", "1Gi")[0]
	w.must(want(resized.Name, pod.Name))
	w.must(want(workload.NewPod(resized).Restarts("app"), 0))
}

func TestAfterADrainReplacementsComeAtTheAcceptedSize(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(2)
	drained := w.addToPool("4")
	d.Node = drained
	d.Edit = func(d *appsv1.Deployment) { d.Spec.Template.Spec.NodeSelector = map[string]string{"pool": w.Name} }
	old := w.Deploy(d)
	h := withWebhooks(w)
	h.policy("web", "updateStrategy: {type: Auto, maxConcurrentResizes: 2}")
	h.observe(webRecord, 2)

	// At the template's 2 cores, only one of them would fit.
	h.addToPool("2500m")
	h.patch(drained, &corev1.Node{}, `{"spec":{"unschedulable":true,"taints":[{"key":"node.kubernetes.io/unschedulable","effect":"NoSchedule"}]}}`)
	for _, pod := range old {
		h.wantCPU(h.createdBy(func() {
			h.must(h.Sandbox.Client.SubResource("eviction").Create(t.Context(), pod, &policyv1.Eviction{}))
		}), "1", "")
		h.awaitGone(pod.Name, &corev1.Pod{})
	}
	for _, pod := range h.WaitForPods("web", 2) {
		h.must(want(pod.Spec.NodeName == drained, false))
	}
}

func TestAReplacementIsNotRaisedBeyondTheRoomThatItsPodLeaves(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), busy(2, "1")
	d.Node = w.AddNode("2700m", "4Gi")
	w.Deploy(d)
	h := withWebhooks(w)
	h.policy("web", sizingNewPods)
	h.observe(webRecord, 1)
	pods := h.Pods("web")
	small := pods[slices.IndexFunc(pods, func(pod *corev1.Pod) bool { return workload.NewPod(pod).SpecResources["app"].CPURequest == 1000 })]
	h.wantCPU(h.createdBy(func() { h.must(h.Sandbox.Client.Delete(t.Context(), small)) }), "1", v1alpha1.ReasonNodeNeighbors)
	h.awaitGone(small.Name, &corev1.Pod{})
	h.WaitForPods("web", 2)
}

func TestATemplatesRaiseIsJudgedAgainstTheNodesThatItsPodsMayRunOn(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), busy(2, "1")
	d.Node = w.addToPool("1200m")
	w.addToPool("1200m")
	large := w.AddNode("4", "4Gi")
	d.Edit = func(d *appsv1.Deployment) {
		d.Spec.Template.Spec.NodeSelector = nil
		d.Spec.Template.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{
				MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "pool", Operator: corev1.NodeSelectorOpIn, Values: []string{w.Name}}},
			}},
		}}}
	}
	w.Deploy(d)
	w.policy("web", persistingEarly)
	w.start()
	w.awaitVerdictSaying(webRecord, v1alpha1.ReasonNodeAllocatable, "the largest node that it may run on has 1200m")
	w.awaitTemplate(v1alpha1.KindDeployment, "web", "1 1Gi")

	w.patch(large, &corev1.Node{}, fmt.Sprintf(`{"metadata":{"labels":{"pool":%q}}}`, w.Name))
	w.awaitTemplate(v1alpha1.KindDeployment, "web", "1500m 1Gi")
}

func TestThePDBGateAgreesWithTheEvictionAPIOnAnUnreadyPod(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(3)
	d.Containers[0].Usage = prom.Usage{}
	unready := w.Deploy(d)[0]
	w.Control(unready).SetReady(false)
	record := &v1alpha1.AttuneWorkload{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Name}, Spec: v1alpha1.AttuneWorkloadSpec{Policy: "web", Kind: v1alpha1.KindDeployment, Name: "web"},
	}
	for _, c := range []struct {
		minAvailable int
		policy       policyv1.UnhealthyPodEvictionPolicyType
		evicted      bool
	}{{2, policyv1.IfHealthyBudget, true}, {3, policyv1.IfHealthyBudget, false}, {3, policyv1.AlwaysAllow, true}} {
		w.Apply(fmt.Sprintf("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, "+
			"spec: {minAvailable: %d, unhealthyPodEvictionPolicy: %s, selector: {matchLabels: {app: web}}}}", c.minAvailable, c.policy))
		w.Eventually("the budget is counted", func() error {
			var pdb policyv1.PodDisruptionBudget
			w.Get("web", &pdb)
			return want([3]int64{pdb.Status.ObservedGeneration, int64(pdb.Status.CurrentHealthy), int64(pdb.Status.DisruptionsAllowed)}, [3]int64{pdb.Generation, 2, 0})
		})
		s, _ := (&gather.Gatherer{Reader: w.Sandbox.Client}).Snapshot(t.Context(), record, time.Now())
		w.must(want(len(s.Pods.Value), 3))
		for _, pod := range s.Pods.Value {
			dryRun := &policyv1.Eviction{DeleteOptions: &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}}
			err := w.Sandbox.Client.SubResource("eviction").Create(t.Context(), pod.Pod, dryRun)
			held := gate.New(s).Pod(gate.Propose(plan.Evict, plan.NewPod(pod), pod.SpecResources)).Has(v1alpha1.ReasonDisruptionBudget)
			if evicted := c.evicted && pod.Name == unready.Name; (err == nil) != evicted || held == evicted {
				t.Errorf("%+v, ready %t: the gate holds it: %t; the API server says %v", c, pod.Ready(), held, err)
			}
		}
	}
}
