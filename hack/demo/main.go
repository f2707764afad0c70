// Command demo shows Attune at work on the mid-size sandbox cluster, or leaves that running.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/text"
	"attune.io/attune/test/midsize"
	"attune.io/attune/test/sandbox"
)

const introduction = `Starting a cluster of 49 workloads on 12 nodes, on 127.0.0.1. The API server, etcd,
the controller manager, the scheduler, Prometheus and the agent are real. The
kubelet is simulated, and the week of usage is synthetic. The first run installs
and compiles for a few minutes.
`

func main() {
	stay := flag.Bool("stay", false, "keep the sandbox running until Ctrl-C, in place of the tour")
	flag.Parse()
	// With no logger, controller-runtime prints a stack trace once the start has taken 30 seconds.
	log.SetLogger(logr.Discard())
	// SIGPIPE is caught so that a closed pipe, as from head, still cleans up.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	err := run(ctx, *stay)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted; the sandbox is removed")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, stay bool) error {
	fmt.Print(introduction)
	var options midsize.Options
	if stay {
		options.ChartValues = []string{sandbox.AllPermissions}
	}
	var plugin string
	var building errgroup.Group
	building.Go(func() (err error) {
		plugin, err = sandbox.Build(ctx, sandbox.PluginCommand)
		return err
	})
	c, err := midsize.Start(ctx, options)
	if err == nil {
		defer c.Close()
	}
	if err := errors.Join(err, building.Wait()); err != nil {
		return err
	}
	terminal, err := newTerminal(ctx, c.Sandbox, plugin)
	if err != nil {
		return err
	}
	if err = c.AwaitAdvice(ctx); err == nil && !stay {
		err = tour(ctx, c, terminal)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe agent's log ends:\n%s", err, c.AgentLogTail())
	}
	if stay {
		fmt.Printf(instructions, text.ShellQuote(c.Kubeconfig), text.ShellQuote(terminal.bin), c.Prometheus.URL, c.Dir)
		<-ctx.Done()
	}
	return nil
}

const instructions = `
The sandbox is ready. In another terminal:

  export KUBECONFIG=%s
  export PATH=%s:"$PATH"
  kubectl attune recommendations -A

Prometheus: %s
Logs:       %s

Ctrl-C stops the sandbox and removes its files.
`
