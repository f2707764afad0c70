package steer

import (
	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

func NewPause(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pause" + selection.TargetUsage,
		Short: "Stop a policy from making new changes",
		Long: `Set spec.paused on a policy. Pods keep their sizes, and a change that is under
			observation is still reverted if it does harm.

			If Git holds the policy with paused set to false, its next sync undoes this.`,
		Example: `
			# One policy
			kubectl attune pause checkout

			# Everything, during an incident
			kubectl attune pause --all -A`,
	}
	st := addSteering(cmd, s, "Every policy in the namespace, or with -A in the cluster")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		targets, err := st.find(cmd, args)
		if err != nil {
			return err
		}
		sent, err := st.send(cmd.Context(), targets, askPause)
		if err == nil && sent == 0 {
			s.Stderr().Wrap(ui.Plain.Of("Already paused."))
		}
		return err
	}
	return cmd
}

func askPause(target steered, r *request) error {
	policy := target.policy
	if others := int(policy.Status.Workloads.Discovered) - len(target.records); !target.whole && others > 0 {
		return session.Problemf("pausing is for a whole policy, and %q also sizes %s", policy.Name, text.Plural(others, "other workload")).
			Fixf("Annotate the workload with attune.io/skip=true, or pause them all:").
			Run("kubectl attune pause -n " + policy.Namespace + " " + policy.Name)
	}
	if !policy.Spec.Paused {
		r.Spec.Paused = new(true)
		r.say(ui.Plain.Of("Policy "), ui.Bold.Of(policy.Name), ui.Plain.Of(" is paused. Its pods keep their sizes."))
	}
	return nil
}
