package decide_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	guaranteed = "2/2 2Gi/2Gi"
	aggressive = "preset: Aggressive, updateStrategy: {type: Auto}"
	burstable  = "updateStrategy: {type: Auto, qosClass: AllowBurstable}"
)

// newAdmittingWorld has the webhook, and checks that no resize changes a pod's class.
func newAdmittingWorld(t *testing.T, replicas int, template, spec string) *world {
	t.Helper()
	w := newWorld(t, replicas, template, spec)
	w.webhook = true
	w.check = func(action plan.PodAction) {
		if spec := &action.Pod.Spec; workload.QoS(spec, action.Resize) != workload.QoS(spec, action.Pod.SpecResources) {
			t.Fatalf("a resize to %v changes the class\n%s", action.Resize, w.dump())
		}
	}
	return w
}

// restartAll replaces every pod through the webhook.
func (w *world) restartAll() {
	for range len(w.pods) {
		w.pods = w.pods[1:]
		w.addAdmittedPod()
	}
}

func (w *world) wantActivity(want v1alpha1.Activity) {
	w.t.Helper()
	if got := w.record.Status.Activity; got != want {
		w.t.Fatalf("the activity is %s, want %s\n%s", got, want, w.dump())
	}
}

func TestAGuaranteedPodWaitsForItsRolloutAndThenFallsInPlace(t *testing.T) {
	w := newAdmittingWorld(t, 3, guaranteed, aggressive)
	w.run(48 * time.Hour)
	w.wantSizes(guaranteed)
	w.wantSaid(verdict.ReasonAwaitingRollout, "next rollout", "rollout restart deployment/web")
	w.wantActivity(v1alpha1.ActivityWaiting)
	if w.created != 3 || len(w.resizes) > 0 || len(w.record.Status.History) > 1 {
		t.Fatalf("the wait was not quiet\n%s", w.dump())
	}
	w.restartAll()
	w.wantSizes("1/2 1434Mi/2Gi")
	w.run(6 * time.Hour)
	w.wantSizes("500m/2 703Mi/2Gi")
	w.wantNewPod("500m/2 703Mi/2Gi", "")
	w.wantActivity(v1alpha1.ActivitySettled)
}

func TestAChangeThatAwaitsARolloutOutlastsTheLastOldPod(t *testing.T) {
	w := newAdmittingWorld(t, 1, guaranteed, aggressive)
	w.run(10 * time.Minute)
	w.pods = nil
	w.run(time.Minute)
	w.wantNewPod("1/2 1434Mi/2Gi", "")
}

func TestOneNewPodProvesTheSizeWhileTheOthersStayGuaranteed(t *testing.T) {
	w := newAdmittingWorld(t, 2, guaranteed, burstable)
	w.run(time.Hour)
	w.addAdmittedPod()
	w.run(4 * time.Hour)
	w.wantSizes(guaranteed, guaranteed, "500m/2 2Gi/2Gi")
	w.wantVerdict(verdict.ReasonAwaitingRollout)
	w.wantNewPod("500m/2 2Gi/2Gi", "")
}

func TestAPodThatMayNotHaveTheCutYetOnlyLeavesItsClass(t *testing.T) {
	queued := func(s *snapshot.Snapshot) { s.Brake = &snapshot.Brake{Waiting: true} }
	for name, c := range map[string]struct {
		spec  string
		tweak func(*snapshot.Snapshot)
	}{
		"no place at the brake": {burstable, queued},
		"a canary":              {"updateStrategy: {type: Canary, qosClass: AllowBurstable, canary: {autoPromote: true}}", nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAdmittingWorld(t, 2, guaranteed, c.spec)
			w.tweak = c.tweak
			w.run(time.Hour)
			w.restartAll()
			w.wantSizes("1999m/2 2Gi/2Gi")
			w.tweak = func(s *snapshot.Snapshot) { s.Brake = &snapshot.Brake{} }
			w.run(5 * time.Hour)
			w.wantSizes("500m/2 2Gi/2Gi")
		})
	}
}

func TestWhatKeepsAPodGuaranteed(t *testing.T) {
	metrics := func(evidence v1alpha1.PinningEvidence) func(*world) {
		return func(w *world) {
			w.tweak = func(s *snapshot.Snapshot) { s.Measured.Pinning = v1alpha1.Pinning{Evidence: evidence, Node: "node"} }
		}
	}
	for says, prepare := range map[string]func(*world){
		"set updateStrategy.qosClass to AllowBurstable": func(w *world) { w.setPolicy("preset: Aggressive, updateStrategy: {type: Auto, qosClass: Keep}") },
		"critical priority":                             func(w *world) { w.template.PriorityClassName = "system-node-critical" },
		"huge pages": func(w *world) {
			w.template.Containers[0].Resources.Limits["hugepages-2Mi"] = resource.MustParse("64Mi")
		},
		"the CPU manager of node node": metrics(v1alpha1.PinningMetrics),
		"cannot be read":               metrics(v1alpha1.PinningUnread),
		"refused a resize under its static policy": func(w *world) {
			refused := w.addPod()
			refused.setCondition(corev1.PodResizePending, true, corev1.PodReasonInfeasible, "Resize is infeasible for Guaranteed Pods alongside CPU Manager static policy")
			w.pass()
			w.pods = nil
		},
	} {
		t.Run(says, func(t *testing.T) {
			w := newAdmittingWorld(t, 0, guaranteed, aggressive)
			prepare(w)
			w.addPod()
			w.run(2 * time.Hour)
			w.wantSaid(v1alpha1.ReasonQoSClassChange, says)
			w.restartAll()
			w.wantSizes(guaranteed)
			if held := w.record.Status.Containers[0]; *held.Suggested != sized(guaranteed) || len(held.Held) != 2 {
				t.Errorf("a file would get %v", held.Suggested)
			}
		})
	}
}

