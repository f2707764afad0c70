package decide_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
)

const persistingEarly = "updateStrategy: {type: Recommend, templatePersistence: {enabled: true, when: OnRecommendation}}"

// putBack edits the template, and replaces no pod.
func (w *world) putBack(template string) {
	w.template = *w.template.DeepCopy()
	w.template.Containers[0].Resources = workload.Requirements(sized(template))
}

func TestTheTemplateWaitsForWhatHoldsItAndThenFollows(t *testing.T) {
	for reason, hold := range map[v1alpha1.Reason]func(*snapshot.Snapshot){
		v1alpha1.ReasonRolloutInProgress:   func(s *snapshot.Snapshot) { s.Workload.Value.Rollout = "its phase is Paused" },
		v1alpha1.ReasonStaleRecommendation: func(s *snapshot.Snapshot) { s.Measured.State = v1alpha1.MeasurementStale },
		v1alpha1.ReasonNamespaceFrozen:     freeze,
		v1alpha1.ReasonHPAListUnavailable:  func(s *snapshot.Snapshot) { s.HPAs = snapshot.Unknown[[]hpa.Autoscaler]("forbidden") },
		v1alpha1.ReasonPodListUnavailable:  func(s *snapshot.Snapshot) { s.Pods = snapshot.Unknown[[]*workload.Pod]("forbidden") },
		v1alpha1.ReasonScaledToZero:        func(s *snapshot.Snapshot) { s.Workload.Value.Replicas = 0 },
	} {
		t.Run(string(reason), func(t *testing.T) {
			w := newWorld(t, 1, "800m 1Gi", persisting)
			w.run(time.Minute)
			w.tweak = hold
			w.run(30 * time.Minute)
			w.wantTemplate("800m 1Gi")
			w.wantVerdict(reason)
			w.tweak = nil
			w.settle()
			w.wantTemplate("480m 1Gi")
		})
	}
}

func freeze(s *snapshot.Snapshot) {
	s.Namespace.Value.Annotations = map[string]string{v1alpha1.AnnotationFreeze: "true"}
}

func TestTheTemplateWaitsForACanarysPromotion(t *testing.T) {
	for _, when := range []string{"AfterSuccessfulResize", "OnRecommendation"} {
		w := newWorld(t, 2, "800m 1Gi",
			"updateStrategy: {type: Canary, canary: {percentage: 50, observationPeriod: 10m}, templatePersistence: {enabled: true, when: "+when+"}}")
		w.run(30 * time.Minute)
		w.wantTemplate("800m 1Gi")
		w.ask(v1alpha1.AnnotationPrefixPromote, "1")
		w.run(30 * time.Minute)
		w.wantTemplate("480m 1Gi")
	}
}

func TestTheTemplateStaysWhereNothingAsksForIt(t *testing.T) {
	for _, spec := range []string{
		auto,
		"updateStrategy: {type: Recommend, templatePersistence: {enabled: true}}",
		"updateStrategy: {type: Observe, templatePersistence: {enabled: true, when: OnRecommendation}}",
	} {
		w := newWorld(t, 1, "800m 1Gi", spec)
		w.run(2 * time.Hour)
		w.wantTemplate("800m 1Gi")
	}
}

func TestTheTemplateGetsOnlyControlledLimitsAndNoneBelowUsage(t *testing.T) {
	for values, want := range map[string]string{"RequestsOnly": "480m 256Mi/1Gi", "RequestsAndLimits": "480m 550Mi/550Mi"} {
		w := newWorld(t, 1, "480m 1Gi/1Gi",
			"memory: {allowDecrease: true, maxChangePercent: 90, maxAllowed: 256Mi, controlledValues: "+values+"}, "+persistingEarly)
		w.settle()
		w.wantTemplate(want)
	}
}

func TestARequestThatItsLimitCapsIsReportedWithTheTemplateWrite(t *testing.T) {
	w := newWorld(t, 1, "100m/120m 1Gi", persistingEarly)
	w.pass()
	w.wantTemplate("120m/120m 1Gi")
	if got := w.plan.TemplateAdjustments; len(got) != 1 || got[0].Reason != v1alpha1.ReasonRequestClamped {
		t.Errorf("got the adjustments %+v", got)
	}
}

