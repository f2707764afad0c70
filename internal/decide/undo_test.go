package decide_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

func (w *world) undo(to v1alpha1.UndoTarget) *v1alpha1.UndoRequest {
	w.request.Undo = &v1alpha1.UndoRequest{To: to, At: metav1.NewTime(w.now)}
	return w.request.Undo
}

// wantLeft takes the reason of each object that the undo has yet to reach.
func (w *world) wantLeft(reasons ...v1alpha1.Reason) {
	w.t.Helper()
	var got []v1alpha1.Reason
	progress := w.record.Status.Undo
	if progress == nil {
		w.t.Fatalf("no undo is in force\n%s", w.dump())
		return
	}
	for _, left := range progress.Left {
		got = append(got, left.Why.Reason)
	}
	if !slices.Equal(got, reasons) {
		w.t.Fatalf("left are %q, want %q\n%s", got, reasons, w.dump())
	}
}

func (w *world) evictions() (count int) {
	for _, row := range w.record.Status.History {
		if row.Method == v1alpha1.MethodEviction {
			count++
		}
	}
	return count
}

func fillNode(s *snapshot.Snapshot) {
	node := s.Nodes["node"].Value
	node.Requested = snapshot.Known(snapshot.Amounts{CPU: 1_000_000})
	s.Nodes["node"] = snapshot.Known(node)
}

func TestAnUndoRestoresPodsTemplateAndTargetWhateverHasBecomeOfThePolicy(t *testing.T) {
	for name, mishap := range map[string]func(*world){
		"nothing":         func(*world) {},
		"frozen":          func(w *world) { w.tweak = freeze },
		"paused":          func(w *world) { w.setPolicy("paused: true, " + persisting) },
		"workload paused": func(w *world) { w.request.Paused = true },
		"advising":        func(w *world) { w.setPolicy("updateStrategy: {type: Recommend}") },
		"invalid":         func(w *world) { w.setPolicy(`cpu: {minAllowed: "2", maxAllowed: "1"}, ` + persisting) },
		"no backend":      func(w *world) { w.measurement = v1alpha1.MeasurementUnavailable },
		"deleted":         func(w *world) { w.orphan() },
	} {
		t.Run(name, func(t *testing.T) {
			for crashAfter := -1; crashAfter < 8; crashAfter += 2 {
				w := newWorld(t, 2, "4 1Gi", persisting)
				w.hurried = true
				w.autoscale(corev1.ResourceCPU)
				for range 2 {
					w.run(30 * time.Minute)
					w.rollOut()
					w.run(40 * time.Minute)
				}
				w.wantTemplate("500m 1Gi")
				mishap(w)
				w.undo(v1alpha1.UndoOriginal)
				w.crashAfter = crashAfter
				for range 2 {
					w.run(2 * time.Hour)
					w.wantSizes("4 1Gi")
					w.wantTemplate("4 1Gi")
					w.wantTarget(60)
					w.wantLeft()
					if state := w.record.Status.State; w.original != "" || state.Original[app] != sized("4 1Gi") {
						t.Fatalf("the annotation is %q\n%s", w.original, w.dump())
					}
					w.rollOut()
				}
			}
		})
	}
}

func TestAPauseAndAnUndoStayWithTheWorkloadUnderAnotherPolicy(t *testing.T) {
	w := newWorld(t, 1, "4 1Gi", auto)
	w.run(10 * time.Minute)
	w.request.Paused = true
	w.adopt()
	w.run(3 * time.Hour)
	w.wantSizes("2 1Gi")
	w.wantSaid(v1alpha1.ReasonPaused, "the workload is paused")

	// What cannot be read may be a pause.
	w.request.Paused, w.tweak = false, func(s *snapshot.Snapshot) { s.Request = snapshot.Unknown[v1alpha1.AttuneRequestSpec]("forbidden") }
	w.run(3 * time.Hour)
	w.wantSizes("2 1Gi")

	// An older undo on the policy does not come back when the request's ends.
	w.adopt()
	w.ask(v1alpha1.AnnotationPrefixUndo, "previous@"+w.now.Add(-time.Hour).Format(time.RFC3339))
	w.undo(v1alpha1.UndoOriginal)
	w.run(time.Minute)
	w.adopt()
	w.run(3 * time.Hour)
	w.wantSizes("4 1Gi")
	w.request.Undo = nil
	w.run(90 * time.Minute)
	w.wantSizes("2 1Gi")

	// A later one counts, and ends with its annotation.
	w.ask(v1alpha1.AnnotationPrefixUndo, "template@"+w.now.Format(time.RFC3339))
	w.run(3 * time.Hour)
	w.wantSizes("4 1Gi")
	w.ask(v1alpha1.AnnotationPrefixUndo, "")
	w.run(90 * time.Minute)
	w.wantSizes("2 1Gi")
}

