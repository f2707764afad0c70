package proposal

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/sparse"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

const (
	lowersMemory = "memory: {allowDecrease: true}"
	movesLimits  = "cpu: {controlledValues: RequestsAndLimits}, memory: {allowDecrease: true, controlledValues: RequestsAndLimits}"
)

// fileCase starts from "2 1Gi" and lowersMemory unless it says otherwise.
type fileCase struct {
	spec, policy string
	// before comes ahead of the agent's pass, and after follows it.
	before, after func(*scene)
	want          string
	// held is "RESOURCE:REASON ...", and forced what --force then writes.
	held, forced string
}

func state(change func(*v1alpha1.State)) func(*scene) {
	return func(s *scene) { change(&s.Record.Status.State) }
}

func inTree(manifest string) func(*scene) { return func(s *scene) { s.file("hpa.yaml", manifest) } }

func inCluster(manifest string) func(*scene) { return func(s *scene) { s.liveHPA(manifest) } }

func both(reason string) string { return "cpu:" + reason + " memory:" + reason }

var fileCases = map[string]fileCase{
	"nothing holds it":           {want: "480m 650Mi"},
	"an HPA in the cluster":      {before: inCluster(hpaManifest("")), want: "2 650Mi", held: "cpu:HPAConflict", forced: "480m 650Mi"},
	"an HPA only in the tree":    {after: inTree(hpaManifest("")), want: "2 650Mi", held: "cpu:HPAConflict"},
	"an ignored HPA":             {after: inTree(hpaManifest("ignore")), want: "480m 650Mi"},
	"a tuned HPA outside of it":  {before: inCluster(hpaManifest("true")), want: "2 650Mi", held: "cpu:HPATargetFixed"},
	"one that the agent follows": {policy: "updateStrategy: {type: Auto}", before: inCluster(hpaManifest("true")), want: "480m 1Gi"},
	"an HPA that the tree mends": {
		before: inCluster(hpaManifest("")), want: "480m 650Mi",
		after: inTree(strings.Replace(hpaManifest(""), "Utilization, averageUtilization: 60", "AverageValue, averageValue: 1200m", 1)),
	},
	"Guaranteed":                 {spec: "1/1 1Gi/1Gi", want: "1/1 1Gi/1Gi", held: both("QoSClassChange"), forced: "480m/1 650Mi/1Gi"},
	"Guaranteed, limits follow":  {spec: "1/1 1Gi/1Gi", policy: movesLimits, want: "600m/600m 650Mi/650Mi"},
	"eight whole cores":          {spec: "8/8 1Gi/1Gi", policy: movesLimits, want: "2/2 650Mi/650Mi"},
	"whole cores, rounded up":    {spec: "8/8 1Gi/1Gi", policy: movesLimits, before: using(2600), want: "4/4 650Mi/650Mi"},
	"Burstable up to its limits": {spec: "100m/200m 100Mi/200Mi", want: "100m/200m 200Mi/200Mi", held: "cpu:QoSClassChange"},
	"no requests yet":            {spec: "- -", want: "480m 650Mi"},
	"a DaemonSet's small node": {
		spec: "100m 100Mi", want: "100m 650Mi", held: "cpu:NodeAllocatableExceeded",
		before: func(s *scene) {
			s.Workload.Value.Kind, s.Record.Spec.Kind = v1alpha1.KindDaemonSet, v1alpha1.KindDaemonSet
			s.nodes("64 64Gi", "400m 1Gi")
		},
	},
	"parked at zero":  {before: func(s *scene) { s.Workload.Value.Replicas = 0 }, want: "2 1Gi", held: both("ScaledToZero")},
	"a copy serves":   {after: func(s *scene) { s.Advising.ServedBy = "Deployment/web-primary" }, want: "2 1Gi", held: both("ServedByCopy")},
	"a dead agent":    {after: func(s *scene) { s.Advising.SilentSince = noon }, want: "2 1Gi", held: both("AgentSilent")},
	"stale data":      {before: func(s *scene) { s.Measured.State = v1alpha1.MeasurementStale }, want: "2 1Gi", held: both("StaleRecommendation")},
	"an undo":         {after: state(func(s *v1alpha1.State) { s.Undo = "previous@" }), want: "2 1Gi", held: both("UndoHeld")},
	"unreadable HPAs": {after: func(s *scene) { s.HPAs = snapshot.Unknown[[]hpa.Autoscaler]("forbidden") }, want: "2 1Gi", held: both("HPAListUnavailable")},
	"a policy's minimum": {
		after: func(s *scene) { s.Advising.Stored = resolve(s.t, "cpu: {minAllowed: 1}") }, want: "2 650Mi", held: "cpu:OutsidePolicy",
	},
	"a size that was reverted once": {
		want: "2 650Mi", held: "cpu:SizeRejected",
		before: state(func(s *v1alpha1.State) {
			s.Rejections = []v1alpha1.Rejection{{Container: "app", Resource: size.CPU, Request: 1000, Count: 1, Harm: v1alpha1.HarmRestart}}
		}),
	},
	"a limit below one that was OOM-killed": {
		spec: "2 1Gi/2Gi", policy: movesLimits, want: "480m 1Gi/2Gi", held: "memory:HeldAfterHarm",
		before: state(func(s *v1alpha1.State) {
			s.HarmedSizes = []v1alpha1.HarmedSize{{Container: "app", Resource: size.Memory, Limit: 1434 * size.Mi, Harm: v1alpha1.HarmOOMKill, At: metav1.NewTime(noon)}}
		}),
	},
	"beyond the quota": {
		spec: "100m 1Gi", want: "100m 650Mi", held: "cpu:ResourceQuotaExceeded",
		before: func(s *scene) { s.quota(podspec.List("1"), podspec.List("200m")) },
	},
	"what only the agent could read": {
		before: inCluster(hpaManifest("")), want: "2 650Mi", held: "cpu:HPAConflict",
		after: func(s *scene) { s.HPAs.Value, s.Advising.Partial = nil, true },
	},
}