func TestWholeCoresAloneKeepNoPodGuaranteed(t *testing.T) {
	w := newAdmittingWorld(t, 1, guaranteed, burstable)
	w.tweak = func(s *snapshot.Snapshot) { s.Measured.Pinning.Evidence = v1alpha1.PinningNone }
	w.run(time.Hour)
	w.wantNewPod("1/2 2Gi/2Gi", "")
	if c := w.record.Status.Containers[0]; *c.Suggested != sized("480m/2 2Gi/2Gi") || c.Held != nil {
		t.Errorf("a file would get %v, with %v held", c.Suggested, c.Held)
	}
}

func TestATemplateLeavesGuaranteedOnlyIfAllowed(t *testing.T) {
	for class, want := range map[string]string{"Keep": guaranteed, "AllowBurstable": "1/2 2Gi/2Gi"} {
		w := newWorld(t, 2, guaranteed, "updateStrategy: {type: Recommend, templatePersistence: {enabled: true, when: OnRecommendation}, qosClass: "+class+"}")
		w.run(time.Minute)
		w.wantTemplate(want)
	}
}

func TestASidecarThatMakesThePodsBurstableFreesAGuaranteedTemplate(t *testing.T) {
	w := newWorld(t, 0, guaranteed, "")
	w.admit = func(spec *corev1.PodSpec) {
		spec.Containers = append(spec.Containers, corev1.Container{Name: "istio-proxy", Resources: workload.Requirements(sized("100m 128Mi"))})
	}
	w.addPod()
	w.pass()
	if c := w.record.Status.Containers[0]; *c.Suggested != sized("480m/2 2Gi/2Gi") {
		t.Errorf("a file would get %v, with %v held", c.Suggested, c.Held)
	}
}

func TestEveryWayBackReachesAPodThatWasCreatedBurstable(t *testing.T) {
	const nearly = "1999m/2 2Gi/2Gi"
	for name, c := range map[string]struct {
		spec         string
		happen       func(*world)
		pods, newPod string
	}{
		"usage outgrows it": {burstable, func(w *world) {
			w.cpu = 1900
			w.tweak = func(s *snapshot.Snapshot) {
				s.Measured.Evidence.Containers[0].CPU.Latest = &v1alpha1.LatestUsage{Low: 1900, High: 1900}
			}
		}, nearly, guaranteed},
		"an undo":     {burstable, func(w *world) { w.ask(v1alpha1.AnnotationPrefixUndo, "template@1") }, nearly, guaranteed},
		"an OOM kill": {"controlledResources: [memory], " + aggressive, (*world).killForMemory, "2/2 2047Mi/2Gi", guaranteed},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAdmittingWorld(t, 2, guaranteed, c.spec)
			w.run(time.Hour)
			w.restartAll()
			w.run(6 * time.Hour)
			c.happen(w)
			w.run(2 * time.Minute)
			w.wantSizes(c.pods)
			if name != "usage outgrows it" {
				w.wantVerdict(verdict.ReasonStaysBurstable)
			}
			resizes := w.resizes[w.pods[0].Name]
			if w.run(5 * time.Hour); w.resizes[w.pods[0].Name] != resizes {
				t.Fatalf("the pod is resized again\n%s", w.dump())
			}
			w.restartAll()
			w.wantSizes(c.newPod)
		})
	}
}

func TestHarmToTheFirstBurstablePodIsRevertedAndTheNextIsGuaranteed(t *testing.T) {
	w := newAdmittingWorld(t, 1, guaranteed, burstable)
	w.run(time.Hour)
	pod := w.addAdmittedPod()
	w.run(time.Minute)
	pod.crashTwice()
	w.run(time.Minute)
	w.wantSizes(guaranteed, "1999m/2 2Gi/2Gi")
	w.wantVerdict(verdict.ReasonStaysBurstable)
	w.restartAll()
	w.wantSizes(guaranteed)
}

