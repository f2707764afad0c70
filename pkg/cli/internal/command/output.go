package command

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

// format is a value of -o. The empty one is text.
type format string

const (
	formatText format = ""
	formatWide format = "wide"
	formatJSON format = "json"
	formatYAML format = "yaml"
)

// outputFlag is -o.
type outputFlag struct {
	format  format
	allowed []string
}

// addOutputFlag adds -o with json, yaml and any more formats.
func addOutputFlag(cmd *cobra.Command, more ...format) *outputFlag {
	o := &outputFlag{allowed: []string{string(formatJSON), string(formatYAML)}}
	for _, f := range more {
		o.allowed = append(o.allowed, string(f))
	}
	cmd.Flags().VarP(o, "output", "o", "Output format: "+strings.Join(o.allowed, ", "))
	completeFlag(cmd, "output", cobra.FixedCompletions(o.allowed, cobra.ShellCompDirectiveNoFileComp))
	return o
}

func (o *outputFlag) String() string { return string(o.format) }
func (o *outputFlag) Type() string   { return "format" }

func (o *outputFlag) Set(value string) error {
	value = strings.ToLower(strings.TrimSpace(value))
	if whole, short := map[string]format{"md": formatMarkdown, "yml": formatYAML}[value]; short {
		value = string(whole)
	}
	if value != "" && !slices.Contains(o.allowed, value) {
		return fmt.Errorf("the formats are %s", text.List(o.allowed, len(o.allowed)))
	}
	o.format = format(value)
	return nil
}

func (o *outputFlag) wide() bool       { return o.format == formatWide }
func (o *outputFlag) structured() bool { return o.format == formatJSON || o.format == formatYAML }

// print writes a report as JSON or YAML, or else calls render.
func (o *outputFlag) print(s *session.Session, report any, render func(*ui.Printer)) error {
	if !o.structured() {
		p := s.Stdout()
		render(p)
		return p.Err()
	}
	encoded, err := encode(o.format, report)
	if err != nil {
		return err
	}
	_, err = s.Out.Write(encoded)
	return err
}

func encode(f format, report any) ([]byte, error) {
	var raw bytes.Buffer
	encoder := json.NewEncoder(&raw)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return nil, err
	}
	if f != formatYAML {
		return escapeUnsafe(raw.Bytes()), nil
	}
	asYAML, err := yaml.JSONToYAML(escapeUnsafe(raw.Bytes()))
	return escapeUnsafe(asYAML), err
}

// escapeUnsafe catches what the encoders let through, such as a change of the
// writing direction.
func escapeUnsafe(encoded []byte) []byte {
	var safe bytes.Buffer
	for _, r := range string(encoded) {
		if r != '\n' && text.Unsafe(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.Bytes()
}

// addAllNamespacesFlag adds -A.
func addAllNamespacesFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVarP(all, "all-namespaces", "A", false, "Look in every namespace")
}

// completeFlag panics on a flag that does not exist, which any test then shows.
func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err)
	}
}
