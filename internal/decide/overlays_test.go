package decide_test

import (
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const bumping = "memory: {controlledValues: RequestsAndLimits, oomBump: {}}, " + auto

func TestAnOOMKillRaisesEveryPodAtOnceAndCountsOnce(t *testing.T) {
	w := newWorld(t, 2, "500m 256Mi/512Mi", bumping)
	w.measurement = v1alpha1.MeasurementUnavailable
	w.pods[0].kill("OOMKilled")
	w.pods[1].kill("OOMKilled")
	w.run(time.Hour)
	w.wantSizes("500m 356Mi/615Mi")
	w.wantHistory("OOMBump Success")
	if got := w.pods[0].Annotations[v1alpha1.AnnotationPrefixOOMBump+app]; !strings.HasPrefix(got, "count=1,origin=256Mi,floor=356Mi,") {
		t.Errorf("the annotation is %q", got)
	}
	for _, want := range []string{"500m 456Mi/738Mi", "500m 556Mi/886Mi", "500m 556Mi/886Mi"} {
		w.pods[0].kill("OOMKilled")
		w.run(time.Minute)
		w.wantSizes(want)
	}
	w.wantVerdict(v1alpha1.ReasonOOMBumpCapped)
}

func TestOnlyAnOOMKillBumps(t *testing.T) {
	w := newWorld(t, 1, "500m 650Mi/1Gi", bumping)
	w.pods[0].kill("Error")
	w.run(time.Hour)
	w.wantSizes("500m 650Mi/1Gi")
}

func TestABumpOfTheRequestAloneSaysThatItCannotHelp(t *testing.T) {
	w := newWorld(t, 1, "500m 650Mi/1Gi", "memory: {oomBump: {}}, "+auto)
	w.pods[0].kill("OOMKilled")
	w.settle()
	w.wantSizes("500m 780Mi/1Gi")
	w.wantVerdict(v1alpha1.ReasonOOMBumpCannotHelp)
}

func TestKillsUnderABumpThatDidNotTakeAreNotANewBump(t *testing.T) {
	w := newWorld(t, 1, "500m 650Mi/1000Mi", bumping)
	pod := w.pods[0]
	pod.kill("Error")
	pod.stop("OOMKilled")
	w.run(time.Minute)
	pod.restart()
	pod.stop("OOMKilled")
	w.run(time.Minute)
	pod.restart()
	w.run(5 * time.Minute)
	if w.record.Status.State.OOMBumps[0].Count != 1 || int64(pod.cgroup) < 1200*size.Mi {
		t.Errorf("the real limit is %s\n%s", pod.cgroup, w.dump())
	}
	w.wantUntracked()
}

const boosting = "cpu: {maxAllowed: 1200m, startupBoost: {multiplier: '3', duration: 2m}}, " + auto

func TestABoostIsCappedEndsOnTimeAndReturnsWithARestart(t *testing.T) {
	w := newWorld(t, 1, "500m 1Gi", boosting)
	w.settle()
	pod := w.replace(0)
	w.run(90 * time.Second)
	w.wantSizes("1200m 1Gi")
	pod.kill("Error")
	w.run(119 * time.Second)
	w.wantSizes("1200m 1Gi")
	w.run(2 * time.Second)
	w.wantSizes("500m 1Gi")
	pod.kill("Error")
	w.settle()
	w.wantSizes("1200m 1Gi")

	w.setPolicy("cpu: {overhead: lots}")
	w.run(3 * time.Minute)
	w.wantSizes("500m 1Gi")
}

func TestABoostIsNotReportedAsTheCurrentSize(t *testing.T) {
	w := newWorld(t, 1, "500m 1Gi", boosting)
	w.settle()
	w.replace(0)
	w.run(90 * time.Second)
	w.wantSizes("1200m 1Gi")
	if got := w.record.Status.Containers[0].Current; got != sized("500m 1Gi") {
		t.Errorf("the current size is %+v, and want the one under the boost", got)
	}
}

func TestAGuaranteedPodIsBoostedOrToldWhyNot(t *testing.T) {
	w := newWorld(t, 0, "500m/500m 1Gi/1Gi", boosting)
	w.addPod()
	w.settle()
	w.wantVerdict(v1alpha1.ReasonBoostSkipped)

	w.setPolicy("cpu: {controlledValues: RequestsAndLimits, startupBoost: {multiplier: '2', duration: 2m}}, " + auto)
	w.settle()
	w.wantSizes("1/1 1Gi/1Gi")
}

const persisting = "updateStrategy: {type: Auto, templatePersistence: {enabled: true}}"

func TestTheTemplateFollowsAPassedChangeAndItsRolloutChangesNothing(t *testing.T) {
	w := newWorld(t, 2, roomy, shrinking+persisting)
	w.run(4 * time.Minute)
	w.wantTemplate(roomy)
	w.run(2 * time.Minute)
	w.wantTemplate(shrunk)
	w.rollOut()
	w.run(5 * time.Hour)
	w.wantHistory(passed, "Recommendation TemplatePatched")
	w.wantUntracked()
}

func TestTheTemplateIsRestoredWhenItsPodsAreHarmed(t *testing.T) {
	w := newWorld(t, 2, roomy, shrinking+persisting)
	w.run(6 * time.Minute)
	w.rollOut()
	w.run(time.Minute)
	w.pods[0].kill("OOMKilled")
	w.run(time.Hour)
	w.wantTemplate(roomy)
	w.wantSizes(roomy)
}

func TestRecommendWritesTheTemplateAndResizesNothing(t *testing.T) {
	w := newWorld(t, 2, "2 1Gi", "updateStrategy: {type: Recommend, templatePersistence: {enabled: true, when: OnRecommendation}}")
	for _, want := range []string{"1 1Gi", "500m 1Gi", "500m 1Gi"} {
		w.settle()
		w.wantTemplate(want)
		w.rollOut()
		w.run(59 * time.Minute)
		w.wantTemplate(want)
		w.now = w.now.Add(time.Minute)
	}
	if len(w.resizes) > 0 {
		t.Errorf("resized %v", w.resizes)
	}
}

func TestATemplateThatIsPutBackAgainAndAgainIsLeftAlone(t *testing.T) {
	w := newWorld(t, 1, "800m 1Gi", persisting)
	for range 3 {
		w.run(70 * time.Minute)
		w.wantTemplate("480m 1Gi")
		w.template = *w.template.DeepCopy()
		w.template.Containers[0].Resources = workload.Requirements(sized("800m 1Gi"))
	}
	w.run(2 * time.Hour)
	w.wantTemplate("800m 1Gi")
	w.wantVerdict(v1alpha1.ReasonEditWar)
}
