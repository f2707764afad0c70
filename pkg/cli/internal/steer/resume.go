package steer

import (
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

type resume struct {
	*steering

	retryHarmed, keepPaused bool
}

// NewResume returns the resume command.
func NewResume(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "resume" + selection.TargetUsage,
		Short: "Lift a pause, an undo, or a stop after reverts",
		Long: `Let the agent size a workload again. This ends its pause and the hold of ` + "`undo`" + `, and makes the
			agent forget past reverts and fights with other writers.

			On a policy it does that for each workload, and clears spec.paused. Lifting a pause leaves
			the memory of reverts alone. A size at which a container came to harm stays ruled out,
			unless --retry-harmed is given.

			With --all it also ends the brake's stop of decreases: in the namespace, or with -A everywhere.`,
		Example: `
			# After an undo
			kubectl attune resume deploy/checkout

			# After an incident: end every undo, and leave what was paused before it
			kubectl attune resume --all -A --keep-paused`,
	}
	r := &resume{steering: addSteering(cmd, s, "Every policy and workload in the namespace, or with -A in the cluster")}
	cmd.Flags().BoolVar(&r.retryHarmed, "retry-harmed", false, "Also let the sizes be tried again at which a container was killed, evicted, throttled or starved")
	cmd.Flags().BoolVar(&r.keepPaused, "keep-paused", false, "Lift no pause")
	cmd.RunE = r.run(r.ask, func(*steered) error {
		s.Stderr().Wrapf("Nothing was resumed. %s says what a workload waits for.", ui.Attune("explain"))
		return nil
	})
	return cmd
}

func (r *resume) ask(t *steered) {
	for _, p := range t.policies {
		switch {
		case !p.Spec.Paused || r.keepPaused || !p.whole && p.chosen == 0:
		case p.standsFor():
			p.patch.Spec.Paused = new(false)
			p.say(ui.Plain.Of(" is no longer paused."))
		default:
			r.session.Warn("policy " + p.Name + " stays paused; resume it by its own name")
		}
	}
	r.endStops(t)
	for _, w := range t.workloads {
		r.askOf(w, t.Cluster.Now())
	}
}

func (r *resume) askOf(w *workloadEdit, now time.Time) {
	unpaused := w.policy != nil && w.policy.patch.Spec.Paused != nil
	if w.spec.Paused && !r.keepPaused {
		if w.spec.Paused = false; !unpaused {
			w.say(ui.Plain.Of(" is no longer paused."))
		}
		unpaused = true
	}
	held, inherited, remembers, harmed := w.spec.Undo != nil, false, false, false
	w.dropUndoOnPolicy()
	for _, record := range w.records {
		state, onPolicy := &record.Status.State, w.undoOnPolicy()
		held = held || onPolicy != "" || state.Undo != ""
		// A hold that began under another policy has nothing here to remove.
		onWorkload := state.LastRequest != nil && state.LastRequest.OnWorkload
		inherited = inherited || state.Undo != "" && state.Undo != onPolicy && !onWorkload
		remembers = remembers || len(state.FieldConflicts)+len(state.Rejections) > 0 || state.Eviction != nil
		harmed = harmed || r.retryHarmed && slices.ContainsFunc(state.HarmedSizes, func(h v1alpha1.HarmedSize) bool { return !h.Lifted })
	}
	if w.spec.Undo = nil; held {
		w.say(ui.Plain.Of(" is no longer held at its undone size."))
	}
	// Lifting a pause is no reason to retry a size that did harm.
	if inherited || harmed || remembers && !unpaused {
		if w.spec.Resume = (&v1alpha1.ResumeRequest{At: w.nextTime(now), RetryHarmed: harmed}); remembers {
			w.say(ui.Plain.Of(" starts afresh: reverted sizes and edit wars are forgotten."))
		}
	}
	if harmed {
		w.say(ui.Plain.Of(" may be lowered again to the sizes that harmed it."))
	}
}

// endStops ends the brake's stop in each namespace that has one.
func (r *resume) endStops(t *steered) {
	byNamespace := map[string][]*workloadEdit{}
	for _, w := range t.workloads {
		byNamespace[w.stored.Namespace] = append(byNamespace[w.stored.Namespace], w)
	}
	for _, w := range t.workloads {
		if all := byNamespace[w.stored.Namespace]; all[0] != w {
			continue
		} else if stopped, upTo := stoppedIn(all); len(stopped) > 0 && (!r.all || t.Narrowed) {
			r.session.Warn("the brake still stops decreases in namespace " + w.stored.Namespace + "; resume --all ends that")
		} else {
			endStop(stopped, upTo)
		}
	}
}

// stoppedIn returns the time up to which the brake is to forget. That comes from the
// records, so it depends on no clock of ours, and does not end a later stop.
func stoppedIn(workloads []*workloadEdit) (stopped []*workloadEdit, upTo time.Time) {
	for _, w := range workloads {
		var end time.Time
		for _, record := range w.records {
			brake := record.Status.State.Brake
			if at := brake.Stop.End(); at.After(end) {
				end = at
			}
			// Harm since the stop began would start the next one at once.
			if brake.HarmedAt != nil && brake.HarmedAt.After(upTo) {
				upTo = brake.HarmedAt.Time
			}
		}
		if end.IsZero() {
			continue
		}
		if stopped = append(stopped, w); end.Add(-v1alpha1.StopDuration).After(upTo) {
			upTo = end.Add(-v1alpha1.StopDuration)
		}
	}
	return stopped, upTo.UTC()
}

// endStop asks through the namespace's policies or, for want of one, through a workload.
func endStop(stopped []*workloadEdit, upTo time.Time) {
	const ended = " may lower sizes again: the brake's stop has ended."
	for _, w := range stopped {
		if p := w.annotated(); p != nil && p.patch.Metadata.Annotations[v1alpha1.AnnotationResumeDecreases] == nil {
			p.patch.annotate(v1alpha1.AnnotationResumeDecreases, new(upTo.Format(time.RFC3339)))
			p.say(ui.Plain.Of(ended))
		}
	}
	if i := slices.IndexFunc(stopped, func(w *workloadEdit) bool { return w.annotated() == nil }); i >= 0 {
		w := stopped[i]
		w.spec.ResumeDecreases = new(metav1.NewTime(upTo))
		w.lines = append(w.lines, line{w.asked(), ui.Text{ui.Plain.Of("Namespace "), ui.Bold.Of(w.stored.Namespace), ui.Plain.Of(ended)}})
	}
}