func TestAnUndoThatAnEarlierReleaseHeldOutlivesItsPolicy(t *testing.T) {
	w := newWorld(t, 1, "4 1Gi", auto)
	w.run(10 * time.Minute)
	w.ask(v1alpha1.AnnotationPrefixUndo, "previous@"+w.now.Format(time.RFC3339))
	w.run(10 * time.Minute)
	// That release stored no origin.
	w.record.Status.State.LastRequest = nil
	w.policy = (&v1alpha1.AttuneClusterPolicy{ObjectMeta: metav1.ObjectMeta{Name: "all", UID: "all"}}).In("shop")
	w.run(3 * time.Hour)
	w.wantSizes("4 1Gi")
	w.wantVerdict(v1alpha1.ReasonUndoHeld)

	w.request.Resume = &v1alpha1.ResumeRequest{At: metav1.NewTime(w.now)}
	w.run(90 * time.Minute)
	w.wantSizes("2 1Gi")
}

func TestAnUndoGoesBackToTheSizeOfAnyMoment(t *testing.T) {
	w := newWorld(t, 2, "4 1Gi", auto)
	w.hurried = true
	moments := map[time.Time]v1alpha1.Size{w.now.Add(-time.Hour): sized("4 1Gi")}
	note := func() {
		w.run(20 * time.Minute)
		moments[w.now] = w.pods[0].seen().StatusResources[app]
		w.run(45 * time.Minute)
	}
	// Down in steps, with a pod that catches up, then up again, a revert, and an owner's edit.
	note()
	w.replace(0)
	note()
	note()
	w.cpu = 700
	note()
	note()
	w.cpu = 100
	w.run(50 * time.Hour)
	for w.record.Status.State.Open == nil {
		w.cpu /= 2
		w.run(time.Minute)
		if w.cpu == 0 {
			w.cpu = 2000
		}
	}
	w.pods[0].crashTwice()
	note()
	w.edit("3 1Gi")
	w.run(time.Minute)
	moments[w.now] = sized("3 1Gi")
	w.run(time.Minute)
	for at, want := range moments {
		if got, known := timeline.SizesAt(&w.record.Status, at); !known || got[app] != want {
			t.Errorf("at %s it had %v, and not %v", at.Format(time.DateTime), want, got)
		}
	}

	w.undo(v1alpha1.UndoEarlier).Sizes = map[string]v1alpha1.Sizes{w.record.Name: {app: sized("2500m 1Gi")}}
	w.run(3 * time.Hour)
	w.wantSizes("2500m 1Gi")
	w.wantTemplate("3 1Gi")
	w.wantLeft()

	for len(w.record.Status.History) < timeline.KeptRows {
		w.record.Status.History = append(w.record.Status.History, w.record.Status.History[0])
	}
	if got, known := timeline.SizesAt(&w.record.Status, epoch); known {
		t.Errorf("a full history claims to know %v from before its first row", got)
	}
}

// newRecreatedWorld has had a rollout under the Aggressive preset.
func newRecreatedWorld(t *testing.T, replicas int, template string) *world {
	t.Helper()
	w := newWorld(t, replicas, template, aggressive)
	w.hurried, w.owned, w.webhook = true, true, true
	w.run(3 * time.Hour)
	for range replicas {
		w.pods = w.pods[1:]
		w.addAdmittedPod()
	}
	w.run(3 * time.Hour)
	return w
}

