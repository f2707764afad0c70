// Package diff is the diff command.
package diff

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/templates"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/cli/internal/whatif"
	"attune.io/attune/pkg/explain"
)

type options struct {
	session  *session.Session
	scope    *selection.Flags
	output   *cmdline.OutputFlag
	files    *templates.FileFlags
	edit     *whatif.Flags
	exitCode bool
}

// New returns the command.
func New(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff" + selection.TargetUsage,
		Short: "Compare pod templates with the suggested sizes",
		Long: `Compare each workload's pod template with the suggested size. That is the next
			size without the cap on one step, so one edit is enough. It passes the gates of a new
			pod. What they hold is listed first, with its reason and its worth.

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

			# What it would be with another setting
			kubectl attune diff --set memory.allowDecrease=true

			# Fail a pipeline when a template has drifted from its size
			kubectl attune diff -A --exit-code`,
	}
	o := &options{session: s, scope: selection.AddFlags(cmd, s), output: cmdline.AddOutputFlag(cmd), files: templates.AddFileFlags(cmd, s)}
	o.edit = whatif.AddFlags(cmd, s)
	cmd.Flags().BoolVar(&o.exitCode, "exit-code", false, "Exit with 1 if any template differs")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if o.edit.Wanted() && (o.files.Wanted() || o.output.Format == cmdline.FormatYAML) {
			return cmdline.Misuse(cmd, "--set and -f only preview; apply the edit before you take its sizes with --write or -o yaml")
		}
		return o.run(cmd.Context(), args)
	}
	return cmd
}

func (o *options) run(ctx context.Context, args []string) error {
	if err := o.files.Check(o.output); err != nil {
		return err
	}
	part, err := o.scope.One(ctx, args)
	if err != nil {
		return err
	}
	cluster, err := o.edit.Run(ctx, part)
	if err != nil {
		return err
	}
	warnings, err := unread(cluster.Engine, cluster.Subjects)
	if err != nil {
		return err
	}
	diff, err := o.deliver(ctx, cluster, warnings)
	if diff != nil {
		for _, warning := range diff.Warnings {
			o.session.Warn(warning)
		}
	}
	if err != nil {
		return err
	}
	switch parts := []selection.Part{part}; {
	case diff.Compared == 0:
		o.scope.SayNone("recommendations", parts, "%s says why.", ui.Attune("status"))
	case len(diff.Workloads)+len(diff.Held) == 0:
		o.scope.SayNone("differences", parts, "Compared %s.", text.Plural(diff.Compared, "template"))
	case o.exitCode && len(diff.Workloads) > 0:
		return session.ErrFinding
	}
	return nil
}

// unread warns of what this user could not read, and fails if that is every template.
func unread(engine *preview.Engine, subjects []proposal.Subject) (warnings []string, err error) {
	for _, s := range subjects {
		if !s.Workload.Known() {
			warnings = append(warnings, fmt.Sprintf("%s: its template cannot be read: %s", render.PlacedName(summary.SubjectOf(s.Record), true), s.Workload.Why()))
		}
	}
	if len(warnings) > 0 && len(warnings) == len(subjects) {
		return nil, session.Problemf("%s", warnings[0]).Fixf("diff needs to read the workloads. %s needs only their records.", ui.Attune("recommendations"))
	}
	if len(engine.Skipped) > 0 {
		warnings = append(warnings, "the agent's last judgement stands for what was not read: "+text.List(engine.Skipped, 4))
	}
	return warnings, nil
}

func (o *options) deliver(ctx context.Context, cluster *whatif.Outcome, warnings []string) (*templates.Diff, error) {
	engine, subjects, connection := cluster.Engine, cluster.Subjects, cluster.Engine.Cluster.Connection
	if cluster.Preview != nil {
		whatif.Ranked(cluster.Preview, subjects, func(s proposal.Subject) explain.Subject { return summary.SubjectOf(s.Record) })
	}
	if o.files.Wanted() {
		diff, err := o.files.Write(o.output, subjects, connection)
		if diff != nil {
			diff.Warnings = append(warnings, diff.Warnings...)
		}
		return diff, err
	}
	diff := templates.NewDiff(subjects, o.files.Force, connection)
	diff.Warnings, diff.Preview = append(warnings, diff.Warnings...), cluster.Preview
	if o.output.Format == cmdline.FormatYAML {
		defer diff.PrintHeld(o.session.Stderr())
		return diff, o.printManifests(ctx, engine, diff)
	}
	return diff, o.output.Print(o.session, diff.Diff, func(p *ui.Printer) { printDiff(p, diff, o.scope.AllNamespaces) })
}

func (o *options) printManifests(ctx context.Context, engine *preview.Engine, diff *templates.Diff) error {
	for i, s := range diff.Subjects {
		changes := diff.Workloads[i]
		template, err := templates.TemplateOf(ctx, engine.Gatherer.Reader, s.Workload.Value)
		if err == nil && template.Whole() && engine.Cluster.Client == nil {
			err = errors.New("it needs whole containers, and a saved cluster lacks their environment")
		}
		var manifest *unstructured.Unstructured
		if err == nil {
			manifest, err = template.Manifest(changes)
		}
		if err != nil {
			o.session.Warn(fmt.Sprintf("no manifest for %s: %v", changes.Object, err))
			continue
		}
		for _, autoscaler := range templates.HPAManifests(s.Advice.HPAs(), changes.HPATargets) {
			err = errors.Join(err, printDocument(o.session.Out, autoscaler))
		}
		if err := errors.Join(err, printDocument(o.session.Out, manifest)); err != nil {
			return err
		}
	}
	return nil
}

func printDocument[T any](out io.Writer, document T) error {
	encoded, err := cmdline.Encode(cmdline.FormatYAML, document)
	if err == nil {
		_, err = fmt.Fprintf(out, "---\n%s", encoded)
	}
	return err
}
