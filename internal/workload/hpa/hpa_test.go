package hpa_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

var podCPU = v1alpha1.HPAMetric{HPA: "web", Resource: size.CPU}

func TestATargetScalesWithTheRequest(t *testing.T) {
	type bounds = settings.PercentBounds
	for name, c := range map[string]struct {
		request, limit int64
		bounds         bounds
		want           int32
		clamp          hpa.Clamp
	}{
		"a smaller request":          {300, 2000, bounds{}, 100, hpa.Unclamped},
		"above 100%":                 {100, 0, bounds{}, 300, hpa.Unclamped},
		"rounded down":               {700, 0, bounds{}, 42, hpa.Unclamped},
		"never zero":                 {64000, 0, bounds{}, 1, hpa.Unclamped},
		"room under the limit":       {100, 150, bounds{}, 120, hpa.AtLimit},
		"a maximum":                  {300, 0, bounds{Max: 90}, 90, hpa.AtMax},
		"a minimum":                  {1000, 0, bounds{Min: 50}, 50, hpa.AtMin},
		"the limit beats a minimum":  {400, 400, bounds{Min: 120}, 80, hpa.AtLimit},
		"the original beats a bound": {500, 0, bounds{Min: 70}, 60, hpa.Unclamped},
	} {
		got, clamp := hpa.Base{Percent: 60, Request: 500}.Retune(hpa.Share{Request: c.request, Limit: c.limit}, c.bounds)
		if got != c.want || clamp != c.clamp {
			t.Errorf("%s: got %d%% and clamp %d, want %d%% and %d", name, got, clamp, c.want, c.clamp)
		}
	}
}

func cpu(request, limit v1alpha1.Millicores) v1alpha1.Size {
	return v1alpha1.Size{CPURequest: request, CPULimit: limit}
}

func TestTheShareIsWhatTheHPADividesBy(t *testing.T) {
	pod := func(sizes v1alpha1.Sizes) hpa.Pod { return hpa.Pod{Spec: &corev1.PodSpec{}, Sizes: sizes} }
	both := pod(v1alpha1.Sizes{"app": cpu(400, 1000), "proxy": cpu(100, 200)})
	podLevel := both
	podLevel.Spec = &corev1.PodSpec{Resources: new(workload.Requirements(cpu(800, 1100)))}
	zero := pod(v1alpha1.Sizes{"app": cpu(400, 0), "proxy": {}})
	zero.Spec.Containers = []corev1.Container{{Name: "proxy", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{size.CPU: {}}}}}
	// The init container asks for more than the others together, and the last one for nothing.
	byMemory := pod(v1alpha1.Sizes{"app": cpu(400, 0), "proxy": {}})
	byMemory.Spec = &corev1.PodSpec{
		Resources: new(workload.Requirements(v1alpha1.Size{MemoryRequest: 1 << 30})), Overhead: workload.Requirements(cpu(50, 0)).Requests,
		InitContainers: []corev1.Container{{Name: "init", Resources: workload.Requirements(cpu(700, 0))}},
		Containers:     []corev1.Container{{Name: "app"}, {Name: "proxy"}},
	}
	starting := func(request v1alpha1.Millicores) hpa.Pod {
		return hpa.Pod{Spec: &corev1.PodSpec{}, Sizes: v1alpha1.Sizes{"app": cpu(request, 0)}, Unready: true}
	}
	for name, c := range map[string]struct {
		container      string
		minor          int
		pods           []hpa.Pod
		request, limit int64
	}{
		"the sum of the containers":      {"", 34, []hpa.Pod{both}, 500, 1200},
		"one container":                  {"proxy", 34, []hpa.Pod{both}, 100, 200},
		"the mean of the pods":           {"", 34, []hpa.Pod{both, pod(v1alpha1.Sizes{"app": cpu(300, 0)})}, 400, 0},
		"a pod-level request":            {"", 34, []hpa.Pod{podLevel}, 800, 1100},
		"which 1.33 passes over":         {"", 33, []hpa.Pod{podLevel}, 500, 1100},
		"as does a container's metric":   {"app", 34, []hpa.Pod{podLevel}, 400, 1000},
		"a container with no request":    {"", 34, []hpa.Pod{pod(v1alpha1.Sizes{"app": cpu(400, 0), "proxy": {}})}, 0, 0},
		"a container that is not there":  {"typo", 34, []hpa.Pod{both}, 0, 0},
		"a request of 0":                 {"", 34, []hpa.Pod{zero}, 400, 0},
		"and nothing else":               {"proxy", 34, []hpa.Pod{zero}, 0, 0},
		"a pod-level request for memory": {"", 34, []hpa.Pod{byMemory}, 750, 0},
		"a larger pod that is starting":  {"", 34, []hpa.Pod{both, starting(900)}, 700, 0},
		"a smaller pod that is starting": {"", 34, []hpa.Pod{both, starting(100)}, 500, 0},
		"no pods":                        {"", 34, nil, 0, 0},
	} {
		metric := v1alpha1.HPAMetric{Container: c.container, Resource: size.CPU}
		share, ok := hpa.ShareOf(metric, c.pods, workload.Cluster{Minor: c.minor})
		if share.Request != c.request || share.Limit != c.limit || ok != (c.request > 0) {
			t.Errorf("%s: got %+v, %t; want %d of %d", name, share, ok, c.request, c.limit)
		}
	}
}

