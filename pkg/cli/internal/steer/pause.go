package steer

import (
	"github.com/spf13/cobra"

	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

// NewPause returns the pause command.
func NewPause(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pause" + selection.TargetUsage,
		Short: "Stop new changes to a workload, or by a policy",
		Long: `Pause one workload, whichever policy sizes it, or set spec.paused on a policy. Pods
			keep their sizes. Reverts and undos still run. It works with the agent down.

			If Git holds the policy with paused set to false, its next sync undoes a policy's pause.
			For an incident, see ` + "`freeze`" + `.`,
		Example: `
			# One workload
			kubectl attune pause deploy/checkout

			# All in a namespace, also those that a cluster policy sizes
			kubectl attune pause --all -n shop`,
	}
	st := addSteering(cmd, s, "Every policy and workload in the namespace, or with -A every policy in the cluster")
	cmd.RunE = st.run(askPause, func(*steered) error {
		s.Stderr().Wrapf("Already paused.")
		return nil
	})
	return cmd
}

func askPause(t *steered) {
	for _, p := range t.policies {
		if (p.whole || p.chosen > 0 && p.standsFor()) && !p.Spec.Paused {
			p.patch.Spec.Paused = new(true)
			p.say(ui.Plain.Of(" is paused. Its pods keep their sizes."))
		}
	}
	for _, w := range t.workloads {
		// A workload that was named stays paused under any later policy.
		if w.spec.Paused || w.policy != nil && w.policy.whole || !t.Narrowed && w.records[0].Orphaned() {
			continue
		}
		if w.spec.Paused = true; w.policy == nil || w.policy.patch.Spec.Paused == nil {
			w.say(ui.Plain.Of(" is paused. Its pods keep their sizes."))
		}
	}
}
