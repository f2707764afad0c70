// Package command holds the plugin's commands, one to a file, and the text form
// of their reports.
package command

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

// group is a heading of the help, with its commands in the order shown.
type group struct {
	title    string
	commands []*cobra.Command
}

// annotationPlace keeps a command's place in its group, which cobra would sort by name.
const annotationPlace = "place"

func groups(s *session.Session) []group {
	return []group{
		{"Getting started", []*cobra.Command{
			newScan(s),
			newBacktest(s),
			newInit(s),
		}},
		{"Reports", []*cobra.Command{
			newStatus(s),
			newRecommendations(s),
			newSavings(s),
			newHistory(s),
			newDiff(s),
			newExport(s),
		}},
		{"Troubleshooting", []*cobra.Command{
			newExplain(s),
			newDoctor(s),
		}},
		{"Steering the agent", []*cobra.Command{
			newPause(s),
			newResume(s),
			newPromote(s),
			newUndo(s),
		}},
		{"Other commands", []*cobra.Command{
			newVersion(s),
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
	completeFlag(root, "namespace", completeFromCluster(s, namespaceNames))
	completeFlag(root, "context", completeContexts(s))
	for _, g := range groups(s) {
		root.AddGroup(&cobra.Group{ID: g.title, Title: g.title})
		for i, cmd := range g.commands {
			cmd.GroupID, cmd.Annotations = g.title, map[string]string{annotationPlace: fmt.Sprintf("%02d", i)}
			root.AddCommand(cmd)
		}
	}
	addFromFlags(root, s)
	addHelp(root, s)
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
	problem := session.Problemf("there is no command %q", args[0])
	if nearest, ok := text.Nearest(args[0], names); ok {
		return problem.Fixf("Did you mean %q?", nearest)
	}
	return problem.Fixf("To list the commands:").Run("kubectl attune --help")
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
	printProblem(s.Stderr(), err)
	return exitCouldNotRun
}

func printProblem(p *ui.Printer, err error) {
	const label = "error:"
	p.Item(ui.Bad.Of(label), ui.Plain.Of(strings.TrimSpace(err.Error())))
	var problem *session.Problem
	if !errors.As(err, &problem) {
		return
	}
	p = p.Indented(len(label) + 1)
	if problem.Fix != "" {
		p.Wrap(prose(problem.Fix)...)
	}
	if problem.Command != "" {
		p.Indented(2).Line(ui.Command(problem.Command))
	}
}

// prose keeps what stands between backquotes on one line, ready to paste.
func prose(sentence string) ui.Text {
	parts := strings.Split(sentence, "`")
	if len(parts)%2 == 0 {
		return ui.Text{ui.Plain.Of(sentence)}
	}
	spans := make(ui.Text, len(parts))
	for i, part := range parts {
		spans[i] = ui.Plain.Of(part)
		if i%2 == 1 {
			spans[i] = ui.Command("`" + part + "`")
		}
	}
	return spans
}
