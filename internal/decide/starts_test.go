package decide_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

// schedule gives a node to a pod that had none, and starts it.
func (pod *modelPod) schedule() {
	placed := pod.edit()
	placed.Spec.NodeName, placed.Status.Phase = "node", corev1.PodRunning
	pod.start()
}

// newHeavyWorld has lowered a container from 900m to 480m, whose start takes two cores. Other pods request so much of the node.
func newHeavyWorld(t *testing.T, spec string, requested int64) *world {
	t.Helper()
	w := newAdmittingWorld(t, 1, "900m 1Gi", spec)
	w.tweak = func(s *snapshot.Snapshot) {
		s.Measured.Evidence.Containers[0].CPU.StartPeak = 2000
		s.AllNodes, s.Requested = snapshot.Known([]*corev1.Node{&w.node}), map[string]snapshot.Amounts{"node": {CPU: requested}}
	}
	w.run(2 * time.Hour)
	w.wantSizes("480m 1Gi")
	return w
}

func TestAHeavyStartKeepsItsOwnersCPUForItsFirstMinutes(t *testing.T) {
	w := newHeavyWorld(t, auto, 0)
	w.wantNewPod("900m 1Gi", verdict.ReasonStillStarting)
	w.addAdmittedPod()
	w.run(9 * time.Minute)
	w.wantSizes("480m 1Gi", "900m 1Gi")
	w.wantVerdict(verdict.ReasonStillStarting)
	w.run(2 * time.Minute)
	w.wantSizes("480m 1Gi")

	newHeavyWorld(t, "cpu: {startupBoost: {multiplier: '3', duration: 2m}}, "+auto, 0).wantNewPod("1440m 1Gi", "")
}

func TestAPodThatKeepsItsCPUForItsStartProvesNoCut(t *testing.T) {
	w := newHeavyWorld(t, auto, 0)
	w.cpu, w.memory = 250, 1000*size.Mi
	w.run(time.Minute)
	w.pods = append(w.pods[:1], w.addAdmittedPod())
	if open := w.record.Status.State.Open; open == nil || w.pods[1].seen().Trial != nil {
		t.Fatal(w.dump())
	}
	w.run(2 * time.Hour)
	w.wantSizes("300m 1300Mi")
}

func TestAHeavyStartDoesNotKeepAPodFromANode(t *testing.T) {
	newHeavyWorld(t, auto, 999_500).wantNewPod("480m 1Gi", "")

	w := newHeavyWorld(t, auto, 0)
	w.addAdmittedPod().unschedule()
	w.run(50 * time.Second)
	w.wantSizes("480m 1Gi", "900m 1Gi")
	w.run(20 * time.Second)
	w.wantSizes("480m 1Gi")
}

func TestADaemonSetLeavesANewNodesRoomToThePodsThatItWasAddedFor(t *testing.T) {
	w := newAdmittingWorld(t, 1, "350m 1Gi", auto)
	w.template.NodeName = "node"
	w.tweak = func(s *snapshot.Snapshot) { s.Workload.Value.Kind = v1alpha1.KindDaemonSet }
	// The raise is under way at first, and then accepted.
	for _, after := range []time.Duration{time.Minute, 2 * time.Hour} {
		w.run(after)
		w.wantNewPod("480m 1Gi", "")
		w.node.CreationTimestamp = metav1.NewTime(w.now)
		w.wantNewPod("350m 1Gi", v1alpha1.ReasonNodeNeighbors)
		w.pods = append(w.pods[:1], w.addAdmittedPod())
		w.run(9 * time.Minute)
		w.wantSizes("480m 1Gi", "350m 1Gi")
		w.run(time.Hour)
		w.wantSizes("480m 1Gi")
	}
}
