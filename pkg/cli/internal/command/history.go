package command

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/report"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

func newHistory(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history" + targetUsage,
		Short: "List what was changed, when, why, and how it ended",
		Long: `List the agent's changes, oldest first. Each workload keeps up to 200.

			` + "`kubectl attune explain KIND/NAME --change ID`" + ` replays the numbers behind one of the last ten.`,
		Example: `
			# One workload
			kubectl attune history deploy/checkout

			# The last day in the whole cluster, with exact times and methods
			kubectl attune history -A --since 1d -o wide`,
	}
	scope, output := addScope(cmd, s).withContexts(cmd), addOutputFlag(cmd, formatWide)
	sinceFlag := cmd.Flags().String("since", "", "Only changes after this `time`: 90m, 7d, 2026-03-01 or an RFC 3339 time")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		since, err := parseSince(*sinceFlag)
		if err != nil {
			return err
		}
		parts, failures, err := scope.all(cmd.Context(), args)
		if err != nil {
			return err
		}
		now := parts[0].Cluster.Now()
		history := report.History(parts, since(now))
		history.Errors = failures
		printFailures(s.Stderr(), failures)
		return output.print(s, history, func(p *ui.Printer) {
			switch {
			case len(history.Changes) > 0:
				printHistory(p, history.Changes, scope, output.wide(), now)
			case *sinceFlag != "":
				scope.sayNone("changes since "+text.Clock(since(now), now), parts, "")
			default:
				scope.sayNone("changes yet", parts, "`kubectl attune explain` says what comes next.")
			}
		})
	}
	return cmd
}

func parseSince(typed string) (func(now time.Time) time.Time, error) {
	if typed == "" {
		return func(time.Time) time.Time { return time.Time{} }, nil
	}
	if length, err := v1alpha1.Duration(typed).Parse(); err == nil {
		return func(now time.Time) time.Time { return now.Add(-length) }, nil
	}
	for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04"} {
		if at, err := time.Parse(layout, typed); err == nil {
			return func(time.Time) time.Time { return at }, nil
		}
	}
	return nil, session.Problemf("--since %q is neither a duration nor a time", typed).
		Fixf("Write 90m, 36h, 7d, 2026-03-01 (UTC) or 2026-03-01T09:00:00+01:00.")
}

func printHistory(p *ui.Printer, changes []explain.Change, scope *scopeFlags, wide bool, now time.Time) {
	table := ui.Table{Columns: scope.place(
		ui.Column{Title: "AGE", Omit: wide}, ui.Column{Title: "TIME", Omit: !wide}, ui.Column{Title: "WORKLOAD", Name: true},
		ui.Column{Title: "ID", Right: true}, ui.Column{Title: "CHANGE"}, ui.Column{Title: "WHY"},
		ui.Column{Title: "PODS", Right: true, Optional: !wide}, ui.Column{Title: "METHOD", Omit: !wide},
		ui.Column{Title: "POLICY", Omit: !wide}, ui.Column{Title: "RESULT"},
	)}
	for _, change := range changes {
		lines := moves(change.From, change.To)
		if change.HPA != nil {
			lines = []ui.Text{hpaMove(change.HPA)}
		}
		if len(lines) == 0 {
			lines = []ui.Text{{absent}}
		}
		for i, line := range lines {
			once := func(cells ...ui.Span) (row []ui.Text) {
				for _, cell := range cells {
					row = append(row, ui.Text{repeated(p, i == 0, cell)})
				}
				return row
			}
			table.AddText(slices.Concat(
				once(ui.Plain.Of(change.Context), ui.Plain.Of(change.Namespace), ui.Plain.Of(text.Duration(now.Sub(change.At.Time))),
					ui.Plain.Of(change.At.UTC().Format(time.RFC3339)), ui.Bold.Of(shortName(change.Subject)), changeNumber(change.ID)),
				[]ui.Text{line},
				once(ui.Plain.Of(causeWord(change.Cause)), ui.Plain.Of(text.Count(change.Pods)), ui.Plain.Of(string(change.Method)),
					ui.Plain.Of(change.Policy), outcome(&change.HistoryEntry)),
			)...)
		}
	}
	p.Table(&table)
}

// changeNumber is absent for a boost, and for a size that opened no change.
func changeNumber(id int64) ui.Span {
	if id == 0 {
		return absent
	}
	return ui.Plain.F("%d", id)
}

var causeWords = map[v1alpha1.ChangeCause]string{
	v1alpha1.CauseRecommendation: "usage",
	v1alpha1.CauseCatchUp:        "new pod",
	v1alpha1.CauseDrift:          "drift",
	v1alpha1.CauseOOMBump:        "OOM kill",
	v1alpha1.CauseStartupBoost:   "boost",
	v1alpha1.CauseInitialSizing:  "creation",
	v1alpha1.CauseRequestMoved:   "request",
	v1alpha1.CauseUndo:           "undo",
}

func causeWord(cause v1alpha1.ChangeCause) string {
	if word, ok := causeWords[cause]; ok {
		return word
	}
	return string(cause)
}

func outcome(entry *v1alpha1.HistoryEntry) ui.Span {
	span := ui.Good.Of(string(entry.Result))
	switch {
	case entry.Result == v1alpha1.ResultReverted || entry.Result == v1alpha1.ResultFailed:
		span.Style = ui.Bad
	case entry.EndedAt == nil && entry.Result == v1alpha1.ResultSuccess:
		span = ui.Accent.Of("Under way")
	}
	if entry.Reason != "" {
		span.Text += ": " + entry.Reason
	}
	return span
}
