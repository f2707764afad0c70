package command

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/report"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

const (
	defaultSince = 30 * 24 * time.Hour
	longestSince = 366 * 24 * time.Hour
)

type backtestOptions struct {
	// explainOptions holds the flags that choose and edit a policy.
	explainOptions

	since, usageFile, container string
	requests, limits            string
	comparisons                 []string
}

func newBacktest(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backtest" + targetUsage,
		Short: "Show what a policy would have done in Auto",
		Long: `Replay past usage through the agent's own rules, step by step, as if the policy had been
			in Auto. Each decision sees only its past. The report sets what that would have reserved,
			cost and risked beside leaving the sizes as they are.

			Usage comes from the policy's metrics backend, or from a CSV file with the columns
			timestamp, cpu_cores and memory_bytes, which needs no cluster. Nothing is ever written.`,
		Example: `
			# The last 30 days of a workload, with or without a policy
			kubectl attune backtest deploy/checkout

			# Which estimator? A field of both cpu and memory sets both.
			kubectl attune backtest web --compare estimator=Adaptive --compare estimator=Adaptive,risk=Moderate

			# A policy that is not applied yet, as a page to share
			kubectl attune backtest -f policy.yaml --since 14d -o html > backtest.html

			# No cluster
			kubectl attune backtest --usage-file usage.csv --requests cpu=2,memory=4Gi --set cpu.percentile=99`,
		Args: atMost(2), ValidArgsFunction: completeTargets(s),
	}
	o, output, flags := &backtestOptions{explainOptions: explainOptions{session: s}}, addOutputFlag(cmd, formatHTML), cmd.Flags()
	flags.StringVar(&o.since, "since", "", "Replay this `duration` (default 30d, or all of a usage file)")
	flags.StringVar(&o.prometheusURL, "prometheus-url", "", "Query this `URL`, and not the policy's address")
	flags.StringArrayVar(&o.sets, "set", nil, "Replay the policy with `FIELD=VALUE`; may be repeated")
	flags.StringVarP(&o.file, "filename", "f", "", "Replay the policy in this `file`, or - for standard input")
	flags.StringArrayVar(&o.comparisons, "compare", nil, "Add a run with `FIELD=VALUE,...` on top; may be repeated")
	flags.StringVar(&o.usageFile, "usage-file", "", "Read usage from this CSV `file`, gzipped or not, or - for standard input")
	flags.StringVar(&o.requests, "requests", "", "Start a usage file from these `amounts`, as in cpu=500m,memory=1Gi")
	flags.StringVar(&o.limits, "limits", "", "Give a usage file's container these `amounts` as limits")
	flags.StringVar(&o.container, "container", "app", "The `name` of a usage file's container, for containerPolicies")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case o.usageFile == "" && (o.requests != "" || o.limits != "" || flags.Changed("container")):
			return misuse(cmd, "--requests, --limits and --container describe a --usage-file")
		case o.usageFile != "" && (o.prometheusURL != "" || len(args) > 0 && o.file == ""):
			return misuse(cmd, "--usage-file reads no cluster, so it takes no workload or --prometheus-url; give it a policy with -f")
		case o.usageFile == "-" && o.file == "-":
			return misuse(cmd, "only one of --usage-file and -f can read standard input")
		}
		return o.run(cmd.Context(), args, output)
	}
	return cmd
}

func (o *backtestOptions) run(ctx context.Context, args []string, output *outputFlag) error {
	target, err := report.ParseTarget(args)
	if err != nil {
		return err
	}
	since, err := parseReplayed(o.since)
	if err != nil {
		return err
	}
	replay := o.replayCluster
	if o.usageFile != "" {
		replay = o.replayFile
	}
	result, err := replay(ctx, target, since)
	if err != nil {
		return err
	}
	view := backtestView{result}
	if output.format == formatHTML {
		return view.page().WriteHTML(o.session.Out)
	}
	return output.print(o.session, result, view.render)
}

// parseReplayed returns 0 for no value.
func parseReplayed(flag string) (time.Duration, error) {
	if flag == "" {
		return 0, nil
	}
	since, err := v1alpha1.Duration(flag).Parse()
	if err != nil || since < time.Hour || since > longestSince {
		return 0, session.Problemf("--since %q is not a duration from 1h to 366d", flag).Fixf("Write it as in `--since 30d` or `--since 36h`.")
	}
	return since, nil
}

