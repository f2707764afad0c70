// Package command puts the command families under one root, with help and exit codes.
package command

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/pkg/cli/internal/backtest"
	"attune.io/attune/pkg/cli/internal/check"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/diff"
	"attune.io/attune/pkg/cli/internal/doctor"
	"attune.io/attune/pkg/cli/internal/explain"
	"attune.io/attune/pkg/cli/internal/list"
	"attune.io/attune/pkg/cli/internal/nodes"
	"attune.io/attune/pkg/cli/internal/scan"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/setup"
	"attune.io/attune/pkg/cli/internal/steer"
	"attune.io/attune/pkg/cli/internal/ui"
)

// group is a heading of the help, with its commands in the order shown.
type group struct {
	title    string
	commands []*cobra.Command
}

func groups(s *session.Session) []group {
	return []group{
		{"Getting started", []*cobra.Command{
			scan.New(s),
			nodes.New(s),
			backtest.New(s),
			check.New(s),
			setup.New(s),
		}},
		{"Reports", []*cobra.Command{
			list.NewStatus(s),
			list.NewRecommendations(s),
			list.NewSavings(s),
			list.NewHistory(s),
			diff.New(s),
			list.NewExport(s),
		}},
		{"Troubleshooting", []*cobra.Command{
			explain.New(s),
			doctor.New(s),
		}},
		{"Steering the agent", []*cobra.Command{
			steer.NewPause(s),
			steer.NewResume(s),
			steer.NewPromote(s),
			steer.NewUndo(s),
			steer.NewFreeze(s),
			steer.NewUnfreeze(s),
		}},
		{"Other commands", []*cobra.Command{
			list.NewVersion(s),
			newOptions(s),
		}},
	}
}

func newRoot(s *session.Session) *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-attune",
		Short: "Right-size Kubernetes workloads, and see why",
		Long: "Attune sizes CPU and memory requests from real usage, and resizes pods in place. " +
			"This plugin shows what it recommends, proves the numbers, and says what holds a change back.",
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl attune"},
		SilenceErrors: true,
		SilenceUsage:  true,
		Args:          unknownCommand,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.CompletionOptions.DisableDefaultCmd = true
	root.SetIn(s.In)
	root.SetOut(s.Out)
	root.SetErr(s.ErrOut)
	root.SetFlagErrorFunc(flagProblem)
	s.AddFlags(root.PersistentFlags())
	cmdline.CompleteFlag(root, "namespace", selection.CompleteFromCluster(s, selection.NamespaceNames))
	cmdline.CompleteFlag(root, "context", selection.CompleteContexts(s))
	all := groups(s)
	for _, g := range all {
		root.AddCommand(g.commands...)
	}
	addFromFlags(root, s)
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { printHelp(s.Stdout(), cmd, all) })
	return root
}

func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	return session.Problemf("there is no command %q", args[0]).Fixf("To list the commands:").Run(ui.Attune("--help")).Suggest(args[0], names, "%q")
}

// The exit codes.
const (
	exitFine        = 0
	exitFinding     = 1
	exitCouldNotRun = 2
	exitInterrupted = 130
)

// Run runs a command line, without the program's name, and returns its exit code.
func Run(ctx context.Context, s *session.Session, args []string) int {
	root := newRoot(s)
	// Cobra reads the process's own arguments when given nil.
	root.SetArgs(append([]string{}, args...))
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitFine
	case errors.Is(err, session.ErrFinding):
		return exitFinding
	case ctx.Err() != nil:
		return exitInterrupted
	}
	session.PrintProblem(s.Stderr(), err)
	return exitCouldNotRun
}

// grace is how long a command has, after a signal, to restore the terminal and end by itself.
const grace = 300 * time.Millisecond

// RunUntilSignal is Run for a process that exits next. It does not wait for a command that
// is busy or blocked when the context ends.
func RunUntilSignal(ctx context.Context, s *session.Session, args []string) int {
	code := make(chan int, 2)
	go func() { code <- Run(ctx, s, args) }()
	context.AfterFunc(ctx, func() {
		time.Sleep(grace)
		s.Abandon()
		code <- exitInterrupted
	})
	return <-code
}
