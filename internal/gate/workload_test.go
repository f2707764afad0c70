package gate

import (
	"cmp"
	"slices"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

// actions lists every action.
var actions = func() (all []plan.Action) {
	for a := plan.Open; a <= plan.FollowTemplate; a <<= 1 {
		all = append(all, a)
	}
	return all
}()

func actionsOf[Subject any](t *testing.T, rows []row[Subject]) (all plan.Action) {
	for i, g := range rows {
		if g.holds|g.warns == 0 || g.holds.Is(g.warns) || plan.Revert.Is(g.holds|g.warns) {
			t.Errorf("row %d must name some action, name each once, and leave Revert alone", i)
		}
		all |= g.holds | g.warns
	}
	return all
}

func TestEveryActionAndGateHasBeenConsidered(t *testing.T) {
	t.Parallel()
	guarded := actionsOf(t, workloadGates) | actionsOf(t, podGates) | actionsOf(t, valueGates)
	for _, a := range actions {
		if a != plan.Revert && !a.Is(guarded) {
			t.Errorf("no row names the action %b", a)
		}
	}
}

// like gives the actions that the cases below do not list the one that they follow.
var like = map[plan.Action]plan.Action{
	plan.OpenForNewPods: plan.Open, plan.Resend: plan.Resize, plan.BackUp: plan.Bump, plan.EvictHarmed: plan.Evict, plan.Surge: plan.Evict,
	plan.PersistUndo: plan.Undo, plan.EvictUndo: plan.Undo, plan.AdmitUndo: plan.Undo, plan.AdmitUnproven: plan.Admit, plan.AdmitFloor: plan.Admit,
}

// differs gives, by case, the verdicts of the actions that follow no other there.
var differs = map[string]map[plan.Action]string{
	"outside the window":               {plan.EvictHarmed: "", plan.Surge: ""},
	"paused":                           {plan.GiveBack: "Block:Paused"},
	"workload paused":                  {plan.GiveBack: "Block:Paused"},
	"frozen":                           {plan.GiveBack: "Block:NamespaceFrozen"},
	"made during a freeze of all":      {plan.GiveBack: "Block:NamespaceFrozen"},
	"namespace unreadable":             {plan.GiveBack: "Block:NamespaceFrozen"},
	"Recommend":                        {plan.OpenForNewPods: "", plan.AdmitUndo: "Block:ModeDoesNotResize"},
	"Observe for runs and templates":   {plan.AdmitUndo: "Block:ModeDoesNotResize"},
	"kube-* not opted in":              {plan.AdmitUndo: "Block:FeatureOff"},
	"namespace opted out":              {plan.AdmitUndo: "Block:FeatureOff"},
	"no webhook":                       {plan.AdmitUndo: "Block:FeatureOff"},
	"pods unreadable":                  {plan.AdmitUndo: ""},
	"no resize API":                    {plan.AdmitUndo: "", plan.EvictUndo: "", plan.PersistUndo: ""},
	"HPA at zero":                      {plan.AdmitUndo: "", plan.PersistUndo: ""},
	"scaled to zero":                   {plan.AdmitUndo: "", plan.PersistUndo: ""},
	"rollout":                          {plan.EvictUndo: "Wait:RolloutInProgress", plan.PersistUndo: "Wait:RolloutInProgress"},
	"unknown revision":                 {plan.EvictUndo: "Block:DaemonSetRevisionUnavailable", plan.PersistUndo: "Block:DaemonSetRevisionUnavailable"},
	"Recommend for runs and templates": {plan.OpenForNewPods: ""},
	"not measured yet":                 {plan.EvictHarmed: "", plan.Surge: "", plan.AdmitFloor: "Warn:InsufficientData", plan.BackUp: "Wait:InsufficientData"},
	"backend down":                     {plan.EvictHarmed: "", plan.Surge: "", plan.AdmitFloor: "Warn:MetricsUnavailable", plan.BackUp: "Wait:MetricsUnavailable"},
	"stale":                            {plan.EvictHarmed: "", plan.Surge: "", plan.AdmitFloor: "Warn:StaleRecommendation", plan.BackUp: "Wait:StaleRecommendation"},
	"ambiguous":                        {plan.EvictHarmed: "", plan.Surge: "", plan.AdmitFloor: "Warn:AmbiguousMetrics", plan.BackUp: "Block:AmbiguousMetrics"},
	"no samples":                       {plan.EvictHarmed: "", plan.Surge: "", plan.AdmitFloor: "Warn:InsufficientData"},
	"few samples":                      {plan.EvictHarmed: "", plan.Surge: "", plan.AdmitFloor: "Warn:InsufficientData"},
	"low confidence":                   {plan.AdmitFloor: "Warn:LowConfidence"},
	"features off":                     {plan.EvictHarmed: "", plan.Surge: "", plan.BackUp: "", plan.AdmitUndo: "Block:FeatureOff"},
	"a Job's template":                 {plan.FollowTemplate: "Warn:TemplateImmutable", plan.PersistUndo: "Block:TemplateImmutable"},
	"backoff":                          {plan.AdmitUnproven: "Wait:Reverted"},
	"OneShot cooldown":                 {plan.Resend: ""},
}

func mode(t v1alpha1.UpdateType) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) { s.Settings.Value.Update.Type = t }
}

