package agent_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

// tally sums, from every version of every pod, how far its container's requests were from
// those that it was created with. It reads nothing that the agent writes.
type tally struct {
	w *world

	mu       sync.Mutex
	pods     map[types.UID]*talliedPod
	versions int
	at       time.Time
	// freed and added hold core-hours and GiB-hours, by app.
	freed, added map[string][2]float64
}

type talliedPod struct {
	app, version string
	// first and less hold millicores and bytes.
	first, less [2]int64
}

func startTally(w *world) *tally {
	y := &tally{w: w, pods: map[types.UID]*talliedPod{}, freed: map[string][2]float64{}, added: map[string][2]float64{}}
	// With no version, the watch would wait for the cache to catch up with other kinds' writes.
	events, err := w.Sandbox.Client.Watch(w.t.Context(), &corev1.PodList{}, client.InNamespace(w.Name), &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	w.must(err)
	go func() {
		for event := range events.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok {
				y.see(pod, event.Type == watch.Deleted)
			}
		}
	}()
	return y
}

func (y *tally) see(pod *corev1.Pod, deleted bool) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.settle()
	y.versions++
	amounts := func(requests corev1.ResourceList) [2]int64 {
		return [2]int64{requests.Cpu().MilliValue(), requests.Memory().Value()}
	}
	if y.pods[pod.UID] == nil {
		y.pods[pod.UID] = &talliedPod{app: pod.Labels["app"], first: amounts(pod.Spec.Containers[0].Resources.Requests)}
	}
	p := y.pods[pod.UID]
	p.version = pod.ResourceVersion
	if p.less = [2]int64{}; !deleted && pod.Status.Phase == corev1.PodRunning {
		has := amounts(pod.Status.ContainerStatuses[0].Resources.Requests)
		p.less = [2]int64{p.first[0] - has[0], p.first[1] - has[1]}
	}
}

func (y *tally) settle() {
	now := y.w.clock.Now()
	for _, p := range y.pods {
		freed, added := y.freed[p.app], y.added[p.app]
		for i, unit := range []float64{1000, 1 << 30} {
			freed[i] += float64(max(p.less[i], 0)) / unit * now.Sub(y.at).Hours()
			added[i] += float64(max(-p.less[i], 0)) / unit * now.Sub(y.at).Hours()
		}
		y.freed[p.app], y.added[p.app] = freed, added
	}
	y.at = now
}

// atRest wants each pod seen, and running with the requests of its spec.
func (y *tally) atRest(pods []corev1.Pod) error {
	y.mu.Lock()
	defer y.mu.Unlock()
	for _, pod := range pods {
		if seen := y.pods[pod.UID]; seen == nil || seen.version != pod.ResourceVersion || pod.DeletionTimestamp != nil || pod.Status.Phase != corev1.PodRunning ||
			!equality.Semantic.DeepEqual(pod.Spec.Containers[0].Resources.Requests, pod.Status.ContainerStatuses[0].Resources.Requests) {
			return fmt.Errorf("pod %s is not at rest", pod.Name)
		}
	}
	return nil
}

func (y *tally) rate() (net [2]int64) {
	y.mu.Lock()
	defer y.mu.Unlock()
	for _, p := range y.pods {
		net[0], net[1] = net[0]+p.less[0], net[1]+p.less[1]
	}
	return net
}

// check wants each of a report's six figures within 1% of the apps' sum.
func (y *tally) check(what string, got *explain.Realized, apps ...string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.settle()
	for direction, side := range map[string]struct {
		got  explain.RealizedAmount
		want map[string][2]float64
	}{"freed": {got.Freed, y.freed}, "added": {got.Added, y.added}} {
		var cores, gibibytes float64
		for _, app := range apps {
			cores, gibibytes = cores+side.want[app][0], gibibytes+side.want[app][1]
		}
		for unit, pair := range map[string][2]float64{
			"core-hours": {side.got.CPUCoreHours, cores}, "GiB-hours": {side.got.MemoryGiBHours, gibibytes},
			"dollars": {float64(side.got.Micros) / 1e6, 0.031*cores + 0.004*gibibytes},
		} {
			if math.Abs(pair[0]-pair[1]) > pair[1]/100 {
				y.w.t.Errorf("%s %s %.3f %s, and its pods %.3f", what, direction, pair[0], unit, pair[1])
			} else if pair[1] > 0 {
				y.w.t.Logf("%s %s %.3f %s, %+.3f%% from its pods", what, direction, pair[0], unit, 100*(pair[0]/pair[1]-1))
			}
		}
	}
}

