package checks

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/view"
)

func TestOnlyAPlainKubectlCommandIsLiftedOutOfAFix(t *testing.T) {
	for fix, want := range map[string]string{
		"Stop it, then: kubectl attune resume deploy/web -n shop": "Stop it, then run this|kubectl attune resume deploy/web -n shop",
		`kubectl -n shop patch ap web -p '{"spec":{"a":"$b"}}'`:   `|kubectl -n shop patch ap web -p '{"spec":{"a":"$b"}}'`,
		"add a replica, or kubectl -n shop edit pdb web":          "add a replica, or run this|kubectl -n shop edit pdb web",
		"check its role: kubectl attune doctor":                   "check its role|",
		"kubectl get pods; echo hello":                            "kubectl get pods; echo hello|",
		"kubectl get $(echo pods)":                                "kubectl get $(echo pods)|",
		"":                                                        "see all that holds it|kubectl attune explain deployment/web -n shop",
	} {
		record := &v1alpha1.AttuneWorkload{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop"},
			Spec:       v1alpha1.AttuneWorkloadSpec{Kind: v1alpha1.KindDeployment, Name: "web"},
		}
		finding := verdictFinding(view.Sized{AttuneWorkload: record}, v1alpha1.VerdictSummary{Verdict: v1alpha1.Verdict{Fix: fix}})
		if got := finding.Fix + "|" + strings.Join(finding.Commands, "\n"); got != want {
			t.Errorf("%q gives %q, want %q", fix, got, want)
		}
	}
}
