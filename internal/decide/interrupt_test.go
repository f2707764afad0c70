package decide_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// editTemplateOnly changes the template and replaces no pod, as under OnDelete.
func (w *world) editTemplateOnly(template string) {
	w.template = *w.template.DeepCopy()
	w.template.Containers[0].Resources = workload.Requirements(sized(template))
}

func TestAnAppliedChangeThatIsCutShortHasNotFailed(t *testing.T) {
	for reason, interrupt := range map[string]func(*world){
		"superseded": func(w *world) { w.edit("900m 1Gi") },
		"abandoned":  func(w *world) { w.pods = nil },
	} {
		w := newWorld(t, 2, "800m 1Gi", auto)
		w.run(time.Minute)
		interrupt(w)
		w.run(10 * time.Minute)
		w.wantHistory(passed + " " + reason)
	}
}

func TestASizeThatNoPodGotIsNeitherASuccessNorAnnounced(t *testing.T) {
	for obstacle, rows := range map[string][]string{"Deferred": nil, "Error": nil, "Infeasible": {"Recommendation Failed infeasible"}} {
		w := newWorld(t, 1, "350m 1Gi", auto)
		w.pods[0].obstacle = obstacle
		w.run(5 * time.Minute)
		w.wantHistory(rows...)
		if history := w.record.Status.History; slices.Contains(w.events, v1alpha1.ReasonResized) || len(history) > 0 && history[0].Pods > 0 {
			t.Errorf("%s: the events are %v\n%s", obstacle, w.events, w.dump())
		}
	}
}

func TestHarmTakesBackAChangeThatAnEditSuperseded(t *testing.T) {
	w := newWorld(t, 3, roomy, shrinking+auto)
	w.run(time.Minute)
	w.editTemplateOnly("480m/1600m 800Mi/1600Mi")
	w.settle()
	w.pods[1].kill("OOMKilled")
	w.run(20 * time.Minute)
	w.wantSizes("480m/1600m 800Mi/1600Mi")
	w.wantHistory("Recommendation Reverted oomkill", "CatchUp Success")
}

func TestAFailedCatchUpLeavesTheRowOfTheChangeThatPassed(t *testing.T) {
	w := newWorld(t, 2, roomy, shrinking+auto)
	w.run(3 * time.Hour)
	fresh := w.replace(1)
	w.settle()
	fresh.kill("OOMKilled")
	w.run(time.Hour)
	w.wantHistory(passed, "CatchUp Reverted oomkill", "Harm Reverted oomkill")
}

func TestAResizeByHandDuringAChangeIsNotFought(t *testing.T) {
	w := newWorld(t, 2, "800m 1Gi", unheld)
	w.run(time.Minute)
	w.pods[0].resizeByHand("900m 1Gi")
	w.run(50 * time.Minute)
	w.wantSizes("900m 1Gi", "480m 1Gi")
	w.wantVerdict(v1alpha1.ReasonDrifted)
	w.run(20 * time.Minute)
	w.wantSizes("480m 1Gi")
}

func TestHarmFromPuttingADriftBackIsNotRepeatedAtOnce(t *testing.T) {
	const byHand = "480m/1600m 900Mi/1800Mi"
	w := newWorld(t, 1, roomy, shrinking+unheld)
	w.run(3 * time.Hour)
	w.pods[0].resizeByHand(byHand)
	w.run(61 * time.Minute)
	w.wantSizes(shrunk)
	w.pods[0].kill("OOMKilled")
	w.run(time.Hour)
	w.wantSizes(byHand)
	if len(w.record.Status.State.Rejections) != 1 {
		t.Error(w.dump())
	}
}

func TestAHoldInTheMiddleOfAChangeStopsNewResizesAndNoRevert(t *testing.T) {
	const spec = shrinking + "updateStrategy: {type: OneShot, cooldown: 2m}"
	for reason, hold := range map[v1alpha1.Reason]func(*world){
		v1alpha1.ReasonPaused:              func(w *world) { w.setPolicy("paused: true, " + spec) },
		v1alpha1.ReasonStaleRecommendation: func(w *world) { w.measurement = v1alpha1.MeasurementStale },
		v1alpha1.ReasonNamespaceFrozen: func(w *world) {
			w.tweak = func(s *snapshot.Snapshot) {
				s.Namespace.Value.Annotations = map[string]string{v1alpha1.AnnotationFreeze: "true"}
			}
		},
	} {
		for _, harmed := range []bool{false, true} {
			w := newWorld(t, 2, roomy, spec)
			w.run(time.Minute)
			hold(w)
			if w.run(2 * time.Minute); harmed {
				w.pods[0].kill("OOMKilled")
			}
			w.run(time.Hour)
			w.wantVerdict(reason)
			w.wantUntracked()
			if harmed {
				w.wantSizes(roomy)
				continue
			}
			w.wantSizes(shrunk, roomy)
			w.setPolicy(spec)
			w.measurement, w.tweak = v1alpha1.MeasurementFresh, nil
			w.run(10 * time.Minute)
			w.wantSizes(shrunk)
		}
	}
}

