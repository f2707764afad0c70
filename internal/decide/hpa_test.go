package decide_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	originalRequest = "attune.io/original-cpu-request"
	lowerBoth       = "memory: {allowDecrease: true, maxChangePercent: 50}, " + auto
	retuned         = "RequestMoved Success"
)

// autoscale gives the workload a tuned HPA at 60% of a resource.
func (w *world) autoscale(r size.Resource) {
	w.hpa = &hpa.Autoscaler{ObjectMeta: metav1.ObjectMeta{Name: "web", Annotations: map[string]string{v1alpha1.AnnotationAutoTune: "true"}}}
	w.hpa.Spec.Metrics = []autoscalingv2.MetricSpec{{
		Resource: &autoscalingv2.ResourceMetricSource{Name: r, Target: autoscalingv2.MetricTarget{AverageUtilization: new(int32(60))}},
	}}
}

// newScaledWorld has an HPA at 60% of 500m, and usage that calls for 300m.
func newScaledWorld(t *testing.T, replicas int, spec string) *world {
	t.Helper()
	w := newWorld(t, replicas, "500m/2 1Gi/1Gi", spec)
	w.cpu = 250
	w.autoscale(size.CPU)
	return w
}

func (w *world) editHPA() *hpa.Autoscaler {
	w.hpa = w.hpa.DeepCopy()
	return w.hpa
}

func (w *world) setTarget(manager string, percent int32) {
	*w.editHPA().Spec.Metrics[0].Resource.Target.AverageUtilization = percent
	w.hpa.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: manager, Time: new(metav1.NewTime(w.now))}}
}

func (w *world) wantTarget(want int32) {
	w.t.Helper()
	if got := hpa.Targets(w.hpa)[0].Percent; got != want {
		w.t.Fatalf("the HPA is at %d%%, want %d%%; it has %v\n%s", got, want, w.hpa.Annotations, w.dump())
	}
}

// wantSaid checks that a verdict holds some words, in its message or its fix.
func (w *world) wantSaid(reason v1alpha1.Reason, words ...string) {
	w.t.Helper()
	if !slices.ContainsFunc(w.record.Status.Verdicts, func(v v1alpha1.VerdictSummary) bool {
		return v.Reason == reason && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(v.Message+v.Fix, word) })
	}) {
		w.t.Fatalf("no verdict %s says %q\n%s", reason, words, w.dump())
	}
}

func (w *world) wantEvents(reason v1alpha1.Reason, want int) {
	w.t.Helper()
	if got := len(slices.DeleteFunc(slices.Clone(w.events), func(e v1alpha1.Reason) bool { return e != reason })); got != want {
		w.t.Fatalf("got %d events %s, want %d, in %v", got, reason, want, w.events)
	}
}

func TestAnHPATargetFollowsAResizeAndItsRevert(t *testing.T) {
	w := newScaledWorld(t, 3, auto)
	w.settle()
	w.wantSizes("300m/2 1Gi/1Gi")
	w.wantTarget(100)
	w.setPolicy("updateStrategy: {type: Auto, schedule: {timezone: Mars/Olympus}}")
	w.pods[0].kill("Error")
	w.pods[0].kill("Error")
	w.settle()
	w.wantSizes("500m/2 1Gi/1Gi")
	w.wantTarget(60)
	w.wantHistory("Recommendation Reverted restart", retuned, retuned)
	w.wantEvents(v1alpha1.ReasonHPATargetUpdated, 2)
}

func TestAMemoryTargetFollowsOnlyWhereTheHPAOptsIn(t *testing.T) {
	for annotation, want := range map[string]int32{"true": 94, " True": 94, "false": 60} {
		w := newWorld(t, 1, "480m 1Gi", "memory: {allowDecrease: true, maxChangePercent: 50}, "+auto)
		w.autoscale(size.Memory)
		w.hpa.Annotations[v1alpha1.AnnotationAutoTune] = annotation
		w.run(time.Minute)
		w.wantSizes(map[int32]string{94: "480m 650Mi", 60: "480m 1Gi"}[want])
		if w.wantTarget(want); w.has(v1alpha1.ReasonHPAConflict) != (want == 60) {
			t.Errorf("under %q:\n%s", annotation, w.dump())
		}
	}
}

