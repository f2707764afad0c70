package decide_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const app = "app"

var epoch = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// world is a model of one workload in a cluster, with an executor for plans.
// The same behaviour is tested on a real API server in test/agent.
type world struct {
	objects

	t        testing.TB
	now      time.Time
	policy   *v1alpha1.AttunePolicy
	settings snapshot.Fact[*settings.Settings]
	record   *v1alpha1.AttuneWorkload
	template corev1.PodSpec
	batch    bool
	webhook  bool
	pods     []*modelPod
	created  int
	node     corev1.Node

	// cpu and memory are the steady usage.
	cpu, memory int64
	measurement v1alpha1.MeasurementState
	// throttled and breached answer every check.
	throttled size.Ratio
	breached  snapshot.Fact[bool]
	checked   map[string]snapshot.CheckResult
	failures  map[string]snapshot.Failure
	// tweak changes each snapshot, and refuse says which resizes fail.
	tweak  func(*snapshot.Snapshot)
	refuse func(pod string) *snapshot.Failure
	// crashAfter counts down the writes until the agent dies. Negative is never.
	crashAfter int
	// hurried skips the round trip through JSON, which costs more than deciding.
	hurried bool
	// check sees each resize before it is made.
	check func(action plan.PodAction)

	plan    plan.Plan
	writes  int
	resizes map[string]int
	events  []v1alpha1.Reason
}

// sized reads "cpu request/limit memory request/limit", as in "500m/1 1Gi".
func sized(text string) v1alpha1.Size {
	var s v1alpha1.Size
	for i, field := range strings.Fields(text) {
		r := size.Resources[i]
		request, limit, _ := strings.Cut(field+"/0", "/")
		limit, _, _ = strings.Cut(limit, "/")
		s = s.With(r, size.FromQuantity(r, resource.MustParse(request)), size.FromQuantity(r, resource.MustParse(limit)))
	}
	return s
}

// newWorld has usage that gives targets of 480m and 650Mi.
func newWorld(t testing.TB, replicas int, template, spec string) *world {
	t.Helper()
	w := &world{
		t: t, now: epoch, cpu: 400, memory: 500 * size.Mi, measurement: v1alpha1.MeasurementFresh, crashAfter: -1,
		breached: snapshot.Known(false),
		policy:   &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}},
		record: &v1alpha1.AttuneWorkload{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "deployment-web"},
			Spec:       v1alpha1.AttuneWorkloadSpec{Policy: "web", Kind: v1alpha1.KindDeployment, Name: "web"},
		},
		template: corev1.PodSpec{Containers: []corev1.Container{{Name: app, Resources: workload.Requirements(sized(template))}}},
		checked:  map[string]snapshot.CheckResult{}, failures: map[string]snapshot.Failure{}, resizes: map[string]int{},
	}
	w.node.Name = "node"
	w.node.Status.Allocatable = workload.Requirements(sized("1000 4000Gi")).Requests
	w.setPolicy(spec)
	for range replicas {
		w.addPod()
	}
	w.now = w.now.Add(2 * time.Hour)
	return w
}

func (w *world) setPolicy(spec string) {
	w.t.Helper()
	w.policy = w.policy.DeepCopy()
	w.policy.Spec = v1alpha1.AttunePolicySpec{}
	if err := yaml.UnmarshalStrict([]byte("{targetRef: {kind: Deployment, name: web}, "+spec+"}"), &w.policy.Spec); err != nil {
		w.t.Fatal(err)
	}
	w.policy.Generation++
	resolved, err := settings.Resolve(settings.Inputs{Policy: w.policy})
	if w.settings = (snapshot.Known(resolved)); err != nil {
		w.settings = snapshot.Unknown[*settings.Settings](err.Error())
	}
}

func (w *world) ask(prefix, value string) {
	w.policy = w.policy.DeepCopy()
	metav1.SetMetaDataAnnotation(&w.policy.ObjectMeta, prefix+w.record.Name, value)
}

func (w *world) evidence() *v1alpha1.Evidence {
	end := w.now.Truncate(5 * time.Minute)
	start := end.Add(-7 * 24 * time.Hour)
	flat := func(amount int64, r size.Resource) *v1alpha1.Usage {
		all := v1alpha1.Percentiles{P50: amount, P90: amount, P95: amount, P99: amount}
		usage := &v1alpha1.Usage{Points: 2017, Oldest: metav1.NewTime(start), Newest: metav1.NewTime(end), Window: all, BusiestHour: all, Peak: amount}
		for _, raise := range w.record.Status.State.Raises {
			if raise.Resource == r {
				usage.PointsSinceEdit = int64(end.Sub(raise.At.Time) / (5 * time.Minute))
			}
		}
		return usage
	}
	return &v1alpha1.Evidence{
		Query:      v1alpha1.Query{Backend: "prometheus", Start: metav1.NewTime(start), End: metav1.NewTime(end), StepSeconds: 300},
		Containers: []v1alpha1.ContainerEvidence{{Name: app, CPU: flat(w.cpu, size.CPU), Memory: flat(w.memory, size.Memory)}},
	}
}

