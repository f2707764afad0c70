package command

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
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
		sent, err := st.send(cmd.Context(), targets, func(target steered, r *request) error {
			askUndo(cmd.Context(), target, r, to.value)
			return nil
		})
		if err == nil && sent == 0 {
			return session.Problemf("the agent has no change to undo").
				Fixf("`kubectl attune history` lists the changes. To hold the template's size, pass `--to template`.")
		}
		return err
	}
	return cmd
}

func askUndo(ctx context.Context, target steered, r *request, to string) {
	value := to + "@" + target.cluster.Now().UTC().Format(time.RFC3339)
	explainer := report.NewExplainer(ctx, target.cluster, "")
	for _, record := range target.records {
		key, resume := v1alpha1.AnnotationPrefixUndo+record.Name, ui.Command(commandOn("resume", report.SubjectOf(record)))
		if state := record.Status.State; to == undoPrevious && state.Open == nil && state.Accepted == nil {
			continue
		}
		// A second undo would take back the first, and restore the unwanted size.
		if held := target.policy.Annotations[key]; held != "" && (to == undoPrevious || strings.HasPrefix(held, to)) {
			r.say(nameOf(record), ui.Plain.Of(" is already held at an undone size. To let it go: "), resume)
			continue
		}
		r.annotate(key, &value)
		from, sizes, blockers := explainer.UndoPreview(ctx, target.policy, record, value)
		line := ui.Text{nameOf(record), ui.Plain.F(" goes back to its %s size", to)}
		if change := moves(from, sizes); len(change) > 0 {
			line = slices.Concat(line, ui.Text{ui.Plain.Of(": ")}, joined(change))
		}
		for _, blocker := range blockers {
			line = append(line, ui.Warn.F(". %s blocks it on %s: %s", blocker.Reason, text.Plural(blocker.Pods, "pod"), strings.TrimSuffix(blocker.Message, ".")))
		}
		r.say(append(line, ui.Plain.Of(". It is held there until: "), resume)...)
	}
}