func autoscaler(t *testing.T, annotations map[string]string) *hpa.Autoscaler {
	t.Helper()
	h := &hpa.Autoscaler{}
	if err := yaml.UnmarshalStrict([]byte(`
metadata: {name: web}
spec:
  metrics:
  - resource: {name: cpu, target: {type: Utilization, averageUtilization: 60}}
  - resource: {name: memory, target: {type: Utilization, averageUtilization: 70}}
  - containerResource: {name: cpu, container: proxy, target: {type: Utilization, averageUtilization: 50}}
  - containerResource: {name: memory, container: app, target: {type: Utilization, averageUtilization: 80}}
  - containerResource: {name: memory, container: proxy, target: {type: Utilization, averageUtilization: 90}}
  - containerResource: {name: cpu, container: app, target: {type: AverageValue, averageValue: 300m}}
  - external: {metric: {name: queue}, target: {type: Value, value: "5"}}
`), h); err != nil {
		t.Fatal(err)
	}
	h.Annotations = annotations
	return h
}

// Each step reads its base back from the annotations, as a restarted agent would.
func TestTheUsageAtWhichAnHPAScalesSurvivesAnyNumberOfResizes(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 5))
		h := autoscaler(t, map[string]string{"team": "shop"})
		original, usage := h.DeepCopy(), map[v1alpha1.HPAMetric]int64{}
		for step := range 1 + random.IntN(60) {
			pods := randomPods(random)
			for _, target := range hpa.Targets(h) {
				share, _ := hpa.ShareOf(target.HPAMetric, pods, workload.Cluster{})
				base, stored, err := hpa.ReadBase(h, target)
				if err != nil || stored == (step == 0) {
					t.Fatalf("seed %d, step %d: stored is %t: %v", seed, step, stored, err)
				}
				if !stored {
					base, usage[target.HPAMetric] = hpa.NewBase(target.Percent, share), int64(target.Percent)*share.Request
				}
				target.Percent, _ = base.Retune(share, settings.PercentBounds{})
				hpa.Tune(h, target, base)
			}
			for _, target := range hpa.Targets(h) {
				share, _ := hpa.ShareOf(target.HPAMetric, pods, workload.Cluster{})
				if short := usage[target.HPAMetric] - int64(target.Percent)*share.Request; short < 0 || short >= share.Request {
					t.Fatalf("seed %d, step %d: %+v of %d is not the whole percent just under %d", seed, step, target, share.Request, usage[target.HPAMetric]/100)
				}
			}
		}
		if restored := hpa.Restored(h); len(usage) != 5 || !equality.Semantic.DeepEqual(restored, original) {
			t.Fatalf("seed %d: %d targets were tuned, and restoring gave %+v", seed, len(usage), restored)
		}
	}
}

func randomPods(random *rand.Rand) []hpa.Pod {
	pods := make([]hpa.Pod, 1+random.IntN(4))
	for i := range pods {
		pods[i] = hpa.Pod{Spec: &corev1.PodSpec{}, Sizes: v1alpha1.Sizes{}}
		for _, name := range []string{"app", "proxy"} {
			pods[i].Sizes[name] = v1alpha1.Size{}.With(size.CPU, 100+random.Int64N(4000), 0).With(size.Memory, (128+random.Int64N(4000))*size.Mi, 0)
		}
	}
	return pods
}

func TestABaseIsReadAsPeopleTypeIt(t *testing.T) {
	for _, c := range []struct {
		percent, request string
		want             int64
		problem          string
	}{
		{"60", "500m", 500, ""},
		{" 60% ", "0.5\n", 500, ""},
		{"60", "", 0, ""},
		{"sixty", "500m", 0, `attune.io/original-target-cpu has "sixty"`},
		{"-60", "500m", 0, "a percent such as 60"},
		{"60", "half", 0, `attune.io/original-cpu-request has "half"`},
		{"60", "0", 0, "a request such as 500m"},
	} {
		h := autoscaler(t, map[string]string{"attune.io/original-target-cpu": c.percent, "attune.io/original-cpu-request": c.request})
		base, _, err := hpa.ReadBase(h, hpa.Target{HPAMetric: podCPU, Percent: 60})
		if base.Request != c.want || (err != nil) != (c.problem != "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%q of %q: got %+v, %v", c.percent, c.request, base, err)
		}
	}
}