func TestAnHPAIsNotWrittenForAPolicyThatChangesNothing(t *testing.T) {
	for _, spec := range []string{"updateStrategy: {type: Recommend}", "updateStrategy: {type: Observe}", "paused: true, " + auto} {
		w := newScaledWorld(t, 1, spec)
		if w.run(time.Hour); len(w.hpa.Annotations) > 1 {
			t.Errorf("under %s the HPA has %v", spec, w.hpa.Annotations)
		}
	}
}

func TestACanaryAndANewPodMoveTheTargetByTheirShare(t *testing.T) {
	w := newScaledWorld(t, 2, "updateStrategy: {type: Canary, canary: {percentage: 50, observationPeriod: 10m, autoPromote: true}}")
	w.settle()
	w.wantTarget(75)
	w.run(30 * time.Minute)
	w.wantTarget(100)
	w.replace(0).setReady(false)
	w.settle()
	w.wantTarget(75)
	w.pods[1].setReady(true)
	w.run(30 * time.Minute)
	w.wantTarget(100)
	w.wantEvents(v1alpha1.ReasonHPATargetUpdated, 1)
}

func TestABoundOnTheTargetIsKeptAndReported(t *testing.T) {
	w := newScaledWorld(t, 1, "updateStrategy: {type: Auto, hpaTargetBounds: {cpu: {max: 90}}}")
	w.settle()
	w.wantTarget(90)
	w.wantSaid(v1alpha1.ReasonHPATargetClamped, "hpaTargetBounds.cpu.max", "scales at 270m", "set to scale at 300m")
}

func TestAPersonsTargetBecomesTheBase(t *testing.T) {
	w := newScaledWorld(t, 1, auto)
	w.run(10 * time.Minute)
	w.setTarget("kubectl-edit", 80)
	// The new base does not reach the HPA at the first attempt.
	w.hpaRefusal = "conflict"
	w.settle()
	w.hpaRefusal, w.cpu = "", 200
	w.run(2 * time.Hour)
	w.wantSizes("240m/2 1Gi/1Gi")
	w.wantTarget(100)
	w.wantEvents(v1alpha1.ReasonHPATargetAdopted, 1)
}

func TestDeletingTheBaseStartsFromThePresentTarget(t *testing.T) {
	w := newScaledWorld(t, 1, auto)
	w.run(10 * time.Minute)
	delete(w.editHPA().Annotations, originalRequest)
	w.settle()
	if w.wantTarget(100); w.hpa.Annotations[originalRequest] != "300m" {
		t.Errorf("the annotations are %v", w.hpa.Annotations)
	}
}

func TestAnUnreadableBaseIsLeftAloneAndHoldsTheRequest(t *testing.T) {
	w := newScaledWorld(t, 1, auto)
	w.hpa.Annotations["attune.io/original-target-cpu"], w.hpa.Annotations[originalRequest] = "60", "half a core"
	w.run(time.Hour)
	w.wantSizes("500m/2 1Gi/1Gi")
	w.wantSaid(v1alpha1.ReasonHPABaseUnreadable, `"half a core"`, originalRequest+"-")
	w.editHPA().Annotations[originalRequest] = "0.5"
	w.settle()
	w.wantTarget(100)
}

func TestARefusedTargetHoldsItsRequestAndNoOther(t *testing.T) {
	w := newScaledWorld(t, 1, lowerBoth)
	w.hpaRefusal, w.cpu = "forbidden", 125
	w.run(3 * time.Hour)
	w.wantSizes("500m/2 650Mi/1Gi")
	w.wantSaid(v1alpha1.ReasonHPATuneFailed, "forbidden")
	w.wantVerdict(v1alpha1.ReasonHPATargetPending)
	if w.record.Status.Sync.Synced {
		t.Error("the record says that all is in sync")
	}
	w.hpaRefusal = ""
	w.run(3 * time.Hour)
	w.wantSizes("150m/2 650Mi/1Gi")
	w.wantTarget(200)
}

