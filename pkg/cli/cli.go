// Package cli is the kubectl plugin.
package cli

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"attune.io/attune/pkg/cli/internal/command"
	"attune.io/attune/pkg/cli/internal/session"
)

// Run runs the plugin and returns its exit code: 0 for fine, 1 for a finding,
// 2 if it could not run. The first of args is the program's name, as in os.Args.
// Under the name kubectl_complete-attune it completes a command line for kubectl.
func Run(ctx context.Context, args []string, streams genericiooptions.IOStreams) int {
	return command.Run(ctx, session.New(streams.In, streams.Out, streams.ErrOut), commandLine(args))
}

// Main is Run for a program's main, which must exit with its result. A signal ends any
// command at once, with 130, and leaves no file half written.
func Main() int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup a closed terminal must not end it.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	return command.RunUntilSignal(ctx, session.New(os.Stdin, os.Stdout, os.Stderr), commandLine(os.Args))
}

func commandLine(args []string) []string {
	switch {
	case len(args) == 0:
		return nil
	case strings.HasPrefix(filepath.Base(args[0]), "kubectl_complete-"):
		return append([]string{cobra.ShellCompRequestCmd}, args[1:]...)
	}
	return args[1:]
}
