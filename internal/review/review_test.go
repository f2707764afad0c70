package review

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// now is a Wednesday.
var now = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

func parsed[T any](t *testing.T, format string, args ...any) (object T) {
	t.Helper()
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, format, args...), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

// web has the container app with these resources. more goes in its spec.
func web(t *testing.T, replicas int, resources, more string) *workload.Workload {
	t.Helper()
	w, err := workload.From(new(parsed[appsv1.Deployment](t,
		"{metadata: {name: web}, spec: {replicas: %d, template: {spec: {containers: [{name: app, resources: {%s}}]}}, %s}}", replicas, resources, more)))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// changeOf gives a live workload its pods.
func changeOf(t *testing.T, live, proposed *workload.Workload) *Change {
	t.Helper()
	config, err := settings.Resolve(settings.Inputs{})
	if err != nil {
		t.Fatal(err)
	}
	config.Prices = settings.Prices{CPUPerCoreHour: 100_000, MemoryPerGiBHour: 10_000}
	c := &Change{Live: Version{Workload: live}, Proposed: Version{Workload: proposed}, Settings: config}
	for i := 0; live != nil && i < int(live.Replicas); i++ {
		c.Pods = append(c.Pods, workload.NewPod(&corev1.Pod{Spec: *live.Template.Spec.DeepCopy(), Status: corev1.PodStatus{Phase: corev1.PodRunning}}))
	}
	return c
}

// wantFindings takes a "severity Reason" for each finding, with any words of its message or fix after a colon.
func wantFindings(t *testing.T, name string, findings []Finding, want ...string) {
	t.Helper()
	matches := func(f Finding, want string) bool {
		head, words, _ := strings.Cut(want, ": ")
		return head == fmt.Sprint(f.Severity, " ", f.Reason) && strings.Contains(f.Message+" "+f.Fix, words) &&
			slices.ContainsFunc(Rules, func(r Rule) bool { return r.Reason == f.Reason })
	}
	if !slices.EqualFunc(findings, want, matches) {
		t.Errorf("%s: got %+v\nwant %q", name, findings, want)
	}
}

// week has 200m and 300Mi. On each of its last days, from 03:00 to 03:10, it has 900m and 700Mi.
func week(days int) *History {
	h := &History{Range: usage.Window(now, 7*24*time.Hour, 5*time.Minute)}
	cpu := usage.Series{SeriesID: usage.SeriesID{Container: "app", Signal: usage.CPU}, First: h.Range.First}
	memory := usage.Series{SeriesID: usage.SeriesID{Container: "app", Signal: usage.Memory}, First: h.Range.First}
	tuesday := time.Date(2026, 3, 3, 3, 10, 0, 0, time.UTC)
	for tick := h.Range.First; tick <= h.Range.Last; tick++ {
		millicores, bytes := int64(200), 300*size.Mi
		if before := tuesday.Sub(h.Range.Time(tick)); before >= 0 && before < time.Duration(days)*24*time.Hour && before%(24*time.Hour) <= 10*time.Minute {
			millicores, bytes = 900, 700*size.Mi
		}
		cpu.Values, memory.Values = append(cpu.Values, millicores), append(memory.Values, bytes)
	}
	samples := usage.Samples{Range: h.Range, Series: []usage.Series{cpu, memory}}
	h.Tracks = usage.Tracks(samples, usage.Request{})
	_, h.Evidence = usage.Assess(samples, usage.Request{})
	return h
}

func TestUsageIsSetAgainstTheSizesInTheFiles(t *testing.T) {
	for resources, c := range map[string]struct {
		days int
		want []string
	}{
		"requests: {cpu: 1, memory: 700Mi}, limits: {memory: 700Mi}": {4, nil},
		"requests: {cpu: 1}, limits: {memory: 512Mi}": {4, []string{
			"error MemoryLimitPassed: limit of 512Mi was passed on 4 of 7 days, last on Tuesday at 03:10 UTC. Usage peaked at 700Mi",
			"warning MemoryRequestPassed: request of 512Mi was passed on 4 of 7 days",
		}},
		"requests: {cpu: 300m, memory: 400Mi}, limits: {cpu: 500m, memory: 600Mi}": {1, []string{
			"note CPULimitPassed: on 1 of 7 days", "error MemoryLimitPassed: Raise the limit to 910Mi",
		}},
		"requests: {cpu: 100m, memory: 1Gi}, limits: {cpu: 500m}": {6, []string{
			"warning CPULimitPassed: on 6 of 7 days", "warning CPURequestPassed: above it 100% of the time",
		}},
		"requests: {cpu: 1}": {0, []string{"warning MemoryRequestPassed: There is no memory request"}},
	} {
		wantFindings(t, resources, changeOf(t, web(t, 1, "", ""), web(t, 1, resources, "")).Usage(week(c.days)), c.want...)
	}
}

func TestALimitRangesDefaultLimitCountsAsTheContainers(t *testing.T) {
	c := changeOf(t, nil, web(t, 1, "requests: {cpu: 1, memory: 400Mi}", ""))
	c.Proposed.LimitRanges = []corev1.LimitRange{parsed[corev1.LimitRange](t, "spec: {limits: [{type: Container, default: {memory: 512Mi}}]}")}
	wantFindings(t, "usage", c.Usage(week(1)), "error MemoryLimitPassed: limit of 512Mi")
	c.Proposed.Workload = web(t, 1, "requests: {memory: 1Gi}", "")
	wantFindings(t, "template", c.Template(), "error InvalidSize: above a LimitRange's default limit of 512Mi")
}

func TestAKillAtTodaysLimitCountsThoughNoSamplePassesIt(t *testing.T) {
	for limit, want := range map[string][]string{"1Gi": {"error MemoryLimitPassed: OOM-killed at 1Gi on Wednesday at 11:00"}, "2Gi": nil} {
		c := changeOf(t, web(t, 1, "requests: {cpu: 1}, limits: {memory: 1Gi}", ""), web(t, 1, "requests: {cpu: 1}, limits: {memory: "+limit+"}", ""))
		c.Pods[0].Status.ContainerStatuses = parsed[[]corev1.ContainerStatus](t,
			"[{name: app, restartCount: 1, lastState: {terminated: {reason: OOMKilled, finishedAt: '2026-03-04T11:00:00Z'}}}]")
		wantFindings(t, limit, c.Usage(week(0)), want...)
	}
}

func TestOversizedIsOverTwiceTheTargetAndOverTenDollars(t *testing.T) {
	for name, c := range map[string]struct {
		request      string
		target, cost int64
		holds        []v1alpha1.Hold
		want         []string
	}{
		"both":         {"1", 250, 100_000, nil, []string{"warning Oversized: 1 of CPU for a target of 250m. The excess costs $109.50 a month over 2 pods"}},
		"just twice":   {"500m", 250, 100_000, nil, nil},
		"nine dollars": {"1", 250, 9000, nil, nil},
		"held":         {"1", 250, 100_000, []v1alpha1.Hold{v1alpha1.HoldShortHistory}, nil},
	} {
		change, h := changeOf(t, nil, web(t, 2, "requests: {memory: 1Gi, cpu: "+c.request+"}", "")), week(0)
		change.Settings.Prices.CPUPerCoreHour = size.Ratio(c.cost)
		h.Receipt = &v1alpha1.Receipt{Containers: []v1alpha1.ContainerReceipt{{Name: "app", CPU: &v1alpha1.Derivation{Target: c.target, Holds: c.holds}}}}
		wantFindings(t, name, change.Usage(h), c.want...)
	}
}

func TestNoHistoryIsANote(t *testing.T) {
	c := changeOf(t, nil, web(t, 1, "requests: {cpu: 1, memory: 1Gi}", ""))
	wantFindings(t, "a workload", c.Usage(&History{}), "note NoHistory: not in namespace")
	c.Proposed.Template.Spec.Containers = append(c.Proposed.Template.Spec.Containers, corev1.Container{Name: "logs"})
	wantFindings(t, "a container", c.Usage(week(0)), "note NoHistory: The container")
}

func TestTemplateFindings(t *testing.T) {
	const guaranteed, burstable = "limits: {cpu: 1, memory: 1Gi}", "requests: {cpu: 1}"
	for _, c := range []struct {
		live, proposed string
		want           []string
	}{
		{guaranteed, "limits: {cpu: 2, memory: 1Gi}", nil},
		{guaranteed, burstable, []string{"warning QoSClassChange: from Guaranteed to Burstable"}},
		{burstable, guaranteed, []string{"note QoSClassChange: from Burstable to Guaranteed"}},
		{burstable, "", []string{"warning QoSClassChange: to BestEffort"}},
		{burstable, "requests: {cpu: 1, memory: 512m}", []string{"error InvalidSize: request of 512m is 1 byte"}},
		{burstable, "requests: {cpu: 2}, limits: {cpu: 1}", []string{"error InvalidSize: above its limit"}},
	} {
		wantFindings(t, c.proposed, changeOf(t, web(t, 1, c.live, ""), web(t, 1, c.proposed, "")).Template(), c.want...)
	}
}

func TestAMovedScalingPoint(t *testing.T) {
	scaler := func(target string) []hpa.Autoscaler {
		return []hpa.Autoscaler{parsed[hpa.Autoscaler](t, "{metadata: {name: h}, spec: {metrics: [{resource: {name: cpu, target: {%s}}}]}}", target)}
	}
	const half = "averageUtilization: 50"
	for _, c := range []struct {
		resources, target string
		want              []string
	}{
		{"cpu: 500m", half, []string{"warning HPAScalingPointMoved: at 250m of CPU a pod, and scales at 500m today. To scale as today, set its target to 100%"}},
		{"cpu: 950m", half, nil},
		{"cpu: 500m", "averageUtilization: 100", nil},
		{"cpu: 500m", "averageValue: 500m", nil},
		{"cpu: 1", "averageUtilization: 80", []string{"note HPAScalingPointMoved: at 800m"}},
		{"memory: 1Gi", half, []string{"error HPAScalingPointMoved: could no longer scale"}},
	} {
		change := changeOf(t, web(t, 1, "requests: {cpu: 1}", ""), web(t, 1, "requests: {"+c.resources+"}", ""))
		change.Live.HPAs, change.Proposed.HPAs = scaler(half), scaler(c.target)
		wantFindings(t, c.resources+" "+c.target, change.Template(), c.want...)
	}
}

func TestCostCountsReplicasAndInjectedContainers(t *testing.T) {
	c := changeOf(t, web(t, 1, "requests: {cpu: 1}", ""), web(t, 3, "requests: {cpu: 500m, memory: 1Gi}", ""))
	c.Pods[0].Spec.Containers = append(c.Pods[0].Spec.Containers, parsed[corev1.Container](t, "{name: proxy, resources: {requests: {cpu: 100m}}}"))
	// 730 hours of 1.1 cores at 10 cents; then of 1.8 cores, and 3Gi at a cent.
	if before, after := c.Cost(); before != 80_300_000 || after != 153_300_000 {
		t.Errorf("got %d and %d", before, after)
	}
}

func TestReplicas(t *testing.T) {
	live, scaler := web(t, 7, "", ""), []hpa.Autoscaler{parsed[hpa.Autoscaler](t, "spec: {minReplicas: 3, maxReplicas: 9}")}
	got := []int32{
		Replicas(new(int32(2)), live, nil), Replicas(nil, live, nil), Replicas(nil, nil, nil),
		Replicas(new(int32(2)), live, scaler), Replicas(nil, nil, scaler), Replicas(new(int32(0)), live, scaler),
	}
	if want := []int32{2, 7, 1, 7, 3, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAQuotaJudgesTheChangesTogether(t *testing.T) {
	cores := func(replicas int, amount, more string) *workload.Workload {
		return web(t, replicas, "requests: {cpu: "+amount+"}", more)
	}
	const stops = "strategy: {type: Recreate}"
	const over = "error ResourceQuotaExceeded: "
	// Each of two workloads has two pods of one core.
	for name, c := range map[string]struct {
		hard   string
		first  *workload.Workload
		second *workload.Workload
		want   []string
	}{
		"unchanged and full":  {"cpu: 4", cores(2, "1", ""), cores(2, "1", ""), nil},
		"just fits":           {"cpu: 6", cores(2, "2", stops), cores(2, "1", ""), nil},
		"no room to surge":    {"cpu: 6", cores(2, "2", ""), cores(2, "1", ""), []string{over + "cpu would come to 7 with the extra pod"}},
		"a cut cannot start":  {"cpu: 4", cores(2, "500m", ""), cores(2, "1", ""), []string{over + "4500m with the extra pod"}},
		"each fits alone":     {"cpu: 6", cores(4, "1", ""), cores(3, "1", ""), []string{over + "would come to 7", over + "would come to 7"}},
		"one frees the room":  {"cpu: 4", cores(3, "1", ""), cores(1, "1", ""), nil},
		"too many pods":       {"pods: 4", cores(3, "1", ""), cores(2, "1", ""), []string{over + "pods would come to 5"}},
		"a value is required": {"cpu: 9", web(t, 2, "", ""), cores(2, "1", ""), []string{over + "container app does not set"}},
		"another class":       {"cpu: 4}, scopes: [Terminating], scopeSelector: {", cores(9, "1", ""), cores(2, "1", ""), nil},
	} {
		quota := parsed[corev1.ResourceQuota](t, "{spec: {hard: {%s}}, status: {used: {cpu: 4, pods: 4}}}", c.hard)
		quota.Status.Hard = quota.Spec.Hard
		findings := Quotas([]corev1.ResourceQuota{quota}, []*Change{changeOf(t, cores(2, "1", ""), c.first), changeOf(t, cores(2, "1", ""), c.second)})
		wantFindings(t, name, slices.Concat(findings...), c.want...)
	}
}
