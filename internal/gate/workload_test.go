package gate

import (
	"slices"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestEveryActionAndGateHasBeenConsidered(t *testing.T) {
	t.Parallel()
	check := func(name string, guards row) {
		for a, c := range guards {
			if c != x && c != o {
				t.Errorf("the gate %q neither guards nor exempts %s", name, Action(a))
			}
		}
		if guards[Revert] != o || !slices.Contains(guards[:], x) {
			t.Errorf("the gate %q must exempt Revert, and guard something", name)
		}
	}
	for _, g := range workloadGates {
		check(g.name, g.guards)
	}
	for _, g := range podGates {
		check(g.name, g.guards)
	}
}

func mode(t v1alpha1.UpdateType) func(*Snapshot) {
	return func(s *Snapshot) { s.Settings.Value.Update.Type = t }
}

func data(state v1alpha1.MeasurementState) func(*Snapshot) {
	return func(s *Snapshot) { s.Measured.State = state }
}

func changedAgo(ago time.Duration, reverts int32) func(*Snapshot) {
	return func(s *Snapshot) {
		s.Record.Status.State = v1alpha1.State{LastChangeAt: new(metav1.NewTime(noon.Add(-ago))), ConsecutiveReverts: reverts}
	}
}

func nightly(s *Snapshot) {
	policy := &v1alpha1.AttunePolicy{}
	policy.Spec.UpdateStrategy.Schedule = &v1alpha1.Schedule{Windows: []v1alpha1.TimeWindow{{Start: "22:00", End: "06:00"}}, Timezone: "Europe/Berlin"}
	s.Settings.Value.Update.Schedule = settings.Salvage(settings.Inputs{Policy: policy}).Update.Schedule
}

func scaledBy(edit func(*autoscalingv2.HorizontalPodAutoscaler)) func(*Snapshot) {
	return func(s *Snapshot) {
		h := autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: named("web")}
		h.Spec.Metrics = []autoscalingv2.MetricSpec{{Resource: &autoscalingv2.ResourceMetricSource{
			Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{AverageUtilization: new(int32(60))},
		}}}
		edit(&h)
		s.HPAs.Value = append(s.HPAs.Value, h)
	}
}

func unsure(s *Snapshot) {
	s.Record.Status.Receipt = &v1alpha1.Receipt{Containers: []v1alpha1.ContainerReceipt{{Name: "app", CPU: &v1alpha1.Derivation{Confidence: 499_999}}}}
}

func both(edits ...func(*Snapshot)) func(*Snapshot) {
	return func(s *Snapshot) {
		for _, edit := range edits {
			edit(s)
		}
	}
}

func allBut(exempt ...Action) (actions []Action) {
	for a := range actionCount {
		if a != Revert && !slices.Contains(exempt, a) {
			actions = append(actions, a)
		}
	}
	return actions
}

type autoscaler = autoscalingv2.HorizontalPodAutoscaler