func allowBurstable(s *snapshot.Snapshot) {
	s.Settings.Value.Update.AllowBurstable, s.Settings.Value.Update.InitialSizing = true, true
}

func data(state v1alpha1.MeasurementState) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) { s.Measured.State = state }
}

func changedAgo(ago time.Duration, reverts int32) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		s.Record.Status.State = v1alpha1.State{LastChangeAt: new(metav1.NewTime(noon.Add(-ago))), ConsecutiveReverts: reverts}
	}
}

func nightly(s *snapshot.Snapshot) {
	policy := &v1alpha1.AttunePolicy{}
	policy.Spec.UpdateStrategy.Schedule = &v1alpha1.Schedule{Windows: []v1alpha1.TimeWindow{{Start: "22:00", End: "06:00"}}, Timezone: "Europe/Berlin"}
	s.Settings.Value.Update.Schedule = settings.Salvage(settings.Inputs{Policy: policy}).Update.Schedule
}

func scaledBy(edit func(*autoscalingv2.HorizontalPodAutoscaler)) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		h := autoscalingv2.HorizontalPodAutoscaler{ObjectMeta: named("web")}
		h.Spec.Metrics = []autoscalingv2.MetricSpec{{Resource: &autoscalingv2.ResourceMetricSource{
			Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{AverageUtilization: new(int32(60))},
		}}}
		edit(&h)
		s.HPAs.Value = append(s.HPAs.Value, h)
	}
}

func unsure(s *snapshot.Snapshot) {
	s.Record.Status.Receipt = &v1alpha1.Receipt{Containers: []v1alpha1.ContainerReceipt{{Name: "app", CPU: &v1alpha1.Derivation{Confidence: 499_999}}}}
	usage := &v1alpha1.Usage{Points: 48}
	s.Record.Status.Receipt.Evidence.Containers = []v1alpha1.ContainerEvidence{{Name: "app", CPU: usage, Memory: usage}}
}

func both(edits ...func(*snapshot.Snapshot)) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) {
		for _, edit := range edits {
			edit(s)
		}
	}
}

func allBut(exempt ...plan.Action) []plan.Action {
	all := []plan.Action{plan.Open, plan.Resize, plan.CatchUp, plan.Undo, plan.Bump, plan.Boost, plan.Evict, plan.Persist, plan.Admit}
	return slices.DeleteFunc(all, func(a plan.Action) bool { return slices.Contains(exempt, a) })
}

