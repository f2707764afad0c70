package doctor

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/golden"
)

func sampleDiagnosis() *doctor.Report {
	frozen := doctor.Finding{ID: "frozen", Status: doctor.StatusWarn, Message: "the namespace is frozen", Fix: "Lift the freeze."}
	for i := range 200 {
		frozen.Objects = append(frozen.Objects, doctor.Object{Kind: "Namespace", Name: fmt.Sprint("team-", i)})
		frozen.Commands = append(frozen.Commands, fmt.Sprintf("kubectl annotate namespace team-%d attune.io/freeze-", i))
	}
	return &doctor.Report{Checks: []doctor.Check{
		{ID: "kubernetes-version", Group: "Cluster", Status: doctor.StatusPass, Message: "Kubernetes v1.34.3"},
		{ID: "crds", Group: "Cluster", Status: doctor.StatusPass, Message: "all 4 CRDs are installed"},
		{ID: "agent-running", Group: "Agent", Status: doctor.StatusSkip, Message: "you may not read the agent's Lease"},
		{ID: "defaults", Group: "Policies", Status: doctor.StatusSkip, Message: "you may not list AttuneDefaults"},
		{ID: "paused", Group: "Policies", Status: doctor.StatusPass, Message: "no policy is paused"},
		{ID: "frozen", Group: "Policies", Status: doctor.StatusWarn, Findings: []doctor.Finding{frozen}},
		{ID: "prometheus-service", Group: "Metrics", Status: doctor.StatusFail, Findings: []doctor.Finding{{
			ID: "prometheus-service", Reach: 12, Status: doctor.StatusFail, Message: "Service monitoring/prometheus-server has no port 9090; its HTTP port is 80", Fix: "Correct the address.",
			Objects: []doctor.Object{{Kind: "AttunePolicy", Namespace: "shop", Name: "web", Detail: "a \x1b[2J message"}},
			Commands: []string{`kubectl patch attunedefaults default --type merge -p ` +
				`'{"spec":{"metricsSource":{"prometheus":{"address":"http://prometheus-server.monitoring:80"}}}}'`},
		}}},
		{ID: "synced", Group: "Resizes", Status: doctor.StatusPass, Message: "the agent's resizes are in place"},
		{ID: "verdicts", Group: "Resizes", Status: doctor.StatusFail, Findings: []doctor.Finding{{
			ID: "QuotaExceeded", Status: doctor.StatusFail, Message: "the size would exceed ResourceQuota team: requests.cpu needs 500m more (QuotaExceeded)",
			Fix: "Raise the quota.", Effect: "The whole namespace may then use that much.",
			Objects: []doctor.Object{
				{Kind: "Deployment", Namespace: "shop", Name: "web", Detail: "pod web-1"},
				{Kind: "Deployment", Namespace: "shop", Name: "api", Detail: "the size would exceed ResourceQuota team: requests.cpu needs 1 more", Likewise: true},
				{Kind: "Deployment", Namespace: "shop", Name: "cart", Detail: "the size would exceed ResourceQuota team: requests.cpu needs 2 more", Likewise: true},
			},
		}}, Notes: []doctor.Finding{{
			ID: "QoSClassChange", Status: doctor.StatusNote, Message: "the size would change QoS class from Guaranteed to Burstable (QoSClassChange)",
			Commands: []string{"kubectl edit attunepolicy db"}, Effect: "Limits then follow requests, down as well as up.", Reach: 1,
			Objects: []doctor.Object{{Kind: "StatefulSet", Namespace: "shop", Name: "db"}},
		}}},
	}}
}

func TestDoctorsTextFitsTheTerminal(t *testing.T) {
	for _, width := range []int{80, 120} {
		var out strings.Builder
		printDoctor(ui.NewPrinter(&out, ui.Terminal{Width: width}), sampleDiagnosis(), false)
		golden.Match(t, filepath.Join("testdata", fmt.Sprintf("findings-%d.golden", width)), out.String())
		for line := range strings.Lines(out.String()) {
			if len([]rune(strings.TrimSuffix(line, "\n"))) > width || strings.Contains(line, "\x1b") {
				t.Errorf("too long, or with an escape: %q", line)
			}
		}
	}
}

func TestALongListForHelmFitsTheTerminal(t *testing.T) {
	for _, line := range foldShell(`helm upgrade attune charts/attune --set-json 'watchNamespaces=[`+strings.Repeat(`"team-01",`, 40)+`"shop"]'`, 70) {
		if len(line) > 70 {
			t.Errorf("too long: %s", line)
		}
	}
}

func TestAFoldedCommandMeansTheSameToAShell(t *testing.T) {
	word := rapid.StringMatching(`[a-z{},'"|$ \\-]{1,30}`)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(word, 1, 5).Draw(t, "words")
		patch := rapid.MapOfN(word, word, 1, 4).Draw(t, "patch")
		encoded, err := json.Marshal(patch)
		if err != nil {
			t.Fatal(err)
		}
		command := []string{`printf '%s\0'`}
		for _, w := range slices.Concat(words, []string{"-p", string(encoded)}) {
			command = append(command, text.ShellQuote(w))
		}
		folded := strings.Join(foldShell(strings.Join(command, " ")+" | cat", rapid.IntRange(20, 80).Draw(t, "width")), "\n       ")
		out, err := exec.Command("sh", "-c", folded).Output()
		got := strings.Split(string(out), "\x00")
		var gotPatch map[string]string
		if err != nil || len(got) != len(words)+3 || json.Unmarshal([]byte(got[len(words)+1]), &gotPatch) != nil {
			t.Fatalf("%s\ngives %q, %v", folded, got, err)
		}
		if diff := cmp.Diff(words, got[:len(words)]) + cmp.Diff(patch, gotPatch); diff != "" {
			t.Fatalf("%s\n%s", folded, diff)
		}
	})
}

func FuzzSplittingACommandLosesNothing(f *testing.F) {
	f.Add(`kubectl patch ap web -p '{"a": "b && c"}' && echo it\'s\`)
	f.Fuzz(func(t *testing.T, command string) {
		for _, separator := range []string{" ", " && "} {
			if joined := strings.Join(splitShell(command, separator), separator); joined != command {
				t.Fatalf("it is joined as %q", joined)
			}
		}
	})
}
