package decide_test

import (
	"testing"
	"time"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

func (w *world) annotateHPA(word string) {
	w.editHPA().Annotations[v1alpha1.AnnotationAutoTune] = word
}

// neverReadHigh fails a resize after which an HPA at 60% of 500m would scale below 300m, but for rounding.
func (w *world) neverReadHigh() {
	w.check = func(action plan.PodAction) {
		var sum int64
		for _, pod := range w.pods {
			sizes := workload.SpecSizes(&pod.Spec)
			if pod.Name == action.Pod.Name {
				sizes = action.Resize
			}
			sum += int64(sizes[app].CPURequest)
		}
		mean := size.MulDivUp(sum, 1, int64(len(w.pods)))
		if percent := int64(hpa.Targets(w.hpa)[0].Percent); percent < 60*500/mean {
			w.t.Fatalf("pod %s gets %v under a target of %d%%\n%s", action.Pod.Name, action.Resize, percent, w.dump())
		}
	}
}

func TestAnUntunedHPAHoldsItsRequestInPodsNewPodsAndTheTemplate(t *testing.T) {
	const everywhere = "memory: {allowDecrease: true, maxChangePercent: 50}, cpu: {startupBoost: {multiplier: '2', duration: 1m}}, " +
		"updateStrategy: {type: Auto, initialSizing: true, templatePersistence: {enabled: true}}"
	for r, want := range map[size.Resource]string{size.CPU: "500m/2 650Mi/1Gi", size.Memory: "300m/2 1Gi/1Gi"} {
		w := newScaledWorld(t, 2, everywhere)
		w.autoscale(r)
		w.annotateHPA("")
		w.run(time.Hour)
		w.wantSizes(want)
		w.wantTemplate(want)
		w.wantSaid(v1alpha1.ReasonHPAConflict, "60% of the "+string(r), "attune.io/auto-tune=true")
		if w.addAdmittedPod(); r == size.CPU {
			w.wantSizes(want)
		}
		w.annotateHPA("true")
		w.run(3 * time.Hour)
		w.wantSizes("300m/2 650Mi/1Gi")
	}
}

func TestAnHPAThatComesAfterAResizeGetsTheRequestThatItWasWrittenFor(t *testing.T) {
	w := newScaledWorld(t, 2, "memory: {allowDecrease: true, maxChangePercent: 50}, updateStrategy: {type: Auto, initialSizing: true}")
	w.hpa = nil
	w.run(10 * time.Minute)
	w.autoscale(size.CPU)
	w.annotateHPA("")
	if got := decide.AdmitNext(w.snapshot()).Sizes[app]; got != sized("500m/2 650Mi/1Gi") {
		t.Errorf("a new pod gets %v", got)
	}
	w.replace(0)
	w.run(10 * time.Minute)
	w.wantSizes("500m/2 650Mi/1Gi")
	w.run(3 * 24 * time.Hour)
	w.wantSizes("500m/2 650Mi/1Gi")
	w.wantVerdict(v1alpha1.ReasonHPAConflict)

	w.annotateHPA("true")
	w.run(10 * time.Minute)
	w.wantSizes("300m/2 650Mi/1Gi")
	w.wantTarget(100)
	w.ask(v1alpha1.AnnotationPrefixUndo, "template@1")
	w.settle()
	w.wantSizes("500m/2 1Gi/1Gi")
	w.wantTarget(60)
}

func TestTheBaseIsTheOriginalSizeAfterATemplateWrite(t *testing.T) {
	w := newScaledWorld(t, 1, persisting)
	w.annotateHPA("ignore")
	w.run(10 * time.Minute)
	w.rollOut()
	w.run(10 * time.Minute)
	w.wantTemplate("300m/2 1Gi/1Gi")
	w.wantTarget(60)
	w.annotateHPA("true")
	w.settle()
	w.wantTarget(100)
}

func TestTuneHPAsNeedsNoAnnotation(t *testing.T) {
	w := newScaledWorld(t, 1, "updateStrategy: {type: Auto, tuneHPAs: true}")
	w.hpa.Annotations = nil
	w.settle()
	w.wantSizes("300m/2 1Gi/1Gi")
	w.wantTarget(100)
}

func TestAGuaranteedPodKeepsRoomToScaleOut(t *testing.T) {
	w := newWorld(t, 2, "2/2 1Gi/1Gi", "cpu: {controlledValues: RequestsAndLimits}, "+auto)
	w.cpu = 50
	w.autoscale(size.CPU)
	w.run(30 * time.Hour)
	w.wantSizes("1500m/1500m 1Gi/1Gi")
	w.wantTarget(80)
}

func TestATargetRisesBeforeEachRequestFalls(t *testing.T) {
	w := newScaledWorld(t, 3, auto)
	w.neverReadHigh()
	w.tweak = func(s *snapshot.Snapshot) { s.HPAWrittenAt = epoch.Add(2 * time.Hour) }
	w.settle()
	// A reading may have begun under the old target.
	w.wantSizes("500m/2 1Gi/1Gi")
	w.wantTarget(69)
	w.run(2 * time.Second)
	w.wantSizes("300m/2 1Gi/1Gi")
	w.wantTarget(100)
	w.wantEvents(v1alpha1.ReasonHPATargetUpdated, 1)
}

func TestASyncThatPutsBackATargetAtOnceKeepsThePodsAsTheyAre(t *testing.T) {
	w := newScaledWorld(t, 1, auto)
	syncs := 0
	for range 20 {
		if w.pass(); hpa.Targets(w.hpa)[0].Percent != 60 {
			w.setTarget("argocd-controller", 60)
			syncs++
		}
	}
	w.settle()
	if w.wantSizes("500m/2 1Gi/1Gi"); syncs != 1 {
		t.Errorf("the target was put back %d times", syncs)
	}
}

func TestATargetFollowsABoost(t *testing.T) {
	w := newScaledWorld(t, 1, "cpu: {startupBoost: {multiplier: '2', duration: 1m}}, "+auto)
	w.neverReadHigh()
	w.run(10 * time.Minute)
	w.pods[0].kill("Error")
	w.run(30 * time.Second)
	w.wantSizes("600m/2 1Gi/1Gi")
	w.wantTarget(50)
	w.run(2 * time.Minute)
	w.wantTarget(100)
	w.wantEvents(v1alpha1.ReasonHPATargetUpdated, 1)
}

func TestAReleasedHPAScalesAtTheOriginalUsageWithNoAgent(t *testing.T) {
	for name, c := range map[string]struct {
		before func(*world)
		want   string
	}{
		"over resized pods":              {func(*world) {}, "300m"},
		"over a written template":        {func(w *world) { w.setPolicy(persisting); w.run(time.Hour); w.rollOut() }, "300m"},
		"over pods of the original size": {func(w *world) { w.rollOut() }, "60%"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newScaledWorld(t, 2, auto)
			w.run(10 * time.Minute)
			c.before(w)
			w.deleteRecord()
			w.tweak = func(s *snapshot.Snapshot) { s.HPAs = snapshot.Unknown[[]hpa.Autoscaler]("forbidden") }
			if w.settle(); w.plan.Released {
				t.Fatal("the record is released while its HPA cannot be read")
			}
			w.tweak = nil
			w.settle()
			if target := w.hpa.Spec.Metrics[0].Resource.Target; c.want == "60%" {
				w.wantTarget(60)
			} else if target.AverageUtilization != nil || target.AverageValue.String() != c.want {
				t.Errorf("the target is %+v", target)
			}
			if !w.plan.Released || len(w.hpa.Annotations) != 1 {
				t.Errorf("released is %t, and the HPA has %v", w.plan.Released, w.hpa.Annotations)
			}
		})
	}
}