func fewSamples(s *snapshot.Snapshot) {
	usage := &v1alpha1.Usage{Points: 47}
	s.Record.Status.Receipt = &v1alpha1.Receipt{
		Containers: []v1alpha1.ContainerReceipt{{Name: "app"}},
		Evidence:   v1alpha1.Evidence{Containers: []v1alpha1.ContainerEvidence{{Name: "app", CPU: usage, Memory: usage}}},
	}
}

type autoscaler = autoscalingv2.HorizontalPodAutoscaler

var workloadCases = []struct {
	name         string
	edit         func(*snapshot.Snapshot)
	want, phrase string
	// held lists the actions that get the verdict. The others get none.
	held []plan.Action
}{
	{"healthy", both(), "", "", nil},
	{"invalid settings", func(s *snapshot.Snapshot) { s.Settings = snapshot.Unknown[*settings.Settings]("cpu.overhead is bad") }, "Block:InvalidConfig", "cpu.overhead is bad", allBut(plan.Undo)},
	{"workload gone", func(s *snapshot.Snapshot) { s.Workload.Value = nil }, "Block:WorkloadUnavailable", "gone", allBut()},
	{"workload skipped", func(s *snapshot.Snapshot) {
		s.Workload.Value.Annotations = map[string]string{v1alpha1.AnnotationSkip: "True"}
	},
		"Block:WorkloadSkipped", "kubectl -n shop annotate deployment/web attune.io/skip-", allBut(plan.Undo)},
	{"pods unreadable", func(s *snapshot.Snapshot) { s.Pods = snapshot.Unknown[[]*workload.Pod]("forbidden") }, "Block:PodListUnavailable", "forbidden", allBut(plan.Admit)},
	{"Recommend", mode(v1alpha1.UpdateRecommend), "Block:ModeDoesNotResize",
		`kubectl -n shop patch attunepolicy web --type merge -p '{"spec":{"updateStrategy":{"type":"Auto"}}}'`, allBut(plan.Undo)},
	{"Recommend for runs and templates", both(mode(v1alpha1.UpdateRecommend), func(s *snapshot.Snapshot) {
		s.Workload.Value.Batch, s.Settings.Value.Update.TemplatePersistence = true, v1alpha1.PersistOnRecommendation
	}), "Block:ModeDoesNotResize", "", allBut(plan.Undo, plan.Admit, plan.Persist)},
	{"Observe for runs and templates", both(mode(v1alpha1.UpdateObserve), func(s *snapshot.Snapshot) {
		s.Workload.Value.Batch, s.Settings.Value.Update.TemplatePersistence = true, v1alpha1.PersistOnRecommendation
	}), "Block:ModeDoesNotResize", "", allBut(plan.Undo)},
	{"features off", func(s *snapshot.Snapshot) { s.Settings.Value = settings.BuiltIn(); mode(v1alpha1.UpdateAuto)(s) }, "Block:FeatureOff", "", []plan.Action{plan.Bump, plan.Boost, plan.Evict, plan.Persist, plan.Admit}},
	{"kube-* not opted in", func(s *snapshot.Snapshot) { s.Namespace.Value.Name = "kube-flannel" }, "Block:FeatureOff", "attune.io/initial-sizing=enabled", []plan.Action{plan.Admit}},
	{"namespace opted out", func(s *snapshot.Snapshot) {
		s.Namespace.Value.Labels = map[string]string{v1alpha1.LabelInitialSizing: "disabled"}
	}, "Block:FeatureOff", "initial-sizing=disabled", []plan.Action{plan.Admit}},
	{"no webhook", func(s *snapshot.Snapshot) { s.Cluster.NoSizingWebhook = true }, "Block:FeatureOff", "not installed", []plan.Action{plan.Admit}},
	{"paused", func(s *snapshot.Snapshot) { s.Settings.Value.Paused = true }, "Block:Paused", `"paused":false`, allBut(plan.Undo)},
	{"frozen", func(s *snapshot.Snapshot) {
		s.Namespace.Value.Annotations = map[string]string{v1alpha1.AnnotationFreeze: "true"}
	},
		"Block:NamespaceFrozen", "kubectl attune unfreeze -n shop", allBut(plan.Undo)},
	{"made during a freeze of all", func(s *snapshot.Snapshot) {
		s.Namespace.Value.CreationTimestamp, s.Policy.FrozenWithAll = metav1.NewTime(noon), noon.Add(-time.Second).Format(time.RFC3339)
	}, "Block:NamespaceFrozen", "made while all were frozen", allBut(plan.Undo)},
	{"made before a freeze of all", func(s *snapshot.Snapshot) {
		s.Namespace.Value.CreationTimestamp, s.Policy.FrozenWithAll = metav1.NewTime(noon), noon.Format(time.RFC3339)
	}, "", "", nil},
	{"workload paused", func(s *snapshot.Snapshot) { s.Record.Status.State.Paused = true }, "Block:Paused", "kubectl attune resume", allBut(plan.Undo)},
	{"request unreadable", func(s *snapshot.Snapshot) { s.Request = snapshot.Unknown[v1alpha1.AttuneRequestSpec]("forbidden") }, "Block:RequestUnavailable", "forbidden", allBut(plan.Undo)},
	{"thawed", func(s *snapshot.Snapshot) {
		s.Namespace.Value.Annotations = map[string]string{v1alpha1.AnnotationFreeze: "false"}
	}, "", "", nil},
	{"namespace unreadable", func(s *snapshot.Snapshot) { s.Namespace = snapshot.Unknown[*corev1.Namespace]("forbidden") }, "Block:NamespaceFrozen", "cannot read namespace", allBut(plan.Undo)},
	{"no resize API", func(s *snapshot.Snapshot) { s.Cluster.Resize = false }, "Block:ResizeUnsupported", "InPlacePodVerticalScaling", allBut(plan.Evict, plan.Persist, plan.Admit)},
	{"not measured yet", func(s *snapshot.Snapshot) { s.Measured = nil }, "Wait:InsufficientData", "", allBut(plan.Undo, plan.Bump)},
	{"backend down", data(v1alpha1.MeasurementUnavailable), "Wait:MetricsUnavailable", "doctor -n shop", allBut(plan.Undo, plan.Bump)},
	{"stale", data(v1alpha1.MeasurementStale), "Wait:StaleRecommendation", "", allBut(plan.Undo, plan.Bump)},
	{"ambiguous", data(v1alpha1.MeasurementAmbiguous), "Block:AmbiguousMetrics", "", allBut(plan.Undo, plan.Bump)},
	{"no samples", data(v1alpha1.MeasurementEmpty), "Wait:InsufficientData", "", allBut(plan.Undo, plan.Bump, plan.Boost)},
	{"few samples", fewSamples, "Wait:InsufficientData", "48", allBut(plan.Undo, plan.Bump, plan.Boost)},
	{"low confidence", unsure, "Wait:LowConfidence", "0.5", []plan.Action{plan.Admit}},
	{"low confidence in a proven size", both(unsure, func(s *snapshot.Snapshot) { s.Record.Status.State.Accepted = &v1alpha1.Accepted{} }), "", "", nil},
	{"VPAs unreadable", func(s *snapshot.Snapshot) { s.VPAs = snapshot.Unknown[[]snapshot.VPA]("forbidden") }, "Block:VPAListUnavailable", "", allBut()},
	{"HPAs unreadable", func(s *snapshot.Snapshot) { s.HPAs = snapshot.Unknown[[]hpa.Autoscaler]("forbidden") }, "Block:HPAListUnavailable", "", allBut()},
	{"HPA on CPU", scaledBy(func(*autoscaler) {}), "", "", nil},
	{"HPA at zero", scaledBy(func(h *autoscaler) {
		h.Spec.Metrics, h.Status.Conditions = nil, []autoscalingv2.HorizontalPodAutoscalerCondition{{Type: "ScaledToZero", Status: corev1.ConditionTrue}}
	}), "Wait:ScaledToZero", "HorizontalPodAutoscaler/web", allBut(plan.Admit)},
	{"scaled to zero", func(s *snapshot.Snapshot) { s.Workload.Value.Replicas = 0 }, "Wait:ScaledToZero", "", allBut(plan.Admit)},
	{"rollout", func(s *snapshot.Snapshot) { s.Workload.Value.Rollout = "old pods" }, "Wait:RolloutInProgress", "rollout status deployment/web", allBut(plan.Undo, plan.Bump, plan.Boost, plan.Admit)},
	{"partial rollout", func(s *snapshot.Snapshot) { s.Pods.Value[1].Outdated = "old" }, "Wait:RolloutInProgress", "", []plan.Action{plan.Persist}},
	{"unknown revision", func(s *snapshot.Snapshot) { s.Workload.Value.RevisionUnknown = "no list" }, "Block:DaemonSetRevisionUnavailable", "no list", allBut(plan.Undo, plan.Bump, plan.Boost, plan.Admit)},
	{"a Job's template", func(s *snapshot.Snapshot) { s.Workload.Value.Kind = v1alpha1.KindJob }, "Block:TemplateImmutable", "", []plan.Action{plan.Persist}},
	{"cooldown", changedAgo(59*time.Minute, 0), "Wait:CooldownActive", "12:01:00", []plan.Action{plan.Open}},
	{"cooldown over", changedAgo(time.Hour, 0), "", "", nil},
	{"backoff", changedAgo(15*time.Hour, 9), "Wait:CooldownActive", "16 times", []plan.Action{plan.Open}},
	{"OneShot cooldown", both(mode(v1alpha1.UpdateOneShot), changedAgo(time.Minute, 0)), "Wait:CooldownActive", "", []plan.Action{plan.Open, plan.Resize, plan.CatchUp}},
	{"outside the window", nightly, "Wait:OutsideWindow", "2026-03-06 21:00:00", []plan.Action{plan.Open, plan.Resize, plan.CatchUp, plan.Evict, plan.Persist}},
}

