package explain

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
)

func TestNotesSayWhatTheNumbersDoNot(t *testing.T) {
	now := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	snapshot := &snapshot.Snapshot{}
	snapshot.Settings.Value, snapshot.Workload.Value = settings.BuiltIn(), &workload.Workload{}
	snapshot.Settings.Value.StartupBoost = &settings.StartupBoost{Multiplier: 2 * size.One, Duration: time.Minute}
	snapshot.Pods.Value = []*workload.Pod{{
		Pod:   &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web-1"}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "istio-proxy"}}}},
		Boost: &trial.Boost{Until: now.Add(time.Minute)},
	}}
	status := &v1alpha1.AttuneWorkloadStatus{
		Containers: []v1alpha1.ContainerSizes{{Name: "app", Current: v1alpha1.Size{CPURequest: 1000}, Pending: &v1alpha1.Size{CPURequest: 4000}}},
		Receipt: &v1alpha1.Receipt{
			Containers: []v1alpha1.ContainerReceipt{{Name: "app"}},
			Evidence: v1alpha1.Evidence{Containers: []v1alpha1.ContainerEvidence{{
				Name: "app", CPU: &v1alpha1.Usage{Throttled: int64(80 * size.Percent), StartupExcluded: 3},
				Memory: &v1alpha1.Usage{Skew: &v1alpha1.PodSkew{Pods: 20, Pod: "web-7", Busiest: 2 * size.Gi, Typical: 100 * size.Mi}},
			}}},
		},
	}
	var got []string
	for _, note := range notesOf(status, &preview.Decision{Snapshot: snapshot}, now) {
		got = append(got, note.Container+": "+note.Message)
	}
	want := []string{
		"app: The limit caps usage: 80% of CPU periods are throttled.",
		"app: Left out as startup: 3 samples.",
		"app: Usage is uneven: web-7 uses 2Gi, and the median of 20 pods is 100Mi. All pods get one size.",
		"app: A resize to 4 is pending: the kubelet has not applied it.",
		": A starting pod gets 2 times its CPU for 1m. Boosted now: web-1, until 12:01 UTC.",
		"istio-proxy: known sidecar auto-exclude",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
