// Package explain is the explain command.
package explain

import (
	"context"

	"github.com/spf13/cobra"

	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/whatif"
	"attune.io/attune/pkg/explain"
)

type options struct {
	session             *session.Session
	allNamespaces, live bool
	edit                *whatif.Flags
	change              string
	past, short         bool
}

// New returns the command.
func New(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain" + selection.TargetUsage,
		Short: "Say what happened, what comes next and why, and prove the numbers",
		Long: `Say what last happened and why, what the agent will do next and when, and everything
			that holds it. Then show the data, each step from usage to a request, and where each setting came from.

			The numbers are computed again from the stored receipt, with the agent's own code. That
			needs neither the agent nor Prometheus. If they differ, the exit code is 1.

			A policy with several workloads gets a summary. Nothing is ever written.`,
		Example: `
			# Why does this workload have this size?
			kubectl attune explain deploy/checkout

			# Why did it change, or why has it not?
			kubectl attune explain deploy/checkout --short

			# One node pool of a DaemonSet
			kubectl attune explain ds/fluent-bit@data

			# Query Prometheus again, compare, and draw the usage
			kubectl attune explain deploy/checkout --live

			# What if?
			kubectl attune explain web --set cpu.overhead=50 --set memory.percentile=95
			kubectl attune explain web --set 'containerPolicies[app].cpu.minAllowed=1'
			kubectl attune explain -f policy.yaml
			kubectl attune explain -A -f defaults.yaml

			# The numbers behind change 7 of the history
			kubectl attune explain deploy/checkout --change 7`,
		Args: cmdline.AtMost(2), ValidArgsFunction: selection.CompleteTargets(s),
	}
	o, output, flags := &options{session: s, edit: whatif.AddFlags(cmd, s)}, cmdline.AddOutputFlag(cmd, cmdline.FormatWide), cmd.Flags()
	cmdline.AddAllNamespacesFlag(cmd, &o.allNamespaces)
	flags.BoolVar(&o.live, "live", false, "Query the metrics backend again, compare, and draw the usage")
	flags.StringVar(&o.change, "change", "", "Give the cause of the history's row with this `ID`, and replay its receipt")
	flags.BoolVar(&o.short, "short", false, "Only the answer, in at most 24 lines")
	cmdline.RefuseTogether(cmd, "short", "live", "--short leaves out the usage that --live draws")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if o.past = flags.Changed("change"); o.past && (o.live || o.edit.Wanted()) {
			return cmdline.Misuse(cmd, "--change replays the past, so it takes no --live, --set or -f")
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
	cluster, err := o.session.Open(ctx)
	if err != nil {
		return err
	}
	if o.live && cluster.Client == nil {
		return session.Problemf("--live needs the cluster itself, and not a saved one")
	}
	o.allNamespaces = o.allNamespaces || selection.Spans(ctx, o.session, cluster, target)
	if broad, err := o.broad(ctx, cluster, target); err != nil {
		return err
	} else if broad {
		return o.previewAll(ctx, args, output)
	}
	e := &explainer{Engine: preview.New(ctx, cluster, o.edit.PrometheusURL), today: preview.New(ctx, cluster, "")}
	e.report.Workloads = []explain.Workload{}
	result, err := o.explain(ctx, e, selection.Scope{Target: target, AllNamespaces: o.allNamespaces, ByPool: true})
	if err != nil {
		return err
	}
	v := &view{Report: result, today: e.totalToday, now: e.Now, wide: output.Wide(), short: o.short, past: o.past, agentDown: e.heartbeats.Notices}
	if err := output.Print(o.session, result, v.render); err != nil {
		return err
	}
	if !result.Reproduced && e.failure == nil {
		return session.ErrFinding
	}
	return e.failure
}

func (o *options) explain(ctx context.Context, e *explainer, scope selection.Scope) (*explain.Report, error) {
	if o.edit.Wanted() {
		policy, only, err := e.Propose(ctx, &o.edit.Flags, "explain", scope)
		if err == nil {
			err = o.edit.Apply(policy)
		}
		if err != nil {
			return nil, err
		}
		// Any edit of the spec does this.
		policy.Generation++
		return e.WhatIf(ctx, policy, only, o.live)
	}
	selected, err := selection.One(ctx, e.Cluster, "explain", scope)
	switch {
	case err != nil:
		return nil, err
	case o.past:
		return e.Change(ctx, selected, o.change)
	}
	return e.Explain(ctx, selected, o.live), nil
}