func using(cpu int64) func(*scene) {
	return func(s *scene) {
		s.uses(7*24*time.Hour, func(string) (_, _ int64) { return cpu, 500 * size.Mi })
	}
}

func (c fileCase) play(t *testing.T) *scene {
	t.Helper()
	s := newScene(t, podspec.Spec(cmp.Or(c.spec, "2 1Gi")), cmp.Or(c.policy, lowersMemory))
	for _, step := range []func(*scene){c.before, (*scene).record, c.after} {
		if step != nil {
			step(s)
		}
	}
	return s
}

func heldIn(s Subject) string {
	var words []string
	for _, h := range s.Advice.Held {
		words = append(words, string(h.Resource)+":"+string(h.Verdicts[0].Reason))
	}
	return strings.Join(words, " ")
}

func TestWhatReachesAFile(t *testing.T) {
	for name, c := range fileCases {
		for force, want := range map[bool]string{false: c.want, true: c.forced} {
			if want == "" {
				continue
			}
			subject, written := c.play(t).write(force)
			if got := workload.SpecSizes(written)["app"]; got != podspec.Size(want) || heldIn(subject) != c.held {
				t.Errorf("%s (forced: %v): the file has %+v with %q held, want %s with %q", name, force, got, heldIn(subject), want, c.held)
			}
		}
	}
}

func TestAFileGetsPercentilesSizeUnderAdaptive(t *testing.T) {
	s := fileCase{policy: "cpu: {estimator: Adaptive}", before: func(s *scene) {
		// The coming hours are quiet.
		s.Measured.Evidence.Containers[0].CPU.Forecasts = []v1alpha1.Forecast{{
			Risk: s.Settings.Value.CPU.Risk, Lowest: int32(size.FineOf(size.CPU, 100).RungAbove()), Weights: []int32{int32(size.One)}, Usual: 100, Tail: 10_000,
		}}
	}}.play(t)
	_, written := s.write(false)
	if got, target := workload.SpecSizes(written)["app"].CPURequest, s.Record.Status.Containers[0].Target.CPURequest; got != 480 || target > 200 {
		t.Errorf("the file has %s, and the pods' target is %s", got, target)
	}
}

func TestWhatIsHeldIsPricedApart(t *testing.T) {
	s := fileCases["an HPA in the cluster"].play(t)
	subject, _ := s.write(false)
	free, held := subject.Advice.Savings, subject.Advice.Held[0].Worth
	if free.CPUReduction != 0 || free.MemoryReduction != v1alpha1.Bytes(2*374*size.Mi) || held.CPUReduction != 2*1520 || held.MonthlySavingsMicros == 0 {
		t.Errorf("the advice frees %+v, and holds %+v", free, held)
	}
	if stored := s.Record.Status; stored.Savings != free || *stored.Containers[0].Suggested != podspec.Size("2 650Mi") {
		t.Errorf("the record claims %+v at %+v", stored.Savings, stored.Containers[0])
	}
}

