package command

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/test/golden"
)

const referenceHead = "# Command reference\n\n" +
	"<!-- Generated from the plugin's help: go test ./pkg/cli/internal/command -run Reference -update -->\n\n" +
	"`kubectl attune COMMAND --help` has more examples. [The plugin](plugin.md) describes arguments, output and exit codes.\n"

func TestTheReferenceIsCurrent(t *testing.T) {
	root := newRoot(session.New(nil, io.Discard, io.Discard))
	var commands []*cobra.Command
	takers := map[flagHelp]int{}
	for _, g := range groups(session.New(nil, io.Discard, io.Discard)) {
		for _, listed := range g.commands {
			cmd, _, err := root.Find([]string{listed.Name()})
			if err != nil {
				t.Fatal(err)
			}
			commands = append(commands, cmd)
			for _, flag := range helpOf(ownFlags(cmd)) {
				takers[flag]++
			}
		}
	}

	var page strings.Builder
	page.WriteString(referenceHead)
	shared := sharedFlags(takers)
	for _, cmd := range commands {
		writeReference(&page, cmd, shared)
	}
	page.WriteString("\n## Shared flags\n")
	writeFlagList(&page, shared)
	fmt.Fprintf(&page, "\nEvery command takes %s.\n", namesOf(helpOf(root.PersistentFlags())))
	golden.Match(t, "../../../../docs/cli.md", page.String())
}

type flagHelp struct{ name, usage string }

func helpOf(flags *pflag.FlagSet) (all []flagHelp) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name, usage := describeFlag(flag)
		all = append(all, flagHelp{name, usage})
	})
	return all
}

// sharedFlags returns the flags that several commands take. A name has one entry, for its
// commonest meaning, so a command that means something else by it describes it in place.
func sharedFlags(takers map[flagHelp]int) []flagHelp {
	flags := slices.SortedFunc(maps.Keys(takers), func(a, b flagHelp) int {
		return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(takers[b], takers[a]), cmp.Compare(a.usage, b.usage))
	})
	// An -o is its list of formats, which belongs beside the command.
	flags = slices.DeleteFunc(flags, func(f flagHelp) bool { return takers[f] == 1 || strings.HasPrefix(f.name, "-o,") })
	return slices.CompactFunc(flags, func(a, b flagHelp) bool { return a.name == b.name })
}

func writeReference(w io.Writer, cmd *cobra.Command, shared []flagHelp) {
	// The first example ends at an empty line.
	example, _, _ := strings.Cut(strings.Join(exampleLines(cmd), "\n"), "\n\n")
	fmt.Fprintf(w, "\n## %s\n\n`%s`\n\n%s\n\n```sh\n%s\n```\n",
		cmd.Name(), strings.TrimSuffix(cmd.UseLine(), " [flags]"), strings.Join(paragraphs(cmd), "\n\n"), example)
	var own, common []flagHelp
	for _, flag := range helpOf(ownFlags(cmd)) {
		if slices.Contains(shared, flag) {
			common = append(common, flag)
		} else {
			own = append(own, flag)
		}
	}
	writeFlagList(w, own)
	if len(common) > 0 {
		fmt.Fprintf(w, "\n[Shared flags](#shared-flags): %s.\n", namesOf(common))
	}
}

func writeFlagList(w io.Writer, flags []flagHelp) {
	if len(flags) > 0 {
		fmt.Fprintln(w)
	}
	for _, flag := range flags {
		fmt.Fprintf(w, "- `%s`: %s\n", flag.name, flag.usage)
	}
}

// namesOf lists flags by their long names.
func namesOf(flags []flagHelp) string {
	var names []string
	for _, flag := range flags {
		_, long, _ := strings.Cut(flag.name, "--")
		long, _, _ = strings.Cut(long, " ")
		names = append(names, "`--"+long+"`")
	}
	return strings.Join(names, ", ")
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