// month is a world whose clock starts 31 days ago.
type month struct {
	*world

	tally *tally
	began time.Time
	kill  func()
	// resizing is shared by the agent's resizes.
	resizing sync.RWMutex
}

// revive starts an agent whose kill lets no last write through.
func (m *month) revive() {
	var dead atomic.Bool
	config := rest.CopyConfig(m.identity.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if dead.Load() {
				return nil, context.Canceled
			}
			if strings.HasSuffix(request.URL.Path, "/resize") {
				m.resizing.RLock()
				defer m.resizing.RUnlock()
			}
			return next.RoundTrip(request)
		})
	})
	m.stop = m.launch(config, func(err error) { m.t.Errorf("the agent ended: %v", err) })
	m.kill = func() { dead.Store(true); m.stop() }
	m.Eventually("the agent has seen its workloads", func() error { return m.atLeast(3, "attune_reconcile_duration_seconds", "controller=apply") })
}

// until goes on to a day, in jumps of 20 hours.
func (m *month) until(day float64) {
	m.t.Helper()
	for end := m.began.Add(time.Duration(day * float64(24*time.Hour))); m.clock.Now().Before(end); {
		m.passUntil(2*time.Minute, "the agent and the tally have seen the pods as they are", func() error { return m.jump(min(end.Sub(m.clock.Now()), 20*time.Hour)) })
	}
}

// jump moves the clock only while no resize is under way, since it would make hours of the
// moment between the agent's sight of one and the tally's.
func (m *month) jump(by time.Duration) error {
	m.resizing.Lock()
	defer m.resizing.Unlock()
	var pods corev1.PodList
	m.must(m.Sandbox.Client.List(m.t.Context(), &pods, client.InNamespace(m.Name)))
	if err := errors.Join(m.tally.atRest(pods.Items), want(m.storedRate(), m.tally.rate())); err != nil {
		return err
	}
	m.advance(max(by, 0))
	return nil
}

func (m *month) scale(app string, replicas int) {
	m.patchDeployment(app, fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas))
	m.WaitForPods(app, replicas)
}

func (m *month) patchDeployment(app, patch string) {
	m.t.Helper()
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: m.Name, Name: app}}
	m.must(m.Sandbox.Client.Patch(m.t.Context(), deployment, client.RawPatch(types.StrategicMergePatchType, []byte(patch))))
	m.Eventually("the rollout has ended", func() error {
		m.Get(app, deployment)
		s := deployment.Status
		return want(s.ObservedGeneration == deployment.Generation && s.UpdatedReplicas == s.Replicas && s.AvailableReplicas == *deployment.Spec.Replicas, true)
	})
}

// lowered lets time pass until no pod of an app has the CPU that it was created with.
func (m *month) lowered(app, created string) {
	m.t.Helper()
	m.passUntil(10*time.Minute, "the pods of "+app+" are resized", func() error {
		return want(slices.ContainsFunc(m.Pods(app), func(pod *corev1.Pod) bool {
			return len(pod.Status.ContainerStatuses) == 0 || pod.Status.ContainerStatuses[0].Resources.Requests.Cpu().String() == created
		}), false)
	})
}

