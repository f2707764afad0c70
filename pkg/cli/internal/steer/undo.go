package steer

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/timeline"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

var namedTargets = []string{string(v1alpha1.UndoPrevious), string(v1alpha1.UndoOriginal), string(v1alpha1.UndoTemplate)}

type undo struct {
	*steering

	typed                 string
	recreate, wait, local bool
	timeout               time.Duration

	to     v1alpha1.UndoTarget
	moment cmdline.Moment
	// at is the time of an earlier size.
	at time.Time
	// awaited holds the workloads that an undo holds or will hold, with that undo.
	awaited map[*workloadEdit]string
	// foreseen is what the agent's rules say will not go back.
	foreseen []explain.NotBack
}

// NewUndo returns the undo command.
func NewUndo(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo" + selection.TargetUsage,
		Short: "Put workloads back to an earlier size, and hold them there",
		Long: `Ask the agent to take pods, their pod template and their HPA's targets back to an earlier size.
			That is held until ` + "`resume`" + `. It works in a frozen namespace, under a paused policy, and with no policy.
			A request that it would lower is named first.

			The exit code is 1 if something is not back when --wait ends or, without --wait, is known not to get back.`,
		Example: `
			# Take back the last change
			kubectl attune undo deploy/checkout

			# In an incident: everything as its owners sized it
			kubectl attune undo --all -A --to original --wait

			# What would going back to the sizes of three o'clock do?
			kubectl attune undo --all --to 03:00 --dry-run`,
	}
	u := &undo{steering: addSteering(cmd, s, "Every workload of the policy, of the namespace, or with -A of the cluster"), awaited: map[*workloadEdit]string{}}
	flags := cmd.Flags()
	flags.StringVar(&u.typed, "to", namedTargets[0], "The `size` to go back to: "+strings.Join(namedTargets, ", ")+", or that of a time such as 03:00, 6h or 2026-03-01")
	cmdline.CompleteFlag(cmd, "to", cobra.FixedCompletions(namedTargets, cobra.ShellCompDirectiveNoFileComp))
	flags.BoolVar(&u.local, "local", false, "Read the time in this machine's time zone, and not in UTC")
	flags.BoolVar(&u.recreate, "recreate", false, "Evict the pods that cannot go back in place, one at a time and within their PodDisruptionBudgets")
	flags.BoolVar(&u.wait, "wait", false, "Show progress until everything is back, and list what is not")
	flags.DurationVar(&u.timeout, "timeout", 10*time.Minute, "Wait this long at most; it implies --wait")
	cmd.RunE = u.run
	return cmd
}

func (u *undo) readFlags(cmd *cobra.Command) (err error) {
	if u.timeout <= 0 {
		return cmdline.Misuse(cmd, "--timeout must be longer than zero, as in --timeout 5m")
	}
	u.wait = u.wait || cmd.Flags().Changed("timeout") && !cmd.Flags().Changed("wait")
	if word := (cmdline.ChoiceFlag{Choices: namedTargets}); word.Set(u.typed) == nil {
		u.to = v1alpha1.UndoTarget(word.Value)
		return nil
	}
	u.to = v1alpha1.UndoEarlier
	if u.moment, err = cmdline.ParseMoment("to", u.typed); err != nil || u.moment == (cmdline.Moment{}) {
		return session.Problemf("--to %q is neither a size nor a time", u.typed).
			Fixf("Write %s, or a time: 90m, 7d, 03:00, 2026-03-01 or 2026-03-01T09:00:00+01:00.", strings.Join(namedTargets, ", ")).Suggest(u.typed, namedTargets, "%s")
	}
	return nil
}

func (u *undo) run(cmd *cobra.Command, args []string) error {
	if err := u.readFlags(cmd); err != nil {
		return err
	}
	t, err := u.find(cmd, args)
	if err == nil {
		err = u.ask(cmd.Context(), t)
	}
	if err != nil {
		return err
	}
	if len(u.awaited) == 0 {
		return u.finish(u.nothingToUndo(t))
	}
	u.warnOfLowering(t)
	if err := u.send(cmd.Context(), t); err != nil {
		return u.finish(err)
	}
	if !u.wait || *u.dryRun != cmdline.DryRunNone {
		return u.finish(u.sayForeseen())
	}
	return u.finish(u.await(cmd.Context(), t))
}

func (u *undo) nothingToUndo(t *steered) error {
	if u.to == v1alpha1.UndoPrevious {
		return session.Problemf("the agent has no change to undo").
			Fixf("%s lists the changes. To hold the template's size, pass `--to template`.", ui.Attune("history"))
	}
	u.session.Stderr().Wrapf("Nothing to undo %s: no size that the agent gave differs from %s.", u.scope.Where([]selection.Part{t.Part}), u.words("the"))
	return nil
}

// words names the size.
func (u *undo) words(whose string) string {
	if u.to == v1alpha1.UndoEarlier {
		return whose + " size of " + u.at.Format("2 Jan 2006 15:04:05 MST")
	}
	return whose + " " + string(u.to) + " size"
}