func TestANewContainerIsAddedToTheBaseAndToldOnceItIsStored(t *testing.T) {
	w := newScaledWorld(t, 1, auto)
	w.run(10 * time.Minute)
	w.tweak = func(s *snapshot.Snapshot) {
		pod := s.Pods.Value[0].DeepCopy()
		proxy := corev1.Container{Name: "istio-proxy", Resources: workload.Requirements(sized("100m 64Mi"))}
		pod.Spec.Containers = append(pod.Spec.Containers, proxy)
		s.Pods.Value[0] = workload.NewPod(pod)
	}
	w.hpaRefusal = "forbidden"
	w.settle()
	w.wantEvents(v1alpha1.ReasonHPABaseRepaired, 0)
	w.hpaRefusal = ""
	w.run(3 * time.Hour)
	w.wantTarget(90)
	if w.wantEvents(v1alpha1.ReasonHPABaseRepaired, 1); w.hpa.Annotations[originalRequest] != "600m" {
		t.Errorf("the annotations are %v", w.hpa.Annotations)
	}
}

func TestAnOwnedHPAHoldsItsResourceAndNoOther(t *testing.T) {
	w := newScaledWorld(t, 1, "memory: {allowDecrease: true, maxChangePercent: 50}, "+auto)
	w.hpa.OwnerReferences = []metav1.OwnerReference{{APIVersion: "keda.sh/v1alpha1", Kind: "ScaledObject", Name: "web", Controller: new(true)}}
	w.run(3 * time.Hour)
	w.wantSizes("500m/2 650Mi/1Gi")
	w.wantTarget(60)
	w.wantSaid(v1alpha1.ReasonHPAOwned, "In ScaledObject/web", "AverageValue")
}

func TestATargetThatASyncPutsBackHoldsTheRequestAndEndsInABackoff(t *testing.T) {
	for name, sync := range map[string]func(w *world, declared *hpa.Autoscaler){
		"the target":    func(*world, *hpa.Autoscaler) {},
		"the whole HPA": func(w *world, declared *hpa.Autoscaler) { w.hpa = declared },
	} {
		t.Run(name, func(t *testing.T) {
			w := newScaledWorld(t, 1, auto)
			declared := w.hpa
			w.run(10 * time.Minute)
			w.cpu = 125
			for range 3 {
				w.wantTarget(100)
				sync(w, declared)
				w.setTarget("argocd-controller", 60)
				w.run(50 * time.Minute)
				w.wantTarget(60)
				w.wantSaid(v1alpha1.ReasonHPATargetUndone, `"argocd-controller"`, "averageValue of 300m")
				w.run(20 * time.Minute)
			}
			w.wantSizes("300m/2 1Gi/1Gi")
			w.wantTarget(60)
			w.wantSaid(v1alpha1.ReasonEditWar, `"argocd-controller"`, "3 times")
			if name == "the target" {
				w.ask(v1alpha1.AnnotationPrefixResume, "now")
				w.settle()
			} else {
				w.run(3 * time.Hour)
			}
			w.wantTarget(100)
			w.run(70 * time.Minute)
			w.wantSizes("150m/2 1Gi/1Gi")
			w.wantTarget(200)
		})
	}
}

func TestRandomHistoriesKeepTheUsageAtWhichTheHPAScales(t *testing.T) {
	for seed := range uint64(100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 2))
			w := newWorld(t, 1+random.IntN(4), "500m 1Gi", oneOf(random, auto, persisting, "updateStrategy: {type: OneShot}",
				"updateStrategy: {type: Canary, canary: {percentage: 30, observationPeriod: 10m, autoPromote: true}}"))
			w.hurried = true
			w.autoscale(size.CPU)
			w.neverReadHigh()
			w.settle()
			for range 30 {
				i := random.IntN(len(w.pods))
				oneOf(random,
					func() { w.cpu = 20 + random.Int64N(3000) },
					func() { w.cpu = 20 + random.Int64N(300) },
					func() { w.replace(i) },
					func() { w.rollOut() },
					func() { w.pods[i].kill("Error"); w.pods[i].kill("Error") },
					func() {
						w.ask(v1alpha1.AnnotationPrefixUndo, oneOf(random, "", "previous@"+w.now.String(), "template@"+w.now.String()))
					},
					func() { w.crashAfter = random.IntN(8) },
				)()
				w.run(oneOf(random, 0, time.Minute, 20*time.Minute, 130*time.Minute))
				w.settle()
				var sum int64
				for _, pod := range w.pods {
					sum += int64(workload.NewPod(pod.Pod).SpecResources[app].CPURequest)
				}
				mean := size.MulDivUp(sum, 1, int64(len(w.pods)))
				w.wantTarget(int32(60 * 500 / mean))
			}
		})
	}
}
