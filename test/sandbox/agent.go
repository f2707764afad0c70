package sandbox

import (
	"context"
	"errors"
	"net/http"
	"os/exec"
	"slices"

	"k8s.io/apimachinery/pkg/util/rand"

	"attune.io/attune/test/sandbox/process"
)

// AgentNamespace is where the agent is installed.
const AgentNamespace = "attune-system"

// AgentOptions configures one agent process.
type AgentOptions struct {
	// Flags come after the chart's and the sandbox's, and so override them.
	Flags []string
	// Env holds NAME=value pairs. The agent inherits nothing else.
	Env []string
	// Identity replaces the agent's own ServiceAccount.
	Identity *Identity
}

// Agent is the real agent binary, running outside the cluster. Stop sends it
// SIGTERM, Kill sends SIGKILL, and Log returns the output of all its runs.
type Agent struct {
	*process.Process
	Identity
	// MetricsURL is the full /metrics address; HealthURL is the base of /healthz and /readyz.
	MetricsURL, HealthURL string

	sandbox    *Sandbox
	flags, env []string
	logPath    string
}

// StartAgent starts an agent, which Close kills, and waits until it is ready.
func (s *Sandbox) StartAgent(ctx context.Context, options AgentOptions) (*Agent, error) {
	metrics, metricsErr := process.ReserveAddress()
	health, healthErr := process.ReserveAddress()
	identity, installErr := s.InstallAgent(ctx)
	if err := errors.Join(metricsErr, healthErr, installErr); err != nil {
		return nil, err
	}
	if options.Identity != nil {
		identity = *options.Identity
	}
	a := &Agent{
		Identity:   identity,
		MetricsURL: s.MetricsURL(metrics.String()),
		HealthURL:  "http://" + health.String(),
		sandbox:    s,
		logPath:    s.path("agent-" + rand.String(5) + ".log"),
		env:        append([]string{"POD_NAMESPACE=" + AgentNamespace}, options.Env...),
		flags: slices.Concat(s.installation.args, []string{
			"--kubeconfig=" + identity.Kubeconfig,
			"--metrics-bind-address=" + metrics.String(),
			"--health-probe-bind-address=" + health.String(),
			"--allow-loopback-endpoints",
			"--enable-webhooks=false",
		}, options.Flags),
	}
	return a, a.Resume(ctx)
}

// Resume starts a stopped or killed agent again, with the same flags and ports.
func (a *Agent) Resume(ctx context.Context) error {
	path, err := Build(ctx, AgentCommand)
	if err != nil {
		return err
	}
	cmd := exec.Command(path, a.flags...)
	cmd.Dir, cmd.Env = a.sandbox.Dir, a.env
	if a.Process, err = process.Start(cmd, a.logPath); err != nil {
		return err
	}
	a.sandbox.onClose(a.Kill)
	return a.WaitReady(ctx, http.DefaultClient, a.HealthURL+"/readyz")
}
