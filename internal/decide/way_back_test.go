package decide_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// leaveRoom fills the node, so that the first pod can have only so much.
func (w *world) leaveRoom(room string) {
	w.node.Status.Allocatable = workload.Requirements(sized("8 8Gi")).Requests
	earlier, most := w.tweak, sized(room)
	w.tweak = func(s *snapshot.Snapshot) {
		if earlier != nil {
			earlier(s)
		}
		has := w.pods[0].seen().StatusResources[app]
		requested := snapshot.Amounts{CPU: 8000 - int64(most.CPURequest-has.CPURequest), Memory: 8*size.Gi - int64(most.MemoryRequest-has.MemoryRequest)}
		s.Nodes["node"] = snapshot.Known(snapshot.Node{Node: &w.node, Requested: snapshot.Known(requested)})
	}
	w.check = func(action plan.PodAction) {
		if w.pods[0].obstacle = ""; action.Resize[app].CPURequest > most.CPURequest || action.Resize[app].MemoryRequest > most.MemoryRequest {
			w.pods[0].obstacle = "Deferred"
		}
	}
}

func (w *world) wantCPUAtLeast(pod *modelPod, least v1alpha1.Millicores) {
	w.t.Helper()
	if has := pod.seen().StatusResources[app].CPURequest; has < least {
		w.t.Fatalf("pod %s has %s, want %s or more\n%s", pod.Name, has, least, w.dump())
	}
}

func TestADeferredWayBackUpWaitsQuietlyAndOutlastsANewPodsCrashes(t *testing.T) {
	w := standby(t)
	w.usesNow(1500)
	w.pods[0].obstacle = "Deferred"
	w.settle()
	w.addAdmittedPod().crashTwice()
	w.settle()
	w.pods[0].obstacle = ""
	w.settle()
	w.wantCPUAtLeast(w.pods[0], 1800)
}

func TestAWayBackUpTakesTheRoomThatThereIsAndTheRestLater(t *testing.T) {
	w := standby(t)
	w.pods = w.pods[:1]
	w.usesNow(1500)
	untouched := w.tweak
	w.leaveRoom("1500m 2Gi")
	w.settle()
	w.wantCPUAtLeast(w.pods[0], 1300)
	w.tweak, w.check = untouched, nil
	w.settle()
	w.wantCPUAtLeast(w.pods[0], 1800)
}

func TestANewPodsTroubleDoesNotTakeBackARiseThatOtherPodsHaveProved(t *testing.T) {
	for template, want := range map[string]string{"480m 256Mi": "480m 650Mi", "800m 256Mi": "800m 650Mi"} {
		for _, spec := range []string{auto, "updateStrategy: {type: Auto, initialSizing: true}"} {
			w := newWorld(t, 2, template, spec)
			w.run(48 * time.Hour)
			pod := w.addAdmittedPod()
			w.run(time.Minute)
			pod.crashTwice()
			w.run(10 * time.Minute)
			w.wantSizes("480m 650Mi", "480m 650Mi", want)
		}
	}
}

func TestAStarvedContainerThatKeepsRestartingIsPutBack(t *testing.T) {
	w := standby(t)
	w.pods[0].kill("Error")
	w.run(4 * time.Minute)
	w.strained(w.pods[0], starving(), time.Time{})
	w.settle()
	w.wantCPUAtLeast(w.pods[0], 2000)
}

func TestAnUntunedHPAThatComesAfterACutGetsTheOriginalRequest(t *testing.T) {
	w := newWorld(t, 2, "600m 650Mi", auto)
	w.run(9 * time.Hour)
	w.wantSizes("480m 650Mi")
	w.autoscale(size.CPU)
	w.hpa.Annotations = nil
	w.settle()
	w.wantSizes("600m 650Mi")
	w.cpu = 900
	w.run(week)
	w.wantSizes("600m 650Mi")
}

func TestOneRefusedPutBackDoesNotHoldTheOtherPodsForGood(t *testing.T) {
	w := standby(t)
	w.strained(w.pods[0], starving(), time.Time{})
	stuck := w.pods[2].Name
	w.refuse = func(pod string) *snapshot.Failure {
		if pod == stuck {
			return &snapshot.Failure{Message: "exceeded quota"}
		}
		return nil
	}
	w.run(10 * time.Minute)
	w.tweak, w.memory = nil, 1500*size.Mi
	w.run(24 * time.Hour)
	w.wantVerdict(v1alpha1.ReasonRevertFailed)
	if has := w.pods[0].seen().StatusResources[app]; int64(has.MemoryRequest) < w.memory {
		t.Errorf("the pod has %v\n%s", has, w.dump())
	}
}

func TestAPutBackThatWaitsForMemoryDoesNotHoldOneOfCPU(t *testing.T) {
	w := newWorld(t, 1, "4 4Gi", "memory: {allowDecrease: true}, "+auto)
	w.run(24 * time.Hour)
	room := "7 " + w.pods[0].seen().StatusResources[app].MemoryRequest.String()
	w.leaveRoom(room)
	w.pods[0].kill("OOMKilled")
	w.run(time.Hour)
	w.strained(w.pods[0], starving(), time.Time{})
	w.leaveRoom(room)
	w.settle()
	w.wantCPUAtLeast(w.pods[0], 4000)
	if asked := w.pods[0].seen().SpecResources[app]; asked != sized("4 4Gi") {
		t.Errorf("the spec has %v\n%s", asked, w.dump())
	}
}

func TestAnInjectedContainersOriginalSizeFollowsItsInjector(t *testing.T) {
	w := newWorld(t, 0, "480m 650Mi", auto)
	for _, given := range []string{"100m 64Mi", "300m 128Mi"} {
		w.admit = func(spec *corev1.PodSpec) {
			spec.Containers = append(spec.Containers, corev1.Container{Name: "agent", Resources: workload.Requirements(sized(given))})
		}
		w.addPod()
		w.run(time.Minute)
		if got := w.record.Status.State.Original["agent"]; got != sized(given) {
			t.Errorf("the original size is %v, want %s", got, given)
		}
	}
}