// ask works out every request before any is sent, so that a refusal leaves nothing half done.
func (u *undo) ask(ctx context.Context, t *steered) error {
	if t.Policy != nil && !t.Narrowed && len(t.workloads) > 1 && !u.all {
		return session.Problemf("policy %q sizes %d workloads", t.Policy.Name, len(t.workloads)).Fixf("Name one, as in %s, or pass --all.", t.workloads[0].name())
	}
	now := t.Cluster.Now()
	if !u.local {
		now = now.UTC()
	}
	// The agent's clock may be ahead of ours, and a time that a record shows has passed.
	if u.at = u.moment.At(now, time.Time{}); u.at.After(now) && !slices.ContainsFunc(t.All(), func(r v1alpha1.AttuneWorkload) bool {
		merged := r.Status.State.PodsSince
		return merged != nil && !merged.Time.Before(u.at) ||
			slices.ContainsFunc(r.Status.History, func(row v1alpha1.HistoryEntry) bool { return !row.At.Time.Before(u.at) })
	}) {
		return session.Problemf("--to %s is yet to come", u.typed).Fixf("It is now %s.", now.Format(time.RFC3339))
	}
	engine := preview.New(ctx, t.Cluster, "")
	for _, w := range t.workloads {
		asked, err := u.requestFor(w, now)
		if err != nil {
			return err
		}
		resume := t.Cluster.Connection.Command(render.CommandOn("resume", summary.SubjectOf(w.records[0])))
		if held := heldUndo(w); held != "" && u.repeats(w, held) {
			u.keep(ctx, engine, w, held)
			w.say(ui.Plain.Of(" is already held at an undone size. To let it go: "), resume)
			continue
		}
		// A hold at the template's size is of use before any change, too.
		seen := foresee(ctx, engine, w, asked)
		if !seen.changed() && u.to != v1alpha1.UndoTemplate && heldUndo(w) == "" {
			continue
		}
		u.take(w, asked, seen)
		if seen.changed() || len(t.workloads) == 1 || u.to != v1alpha1.UndoTemplate {
			w.say(slices.Concat(ui.Text{ui.Plain.Of(" goes back to " + u.words("its"))}, seen.words(), ui.Text{ui.Plain.Of(". It is held there until: "), resume})...)
			w.lines[len(w.lines)-1].Moves = seen.moves
		}
	}
	return nil
}

func (u *undo) requestFor(w *workloadEdit, now time.Time) (*v1alpha1.UndoRequest, error) {
	asked := &v1alpha1.UndoRequest{To: u.to, At: w.nextTime(now), Recreate: u.recreate}
	if u.to != v1alpha1.UndoEarlier {
		return asked, nil
	}
	var since time.Time
	if asked.Sizes, since = timeline.WorkloadSizesAt(w.records, u.at); asked.Sizes == nil {
		return nil, session.Problemf("the history of %s in namespace %s goes back only to %s", w.name(), w.stored.Namespace, text.Clock(since, now)).
			Fixf("Older rows were dropped, or are those of node pools that it no longer has. Choose a later time, or pass `--to original`.")
	}
	return asked, nil
}

// heldUndo returns the latest undo that holds a workload, or is about to.
func heldUndo(w *workloadEdit) string {
	held := w.spec.Undo.String()
	for _, record := range w.records {
		inForce := record.Status.State.Undo
		if last := record.Status.State.LastRequest; last != nil && last.OnWorkload && w.stored.ResourceVersion != "" {
			// The request itself is newer than what the agent has made of it.
			inForce = ""
		}
		if other := cmp.Or(w.undoOnPolicy(), inForce); other != "" && (held == "" || v1alpha1.ParseUndo(other).At.After(v1alpha1.ParseUndo(held).At.Time)) {
			held = other
		}
	}
	return held
}

// repeats reports whether the undo in force is the one to keep. A second undo to
// the previous size would take back the first, and restore the unwanted size.
func (u *undo) repeats(w *workloadEdit, held string) bool {
	if u.to != v1alpha1.UndoEarlier {
		return u.to == v1alpha1.UndoPrevious || u.to == v1alpha1.ParseUndo(held).To
	}
	sizes, _ := timeline.WorkloadSizesAt(w.records, u.at)
	return w.spec.Undo.String() == held && !slices.ContainsFunc(w.records, func(record *v1alpha1.AttuneWorkload) bool {
		return !maps.Equal(sizes[record.Name], w.spec.Undo.Sizes[record.Name])
	})
}

// keep leaves an undo in force as it is, but for whether it may evict.
func (u *undo) keep(ctx context.Context, engine *preview.Engine, w *workloadEdit, held string) {
	asked := new(v1alpha1.ParseUndo(held))
	if w.spec.Undo.String() == held {
		asked = w.spec.Undo
	}
	if asked.Recreate = u.recreate; u.recreate && asked.String() == held {
		w.spec.Undo = asked
	}
	u.awaited[w], u.foreseen = held, append(u.foreseen, foresee(ctx, engine, w, asked).left...)
}

func (u *undo) take(w *workloadEdit, asked *v1alpha1.UndoRequest, seen foresight) {
	w.spec.Undo, u.awaited[w], u.foreseen = asked, asked.String(), append(u.foreseen, seen.left...)
	w.dropUndoOnPolicy()
}

// warnOfLowering comes before any write.
func (u *undo) warnOfLowering(t *steered) {
	for _, w := range t.workloads {
		for _, l := range w.lines {
			if lowered := slices.DeleteFunc(slices.Clone(l.Moves), func(m explain.SizeMove) bool { return !m.Lowers }); len(lowered) > 0 {
				words := slices.Concat(ui.Text{ui.Plain.Of("this lowers "), ui.Bold.Of(w.name()), ui.Plain.Of(": ")}, moveWords(lowered, l.Moves))
				u.session.Stderr().Item(ui.Warn.Of("warning:"), u.placed(l.Namespace, words)...)
			}
		}
	}
}

// sayForeseen ends an undo that does not wait.
func (u *undo) sayForeseen() error {
	if u.report.Left = u.foreseen; len(u.foreseen) == 0 {
		if *u.dryRun == cmdline.DryRunNone {
			u.session.Stderr().Wrapf("The agent is asked. To see it through, run this again with `--wait`.")
		}
		return nil
	}
	if u.listLeft("Will not go back as things stand", 0); *u.dryRun != cmdline.DryRunNone {
		return nil
	}
	return session.ErrFinding
}
