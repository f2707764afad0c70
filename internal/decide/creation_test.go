package decide_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func (pod *modelPod) crashTwice() {
	pod.kill("Error")
	pod.kill("Error")
}

// unschedule leaves a new pod waiting for a node.
func (pod *modelPod) unschedule() {
	pod.edit().Spec.NodeName = ""
	pod.status().State = corev1.ContainerState{}
	pod.setReady(false)
	pod.Status.Phase = corev1.PodPending
	pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable})
}

// newPersistedWorld has just written a size to the template, and replaced no pod.
func newPersistedWorld(t *testing.T, spec string) *world {
	t.Helper()
	w := newWorld(t, 2, roomy, spec+persisting)
	w.run(6 * time.Minute)
	return w
}

// addIrreversiblySizedPod sizes a Job's run under Recommend, which alone allows that, and then switches to Auto.
func (w *world) addIrreversiblySizedPod() *modelPod {
	w.batch = true
	w.setPolicy(sizingAs("Recommend, qosClass: AllowBurstable"))
	w.settle()
	defer w.setPolicy(sizingAs("Auto"))
	return w.addAdmittedPod()
}

func TestAPodThatWasCreatedInAnotherQoSClassIsRevertedWithinIt(t *testing.T) {
	for _, c := range []struct{ template, created, reverted string }{
		{"800m/800m 1Gi/1Gi", "480m/800m 1Gi/1Gi", "799m/800m 1Gi/1Gi"},
		{"350m/480m 1Gi/1Gi", "480m/480m 1Gi/1Gi", "480m/480m 1Gi/1Gi"},
	} {
		w := newWorld(t, 0, c.template, "")
		pod := w.addIrreversiblySizedPod()
		w.run(time.Minute)
		w.wantSizes(c.created)
		pod.crashTwice()
		w.run(time.Minute)
		w.wantSizes(c.reverted)
		w.wantUntracked()
	}
}

func TestARevertThatNoResizeCanMakeSaysToReplaceThePod(t *testing.T) {
	for _, edit := range []func(*corev1.PodSpec){
		func(spec *corev1.PodSpec) { spec.Resources = new(workload.Requirements(sized("2/4 2Gi/4Gi"))) },
		func(spec *corev1.PodSpec) { spec.OS = &corev1.PodOS{Name: corev1.Windows} },
	} {
		w := newWorld(t, 0, "800m 1Gi", "")
		edit(&w.template)
		pod := w.addIrreversiblySizedPod()
		w.refuse = func(string) *snapshot.Failure { return &snapshot.Failure{Message: "invalid"} }
		pod.crashTwice()
		w.run(time.Minute)
		w.wantSaid(v1alpha1.ReasonRevertFailed, "kubectl delete pod -n shop "+pod.Name)
	}
}

func TestAKillThatKeepsANewPodPendingRestoresTheTemplateAndItsRevertIsRetried(t *testing.T) {
	w := newPersistedWorld(t, shrinking)
	pod := w.addPod()
	pod.edit().Status.Phase = corev1.PodPending
	w.refuse = func(string) *snapshot.Failure { return &snapshot.Failure{Message: "denied"} }
	pod.kill("OOMKilled")
	w.settle()
	w.wantTemplate(roomy)
	w.refuse = nil
	w.run(2 * time.Minute)
	w.wantSizes(memoryBack, memoryBack, roomy)
}

func TestPodsFromATemplateThatCannotBeRestoredAreReverted(t *testing.T) {
	w := newPersistedWorld(t, shrinking)
	w.rollOut()
	w.run(time.Minute)
	w.templateRefusal = "forbidden"
	w.pods[0].kill("OOMKilled")
	w.run(time.Minute)
	w.rollOut()
	w.settle()
	w.wantSizes(memoryBack)

	// The restore needs no list of pods.
	w.templateRefusal, w.tweak = "", func(s *snapshot.Snapshot) { s.Pods = snapshot.Unknown[[]*workload.Pod]("forbidden") }
	w.settle()
	w.wantTemplate(roomy)
}

func TestAnEditOfAnotherValueLeavesOurTemplateWriteOnTrial(t *testing.T) {
	w := newPersistedWorld(t, "")
	w.edit("480m/1600m 1Gi/1600Mi")
	w.run(time.Minute)
	w.pods[0].crashTwice()
	w.run(time.Minute)
	w.wantTemplate("800m/1600m 1Gi/1600Mi")
	w.wantEvents(v1alpha1.ReasonReverted, 1)
}

func TestAnOOMFloorDoesNotHideTheTemplateWriteBeforeIt(t *testing.T) {
	w := newPersistedWorld(t, "memory: {oomBump: {}}, ")
	w.rollOut()
	w.run(time.Minute)
	w.killForMemory()
	w.pods[1].crashTwice()
	w.run(time.Minute)
	w.wantTemplate("800m/1600m 960Mi/1600Mi")
}

func TestSteadyChurnDoesNotKeepATemplateOnTrial(t *testing.T) {
	w := newPersistedWorld(t, "")
	w.addPod()
	w.addPod()
	w.addPod()
	w.cpu = 250
	for range 30 {
		w.replace(0)
		w.run(3 * time.Minute)
	}
	w.wantTemplate("300m/1600m 800Mi/1600Mi")
}

func TestAnUndoReachesTheTemplateThroughItsStuckRolloutAndIsNotReverted(t *testing.T) {
	w := newPersistedWorld(t, shrinking)
	w.tweak = func(s *snapshot.Snapshot) {
		s.Workload.Value.Rollout = "pods of an older template are still being replaced"
	}
	w.ask(v1alpha1.AnnotationPrefixUndo, "previous@1")
	w.templateRefusal = "conflict"
	w.settle()
	w.templateRefusal = ""
	w.settle()
	w.wantTemplate(roomy)
	w.tweak = nil
	w.rollOut()
	w.run(time.Minute)
	w.pods[0].crashTwice()
	w.run(time.Hour)
	w.wantTemplate(roomy)
	w.wantSizes(roomy)
}

