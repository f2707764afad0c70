package decide_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

func (w *world) deleteRecord() { w.record.DeletionTimestamp = new(metav1.NewTime(w.now)) }

func TestWhatHoldsADeletionIsNamedUntilItIsMended(t *testing.T) {
	owingARestore := func(w *world) {
		w.rollOut()
		w.run(time.Minute)
		w.templateRefusal = "denied"
		w.pods[0].crashTwice()
		w.run(time.Minute)
	}
	for fix, hinder := range map[string]func(*world){
		"patch horizontalpodautoscalers": func(w *world) { w.hpaRefusal = "denied" },
		"watch horizontalpodautoscalers": func(w *world) {
			w.tweak = func(s *snapshot.Snapshot) { s.HPAs = snapshot.Unknown[[]hpa.Autoscaler]("denied") }
		},
		"watch pods": func(w *world) {
			w.tweak = func(s *snapshot.Snapshot) { s.Pods = snapshot.Unknown[[]*workload.Pod]("denied") }
		},
		"patch Deployment/web": owingARestore,
		"read Deployment/web": func(w *world) {
			owingARestore(w)
			w.tweak = func(s *snapshot.Snapshot) { s.Workload = snapshot.Unknown[*workload.Workload]("denied") }
		},
	} {
		t.Run(fix, func(t *testing.T) {
			w := newScaledWorld(t, 1, persisting)
			w.run(6 * time.Minute)
			hinder(w)
			w.deleteRecord()
			if w.settle(); w.plan.Released {
				t.Fatalf("the record is released\n%s", w.dump())
			}
			w.wantSaid(v1alpha1.ReasonCleanupBlocked, "denied", fix)
			w.tweak, w.hpaRefusal, w.templateRefusal = nil, "", ""
			if w.settle(); !w.plan.Released || w.has(v1alpha1.ReasonCleanupBlocked) {
				t.Errorf("released is %t\n%s", w.plan.Released, w.dump())
			}
		})
	}
}

func TestLeavingEndsTheBoostOfAPodThatHasNoNodeYet(t *testing.T) {
	w := newWorld(t, 0, "480m 650Mi", boostingAtCreation)
	w.settle()
	w.addAdmittedPod().unschedule()
	w.deleteRecord()
	w.settle()
	w.wantSizes("480m 650Mi")
}
