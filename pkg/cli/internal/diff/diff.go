// Package diff is the diff command.
package diff

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/templates"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// New returns the command.
func New(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff" + selection.TargetUsage,
		Short: "Compare pod templates with the suggested sizes",
		Long: `Compare each workload's pod template with the suggested size. That is the next
			size without the cap on one step, so one edit is enough.

			With -o yaml it prints the least manifests that make the change. Kustomize takes them as
			patches, and so does server-side apply. With -o json it prints the comparison.

			With --write it changes those values in a checkout's manifests, Kustomize overlays or Helm
			values, and no other byte. It exits with 1 if it had to leave a container out.`,
		Example: `
			# What would change in this namespace
			kubectl attune diff

			# Apply it
			kubectl attune diff deploy/checkout -o yaml |
			kubectl apply --server-side --field-manager=attune-diff --force-conflicts -f -

			# Put the sizes in a checkout, or see the patch first
			kubectl attune diff --write overlays/prod
			kubectl attune diff --write overlays/prod --dry-run

			# Fail a pipeline when a template has drifted from its size
			kubectl attune diff -A --exit-code`,
	}
	scope, output := selection.AddFlags(cmd, s), cmdline.AddOutputFlag(cmd)
	exitCode := cmd.Flags().Bool("exit-code", false, "Exit with 1 if any template differs")
	files := templates.AddFileFlags(cmd, s)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := files.Check(output); err != nil {
			return err
		}
		part, err := scope.One(cmd.Context(), args)
		if err != nil {
			return err
		}
		diff, err := templates.NewDiff(cmd.Context(), part.Cluster, part.Selection)
		if err != nil {
			return err
		}
		switch {
		case files.Wanted():
			err = files.Write(output, diff.Workloads, diff.HelmValues(cmd.Context(), part.Cluster))
		case output.Format == cmdline.FormatYAML:
			err = printManifests(s, diff, part.Cluster)
		default:
			err = output.Print(s, diff.Diff, func(p *ui.Printer) { printDiff(p, diff.Workloads) })
		}
		for _, warning := range diff.Warnings {
			s.Warn(warning)
		}
		if err != nil {
			return err
		}
		return concludeDiff(scope, part, diff, *exitCode)
	}
	return cmd
}

func concludeDiff(scope *selection.Flags, part selection.Part, diff *templates.Diff, exitCode bool) error {
	switch {
	case diff.Compared == 0:
		scope.SayNone("recommendations", []selection.Part{part}, "%s says why.", ui.Attune("status"))
	case len(diff.Workloads) == 0:
		scope.SayNone("differences", []selection.Part{part}, "Compared %s.", text.Plural(diff.Compared, "template"))
	case exitCode:
		return session.ErrFinding
	}
	return nil
}

func printManifests(s *session.Session, diff *templates.Diff, cluster *session.Cluster) error {
	for i, template := range diff.Templates {
		manifest, err := template.Manifest(diff.Workloads[i])
		if template.Whole() && cluster.Client == nil {
			err = errors.New("it needs whole containers, and a saved cluster lacks their environment")
		}
		if err != nil {
			s.Warn(fmt.Sprintf("no manifest for %s: %v", template, err))
			continue
		}
		encoded, err := cmdline.Encode(cmdline.FormatYAML, manifest)
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(s.Out, "---\n%s", encoded); err != nil {
			return err
		}
	}
	return nil
}

func printDiff(p *ui.Printer, workloads []explain.WorkloadDiff) {
	for _, w := range workloads {
		p.Gap()
		p.Line(ui.Bold.F("--- %s/%s (template)", w.Namespace, w.Object))
		p.Line(ui.Bold.F("+++ %s/%s (suggested by policy %s)", w.Namespace, w.Object, w.Policy))
		for _, c := range w.Containers {
			kind := "container"
			if c.Sidecar {
				kind = "sidecar"
			}
			printHunk(p, kind+" "+c.Name, c.SizeDiff)
		}
		if w.Pod != nil {
			printHunk(p, "pod", *w.Pod)
		}
	}
}

func printHunk(p *ui.Printer, title string, diff explain.SizeDiff) {
	if diff.From == diff.To {
		return
	}
	p.Line(ui.Accent.F("@@ %s @@", title))
	p.Line(ui.Plain.Of(" resources:"))
	printAmounts(p, edit.Request, diff)
	printAmounts(p, edit.Limit, diff)
}

func printAmounts(p *ui.Printer, field edit.Field, diff explain.SizeDiff) {
	line := func(style ui.Style, sign string, depth int, content string) {
		p.Line(style.Of(sign + strings.Repeat("  ", depth) + content))
	}
	switch {
	case field.Of(diff.From, size.CPU)+field.Of(diff.From, size.Memory) > 0:
		line(ui.Plain, " ", 1, string(field)+":")
	case field.Of(diff.To, size.CPU)+field.Of(diff.To, size.Memory) > 0:
		line(ui.Good, "+", 1, string(field)+":")
	}
	for _, r := range size.Resources {
		from, to := field.Of(diff.From, r), field.Of(diff.To, r)
		value := func(amount int64) string { return fmt.Sprintf("%s: %s", r, size.Format(r, amount)) }
		if from == to && from != 0 {
			line(ui.Plain, " ", 2, value(from))
		}
		if from != to && from != 0 {
			line(ui.Bad, "-", 2, value(from))
		}
		if from != to {
			line(ui.Good, "+", 2, value(to))
		}
	}
}