func TestATunedTargetMovesOnceWithItsRequest(t *testing.T) {
	for name, live := range map[string]func(*scene){
		"only in the tree": nil, "in the cluster too": inCluster(hpaManifest("true")),
	} {
		s := fileCase{before: live, after: inTree(hpaManifest("true"))}.play(t)
		for range 2 {
			_, written := s.write(false)
			// 60% of 2 is 250% of 480m.
			if got := string(s.files["hpa.yaml"].Data); got != strings.Replace(hpaManifest("true"), "60", "250", 1) || workload.SpecSizes(written)["app"].CPURequest != 480 {
				t.Errorf("%s: beside %v, the HPA is\n%s", name, workload.SpecSizes(written), got)
			}
		}
	}
}

func TestATargetThatStopsAtABoundIsWarnedOf(t *testing.T) {
	s := fileCase{policy: "updateStrategy: {hpaTargetBounds: {cpu: {max: 100}}}", after: inTree(hpaManifest("true"))}.play(t)
	subject, _ := s.write(false)
	if got := string(s.files["hpa.yaml"].Data); !strings.Contains(got, "averageUtilization: 100}") || !subject.Advice.Warnings.Has(v1alpha1.ReasonHPATargetClamped) {
		t.Errorf("the warnings are %v, and the HPA is\n%s", subject.Advice.Warnings, got)
	}
}

func TestTheGatesJudgeWhatIsLeftAfterMinChange(t *testing.T) {
	// Only the cut in memory, of 37%, would keep this pod from becoming Guaranteed.
	s := fileCase{spec: "100m/200m 1Gi/1Gi"}.play(t)
	for minChange, want := range map[size.Ratio]string{0: "", size.One / 2: "cpu:QoSClassChange"} {
		if advised, _ := (Files{MinChange: minChange}).Plan([]Subject{{Snapshot: s.Snapshot}}); heldIn(advised[0]) != want {
			t.Errorf("at %s, %q is held", minChange, heldIn(advised[0]))
		}
	}
}

func TestAWorkloadThatSleepsLeavesItsRequestAsItIs(t *testing.T) {
	s := fileCases["parked at zero"].play(t)
	if drift := DriftOf(&v1alpha1.AttunePolicy{}, &settings.PullRequest{}, []Subject{{Snapshot: s.Snapshot}}); len(drift.Unknown) != 1 || len(drift.Targets) > 0 {
		t.Errorf("got %+v", drift)
	}
}

func TestAConfigMapCannotMoveATarget(t *testing.T) {
	s := fileCase{before: inCluster(hpaManifest("true"))}.play(t)
	data := Subject{Snapshot: s.Snapshot}.ConfigMapData(nil, noon)
	if SizesIn(data)["app"] != podspec.Size("2 650Mi") || !strings.Contains(data[KeyWarning], "app cpu 2 to 480m is held (HPATargetFixed)") {
		t.Errorf("got %v", data)
	}
}

func TestTheRaisesOfOneEditShareAQuota(t *testing.T) {
	var subjects []Subject
	for range 2 {
		// Each needs 760m more, and 480m for its surge.
		s := fileCase{spec: "100m 1Gi", before: func(s *scene) { s.quota(podspec.List("2"), podspec.List("400m")) }}.play(t)
		subjects = append(subjects, Subject{Snapshot: s.Snapshot})
	}
	if advised, _ := (Files{}).Plan(subjects); heldIn(advised[0]) != "" || heldIn(advised[1]) != "cpu:ResourceQuotaExceeded" {
		t.Errorf("the first holds %q, and the second %q", heldIn(advised[0]), heldIn(advised[1]))
	}
}

