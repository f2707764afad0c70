package decide_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

func sizingAs(kind string) string { return "updateStrategy: {initialSizing: true, type: " + kind + "}" }

// admitted puts a pod of the template to the webhook's rules.
func (w *world) admitted() *corev1.Pod {
	pod := &corev1.Pod{Spec: *w.template.DeepCopy()}
	result := decide.Admit(w.snapshot(), pod)
	result.ApplyTo(pod)
	return pod
}

// addAdmittedPod is addPod with the webhook on.
func (w *world) addAdmittedPod() *modelPod {
	admitted, template := w.admitted(), w.template
	w.template = admitted.Spec
	pod := w.addPod()
	w.template, pod.Labels, pod.Annotations = template, admitted.Labels, admitted.Annotations
	return pod
}

func (w *world) wantNewPod(want string, skipped v1alpha1.Reason) {
	w.t.Helper()
	pod := workload.NewPod(w.admitted())
	if reason, _ := trial.NotSized(pod.Annotations); pod.SpecResources[app] != sized(want) || reason != skipped {
		w.t.Fatalf("a new pod has %v and %v, want %s and %q\n%s", pod.SpecResources[app], pod.Annotations, want, skipped, w.dump())
	}
}

func TestEachGateKeepsANewPodAtTheTemplatesSize(t *testing.T) {
	quota := func(spec corev1.ResourceQuotaSpec) []corev1.ResourceQuota {
		return []corev1.ResourceQuota{{Spec: spec, Status: corev1.ResourceQuotaStatus{Used: workload.Requirements(sized("1 1Gi")).Requests}}}
	}
	namespace := func(name, label string) func(*snapshot.Snapshot) {
		return func(s *snapshot.Snapshot) {
			if s.Namespace.Value.Name = name; label != "" {
				s.Namespace.Value.Labels = map[string]string{v1alpha1.LabelInitialSizing: label}
			}
		}
	}
	cases := []struct {
		name, spec string
		reason     v1alpha1.Reason
		tweak      func(*snapshot.Snapshot)
		// unproven is set where no size has been accepted.
		unproven bool
	}{
		{name: "nothing"},
		{name: "one shot", spec: sizingAs("OneShot")},
		{name: "an idle workload", tweak: func(s *snapshot.Snapshot) { s.Workload.Value.Replicas = 0 }},
		{name: "switched off", spec: "updateStrategy: {type: Auto, initialSizing: false}", reason: v1alpha1.ReasonFeatureOff},
		{name: "no webhook", reason: v1alpha1.ReasonFeatureOff, tweak: func(s *snapshot.Snapshot) { s.Cluster.NoSizingWebhook = true }},
		{name: "opted out", reason: v1alpha1.ReasonFeatureOff, tweak: namespace("shop", "disabled")},
		{name: "another value", reason: v1alpha1.ReasonFeatureOff, tweak: namespace("shop", "false")},
		{name: "kube-system", reason: v1alpha1.ReasonFeatureOff, tweak: namespace("kube-system", "")},
		{name: "kube-system, opted in", tweak: namespace("kube-system", "enabled")},
		{name: "no resizes", reason: verdict.ReasonNotRevertible, tweak: func(s *snapshot.Snapshot) { s.Cluster.Resize = false }},
		{name: "Recommend", spec: sizingAs("Recommend"), reason: v1alpha1.ReasonModeDoesNotResize},
		{name: "Recommend on a Job", spec: sizingAs("Recommend"), tweak: func(s *snapshot.Snapshot) { s.Workload.Value.Batch = true }},
		{name: "Observe on a Job", spec: sizingAs("Observe"), reason: v1alpha1.ReasonModeDoesNotResize, tweak: func(s *snapshot.Snapshot) { s.Workload.Value.Batch = true }},
		{name: "a canary", spec: sizingAs("Canary, canary: {percentage: 50}"), reason: v1alpha1.ReasonCanaryInProgress, unproven: true},
		{name: "an unproven size", reason: verdict.ReasonSizeUnproven, unproven: true},
		{name: "paused", spec: "paused: true, " + sizingAs("Auto"), reason: v1alpha1.ReasonPaused},
		{name: "frozen", reason: v1alpha1.ReasonNamespaceFrozen, tweak: func(s *snapshot.Snapshot) {
			s.Namespace.Value.Annotations = map[string]string{v1alpha1.AnnotationFreeze: "true"}
		}},
		{name: "namespace unread", reason: v1alpha1.ReasonNamespaceFrozen, tweak: func(s *snapshot.Snapshot) { s.Namespace = snapshot.Unknown[*corev1.Namespace]("forbidden") }},
		{name: "HPAs unread", reason: v1alpha1.ReasonHPAListUnavailable, tweak: func(s *snapshot.Snapshot) { s.HPAs = snapshot.Unknown[[]hpa.Autoscaler]("forbidden") }},
		{name: "a VPA", reason: v1alpha1.ReasonVPAConflict, tweak: func(s *snapshot.Snapshot) { s.VPAs.Value = []snapshot.VPA{{Name: "web"}} }},
		{name: "VPAs unread", reason: v1alpha1.ReasonVPAListUnavailable, tweak: func(s *snapshot.Snapshot) { s.VPAs = snapshot.Unknown[[]snapshot.VPA]("forbidden") }},
		{name: "stale", reason: v1alpha1.ReasonStaleRecommendation, tweak: func(s *snapshot.Snapshot) { s.Record.Status.Measurement.State = v1alpha1.MeasurementStale }},
		{name: "low confidence", unproven: true, reason: v1alpha1.ReasonLowConfidence, tweak: func(s *snapshot.Snapshot) {
			s.Record.Status.Receipt.Containers[0].CPU.Confidence = int64(49 * size.Percent)
		}},
		{name: "no node is large enough", reason: v1alpha1.ReasonNodeAllocatable, tweak: func(s *snapshot.Snapshot) {
			s.AllNodes.Value = podspec.Nodes("8 600Mi")
		}},
		{name: "a quota", reason: v1alpha1.ReasonQuotaExceeded, tweak: func(s *snapshot.Snapshot) {
			s.Quotas.Value = quota(corev1.ResourceQuotaSpec{Hard: workload.Requirements(sized("8 1600Mi")).Requests})
		}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, 1, "800m 512Mi", "")
			if w.webhook = true; !c.unproven {
				w.setPolicy(auto)
			}
			w.run(10 * time.Minute)
			if w.setPolicy(auto); c.spec != "" {
				w.setPolicy(c.spec)
			}
			if w.tweak = c.tweak; c.reason == "" {
				w.wantNewPod("480m 650Mi", "")
			} else {
				w.wantNewPod("800m 512Mi", c.reason)
			}
		})
	}
}

