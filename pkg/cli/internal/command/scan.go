package command

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/report"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

type scanOptions struct {
	session             *session.Session
	scope               *scopeFlags
	output              *outputFlag
	files               *fileFlags
	sortBy              *choiceFlag
	prometheusURL, file string
	sets                []string
	top                 int
	emit                bool
}

// scanOrders are the values of --sort-by. A scan's own order is by name.
var scanOrders = map[string]func(a, b explain.ScannedWorkload) int{
	"waste": report.ByWaste,
	"risk":  report.ByRisk,
	"name":  func(_, _ explain.ScannedWorkload) int { return 0 },
}

// terminalTop keeps the worst workloads on the screen.
const terminalTop = 20

func newScan(s *session.Session) *cobra.Command {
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
	o, flags := &scanOptions{session: s, scope: addScope(cmd, s), files: addFileFlags(cmd, s)}, cmd.Flags()
	cmd.ValidArgsFunction = completeFromCluster(s, workloadSpellings)
	o.output = addOutputFlag(cmd, formatWide, formatCSV, formatMarkdown, formatHTML)
	o.sortBy = addChoiceFlag(cmd, "sort-by", "waste", "Order, the worst first", "waste", "risk", "name")
	flags.StringVar(&o.prometheusURL, "prometheus-url", "", "Query this `URL`, and look for no other Prometheus")
	flags.StringArrayVar(&o.sets, "set", nil, "Scan with a policy's `FIELD=VALUE`, or with costPricing's; may be repeated")
	flags.StringVarP(&o.file, "filename", "f", "", "Scan with the settings of the policy in this `file`, or - for standard input")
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

func (o *scanOptions) check(cmd *cobra.Command) error {
	switch f := o.output.format; {
	case o.top < 0:
		return misuse(cmd, "--top takes a number of workloads, or 0 for all")
	case o.emit && o.files.wanted():
		return misuse(cmd, "--emit-policies prints policies and --write edits manifests; choose one")
	case o.emit && f != formatText && f != formatYAML:
		return misuse(cmd, "--emit-policies prints YAML, and not %s", f)
	case o.files.wanted() && (f == formatCSV || f == formatMarkdown || f == formatHTML):
		return misuse(cmd, "--write has no %s output", f)
	}
	return o.files.check(o.output)
}

func (o *scanOptions) template() (*report.ScanTemplate, error) {
	template := &report.ScanTemplate{}
	if o.file != "" {
		policy, _, err := readPolicyFile(o.session, o.file, "")
		if err != nil {
			return nil, err
		}
		template.Policy = *policy
	}
	for _, assignment := range o.sets {
		if err := template.Set(assignment); err != nil {
			return nil, err
		}
	}
	if datadog := template.Policy.Spec.MetricsSource.Datadog; o.emit && datadog != nil && datadog.APIKeySecretRef.Name == "" {
		return nil, session.Problemf("the policies would have no Datadog keys: the agent does not have yours").
			Fixf("Name their Secret with --set metricsSource.datadog.apiKeySecretRef.name and .key.")
	}
	return template, template.Check()
}

func (o *scanOptions) run(ctx context.Context, args []string, topGiven bool) error {
	scope, err := o.scope.scope(args)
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
	scanner, bar := report.NewScanner(cluster, scope, template, o.prometheusURL), o.session.Stderr().Progress()
	bar.Say("Listing workloads")
	result, err := scanner.Scan(ctx, func(done, total int) { bar.Set("Reading usage", done, total) })
	if bar.Done(); err != nil {
		return err
	}
	slices.SortStableFunc(result.Workloads, scanOrders[o.sortBy.value])
	view := &scanView{Scan: result, all: result.Workloads, where: scanner.Where(), top: o.top, namespaces: scope.AllNamespaces}
	if !topGiven && o.output.format == formatText && !o.emit && !o.files.wanted() && o.session.Stdout().Width > 0 {
		view.top = terminalTop
	}
	result.Workloads = view.first(view.all)
	if len(view.all) == 0 {
		o.session.Stderr().Wrap(prose("No workloads " + view.where + ". Choose a namespace with -n, or all with -A.")...)
	}
	err = o.deliver(ctx, cluster, scanner, view)
	if len(result.Skipped) > 0 {
		o.session.Warn("skipped: " + text.List(result.Skipped, 4))
	}
	return cmp.Or(scanner.Failure(), err)
}

func (o *scanOptions) deliver(ctx context.Context, cluster *session.Cluster, scanner *report.Scanner, view *scanView) error {
	s := o.session
	switch {
	case o.emit:
		return o.emitPolicies(ctx, scanner, view)
	case o.files.wanted():
		return o.writeFiles(ctx, cluster, scanner, view)
	case o.output.format == formatCSV:
		return writeCSV(s.Out, view.sheet())
	case o.output.format == formatMarkdown:
		return view.page(cluster.Context, nil, nil).WriteMarkdown(s.Out)
	case o.output.format == formatHTML:
		charted := view.charted()
		series, err := scanner.Series(ctx, charted)
		if err != nil {
			s.Warn("some charts are missing: " + err.Error())
		}
		return view.page(cluster.Context, charted, series).WriteHTML(s.Out)
	}
	return o.output.print(s, view.Scan, func(p *ui.Printer) { view.render(p, o.output.wide()) })
}

func (o *scanOptions) writeFiles(ctx context.Context, cluster *session.Cluster, scanner *report.Scanner, view *scanView) error {
	diff, err := report.NewDiff(ctx, cluster, scanner.Selection(view.Workloads))
	if err != nil {
		return err
	}
	err = o.files.write(o.output, diff.Workloads, scanner.HelmValues(diff.Workloads))
	for _, warning := range diff.Warnings {
		o.session.Warn(warning)
	}
	p := o.session.Stderr()
	for _, caveat := range view.caveats(view.Workloads, false) {
		p.Item(ui.MarkWarn, caveat...)
	}
	if len(diff.Workloads) == 0 {
		p.Wrap(ui.Plain.F("No template differs from its suggested size; compared %s.", text.Plural(diff.Compared, "template")))
	}
	if kept := view.keptMemory(); kept != nil {
		p.Wrap(kept...)
	}
	return err
}

func (o *scanOptions) emitPolicies(ctx context.Context, scanner *report.Scanner, view *scanView) error {
	var covered []string
	for i, policy := range scanner.NewPolicies(ctx, view.Workloads) {
		w := &view.Workloads[i]
		if policy == nil {
			covered = append(covered, view.name(w))
			continue
		}
		manifest, err := encode(formatYAML, policy)
		if err != nil {
			return err
		}
		comment := fmt.Sprintf("# %s wastes %s a month.\n", shortName(w.Subject), text.Dollars(report.Net(w.Waste)))
		if report.Net(w.Waste) <= 0 {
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
	if o.prometheusURL != "" && len(covered) < len(view.Workloads) {
		o.session.Stderr().Wrap(prose("The policies do not hold --prometheus-url. If the agent cannot discover that server, add " +
			"`--set metricsSource.prometheus.address=URL` with its address inside the cluster.")...)
	}
	return nil
}
