package doctor

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/doctor/internal/check"
)

func plain(connection []string) summarizer {
	return summarizer{connection: connection, reach: func(check.Script) int { return 0 }}
}

func TestOneCauseOnManyPoliciesIsOneFinding(t *testing.T) {
	var findings []check.Finding
	for i := range 200 {
		findings = append(findings, check.Finding{
			Cause: "no such port", Fix: "correct it", Commands: check.Script{{verdict.Kubectl("edit", "defaults")}},
			Object: check.Object{Kind: check.PolicyKind, Name: fmt.Sprint(i)},
		})
	}
	got := plain(nil).group(findings)
	if len(got) != 1 || len(got[0].Objects) != 200 || got[0].WholeFix() != "Correct it.\nkubectl edit defaults" {
		t.Errorf("%d findings, the first with %d objects and the fix %q", len(got), len(got[0].Objects), got[0].WholeFix())
	}
}

func TestFindingsOfOneTopicKeepTheirOwnWords(t *testing.T) {
	on := func(name string) check.Object { return check.Object{Kind: "Deployment", Name: name} }
	got := plain(nil).group([]check.Finding{
		{Cause: "cannot reach http://me:pw@prom", Fix: "wait"},
		{Severity: check.Fail, Topic: "quota", Cause: "1m left", Fix: "Raise it.", Object: on("a"), Detail: "pod a-1"},
		{Severity: check.Fail, Topic: "quota", Cause: "2m left", Fix: "Raise it.", Object: on("b")},
	})
	want := []Finding{
		{Status: StatusFail, Message: "1m left", Fix: "Raise it.", Objects: []Object{
			{Kind: "Deployment", Name: "a", Detail: "pod a-1"}, {Kind: "Deployment", Name: "b", Detail: "2m left", Likewise: true},
		}},
		{Status: StatusWarn, Message: "cannot reach http://REDACTED@prom", Fix: "Wait."},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAFixThatLeadsUpToItsCommandHasNoFullStop(t *testing.T) {
	for fix, want := range map[string]string{"stop it, then": "Stop it, then:", "set minAllowed, or": "Set minAllowed, or:", "run doctor": "Run doctor."} {
		if got := sentence(fix); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryCommandIsQuotedAndKeepsTheConnection(t *testing.T) {
	got := plain([]string{"--context", "my staging", "--as=ann"}).group([]check.Finding{{Commands: check.Script{
		{verdict.Kubectl("edit", "pdb", "web; echo $(id)")},
		{verdict.Kubectl("attune", "diff", "|"), verdict.Kubectl("apply", "-f", "-")},
		{{"helm", "upgrade", "--set", "a={b,c}"}},
		{verdict.Kubectl("krew", "upgrade", "attune")},
	}}})
	want := []string{
		"kubectl edit pdb 'web; echo $(id)' --context 'my staging' --as=ann",
		"kubectl attune diff '|' --context 'my staging' --as=ann | kubectl apply -f - --context 'my staging' --as=ann",
		"helm upgrade --set 'a={b,c}' --kube-context 'my staging' --kube-as-user=ann",
		"kubectl krew upgrade attune",
	}
	if diff := cmp.Diff(want, got[0].Commands); diff != "" {
		t.Error(diff)
	}
}
