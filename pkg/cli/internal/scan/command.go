// Package scan is the scan command.
package scan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/grouping"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/survey"
	"attune.io/attune/pkg/cli/internal/templates"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

type options struct {
	session *session.Session
	scope   *selection.Flags
	output  *cmdline.OutputFlag
	files   *templates.FileFlags
	sortBy  *cmdline.ChoiceFlag
	by      *grouping.By
	source  *survey.Flags
	top     int
	emit    bool
}

// scanOrders are the values of --sort-by. A scan's own order is by name.
var scanOrders = map[string]func(a, b explain.ScannedWorkload) int{
	"waste": byWaste,
	"risk":  byRisk,
	"name":  func(_, _ explain.ScannedWorkload) int { return 0 },
}

// terminalTop keeps the worst workloads on the screen.
const terminalTop = 20

// New returns the command.
func New(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "scan [KIND/NAME]",
		Short: "Find waste and risk, with nothing installed",
		Long: `Recommend sizes for every workload, with no agent and no CRDs. The targets are those that a
			new policy would get, from the agent's own code. Nothing in the cluster is changed.

			It finds Prometheus and reaches it through the API server. Workloads are ranked by waste,
			which is the monthly cost of requests above their targets, and by risk: usage above the
			request or near the limit. A terminal shows the first 20 of each.`,
		Example: `
			# This namespace, or the cluster
			kubectl attune scan
			kubectl attune scan -A --sort-by risk

			# Totals by a label of the workloads, or else of their namespaces
			kubectl attune scan -A --by label:team

			# A report with charts, or a sheet
			kubectl attune scan -A -o html > report.html
			kubectl attune scan -A -o csv > sizes.csv

			# Other settings, and another way to the usage
			kubectl attune scan --set metricsSource.historyWindow=14d
			kubectl attune scan --prometheus-url localhost:9090
			kubectl attune scan -f datadog-policy.yaml

			# Act on it: policies for the ten largest, or sizes in a checkout
			kubectl attune scan --top 10 --emit-policies > policies.yaml
			kubectl attune scan --write overlays/prod --dry-run`,
	}
	o, flags := &options{session: s, source: survey.AddFlags(cmd, s), scope: selection.AddFlags(cmd, s), files: templates.AddFileFlags(cmd, s)}, cmd.Flags()
	cmd.ValidArgsFunction = selection.CompleteFromCluster(s, selection.SizableNames)
	o.output = cmdline.AddOutputFlag(cmd, cmdline.FormatWide, cmdline.FormatCSV, cmdline.FormatMarkdown, cmdline.FormatHTML)
	o.sortBy = cmdline.AddChoiceFlag(cmd, "sort-by", "waste", "Order, the worst first", "waste", "risk", "name")
	o.by = grouping.AddFlag(cmd, "", grouping.Namespace)
	flags.StringVarP(&o.source.Policy.File, "filename", "f", "", "Scan with the settings of the policy in this `file`, or - for standard input")
	flags.IntVar(&o.top, "top", 0, "Keep only the first `N` workloads, or all for 0")
	flags.BoolVar(&o.emit, "emit-policies", false, "Print a policy for each workload that has none")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := o.check(cmd); err != nil {
			return err
		}
		return o.run(cmd.Context(), args, flags.Changed("top"))
	}
	return cmd
}

func (o *options) check(cmd *cobra.Command) error {
	switch f := o.output.Format; {
	case o.top < 0:
		return cmdline.Misuse(cmd, "--top takes a number of workloads, or 0 for all")
	case o.files.Force && !o.files.Wanted():
		return cmdline.Misuse(cmd, "--force is for --write")
	case o.emit && o.files.Wanted():
		return cmdline.Misuse(cmd, "--emit-policies prints policies and --write edits manifests; choose one")
	case o.by.Field != "" && (o.emit || o.files.Wanted()):
		return cmdline.Misuse(cmd, "--by groups a report; leave it out with --write and --emit-policies")
	case o.emit && f != cmdline.FormatText && f != cmdline.FormatYAML:
		return cmdline.Misuse(cmd, "--emit-policies prints YAML, and not %s", f)
	case o.files.Wanted() && (f == cmdline.FormatCSV || f == cmdline.FormatMarkdown || f == cmdline.FormatHTML):
		return cmdline.Misuse(cmd, "--write has no %s output", f)
	}
	return o.files.Check(o.output)
}

func (o *options) template() (*survey.Template, error) {
	template, err := o.source.Template()
	if err != nil {
		return nil, err
	}
	if datadog := template.Policy.Spec.MetricsSource.Datadog; o.emit && datadog != nil && datadog.APIKeySecretRef.Name == "" {
		return nil, session.Problemf("the policies would have no Datadog keys: the agent does not have yours").
			Fixf("Name their Secret with --set metricsSource.datadog.apiKeySecretRef.name and .key.")
	}
	return template, template.Check()
}

