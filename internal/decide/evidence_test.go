package decide_test

import (
	"testing"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

// usesNow sets the last two CPU samples, and leaves the percentiles as they are.
func (w *world) usesNow(millicores int64) {
	w.tweak = func(s *snapshot.Snapshot) {
		s.Measured.Evidence.Containers[0].CPU.Latest = &v1alpha1.LatestUsage{Low: millicores, High: millicores}
	}
}

// standby has idled until its request of 2 cores is 3m.
func standby(t *testing.T) *world {
	t.Helper()
	w := newWorld(t, 3, "2 650Mi", "updateStrategy: {type: Auto}")
	w.cpu = 2
	w.run(12 * time.Hour)
	w.wantSizes("3m 650Mi")
	return w
}

func TestAWokenStandbyGoesBackUpAtOnce(t *testing.T) {
	t.Parallel()
	for name, strategy := range map[string]string{
		"a cooldown": "type: Auto, cooldown: 24h",
		"a budget":   "type: Auto, maxTotalCpuIncrease: 10m, maxCpuIncreasePerMinute: 10m",
		"a schedule": "type: Auto, schedule: {windows: [{start: '02:00', end: '02:30'}]}",
		"a canary":   "type: Canary, canary: {percentage: 10, observationPeriod: 1h}",
		"one shot":   "type: OneShot",
	} {
		t.Run("past "+name, func(t *testing.T) {
			t.Parallel()
			w := standby(t)
			w.setPolicy("updateStrategy: {" + strategy + "}")
			w.usesNow(1500)
			w.pods[0].setReady(false)
			w.settle()
			w.wantSizes("1800m 650Mi")
			if last := w.record.Status.History[len(w.record.Status.History)-1]; last.Cause != v1alpha1.CauseBackUp || last.Pods != 3 {
				t.Errorf("the last row is %+v", last)
			}
			// The pod that is not ready is no reason to take it back.
			w.run(time.Hour)
			w.wantSizes("1800m 650Mi")
		})
	}
}

func TestAPauseAndAFreezeHoldTheWayBackUp(t *testing.T) {
	t.Parallel()
	w := standby(t)
	w.usesNow(1500)
	w.setPolicy("paused: true, updateStrategy: {type: Auto}")
	w.settle()
	w.wantSizes("3m 650Mi")

	w.setPolicy("updateStrategy: {type: Auto}")
	woken := w.tweak
	w.tweak = func(s *snapshot.Snapshot) {
		woken(s)
		s.Namespace.Value.Annotations = map[string]string{v1alpha1.AnnotationFreeze: "true"}
	}
	w.settle()
	w.wantVerdict(v1alpha1.ReasonNamespaceFrozen)
	w.wantSizes("3m 650Mi")
}

func TestWhatWentBackUpStaysForTwoDays(t *testing.T) {
	t.Parallel()
	w := standby(t)
	w.usesNow(2500)
	w.settle()
	w.usesNow(2)
	w.run(48*time.Hour - time.Minute)
	w.wantSizes("2 650Mi")
	w.run(2 * time.Minute)
	w.wantSizes("1 650Mi")
}

func TestGoingBackUpSupersedesAnOpenDecrease(t *testing.T) {
	t.Parallel()
	for mode, lowered := range map[string][]string{
		"Auto": {"1 650Mi"},
		"Canary, canary: {percentage: 10, observationPeriod: 1h}": {"1 650Mi", "2 650Mi"},
	} {
		w := newWorld(t, 3, "2 650Mi", "updateStrategy: {type: "+mode+"}")
		w.settle()
		w.wantSizes(lowered...)
		w.usesNow(1200)
		w.settle()
		w.wantSizes("2 650Mi")
		w.usesNow(400)
		w.run(3 * time.Hour)
		w.wantSizes("2 650Mi")
	}
}

func TestOurOwnRiseIsTakenBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 2, "480m 800Mi", "updateStrategy: {type: Auto}")
	w.memory = 2000 * size.Mi
	w.run(8 * time.Hour)
	w.wantSizes("480m 2600Mi")
	w.memory = 500 * size.Mi
	w.run(8 * time.Hour)
	w.wantSizes("480m 800Mi")
}

func TestAnotherWritersRiseIsNotTakenBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, "2 800Mi", "updateStrategy: {type: Recommend}")
	w.pods[0].resizeByHand("2 2Gi")
	w.settle()
	w.setPolicy("updateStrategy: {type: Auto}")
	w.run(7 * 24 * time.Hour)
	w.wantSizes("500m 2Gi")
}

func TestMemoryThatWasKilledIsNotLoweredForAWindow(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, "480m 2Gi/2Gi", "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}, updateStrategy: {type: Auto}")
	w.pods[0].kill("OOMKilled")
	w.run(7*24*time.Hour - time.Hour)
	w.wantSizes("480m 2Gi/2Gi")
	if got := w.record.Status.Containers[0].Suggested; *got != sized("480m 2Gi/2Gi") {
		t.Errorf("Git would get %v", got)
	}
	w.run(150 * time.Minute)
	w.wantSizes("480m 1434Mi/1434Mi")
}

func TestTheFirstWeekKeepsHalfOfTheOriginal(t *testing.T) {
	t.Parallel()
	w := newWorld(t, 1, "3 650Mi", "updateStrategy: {type: Auto}")
	w.cpu = 30
	first := w.now.Add(-6 * time.Hour)
	w.tweak = func(s *snapshot.Snapshot) {
		s.Measured.Evidence.Containers[0].CPU.Coverage = &v1alpha1.Coverage{Seconds: int64(w.now.Sub(first).Seconds())}
	}
	w.run(17 * time.Hour)
	w.wantSizes("3 650Mi")
	w.run(5 * 24 * time.Hour)
	w.wantSizes("1500m 650Mi")
	w.run(12 * time.Hour)
	w.wantSizes("36m 650Mi")
}
