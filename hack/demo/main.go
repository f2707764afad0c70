// Command demo shows Attune at work on a sandbox cluster, or leaves one running.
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
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/text"
	"attune.io/attune/test/sandbox"
)

const introduction = `Starting a sandbox on 127.0.0.1. The API server, etcd, the controller manager,
Prometheus and the agent are real. The kubelet is simulated, and the week of
usage is synthetic. The first run installs and compiles for a few minutes.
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
	plugin, err := sandbox.Build(ctx, sandbox.PluginCommand)
	if err != nil {
		return err
	}
	options := sandbox.Everything()
	// So that the agent can trust a forge that runs beside the sandbox.
	options.AgentOptions.Env = []string{"SSL_CERT_DIR=" + os.Getenv("SSL_CERT_DIR")}
	s, err := sandbox.Start(ctx, options)
	if err != nil {
		return err
	}
	defer s.Close()
	terminal, err := newTerminal(ctx, s, plugin)
	if err != nil {
		return err
	}
	if err = openShop(ctx, s); err == nil && !stay {
		err = tour(ctx, terminal)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe agent's log ends:\n%s", err, s.Agent.LogTail())
	}
	if stay {
		fmt.Printf(instructions, text.ShellQuote(s.Kubeconfig), text.ShellQuote(terminal.bin), s.Prometheus.URL, s.Dir)
		<-ctx.Done()
	}
	return nil
}

const instructions = `
The sandbox is ready. In another terminal:

  export KUBECONFIG=%s
  export PATH=%s:"$PATH"
  kubectl attune recommendations -n ` + namespace + `

Prometheus: %s
Logs:       %s

Ctrl-C stops the sandbox and removes its files.
`
