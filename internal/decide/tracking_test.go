package decide_test

import (
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestATrackedPodNamesItsPolicyAndWhenItWasResized(t *testing.T) {
	w := newWorld(t, 1, "800m 1Gi", auto)
	w.settle()
	pod := w.pods[0]
	if pod.Labels["attune.io/tracked"] != "true" || pod.Annotations["attune.io/policy"] != "web" ||
		pod.Annotations["attune.io/resized-at"] != w.now.Format(time.RFC3339) {
		t.Errorf("the pod has the labels %v and the annotations %v", pod.Labels, pod.Annotations)
	}
}

func TestALongDeferredResizeGetsAWholeObservationPeriod(t *testing.T) {
	w := newWorld(t, 1, "400m 1Gi", auto)
	w.pods[0].obstacle = "Deferred"
	w.run(30 * time.Minute)
	w.pods[0].obstacle = ""
	w.run(4 * time.Minute)
	if w.wantSizes("480m 1Gi"); w.record.Status.Pods.Observing != 1 {
		t.Fatalf("the pod is not observed\n%s", w.dump())
	}
	w.run(2 * time.Minute)
	w.wantUntracked()
}

func TestUnreadableTrackingIsReportedAndThenRemoved(t *testing.T) {
	w := newWorld(t, 1, "800m 1Gi", auto)
	w.settle()
	w.pods[0].edit().Annotations[v1alpha1.AnnotationTrial] = "{cut"
	w.run(time.Minute)
	if w.wantVerdict(v1alpha1.ReasonTrackingUnreadable); w.record.Status.Pods.Incomplete != 1 {
		t.Fatalf("the pod is not counted as incomplete\n%s", w.dump())
	}
	w.run(5 * time.Minute)
	w.wantUntracked()
	w.wantSizes("480m 1Gi")
}

func TestHarmThatIsNotRevertedIsReported(t *testing.T) {
	for spec, words := range map[string]string{
		auto: "did not lower its memory",
		shrinking + "updateStrategy: {type: Auto, autoRevert: false}": "autoRevert is off",
	} {
		w := newWorld(t, 1, roomy, spec)
		w.run(time.Minute)
		w.pods[0].kill("OOMKilled")
		w.settle()
		w.wantSaid(v1alpha1.ReasonHarmNotReverted, words)
	}
}

func TestHistorySaysWhyAnInfeasiblePodWasNotEvicted(t *testing.T) {
	const recreate = "updateStrategy: {type: Auto, resizeMethod: InPlaceOrRecreate, initialSizing: true}"
	spent := policyv1.PodDisruptionBudget{
		Spec:   policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{}},
		Status: policyv1.PodDisruptionBudgetStatus{ExpectedPods: 2, DesiredHealthy: 2, CurrentHealthy: 2},
	}
	for reason, c := range map[string]struct {
		replicas int
		pdbs     []policyv1.PodDisruptionBudget
	}{
		"eviction_last_replica": {replicas: 1},
		"eviction_denied":       {2, []policyv1.PodDisruptionBudget{spent}},
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorld(t, c.replicas, "400m 1Gi", recreate)
			w.tweak = func(s *snapshot.Snapshot) { s.PDBs.Value = c.pdbs }
			for _, pod := range w.pods {
				pod.obstacle = "Infeasible"
			}
			w.run(30 * time.Minute)
			w.wantHistory("Recommendation Failed " + reason)
			w.wantEvents(v1alpha1.ReasonEvicted, 0)
		})
	}
}
