// Package check is the check command.
package check

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/review"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/survey"
	"attune.io/attune/pkg/explain"
)

type options struct {
	session *session.Session
	source  *survey.Flags
	output  *cmdline.OutputFlag
	failOn  *cmdline.ChoiceFlag
	paths   []string
}

// failing holds the severities that fail each value of --fail-on.
var failing = map[string][]string{
	"error":   {review.Error.String()},
	"warning": {review.Error.String(), review.Warning.String()},
}

// New returns the command.
func New(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check -f PATH",
		Short: "Review the sizes in manifests against real usage",
		Long: `Say what last week's usage would have done under the sizes in the files, before they are
			applied. Also show the change in monthly cost, a moved HPA scaling point, a changed QoS
			class, and a quota or LimitRange that would refuse the pods.

			It needs no agent and no CRDs, and changes nothing. It exits with 1 if a finding is as
			grave as --fail-on.`,
		Example: `
			# A file, a directory or a kustomization
			kubectl attune check -f deploy/web.yaml
			kubectl attune check -f overlays/prod

			# A chart
			helm template shop charts/shop | kubectl attune check -n shop -f -

			# In a pull request: annotate its lines, and fail only on errors
			kubectl attune check -f deploy -o github --fail-on error`,
		Args: cmdline.AtMost(0),
	}
	o, flags := &options{session: s, source: survey.AddFlags(cmd, s)}, cmd.Flags()
	o.output = cmdline.AddOutputFlag(cmd, cmdline.FormatMarkdown, cmdline.FormatGitHub, cmdline.FormatSARIF)
	o.failOn = cmdline.AddChoiceFlag(cmd, "fail-on", "warning", "Exit with 1 on a finding this grave", "error", "warning", "never")
	flags.StringArrayVarP(&o.paths, "filename", "f", nil, "Check this `path`: a file, a directory with all below it, a kustomization, or - for standard input; may be repeated")
	flags.StringVar(&o.source.Policy.File, "policy", "", "Take the source and settings from the policy in this `file`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case len(o.paths) == 0:
			return cmdline.Misuse(cmd, "name the manifests with -f")
		case o.source.Policy.File == "-" && slices.Contains(o.paths, stdin):
			return cmdline.Misuse(cmd, "only one of --policy and -f can read standard input")
		}
		return o.run(cmd.Context())
	}
	return cmd
}

func (o *options) run(ctx context.Context) error {
	template, err := o.source.Template()
	if err != nil {
		return err
	}
	if err := template.Check(); err != nil {
		return err
	}
	files, err := readFiles(ctx, o.session, o.paths)
	if err != nil {
		return err
	}
	cluster, err := o.session.Open(ctx)
	if err != nil {
		return err
	}
	c := &checker{cluster: cluster, template: template, prometheusURL: o.source.PrometheusURL, files: files, bar: o.session.Stderr().Progress()}
	report, err := c.check(ctx)
	if c.bar.Done(); err != nil {
		return err
	}
	if err := o.print(report); err != nil {
		return err
	}
	if len(report.Skipped) > 0 {
		o.session.Warn("not checked: " + text.List(report.Skipped, 4))
	}
	if slices.ContainsFunc(report.Findings, func(f explain.Finding) bool { return slices.Contains(failing[o.failOn.Value], f.Severity) }) {
		return session.ErrFinding
	}
	return nil
}

func (o *options) print(report *explain.Check) error {
	v := view{report}
	switch o.output.Format {
	case cmdline.FormatMarkdown:
		return v.page().WriteMarkdown(o.session.Out)
	case cmdline.FormatGitHub:
		return v.writeAnnotations(o.session.Out, repositoryRoot())
	case cmdline.FormatSARIF:
		return v.writeSARIF(o.session.Out, repositoryRoot())
	default:
		return o.output.Print(o.session, report, v.render)
	}
}
