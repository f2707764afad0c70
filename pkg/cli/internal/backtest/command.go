// Package backtest is the backtest command.
package backtest

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/policyfile"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

const (
	defaultSince = 30 * 24 * time.Hour
	longestSince = 366 * 24 * time.Hour
)

type options struct {
	session       *session.Session
	policy        policyfile.Flags
	prometheusURL string

	since, usageFile, container string
	requests, limits            string
	comparisons                 []string
	containerNamed              bool
}

// New returns the command.
func New(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backtest" + selection.TargetUsage,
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
		Args: cmdline.AtMost(2), ValidArgsFunction: selection.CompleteTargets(s),
	}
	o, output, flags := &options{session: s, policy: policyfile.Flags{Session: s}}, cmdline.AddOutputFlag(cmd, cmdline.FormatHTML), cmd.Flags()
	flags.StringVar(&o.since, "since", "", "Replay this `duration` (default 30d, or all of a usage file)")
	flags.StringVar(&o.prometheusURL, "prometheus-url", "", "Query this `URL`, and not the policy's address")
	flags.StringArrayVar(&o.policy.Sets, "set", nil, "Replay the policy with `FIELD=VALUE`; may be repeated")
	flags.StringVarP(&o.policy.File, "filename", "f", "", "Replay the policy in this `file`, or - for standard input")
	flags.StringArrayVar(&o.comparisons, "compare", nil, "Add a run with `FIELD=VALUE,...` on top; may be repeated")
	flags.StringVar(&o.usageFile, "usage-file", "", "Read usage from this CSV `file`, gzipped or not, or - for standard input")
	flags.StringVar(&o.requests, "requests", "", "Start a usage file from these `amounts`, as in cpu=500m,memory=1Gi")
	flags.StringVar(&o.limits, "limits", "", "Give a usage file's container these `amounts` as limits")
	flags.StringVar(&o.container, "container", "app", "The `name` of a usage file's container, among its rows and in containerPolicies")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		o.containerNamed = flags.Changed("container")
		switch {
		case o.usageFile == "" && (o.requests != "" || o.limits != "" || o.containerNamed):
			return cmdline.Misuse(cmd, "--requests, --limits and --container describe a --usage-file")
		case o.usageFile != "" && (o.prometheusURL != "" || len(args) > 0 && o.policy.File == ""):
			return cmdline.Misuse(cmd, "--usage-file reads no cluster, so it takes no workload or --prometheus-url; give it a policy with -f")
		case o.usageFile == "-" && o.policy.File == "-":
			return cmdline.Misuse(cmd, "only one of --usage-file and -f can read standard input")
		}
		return o.run(cmd.Context(), args, output)
	}
	return cmd
}

func (o *options) run(ctx context.Context, args []string, output *cmdline.OutputFlag) error {
	target, err := selection.ParseTarget(args)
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
	v := view{result}
	if output.Format == cmdline.FormatHTML {
		return v.page().WriteHTML(o.session.Out)
	}
	return output.Print(o.session, result, v.render)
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

func (o *options) replayCluster(ctx context.Context, target selection.Target, since time.Duration) (*explain.Backtest, error) {
	cluster, err := o.session.Open(ctx)
	if err != nil {
		return nil, err
	}
	if cluster.Client == nil {
		return nil, session.Problemf("a saved cluster holds no history").Fixf("Run this against the cluster itself, or pass --usage-file.")
	}
	engine := preview.New(ctx, cluster, o.prometheusURL)
	var policy *v1alpha1.AttunePolicy
	if target.Kind != nil && o.policy.File == "" {
		policy, err = policyFor(ctx, engine, target)
	} else {
		policy, target, err = engine.Propose(ctx, &o.policy, "backtest", selection.Scope{Target: target})
	}
	if err != nil {
		return nil, err
	}
	variants, err := o.variants(policy)
	if err != nil {
		return nil, err
	}

	return backtestCluster(ctx, engine, variants, target, cmp.Or(since, defaultSince))
}

func (o *options) replayFile(ctx context.Context, target selection.Target, since time.Duration) (*explain.Backtest, error) {
	today, err := parseSize(o.requests, o.limits)
	if err != nil {
		return nil, err
	}
	file := &policyfile.File{Policy: plainPolicy(metav1.NamespaceDefault, v1alpha1.KindDeployment, "backtest")}
	if o.policy.File != "" {
		if file, err = o.policy.Read(cmp.Or(*o.session.Flags.Namespace, metav1.NamespaceDefault), target); err != nil {
			return nil, err
		}
	}
	variants, err := o.variants(file.Policy)
	if err != nil {
		return nil, err
	}
	content, name, err := o.session.OpenFile(o.usageFile)
	if err != nil {
		return nil, session.Problemf("%w", err).Fixf("Give --usage-file a CSV file with the columns timestamp, cpu_cores and memory_bytes.")
	}
	defer content.Close()
	return backtestFile(ctx, usageFile{Name: name, Content: content, Container: o.container, Named: o.containerNamed, Size: today, Since: since}, file, variants)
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
