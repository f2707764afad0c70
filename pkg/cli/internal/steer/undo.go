package steer

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
)

const (
	undoPrevious = "previous"
	undoTemplate = "template"
)

// NewUndo returns the undo command.
func NewUndo(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo" + selection.TargetUsage,
		Short: "Put a workload back to an earlier size, and hold it there",
		Long: `Ask the agent to resize a workload's pods to the size before its last change, or
			to its template's. The size is held until ` + "`resume`" + `, and the change shows in ` + "`history`" + `.`,
		Example: `
			# Take back the last change
			kubectl attune undo deploy/checkout

			# What would going back to the templates do, for a whole policy?
			kubectl attune undo web --all --to template --dry-run`,
	}
	to := cmdline.AddChoiceFlag(cmd, "to", undoPrevious, "The size to go back to", undoPrevious, undoTemplate)
	ask := func(target steered, r *request) error { return askUndo(cmd.Context(), target, r, to.Value) }
	return addSteering(cmd, s, "Every workload of the policy, or of the namespace", ask, func([]steered) error {
		return session.Problemf("the agent has no change to undo").
			Fixf("%s lists the changes. To hold the template's size, pass `--to template`.", ui.Attune("history"))
	})
}

func askUndo(ctx context.Context, target steered, r *request, to string) error {
	if target.whole && len(target.records) > 1 && !target.all {
		return session.Problemf("policy %q sizes %d workloads", target.policy.Name, len(target.records)).
			Fixf("Name one, as in %s, or pass --all.", nameOf(target.records[0]).Text)
	}
	value := to + "@" + target.cluster.Now().UTC().Format(time.RFC3339)
	engine := preview.New(ctx, target.cluster, "")
	for _, record := range target.records {
		key, resume := v1alpha1.AnnotationPrefixUndo+record.Name, target.cluster.Connection.Command(render.CommandOn("resume", summary.SubjectOf(record)))
		if state := record.Status.State; to == undoPrevious && state.Undo == "" && state.Open == nil && state.Accepted == nil {
			continue
		}
		// A second undo would take back the first, and restore the unwanted size.
		if held := cmp.Or(target.policy.Annotations[key], record.Status.State.Undo); held != "" && (to == undoPrevious || strings.HasPrefix(held, to)) {
			r.say(nameOf(record), ui.Plain.Of(" is already held at an undone size. To let it go: "), resume)
			continue
		}
		r.annotate(key, &value)
		from, sizes, blockers := undoPreview(ctx, engine, target.policy, record, value)
		line := ui.Text{nameOf(record), ui.Plain.F(" goes back to its %s size", to)}
		if change := render.Moves(from, sizes); len(change) > 0 {
			line = slices.Concat(line, ui.Text{ui.Plain.Of(": ")}, render.Joined(change))
		}
		for _, blocker := range blockers {
			line = append(line, ui.Warn.F(". %s blocks it on %s: %s", blocker.Reason, text.Plural(blocker.Pods, "pod"), strings.TrimSuffix(blocker.Message, ".")))
		}
		r.say(append(line, ui.Plain.Of(". It is held there until: "), resume)...)
	}
	return nil
}

// undoPreview returns the change that an annotation on the policy would make the
// agent start, by the agent's own rules. It is empty if that cannot be told.
func undoPreview(ctx context.Context, e *preview.Engine, policy *v1alpha1.AttunePolicy, record *v1alpha1.AttuneWorkload, request string) (from, to v1alpha1.Sizes, held []v1alpha1.VerdictSummary) {
	asked := policy.DeepCopy()
	metav1.SetMetaDataAnnotation(&asked.ObjectMeta, v1alpha1.AnnotationPrefixUndo+record.Name, request)
	d := e.Decide(ctx, asked, record)
	if state := d.Plan.Status.State; state.Undo == request && state.Accepted != nil {
		from, to = state.Accepted.Previous, state.Accepted.Sizes
	}
	for _, verdict := range d.Plan.Status.Verdicts {
		if d.Complete && verdict.Effect == v1alpha1.EffectBlock && verdict.Pods > 0 {
			held = append(held, verdict)
		}
	}
	return from, to, held
}
