package command

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// shop is a namespace for golden tests. Its records come from the agent's own
// Decide, so their receipts replay.
type shop struct {
	t       *testing.T
	objects []client.Object
}

// app is a Deployment with its usage.
type app struct {
	name, policy string
	replicas     int32
	sizes        v1alpha1.Sizes
	history      time.Duration
	// cpu gives millicores at a time. Memory is 500Mi.
	cpu func(time.Time) int64
}

func busyAtTwo(at time.Time) int64 {
	if at.Hour() == 14 {
		return 400
	}
	return 200
}

func sized(cpu, memoryMi int64) v1alpha1.Size {
	return v1alpha1.Size{CPURequest: v1alpha1.Millicores(cpu), MemoryRequest: v1alpha1.Bytes(memoryMi * size.Mi)}
}

func newShop(t *testing.T) *shop {
	t.Helper()
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node-1"}}
	node.Status.Allocatable = workload.Requirements(sized(64_000, 256*1024)).Requests
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
	s := &shop{t: t, objects: []client.Object{node, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}}}
	s.heartbeat(testNow)
	return s
}

func (s *shop) heartbeat(at time.Time) {
	agent := agentinfo.Agent{Info: agentinfo.Info{Version: "v1.0.0"}, Namespace: "attune-system", Lease: agentinfo.LeaseName, Heartbeat: at}
	s.objects = slices.DeleteFunc(s.objects, func(o client.Object) bool { return o.GetName() == agentinfo.LeaseName })
	s.objects = append(s.objects, agent.AsLease())
}

// find returns the shop's own object, to be edited.
func find[T client.Object](s *shop, name string) T {
	s.t.Helper()
	for _, object := range s.objects {
		if typed, ok := object.(T); ok && object.GetName() == name {
			return typed
		}
	}
	var none T
	s.t.Fatalf("the shop has no %T %s", none, name)
	return none
}

func (s *shop) record(name string) *v1alpha1.AttuneWorkloadStatus {
	return &find[*v1alpha1.AttuneWorkload](s, "deployment-"+name).Status
}

// policy adds one that selects the apps which name it.
func (s *shop) policy(name, spec string) *v1alpha1.AttunePolicy {
	s.t.Helper()
	policy := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}}
	policy.Spec.TargetRef = v1alpha1.TargetRef{Kind: v1alpha1.KindDeployment, Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"policy": name}}}
	if err := yaml.UnmarshalStrict([]byte(spec), &policy.Spec); err != nil {
		s.t.Fatal(err)
	}
	policy.Status.Type = cmp.Or(policy.Spec.UpdateStrategy.Type, v1alpha1.UpdateRecommend)
	policy.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1alpha1.ReadyMonitoring}}
	s.objects = append(s.objects, policy)
	return policy
}

func (s *shop) deploy(a app) {
	labels := map[string]string{"app": a.name, "policy": a.policy}
	meta := func(name string, owner client.Object, kind string) metav1.ObjectMeta {
		m := metav1.ObjectMeta{Namespace: "shop", Name: name, UID: types.UID(name), Labels: labels, CreationTimestamp: metav1.NewTime(testNow.Add(-a.history))}
		if owner != nil {
			m.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}
		}
		return m
	}
	spec, status := corev1.PodSpec{}, corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}}
	for _, name := range sortedNames(a.sizes) {
		resources := workload.Requirements(a.sizes[name])
		spec.Containers = append(spec.Containers, corev1.Container{Name: name, Resources: resources})
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: name, Ready: true, Resources: &resources, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}},
		})
	}
	deployment := &appsv1.Deployment{
		ObjectMeta: meta(a.name, nil, ""), Status: appsv1.DeploymentStatus{Replicas: a.replicas, UpdatedReplicas: a.replicas},
		Spec: appsv1.DeploymentSpec{Replicas: &a.replicas, Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: corev1.PodTemplateSpec{Spec: spec}},
	}
	set := &appsv1.ReplicaSet{ObjectMeta: meta(a.name+"-7d9f8c6b5", deployment, "Deployment")}
	s.objects = append(s.objects, deployment, set)
	spec.NodeName = "node-1"
	for i := range a.replicas {
		s.objects = append(s.objects, &corev1.Pod{ObjectMeta: meta(fmt.Sprintf("%s-x4k2%d", set.Name, i), set, "ReplicaSet"), Spec: spec, Status: status})
	}
	find[*v1alpha1.AttunePolicy](s, a.policy).Status.Workloads.Discovered++
}

