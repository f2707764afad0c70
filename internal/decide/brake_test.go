package decide_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

// brakes holds what the agent may have counted, by the reason that it gives.
func brakes(now time.Time) map[v1alpha1.Reason]snapshot.Brake {
	return map[v1alpha1.Reason]snapshot.Brake{
		v1alpha1.ReasonDecreaseQueued:   {Waiting: true},
		v1alpha1.ReasonDecreasesStopped: {Stop: v1alpha1.Stop{Namespace: new(metav1.NewTime(now))}},
	}
}

func (w *world) brake(counted snapshot.Brake) {
	w.tweak = func(s *snapshot.Snapshot) { s.Brake = &counted }
}

func (w *world) wantPlace(want v1alpha1.Place) {
	w.t.Helper()
	if got := w.record.Status.State.Brake.Place; got != want {
		w.t.Fatalf("the place is %q, want %q\n%s", got, want, w.dump())
	}
}

func eachBrake(t *testing.T, test func(t *testing.T, reason v1alpha1.Reason, counted snapshot.Brake)) {
	t.Helper()
	for reason, counted := range brakes(epoch.Add(2 * time.Hour)) {
		t.Run(string(reason), func(t *testing.T) { test(t, reason, counted) })
	}
}

const bothLimits = "cpu: {controlledValues: RequestsAndLimits, limitMultiplier: '2'}, "

func TestTheBrakeHoldsOnlyCuts(t *testing.T) {
	cases := []struct{ name, template, spec, held, released string }{
		{"a request", "800m 650Mi", auto, "800m 650Mi", "480m 650Mi"},
		{"beside an increase", "800m 550Mi", auto, "800m 650Mi", "480m 650Mi"},
		{"a limit alone", "480m/4 650Mi", bothLimits + auto, "480m/4 650Mi", "480m/960m 650Mi"},
		{"a limit whose request rises", "400m/4 650Mi", bothLimits + auto, "480m/4 650Mi", "480m/960m 650Mi"},
	}
	eachBrake(t, func(t *testing.T, reason v1alpha1.Reason, counted snapshot.Brake) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				w := newWorld(t, 2, c.template, c.spec)
				w.brake(counted)
				w.run(3 * time.Hour)
				w.wantSizes(c.held)
				w.wantVerdict(reason)
				w.wantPlace("")
				if w.record.Status.Activity != v1alpha1.ActivityWaiting {
					t.Errorf("the activity is %s", w.record.Status.Activity)
				}

				// The plugin has only the record.
				w.tweak = nil
				if w.differs(decide.Decide(w.snapshot()).Status) {
					t.Errorf("the record alone gives another status\n%s", w.dump())
				}
				w.brake(snapshot.Brake{})
				w.settle()
				w.wantPlace(v1alpha1.PlaceTaken)
				w.run(6 * time.Hour)
				w.wantSizes(c.released)
				w.wantPlace("")
			})
		}
	})
}

func TestTheBrakeHoldsNoRevertUndoOrReturn(t *testing.T) {
	cases := map[string]func(*world){
		"revert": func(w *world) { w.pods[0].kill("Error"); w.pods[0].kill("Error") },
		"undo":   func(w *world) { w.ask(v1alpha1.AnnotationPrefixUndo, "template@now") },
		"return": func(w *world) { w.run(10 * time.Minute); w.cpu = 666 },
	}
	eachBrake(t, func(t *testing.T, _ v1alpha1.Reason, counted snapshot.Brake) {
		for name, cause := range cases {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t, 2, "800m 650Mi", "cpu: {maxChangePercent: 100}, "+auto)
				w.settle()
				w.wantSizes("480m 650Mi")
				w.brake(counted)
				cause(w)
				w.run(2 * time.Hour)
				w.wantSizes("800m 650Mi")
			})
		}
		t.Run("our own rise", func(t *testing.T) {
			w := newWorld(t, 1, "400m 650Mi", auto)
			w.cpu = 500
			w.run(10 * time.Minute)
			w.wantSizes("600m 650Mi")
			w.brake(counted)
			w.cpu = 400
			w.run(3 * time.Hour)
			w.wantSizes("480m 650Mi")
		})
	})
}

func TestAChangeThatWaitsGivesUpItsPlaceAndNeedsOneToGoOn(t *testing.T) {
	cases := []struct {
		name, mode string
		goOn       func(*world)
	}{
		{"OneShot", "OneShot", func(*world) {}},
		{"Canary", "Canary, canary: {percentage: 50, observationPeriod: 10m}", func(w *world) { w.ask(v1alpha1.AnnotationPrefixPromote, "1") }},
	}
	eachBrake(t, func(t *testing.T, reason v1alpha1.Reason, counted snapshot.Brake) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				w := newWorld(t, 2, "800m 650Mi", "updateStrategy: {type: "+c.mode+"}")
				w.settle()
				w.wantPlace(v1alpha1.PlaceTaken)
				w.run(30 * time.Minute)
				w.wantPlace("")

				w.brake(counted)
				c.goOn(w)
				w.run(3 * time.Hour)
				w.wantSizes("480m 650Mi", "800m 650Mi")
				w.wantVerdict(reason)

				w.brake(snapshot.Brake{})
				w.settle()
				w.wantSizes("480m 650Mi")
				w.wantPlace(v1alpha1.PlaceTaken)
			})
		}
	})
}

