package agent_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

func (w *world) writesTo(path string) int {
	return len(slices.DeleteFunc(w.api.attempts(), func(attempt write) bool { return attempt.resource != path }))
}

// countResizes leaves out conflicts: a resize that the kubelet's status overtakes
// is rightly sent again. Call it before start, and after any fault is set.
func (w *world) countResizes() *atomic.Int32 {
	count, answer := &atomic.Int32{}, w.api.fault
	if answer == nil {
		answer = func(_ write, send func() (*http.Response, error)) (*http.Response, error) { return send() }
	}
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		response, err := answer(attempt, send)
		if attempt.resource == "pods/resize" && (err != nil || response.StatusCode != http.StatusConflict) {
			count.Add(1)
		}
		return response, err
	})
	return count
}

// forbidResizes answers in the API server's place with a 403.
func (w *world) forbidResizes(message string, causes ...metav1.StatusCause) {
	body, err := json.Marshal(metav1.Status{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: http.StatusForbidden,
		Reason: metav1.StatusReasonForbidden, Message: message, Details: &metav1.StatusDetails{Causes: causes},
	})
	w.must(err)
	w.api.inject(func(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
		if attempt.resource != "pods/resize" {
			return send()
		}
		header := http.Header{"Content-Type": {"application/json"}}
		return &http.Response{StatusCode: http.StatusForbidden, Header: header, Body: io.NopCloser(bytes.NewReader(body))}, nil
	})
}

func TestADeferredResizeIsShownAsPendingAndCompletesWhenRoomAppears(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	node := w.AddNode("1", "4Gi")
	pod := w.Control(w.Deploy(growing(1, node))[0])
	// A neighbour takes the room between the resize and the kubelet's look at it.
	pod.SetPaused(true)
	resizes := w.countResizes()
	w.policy("web", auto)
	w.start()
	w.Eventually("the resize is sent", func() error { return want(w.Pods("web")[0].Generation, 2) })
	w.Deploy(sandbox.Deployment{Name: "neighbour", Node: node, Containers: []sandbox.Container{{CPU: "790m"}}})
	pod.SetPaused(false)

	s := w.awaitRecord(webRecord, "the pod is deferred", func(s *status) bool { return s.Pods.Deferred == 1 })
	if c := s.Containers[0]; c.Current.CPURequest != 200 || c.Pending == nil || c.Pending.CPURequest != 240 || len(s.History) > 0 {
		t.Errorf("got %+v and the history %+v, want 200m with 240m pending", c, s.History)
	}
	w.explains("web", "ResizeDeferred", node)
	w.awaitCondition("web", v1alpha1.ConditionResizeBlocked, string(v1alpha1.ReasonResizeDeferred))
	w.awaitMetric(1, "attune_pods_deferred")
	w.Eventually("its age is sampled", func() error { return w.atLeast(1, "attune_deferred_age_seconds", "policy=web") })
	w.patch("neighbour", &appsv1.Deployment{}, `{"spec":{"replicas":0}}`)
	w.awaitSize("web", "240m", "1Gi")
	w.observe(webRecord, 1)
	w.must(want(resizes.Load(), 1))
}

func TestAnImpossibleSizeIsWithdrawnAndNotSentAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		strategy string
		refuse   func(*world, *corev1.Pod)
		resizes  int32
	}{
		"the static CPU manager": {"updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate}", func(w *world, pod *corev1.Pod) {
			w.Control(pod).RefuseResizes("Resize is infeasible for Guaranteed Pods alongside CPU Manager static policy")
		}, 4},
		"a 403 for capacity": {auto, func(w *world, _ *corev1.Pod) {
			w.forbidResizes("node didn't have enough allocatable resources", metav1.StatusCause{Type: "NodeCapacity"})
		}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			for _, pod := range w.Deploy(growing(2, "")) {
				c.refuse(w, pod)
			}
			resizes := w.countResizes()
			w.policy("web", c.strategy)
			w.start()
			s := w.awaitRecord(webRecord, "the change has ended", func(s *status) bool { return s.Pods.Infeasible == 2 && s.State.Open == nil })
			w.must(want(s.History[0].Reason, "infeasible"))
			w.awaitSize("web", "200m", "1Gi")

			w.advance(61 * time.Minute)
			w.awaitRecord(webRecord, "the cooldown is over", func(s *status) bool {
				return len(s.Verdicts) == 1 && s.Verdicts[0].Reason == v1alpha1.ReasonInfeasibleBlocked
			})
			w.awaitEvents(v1alpha1.ReasonInfeasibleBlocked)
			w.awaitMetric(2, "attune_pods_infeasible")
			w.Eventually("the skip is counted", func() error { return w.atLeast(1, "attune_infeasible_skipped_total") })
			w.must(want(resizes.Load(), c.resizes))
			w.must(want(w.writesTo("pods/eviction"), 0))
		})
	}
}

