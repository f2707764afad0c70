package command

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/report"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

type explainOptions struct {
	session             *session.Session
	allNamespaces, live bool
	prometheusURL, file string
	sets                []string
	change              int64
	past                bool
}

func newExplain(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain" + targetUsage,
		Short: "Say what happens next and why, and prove the numbers",
		Long: `Say what the agent will do next and when, or everything that blocks it. Then show the
			data, each step from usage to a request, and where each setting came from.

			The numbers are computed again from the stored receipt, with the agent's own code. That
			needs neither the agent nor Prometheus. If they differ, the exit code is 1.

			A policy with several workloads gets a summary. Nothing is ever written.`,
		Example: `
			# Why does this workload have this size?
			kubectl attune explain deploy/checkout

			# Query Prometheus again, compare, and draw the usage
			kubectl attune explain deploy/checkout --live

			# What if?
			kubectl attune explain web --set cpu.overhead=50 --set memory.percentile=95
			kubectl attune explain web --set 'containerPolicies[app].cpu.minAllowed=1'
			kubectl attune explain -f policy.yaml

			# The numbers behind change 7 of the history
			kubectl attune explain deploy/checkout --change 7`,
		Args: atMost(2), ValidArgsFunction: completeTargets(s),
	}
	o, output, flags := &explainOptions{session: s}, addOutputFlag(cmd, formatWide), cmd.Flags()
	addAllNamespacesFlag(cmd, &o.allNamespaces)
	flags.BoolVar(&o.live, "live", false, "Query the metrics backend again, compare, and draw the usage")
	flags.StringVar(&o.prometheusURL, "prometheus-url", "", "Query this `URL`, and not the policy's address")
	flags.StringArrayVar(&o.sets, "set", nil, "Preview the policy with `FIELD=VALUE`; may be repeated")
	flags.StringVarP(&o.file, "filename", "f", "", "Preview the policy in this `file`, or - for standard input")
	flags.Int64Var(&o.change, "change", 0, "Replay the receipt behind the past change with this `ID`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if o.past = flags.Changed("change"); o.past && (o.live || o.previews()) {
			return misuse(cmd, "--change replays the past, so it takes no --live, --set or -f")
		}
		return o.run(cmd.Context(), args, output)
	}
	return cmd
}

func (o *explainOptions) previews() bool { return o.file != "" || len(o.sets) > 0 }

func (o *explainOptions) run(ctx context.Context, args []string, output *outputFlag) error {
	target, err := report.ParseTarget(args)
	if err != nil {
		return err
	}
	cluster, err := o.session.Open(ctx)
	if err != nil {
		return err
	}
	if o.live && cluster.Client == nil {
		return session.Problemf("--live needs the cluster itself, and not a saved one")
	}
	explainer := report.NewExplainer(ctx, cluster, o.prometheusURL)
	result, err := o.explain(ctx, cluster, explainer, target)
	if err != nil {
		return err
	}
	view := &explainView{Report: result, now: explainer.Now(), wide: output.wide()}
	if err := output.print(o.session, result, view.render); err != nil {
		return err
	}
	if !result.Reproduced && explainer.Failure() == nil {
		return session.ErrFinding
	}
	return explainer.Failure()
}

func (o *explainOptions) explain(ctx context.Context, cluster *session.Cluster, explainer *report.Explainer, target report.Target) (*explain.Report, error) {
	if o.file != "" {
		policy, err := o.readPolicy(cluster, target)
		if err != nil {
			return nil, err
		}
		return o.preview(ctx, explainer, policy, target)
	}
	selection, err := o.selection(ctx, cluster, "explain", target)
	switch {
	case err != nil:
		return nil, err
	case o.past:
		return explainer.Change(ctx, selection, o.change)
	case !o.previews():
		return explainer.Explain(ctx, selection, o.live), nil
	}
	policy, err := explainer.PolicyOf(ctx, selection)
	if err != nil {
		return nil, err
	}
	return o.preview(ctx, explainer, policy, selection.Workload())
}

// selection takes a namespace's only policy when nothing is named.
func (o *explainOptions) selection(ctx context.Context, cluster *session.Cluster, verb string, target report.Target) (report.Selection, error) {
	if target.Name == "" {
		policies, err := report.Policies(ctx, cluster.Reader, cluster.Namespace)
		if err != nil {
			return report.Selection{}, cluster.Explain(err)
		}
		problem := session.Problemf("%s needs a policy, or a workload such as deploy/NAME", verb)
		switch {
		case len(policies) == 0 || o.allNamespaces:
			return report.Selection{}, problem.Fixf("To list the policies:").Run("kubectl attune status -A")
		case len(policies) > 1:
			return report.Selection{}, problem.Fixf("Namespace %q has %s.", cluster.Namespace, text.List(policyNames(ctx, cluster, nil, ""), 8))
		}
		target.Name = policies[0].Name
	}
	return report.Select(ctx, cluster, report.Scope{Target: target, AllNamespaces: o.allNamespaces})
}

func (o *explainOptions) preview(ctx context.Context, explainer *report.Explainer, policy *v1alpha1.AttunePolicy, only report.Target) (*explain.Report, error) {
	for _, assignment := range o.sets {
		if err := report.Set(policy, assignment); err != nil {
			return nil, err
		}
	}
	// As any edit of the spec would.
	policy.Generation++
	return explainer.WhatIf(ctx, policy, only, o.live)
}

func (o *explainOptions) readPolicy(cluster *session.Cluster, target report.Target) (*v1alpha1.AttunePolicy, error) {
	name := target.Name
	if target.Kind != nil {
		name = ""
	}
	policy, file, err := readPolicyFile(o.session, o.file, name)
	if err != nil {
		return nil, err
	}
	if flag := *o.session.Flags.Namespace; policy.Namespace == "" {
		policy.Namespace = cluster.Namespace
	} else if flag != "" && flag != policy.Namespace {
		return nil, session.Problemf("the policy in %s is for namespace %q, and -n says %q", file, policy.Namespace, flag).Fixf("Drop -n.")
	}
	return policy, nil
}

// readPolicyFile reads what -f names. file is how a message calls it.
func readPolicyFile(s *session.Session, path, name string) (policy *v1alpha1.AttunePolicy, file string, err error) {
	manifest, file := s.In, "standard input"
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return nil, "", session.Problemf("%w", err).Fixf("Give -f a file that holds an AttunePolicy.")
		}
		defer opened.Close()
		manifest, file = opened, path
	}
	policy, err = report.ReadPolicy(manifest, file, name)
	return policy, file, err
}