func TestTheTemplateKeepsToAMinimumThatWasRaisedAfterItsSizePassed(t *testing.T) {
	w := newWorld(t, 1, "800m 1Gi", auto)
	w.run(10 * time.Minute)
	w.setPolicy("cpu: {minAllowed: 700m}, " + persisting)
	w.settle()
	w.wantTemplate("700m 1Gi")
}

func TestARolloutDoesNotSnatchBackAResizeByHand(t *testing.T) {
	w := newWorld(t, 2, "800m 1Gi", persisting)
	w.run(time.Minute)
	w.pods[0].resizeByHand("2 1Gi")
	w.run(50 * time.Minute)
	w.wantTemplate("800m 1Gi")
	w.wantSaid(v1alpha1.ReasonManualRaiseHeld, "its rollout would replace a pod")
	w.run(76 * time.Hour)
	w.wantTemplate("480m 1Gi")
}

func TestALargerPodThatFindsNoNodeGoesBackToItsOwnersSize(t *testing.T) {
	for template, c := range map[string]struct{ spec, raised string }{
		"350m 1Gi":          {auto, "480m 1Gi"},
		"350m/350m 1Gi/1Gi": {"cpu: {controlledValues: RequestsAndLimits}, " + auto, "480m/480m 1Gi/1Gi"},
	} {
		w := newAdmittingWorld(t, 1, template, c.spec)
		w.run(2 * time.Hour)
		pod := w.addAdmittedPod()
		pod.unschedule()
		w.run(50 * time.Second)
		w.wantSizes(c.raised)
		w.run(2 * time.Hour)
		w.wantSizes(c.raised, template)
		w.wantEvents(verdict.ReasonRequestsWithdrawn, 1)

		pod.schedule()
		w.run(time.Minute)
		w.wantSizes(c.raised)
	}
}

func TestAPodThatTheSchedulerHasNotTriedKeepsItsRaise(t *testing.T) {
	w := newAdmittingWorld(t, 1, "350m 1Gi", auto)
	w.run(2 * time.Hour)
	pod := w.addAdmittedPod()
	pod.unschedule()
	pod.Status.Conditions = nil
	w.run(5 * time.Minute)
	w.wantSizes("480m 1Gi")
}

func TestAPodThatFindsNoNodeKeepsItsOOMFloor(t *testing.T) {
	w := newAdmittingWorld(t, 1, "480m 650Mi/700Mi", "memory: {controlledValues: RequestsAndLimits, oomBump: {}}, "+auto)
	w.run(time.Hour)
	w.pods[0].kill("OOMKilled")
	w.run(time.Hour)
	pod := w.addAdmittedPod()
	pod.unschedule()
	bumped := pod.seen().SpecResources[app]
	if w.run(5 * time.Minute); bumped.MemoryRequest <= sized("0 650Mi").MemoryRequest || pod.seen().SpecResources[app] != bumped {
		t.Fatal(w.dump())
	}
}

func TestAPodThatMustWaitForALargerNodeIsReported(t *testing.T) {
	for _, c := range []struct {
		template, spec string
		reported       bool
	}{
		{"350m 1Gi", "updateStrategy: {initialSizing: true, type: Auto, resizeMethod: InPlaceOrRecreate}", true},
		{"350m 1Gi", persisting, true}, {"800m 1Gi", sizingAs("Auto"), false},
	} {
		w := newWorld(t, 1, c.template, c.spec)
		w.run(6 * time.Minute)
		w.addAdmittedPod().unschedule()
		w.run(9 * time.Minute)
		early := w.has(v1alpha1.ReasonHarmNotReverted)
		if w.run(2 * time.Minute); early || w.has(v1alpha1.ReasonHarmNotReverted) != c.reported {
			t.Errorf("%+v:\n%s", c, w.dump())
		}
	}
}

const boostingAtCreation = "cpu: {startupBoost: {multiplier: '3', duration: 2m}}, updateStrategy: {initialSizing: true, type: Auto}"

func TestABoostDoesNotKeepAPodFromANodeForGood(t *testing.T) {
	w := newWorld(t, 0, "480m 650Mi", boostingAtCreation)
	w.settle()
	pod := w.addAdmittedPod()
	pod.unschedule()
	w.run(4 * time.Minute)
	w.wantSizes("1440m 650Mi")
	w.run(2 * time.Minute)
	w.wantSizes("480m 650Mi")

	placed := pod.edit()
	placed.Spec.NodeName, placed.Status.Phase = "node", corev1.PodRunning
	pod.start()
	w.settle()
	w.wantSizes("1440m 650Mi")
}

func TestEvictionsStayStoppedWhenTheSizeMovesAndNewPodsStillComeUnsized(t *testing.T) {
	w := newWorld(t, 3, "350m 1Gi", sizingAs("Auto, resizeMethod: InPlaceOrRecreate"))
	for _, pod := range w.pods {
		pod.obstacle = corev1.PodReasonInfeasible
	}
	w.run(30 * time.Minute)
	w.wantEvents(v1alpha1.ReasonEvicted, 1)
	w.cpu = 600
	for _, pod := range w.pods {
		pod.obstacle = corev1.PodReasonInfeasible
	}
	w.run(3 * time.Hour)
	w.wantEvents(v1alpha1.ReasonEvicted, 1)
}
