// Package steer holds the commands that instruct the agent through a policy.
package steer

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
)

// steering is what the commands that instruct the agent share.
type steering struct {
	scope  *selection.Flags
	dryRun *cmdline.DryRunFlag
	all    bool
}

// steered is a policy, with those of its records that a command is about.
type steered struct {
	session *session.Session
	cluster *session.Cluster
	policy  *v1alpha1.AttunePolicy
	records []*v1alpha1.AttuneWorkload
	// whole is set if the policy was meant, and not some of its workloads.
	whole bool
	// all is set if --all was given.
	all bool
}

// request is what a command wants of one policy, and the words for it. One with
// no lines is not sent.
type request struct {
	policyPatch

	lines []ui.Text
}

func (r *request) say(spans ...ui.Span) { r.lines = append(r.lines, spans) }

// addSteering makes a command that asks something of each policy that its arguments
// name. If there was nothing to ask, the command ends with none.
func addSteering(cmd *cobra.Command, s *session.Session, allUsage string, ask func(steered, *request) error, none func([]steered) error) *cobra.Command {
	st := &steering{scope: selection.AddFlags(cmd, s), dryRun: cmdline.AddDryRunFlag(cmd)}
	cmd.Flags().BoolVar(&st.all, "all", false, allUsage)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		targets, err := st.find(cmd, args)
		if err != nil {
			return err
		}
		if sent, err := st.send(cmd.Context(), targets, ask); err != nil || sent > 0 {
			return err
		}
		return none(targets)
	}
	return cmd
}

// find reads what the arguments name. Writing to everything takes --all.
func (st *steering) find(cmd *cobra.Command, args []string) ([]steered, error) {
	if len(args) == 0 && !st.all && st.scope.Selector == "" {
		return nil, cmdline.Misuse(cmd, "%s needs a policy, a workload, -l or --all", cmd.Name())
	}
	part, err := st.scope.One(cmd.Context(), args)
	if err != nil {
		return nil, err
	}
	policies, err := selection.PoliciesOf(cmd.Context(), part)
	if err != nil {
		return nil, part.Cluster.Explain(err)
	}
	var found []steered
	for i := range policies {
		target := steered{session: st.scope.Session, cluster: part.Cluster, policy: &policies[i], whole: !part.Narrowed, all: st.all}
		for j := range part.Records {
			if record := &part.Records[j]; record.Namespace == target.policy.Namespace && record.Spec.Policy == target.policy.Name {
				target.records = append(target.records, record)
			}
		}
		if target.whole || len(target.records) > 0 {
			found = append(found, target)
		}
	}
	if len(found) == 0 && len(part.Records) == 1 && part.Records[0].Orphaned() {
		spec := part.Records[0].Spec
		return nil, session.Problemf("no policy has %s, and %s is a request to a policy", summary.ShortName(spec.Kind, spec.Name), cmd.Name()).
			Fixf("Apply a policy that selects it, of any type. That takes over its history.")
	}
	if len(found) == 0 {
		return nil, session.Problemf("there is nothing to %s %s", cmd.Name(), st.scope.Where([]selection.Part{part}))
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
	p, sent := st.scope.Session.Stdout(), 0
	for i, target := range targets {
		if len(requests[i].lines) == 0 {
			continue
		}
		if err := requests[i].send(ctx, target.cluster, target.policy, st.dryRun); err != nil {
			return sent, err
		}
		sent++
		for _, line := range requests[i].lines {
			if st.scope.AllNamespaces {
				line = slices.Insert(line, 0, ui.Plain.Of(target.policy.Namespace+": "))
			}
			st.dryRun.Done(p, line...)
		}
	}
	return sent, p.Err()
}

func nameOf(record *v1alpha1.AttuneWorkload) ui.Span {
	return ui.Bold.Of(summary.ShortName(record.Spec.Kind, record.Spec.Name))
}

// policyPatch is a JSON merge patch of a policy. A nil annotation is removed.
type policyPatch struct {
	Metadata struct {
		Annotations map[string]*string `json:"annotations,omitempty"`
	} `json:"metadata,omitzero"`
	Spec struct {
		Paused *bool `json:"paused,omitempty"`
	} `json:"spec,omitzero"`
}

func (p *policyPatch) annotate(key string, value *string) {
	if p.Metadata.Annotations == nil {
		p.Metadata.Annotations = map[string]*string{}
	}
	p.Metadata.Annotations[key] = value
}

// send is the plugin's one way to steer the agent, which alone touches pods. A
// person therefore needs no more than the right to patch the policy.
func (p *policyPatch) send(ctx context.Context, cluster *session.Cluster, policy *v1alpha1.AttunePolicy, dryRun *cmdline.DryRunFlag) error {
	body, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return cluster.Explain(dryRun.Send(cluster, func(c client.Client) error {
		return c.Patch(ctx, policy.DeepCopy(), client.RawPatch(types.MergePatchType, body))
	}))
}