func TestANewPodGetsLimitsOnlyWhereThePolicyControlsThem(t *testing.T) {
	for spec, want := range map[string]string{
		"": "480m/1600m 600Mi/600Mi",
		"cpu: {controlledValues: RequestsAndLimits},":                       "480m/960m 600Mi/600Mi",
		"cpu: {controlledValues: RequestsAndLimits, limitMultiplier: '3'},": "480m/1440m 600Mi/600Mi",
	} {
		w := newWorld(t, 1, "800m/1600m 512Mi/600Mi", spec+sizingAs("Auto"))
		w.run(10 * time.Minute)
		w.wantNewPod(want, "")
	}
}

func TestANewPodKeepsToAMinimumThatWasRaisedAfterItsSizePassed(t *testing.T) {
	w := newWorld(t, 1, "800m 1Gi", sizingAs("Auto"))
	w.run(10 * time.Minute)
	w.setPolicy("cpu: {minAllowed: 700m}, " + sizingAs("Auto"))
	w.wantNewPod("700m 1Gi", "")
}

func TestALimitRangeBoundsANewPodsSize(t *testing.T) {
	w := newWorld(t, 1, "800m 1Gi", sizingAs("Auto"))
	w.run(10 * time.Minute)
	w.tweak = func(s *snapshot.Snapshot) {
		least := corev1.LimitRangeItem{Type: corev1.LimitTypeContainer, Min: corev1.ResourceList{size.CPU: size.ToQuantity(size.CPU, 600)}}
		s.LimitRanges.Value = []corev1.LimitRange{{Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{least}}}}
	}
	w.wantNewPod("600m 1Gi", "")
}

