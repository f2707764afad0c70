package cmdline

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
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

// The formats of every report.
const (
	FormatText format = ""
	FormatWide format = "wide"
	FormatJSON format = "json"
	FormatYAML format = "yaml"
)

// OutputFlag is -o.
type OutputFlag struct {
	Format  format
	allowed []string
}

// AddOutputFlag adds -o with json, yaml and any more formats.
func AddOutputFlag(cmd *cobra.Command, more ...format) *OutputFlag {
	o := &OutputFlag{allowed: []string{string(FormatJSON), string(FormatYAML)}}
	for _, f := range more {
		o.allowed = append(o.allowed, string(f))
	}
	cmd.Flags().VarP(o, "output", "o", "Output format: "+strings.Join(o.allowed, ", "))
	CompleteFlag(cmd, "output", cobra.FixedCompletions(o.allowed, cobra.ShellCompDirectiveNoFileComp))
	return o
}

func (o *OutputFlag) String() string { return string(o.Format) }

// Type names the value in the help.
func (o *OutputFlag) Type() string { return "format" }

// Set checks and takes a value from the command line.
func (o *OutputFlag) Set(value string) error {
	value = strings.ToLower(strings.TrimSpace(value))
	if whole, short := map[string]format{"md": FormatMarkdown, "yml": FormatYAML}[value]; short {
		value = string(whole)
	}
	if value != "" && !slices.Contains(o.allowed, value) {
		return fmt.Errorf("the formats are %s", text.List(o.allowed, len(o.allowed)))
	}
	o.Format = format(value)
	return nil
}

// Wide reports whether -o is wide.
func (o *OutputFlag) Wide() bool { return o.Format == FormatWide }

// Structured reports whether -o is JSON or YAML.
func (o *OutputFlag) Structured() bool { return o.Format == FormatJSON || o.Format == FormatYAML }

// Print writes a report as JSON or YAML, or else calls render.
func (o *OutputFlag) Print(s *session.Session, report any, draw func(*ui.Printer)) error {
	if !o.Structured() {
		p := s.Stdout()
		draw(p)
		return p.Err()
	}
	encoded, err := Encode(o.Format, report)
	if err != nil {
		return err
	}
	_, err = s.Out.Write(encoded)
	return err
}

// Encode writes a report as JSON or YAML.
func Encode(f format, report any) ([]byte, error) {
	var raw bytes.Buffer
	encoder := json.NewEncoder(&raw)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return nil, err
	}
	if f != FormatYAML {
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

// The formats of a report that is made to be passed on.
const (
	FormatCSV      format = "csv"
	FormatMarkdown format = "markdown"
	FormatHTML     format = "html"
	FormatGitHub   format = "github"
	FormatSARIF    format = "sarif"
)

var (
	plainNumber = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
	// A spreadsheet set to semicolons starts a cell there too, whatever the quotes say.
	formulaStart = regexp.MustCompile(`(^|;)([\s\pZ"]*[-=+@＝＋－＠])`)
)

// WriteCSV writes rows that a spreadsheet opens as numbers and text, never as formulas.
func WriteCSV(w io.Writer, rows [][]string) error {
	for _, row := range rows {
		for i, cell := range row {
			if !plainNumber.MatchString(cell) {
				row[i] = formulaStart.ReplaceAllString(text.Clean(cell), "$1'$2")
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
