package decide_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

var clusterOwner = []metav1.OwnerReference{{APIVersion: "postgresql.cnpg.io/v1", Kind: "Cluster", Name: "web", Controller: new(true)}}

// operated has a custom resource own the world's pods, so that its template is out of sight.
func operated(w *world) *world {
	w.record.Spec.Kind = "Cluster.postgresql.cnpg.io"
	w.tweak = func(s *snapshot.Snapshot) {
		var members []workload.Object
		for _, pod := range s.Pods.Value {
			owned := *pod.Pod
			owned.OwnerReferences = clusterOwner
			members = append(members, &owned)
		}
		s.Workload.Value = nil
		for _, inferred := range workload.Infer(members) {
			s.Workload.Value = inferred
		}
	}
	return w
}

func (w *world) wantOriginal(want string) {
	w.t.Helper()
	if got := w.record.Status.State.Original[app]; got != sized(want) {
		w.t.Fatalf("the original size is %v, want %s\n%s", got, want, w.dump())
	}
}

func TestTheOriginalSizeOfAnOperatorsPodsOutlivesStepsAndTheRecord(t *testing.T) {
	w := operated(newWorld(t, 3, "2 1Gi", auto))
	w.run(6 * time.Hour)
	w.wantSizes("500m 1Gi")
	w.wantOriginal("2 1Gi")
	w.record = &v1alpha1.AttuneWorkload{ObjectMeta: w.record.ObjectMeta, Spec: w.record.Spec}
	w.run(time.Minute)
	w.wantOriginal("2 1Gi")
}

func TestAnEditOfTheOperatorsResourceIsTakenFromItsFirstPod(t *testing.T) {
	w := operated(newWorld(t, 3, "2 1Gi", auto))
	w.run(6 * time.Hour)
	w.webhook = true
	admitted := func(cpu v1alpha1.Millicores) v1alpha1.Millicores {
		incoming := w.pods[0].DeepCopy()
		incoming.ObjectMeta = metav1.ObjectMeta{OwnerReferences: clusterOwner}
		shape.Apply(&incoming.Spec, v1alpha1.Sizes{app: {CPURequest: cpu, MemoryRequest: 1 << 30}})
		result := decide.Admit(w.snapshot(), incoming)
		result.ApplyTo(incoming)
		return workload.SpecSizes(&incoming.Spec)[app].CPURequest
	}
	if same, raised := admitted(2000), admitted(4000); same != 500 || raised != 4000 {
		t.Fatalf("a pod like the others starts with %v and a larger one with %v, want 500m and 4", same, raised)
	}

	w.webhook, w.template = false, *w.template.DeepCopy()
	w.template.Containers[0].Resources = workload.Requirements(sized("4 1Gi"))
	w.replace(0)
	w.run(80 * time.Hour)
	w.wantSizes("500m 1Gi", "500m 1Gi", "4 1Gi")
	w.wantVerdict(verdict.ReasonUnevenPods)
	w.wantOriginal("4 1Gi")
}

func TestAnOperatorThatReplacesResizedPodsStopsTheAgentUntilAResume(t *testing.T) {
	w := operated(newWorld(t, 1, "2 1Gi", auto))
	fight := func(d time.Duration) (replaced int) {
		for range d / (2 * time.Minute) {
			if w.run(2 * time.Minute); workload.SpecSizes(&w.pods[0].Spec)[app] != sized("2 1Gi") {
				w.replace(0)
				replaced++
			}
		}
		return replaced
	}
	if replaced := fight(6 * time.Hour); replaced != 3 {
		t.Fatalf("%d pods were replaced, want 3\n%s", replaced, w.dump())
	}
	w.run(100 * time.Hour)
	w.wantSizes("2 1Gi")
	w.wantVerdict(v1alpha1.ReasonEditWar)

	w.ask(v1alpha1.AnnotationPrefixResume, w.now.Format(time.RFC3339))
	w.run(time.Minute)
	w.wantSizes("1 1Gi")
}

func TestPodsThatGoLaterOrWithAScaleInAreNoEditWar(t *testing.T) {
	w := operated(newWorld(t, 6, "2 1Gi", "updateStrategy: {type: Auto, maxConcurrentResizes: 6}"))
	w.run(time.Minute)
	w.wantSizes("1 1Gi")
	w.pods = w.pods[:3]
	for range 4 {
		w.run(6 * time.Hour)
		w.rollOut()
	}
	if w.run(time.Hour); len(w.record.Status.State.FieldConflicts)+len(w.record.Status.State.SizedPods) > 0 {
		t.Error(w.dump())
	}
}