func (w *world) snapshot() *snapshot.Snapshot {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}
	deployment.Spec.Template.Spec, deployment.Spec.Replicas = w.template, new(int32(max(1, len(w.pods))))
	owner, err := workload.From(deployment)
	if err != nil {
		w.t.Fatal(err)
	}
	owner.Batch = w.batch
	s := snapshot.Isolated()
	s.Now, s.Record, s.Cluster = w.now, w.record, workload.Cluster{Minor: 34, Resize: true}
	// addPod asks no webhook, so the model has one only where a test turns it on.
	s.Cluster.NoSizingWebhook = !w.webhook && (w.settings.Value == nil || !w.settings.Value.Update.InitialSizingAsked)
	s.Measured = &snapshot.Measured{Measurement: v1alpha1.Measurement{State: w.measurement}}
	s.Nodes = map[string]snapshot.Fact[snapshot.Node]{"node": snapshot.Known(snapshot.Node{Node: &w.node, Requested: snapshot.Known(snapshot.Amounts{})})}
	s.CheckResults, s.Failures, s.Workload = w.checked, w.failures, snapshot.Known(owner)
	w.showIn(s)
	s.Namespace.Value = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}
	s.Settings = w.settings
	s.SetPolicy(w.policy)
	if w.measurement != v1alpha1.MeasurementUnavailable {
		s.Measured.Evidence = w.evidence()
	}
	for _, pod := range w.pods {
		s.Pods.Value = append(s.Pods.Value, new(*pod.seen()))
	}
	if w.tweak != nil {
		w.tweak(s)
	}
	return s
}

// pass decides and executes once, and reports whether it wrote anything.
func (w *world) pass() bool {
	before := w.writes
	w.plan = decide.Decide(w.snapshot())
	if err := errors.Join(w.plan.Errors...); err != nil {
		w.t.Fatalf("%v\n%s", err, w.dump())
	}
	if w.differs(w.plan.Status) {
		if !w.write() {
			return true
		}
		w.store(w.plan.Status)
		for _, event := range w.plan.Events {
			w.events = append(w.events, event.Reason)
		}
	}
	if !w.writeHPA() {
		return true
	}
	for _, action := range w.plan.Pods {
		if !w.execute(action) {
			return true
		}
	}
	if !w.writeTemplate() {
		return true
	}
	for _, check := range w.plan.Checks {
		result := snapshot.CheckResult{Since: check.Since, Throttled: map[string]snapshot.Fact[size.Ratio]{}}
		for _, name := range check.Throttle {
			result.Throttled[name] = snapshot.Known(w.throttled)
		}
		if check.SLOs {
			result.Breached = map[string]snapshot.Fact[bool]{"latency": w.breached}
		}
		w.checked[check.Pod] = result
	}
	return w.writes > before || len(w.plan.Checks) > 0
}

// write reports whether the agent lives to make one more.
func (w *world) write() bool {
	if w.crashAfter--; w.crashAfter == -1 {
		clear(w.checked)
		clear(w.failures)
		return false
	}
	w.writes++
	return true
}

func (w *world) differs(status v1alpha1.AttuneWorkloadStatus) bool {
	if w.hurried && reflect.DeepEqual(&status, &w.record.Status) {
		return false
	}
	return !equality.Semantic.DeepEqual(&status, &w.record.Status)
}

func (w *world) store(status v1alpha1.AttuneWorkloadStatus) {
	if w.hurried {
		w.record = &v1alpha1.AttuneWorkload{ObjectMeta: w.record.ObjectMeta, Spec: w.record.Spec, Status: status}
		return
	}
	data, err := json.Marshal(status)
	if err != nil {
		w.t.Fatal(err)
	}
	record := *w.record
	record.Status = v1alpha1.AttuneWorkloadStatus{}
	if err := json.Unmarshal(data, &record.Status); err != nil {
		w.t.Fatal(err)
	}
	w.record = &record
}

func (w *world) execute(action plan.PodAction) (alive bool) {
	i := slices.IndexFunc(w.pods, func(pod *modelPod) bool { return pod.Name == action.Pod.Name })
	pod := w.pods[i]
	if !action.Metadata.Empty() {
		if !w.write() {
			return false
		}
		action.Metadata.ApplyTo(&pod.edit().ObjectMeta)
	}
	if action.Resize == nil && !action.Evict {
		return true
	}
	if !w.write() {
		return false
	}
	if w.refuse != nil {
		if failure := w.refuse(pod.Name); failure != nil {
			failure.Sizes, failure.RetryAt = action.Resize, w.now.Add(time.Minute)
			w.failures[pod.Name] = *failure
			return true
		}
	}
	delete(w.failures, pod.Name)
	if action.Evict {
		w.replace(i)
		return true
	}
	if w.check != nil {
		w.check(action)
	}
	shape.Apply(&pod.edit().Spec, action.Resize)
	pod.Generation++
	w.resizes[pod.Name]++
	return true
}

