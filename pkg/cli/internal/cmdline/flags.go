// Package cmdline holds the flags and argument checks that several commands share.
package cmdline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/cli/internal/session"
)

// FromUsage is the help of --from.
const FromUsage = "Read this support bundle `file` in place of a cluster; - is standard input"

// AddAllNamespacesFlag adds -A.
func AddAllNamespacesFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVarP(all, "all-namespaces", "A", false, "Look in every namespace")
}

// CompleteFlag panics on a flag that does not exist, which any test then shows.
func CompleteFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err)
	}
}

// ChoiceFlag takes one of a few words, in any case.
type ChoiceFlag struct {
	Value   string
	Choices []string
}

// AddChoiceFlag adds a flag that takes one of the choices.
func AddChoiceFlag(cmd *cobra.Command, name, initial, usage string, choices ...string) *ChoiceFlag {
	c := &ChoiceFlag{Value: initial, Choices: choices}
	cmd.Flags().Var(c, name, usage+": "+strings.Join(choices, ", "))
	CompleteFlag(cmd, name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (c *ChoiceFlag) String() string { return c.Value }

// Type names the value in the help.
func (c *ChoiceFlag) Type() string { return "word" }

// Set checks and takes a value from the command line.
func (c *ChoiceFlag) Set(value string) error {
	// Singular or plural, as kubectl takes kinds.
	i := slices.IndexFunc(c.Choices, func(choice string) bool {
		return strings.EqualFold(strings.TrimSuffix(choice, "s"), strings.TrimSuffix(strings.TrimSpace(value), "s"))
	})
	if i < 0 {
		return fmt.Errorf("the choices are %s", text.List(c.Choices, len(c.Choices)))
	}
	c.Value = c.Choices[i]
	return nil
}

// RefuseTogether makes it an error to give both flags, and says why.
func RefuseTogether(cmd *cobra.Command, first, second, why string) {
	// Cobra's own check comes after PreRunE; the mark keeps the pair out of completion.
	cmd.MarkFlagsMutuallyExclusive(first, second)
	earlier := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed(first) && cmd.Flags().Changed(second) {
			return session.Problemf("--%s and --%s cannot be used together: %s", first, second, why).Fixf("Leave one of them out.")
		}
		if earlier == nil {
			return nil
		}
		return earlier(cmd, args)
	}
}

// Misuse is the error for a wrong command line.
func Misuse(cmd *cobra.Command, format string, args ...any) error {
	return session.Problemf(format, args...).Fixf("See %s for examples.", verdict.Command(append(strings.Fields(cmd.CommandPath()), "--help")))
}

// AtMost bounds the number of arguments.
func AtMost(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > n {
			return Misuse(cmd, "unexpected argument %q", args[n])
		}
		return nil
	}
}
