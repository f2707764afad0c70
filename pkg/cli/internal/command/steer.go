package command

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/report"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

// steering is what the commands that instruct the agent share.
type steering struct {
	scope  *scopeFlags
	dryRun *dryRunFlag
	all    bool
}

// steered is a policy, with those of its records that a command is about.
type steered struct {
	cluster *session.Cluster
	policy  *v1alpha1.AttunePolicy
	records []*v1alpha1.AttuneWorkload
	// whole is set if the policy was meant, and not some of its workloads.
	whole bool
}

// request is what a command wants of one policy, and the words for it. One with
// no lines is not sent.
type request struct {
	policyPatch

	lines []ui.Text
}

func (r *request) say(spans ...ui.Span) { r.lines = append(r.lines, spans) }

func addSteering(cmd *cobra.Command, s *session.Session, allUsage string) *steering {
	st := &steering{scope: addScope(cmd, s), dryRun: addDryRunFlag(cmd)}
	cmd.Flags().BoolVar(&st.all, "all", false, allUsage)
	return st
}

// find reads what the arguments name. Writing to everything takes --all.
func (st *steering) find(cmd *cobra.Command, args []string) ([]steered, error) {
	if len(args) == 0 && !st.all && st.scope.selector == "" {
		return nil, misuse(cmd, "%s needs a policy, a workload, -l or --all", cmd.Name())
	}
	part, err := st.scope.one(cmd.Context(), args)
	if err != nil {
		return nil, err
	}
	policies, err := report.PoliciesOf(cmd.Context(), part)
	if err != nil {
		return nil, part.Cluster.Explain(err)
	}
	var found []steered
	for i := range policies {
		target := steered{cluster: part.Cluster, policy: &policies[i], whole: !part.Narrowed}
		for j := range part.Records {
			if record := &part.Records[j]; record.Namespace == target.policy.Namespace && record.Spec.Policy == target.policy.Name {
				target.records = append(target.records, record)
			}
		}
		if target.whole || len(target.records) > 0 {
			found = append(found, target)
		}
	}
	if len(found) == 0 {
		return nil, session.Problemf("there is nothing to %s %s", cmd.Name(), st.scope.where([]report.Part{part}))
	}
	return found, nil
}

// send works out every request before it sends any, so that a refusal leaves
// nothing half done. It returns how many it sent.
func (st *steering) send(ctx context.Context, targets []steered, ask func(steered, *request) error) (int, error) {
	requests := make([]request, len(targets))
	for i, target := range targets {
		if err := ask(target, &requests[i]); err != nil {
			return 0, err
		}
	}
	p, sent := st.scope.session.Stdout(), 0
	for i, target := range targets {
		if len(requests[i].lines) == 0 {
			continue
		}
		if err := requests[i].send(ctx, target.cluster, target.policy, *st.dryRun); err != nil {
			return sent, err
		}
		sent++
		for _, line := range requests[i].lines {
			if st.scope.allNamespaces {
				line = slices.Insert(line, 0, ui.Plain.Of(target.policy.Namespace+": "))
			}
			st.dryRun.done(p, line...)
		}
	}
	if sent > 0 {
		st.warnIfSilent(ctx, targets[0].cluster, targets[0].policy.Namespace)
	}
	return sent, p.Err()
}

func (st *steering) warnIfSilent(ctx context.Context, cluster *session.Cluster, namespace string) {
	if agents, _ := report.Agents(ctx, cluster, namespace); len(agents) > 0 && !agents[0].Alive {
		st.scope.session.Stderr().Item(ui.Warn.Of("warning:"), silentAgent(agents[0], cluster.Now())...)
	}
}

func nameOf(record *v1alpha1.AttuneWorkload) ui.Span {
	return ui.Bold.Of(report.ShortName(record.Spec.Kind, record.Spec.Name))
}