func TestABestEffortPodIsNotSizedIntoAQuota(t *testing.T) {
	w := newWorld(t, 0, "0 0", sizingAs("Recommend"))
	w.batch = true
	w.template.Containers[0].Resources = corev1.ResourceRequirements{}
	w.settle()
	w.wantNewPod("480m 650Mi", "")
	w.tweak = func(s *snapshot.Snapshot) {
		s.Quotas.Value = []corev1.ResourceQuota{{Spec: corev1.ResourceQuotaSpec{Scopes: []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeNotBestEffort}}}}
	}
	w.wantNewPod("0 0", v1alpha1.ReasonQuotaExceeded)
}

func TestNewPodsFollowACanaryOnlyOnceItIsPromoted(t *testing.T) {
	w := newWorld(t, 4, "800m 1Gi", sizingAs("Canary, canary: {percentage: 25, observationPeriod: 10m, autoPromote: true}"))
	w.run(time.Minute)
	w.wantNewPod("800m 1Gi", v1alpha1.ReasonCanaryInProgress)
	w.run(30 * time.Minute)
	w.wantNewPod("480m 1Gi", "")
}

func TestAJobsCanaryFinishesThroughItsNextRun(t *testing.T) {
	w := newWorld(t, 0, "800m 1Gi", sizingAs("Canary, canary: {percentage: 25, observationPeriod: 10m, autoPromote: true}"))
	w.batch = true
	for range 3 {
		w.run(20 * time.Minute)
		run := w.addAdmittedPod()
		w.run(time.Minute)
		run.edit().Status.Phase = corev1.PodSucceeded
	}
	w.run(20 * time.Minute)
	w.wantSizes("480m 1Gi")
	if state := w.record.Status.State; state.Open != nil || state.Accepted == nil {
		t.Errorf("the canary has not finished\n%s", w.dump())
	}
}

func TestANewPodGetsNoCutThatRunningPodsAreNotGiven(t *testing.T) {
	const closed = "schedule: {windows: [{start: '02:00', end: '03:00'}]}"
	for name, c := range map[string]struct {
		template, strategy, want string
		reason                   v1alpha1.Reason
	}{
		"outside the schedule":             {"800m 512Mi", closed, "800m 512Mi", verdict.ReasonSizeUnproven},
		"a Guaranteed pod":                 {"800m/800m 1Gi/1Gi", "", "800m/800m 1Gi/1Gi", verdict.ReasonSizeUnproven},
		"only the raise, if pods may move": {"800m 512Mi", "resizeMethod: InPlaceOrRecreate, " + closed, "800m 650Mi", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 2, c.template, "updateStrategy: {type: Auto, "+c.strategy+"}")
			w.webhook = true
			w.run(10 * time.Minute)
			w.wantSizes(c.template)
			w.wantNewPod(c.want, c.reason)
		})
	}
}