func TestWorkloadGates(t *testing.T) {
	t.Parallel()
	for _, c := range workloadCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := healthy("1 1Gi")
			pod := s.Pods.Value[0]
			c.edit(s)
			for _, a := range actions {
				got := New(s).Workload(a)
				if want, listed := differs[c.name][a]; listed {
					expect(t, got, want, "")
				} else if slices.Contains(c.held, cmp.Or(like[a], a)) {
					expect(t, got, c.want, c.phrase)
				} else if len(got) > 0 {
					t.Errorf("%b is held: %v", a, got)
				}
				// No missing fact may trip a pod gate.
				New(s).Pod(Proposal{Action: a, Pod: plan.NewPod(pod), From: pod.SpecResources, To: pod.SpecResources})
			}
		})
	}
}

func TestEveryBlockerShowsAtOnceInTheSameWordsOnEachPass(t *testing.T) {
	t.Parallel()
	s := healthy("1 1Gi")
	both(nightly, changedAgo(time.Minute, 0), data(v1alpha1.MeasurementStale), mode(v1alpha1.UpdateRecommend))(s)
	first := New(s).Workload(plan.Open)
	expect(t, first, "Block:ModeDoesNotResize Wait:StaleRecommendation Wait:CooldownActive Wait:OutsideWindow", "")
	s.Now = s.Now.Add(1234 * time.Second)
	same := func(a, b v1alpha1.Verdict) bool {
		return a.Message == b.Message && a.Fix == b.Fix && a.Until.Equal(b.Until)
	}
	if second := New(s).Workload(plan.Open); !slices.EqualFunc(first, second, same) {
		t.Errorf("first %v\nthen %v", first, second)
	}
}
