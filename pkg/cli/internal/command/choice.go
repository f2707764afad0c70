package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
)

// choiceFlag takes one of a few words, in any case.
type choiceFlag struct {
	value   string
	choices []string
}

func addChoiceFlag(cmd *cobra.Command, name, initial, usage string, choices ...string) *choiceFlag {
	c := &choiceFlag{value: initial, choices: choices}
	cmd.Flags().Var(c, name, usage+": "+strings.Join(choices, ", "))
	completeFlag(cmd, name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (c *choiceFlag) String() string { return c.value }
func (c *choiceFlag) Type() string   { return "word" }

func (c *choiceFlag) Set(value string) error {
	// Singular or plural, as kubectl takes kinds.
	i := slices.IndexFunc(c.choices, func(choice string) bool {
		return strings.EqualFold(strings.TrimSuffix(choice, "s"), strings.TrimSuffix(strings.TrimSpace(value), "s"))
	})
	if i < 0 {
		return fmt.Errorf("the choices are %s", text.List(c.choices, len(c.choices)))
	}
	c.value = c.choices[i]
	return nil
}
