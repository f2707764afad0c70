package command

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

func newOptions(s *session.Session) *cobra.Command {
	return &cobra.Command{
		Use:     "options",
		Short:   "List the flags that every command takes",
		Example: "# See the connection flags\nkubectl attune options",
		Args:    cmdline.AtMost(0),
		Run: func(cmd *cobra.Command, _ []string) {
			printFlags(s.Stdout().Heading("Flags of every command:"), cmd.Root().PersistentFlags())
		},
	}
}

// printHelp lays help out as kubectl does. A command's Long is paragraphs between
// empty lines, and its Example is "# comment" lines and command lines.
func printHelp(p *ui.Printer, cmd *cobra.Command, groups []group) {
	if cmd.HasParent() {
		groups = nil
	}
	for _, paragraph := range paragraphs(cmd) {
		p.Gap()
		p.Wrap(ui.Prose(paragraph)...)
	}
	for _, g := range groups {
		body := p.Heading(g.title + ":")
		for _, sub := range g.commands {
			body.Item(ui.Accent.F("%-16s", sub.Name()), ui.Plain.Of(sub.Short))
		}
	}
	if cmd.HasExample() {
		body := p.Heading("Examples:")
		for _, line := range exampleLines(cmd) {
			if strings.HasPrefix(line, "#") {
				body.Line(ui.Dim.Of(line))
			} else {
				body.Line(ui.Code(line))
			}
		}
	}
	if flags := ownFlags(cmd); flags.HasAvailableFlags() {
		printFlags(p.Heading("Options:"), flags)
	}
	if cmd.HasParent() {
		p.Heading("Usage:").Wrap(ui.Plain.Of(cmd.UseLine()))
		p.Gap()
	} else {
		p.Gap()
		p.Wrap(ui.Prose("`kubectl attune COMMAND --help` shows a command's examples and options.")...)
	}
	p.Wrap(ui.Prose("`kubectl attune options` lists -n, --context and the other common flags.")...)
}

func paragraphs(cmd *cobra.Command) []string {
	if cmd.Long == "" {
		return []string{text.Sentence(cmd.Short)}
	}
	var all []string
	for paragraph := range strings.SplitSeq(strings.TrimSpace(cmd.Long), "\n\n") {
		all = append(all, strings.Join(strings.Fields(paragraph), " "))
	}
	return all
}

func exampleLines(cmd *cobra.Command) []string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(cmd.Example)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func ownFlags(cmd *cobra.Command) *pflag.FlagSet {
	own := pflag.NewFlagSet(cmd.Name(), pflag.ContinueOnError)
	cmd.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "help" && !flag.Hidden {
			own.AddFlag(flag)
		}
	})
	return own
}

func printFlags(p *ui.Printer, flags *pflag.FlagSet) {
	table := ui.Table{Columns: []ui.Column{{}, {Wrap: true}}, InProse: true}
	flags.VisitAll(func(flag *pflag.Flag) {
		name, usage := describeFlag(flag)
		if flag.Shorthand == "" {
			name = "    " + name
		}
		table.Add(ui.Accent.Of(name), ui.Plain.Of(usage))
	})
	p.Table(&table)
}

// describeFlag takes the name of a flag's value from backquotes in its usage.
func describeFlag(flag *pflag.Flag) (name, usage string) {
	value, usage := pflag.UnquoteUsage(flag)
	name = "--" + flag.Name
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand + ", " + name
	}
	if value != "" && flag.NoOptDefVal == "" {
		name += " " + strings.ToUpper(strings.TrimSuffix(value, "Array"))
	}
	switch flag.DefValue {
	case "", "false", "0", "0s", "[]":
	default:
		usage += " (default " + flag.DefValue + ")"
	}
	return name, usage
}

func flagProblem(cmd *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if errors.As(err, &unknown) && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
		if nearest, ok := text.Nearest(unknown.GetSpecifiedName(), names); ok {
			return session.Problemf("%w", err).Fixf("Did you mean --%s?", nearest)
		}
	}
	return cmdline.Misuse(cmd, "%w", err)
}
