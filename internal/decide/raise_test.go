package decide_test

import (
	"slices"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

const unheld = "updateStrategy: {type: Auto, manualRaiseHold: 0s}"

// wantHoldUntil checks the verdict on a raise, and that it had one event.
func (w *world) wantHoldUntil(end string) {
	w.t.Helper()
	w.wantSaid(v1alpha1.ReasonManualRaiseHeld, "not lowered until "+end+" UTC", "manualRaiseHold")
	if events := slices.DeleteFunc(slices.Clone(w.events), func(r v1alpha1.Reason) bool { return r != v1alpha1.ReasonManualRaiseHeld }); len(events) != 1 {
		w.t.Errorf("the raise had %d events", len(events))
	}
}

func TestARaiseInAPodIsHeldAndThenSteppedDown(t *testing.T) {
	for template, settled := range map[string]string{"480m 1Gi": "480m 1Gi", "2 1Gi": "500m 1Gi"} {
		for _, pods := range []int{1, 3} {
			t.Run(template, func(t *testing.T) {
				w := newWorld(t, pods, template, auto)
				w.run(5 * time.Hour)
				w.pods[0].resizeByHand("6 1Gi")
				w.run(72*time.Hour - time.Minute)
				w.wantHoldUntil("5 Mar 2026 16:00")
				if w.wantSizes("6 1Gi", settled); !w.record.Status.Sync.Synced {
					t.Errorf("a held raise counts as drift\n%s", w.dump())
				}
				w.run(30 * time.Minute)
				for _, step := range []string{"3 1Gi", "1500m 1Gi", "750m 1Gi"} {
					w.wantSizes(step, settled)
					w.run(time.Hour)
				}
				w.wantSizes(settled)
				if w.has(v1alpha1.ReasonDrifted) || w.has(v1alpha1.ReasonManualRaiseHeld) || w.pods[0].Annotations[v1alpha1.AnnotationManualRaises] != "" {
					t.Error(w.dump())
				}
			})
		}
	}
}

func TestARaiseHoldsOnlyItsResourceAndOnlyDownwards(t *testing.T) {
	w := newWorld(t, 2, "480m 650Mi", auto+", memory: {allowDecrease: true}")
	w.run(time.Hour)
	w.pods[0].resizeByHand("3 650Mi")
	w.cpu, w.memory = 100, 400<<20
	w.run(3 * time.Hour)
	w.wantSizes("3 520Mi", "480m 520Mi")
	w.cpu = 500
	w.run(3 * time.Hour)
	w.wantSizes("3 520Mi", "600m 520Mi")
}

func TestARaiseDuringAnObservationIsHeld(t *testing.T) {
	w := newWorld(t, 1, "2 1Gi", auto)
	w.run(time.Minute)
	w.pods[0].resizeByHand("4 1Gi")
	w.run(71 * time.Hour)
	w.wantSizes("4 1Gi")
	w.run(90 * time.Minute)
	w.wantSizes("2 1Gi")
	w.run(6 * time.Hour)
	w.wantSizes("500m 1Gi")
}

func TestAFurtherRaiseStartsTheHoldAgainAndTakingItBackEndsIt(t *testing.T) {
	w := newWorld(t, 1, "480m 1Gi", "updateStrategy: {type: Auto, manualRaiseHold: 10h}")
	w.run(time.Hour)
	w.pods[0].resizeByHand("2 1Gi")
	w.run(9 * time.Hour)
	w.pods[0].resizeByHand("3 1Gi")
	w.run(9 * time.Hour)
	w.wantSizes("3 1Gi")
	w.pods[0].resizeByHand("480m 1Gi")
	if w.settle(); w.has(v1alpha1.ReasonManualRaiseHeld) {
		t.Error(w.dump())
	}
}

func TestARaiseInAPodOutlivesTheRecord(t *testing.T) {
	w := newWorld(t, 2, "2 1Gi", auto)
	w.run(5 * time.Hour)
	w.pods[0].resizeByHand("3 1Gi")
	w.run(time.Hour)
	w.record.Status = v1alpha1.AttuneWorkloadStatus{}
	w.run(70 * time.Hour)
	w.wantSizes("3 1Gi", "500m 1Gi")
	w.run(90 * time.Minute)
	w.wantSizes("1500m 1Gi", "500m 1Gi")
}

func TestARaiseFromJustBeforeThePolicyHasTheRestOfItsHold(t *testing.T) {
	w := newWorld(t, 2, "480m 1Gi", auto)
	w.pods[0].resizeByHand("2 1Gi")
	w.now = w.now.Add(70 * time.Hour)
	w.run(119 * time.Minute)
	w.wantSizes("2 1Gi", "480m 1Gi")
	w.run(2 * time.Minute)
	w.wantSizes("1 1Gi", "480m 1Gi")
}

func TestARaiseInTheTemplateIsHeldAndThenSteppedDown(t *testing.T) {
	// The second is less than the template had, and more than the pods have.
	for raise, step := range map[string]string{"4 1Gi": "2 1Gi", "1500m 1Gi": "750m 1Gi"} {
		w := newWorld(t, 2, "2 1Gi", auto)
		w.run(5 * time.Hour)
		w.edit(raise)
		w.run(72*time.Hour - time.Minute)
		w.wantHoldUntil("5 Mar 2026 16:00")
		if w.wantSizes(raise); *w.record.Status.Containers[0].Suggested != sized(raise) {
			t.Errorf("a smaller size is offered for Git\n%s", w.dump())
		}
		w.run(30 * time.Minute)
		w.wantSizes(step)
	}
}

func TestARaisedLimitStaysWhileItsRequestRises(t *testing.T) {
	const limits = auto + ", memory: {allowDecrease: true, controlledValues: RequestsAndLimits, limitMultiplier: 2}"
	for name, raise := range map[string]func(*world){
		"template": func(w *world) { w.edit("480m 650Mi/4Gi") },
		"pod":      func(w *world) { w.pods[0].resizeByHand("480m 650Mi/4Gi") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, "480m 650Mi/1300Mi", limits)
			w.run(time.Hour)
			raise(w)
			w.run(10 * time.Hour)
			w.wantSizes("480m 650Mi/4Gi")
			w.memory = 600 << 20
			w.run(10 * time.Hour)
			w.wantSizes("480m 780Mi/4Gi")
			w.run(60 * time.Hour)
			w.wantSizes("480m 780Mi/1560Mi")
		})
	}
}

func TestNoRolloutOfOursTakesARaiseAway(t *testing.T) {
	w := newWorld(t, 2, "480m 650Mi", persisting+", memory: {allowDecrease: true}")
	w.run(time.Hour)
	w.pods[0].resizeByHand("2 650Mi")
	w.memory = 400 << 20
	w.run(72*time.Hour + 30*time.Minute)
	w.wantSizes("1 520Mi", "480m 520Mi")
	w.wantTemplate("480m 650Mi")
	w.run(3 * time.Hour)
	w.wantTemplate("480m 520Mi")
}

func TestAWorkloadThatIsCreatedAgainWithARaiseHasItsHold(t *testing.T) {
	w := newWorld(t, 1, "2 1Gi", auto)
	w.run(10 * time.Minute)
	w.orphan(withoutWorkload)
	w.run(5 * time.Minute)
	w.edit("4 1Gi")
	w.orphan()
	w.settle()
	w.adopt()
	w.run(71 * time.Hour)
	w.wantSizes("4 1Gi")
	w.run(90 * time.Minute)
	w.wantSizes("2 1Gi")
}