func TestOverAMonthTheLedgerIsWithinOnePercentOfEveryVersionOfEveryPod(t *testing.T) {
	t.Parallel()
	m := &month{world: newWorld(t), began: time.Now().Add(-31 * 24 * time.Hour)}
	m.clock.SetTime(m.began)
	m.tally = startTally(m.world)
	m.kubectl("label", "namespace", m.Name, "team=platform")
	node := m.AddNode("64", "64Gi")
	for app, cpu := range map[string]string{"web": "2", "api": "200m", "legacy": "1"} {
		d := web(3)
		d.Name, d.Node, d.Containers[0].CPU = app, node, cpu
		usage := d.Containers[0]
		usage.Usage.From, d.Containers[0].Usage = m.began.Add(-8*24*time.Hour), sandbox.Container{}.Usage
		d.Edit = func(d *appsv1.Deployment) {
			if app != "api" {
				d.Labels["team"] = "shop"
			}
		}
		m.AddUsage(m.Deploy(d)[:1], usage)
		m.policy(app, "updateStrategy: {type: Auto, manualRaiseHold: 0s}", fmt.Sprintf("memory: {allowDecrease: %t}", app != "api"))
	}
	m.revive()
	m.lowered("web", "2")
	m.lowered("api", "200m")
	m.lowered("legacy", "1")

	m.until(3)
	m.scale("web", 6)
	m.lowered("web", "2")
	m.until(6.2)
	m.patchDeployment("web", `{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"example.com/app:2"}]}}}}`)
	m.lowered("web", "2")
	m.until(8)

	// The agent dies with a change that it has not stored, and there is another while it is down.
	m.scale("web", 5)
	m.kill()
	m.advance(2 * time.Hour)
	m.scale("web", 4)
	m.advance(4 * time.Hour)
	m.revive()
	m.until(11)

	m.Control(m.Pods("legacy")[0]).Kill("app", kubelet.OOMKilled)
	m.passUntil(time.Minute, "the memory is back", func() error {
		return want(m.Pods("legacy")[2].Status.ContainerStatuses[0].Resources.Requests.Memory().String(), "1Gi")
	})
	m.until(14.7)
	m.must(m.Sandbox.Client.Delete(t.Context(), &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: m.Name, Name: "legacy"}}))
	m.WaitForPods("legacy", 0)
	m.until(17)
	m.patchDeployment("web", `{"spec":{"template":{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"3"}}}]}}}}`)
	m.lowered("web", "3")
	m.until(20)
	m.kill()
	m.advance(30 * time.Hour)
	m.revive()
	m.until(23)
	m.scale("api", 5)
	m.lowered("api", "200m")
	m.orphan()
	m.until(27.4)
	m.scale("web", 2)
	m.until(30.5)
	m.advance(time.Until(m.clock.Now()).Abs() - 50*time.Minute)
	m.passUntil(10*time.Second, "the heartbeat is stored", func() error { return want(m.book().Stale(time.Now().Add(30*time.Minute)), false) })
	m.stop()
	m.clock.SetTime(time.Now())

	report := m.realized("-n", m.Name, "--by=label:team")
	m.tally.check("the namespace", report.Total.Realized, "web", "api", "legacy")
	m.must(want(len(report.Groups), 2))
	for _, group := range report.Groups {
		m.tally.check("team "+group.Name, group.Realized, map[string][]string{"shop": {"web", "legacy"}, "platform": {"api"}}[group.Name]...)
	}
	m.tally.check("the deleted workload", m.realized("-n", m.Name, "deploy/legacy").Total.Realized, "legacy")
	if total := report.Total.Realized; total.Freed.CPUCoreHours < 3000 || total.Added.CPUCoreHours < 50 || total.Freed.MemoryGiBHours < 300 {
		t.Errorf("the month was too quiet to prove anything: %+v", total.RealizedAmounts)
	}
	m.must(errors.Join(want(len(report.Period.Gaps), 2), want(report.Total.Realized.Estimated, true)))
	if said := m.plugin("savings", "--since=40d"); !strings.Contains(said, "estimated") {
		t.Errorf("the report does not say that the agent was down:\n%s", said)
	}
	m.explains("deploy/web", "Realized:")
	t.Logf("%d versions of %d pods", m.tally.versions, len(m.tally.pods))
}
