package command

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
)

var printedCommand = regexp.MustCompile("kubectl [a-z][^`\n]*")

func TestEveryPrintedCommandKeepsTheConnectionAndNoSecret(t *testing.T) {
	t.Parallel()
	s := steeredShop(t)
	s.heartbeat(testNow.Add(-time.Hour))
	s.policy("unseen", `{}`).Status = v1alpha1.AttunePolicyStatus{}
	s.objects = append(s.objects, &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "unsized"}})
	const given = " --context=a;b --as-group x --as-group y --insecure-skip-tls-verify --token secret --server https://me:secret@api.test"
	const want = " --as-group x --as-group y --context 'a;b' --insecure-skip-tls-verify=true --server https://api.test"
	for _, args := range []string{
		"status", "status -n empty", "recommendations -n empty", "savings -n empty", "history deploy/search", "diff deploy/new",
		"explain web", "explain unseen", "explain deploy/search", "explain deploy/unsized", "explain nothing -A", "explain -A", "explain -f -",
		"undo deploy/checkout", "undo deploy/stock", "undo deploy/search", "resume checkout", "pause deploy/search", "pause",
		"init deploy/search --apply", "init deploy/checkout --apply", "init", "doctor deploy/web", "status --from missing", "nonsense",
		"scan deploy/search" + noSamples(t),
	} {
		r := goldenCase{args: args + given, objects: s.objects}.run(t)
		// A measurement's message is a sentence that the agent stores, and is shown as it is.
		commands := printedCommand.FindAllString(strings.ReplaceAll(r.stdout+r.stderr, "kubectl attune doctor.", ""), -1)
		if len(commands) == 0 || strings.Contains(r.stdout+r.stderr, "secret") {
			t.Errorf("%s prints no command, or a secret:\n%s%s", args, r.stdout, r.stderr)
		}
		for _, command := range commands {
			if !strings.HasSuffix(command, want) {
				t.Errorf("%s prints %s", args, command)
			}
		}
	}
}

// failing has a policy with two workloads, of which api has the verdicts. Each is a failed write, which explain takes from the record.
func failing(t *testing.T, verdicts ...verdict.List) []client.Object {
	t.Helper()
	s := newShop(t)
	s.policy("web", `{updateStrategy: {type: Auto}}`)
	s.add(app{name: "api", policy: "web"}, v1alpha1.State{})
	s.add(app{name: "cart", policy: "web"}, v1alpha1.State{})
	for _, one := range slices.Concat(verdicts...) {
		s.record("api").Verdicts = append(s.record("api").Verdicts, v1alpha1.VerdictSummary{Verdict: one})
	}
	return s.objects
}

func TestAFixIsQuotedAndKeepsTheConnection(t *testing.T) {
	t.Parallel()
	fix := verdict.Run("allow one more", "one more pod may be down", verdict.Kubectl("edit", "pdb", "web; echo $(id)"))
	objects := failing(t, verdict.Block(v1alpha1.ReasonResizeFailed, "it failed").Fix(fix))
	const command = "kubectl edit pdb 'web; echo $(id)' --context staging"
	for args, wants := range map[string][]string{
		"explain deploy/api --context staging":         {command + "\n", "Effect: One more pod may be down."},
		"explain web --context staging":                {command + "\n"},
		"explain deploy/api --context staging -o json": {`"allow one more: ` + command + `"`, `"--context",`},
		"status --contexts staging -o json":            {`"allow one more: ` + command + `"`, `"--context",`},
	} {
		r := goldenCase{args: args, objects: objects}.run(t)
		for _, want := range wants {
			if !strings.Contains(r.stdout, want) {
				t.Errorf("%s lacks %q:\n%s%s", args, want, r.stdout, r.stderr)
			}
		}
	}
}

func TestAFixStoredAsTextIsShownWholeWithTheFlagsToAdd(t *testing.T) {
	t.Parallel()
	stored := "raise it: kubectl patch resourcequota compute -n shop --type merge -p '{\"spec\":{\"hard\":{\"requests.cpu\":\"4\"}}}'"
	r := goldenCase{args: "explain deploy/api --context staging", objects: failing(t, verdict.Block(v1alpha1.ReasonResizeFailed, "it failed").Advise(stored))}.run(t)
	if !strings.Contains(r.stdout, stored+"\n") || !strings.Contains(r.stdout, "Add:  --context staging\n") {
		t.Error(r.stdout)
	}
}

func TestVerdictsWithOneReasonAndObjectAllShow(t *testing.T) {
	t.Parallel()
	objects := failing(t, verdict.Block(v1alpha1.ReasonResizeFailed, "Short of CPU").On("ResourceQuota/compute"),
		verdict.Block(v1alpha1.ReasonResizeFailed, "Short of memory").On("ResourceQuota/compute"))
	for _, args := range []string{"explain deploy/api", "explain web", "status -o json"} {
		if out := (goldenCase{args: args, objects: objects}).run(t).stdout; !strings.Contains(out, "Short of CPU") || !strings.Contains(out, "Short of memory") {
			t.Errorf("%s:\n%s", args, out)
		}
	}
}