var workloadCases = []struct {
	name         string
	edit         func(*Snapshot)
	want, phrase string
	// held lists the actions that get the verdict. The others get none.
	held []Action
}{
	{"healthy", both(), "", "", nil},
	{"invalid settings", func(s *Snapshot) { s.Settings = Fact[*settings.Settings]{Unknown: "cpu.overhead is bad"} }, "Block:InvalidConfig", "cpu.overhead is bad", allBut()},
	{"workload gone", func(s *Snapshot) { s.Workload.Value = nil }, "Block:WorkloadUnavailable", "gone", allBut()},
	{"workload skipped", func(s *Snapshot) { s.Workload.Value.Annotations = map[string]string{v1alpha1.AnnotationSkip: "True"} },
		"Block:WorkloadSkipped", "kubectl -n shop annotate deployment/web attune.io/skip-", allBut()},
	{"pods unreadable", func(s *Snapshot) { s.Pods.Unknown = "forbidden" }, "Block:PodListUnavailable", "forbidden", allBut(Admit)},
	{"Recommend", mode(v1alpha1.UpdateRecommend), "Block:ModeDoesNotResize",
		`kubectl -n shop patch attunepolicy web --type merge -p '{"spec":{"updateStrategy":{"type":"Auto"}}}'`, allBut(Undo)},
	{"Recommend for runs and templates", both(mode(v1alpha1.UpdateRecommend), func(s *Snapshot) {
		s.Workload.Value.Batch, s.Settings.Value.Update.TemplatePersistence = true, v1alpha1.PersistOnRecommendation
	}), "Block:ModeDoesNotResize", "", allBut(Undo, Admit, Persist)},
	{"Observe for runs and templates", both(mode(v1alpha1.UpdateObserve), func(s *Snapshot) {
		s.Workload.Value.Batch, s.Settings.Value.Update.TemplatePersistence = true, v1alpha1.PersistOnRecommendation
	}), "Block:ModeDoesNotResize", "", allBut(Undo)},
	{"features off", func(s *Snapshot) { s.Settings.Value = settings.BuiltIn(); mode(v1alpha1.UpdateAuto)(s) }, "Block:FeatureOff", "", []Action{Bump, Boost, Evict, Persist, Admit}},
	{"namespace not opted in", func(s *Snapshot) { s.Namespace.Value.Labels = nil }, "Block:FeatureOff", "attune.io/initial-sizing=enabled", []Action{Admit}},
	{"paused", func(s *Snapshot) { s.Settings.Value.Paused = true }, "Block:Paused", `"paused":false`, allBut(Undo)},
	{"frozen", func(s *Snapshot) {
		s.Namespace.Value.Annotations = map[string]string{v1alpha1.AnnotationFreeze: "true"}
	},
		"Block:NamespaceFrozen", "kubectl annotate namespace shop attune.io/freeze-", allBut()},
	{"thawed", func(s *Snapshot) {
		s.Namespace.Value.Annotations = map[string]string{v1alpha1.AnnotationFreeze: "false"}
	}, "", "", nil},
	{"namespace unreadable", func(s *Snapshot) { s.Namespace = Fact[*corev1.Namespace]{Unknown: "forbidden"} }, "Block:NamespaceFrozen", "cannot read namespace", allBut()},
	{"no resize API", func(s *Snapshot) { s.Cluster.Resize = false }, "Block:ResizeUnsupported", "InPlacePodVerticalScaling", allBut(Evict, Persist, Admit)},
	{"not measured yet", func(s *Snapshot) { s.Measured = nil }, "Wait:InsufficientData", "", allBut(Undo, Bump)},
	{"backend down", data(v1alpha1.MeasurementUnavailable), "Wait:MetricsUnavailable", "doctor -n shop", allBut(Undo, Bump)},
	{"stale", data(v1alpha1.MeasurementStale), "Wait:StaleRecommendation", "", allBut(Undo, Bump)},
	{"ambiguous", data(v1alpha1.MeasurementAmbiguous), "Block:AmbiguousMetrics", "", allBut(Undo, Bump)},
	{"no samples", data(v1alpha1.MeasurementEmpty), "Wait:InsufficientData", "", allBut(Undo, Bump, Boost)},
	{"few samples", func(s *Snapshot) { s.Record.Status.Progress = v1alpha1.Progress{Collected: 47, Required: 48} }, "Wait:InsufficientData", "48", allBut(Undo, Bump, Boost)},
	{"low confidence", unsure, "Wait:LowConfidence", "0.5", []Action{Admit}},
	{"low confidence in a proven size", both(unsure, func(s *Snapshot) { s.Record.Status.State.Accepted = &v1alpha1.Accepted{} }), "", "", nil},
	{"VPA with no mode", func(s *Snapshot) { s.VPAs.Value = []VPA{{Name: "v"}, {Name: "quiet", UpdateMode: "Off"}} }, "Block:VPAConflict", "updateMode Recreate", allBut()},
	{"VPAs unreadable", func(s *Snapshot) { s.VPAs.Unknown = "forbidden" }, "Block:VPAListUnavailable", "", allBut()},
	{"HPAs unreadable", func(s *Snapshot) { s.HPAs.Unknown = "forbidden" }, "Block:HPAListUnavailable", "", allBut()},
	{"HPA on CPU", scaledBy(func(*autoscaler) {}), "Warn:HPAConflict", "60% of the cpu request", []Action{Open, Resize, CatchUp}},
	{"tuned HPA", scaledBy(func(h *autoscaler) { h.Annotations = map[string]string{v1alpha1.AnnotationAutoTune: "true"} }), "", "", nil},
	{"HPA at zero", scaledBy(func(h *autoscaler) {
		h.Spec.Metrics, h.Status.Conditions = nil, []autoscalingv2.HorizontalPodAutoscalerCondition{{Type: "ScaledToZero", Status: corev1.ConditionTrue}}
	}), "Wait:ScaledToZero", "HorizontalPodAutoscaler/web", allBut(Admit)},
	{"scaled to zero", func(s *Snapshot) { s.Workload.Value.Replicas = 0 }, "Wait:ScaledToZero", "", allBut(Admit)},
	{"rollout", func(s *Snapshot) { s.Workload.Value.Rollout = "old pods" }, "Wait:RolloutInProgress", "rollout status deployment/web", allBut(Bump, Boost, Admit)},
	{"partial rollout", func(s *Snapshot) { s.Pods.Value[1].Outdated = "old" }, "Wait:RolloutInProgress", "", []Action{Persist}},
	{"unknown revision", func(s *Snapshot) { s.Workload.Value.RevisionUnknown = "no list" }, "Block:DaemonSetRevisionUnavailable", "no list", allBut(Bump, Boost, Admit)},
	{"a Job's template", func(s *Snapshot) { s.Workload.Value.Kind = v1alpha1.KindJob }, "Block:TemplateImmutable", "", []Action{Persist}},
	{"cooldown", changedAgo(59*time.Minute, 0), "Wait:CooldownActive", "12:01:00", []Action{Open}},
	{"cooldown over", changedAgo(time.Hour, 0), "", "", nil},
	{"backoff", changedAgo(15*time.Hour, 9), "Wait:CooldownActive", "16 times", []Action{Open}},
	{"OneShot cooldown", both(mode(v1alpha1.UpdateOneShot), changedAgo(time.Minute, 0)), "Wait:CooldownActive", "", []Action{Open, Resize, CatchUp}},
	{"outside the window", nightly, "Wait:OutsideWindow", "2026-03-06 21:00:00", []Action{Open, Resize, CatchUp, Evict, Persist}},
}

