package checks

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/view"
)

func TestOnlyKubectlCommandsAreTakenFromAFix(t *testing.T) {
	resume := verdict.Kubectl("attune", "resume", "deploy/web", "-n", "shop")
	for want, fix := range map[string]verdict.Fix{
		"Stop it first|kubectl attune resume deploy/web -n shop": verdict.Run("Stop it first", "", resume),
		`|kubectl patch ap web -p '{"spec":{"a":"$b"}}'`:         verdict.Run("", "", verdict.Kubectl("patch", "ap", "web", "-p", `{"spec":{"a":"$b"}}`)),
		"add a replica|kubectl edit pdb 'web; echo $(id)'":       verdict.Run("add a replica", "", verdict.Kubectl("edit", "pdb", "web; echo $(id)")),
		"check its role|":               verdict.Run("check its role", "", verdict.Kubectl("attune", "doctor")),
		"see the other findings|":       verdict.Run("", "", verdict.Kubectl("attune", "doctor", "-n", "shop")),
		"run this|":                     verdict.Run("run this", "", verdict.Command{"sh", "-c", "echo hello"}),
		"kubectl get pods; echo hello|": {Text: "kubectl get pods; echo hello"},
		"kubectl get $(echo pods)|":     {Text: "kubectl get $(echo pods)"},
		"see all that holds it|kubectl attune explain deployment/web -n shop": {},
	} {
		record := &v1alpha1.AttuneWorkload{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop"},
			Spec:       v1alpha1.AttuneWorkloadSpec{Kind: v1alpha1.KindDeployment, Name: "web"},
		}
		finding := verdictFinding(view.Sized{AttuneWorkload: record}, v1alpha1.VerdictSummary{Verdict: verdict.Block("R", "m").Fix(fix)[0]})
		var lines []string
		for _, line := range finding.Commands {
			lines = append(lines, verdict.Shell(line[0], nil))
		}
		if got := finding.Fix + "|" + strings.Join(lines, "\n"); got != want {
			t.Errorf("%+v gives %q, want %q", fix, got, want)
		}
	}
}