func (o *backtestOptions) variants(policy *v1alpha1.AttunePolicy) ([]report.Variant, error) {
	for _, assignment := range o.sets {
		if err := report.Set(policy, assignment); err != nil {
			return nil, err
		}
	}
	return report.Variants(policy, o.comparisons)
}

func (o *backtestOptions) replayCluster(ctx context.Context, target report.Target, since time.Duration) (*explain.Backtest, error) {
	cluster, err := o.session.Open(ctx)
	if err != nil {
		return nil, err
	}
	if cluster.Client == nil {
		return nil, session.Problemf("a saved cluster holds no history").Fixf("Run this against the cluster itself, or pass --usage-file.")
	}
	explainer := report.NewExplainer(ctx, cluster, o.prometheusURL)
	policy, only, err := o.policyIn(ctx, cluster, explainer, target)
	if err != nil {
		return nil, err
	}
	variants, err := o.variants(policy)
	if err != nil {
		return nil, err
	}
	if since == 0 {
		since = defaultSince
	}
	return explainer.Backtest(ctx, variants, only, since)
}

// policyIn gives a workload that has no policy one that sets nothing.
func (o *backtestOptions) policyIn(ctx context.Context, cluster *session.Cluster, explainer *report.Explainer, target report.Target,
) (policy *v1alpha1.AttunePolicy, only report.Target, err error) {
	switch {
	case o.file != "":
		policy, err = o.readPolicy(cluster, target)
		return policy, target, err
	case target.Kind != nil:
		policy, err = explainer.PolicyFor(ctx, target)
		return policy, target, err
	}
	selection, err := o.selection(ctx, cluster, "backtest", target)
	if err != nil {
		return nil, target, err
	}
	policy, err = explainer.PolicyOf(ctx, selection)
	return policy, selection.Workload(), err
}

func (o *backtestOptions) replayFile(ctx context.Context, target report.Target, since time.Duration) (*explain.Backtest, error) {
	today, err := parseSize(o.requests, o.limits)
	if err != nil {
		return nil, err
	}
	policy := report.PlainPolicy("default", v1alpha1.KindDeployment, "backtest")
	if o.file != "" {
		if policy, err = o.readPolicy(&session.Cluster{Namespace: policy.Namespace}, target); err != nil {
			return nil, err
		}
	}
	variants, err := o.variants(policy)
	if err != nil {
		return nil, err
	}
	file := report.UsageFile{Name: "standard input", Content: o.session.In, Container: o.container, Size: today, Since: since}
	if o.usageFile != "-" {
		opened, err := os.Open(o.usageFile)
		if err != nil {
			return nil, session.Problemf("%w", err).Fixf("Give --usage-file a CSV file with the columns timestamp, cpu_cores and memory_bytes.")
		}
		defer opened.Close()
		file.Name, file.Content = o.usageFile, opened
	}
	return report.BacktestFile(ctx, file, variants)
}

// parseSize reads amounts as `kubectl set resources` takes them.
func parseSize(requestsFlag, limitsFlag string) (v1alpha1.Size, error) {
	var s v1alpha1.Size
	requests, err := parseAmounts("--requests", requestsFlag)
	if err != nil {
		return s, err
	}
	limits, err := parseAmounts("--limits", limitsFlag)
	if err != nil || len(requests)+len(limits) == 0 {
		return s, err
	}
	for _, r := range size.Resources {
		request, limit := requests[r], limits[r]
		if request == 0 || limit > 0 && request > limit {
			return s, session.Problemf("--requests needs an amount of %s, and no more than its limit", r).
				Fixf("Write them as in `--requests cpu=500m,memory=1Gi --limits memory=2Gi`.")
		}
		s = s.With(r, request, limit)
	}
	return s, nil
}

func parseAmounts(flag, list string) (map[size.Resource]int64, error) {
	amounts := map[size.Resource]int64{}
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		name, value, _ := strings.Cut(item, "=")
		r := size.Resource(strings.ToLower(strings.TrimSpace(name)))
		quantity, err := v1alpha1.Quantity(value).Parse()
		if err != nil || r != size.CPU && r != size.Memory || size.FromQuantity(r, quantity) < size.Unit(r) {
			return nil, session.Problemf("%s: %q is not an amount of cpu or memory", flag, item).Fixf("Write it as in `%s cpu=500m,memory=1Gi`.", flag)
		}
		amounts[r] = size.FromQuantity(r, quantity)
	}
	return amounts, nil
}
