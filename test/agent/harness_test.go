// Package agent_test runs the agent against the sandbox. The API server, the
// controller manager and Prometheus are real; the kubelet is simulated.
//
// Each test has a world: a namespace, and an agent of its own that runs in the
// test's process under the chart's roles, on a clock that the test can advance.
//
//	w := newWorld(t)
//	w.Deploy(web(2))
//	w.policy("web", "updateStrategy: {type: Auto}")
//	w.start()
//	w.awaitSize("web", "1", "1Gi")
//	w.advance(5 * time.Minute)
package agent_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/pkg/agent"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/process"
	"attune.io/attune/test/sandbox/prom"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	sandbox.Main(m, sandbox.Options{Pods: true, Prometheus: true})
}

// world is one test's namespace and agent.
type world struct {
	*sandbox.Namespace

	t testing.TB
	// clock runs at the real pace, and jumps on advance. Usage ends two hours
	// after the real time.
	clock *agentClock
	// api sees each write of the agent, and can fail it.
	api *apiTap
	// prometheus is the way to the sandbox's Prometheus, and can be broken.
	prometheus *gateway
	// identity is the chart's ServiceAccount, unless it is changed before start.
	identity sandbox.Identity
	// everywhere has the agent watch all namespaces, from the next start. It needs a sandbox of its own.
	everywhere bool
	// verbosity is that of the log, from the next start.
	verbosity int

	logFile    *os.File
	metricsURL string
	// stop ends the agent, and waits for it.
	stop func()
}

var install sync.Mutex

func newWorld(t testing.TB) *world {
	t.Helper()
	return newWorldIn(t, sandbox.Shared(t))
}

// newWorldIn is for a test that needs a sandbox of its own.
func newWorldIn(t testing.TB, s *sandbox.Sandbox) *world {
	t.Helper()
	install.Lock()
	identity, err := s.InstallAgent(t.Context())
	install.Unlock()
	w := &world{
		Namespace: s.Namespace(t), t: t, identity: identity, stop: func() {},
		clock: newAgentClock(), api: &apiTap{}, prometheus: newGateway(t, s.Prometheus.URL),
	}
	w.must(err)
	w.logFile, err = os.Create(filepath.Join(t.TempDir(), "agent.log"))
	w.must(err)
	last := time.Now()
	go wait.UntilWithContext(t.Context(), func(context.Context) {
		now := time.Now()
		w.clock.Step(now.Sub(last))
		last = now
	}, 25*time.Millisecond)
	t.Cleanup(func() {
		w.stop()
		if t.Failed() {
			writes := w.api.attempts()
			t.Logf("the agent's last writes: %v\nits log ends:\n%s", writes[max(0, len(writes)-30):], w.logTail())
		}
		w.must(w.logFile.Close())
	})
	return w
}

// start runs an agent that watches the world's namespace. Call stop first to
// restart it.
func (w *world) start(flags ...string) {
	w.t.Helper()
	w.stop = w.launch(w.identity.Config, func(err error) { w.t.Errorf("the agent ended: %v", err) }, flags...)
}

// launch runs one more agent, whose metrics are read from then on. It calls
// exited if the agent ends by itself.
func (w *world) launch(config *rest.Config, exited func(error), flags ...string) (stop func()) {
	w.t.Helper()
	address, err := process.ReserveAddress()
	w.must(err)
	w.metricsURL = "http://" + address.String() + "/metrics"
	if slices.Contains(flags, "--metrics-secure") {
		w.metricsURL = w.Sandbox.MetricsURL(address.String())
	}
	a := agent.New()
	a.Namespace, a.Clock = sandbox.AgentNamespace, w.clock
	a.Logger = logr.FromSlogHandler(slog.NewTextHandler(w.logFile, &slog.HandlerOptions{Level: slog.Level(-w.verbosity)}))
	set := pflag.NewFlagSet("agent", pflag.ContinueOnError)
	a.AddFlags(set)
	if !w.everywhere {
		flags = append([]string{"--watch-namespaces=" + w.Name}, flags...)
	}
	w.must(set.Parse(append([]string{
		"--allow-loopback-endpoints", "--enable-webhooks=false",
		"--metrics-bind-address=" + address.String(), "--health-probe-bind-address=0",
		// Some of these agents have roles that cannot review a token.
		"--metrics-secure=false",
	}, flags...)))
	config = rest.CopyConfig(config)
	config.Wrap(w.api.wrap)

	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := a.Run(ctx, config); err != nil && ctx.Err() == nil {
			exited(err)
		}
	}()
	return func() { cancel(); <-ended }
}

// policy applies a policy, named after the Deployment that it targets. Each
// line is a top-level field of the spec, in YAML.
func (w *world) policy(deployment string, lines ...string) {
	w.t.Helper()
	w.policyFor(deployment, "{kind: Deployment, name: "+deployment+"}", lines...)
}

// policyFor is policy for any targetRef.
func (w *world) policyFor(name, targetRef string, lines ...string) {
	w.t.Helper()
	w.Apply(`
apiVersion: attune.io/v1alpha1
kind: AttunePolicy
metadata: {name: ` + name + `}
spec:
  targetRef: ` + targetRef + `
  metricsSource: {prometheus: {address: "` + w.prometheus.URL + `"}}
  ` + strings.Join(lines, "\n  "))
}

// web asks for 2 cores and 1Gi, and has used 200m and 500Mi for a week.
func web(replicas int32) sandbox.Deployment {
	usage := prom.Usage{CPU: prom.Flat(0.2), Memory: prom.Flat(500 * prom.Mi), Interval: 2 * time.Minute}
	return sandbox.Deployment{Name: "web", Replicas: replicas, Containers: []sandbox.Container{{CPU: "2", Memory: "1Gi", Usage: usage}}}
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) logTail() string {
	text, _ := os.ReadFile(w.logFile.Name())
	// These come from controller-runtime at each start and stop.
	lines := slices.DeleteFunc(strings.SplitAfter(string(text), "\n"), regexp.MustCompile(`(?i)msg="(start|stop|shut|all workers|wait )`).MatchString)
	return strings.Join(lines[max(0, len(lines)-25):], "")
}