func TestANewContainerJoinsTheBaseOnce(t *testing.T) {
	share := hpa.Share{Containers: map[string]int64{"app": 300, "proxy": 100}}
	base, added := hpa.Base{Request: 500, Containers: []string{"app"}}.Covering(share)
	again, more := base.Covering(share)
	if again.Request != 600 || !slices.Equal(added, []string{"proxy"}) || more != nil {
		t.Errorf("got %+v after adding %v, then %v", again, added, more)
	}
	if listless, added := (hpa.Base{Request: 500}).Covering(share); listless.Request != 500 || added != nil || len(listless.Containers) != 2 {
		t.Errorf("a base with no list became %+v", listless)
	}
}

func TestMemoryHasBaseAnnotationsOfItsOwn(t *testing.T) {
	got := slices.Concat(hpa.BaseKeys(v1alpha1.HPAMetric{Resource: size.Memory}), hpa.BaseKeys(v1alpha1.HPAMetric{Resource: size.Memory, Container: "app"}))
	want := []string{
		"attune.io/original-target-memory", "attune.io/original-memory-request",
		"attune.io/original-memory-request-containers", "attune.io/original-container-memory",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestRestoringKeepsATargetThatAPersonHasSetSince(t *testing.T) {
	h := autoscaler(t, nil)
	if hpa.Restored(h) != nil {
		t.Error("an HPA that was never tuned is written")
	}
	hpa.Tune(h, hpa.Target{HPAMetric: podCPU, Percent: 100}, hpa.Base{Percent: 60, Request: 500, Containers: []string{"app"}})
	want := map[string]string{
		"attune.io/original-target-cpu": "60", "attune.io/original-cpu-request": "500m",
		"attune.io/original-cpu-request-containers": "app", "attune.io/tuned-targets": "cpu=100",
	}
	if !maps.Equal(h.Annotations, want) {
		t.Errorf("the annotations are %v", h.Annotations)
	}
	*h.Spec.Metrics[0].Resource.Target.AverageUtilization = 85
	if restored := hpa.Restored(h); hpa.Targets(restored)[0].Percent != 85 || len(restored.Annotations) > 0 {
		t.Errorf("got %+v", restored)
	}
}

func TestTheAnnotationDecidesTheTreatment(t *testing.T) {
	for word, want := range map[string][2]hpa.Treatment{
		"": {hpa.Untuned, hpa.Tuned}, " True": {hpa.Tuned, hpa.Tuned}, "false": {hpa.Untuned, hpa.Untuned},
		"no": {hpa.Untuned, hpa.Untuned}, "Ignore\n": {hpa.Ignored, hpa.Ignored},
	} {
		h := autoscaler(t, map[string]string{v1alpha1.AnnotationAutoTune: word})
		if got := [2]hpa.Treatment{hpa.TreatmentOf(h, false), hpa.TreatmentOf(h, true)}; got != want {
			t.Errorf("%q, without and with tuneHPAs: got %v, want %v", word, got, want)
		}
	}
}

func TestALimitLeavesRoomToScaleOut(t *testing.T) {
	const pod = "metrics: [{resource: {name: cpu, target: {averageUtilization: 60}}}]"
	original := hpa.Pod{Spec: &corev1.PodSpec{}, Sizes: v1alpha1.Sizes{"app": cpu(900, 2000), "proxy": cpu(100, 200)}}
	for name, c := range map[string]struct {
		text       string
		app, proxy v1alpha1.Millicores
	}{
		"the whole pod":     {"spec: {" + pod + "}", 750, 200},
		"one container":     {"spec: {metrics: [{containerResource: {name: cpu, container: proxy, target: {averageUtilization: 80}}}]}", 0, 100},
		"an absolute usage": {"spec: {metrics: [{resource: {name: cpu, target: {averageValue: 400m}}}]}", 500, 200},
		"a wide tolerance":  {"spec: {behavior: {scaleUp: {tolerance: '0.35'}}, " + pod + "}", 900, 200},
		"a stored base":     {"{metadata: {annotations: {attune.io/original-target-cpu: '50', attune.io/original-cpu-request: 800m}}, spec: {" + pod + "}}", 500, 200},
		"an ignored HPA":    {"{metadata: {annotations: {attune.io/auto-tune: ignore}}, spec: {" + pod + "}}", 0, 0},
	} {
		var h hpa.Autoscaler
		if err := yaml.UnmarshalStrict([]byte(c.text), &h); err != nil {
			t.Fatal(err)
		}
		if got := hpa.LeastLimits([]hpa.Autoscaler{h}, original, workload.Cluster{}); got["app"].CPULimit != c.app || got["proxy"].CPULimit != c.proxy {
			t.Errorf("%s: got %v, want %d and %d", name, got, c.app, c.proxy)
		}
	}
}
