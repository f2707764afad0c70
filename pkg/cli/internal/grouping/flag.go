// Package grouping is --by: it says which group a workload's figures count in.
package grouping

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/cmdline"
)

// Field is what the workloads of a group share. The empty one makes no groups.
type Field string

// The fields.
const (
	Namespace Field = "namespace"
	Policy    Field = "policy"
	Workload  Field = "workload"
	Label     Field = "label"
)

const labelPrefix = string(Label) + ":"

// By is the value of --by.
type By struct {
	Field Field
	// Key is the label's.
	Key string

	words cmdline.ChoiceFlag
}

// AddFlag adds --by, which takes one of the fields, or a label.
func AddFlag(cmd *cobra.Command, initial Field, fields ...Field) *By {
	b := &By{Field: initial}
	for _, field := range fields {
		b.words.Choices = append(b.words.Choices, string(field))
	}
	cmd.Flags().Var(b, "by", "One row for each: "+strings.Join(b.choices("KEY"), ", "))
	cmdline.CompleteFlag(cmd, "by", cobra.FixedCompletions(b.choices(""), cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
	return b
}

func (b *By) choices(key string) []string {
	return append(slices.Clone(b.words.Choices), labelPrefix+key)
}

func (b *By) String() string {
	if b.Field == Label {
		return labelPrefix + b.Key
	}
	return string(b.Field)
}

// Type names the value in the help.
func (b *By) Type() string { return "word" }

// Set checks and takes a value from the command line.
func (b *By) Set(value string) error {
	word, key, _ := strings.Cut(value, ":")
	if (&cmdline.ChoiceFlag{Choices: []string{string(Label)}}).Set(word) == nil {
		if key = strings.TrimSpace(key); len(validation.IsQualifiedName(key)) > 0 {
			return fmt.Errorf("%q is not a label's key; give one with no value, as in label:team or label:app.kubernetes.io/part-of", key)
		}
		b.Field, b.Key = Label, key
		return nil
	}
	if b.words.Set(value) != nil {
		choices := b.choices("KEY")
		return fmt.Errorf("the choices are %s", text.List(choices, len(choices)))
	}
	b.Field, b.Key = Field(b.words.Value), ""
	return nil
}

// Noun is what a group is, for a heading.
func (b *By) Noun() string {
	if b.Field == Label {
		return b.Key
	}
	return string(b.Field)
}
