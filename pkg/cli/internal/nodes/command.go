// Package nodes is the nodes command.
package nodes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/nodeprice"
	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/manifest"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/survey"
	"attune.io/attune/pkg/cli/internal/ui"
)

type options struct {
	session        *session.Session
	scope          *selection.Flags
	source         *survey.Flags
	output         *cmdline.OutputFlag
	prices         string
	maxUtilization utilization
}

// New returns the command.
func New(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "nodes",
		Short: "Say which nodes could go, and what that takes off the bill",
		Long: `Pack the pods at their suggested sizes onto the present nodes. It says which nodes could go,
			which could go today, what keeps each of the others, and which resizes to make first. It needs
			no agent and no CRDs, and changes nothing in the cluster.

			Every pod counts. With -n or -l, only those workloads get new sizes.`,
		Example: `
			# At the sizes that scan suggests
			kubectl attune nodes

			# With memory lowered too, more headroom and your own prices
			kubectl attune nodes --set memory.allowDecrease=true --max-utilization 75 --prices prices.csv

			# A report with each pool before and after
			kubectl attune nodes -o html > nodes.html`,
	}
	o, flags := &options{session: s, source: survey.AddFlags(cmd, s), scope: selection.AddFlags(cmd, s)}, cmd.Flags()
	cmd.Args, cmd.ValidArgsFunction = cmdline.AtMost(0), cobra.NoFileCompletions
	o.output, o.maxUtilization = cmdline.AddOutputFlag(cmd, cmdline.FormatWide, cmdline.FormatMarkdown, cmdline.FormatHTML), utilization(85*size.Percent)
	flags.StringVarP(&o.source.Policy.File, "filename", "f", "", "Size with the settings of the policy in this `file`, or - for standard input")
	flags.StringVar(&o.prices, "prices", "", "Take the nodes' prices from this CSV, YAML or JSON `file`, or - for standard input")
	flags.Var(&o.maxUtilization, "max-utilization", "Fill no node or pool beyond this `percent` of its CPU or memory")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if o.prices == "-" && o.source.Policy.File == "-" {
			return cmdline.Misuse(cmd, "-f and --prices cannot both read standard input")
		}
		return o.run(cmd.Context())
	}
	return cmd
}

// utilization is --max-utilization.
type utilization size.Ratio

func (u *utilization) String() string { return (size.Ratio(*u) * 100).String() }
func (u *utilization) Type() string   { return "percent" }

// Set also takes a fraction, as the Cluster Autoscaler's threshold is: nobody means to fill nodes to 1%.
func (u *utilization) Set(value string) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(value), "%")
	ratio, err := size.ParseRatio(number)
	if percent || ratio > size.One {
		ratio /= 100
	}
	if err != nil || ratio < 10*size.Percent || ratio > size.One {
		return errors.New("give a percentage from 10 to 100, such as 85")
	}
	*u = utilization(ratio)
	return nil
}

func (o *options) readPrices() (settings.NodePrices, error) {
	if o.prices == "" {
		return nil, nil
	}
	file, name, err := o.session.OpenFile(o.prices)
	if err != nil {
		return nil, session.Problemf("%w", err).Fixf("Give --prices a file with an instanceType and a perHour for each type of node.")
	}
	defer file.Close()
	var content bytes.Buffer
	prices, err := nodeprice.Read(io.TeeReader(file, &content))
	if err != nil {
		return nil, session.Problemf("cannot read the prices in %s: %w", name, err).Fixf("%s", manifest.Hint(content.Bytes()))
	}
	return prices, nil
}

func (o *options) open(ctx context.Context) (*reading, error) {
	scope, err := o.scope.Scope(nil)
	if err != nil {
		return nil, err
	}
	// Nodes are in no namespace, so the context's does not narrow the report.
	scope.AllNamespaces = scope.AllNamespaces || *o.session.Flags.Namespace == ""
	template, err := o.source.Template()
	if err != nil {
		return nil, err
	}
	file, err := o.readPrices()
	if err = cmp.Or(err, template.Check()); err != nil {
		return nil, err
	}
	cluster, err := o.session.Open(ctx)
	if err != nil {
		return nil, err
	}
	r := &reading{Survey: survey.New(preview.New(ctx, cluster, o.source.PrometheusURL), scope, template)}
	if r.book, err = r.PriceBook(ctx); err != nil {
		return nil, err
	}
	r.book.File = file
	return r, nil
}

func (o *options) run(ctx context.Context) error {
	r, err := o.open(ctx)
	if err != nil {
		return err
	}
	s, bar := o.session, o.session.Stderr().Progress()
	bar.Say("Listing nodes and pods")
	err = r.read(ctx, func(done, total int) { bar.Set("Reading usage", done, total) })
	if bar.Done(); err != nil {
		return err
	}
	plan := packing.Make(r.cluster, size.Ratio(o.maxUtilization))
	v := &view{Nodes: r.report(&plan, size.Ratio(o.maxUtilization)), units: r.book.Units, connection: r.Cluster.Connection}
	if !r.Whole() || r.Namespace() != "" {
		v.narrowed = r.Where()
	}
	switch o.output.Format {
	case cmdline.FormatHTML:
		err = v.page(r.Cluster.Context).WriteHTML(s.Out)
	case cmdline.FormatMarkdown:
		err = v.page(r.Cluster.Context).WriteMarkdown(s.Out)
	default:
		err = o.output.Print(s, v.Nodes, func(p *ui.Printer) { v.render(p, o.output.Wide()) })
	}
	if len(v.Skipped) > 0 {
		s.Warn("skipped: " + text.List(v.Skipped, 4))
	}
	return cmp.Or(r.failure, err)
}
