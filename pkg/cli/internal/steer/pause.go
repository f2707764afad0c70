package steer

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

// NewPause returns the pause command.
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
	return addSteering(cmd, s, "Every policy in the namespace, or with -A in the cluster", askPause, func([]steered) error {
		s.Stderr().Wrapf("Already paused.")
		return nil
	})
}

func askPause(target steered, r *request) error {
	policy := target.policy
	if others := int(policy.Status.Workloads.Discovered) - len(target.records); !target.whole && others > 0 {
		return session.Problemf("pausing is for a whole policy, and %q also sizes %s", policy.Name, text.Plural(others, "other workload")).
			Fixf("Annotate the workload with attune.io/skip=true, or pause them all:").
			Run(ui.Attune("pause", "-n", policy.Namespace, policy.Name))
	}
	if !policy.Spec.Paused {
		r.Spec.Paused = new(true)
		r.say(ui.Plain.Of("Policy "), ui.Bold.Of(policy.Name), ui.Plain.Of(" is paused. Its pods keep their sizes."))
	}
	return nil
}

// NewResume returns the resume command.
func NewResume(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume" + selection.TargetUsage,
		Short: "Lift a pause, an undo, or a stop after reverts",
		Long: `Let the agent size a workload again. This ends the hold of ` + "`undo`" + `, and makes the
			agent forget past reverts and fights with other writers.

			On a policy it does that for each workload. On a paused policy it clears spec.paused, and leaves
			the memory of reverts alone. A size at which a container came to harm stays ruled out,
			unless --retry-harmed is given.

			With --all it also ends the brake's stop of decreases: in the namespace, or with -A everywhere.`,
		Example: `
			# After an undo
			kubectl attune resume deploy/checkout

			# After pausing everything
			kubectl attune resume --all -A`,
	}
	retry := cmd.Flags().Bool("retry-harmed", false, "Also let the sizes be tried again at which a container was killed, evicted, throttled or starved")
	ask := func(target steered, r *request) error {
		err := askResume(target, r)
		if *retry {
			askRetryHarmed(target, r)
		}
		return err
	}
	return addSteering(cmd, s, "Every policy in the namespace, or with -A in the cluster", ask, func([]steered) error {
		s.Stderr().Wrapf("Nothing was resumed. %s says what a workload waits for.", ui.Attune("explain"))
		return nil
	})
}

func askRetryHarmed(target steered, r *request) {
	for _, record := range target.records {
		if slices.ContainsFunc(record.Status.State.HarmedSizes, func(h v1alpha1.HarmedSize) bool { return !h.Lifted }) {
			r.annotate(v1alpha1.AnnotationPrefixResume+record.Name, new(v1alpha1.ResumeHarmed+target.cluster.Now().UTC().Format(time.RFC3339)))
			r.say(nameOf(record), ui.Plain.Of(" may be lowered again to the sizes that harmed it."))
		}
	}
}

func askResume(target steered, r *request) error {
	policy := target.policy
	// As with pause, a policy's only workload stands for the policy.
	whole := target.whole || int(policy.Status.Workloads.Discovered) <= len(target.records)
	if policy.Spec.Paused && whole {
		r.Spec.Paused = new(false)
		r.say(ui.Plain.Of("Policy "), ui.Bold.Of(policy.Name), ui.Plain.Of(" is no longer paused."))
	} else if policy.Spec.Paused {
		target.session.Warn("policy " + policy.Name + " stays paused; resume it by its own name")
	}
	askResumeDecreases(target, r)
	now := target.cluster.Now().UTC().Format(time.RFC3339)
	for _, record := range target.records {
		state := &record.Status.State
		request, annotated := policy.Annotations[v1alpha1.AnnotationPrefixUndo+record.Name]
		if annotated {
			r.annotate(v1alpha1.AnnotationPrefixUndo+record.Name, nil)
		}
		if annotated || state.Undo != "" {
			r.say(nameOf(record), ui.Plain.Of(" is no longer held at its undone size."))
		}
		// A hold that began under another policy has no annotation here to remove.
		inherited := state.Undo != "" && state.Undo != request
		// Lifting a pause is no reason to retry a size that did harm.
		remembers := len(state.FieldConflicts)+len(state.Rejections) > 0 || state.Eviction != nil
		if inherited || remembers && r.Spec.Paused == nil {
			r.annotate(v1alpha1.AnnotationPrefixResume+record.Name, &now)
			if remembers {
				r.say(nameOf(record), ui.Plain.Of(" starts afresh: reverted sizes and edit wars are forgotten."))
			}
		}
	}
	return nil
}

// askResumeDecreases ends the brake's stop. The request carries a time from the records,
// so it depends on no clock of ours, and does not end a later stop.
func askResumeDecreases(target steered, r *request) {
	var end, upTo time.Time
	for _, record := range target.records {
		if stopEnd := record.Status.State.Brake.Stop.End(); stopEnd.After(end) {
			end, upTo = stopEnd, stopEnd.Add(-v1alpha1.StopDuration)
		}
	}
	if end.IsZero() {
		return
	}
	if !target.all || !target.whole {
		target.session.Warn("the brake still stops decreases in namespace " + target.policy.Namespace + "; resume --all ends that")
		return
	}
	// Harm since the stop began would start the next one at once.
	for _, record := range target.records {
		if at := record.Status.State.Brake.HarmedAt; at != nil && at.After(upTo) {
			upTo = at.Time
		}
	}
	r.annotate(v1alpha1.AnnotationResumeDecreases, new(upTo.UTC().Format(time.RFC3339)))
	r.say(ui.Plain.Of("Policy "), ui.Bold.Of(target.policy.Name), ui.Plain.Of(" may lower sizes again: the brake's stop has ended."))
}