func TestATemplateWithNoRequestsSaysWhatIsMissingAndNewPodsCanGetIt(t *testing.T) {
	w := newAdmittingWorld(t, 2, "", auto)
	w.run(time.Hour)
	w.wantSaid(v1alpha1.ReasonRequestMissing, "app has no cpu request", `{"addMissingRequests":true}`)
	w.wantSaid(v1alpha1.ReasonRequestMissing, "app has no memory request")
	w.wantActivity(v1alpha1.ActivityBlocked)
	w.wantNewPod("", v1alpha1.ReasonRequestMissing)

	w.setPolicy("updateStrategy: {type: Auto, addMissingRequests: true}")
	w.run(time.Hour)
	w.wantSizes("")
	w.wantSaid(verdict.ReasonAwaitingRollout, "has no cpu request")
	w.wantActivity(v1alpha1.ActivityWaiting)
	w.restartAll()
	w.wantSizes("480m 650Mi")
	w.cpu = 600
	w.run(3 * time.Hour)
	w.wantSizes("720m 650Mi")
	w.wantNewPod("720m 650Mi", "")
	w.wantActivity(v1alpha1.ActivitySettled)

	w.setPolicy(auto)
	w.settle()
	w.wantNewPod("", v1alpha1.ReasonRequestMissing)
}

func TestWhatKeepsARequestFromANewPod(t *testing.T) {
	tweak := func(f func(*snapshot.Snapshot)) func(*world) { return func(w *world) { w.tweak = f } }
	quota := func(spec corev1.ResourceQuotaSpec) func(*world) {
		used := corev1.ResourceQuotaStatus{Used: workload.Requirements(sized("1 1Gi")).Requests}
		return tweak(func(s *snapshot.Snapshot) {
			s.Quotas.Value = []corev1.ResourceQuota{{ObjectMeta: metav1.ObjectMeta{Name: "team"}, Spec: spec, Status: used}}
		})
	}
	for name, c := range map[string]struct {
		prepare func(*world)
		want    string
		reason  v1alpha1.Reason
	}{
		"an HPA that would start to scale": {func(w *world) { w.autoscale(size.CPU) }, "0 650Mi", ""},
		"a full quota":                     {quota(corev1.ResourceQuotaSpec{Hard: workload.Requirements(sized("1200m")).Requests}), "", v1alpha1.ReasonQuotaExceeded},
		"a quota that exempts BestEffort":  {quota(corev1.ResourceQuotaSpec{Scopes: []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeNotBestEffort}}), "", v1alpha1.ReasonQuotaExceeded},
		"no room on any node": {func(w *world) {
			w.tweak = func(s *snapshot.Snapshot) {
				s.AllNodes, s.Requested = snapshot.Known([]*corev1.Node{&w.node}), map[string]snapshot.Amounts{"node": {CPU: 999_900}}
			}
		}, "", v1alpha1.ReasonNodeNeighbors},
		"a pause":                  {func(w *world) { w.setPolicy("paused: true, " + aggressive) }, "", v1alpha1.ReasonPaused},
		"controlledResources: cpu": {func(w *world) { w.setPolicy("controlledResources: [cpu], " + aggressive) }, "480m", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newAdmittingWorld(t, 1, "", aggressive)
			w.settle()
			c.prepare(w)
			w.run(time.Hour)
			w.wantNewPod(c.want, c.reason)
		})
	}
}

func TestAPodThatFindsNoNodeWithItsAddedRequestsGivesThemUp(t *testing.T) {
	w := newAdmittingWorld(t, 1, "", aggressive)
	w.run(time.Hour)
	pod := w.addAdmittedPod()
	pod.unschedule()
	w.run(50 * time.Second)
	w.wantSizes("", "480m 650Mi")
	w.run(20 * time.Second)
	w.wantSizes("", "1m 1Mi")
	w.run(time.Hour)
	w.wantSizes("", "1m 1Mi")
	w.wantEvents(verdict.ReasonRequestsWithdrawn, 1)

	pod.schedule()
	w.run(time.Minute)
	w.wantSizes("", "480m 650Mi")
}

func TestOnlyTheControlledResourcesMove(t *testing.T) {
	const both = "cpu: {startupBoost: {multiplier: '2', duration: 1h}}, memory: {allowDecrease: true, oomBump: {}}, " + auto
	for spec, want := range map[string]string{
		"controlledResources: [memory], ": "800m 717Mi",
		"controlledResources: [cpu], ":    "480m 1Gi",
		"controlledResources: [cpu], containerPolicies: [{containerName: app, controlledResources: [memory]}], ": "800m 717Mi",
	} {
		w := newAdmittingWorld(t, 2, "800m 1Gi", spec+both)
		w.run(3 * time.Hour)
		w.wantSizes(want)
		if c := w.record.Status.Containers[0]; c.Suggested.Request(c.Uncontrolled) != c.Template.Request(c.Uncontrolled) || c.Uncontrolled == "" {
			t.Errorf("%s: suggested %v, with %q uncontrolled", spec, c.Suggested, c.Uncontrolled)
		}
		if want == "480m 1Gi" {
			w.killForMemory()
			// The restart gets its boost, and no bump.
			w.wantSizes("960m 1Gi", want)
		} else {
			w.addAdmittedPod()
			w.run(time.Minute)
			w.wantSizes(want)
		}
	}
}