func TestAJobsRunIsNotGivenWhatCouldNotBeReverted(t *testing.T) {
	for name, edit := range map[string]func(*corev1.PodSpec){
		"pod-level resources on 1.34": func(spec *corev1.PodSpec) { spec.Resources = new(workload.Requirements(sized("2/4 2Gi/4Gi"))) },
		"Guaranteed": func(spec *corev1.PodSpec) {
			spec.Containers[0].Resources.Limits = spec.Containers[0].Resources.Requests
		},
		"Windows": func(spec *corev1.PodSpec) { spec.NodeSelector = map[string]string{corev1.LabelOSStable: "windows"} },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 0, "800m 1Gi", auto)
			w.webhook, w.batch = true, true
			edit(&w.template)
			w.run(10 * time.Minute)
			w.wantVerdict(verdict.ReasonNotRevertible)
			if born := decide.AdmitNext(w.snapshot()); born.Sizes != nil || w.record.Status.State.Open != nil {
				t.Errorf("the next run gets %v\n%s", born.Sizes, w.dump())
			}
		})
	}
}

func TestHarmAtAnUnprovenInitialSizeIsRevertedAndNotRepeated(t *testing.T) {
	closed := sizingAs("Auto, resizeMethod: InPlaceOrRecreate, schedule: {windows: [{start: '02:00', end: '03:00'}]}")
	w := newWorld(t, 1, "400m 800Mi", closed)
	w.settle()
	pod := w.addAdmittedPod()
	w.run(time.Minute)
	w.wantSizes("400m 800Mi", "480m 800Mi")
	pod.kill("Error")
	pod.kill("Error")
	w.run(time.Minute)
	w.wantSizes("400m 800Mi")
	w.wantHistory("InitialSizing Reverted restart")
	w.wantNewPod("400m 800Mi", v1alpha1.ReasonReverted)
}

func TestAPodThatIsAdmittedAgainIsJudgedFromTheStart(t *testing.T) {
	w := newWorld(t, 1, "400m 1Gi", "cpu: {startupBoost: {multiplier: '2', duration: 2m}}, "+sizingAs("Auto"))
	w.run(10 * time.Minute)
	w.wantNewPod("960m 1Gi", "")
	pod := w.admitted()
	if !decide.Unadmit(pod) || decide.Unadmit(pod) || !equality.Semantic.DeepEqual(pod, &corev1.Pod{Spec: w.template}) {
		t.Errorf("something is left of the first admission: %+v", pod)
	}
}

func TestABoostThatCouldNotBeEndedIsLeftOutAtCreation(t *testing.T) {
	for name, edit := range map[string]func(*corev1.PodSpec){
		"pod-level resources on 1.34": func(spec *corev1.PodSpec) { spec.Resources = new(workload.Requirements(sized("2/4 2Gi/4Gi"))) },
		"a restart": func(spec *corev1.PodSpec) {
			spec.Containers[0].ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: size.CPU, RestartPolicy: corev1.RestartContainer}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 0, "480m 1Gi", "cpu: {startupBoost: {multiplier: '2', duration: 2m}}, "+sizingAs("Auto"))
			edit(&w.template)
			w.settle()
			w.wantNewPod("480m 1Gi", v1alpha1.ReasonAlreadySized)
			if verdicts := decide.AdmitNext(w.snapshot()).Verdicts; len(verdicts) == 0 || !strings.HasPrefix(verdicts[0].Message, "No startup boost") {
				t.Errorf("got the verdicts %+v", verdicts)
			}
		})
	}
}

func TestAPodIsEvictedOnlyIfAdmissionWouldSizeItsReplacement(t *testing.T) {
	for kind, evicts := range map[string]bool{"Auto": true, "Canary, canary: {percentage: 50}": false} {
		w := newWorld(t, 2, "350m 1Gi", sizingAs(kind+", resizeMethod: InPlaceOrRecreate"))
		w.refuse = func(string) *snapshot.Failure { return &snapshot.Failure{Kind: snapshot.NodeTooSmall} }
		var evicted, pointless bool
		for range 10 {
			w.pass()
			evicted = evicted || w.record.Status.State.Eviction != nil
			pointless = pointless || w.has(v1alpha1.ReasonEvictionBlocked)
		}
		if evicted != evicts || !evicts && !pointless {
			t.Errorf("%s: evicted = %t\n%s", kind, evicted, w.dump())
		}
	}
}