// settle lets the agent and the kubelet work until neither has more to do now.
func (w *world) settle() {
	w.t.Helper()
	for range 50 + 10*len(w.pods) {
		wrote := w.pass()
		if answered := w.kubelet(); !wrote && !answered {
			return
		}
	}
	w.t.Fatalf("the agent never stops writing:\n%s", w.dump())
}

// run lets time pass. It decides only when a plan asks to be woken and when
// new evidence comes, so a missing wake time fails a test.
func (w *world) run(d time.Duration) {
	w.t.Helper()
	end := w.now.Add(d)
	for w.settle(); w.now.Before(end); w.settle() {
		next := w.now.Truncate(time.Hour).Add(time.Hour)
		if wake := w.plan.Wake; !wake.IsZero() && wake.Before(next) {
			next = wake
		}
		if w.now = next; next.After(end) {
			w.now = end
			return
		}
	}
}

func (w *world) dump() string {
	status := w.record.Status
	status.Receipt, status.PastReceipts = nil, nil
	status.History = status.History[max(0, len(status.History)-4):]
	text, _ := json.Marshal(status)
	out := fmt.Appendf(nil, "now %s\n%s\n", w.now.Format(time.TimeOnly), text)
	for _, pod := range w.pods[:min(6, len(w.pods))] {
		seen := workload.NewPod(pod.Pod)
		out = fmt.Appendf(out, "%s asked %v actual %v restarts %d running %v\n    %s\n", pod.Name, seen.SpecResources[app], seen.StatusResources[app],
			seen.Restarts(app), seen.Running(app), slices.Sorted(maps.Values(pod.Annotations)))
	}
	return string(out)
}

// wantSizes takes one size for all pods, or one for each.
func (w *world) wantSizes(sizes ...string) {
	w.t.Helper()
	for i, pod := range w.pods {
		want := sized(sizes[min(i, len(sizes)-1)])
		if got := workload.NewPod(pod.Pod).StatusResources[app]; got != want {
			w.t.Fatalf("pod %s has %v, want %v\n%s", pod.Name, got, want, w.dump())
		}
	}
}

func (w *world) has(reason v1alpha1.Reason) bool {
	return slices.ContainsFunc(w.record.Status.Verdicts, func(v v1alpha1.VerdictSummary) bool { return v.Reason == reason })
}

func (w *world) wantVerdict(reason v1alpha1.Reason) {
	w.t.Helper()
	if !w.has(reason) {
		w.t.Fatalf("no verdict %s\n%s", reason, w.dump())
	}
}

// wantHistory takes rows as "cause result reason".
func (w *world) wantHistory(rows ...string) {
	w.t.Helper()
	var got []string
	for _, entry := range w.record.Status.History {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s", entry.Cause, entry.Result, entry.Reason)))
	}
	if !slices.Equal(got, rows) {
		w.t.Fatalf("history is %q, want %q\n%s", got, rows, w.dump())
	}
}

func (w *world) wantUntracked() {
	w.t.Helper()
	for _, pod := range w.pods {
		if pod.Labels[v1alpha1.LabelTracked] != "" {
			w.t.Fatalf("pod %s is still tracked\n%s", pod.Name, w.dump())
		}
	}
}

func (w *world) wantTemplate(want string) {
	w.t.Helper()
	if got := workload.SpecSizes(&w.template)[app]; got != sized(want) {
		w.t.Fatalf("the template has %v, want %s\n%s", got, want, w.dump())
	}
}

func (w *world) addPod() *modelPod {
	w.created++
	name := fmt.Sprintf("web-%03d", w.created)
	pod := &modelPod{w: w, Pod: &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(w.now), Generation: 1},
		Spec:       *w.template.DeepCopy(),
	}}
	if w.owned {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: "web-1", Controller: new(true)}}
	}
	if pod.Spec.NodeName = "node"; w.admit != nil {
		w.admit(&pod.Spec)
	}
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, ObservedGeneration: 1}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: app, Resources: pod.Spec.Containers[0].Resources.DeepCopy()}}
	pod.cgroup = workload.SpecSizes(&pod.Spec)[app].MemoryLimit
	pod.start()
	w.pods = append(w.pods, pod)
	return pod
}

func (w *world) replace(i int) *modelPod {
	w.pods = slices.Delete(w.pods, i, i+1)
	return w.addPod()
}

// edit changes the template, and replaces every pod.
func (w *world) edit(template string) {
	w.template = *w.template.DeepCopy()
	w.template.Containers[0].Resources = workload.Requirements(sized(template))
	w.rollOut()
}

func (w *world) rollOut() {
	for range len(w.pods) {
		w.replace(0)
	}
}
