package decide_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

func TestEveryVerdictOnEveryPodShows(t *testing.T) {
	w := newWorld(t, 3, "300m 400Mi", auto)
	w.pods[0].setReady(false)
	w.pods[1].edit().Spec.OS = &corev1.PodOS{Name: corev1.Windows}
	w.tweak = func(s *snapshot.Snapshot) {
		full := workload.Requirements(sized("900m 1200Mi")).Requests
		s.Quotas.Value = []corev1.ResourceQuota{{Spec: corev1.ResourceQuotaSpec{Hard: full}, Status: corev1.ResourceQuotaStatus{Used: full}}}
	}
	w.settle()
	w.wantVerdict(v1alpha1.ReasonPodNotReady)
	w.wantVerdict(v1alpha1.ReasonPlatformUnsupported)
	for _, phrase := range []string{"cpu needs", "memory needs"} {
		if !slices.ContainsFunc(w.record.Status.Verdicts, func(v v1alpha1.VerdictSummary) bool { return strings.Contains(v.Message, phrase) && v.Pods == 3 }) {
			t.Errorf("no verdict says %q for all pods\n%s", phrase, w.dump())
		}
	}
}

func TestAReasonThatBlocksOnePodAndMakesAnotherWaitShowsTwice(t *testing.T) {
	w := newWorld(t, 2, "300m 650Mi", auto)
	w.pods[0].edit().Spec.ActiveDeadlineSeconds = new(int64(60))
	w.tweak = func(s *snapshot.Snapshot) {
		full := workload.Requirements(sized("300m")).Requests
		s.Quotas.Value = []corev1.ResourceQuota{
			{Spec: corev1.ResourceQuotaSpec{Hard: full, Scopes: []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeTerminating}}},
			{Spec: corev1.ResourceQuotaSpec{Hard: full, Scopes: []corev1.ResourceQuotaScope{corev1.ResourceQuotaScopeNotTerminating}}, Status: corev1.ResourceQuotaStatus{Used: full}},
		}
	}
	w.settle()
	var got []string
	for _, v := range verdict.Find(&w.record.Status, v1alpha1.ReasonQuotaExceeded) {
		got = append(got, fmt.Sprintf("%s%v", v.Effect, v.SamplePods))
	}
	if want := []string{"Block[web-002]", "Wait[web-001]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
