package command

import (
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/report"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

const (
	undoPrevious = "previous"
	undoTemplate = "template"
)

func newUndo(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo" + targetUsage,
		Short: "Put a workload back to an earlier size, and hold it there",
		Long: `Ask the agent to resize a workload's pods to the size before its last change, or
			to its template's. The size is held until ` + "`resume`" + `, and the change shows in ` + "`history`" + `.`,
		Example: `
			# Take back the last change
			kubectl attune undo deploy/checkout

			# What would going back to the templates do, for a whole policy?
			kubectl attune undo web --all --to template --dry-run`,
	}
	st := addSteering(cmd, s, "Every workload of the policy, or of the namespace")
	to := addChoiceFlag(cmd, "to", undoPrevious, "The size to go back to", undoPrevious, undoTemplate)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		targets, err := st.find(cmd, args)
		if err != nil {
			return err
		}
		if first := targets[0]; first.whole && len(first.records) > 1 && !st.all {
			return session.Problemf("policy %q sizes %d workloads", first.policy.Name, len(first.records)).
				Fixf("Name one, as in %s, or pass --all.", nameOf(first.records[0]).Text)
		}
		sent, err := st.send(cmd.Context(), targets, func(target steered, r *request) error { return askUndo(target, r, to.value) })
		if err == nil && sent == 0 {
			return session.Problemf("the agent has no change to undo").
				Fixf("`kubectl attune history` lists the changes. To hold the template's size, pass `--to template`.")
		}
		return err
	}
	return cmd
}

func askUndo(target steered, r *request, to string) error {
	value := to + "@" + target.cluster.Now().UTC().Format(time.RFC3339)
	for _, record := range target.records {
		if state := record.Status.State; to == undoPrevious && state.Open == nil && state.Accepted == nil {
			continue
		}
		r.annotate(v1alpha1.AnnotationPrefixUndo+record.Name, &value)
		r.say(nameOf(record), ui.Plain.F(" goes back to its %s size, and stays there until ", to),
			ui.Command(commandOn("resume", report.SubjectOf(record))))
	}
	return nil
}
