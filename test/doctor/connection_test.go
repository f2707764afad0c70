package doctor_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"attune.io/attune/internal/bundle"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/sandbox"
)

// The verdicts are written into a record by hand, since no agent runs here.
func TestAlikeVerdictsAllShowWithQuotedCommandsForTheCallersCluster(t *testing.T) {
	t.Parallel()
	s := newScene(t, sandbox.New(t, sandbox.Options{}))
	s.policy("web", onWeb, auto)
	record := &v1alpha1.AttuneWorkload{Spec: v1alpha1.AttuneWorkloadSpec{Policy: "web", Kind: v1alpha1.KindDeployment, Name: "web"}}
	record.Namespace, record.Name = s.Name, workload.RecordName(v1alpha1.KindDeployment, "web")
	s.must(s.Sandbox.Client.Create(t.Context(), record))
	for _, name := range []string{"cpu", "memory; echo $(id)"} {
		held := verdict.Block(v1alpha1.ReasonQuotaExceeded, "short of "+name).On("ResourceQuota/team").
			Fix(verdict.Run("raise it", "", verdict.Kubectl("edit", "quota", name)))
		record.Status.Verdicts = append(record.Status.Verdicts, v1alpha1.VerdictSummary{Verdict: held[0]})
	}
	s.must(s.Sandbox.Client.Status().Update(t.Context(), record))

	var file bytes.Buffer
	s.options.Connection, s.options.Bundle = []string{"--context", "ann's"}, &file
	report, err := doctor.Run(t.Context(), s.config, s.Sandbox.Client, s.options)
	s.must(err)
	const flags = ` --context 'ann'\''s'`
	found := checkOf(report, "verdicts").Findings
	want := []string{"kubectl edit quota cpu" + flags, "kubectl edit quota 'memory; echo $(id)'" + flags}
	if len(found) != 1 || len(found[0].Objects) != 2 || !slices.Equal(found[0].Commands, want) {
		t.Errorf("got %s, want both verdicts with %q", describe(found), want)
	}
	if install := checkOf(report, "agent-running").Fix; !strings.Contains(install, "helm install") || !strings.HasSuffix(install, ` --kube-context 'ann'\''s'`) {
		t.Errorf("the fix for a missing agent is %q", install)
	}
	saved, err := bundle.Read(&file)
	s.must(err)
	if findings := string(saved.Findings); !strings.Contains(findings, "edit quota cpu") || strings.Contains(findings, "-context") {
		t.Errorf("the bundle should hold the commands without the flags: %s", findings)
	}
}