func (o *options) run(ctx context.Context, args []string, topGiven bool) error {
	scope, err := o.scope.Scope(args)
	if err != nil {
		return err
	}
	template, err := o.template()
	if err != nil {
		return err
	}
	cluster, err := o.session.Open(ctx)
	if err != nil {
		return err
	}
	sc, bar := newScanner(survey.New(preview.New(ctx, cluster, o.source.PrometheusURL), scope, template)), o.session.Stderr().Progress()
	bar.Say("Listing workloads")
	result, err := sc.Scan(ctx, func(done, total int) { bar.Set("Reading usage", done, total) })
	if bar.Done(); err != nil {
		return err
	}
	if o.by.Field != "" {
		grouper := grouping.NewGrouper(o.by)
		sc.group(ctx, grouper)
		if warning := grouper.Warning(); warning != "" {
			o.session.Warn(warning)
		}
	}
	slices.SortStableFunc(result.Workloads, scanOrders[o.sortBy.Value])
	v := &view{Scan: result, all: result.Workloads, where: sc.Where(), top: o.top, by: o.by, namespaces: scope.AllNamespaces, connection: cluster.Connection}
	if !topGiven && o.output.Format == cmdline.FormatText && !o.emit && !o.files.Wanted() && o.session.Stdout().Width > 0 {
		v.top = terminalTop
	}
	result.Workloads = v.first(v.all)
	if len(v.all) == 0 {
		o.session.Stderr().Wrap(ui.Prose("No workloads " + v.where + ". Choose a namespace with -n, or all with -A.")...)
	}
	err = o.deliver(ctx, sc, v)
	if len(result.Skipped) > 0 {
		o.session.Warn("skipped: " + text.List(result.Skipped, 4))
	}
	return cmp.Or(sc.failure, err)
}

func (o *options) deliver(ctx context.Context, sc *scanner, v *view) error {
	s := o.session
	switch {
	case o.emit:
		return o.emitPolicies(ctx, sc, v)
	case o.files.Wanted():
		return o.writeFiles(sc, v)
	case o.output.Format == cmdline.FormatCSV && v.Groups != nil:
		return cmdline.WriteCSV(s.Out, v.groupSheet())
	case o.output.Format == cmdline.FormatCSV:
		return cmdline.WriteCSV(s.Out, v.sheet())
	case o.output.Format == cmdline.FormatMarkdown:
		return v.page(sc.Cluster.Context, &sc.spend, nil, nil).WriteMarkdown(s.Out)
	case o.output.Format == cmdline.FormatHTML:
		charted := v.charted()
		series, err := sc.Series(ctx, charted)
		if err != nil {
			s.Warn("some charts are missing: " + err.Error())
		}
		return v.page(sc.Cluster.Context, &sc.spend, charted, series).WriteHTML(s.Out)
	}
	return o.output.Print(s, v.Scan, func(p *ui.Printer) { v.render(p, o.output.Wide()) })
}

func (o *options) writeFiles(sc *scanner, v *view) error {
	diff, err := o.files.Write(o.output, sc.Subjects(v.Workloads), sc.Cluster.Connection)
	if diff == nil {
		return err
	}
	for _, warning := range diff.Warnings {
		o.session.Warn(warning)
	}
	p := o.session.Stderr()
	for _, caveat := range v.caveats(v.Workloads, false) {
		p.Item(ui.MarkWarn, caveat...)
	}
	if len(diff.Workloads)+len(diff.Held) == 0 {
		p.Wrap(ui.Plain.F("No template differs from its suggested size; compared %s.", text.Plural(diff.Compared, "template")))
	}
	p.Wrap(v.keptMemory()...)
	return err
}

func (o *options) emitPolicies(ctx context.Context, sc *scanner, v *view) error {
	var covered []string
	workloads := oneRowEach(v.Workloads)
	for i, policy := range sc.NewPolicies(ctx, workloads) {
		w := &workloads[i]
		if policy == nil {
			covered = append(covered, render.PlacedName(w.Subject, v.namespaces))
			continue
		}
		manifest, err := cmdline.Encode(cmdline.FormatYAML, policy)
		if err != nil {
			return err
		}
		comment := fmt.Sprintf("# %s wastes %s a month.\n", render.Name(w.Subject), text.Dollars(summary.Net(w.Waste)))
		if summary.Net(w.Waste) <= 0 {
			comment = ""
		}
		for _, risk := range w.Risks {
			comment += text.Clean(fmt.Sprintf("# Container %s: %s.", risk.Container, risk.Message)) + "\n"
		}
		if _, err := fmt.Fprintf(o.session.Out, "---\n%s%s", comment, manifest); err != nil {
			return err
		}
	}
	if len(covered) > 0 {
		o.session.Stderr().Wrap(ui.Plain.F("Left out, with a policy already: %s.", text.List(covered, 5)))
	}
	if o.source.PrometheusURL != "" && len(covered) < len(workloads) {
		o.session.Stderr().Wrap(ui.Prose("The policies do not hold --prometheus-url. If the agent cannot discover that server, add " +
			"`--set metricsSource.prometheus.address=URL` with its address inside the cluster.")...)
	}
	return nil
}
