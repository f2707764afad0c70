package decide_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// newUnmeasuredWorld has one pod and no usage, so only a bump resizes it.
func newUnmeasuredWorld(t *testing.T, template, spec string) *world {
	t.Helper()
	w := newWorld(t, 1, template, spec)
	w.measurement = v1alpha1.MeasurementUnavailable
	return w
}

func (w *world) killForMemory() {
	w.pods[0].kill("OOMKilled")
	w.run(time.Minute)
}

func (w *world) wantBumps(count int32, events ...v1alpha1.Reason) {
	w.t.Helper()
	got := slices.DeleteFunc(slices.Clone(w.events), func(r v1alpha1.Reason) bool {
		return r != v1alpha1.ReasonOOMBumped && r != v1alpha1.ReasonOOMBumpClamped && r != v1alpha1.ReasonOOMBumpCapped
	})
	if w.record.Status.State.OOMBumps[0].Count != count || !slices.Equal(got, events) {
		w.t.Fatalf("got the events %v, want %v and a count of %d\n%s", got, events, count, w.dump())
	}
}

func TestABumpRaisesTheLimitThatWasHitHoweverFarItIsFromTheRequest(t *testing.T) {
	for template, want := range map[string]string{
		"500m 128Mi/1Gi":        "500m 228Mi/1229Mi",
		"500m/500m 512Mi/512Mi": "500m/500m 615Mi/615Mi",
		"500m 512Mi":            "500m 615Mi",
	} {
		w := newUnmeasuredWorld(t, template, bumping)
		w.killForMemory()
		w.wantSizes(want)
	}
}

func TestABumpStopsAtMaxAllowedAndEachKillThereCountsOnce(t *testing.T) {
	w := newUnmeasuredWorld(t, "500m 256Mi/512Mi", "memory: {controlledValues: RequestsAndLimits, maxAllowed: 300Mi, oomBump: {}}, "+auto)
	w.killForMemory()
	w.wantSizes("500m 300Mi/615Mi")
	w.wantVerdict(v1alpha1.ReasonOOMBumpClamped)
	hold := w.record.Status.State.OOMBumps[0].HoldUntil
	w.killForMemory()
	w.run(3 * time.Hour)
	w.wantBumps(1, v1alpha1.ReasonOOMBumpClamped, v1alpha1.ReasonOOMBumpClamped)
	if floor := w.record.Status.State.OOMBumps[0]; !floor.HoldUntil.Equal(&hold) || floor.Limit != 615*v1alpha1.Bytes(size.Mi) {
		t.Errorf("the second kill changed the floor to %+v", floor)
	}
}

func TestAKillAboveTheNextStepTakesOneStepFromTheLiveRequest(t *testing.T) {
	w := newUnmeasuredWorld(t, "500m 256Mi", bumping)
	w.killForMemory()
	w.pods[0].resizeByHand("500m 1000Mi")
	w.run(time.Minute)
	w.killForMemory()
	w.wantSizes("500m 1200Mi")
	if origin := w.record.Status.State.OOMBumps[0].Origin.String(); origin != "256Mi" {
		t.Errorf("the origin is %s", origin)
	}
}

func TestABumpThatMayNotBeMadeLeavesThePodAloneAndSaysWhy(t *testing.T) {
	cases := []struct {
		template, spec string
		reason         v1alpha1.Reason
	}{
		{"500m/500m 512Mi/512Mi", "memory: {oomBump: {}}, updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate}", v1alpha1.ReasonOOMBumpCannotHelp},
		{"500m 512Mi", "memory: {oomBump: {}}, updateStrategy: {type: Auto, maxMemoryIncreasePerMinute: 50Mi}", v1alpha1.ReasonIncreaseExceedsBudget},
		{"500m 512Mi", "memory: {oomBump: {}, maxAllowed: 512Mi}, " + auto, v1alpha1.ReasonOOMBumpClamped},
	}
	for _, c := range cases {
		w := newUnmeasuredWorld(t, c.template, c.spec)
		w.killForMemory()
		w.wantSizes(c.template)
		w.wantVerdict(c.reason)
		if len(w.pods[0].Annotations) > 0 || w.created != 1 {
			t.Errorf("%s: the pod was touched\n%s", c.reason, w.dump())
		}
	}
}