func TestRevertsThatRestartContainersTakeTurns(t *testing.T) {
	for name, deleted := range map[string]bool{"under a policy": false, "after its deletion": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, 4, roomy, shrinking+auto)
			for _, pod := range w.pods {
				pod.edit().Spec.Containers[0].ResizePolicy = []corev1.ContainerResizePolicy{{ResourceName: "memory", RestartPolicy: corev1.RestartContainer}}
			}
			w.run(time.Minute)
			w.pods[3].kill("OOMKilled")
			step := func(slow *modelPod, sizes ...string) {
				t.Helper()
				for before := w.resizes[slow.Name]; w.resizes[slow.Name] == before; {
					if !w.pass() {
						t.Fatalf("pod %s is not reverted\n%s", slow.Name, w.dump())
					}
				}
				w.kubelet()
				slow.setReady(false)
				w.settle()
				w.wantSizes(sizes...)
			}
			step(w.pods[3], shrunk, shrunk, shrunk, roomy)
			w.wantVerdict(v1alpha1.ReasonOneAtATime)
			if deleted {
				w.record.DeletionTimestamp = new(metav1.NewTime(w.now))
			}
			w.pods[3].setReady(true)
			step(w.pods[0], roomy, shrunk, shrunk, roomy)
			// A pod that never comes back does not leave the others at the harmful size.
			w.run(3 * time.Minute)
			w.wantSizes(roomy)
			w.wantUntracked()
		})
	}
}

func TestARevertThatTheKubeletDoesNotApplyIsReportedAndHoldsNoOtherPod(t *testing.T) {
	for _, obstacle := range []string{"Deferred", "Error", "Infeasible"} {
		w := newWorld(t, 2, roomy, shrinking+auto)
		w.settle()
		w.pods[0].obstacle = obstacle
		w.pods[0].kill("OOMKilled")
		w.run(time.Hour)
		w.wantVerdict(v1alpha1.ReasonRevertFailed)
		if obstacle == "Infeasible" {
			// The memory is then asked for alone.
			w.wantHistory("Recommendation Reverted oomkill", "Harm Failed oomkill")
		} else {
			w.wantHistory("Recommendation Failed oomkill")
		}
		if status := w.record.Status; status.Sync.Reason != v1alpha1.ReasonRevertFailed || status.State.Revert != nil {
			t.Errorf("%s:\n%s", obstacle, w.dump())
		}
		if obstacle != "Infeasible" {
			w.pods[0].obstacle = ""
			w.settle()
			w.wantHistory("Recommendation Reverted oomkill")
		}
	}
}

func TestAPodThatKeepsCrashingAfterItsRevertHoldsNoLaterChange(t *testing.T) {
	w := newWorld(t, 2, roomy, shrinking+auto)
	w.settle()
	w.pods[0].kill("Error")
	w.pods[0].kill("Error")
	w.pods[0].stop("Error")
	w.run(121 * time.Minute)
	w.wantSizes(roomy, shrunk)
}

func TestADeletedRecordLeavesNoStuckDecreaseInTheSpec(t *testing.T) {
	w := newWorld(t, 1, roomy, shrinking+auto)
	w.pods[0].obstacle = "Error"
	w.run(time.Minute)
	w.record.DeletionTimestamp = new(metav1.NewTime(w.now))
	w.settle()
	w.pods[0].obstacle = ""
	w.settle()
	w.wantSizes(roomy)
	w.wantUntracked()
}

func TestAJobThatIsKilledLateInItsRunWithdrawsTheSize(t *testing.T) {
	for _, phase := range []corev1.PodPhase{corev1.PodFailed, corev1.PodRunning} {
		w := newWorld(t, 1, roomy, shrinking+auto)
		w.batch = true
		w.run(30 * time.Minute)
		w.pods[0].stop("OOMKilled")
		w.pods[0].edit().Status.Phase = phase
		w.settle()
		if phase == corev1.PodFailed {
			w.replace(0)
		}
		w.run(time.Minute)
		w.wantSizes(roomy)
		w.wantHistory("Recommendation Reverted oomkill")
	}
}

func TestAWorkloadBetweenRunsSaysWhatItWaitsFor(t *testing.T) {
	w := newWorld(t, 0, "800m 1Gi", auto)
	w.batch = true
	w.settle()
	w.wantVerdict(v1alpha1.ReasonAwaitingNewPod)
}

func TestAPodThatWasSizedAtCreationAndNeverStartsHoldsNoChangeOpen(t *testing.T) {
	w := newWorld(t, 1, "800m 1Gi", auto)
	w.run(time.Minute)
	created := w.addPod().edit()
	created.Status.Phase, created.Spec.Containers[0].Resources = corev1.PodPending, workload.Requirements(sized("480m 1Gi"))
	created.Status.ContainerStatuses[0].Resources = nil
	var patch trial.MetadataPatch
	patch.SetTrial(&trial.Trial{
		Change: 1, Cause: v1alpha1.CauseInitialSizing, Phase: trial.Observing, At: w.now,
		From: v1alpha1.Sizes{app: sized("800m 1Gi")}, To: v1alpha1.Sizes{app: sized("480m 1Gi")},
	}, "web")
	patch.ApplyTo(&created.ObjectMeta)
	w.run(15 * time.Minute)
	if state := w.record.Status.State; state.Open != nil || state.Accepted == nil {
		t.Error(w.dump())
	}
}

func TestAnEvictionThatBecomesPossibleLaterIsMade(t *testing.T) {
	w := newWorld(t, 2, "350m 1Gi", auto)
	first := w.pods[0]
	first.obstacle, w.pods[1].obstacle = "Infeasible", "Infeasible"
	w.run(2 * time.Hour)
	w.setPolicy("updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate}")
	w.settle()
	w.wantVerdict(v1alpha1.ReasonEvictionBlocked)
	w.setPolicy("updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate, initialSizing: true}")
	w.settle()
	if slices.Contains(w.pods, first) {
		t.Error(w.dump())
	}
}