func TestWorkloadGates(t *testing.T) {
	t.Parallel()
	for _, c := range workloadCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := healthy("1 1Gi")
			c.edit(s)
			for a := range actionCount {
				got := New(s).Workload(a)
				if slices.Contains(c.held, a) {
					expect(t, got, c.want, c.phrase)
				} else if len(got) > 0 {
					t.Errorf("%s is held: %v", a, got)
				}
				// No missing fact may trip a pod gate.
				New(s).Pod(Proposal{Action: a, Pod: s.Pods.Value[0], From: s.Pods.Value[0].Asked, To: s.Pods.Value[0].Asked})
			}
		})
	}
}

func TestEveryBlockerShowsAtOnceInTheSameWordsOnEachPass(t *testing.T) {
	t.Parallel()
	s := healthy("1 1Gi")
	both(nightly, changedAgo(time.Minute, 0), data(v1alpha1.MeasurementStale), mode(v1alpha1.UpdateRecommend))(s)
	first := New(s).Workload(Open)
	expect(t, first, "Block:ModeDoesNotResize Wait:StaleRecommendation Wait:CooldownActive Wait:OutsideWindow", "")
	s.Now = s.Now.Add(1234 * time.Second)
	same := func(a, b v1alpha1.Verdict) bool {
		return a.Message == b.Message && a.Fix == b.Fix && a.Until.Equal(b.Until)
	}
	if second := New(s).Workload(Open); !slices.EqualFunc(first, second, same) {
		t.Errorf("first %v\nthen %v", first, second)
	}
}
