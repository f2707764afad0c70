// Package agent runs Attune's controllers: it keeps a record of each workload
// that a policy selects, measures it, and resizes its pods.
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/version"
	"attune.io/attune/internal/workload"
)

// Agent is a configured agent. Make one with New.
type Agent struct {
	// Namespace is where it keeps its leases.
	Namespace string
	// Logger defaults to controller-runtime's.
	Logger logr.Logger
	// Clock is the time of its decisions. It defaults to the real one.
	Clock clock.WithTickerAndDelayedExecution

	flags flags
}

// New returns an agent with the default of every flag.
func New() *Agent {
	return &Agent{Namespace: "default", Logger: log.Log, Clock: clock.RealClock{}, flags: defaultFlags()}
}

// Run works until the context ends, which is no error, or leadership is lost.
func (a *Agent) Run(ctx context.Context, config *rest.Config) error {
	if err := a.flags.check(); err != nil {
		return err
	}
	config = rest.CopyConfig(config)
	config.UserAgent = workload.FieldManager + "/" + version.String()
	// Inside a cluster, compressing lists costs the API server more than it saves.
	config.DisableCompression = true
	if config.QPS == 0 {
		// The API server's own fairness limits it; a revert must not queue here.
		config.QPS = -1
	}
	ctx = logr.NewContext(ctx, a.Logger)
	p, err := a.assemble(ctx, config)
	if err != nil {
		return err
	}
	a.Logger.Info("Starting", "version", version.String(), "kubernetes", fmt.Sprintf("1.%d", p.gatherer.Cluster().Minor),
		"watchNamespaces", a.flags.watchNamespaces)
	if err := p.manager.Start(ctx); err != nil && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("run the agent: %w", err)
	}
	return nil
}

func podName() string {
	host, _ := os.Hostname()
	return cmp.Or(os.Getenv("POD_NAME"), host)
}