func TestNoSizeReachesAFileThatANewPodWouldBeRefused(t *testing.T) {
	written, held := 0, map[v1alpha1.Reason]int{}
	for seed := range uint64(600) {
		s := randomScene(t, podspec.Seeded(seed))
		s.record()
		subject, spec := s.write(false)
		from, to := s.Workload.Value.TemplateSizes(), workload.SpecSizes(spec)
		if subject.Advice != nil {
			for _, h := range subject.Advice.Held {
				held[h.Verdicts[0].Reason]++
			}
		}
		if maps.Equal(from, to) {
			continue
		}
		if written++; !newPodVerdicts(s, from, to).Allows() {
			t.Errorf("seed %d: the file went from %v to %v, and a new pod gets %v", seed, from, to, newPodVerdicts(s, from, to))
		}
	}
	if written < 150 || len(held) < 8 {
		t.Errorf("the draws are too narrow: %d were written, and the holds are %v", written, held)
	}
}

func randomScene(t *testing.T, g podspec.Random) *scene {
	t.Helper()
	spec := g.Spec()
	s := newScene(t, spec, "")
	config := g.Settings()
	config.Update.InitialSizing, config.Update.AddMissingRequests, config.Memory.AllowDecrease = true, true, !g.OneIn(3)
	s.Settings, s.LimitRanges.Value = snapshot.Known(config), g.Ranges()
	history := time.Duration([]int{7, 7, 7, 7, 7, 7, 2}[g.IntN(7)]) * 24 * time.Hour
	s.uses(history, func(string) (cpu, memory int64) { return 1 + g.Int64N(1500), (1 + g.Int64N(1500)) * size.Mi })
	used := workload.Footprint(spec, shape.WithDefaults(spec, nil, s.LimitRanges.Value))
	used = v1alpha1.Size{CPURequest: 2 * used.CPURequest, MemoryRequest: 2 * used.MemoryRequest}
	for _, trouble := range []func(){
		func() { s.liveHPA(hpaManifest("")) },
		func() {
			s.VPAs.Value = []snapshot.VPA{{Name: "web", Containers: map[string]snapshot.VPAContainer{"*": {Spared: []size.Resource{size.CPU}}}}}
		},
		func() { s.nodes("1 1Gi", "2 2Gi") },
		func() { s.AllNodes = snapshot.Unknown[[]*corev1.Node]("forbidden") },
		func() { s.Measured.State = v1alpha1.MeasurementStale },
		func() { config.Paused = g.OneIn(2) },
		func() {
			s.quota(corev1.ResourceList{size.CPU: g.Headroom(size.CPU, int64(used.CPURequest)), size.Memory: g.Headroom(size.Memory, int64(used.MemoryRequest))},
				corev1.ResourceList{size.CPU: size.ToQuantity(size.CPU, int64(used.CPURequest)), size.Memory: size.ToQuantity(size.Memory, int64(used.MemoryRequest))})
		},
	} {
		if g.OneIn(6) {
			trouble()
		}
	}
	return s
}

// newPodVerdicts asks the gates of admission about a pod that replaces one of the two.
func newPodVerdicts(s *scene, from, to v1alpha1.Sizes) verdict.List {
	facts, spec := *s.Snapshot, &s.Workload.Value.Template.Spec
	facts.Pods.Value, facts.Quotas.Value = facts.Pods.Value[1:], slices.Clone(facts.Quotas.Value)
	for i, quota := range facts.Quotas.Value {
		half := corev1.ResourceList{}
		for r := range quota.Status.Used {
			half[r] = size.ToQuantity(r, size.In(quota.Status.Used, r)/2)
		}
		facts.Quotas.Value[i].Status.Used = half
	}
	from, to = shape.WithDefaults(spec, from, s.LimitRanges.Value), shape.WithDefaults(spec, to, s.LimitRanges.Value)
	judge := gate.New(&facts)
	verdicts := append(judge.Workload(plan.Admit), judge.Pod(gate.Proposal{Action: plan.Admit, From: from, To: to})...)
	_, moved := sparse.Changed(from, to)
	for name, r := range sparse.Values(moved) {
		verdicts = append(verdicts, judge.Value(plan.Admit, gate.MoveOf(name, r, from[name], to[name]))...)
	}
	// It asks for a resize as proof. Without one, the chain's own rules on a short history bound the size.
	verdicts = verdicts.Without(v1alpha1.ReasonLowConfidence)
	if workload.QoS(spec, from) == corev1.PodQOSBestEffort {
		// That gate's own fix is to put the first request in the template.
		return verdicts.Without(verdict.ReasonNotRevertible)
	}
	return verdicts
}