func TestRecommendShowsABumpAndResizesNothing(t *testing.T) {
	w := newWorld(t, 1, "480m 650Mi", "memory: {oomBump: {}}")
	w.killForMemory()
	w.run(2 * time.Hour)
	w.wantSizes("480m 650Mi")
	w.wantBumps(1, v1alpha1.ReasonOOMBumped)
	if next := w.record.Status.Containers[0].Next; *next != sized("480m 780Mi") {
		t.Errorf("the next size is %v", next)
	}
}

// shortWindow lets a kill, which holds memory for a whole window, pass in an hour.
const shortWindow = "metricsSource: {historyWindow: 1h}, "

func TestUsageDecidesAgainOnceTheHoldHasEnded(t *testing.T) {
	w := newWorld(t, 1, "480m 650Mi", "memory: {allowDecrease: true, oomBump: {hold: 3h}}, "+shortWindow+auto)
	w.killForMemory()
	w.run(2 * time.Hour)
	w.wantSizes("480m 780Mi")
	w.run(2 * time.Hour)
	w.wantSizes("480m 650Mi")
	w.wantBumps(1, v1alpha1.ReasonOOMBumped)
}

func TestALoweredMaxAllowedCutsAHeldFloorOnlyWhereDecreasesAreAllowed(t *testing.T) {
	for allowed, want := range map[string]string{"false": "480m 780Mi", "true": "480m 660Mi"} {
		w := newWorld(t, 1, "480m 650Mi", "memory: {oomBump: {}}, "+auto)
		w.killForMemory()
		w.setPolicy("memory: {oomBump: {}, maxAllowed: 660Mi, allowDecrease: " + allowed + "}, " + shortWindow + auto)
		w.run(2 * time.Hour)
		w.wantSizes(want)
		w.wantVerdict(v1alpha1.ReasonOOMBumpClamped)
	}
}

func TestARevertDuringAHoldKeepsTheFloor(t *testing.T) {
	w := newWorld(t, 1, "800m 650Mi/1Gi", bumping)
	w.run(time.Minute)
	w.killForMemory()
	w.wantSizes("480m 780Mi/1229Mi")
	w.wantHistory(passed, "OOMBump Success")
	w.pods[0].setReady(false)
	w.run(10 * time.Minute)
	w.wantSizes("800m 780Mi/1229Mi")
	w.wantEvents(v1alpha1.ReasonReverted, 1)
}

func TestARevertReachesAPodThatHadPassedAndWasThenBumped(t *testing.T) {
	w := newWorld(t, 2, "800m 650Mi/1Gi", bumping)
	w.pods[1].setReady(false)
	w.run(3 * time.Minute)
	w.pods[1].setReady(true)
	w.run(3 * time.Minute)
	w.killForMemory()
	w.wantSizes("480m 780Mi/1229Mi")
	w.pods[1].kill("Error")
	w.pods[1].kill("Error")
	w.run(time.Minute)
	w.wantSizes("800m 780Mi/1229Mi")
}

func TestAKilledRunRaisesTheJobsNextPodWithNoUsageAtAll(t *testing.T) {
	w := newUnmeasuredWorld(t, "500m 256Mi/512Mi", "memory: {controlledValues: RequestsAndLimits, oomBump: {}}, "+sizingAs("Recommend"))
	w.batch = true
	w.pods[0].stop("OOMKilled")
	w.pods[0].edit().Status.Phase = corev1.PodFailed
	w.run(time.Minute)
	w.wantNewPod("500m 356Mi/615Mi", "")
}