func TestAStuckCutGivesUpItsPlace(t *testing.T) {
	cases := map[string]func(*world){
		"a refused resize": func(w *world) {
			w.refuse = func(string) *snapshot.Failure { return &snapshot.Failure{Message: "denied"} }
		},
		"a deferred resize": func(w *world) { w.pods[0].obstacle = "Deferred" },
		"a kubelet's error": func(w *world) { w.pods[0].obstacle = "Error" },
	}
	for name, jam := range cases {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 1, "800m 650Mi", auto)
			jam(w)
			w.pass()
			w.wantPlace(v1alpha1.PlaceTaken)
			w.run(16 * time.Minute)
			w.wantSizes("800m 650Mi")
			w.wantPlace("")
		})
	}
}

func TestANewPodGetsNoUnprovenCutPastTheBrake(t *testing.T) {
	eachBrake(t, func(t *testing.T, reason v1alpha1.Reason, counted snapshot.Brake) {
		t.Run("a Job's increase goes ahead without it", func(t *testing.T) {
			w := newWorld(t, 0, "800m 550Mi", sizingAs("Auto"))
			w.batch = true
			w.settle()
			w.wantNewPod("480m 650Mi", "")
			w.brake(counted)
			w.run(2 * time.Hour)
			w.tweak = nil
			w.wantNewPod("800m 650Mi", "")
			w.wantPlace("")
		})
		t.Run("a Job's open change", func(t *testing.T) {
			w := newWorld(t, 0, "800m 650Mi", sizingAs("Auto"))
			w.batch = true
			w.settle()
			w.wantNewPod("480m 650Mi", "")
			w.wantPlace(v1alpha1.PlaceOffered)
			w.brake(counted)
			w.run(3 * time.Hour)
			w.tweak = nil
			w.wantNewPod("800m 650Mi", reason)
			w.wantPlace("")
			w.brake(snapshot.Brake{})
			w.settle()
			w.wantNewPod("480m 650Mi", "")
			w.wantHistory()
		})
		t.Run("the accepted size", func(t *testing.T) {
			w := newWorld(t, 1, "1600m 650Mi", sizingAs("Auto"))
			w.run(61 * time.Minute)
			w.wantSizes("480m 650Mi")
			w.wantNewPod("480m 650Mi", "")
			w.brake(counted)
			w.settle()
			w.wantNewPod("800m 650Mi", "")
		})
	})
}

func TestAStopEndsAfterADay(t *testing.T) {
	w := newWorld(t, 1, "800m 650Mi", auto)
	w.now = w.now.Add(10 * time.Minute)
	w.brake(brakes(w.now)[v1alpha1.ReasonDecreasesStopped])
	w.run(24*time.Hour - time.Second)
	w.wantSizes("800m 650Mi")
	w.run(2 * time.Second)
	w.wantSizes("480m 650Mi")
}

func TestHarmCountsForTheBrakeOnlyWhileLowered(t *testing.T) {
	const memory = "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}, "
	cases := []struct {
		name, template, spec, kill string
		after                      time.Duration
		counts                     bool
	}{
		{"under observation", "800m 650Mi", auto, "Error", 0, true},
		{"after an increase", "400m 650Mi", auto, "Error", 0, false},
		{"after acceptance", "480m 900Mi/900Mi", memory + auto, "OOMKilled", 20 * time.Minute, true},
		{"with autoRevert off", "480m 900Mi/900Mi", memory + "updateStrategy: {type: Auto, autoRevert: false}", "OOMKilled", 20 * time.Minute, true},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, 1, c.template, c.spec)
			w.run(c.after + time.Minute)
			if b := w.record.Status.State.Brake; b.Lowered != c.counts || b.HarmedAt != nil {
				t.Fatalf("before the harm: %s", w.dump())
			}
			killed := w.now
			w.pods[0].kill(c.kill)
			w.pods[0].kill(c.kill)
			w.run(time.Minute)
			if at := w.record.Status.State.Brake.HarmedAt; (at != nil) != c.counts || at != nil && !at.Time.Equal(killed) {
				t.Errorf("got harm at %v\n%s", at, w.dump())
			}
		})
	}
}

func TestARequestToResumeDecreasesCountsFromItsTimeForADay(t *testing.T) {
	for request, counts := range map[string]bool{
		"2026-03-02T10:59:00Z": true, "2026-03-02T11:59:00+01:00": true,
		"2026-03-02T11:01:00Z": false, "2026-03-01T11:00:00Z": false, "now": false,
	} {
		w := newWorld(t, 1, "480m 650Mi", auto)
		metav1.SetMetaDataAnnotation(&w.policy.ObjectMeta, v1alpha1.AnnotationResumeDecreases, request)
		w.settle()
		if at := w.record.Status.State.Brake.ResumedAt; (at != nil) != counts || counts && !at.Time.Equal(w.now.Add(-time.Minute)) {
			t.Errorf("%s: got %v", request, at)
		}
	}
}
