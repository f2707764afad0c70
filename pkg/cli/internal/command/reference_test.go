package command

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/test/golden"
)

const referenceHead = "# Command reference\n\n" +
	"<!-- Generated from the plugin's help: go test ./pkg/cli/internal/command -run Reference -update -->\n\n" +
	"[The plugin](plugin.md) describes arguments, output and exit codes.\n"

func TestTheReferenceIsCurrent(t *testing.T) {
	root := newRoot(session.New(nil, io.Discard, io.Discard))
	var index, body strings.Builder
	for _, g := range groups(session.New(nil, io.Discard, io.Discard)) {
		for _, listed := range g.commands {
			cmd, _, err := root.Find([]string{listed.Name()})
			if err != nil {
				t.Fatal(err)
			}
			fmt.Fprintf(&index, "| %s | [`%s`](#%[2]s) | %s |\n", g.title, cmd.Name(), cmd.Short)
			writeReference(&body, cmd)
		}
	}
	writeFlagTable(&body, root.PersistentFlags())
	golden.Match(t, "../../../../docs/cli.md", referenceHead+"\n| Group | Command | Purpose |\n|---|---|---|\n"+index.String()+body.String())
}

func writeReference(w io.Writer, cmd *cobra.Command) {
	fmt.Fprintf(w, "\n## %s\n\n```\n%s\n```\n\n%s\n\n```sh\n%s\n```\n",
		cmd.Name(), cmd.UseLine(), strings.Join(paragraphs(cmd), "\n\n"), strings.Join(exampleLines(cmd), "\n"))
	writeFlagTable(w, ownFlags(cmd))
}

func writeFlagTable(w io.Writer, flags *pflag.FlagSet) {
	if flags.HasAvailableFlags() {
		fmt.Fprint(w, "\n| Flag | Meaning |\n|---|---|\n")
	}
	flags.VisitAll(func(flag *pflag.Flag) {
		name, usage := describeFlag(flag)
		fmt.Fprintf(w, "| `%s` | %s |\n", name, strings.ReplaceAll(usage, "|", `\|`))
	})
}

func TestHelpFitsATerminalAndItsExamplesParse(t *testing.T) {
	for _, cmd := range newRoot(session.New(nil, io.Discard, io.Discard)).Commands() {
		help := goldenCase{args: cmd.Name() + " --help", env: narrow}.run(t).stdout
		for line := range strings.Lines(help) {
			if !strings.HasPrefix(line, "  kubectl ") && len([]rune(strings.TrimSuffix(line, "\n"))) > 80 {
				t.Errorf("%s --help has a long line: %s", cmd.Name(), line)
			}
		}
		own := 0
		for _, line := range exampleLines(cmd) {
			line, _, _ = strings.Cut(line, " |")
			if args, ours := strings.CutPrefix(line, "kubectl attune "); ours {
				found, flags, err := newRoot(session.New(nil, io.Discard, io.Discard)).Find(strings.Fields(strings.TrimSuffix(args, `\`)))
				if err == nil {
					err = found.ParseFlags(flags)
				}
				if err != nil {
					t.Errorf("%s: %v", line, err)
				} else if found.Name() == cmd.Name() {
					own++
				}
			}
		}
		if own == 0 {
			t.Errorf("%s has no example", cmd.Name())
		}
	}
}