func TestADecreaseThatTheKubeletCannotApplyGoesAheadOnceItCan(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Containers[0].CPU, d.Containers[0].MemoryLimit = "240m", "1Gi"
	pod := w.Control(w.Deploy(d)[0])
	pod.SetMemoryUsage("app", 900*prom.Mi)
	w.policy("web", auto, "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}")
	w.start()
	if !sandbox.Supports(sandbox.LowerMemoryLimits) {
		// The API server would refuse the limit, and the request stays equal to it.
		w.awaitRecord(webRecord, "the version holds the limit", func(s *status) bool {
			return recommends(s) && len(s.Containers[0].Adjustments) > 0 && s.Containers[0].Adjustments[0].Reason == v1alpha1.ReasonMemoryLimitPlatform
		})
		w.must(want(w.writesTo("pods/resize"), 0))
		return
	}
	w.awaitVerdict(webRecord, v1alpha1.ReasonResizeStuck)
	pod.SetMemoryUsage("app", 500*prom.Mi)
	w.observe(webRecord, 1)
	w.must(want(pod.EnforcedMemoryLimit("app"), 717*prom.Mi))
}

// addToPool adds a node for the pods that select the label pool=NAMESPACE.
func (w *world) addToPool(cpu string) (node string) {
	w.t.Helper()
	node = w.AddNode(cpu, "4Gi")
	w.patch(node, &corev1.Node{}, fmt.Sprintf(`{"metadata":{"labels":{"pool":%q}}}`, w.Name))
	return node
}

func TestPodsThatOutgrowTheirNodesAreReplacedOnALargerOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addToPool("220m")
	p := partsOf("db", w.addToPool("220m"))
	p.template.Spec.NodeSelector = map[string]string{"pool": w.Name}
	p.template.Spec.Containers[0].Resources = growing(1, "").Containers[0].Resources()
	set := p.statefulSet(2)
	set.Spec.UpdateStrategy.Type = appsv1.OnDeleteStatefulSetStrategyType
	w.Create(set)
	w.use("db", 2)
	w.addToPool("1")
	w.policyFor("db", "{kind: StatefulSet, name: db}", "updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate}")
	w.start()
	if v := w.awaitVerdict("statefulset-db", v1alpha1.ReasonEvictionBlocked); !strings.Contains(v.Fix, "pod template") {
		t.Errorf("got %+v", v)
	}

	w.Get("db", set)
	edited := set.DeepCopy()
	edited.Spec.Template.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("240m")
	w.must(w.Sandbox.Client.Patch(t.Context(), edited, client.MergeFrom(set)))
	w.awaitCPU("db", "240m 240m")
	w.awaitRecord("statefulset-db", "both evictions are listed", func(s *status) bool {
		return len(s.History) == 2 && s.History[1].Result == v1alpha1.ResultEvicted
	})
	w.must(want([2]int{w.writesTo("pods/eviction"), w.writesTo("pods/resize")}, [2]int{2, 0}))
}

func TestAnEvictionHonoursThePDBAndIsMadeOnlyOnceInVain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addToPool("220m")
	d := growing(2, w.addToPool("220m"))
	// It shows that the pool has larger nodes, and takes no pod.
	w.patch(w.addToPool("1"), &corev1.Node{}, `{"spec":{"unschedulable":true,"taints":[{"key":"node.kubernetes.io/unschedulable","effect":"NoSchedule"}]}}`)
	d.Edit = func(deployment *appsv1.Deployment) {
		deployment.Spec.Template.Spec.NodeSelector = map[string]string{"pool": w.Name}
	}
	pods := w.Deploy(d)
	w.patch(pods[0].Name, pods[0], `{"metadata":{"annotations":{"karpenter.sh/do-not-disrupt":"true"}}}`)
	w.pdb(2)
	w.policy("web", "updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate}")
	// The webhook is installed, and the API server never calls it.
	h := withWebhooks(w)
	h.silenceSizing()
	for _, reason := range []v1alpha1.Reason{v1alpha1.ReasonNodeAllocatable, v1alpha1.ReasonDoNotDisrupt, v1alpha1.ReasonDisruptionBudget} {
		w.awaitVerdict(webRecord, reason)
	}
	w.must(want(w.writesTo("pods/eviction"), 0))

	// The replacement has the old size.
	w.pdb(1)
	if v := w.awaitVerdict(webRecord, v1alpha1.ReasonEvictionBlocked); !strings.Contains(v.Message, pods[1].Name+" was evicted") {
		t.Errorf("got %+v", v)
	}
	w.awaitEvents(v1alpha1.ReasonEvicted)
	w.awaitMetric(1, "attune_eviction_total", "result=success")
	w.awaitGone(pods[1].Name, &corev1.Pod{})
	w.Get(pods[0].Name, &corev1.Pod{})
	w.must(want(w.writesTo("pods/eviction"), 1))
}
