// Package doctor_test seeds faults in a sandbox, and holds doctor to naming each
// and to a fix that works.
package doctor_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli"
	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/programs"
	"attune.io/attune/test/sandbox/prom"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	sandbox.Main(m, sandbox.Everything())
}

// fault is one row of a table: a way to break Attune, and what doctor must say.
type fault struct {
	name   string
	check  string
	status doctor.Status
	// says are parts of the finding: of its message, objects, fix or commands.
	says []string
	// quiet lists checks that must not report the same cause again.
	quiet []string
	seed  func(*scene)
	// repair is for a fix that is not a command. If it is nil, doctor's own commands
	// are pasted into a shell.
	repair func(*scene)
}

// scene is a namespace in which one fault is played.
type scene struct {
	*sandbox.Namespace

	t       *testing.T
	config  *rest.Config
	options doctor.Options
	// file stands for FILE in a command.
	file string
}

func newScene(t *testing.T, s *sandbox.Sandbox) *scene {
	t.Helper()
	ns := s.Namespace(t)
	return &scene{Namespace: ns, t: t, config: s.Config, options: doctor.Options{Namespace: ns.Name}}
}

var writingCommand = regexp.MustCompile(`(kubectl|helm)( -n \S+| attune)? (patch|delete|annotate|label|apply|create|set|install|upgrade|resume|undo) `)

func (f fault) play(s *scene) {
	s.t.Helper()
	s.t.Cleanup(func() {
		var records v1alpha1.AttuneWorkloadList
		if s.t.Failed() && s.Sandbox.Client.List(context.Background(), &records, client.InNamespace(s.Name)) == nil {
			for _, record := range records.Items {
				record.Status.Receipt, record.Status.PastReceipts = nil, nil
				s.t.Log(describe(record.Status))
			}
		}
	})
	f.seed(s)
	var found doctor.Finding
	s.await("doctor names the cause", func(report *doctor.Report) (err error) {
		found, err = f.find(report)
		return err
	})
	s.t.Logf("%s: %s %v\n%s", f.check, found.Message, found.Objects, found.WholeFix())
	if found.Effect == "" && slices.ContainsFunc(found.Commands, writingCommand.MatchString) {
		s.t.Errorf("the fix does not say what it will do:\n%s", found.WholeFix())
	}
	if f.repair != nil {
		f.repair(s)
	} else {
		s.paste(found.Commands)
	}
	s.await("the finding clears", func(report *doctor.Report) error {
		if c := checkOf(report, f.check); c.Status != doctor.StatusPass {
			return fmt.Errorf("%s", describe(c))
		}
		return nil
	})
}

func (f fault) find(report *doctor.Report) (doctor.Finding, error) {
	c := checkOf(report, f.check)
	for _, id := range f.quiet {
		if echo := checkOf(report, id); len(echo.Findings) > 0 {
			return doctor.Finding{}, fmt.Errorf("a second check reports it: %s", describe(echo))
		}
	}
	for _, finding := range c.Findings {
		whole := fmt.Sprint(finding.Message, finding.Objects, finding.WholeFix())
		missing := slices.ContainsFunc(f.says, func(part string) bool { return !strings.Contains(whole, part) })
		if finding.Status == f.status && c.Fix != "" && !missing && (report.Failed() || f.status == doctor.StatusWarn) {
			return finding, nil
		}
	}
	return doctor.Finding{}, fmt.Errorf("want %s with %q; got %s\nall findings: %s", f.status, f.says, describe(c), describe(troubles(report)))
}

func checkOf(report *doctor.Report, id string) doctor.Check {
	if i := slices.IndexFunc(report.Checks, func(c doctor.Check) bool { return c.ID == id }); i >= 0 {
		return report.Checks[i]
	}
	panic("there is no check " + id)
}

// troubles maps each check that warns or fails to its message.
func troubles(report *doctor.Report) map[string]string {
	found := map[string]string{}
	for _, c := range report.Checks {
		if len(c.Findings) > 0 {
			found[c.ID] = c.Message
		}
	}
	return found
}

func describe[T any](value T) string {
	data, _ := json.Marshal(value) //nolint:errchkjson // for a failure message
	return string(data)
}

// await runs doctor until its report is accepted. It polls slowly, since a run
// costs a hundred requests.
func (s *scene) await(what string, accept func(*doctor.Report) error) {
	s.t.Helper()
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	s.Eventually(what, func() error {
		report, err := doctor.Run(s.t.Context(), s.config, s.Sandbox.Client, s.options)
		if err == nil {
			err = accept(report)
		}
		if err != nil {
			<-ticker.C
		}
		return err
	})
}

