package steer

import (
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

func NewResume(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume" + selection.TargetUsage,
		Short: "Lift a pause, an undo, or a stop after reverts",
		Long: `Let the agent size a workload again. This ends the hold of ` + "`undo`" + `, and makes the
			agent forget past reverts and fights with other writers.

			On a policy it does that for each workload. On a paused policy it clears spec.paused, and leaves
			the memory of reverts alone.`,
		Example: `
			# After an undo
			kubectl attune resume deploy/checkout

			# After pausing everything
			kubectl attune resume --all -A`,
	}
	st := addSteering(cmd, s, "Every policy in the namespace, or with -A in the cluster")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		targets, err := st.find(cmd, args)
		if err != nil {
			return err
		}
		sent, err := st.send(cmd.Context(), targets, func(target steered, r *request) error {
			askResume(s, target, r)
			return nil
		})
		if err == nil && sent == 0 {
			s.Stderr().Wrap(ui.Prose("Nothing was resumed. `kubectl attune explain` says what a workload waits for.")...)
		}
		return err
	}
	return cmd
}

func askResume(s *session.Session, target steered, r *request) {
	policy := target.policy
	// Naming a policy's only workload is how pause is asked for, too.
	whole := target.whole || int(policy.Status.Workloads.Discovered) <= len(target.records)
	if policy.Spec.Paused && whole {
		r.Spec.Paused = new(false)
		r.say(ui.Plain.Of("Policy "), ui.Bold.Of(policy.Name), ui.Plain.Of(" is no longer paused."))
	} else if policy.Spec.Paused {
		s.Warn("policy " + policy.Name + " stays paused; resume it by its own name")
	}
	now := target.cluster.Now().UTC().Format(time.RFC3339)
	for _, record := range target.records {
		if _, held := policy.Annotations[v1alpha1.AnnotationPrefixUndo+record.Name]; held {
			r.annotate(v1alpha1.AnnotationPrefixUndo+record.Name, nil)
			r.say(nameOf(record), ui.Plain.Of(" is no longer held at its undone size."))
		}
		// Lifting a pause is no reason to retry a size that did harm.
		if state := record.Status.State; r.Spec.Paused == nil && (len(state.Contests)+len(state.Rejections) > 0 || state.Eviction != nil) {
			r.annotate(v1alpha1.AnnotationPrefixResume+record.Name, &now)
			r.say(nameOf(record), ui.Plain.Of(" starts afresh: reverted sizes and edit wars are forgotten."))
		}
	}
}