func sortedNames(sizes v1alpha1.Sizes) (names []string) {
	for name := range sizes {
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// add deploys an app, and records what the agent makes of it from a state.
func (s *shop) add(a app, state v1alpha1.State) {
	s.t.Helper()
	a.replicas, a.history = cmp.Or(a.replicas, 3), cmp.Or(a.history, 7*24*time.Hour)
	if a.sizes == nil {
		a.sizes = v1alpha1.Sizes{"app": sized(2000, 1024)}
	}
	if a.cpu == nil {
		a.cpu = busyAtTwo
	}
	s.deploy(a)
	record := &v1alpha1.AttuneWorkload{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: workload.RecordName(v1alpha1.KindDeployment, a.name)},
		Spec:       v1alpha1.AttuneWorkloadSpec{Policy: a.policy, Kind: v1alpha1.KindDeployment, Name: a.name},
		Status:     v1alpha1.AttuneWorkloadStatus{State: state},
	}
	record.Status = s.decide(a, record, testNow).Status
	s.objects = append(s.objects, record)
}

// decide makes one of the agent's passes over an app.
func (s *shop) decide(a app, record *v1alpha1.AttuneWorkload, now time.Time) plan.Plan {
	s.t.Helper()
	gatherer := gather.Gatherer{
		Reader:  goldenCase{objects: s.objects}.cluster(s.t),
		Cluster: func() workload.Cluster { return workload.Cluster{Minor: 34, Resize: true} },
	}
	facts, _ := gatherer.Snapshot(s.t.Context(), record, now)
	if !facts.Settings.Known() {
		s.t.Fatal(facts.Settings.Why())
	}
	request := usage.Subject{Settings: facts.Settings.Value, Workload: facts.Workload.Value}.Request()
	measurement, evidence := usage.Assess(a.samples(request), request)
	facts.Measured = &snapshot.Measured{Measurement: measurement, Evidence: evidence}
	return decide.Decide(facts)
}

func (a app) samples(request usage.Request) usage.Samples {
	selector := fmt.Sprintf(`{namespace="shop",pod=~"%s-[a-z0-9]{6,10}-[a-z0-9]{5}",container!="",container!="POD"}`, a.name)
	samples := usage.Samples{Range: usage.Window(testNow, request.History, request.Step), Query: v1alpha1.Query{
		Backend: "prometheus", Address: "http://prometheus.monitoring:9090",
		CPU:    "max by (container) (rate(container_cpu_usage_seconds_total" + selector + "[5m]))",
		Memory: "max by (container) (max_over_time(container_memory_working_set_bytes" + selector + "[5m]))",
	}}
	held := usage.Window(testNow, a.history, request.Step)
	for _, name := range sortedNames(a.sizes) {
		cpu := usage.Series{SeriesID: usage.SeriesID{Container: name, Signal: usage.CPU}, First: held.First}
		for tick := held.First; tick <= held.Last; tick++ {
			cpu.Values = append(cpu.Values, a.cpu(held.Time(tick)))
		}
		samples.Series = append(samples.Series, cpu, usage.Series{
			SeriesID: usage.SeriesID{Container: name, Signal: usage.Memory}, First: held.First, Values: slices.Repeat([]int64{500 * size.Mi}, held.Len()),
		})
	}
	return samples
}

func ago(d time.Duration) *metav1.Time { return new(metav1.NewTime(testNow.Add(-d))) }

// busyShop has a workload in each everyday state.
func busyShop(t *testing.T) *shop {
	t.Helper()
	s := newShop(t)
	s.policy("checkout", `{updateStrategy: {type: Auto}}`)
	s.policy("web", `{metricsSource: {historyWindow: 14d}, memory: {allowDecrease: true}}`)
	before, after := v1alpha1.Sizes{"app": sized(4000, 1024)}, v1alpha1.Sizes{"app": sized(2000, 1024)}
	s.add(app{name: "checkout", policy: "checkout"}, v1alpha1.State{
		LastID: 2, LastChangeAt: ago(18 * time.Minute), Accepted: &v1alpha1.Accepted{Change: 2, Sizes: after, Previous: before},
	})
	checkout := s.record("checkout")
	checkout.History = []v1alpha1.HistoryEntry{{
		ID: 1, At: *ago(50 * time.Hour), EndedAt: ago(49 * time.Hour), Cause: v1alpha1.CauseRecommendation, Method: v1alpha1.MethodInPlace,
		From: before, To: v1alpha1.Sizes{"app": sized(2000, 717)}, Pods: 2, Result: v1alpha1.ResultReverted, Reason: "oomkill",
	}, {
		ID: 2, At: *ago(23 * time.Minute), EndedAt: ago(18 * time.Minute), Cause: v1alpha1.CauseRecommendation, Method: v1alpha1.MethodInPlace,
		From: before, To: after, Pods: 3, Result: v1alpha1.ResultSuccess,
	}}
	earlier := newShop(t)
	earlier.policy("checkout", `{}`)
	earlier.add(app{name: "checkout", policy: "checkout", sizes: before}, v1alpha1.State{})
	checkout.PastReceipts = []v1alpha1.PastReceipt{{Change: 2, Receipt: *earlier.record("checkout").Receipt}}

	limited := sized(250, 2048)
	limited.CPULimit, limited.MemoryLimit = 500, v1alpha1.Bytes(2*size.Gi)
	s.add(app{name: "frontend", policy: "web", history: 48 * time.Hour, sizes: v1alpha1.Sizes{"app": limited, "istio-proxy": sized(100, 128)}}, v1alpha1.State{})
	s.add(app{name: "search", policy: "web", replicas: 2, cpu: func(at time.Time) int64 {
		if ago := testNow.Sub(at); ago >= 24*time.Hour && ago < 24*time.Hour+20*time.Minute {
			return 2000
		}
		return 100
	}}, v1alpha1.State{})
	s.add(app{name: "new", policy: "web", replicas: 1, history: time.Hour}, v1alpha1.State{})
	return s
}
