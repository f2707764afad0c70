package steer

import (
	"fmt"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

// NewPromote returns the promote command.
func NewPromote(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "promote" + selection.TargetUsage,
		Short: "Give a canary's size to the rest of the pods",
		Long: `Promote the canary change that is open now. The request names that change, so
			it never carries over to a later one. The other gates, and reverts, still apply.`,
		Example: `
			# See how the canary has fared, then promote it
			kubectl attune explain deploy/checkout
			kubectl attune promote deploy/checkout

			# Which canaries would a policy promote?
			kubectl attune promote web --dry-run`,
	}
	return addSteering(cmd, s, "Every open canary in the namespace, or with -A in the cluster", askPromote, noCanary)
}

func noCanary(targets []steered) error {
	policy := targets[0].policy
	problem := session.Problemf("no canary is waiting for promotion")
	if mode := policy.Status.Type; len(targets) == 1 && mode != "" && mode != v1alpha1.UpdateCanary {
		return problem.Fixf("Policy %q has the type %s, and only Canary has canaries.", policy.Name, mode)
	}
	return problem.Fixf("To see what the agent is doing:").Run(ui.Attune("status", "-n", policy.Namespace))
}

func askPromote(target steered, r *request) error {
	for _, record := range target.records {
		open := record.Status.State.Open
		if open == nil || open.Canary == nil || open.Canary.Promoted {
			continue
		}
		r.annotate(v1alpha1.AnnotationPrefixPromote+record.Name, new(fmt.Sprintf("%d@%s", open.ID, record.UID)))
		line := append(ui.Text{ui.Plain.F("Change %d of ", open.ID), nameOf(record), ui.Plain.Of(" is promoted: ")}, render.Joined(render.Moves(open.From, open.To))...)
		r.say(append(line, ui.Plain.F(". %d of %s passed observation.", open.Passed, text.Plural(len(open.Canary.Pods), "canary pod")))...)
	}
	return nil
}