func TestOnlyRecreateTakesBackAnotherClassOrAnAddedRequest(t *testing.T) {
	for _, c := range []struct{ template, inPlace string }{{"2/2 1Gi/1Gi", "1999m/2 1Gi/1Gi"}, {"", ""}, {"2", ""}} {
		w := newRecreatedWorld(t, 2, c.template)
		w.tweak = freeze
		asked := w.undo(v1alpha1.UndoOriginal)
		w.run(time.Hour)
		if w.wantLeft(verdict.ReasonNeedsNewPod, verdict.ReasonNeedsNewPod); c.inPlace != "" {
			w.wantSizes(c.inPlace)
		}
		if admitted := w.admitted(); w.evictions() > 0 || v1alpha1.SizeOf(admitted.Spec.Containers[0].Resources) != sized(c.template) {
			t.Fatalf("a new pod gets %v\n%s", admitted.Spec.Containers[0].Resources, w.dump())
		}
		asked.Recreate = true
		w.run(time.Hour)
		w.wantSizes(c.template)
		if w.wantLeft(); w.evictions() != 2 {
			t.Fatal(w.dump())
		}
	}
}

func TestRecreateTakesNoPodThatMustStay(t *testing.T) {
	budget := func(s *snapshot.Snapshot) {
		s.PDBs.Value = []policyv1.PodDisruptionBudget{{
			Spec: policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{}}, Status: policyv1.PodDisruptionBudgetStatus{ExpectedPods: 1, CurrentHealthy: 1, DesiredHealthy: 1},
		}}
	}
	for reason, obstacle := range map[v1alpha1.Reason][]func(*world){
		v1alpha1.ReasonDisruptionBudget: {func(w *world) { w.tweak = budget }},
		// It is the only one, and its replacement would find no node.
		v1alpha1.ReasonNodeNeighbors: {func(w *world) { w.tweak = fillNode }},
		v1alpha1.ReasonDoNotDisrupt:  {func(w *world) { w.pods[0].edit().Annotations["karpenter.sh/do-not-disrupt"] = "true" }},
		v1alpha1.ReasonEvictionBlocked: {
			func(w *world) { w.batch = true },
			func(w *world) { w.pods[0].edit().OwnerReferences = nil },
		},
	} {
		for _, put := range obstacle {
			w := newRecreatedWorld(t, 1, "2/2 1Gi/1Gi")
			put(w)
			w.undo(v1alpha1.UndoOriginal).Recreate = true
			w.run(5 * time.Minute)
			if w.wantLeft(reason); w.evictions() > 0 {
				t.Fatal(w.dump())
			}
		}
	}
}

func TestRecreateStopsAtAReplacementThatIsNotBack(t *testing.T) {
	// Its replacement finds no node.
	w := newWorld(t, 0, "2 1Gi", auto)
	w.owned = true
	for range 3 {
		w.addPod()
	}
	w.run(3 * time.Hour)
	w.tweak = fillNode
	w.undo(v1alpha1.UndoOriginal).Recreate = true
	w.pass()
	w.pods[2].unschedule()
	w.run(time.Hour)
	if w.wantLeft(verdict.ReasonUndoUnderWay, verdict.ReasonUndoUnderWay, v1alpha1.ReasonPodNotRunning); w.evictions() != 1 {
		t.Fatal(w.dump())
	}

	// Another webhook keeps it out of its class.
	w = newRecreatedWorld(t, 3, "2/2 1Gi/1Gi")
	w.admit = func(spec *corev1.PodSpec) { spec.Containers[0].Resources.Limits = nil }
	w.undo(v1alpha1.UndoOriginal).Recreate = true
	w.run(time.Hour)
	if w.wantLeft(v1alpha1.ReasonEvictionBlocked, v1alpha1.ReasonEvictionBlocked, v1alpha1.ReasonEvictionBlocked); w.evictions() != 1 {
		t.Fatal(w.dump())
	}
}

func TestAnUndoLeavesARaiseThatSomeoneMakesAfterIt(t *testing.T) {
	w := newWorld(t, 2, "2 1Gi", auto)
	w.run(10 * time.Minute)
	w.undo(v1alpha1.UndoOriginal)
	w.run(10 * time.Minute)
	w.pods[0].resizeByHand("3 1Gi")
	w.run(5 * time.Hour)
	w.wantSizes("3 1Gi", "2 1Gi")
	w.wantLeft()
}

func TestAnUndoRaisesPodsInARolloutAndLowersNone(t *testing.T) {
	for template, want := range map[string]string{"2 1Gi": "2 1Gi", "400m 1Gi": "480m 1Gi"} {
		w := newWorld(t, 1, template, auto)
		w.run(10 * time.Minute)
		w.tweak = func(s *snapshot.Snapshot) { s.Workload.Value.Rollout = "it is stuck" }
		w.undo(v1alpha1.UndoOriginal)
		w.run(10 * time.Minute)
		w.wantSizes(want)
	}
}