// paste runs commands as a user would, in a checkout, with the real kubectl and plugin.
func (s *scene) paste(commands []string) {
	s.t.Helper()
	if len(commands) == 0 {
		s.t.Fatal("the finding has no command")
	}
	script := strings.ReplaceAll(strings.Join(commands, "\n"), "=FILE", "="+s.file)
	path := []string{filepath.Dir(programs.MustPath(s.t, programs.Kubectl)), os.Getenv("PATH")}
	if strings.Contains(script, "kubectl attune ") {
		plugin, err := sandbox.Build(s.t.Context(), sandbox.PluginCommand)
		s.must(err)
		path = slices.Insert(path, 0, filepath.Dir(plugin))
	}
	root, err := sandbox.Root()
	s.must(err)
	cmd := s.Sandbox.Command(s.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = root, append(cmd.Env, "PATH="+strings.Join(path, string(os.PathListSeparator)))
	if result := sandbox.Run(s.t, cmd); result.ExitCode != 0 {
		s.t.Fatalf("%s\nexit %d: %s", script, result.ExitCode, result.Stderr)
	}
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// plugin runs the plugin in this process.
func plugin(ctx context.Context, kubeconfig string, args ...string) sandbox.Result {
	var stdout, stderr strings.Builder
	streams := genericiooptions.IOStreams{In: strings.NewReader(""), Out: &stdout, ErrOut: &stderr}
	code := cli.Run(ctx, slices.Concat([]string{"kubectl-attune"}, args, []string{"--kubeconfig", kubeconfig}), streams)
	return sandbox.Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: code}
}

// day is a day's steady usage: enough to recommend from, and quick to write.
func day(cores float64) prom.Usage {
	return prom.Usage{
		CPU: prom.Flat(cores), Memory: prom.Flat(200 * prom.Mi), Waiting: prom.Flat(0.01), OOMEvents: prom.Flat(0),
		From: time.Now().Add(-24 * time.Hour), Interval: 2 * time.Minute,
	}
}

// web deploys the workload that most rows are about, after any edits.
func (s *scene) web(edits ...func(*sandbox.Deployment)) {
	s.t.Helper()
	d := sandbox.Deployment{Name: "web", Containers: []sandbox.Container{{CPU: "200m", Memory: "512Mi", Usage: day(0.1)}}}
	for _, edit := range edits {
		edit(&d)
	}
	s.Deploy(d)
}

func using(usage prom.Usage) func(*sandbox.Deployment) {
	return func(d *sandbox.Deployment) { d.Containers[0].Usage = usage }
}

const (
	onWeb      = "targetRef: {kind: Deployment, name: web}"
	fromShared = "metricsSource: {prometheus: {address: '$PROMETHEUS'}}"
	auto       = "updateStrategy: {type: Auto}"
)

// policy applies a policy, given its spec's fields.
func (s *scene) policy(name string, fields ...string) {
	s.t.Helper()
	s.object("AttunePolicy", name, fields...)
}

func (s *scene) object(kind, name string, fields ...string) {
	s.t.Helper()
	s.Apply(fmt.Sprintf("apiVersion: attune.io/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}", kind, name, strings.Join(fields, ", ")))
}

// withPolicy seeds web under a policy with these fields.
func withPolicy(fields ...string) func(*scene) {
	return func(s *scene) {
		s.web()
		s.policy("web", fields...)
	}
}

func (s *scene) kubectl(args ...string) {
	s.t.Helper()
	if result := s.Sandbox.Kubectl(s.t, append(args, "-n", s.Name)...); result.ExitCode != 0 {
		s.t.Fatalf("kubectl %v: %s", args, result.Stderr)
	}
}

// editRecord changes the status of web's record once it is ready, to give the
// agent a past that would take many cooldowns to live through.
func (s *scene) editRecord(ready func(*v1alpha1.AttuneWorkloadStatus) bool, edit func(*v1alpha1.AttuneWorkloadStatus)) {
	s.t.Helper()
	s.Eventually("the record is edited", func() error {
		var record v1alpha1.AttuneWorkload
		if err := s.Sandbox.Client.Get(s.t.Context(), s.Key(workload.RecordName(v1alpha1.KindDeployment, "web")), &record); err != nil {
			return err
		}
		if !ready(&record.Status) {
			return fmt.Errorf("its status is %s", describe(record.Status))
		}
		edit(&record.Status)
		return s.Sandbox.Client.Status().Update(s.t.Context(), &record)
	})
}

func (s *scene) patch(object client.Object, name, patch string) {
	s.t.Helper()
	object.SetName(name)
	object.SetNamespace(s.Name)
	s.must(s.Sandbox.Client.Patch(s.t.Context(), object, client.RawPatch("application/merge-patch+json", []byte(patch))))
}
