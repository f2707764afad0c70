package webhook

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestSizingGivesWayOnlyWhenRepeatedSizedPodsWereNotCreated(t *testing.T) {
	start := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	podOf := func(owner types.UID) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{OwnerReferences: []metav1.OwnerReference{{UID: owner, Controller: new(true)}}}}
	}
	sized := func(owner types.UID, at time.Time) []*workload.Pod {
		pod := podOf(owner)
		var patch trial.MetadataPatch
		patch.SetSized(v1alpha1.Sizes{"app": {CPURequest: 2000}}, v1alpha1.Sizes{"app": {CPURequest: 1000}})
		patch.ApplyTo(&pod.ObjectMeta)
		return []*workload.Pod{{Pod: pod, Trial: &trial.Trial{At: at}}}
	}
	for name, c := range map[string]struct {
		tries   int
		after   time.Duration
		pods    []*workload.Pod
		refused bool
	}{
		"no pod came":                     {3, 5 * time.Second, nil, true},
		"only an earlier one exists":      {3, time.Minute, sized("web", start.Add(-time.Second)), true},
		"only another controller's":       {3, time.Minute, sized("other", start), true},
		"one came":                        {3, time.Minute, sized("web", start), false},
		"a scale-out, ahead of the cache": {100, time.Second, nil, false},
		"a pod that came and went":        {1, time.Minute, nil, false},
		"much later":                      {3, attemptsKept + time.Second, nil, false},
	} {
		var a attempts
		for range c.tries {
			a.add(podOf("web"), start)
		}
		if got := a.refused(podOf("web"), start.Add(c.after), func() ([]*workload.Pod, error) { return c.pods, nil }); got != c.refused {
			t.Errorf("%s: refused = %t", name, got)
		}
	}
}