func TestATargetFollowsThePodsBackOnceTuningEnds(t *testing.T) {
	for name, end := range map[string]func(*world){
		"the HPA opts out": func(w *world) { w.annotateHPA("false") },
		"the policy is gone": func(w *world) {
			w.orphan()
			for _, want := range []int32{100, 75} {
				w.run(time.Hour)
				w.wantTarget(want)
				w.wantSaid(v1alpha1.ReasonHPAConflict, "until the pods are back")
				w.replace(0)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newScaledWorld(t, 2, "updateStrategy: {type: Auto, tuneHPAs: true}")
			w.annotateHPA("")
			w.run(10 * time.Minute)
			w.wantTarget(100)
			end(w)
			w.run(time.Hour)
			w.wantSizes("500m/2 1Gi/1Gi")
			if w.wantTarget(60); len(w.hpa.Annotations) != 1 {
				t.Errorf("the HPA has %v", w.hpa.Annotations)
			}
		})
	}
}

func TestATargetFollowsAPutBackAfterHarmEvenWithNoPolicy(t *testing.T) {
	w := newScaledWorld(t, 2, lowerBoth)
	w.autoscale(size.Memory)
	w.run(3 * time.Hour)
	w.wantTarget(94)
	w.orphan()
	w.settle()
	w.evictForMemory(w.pods[0])
	w.run(time.Minute)
	w.wantTarget(60)
	w.replace(0)
	w.run(time.Minute)
	w.wantSizes("300m/2 1Gi/1Gi", "500m/2 1Gi/1Gi")
	w.wantTarget(60)
}

func TestAnOOMBumpWaitsForAnUntunedHPAOnMemory(t *testing.T) {
	w := newWorld(t, 1, "480m 650Mi/1Gi", "memory: {controlledValues: RequestsAndLimits, oomBump: {}}, "+auto)
	w.autoscale(size.Memory)
	w.annotateHPA("")
	w.run(time.Minute)
	w.pods[0].kill("OOMKilled")
	w.run(time.Minute)
	w.wantSizes("480m 650Mi/1Gi")
	w.wantVerdict(v1alpha1.ReasonHPAConflict)
	w.annotateHPA("true")
	w.run(time.Minute)
	request := int64(workload.SpecSizes(&w.pods[0].Spec)[app].MemoryRequest)
	if w.wantTarget(int32(60 * 650 * size.Mi / request)); request <= 650*size.Mi {
		t.Errorf("the pod is not bumped\n%s", w.dump())
	}
}

func TestAVPAForMemoryLeavesTheCPUFree(t *testing.T) {
	w := newScaledWorld(t, 1, lowerBoth)
	w.hpa, w.tweak = nil, func(s *snapshot.Snapshot) {
		s.VPAs.Value = []snapshot.VPA{{Name: "web", Containers: map[string]snapshot.VPAContainer{"*": {Spared: []size.Resource{size.CPU}}}}}
	}
	w.run(3 * time.Hour)
	w.wantSizes("300m/2 1Gi/1Gi")
	w.wantSaid(v1alpha1.ReasonVPAConflict, "the memory of container app")
}