func TestALockedTemplateIsReportedAndThePodsAreStillResized(t *testing.T) {
	for reason, lock := range map[v1alpha1.Reason]func(*workload.Workload){
		v1alpha1.ReasonTemplateOwned: func(w *workload.Workload) {
			w.OwnerReferences = []metav1.OwnerReference{{Kind: "Kafka", Name: "events", Controller: new(true)}}
		},
		v1alpha1.ReasonTemplateWorkloadRef: func(w *workload.Workload) { w.TemplateRef = &workload.Ref{Kind: "Deployment", Name: "base"} },
	} {
		w := newWorld(t, 1, "800m 1Gi", "updateStrategy: {type: Auto, templatePersistence: {enabled: true, when: OnRecommendation}}")
		w.tweak = func(s *snapshot.Snapshot) { lock(s.Workload.Value) }
		w.run(time.Hour)
		w.wantSizes("480m 1Gi")
		w.wantTemplate("800m 1Gi")
		if w.wantVerdict(reason); w.record.Status.Activity != v1alpha1.ActivitySettled {
			t.Errorf("%s:\n%s", reason, w.dump())
		}
	}
}

func TestATemplateNeverOutgrowsTheLargestNode(t *testing.T) {
	w := newWorld(t, 1, "480m 7Gi", persistingEarly)
	w.memory = 7 * size.Gi
	w.tweak = func(s *snapshot.Snapshot) { s.AllNodes.Value = podspec.Nodes("4 7Gi") }
	w.run(time.Hour)
	w.wantTemplate("480m 7Gi")
	w.wantSaid(v1alpha1.ReasonNodeAllocatable, "the largest node has 7Gi")
	// A cluster that has no nodes yet.
	w.tweak = nil
	w.settle()
	w.wantTemplate("480m 9318Mi")
}

func TestARestoreRemovesTheRequestsThatTheWriteAddedEvenUnderAFreeze(t *testing.T) {
	w := newWorld(t, 1, "0 0", persistingEarly)
	w.settle()
	w.wantTemplate("480m 650Mi")
	w.rollOut()
	w.run(time.Minute)
	w.tweak = freeze
	w.pods[0].kill("Error")
	w.pods[0].kill("Error")
	w.run(time.Minute)
	w.wantTemplate("0 0")
	w.wantEvents(v1alpha1.ReasonTemplatePatched, 2)
}

func TestARefusedRestoreIsRetriedAndGivesWayToAPersonsEdit(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+persisting)
	w.run(6 * time.Minute)
	w.rollOut()
	w.run(time.Minute)
	w.templateRefusal = "forbidden"
	w.pods[0].kill("OOMKilled")
	w.run(time.Minute)
	w.wantSizes(roomy)
	w.wantSaid(v1alpha1.ReasonTemplatePatchFailed, "forbidden")
	w.putBack("1 2Gi")
	w.templateRefusal = ""
	w.run(time.Minute)
	w.wantTemplate("1 2Gi")
}

func TestAnEditWarOverTheTemplateEndsOnResumeOrAfterItsBackoff(t *testing.T) {
	for _, end := range []func(*world){
		func(w *world) { w.ask(v1alpha1.AnnotationPrefixResume, "now"); w.settle() },
		func(w *world) { w.run(4 * time.Hour) },
	} {
		w := newWorld(t, 1, "800m 1Gi", persisting)
		w.tweak = func(s *snapshot.Snapshot) {
			s.Workload.Value.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "helm", Time: new(metav1.NewTime(epoch))}}
		}
		for range 3 {
			w.run(70 * time.Minute)
			w.wantTemplate("480m 1Gi")
			w.putBack("800m 1Gi")
			w.settle()
			w.wantSaid(v1alpha1.ReasonTemplateUndone, `"helm"`)
		}
		w.wantSaid(v1alpha1.ReasonEditWar, `"helm"`, "pod template 3 times")
		end(w)
		w.wantTemplate("480m 1Gi")
	}
}

func TestAPodIsEvictedOnlyOnceTheTemplateHasTheSizeAndOnlyOnceInVain(t *testing.T) {
	w := newWorld(t, 3, "100m 1Gi", "updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate, templatePersistence: {enabled: true}}")
	for _, pod := range w.pods {
		pod.obstacle = corev1.PodReasonInfeasible
	}
	w.templateRefusal = "forbidden"
	w.run(10 * time.Minute)
	w.wantSaid(v1alpha1.ReasonEvictionBlocked, "would start at the template's size")
	// Something at admission gives each new pod the old size.
	w.templateRefusal = ""
	w.admit = func(pod *corev1.PodSpec) { pod.Containers[0].Resources = workload.Requirements(sized("100m 1Gi")) }
	w.run(30 * time.Minute)
	w.wantTemplate("150m 1Gi")
	w.wantSaid(v1alpha1.ReasonEvictionBlocked, "came back at the old size")
	w.wantEvents(v1alpha1.ReasonEvicted, 1)
}
