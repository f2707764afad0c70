package steer

import (
	"slices"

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
	cmd.RunE = addSteering(cmd, s, "Every open canary in the namespace, or with -A in the cluster").run(askPromote, noCanary)
	return cmd
}

func noCanary(t *steered) error {
	problem := session.Problemf("no canary is waiting for promotion")
	meant := slices.DeleteFunc(slices.Clone(t.policies), func(p *policyEdit) bool { return !p.whole && p.chosen == 0 })
	if len(meant) == 1 && meant[0].Status.Type != "" && meant[0].Status.Type != v1alpha1.UpdateCanary {
		return problem.Fixf("Policy %q has the type %s, and only Canary has canaries.", meant[0].Name, meant[0].Status.Type)
	}
	return problem.Fixf("To see what the agent is doing:").Run(t.command("status"))
}

func askPromote(t *steered) {
	for _, w := range t.workloads {
		var promoted []v1alpha1.Promotion
		for _, record := range w.records {
			open := record.Status.State.Open
			if open == nil || open.Canary == nil || open.Canary.Promoted {
				continue
			}
			promoted = append(promoted, v1alpha1.Promotion{Record: record.UID, Change: open.ID})
			w.spec.Promote = promoted
			w.lines = append(w.lines, line{w.asked(), slices.Concat(
				ui.Text{ui.Plain.F("Change %d of ", open.ID), ui.Bold.Of(w.name()), ui.Plain.Of(" is promoted: ")},
				render.Joined(render.Moves(open.From, open.To)),
				ui.Text{ui.Plain.F(". %d of %s passed observation.", open.Passed, text.Plural(len(open.Canary.Pods), "canary pod"))})})
		}
	}
}
