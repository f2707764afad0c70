package steer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

const (
	pollInterval = 500 * time.Millisecond
	// logInterval spaces the lines of progress where no bar can be drawn.
	logInterval = 5 * time.Second
	// blockedTimeout ends the wait early once all that is left has needed a person for this long.
	blockedTimeout = 5 * time.Second
)

// standing is how far the undos have come.
type standing struct {
	explain.UndoCounts

	left []explain.NotBack
	// unlisted counts the pods that are not back, and that the records have no room to name.
	unlisted int
}

func (s *standing) blocked() bool {
	return s.unlisted == 0 && !slices.ContainsFunc(s.left, func(l explain.NotBack) bool { return l.Why.Effect != v1alpha1.EffectBlock })
}

func (s *standing) String() string {
	var reasons []string
	for _, l := range s.left {
		if l.Why.Reason != verdict.ReasonUndoUnderWay {
			reasons = append(reasons, string(l.Why.Reason))
		}
	}
	slices.Sort(reasons)
	words := fmt.Sprintf("%d of %s back", s.Back, text.Plural(s.Pods, "pod"))
	if len(reasons) > 0 {
		words += " (" + strings.Join(slices.Compact(reasons), ", ") + ")"
	}
	return words
}

// await follows the records, so it needs no right on nodes, and outlasts a restart of the agent or the API server.
func (u *undo) await(parent context.Context, t *steered) error {
	ctx, cancel := context.WithTimeout(parent, u.timeout)
	defer cancel()
	log := u.session.Stderr()
	bar := log.Progress()
	now, logged, loggedAt, movedAt := u.standingOf(t.All()), "", time.Time{}, time.Now()
	var unread error
	for ctx.Err() == nil {
		var list v1alpha1.AttuneWorkloadList
		start := time.Now()
		if err := t.Cluster.Reader.List(ctx, &list, client.InNamespace(t.Namespace)); err == nil {
			now, unread = u.standingOf(list.Items), nil
			if !now.blocked() {
				movedAt = time.Now()
			} else if len(now.left) == 0 || time.Since(movedAt) > blockedTimeout {
				break
			}
		} else if ctx.Err() == nil {
			unread = err
		}
		if bar.Set("Going back", now.Back, now.Pods); !log.Interactive && now.String() != logged && time.Since(loggedAt) > logInterval {
			logged, loggedAt = now.String(), time.Now()
			log.Line(ui.Dim.Of(logged))
		}
		select {
		case <-ctx.Done():
		// A long list is not asked for again at once.
		case <-time.After(max(pollInterval, 2*time.Since(start))):
		}
	}
	if bar.Done(); parent.Err() != nil || unread != nil {
		return cmp.Or(parent.Err(), t.Cluster.Explain(unread))
	}
	return u.conclude(now)
}

func (u *undo) standingOf(records []v1alpha1.AttuneWorkload) (s standing) {
	awaited := make(map[client.ObjectKey]*workloadEdit, len(u.awaited))
	for w := range u.awaited {
		awaited[client.ObjectKeyFromObject(w.stored)] = w
	}
	for i := range records {
		record := &records[i]
		w, progress := awaited[requestKey(record)], record.Status.Undo
		if w == nil {
			continue
		}
		subject := summary.SubjectOf(record)
		if progress == nil || progress.Request != u.awaited[w] || progress.Recreate != (u.recreate && w.spec.Undo != nil) {
			s.Pods += int(record.Status.Pods.Total)
			s.left = append(s.left, explain.NotBack{Subject: subject, Leftover: v1alpha1.Leftover{
				Object: string(record.Spec.Kind) + "/" + record.Spec.Name,
				Why: verdict.Wait(verdict.ReasonAgentSilent, "The agent has not taken up the undo. It will when it runs, and can read the workload and its pods.").
					Fix(verdict.Run("", "", verdict.Kubectl("attune", "doctor")))[0],
			}})
			continue
		}
		s.Pods, s.Back = s.Pods+int(progress.Pods), s.Back+int(progress.Back)
		unlisted := int(progress.Pods - progress.Back)
		for _, left := range progress.Left {
			if s.left = append(s.left, explain.NotBack{Subject: subject, Leftover: left}); strings.HasPrefix(left.Object, "Pod/") {
				unlisted--
			}
		}
		s.unlisted += max(0, unlisted)
	}
	return s
}

func (u *undo) conclude(s standing) error {
	u.report.UndoCounts, u.report.Left = &s.UndoCounts, s.left
	if len(s.left) > 0 {
		u.listLeft(fmt.Sprintf("Not back: %d of %s", s.Pods-s.Back, text.Plural(s.Pods, "pod")), s.unlisted)
		return session.ErrFinding
	}
	if !u.output.Structured() {
		u.session.Stdout().Item(ui.MarkGood, ui.Plain.F("Everything is back: %s of %s, with their templates and HPA targets.",
			text.Plural(s.Pods, "pod"), text.Plural(len(u.awaited), "workload")))
	}
	return nil
}

// listLeft lists the report's leftovers. Those of one workload with one reason share a line.
func (u *undo) listLeft(title string, unlisted int) {
	if u.output.Structured() {
		return
	}
	p := u.session.Stdout()
	body, left := p.Heading(title), u.report.Left
	same := func(a, b explain.NotBack) bool { return a.Subject == b.Subject && a.Why.Message == b.Why.Message }
	for start, end := 0, 0; start < len(left); start = end {
		for end < len(left) && left[end].Subject == left[start].Subject {
			end++
		}
		for i := start; i < end; i++ {
			if first := left[i]; !slices.ContainsFunc(left[start:i], func(l explain.NotBack) bool { return same(l, first) }) {
				u.listOne(body, slices.DeleteFunc(slices.Clone(left[i:end]), func(l explain.NotBack) bool { return !same(l, first) }))
			}
		}
	}
	if unlisted > 0 {
		body.Wrapf("And %s.", text.Plural(unlisted, "more pod"))
	}
	if p.Gap(); !u.recreate && slices.ContainsFunc(left, func(l explain.NotBack) bool { return l.NeedsNewPod }) {
		p.Wrapf("Add `--recreate` to evict the pods that cannot go back in place, within their PodDisruptionBudgets.")
	}
	if *u.dryRun == "" {
		p.Wrapf("The agent keeps trying until the undo is resumed.")
	}
}

func (u *undo) listOne(p *ui.Printer, alike []explain.NotBack) {
	first, objects := alike[0], make([]string, len(alike))
	for i, l := range alike {
		kind, name, _ := strings.Cut(l.Object, "/")
		objects[i] = strings.ToLower(kind) + "/" + name
	}
	p.Item(ui.MarkBad, u.placed(first.Namespace, ui.Text{ui.Bold.Of(summary.ShortName(first.Kind, first.Name)), ui.Plain.Of(": " + strings.Join(objects, ", "))})...)
	p.Indented(2).Wrap(ui.Warn.Of(string(first.Why.Reason)), ui.Plain.Of(": "+first.Why.Message))
	// One line at the end says --recreate for all.
	if fix := verdict.FixOf(first.Why); first.Why.Fix != "" && first.Why.Reason != verdict.ReasonNeedsNewPod {
		words := ui.Text{ui.Plain.Of(fix.Text)}
		for _, command := range fix.Commands {
			if fix.Text != "" {
				words = append(words, ui.Plain.Of(": "))
			}
			words = append(words, p.Command(command))
		}
		p.Indented(2).Field("fix", 3, words...)
	}
}
