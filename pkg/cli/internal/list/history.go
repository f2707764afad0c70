package list

import (
	"cmp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// NewHistory returns the history command.
func NewHistory(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history" + selection.TargetUsage,
		Short: "List what was changed, when, why, and how it ended",
		Long: `List the agent's changes, oldest first. Each workload keeps up to 200.

			` + "`kubectl attune explain KIND/NAME --change ID`" + ` replays the numbers behind one of the last ten.`,
		Example: `
			# One workload
			kubectl attune history deploy/checkout

			# The last day in the whole cluster, with exact times and methods
			kubectl attune history -A --since 1d -o wide`,
	}
	scope, output := selection.AddFlags(cmd, s).WithContexts(cmd), cmdline.AddOutputFlag(cmd, cmdline.FormatWide)
	sinceFlag := cmd.Flags().String("since", "", "Only changes after this `time`: 90m, 7d, 2026-03-01 or an RFC 3339 time")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		since, err := cmdline.ParseSince(*sinceFlag)
		if err != nil {
			return err
		}
		parts, failures, err := scope.All(cmd.Context(), args)
		if err != nil {
			return err
		}
		selection.PrintFailures(s.Stderr(), failures)
		now := parts[0].Cluster.Now()
		history := historyOf(parts, failures, since(now))

		return output.Print(s, history, func(p *ui.Printer) {
			switch {
			case len(history.Changes) > 0:
				printHistory(p, history.Changes, scope, output.Wide(), now)
			case *sinceFlag != "":
				scope.SayNone("changes since "+text.Clock(since(now), now), parts, "")
			default:
				scope.SayNone("changes yet", parts, "%s says what comes next.", ui.Attune("explain"))
			}
		})
	}
	return cmd
}

func printHistory(p *ui.Printer, changes []explain.Change, scope *selection.Flags, wide bool, now time.Time) {
	table := ui.Table{Columns: scope.Place(
		ui.Column{Title: "AGE", Omit: wide}, ui.Column{Title: "TIME", Omit: !wide}, ui.Column{Title: "WORKLOAD", Name: true},
		ui.Column{Title: "ID", Right: true}, ui.Column{Title: "CHANGE"}, ui.Column{Title: "WHY"},
		ui.Column{Title: "PODS", Right: true, Optional: !wide}, ui.Column{Title: "METHOD", Omit: !wide},
		ui.Column{Title: "POLICY", Omit: !wide}, ui.Column{Title: "RESULT"},
	)}
	for _, change := range changes {
		lines := render.Moves(change.From, change.To)
		if change.HPA != nil {
			lines = []ui.Text{render.HPAMove(change.HPA)}
		}
		if len(lines) == 0 {
			lines = []ui.Text{{render.Absent}}
		}
		for i, line := range lines {
			once := func(cells ...ui.Span) (row []ui.Text) {
				for _, cell := range cells {
					row = append(row, ui.Text{render.Once(p.Width > 0, i == 0, cell)})
				}
				return row
			}
			table.AddText(slices.Concat(
				once(ui.Plain.Of(change.Context), ui.Plain.Of(change.Namespace), ui.Plain.Of(text.Duration(now.Sub(change.At.Time))),
					ui.Plain.Of(change.At.UTC().Format(time.RFC3339)), ui.Bold.Of(render.Name(change.Subject)), changeNumber(change.ID)),
				[]ui.Text{line},
				once(ui.Plain.Of(cmp.Or(causeWords[change.Cause], string(change.Cause))), ui.Plain.Of(text.Count(change.Pods)), ui.Plain.Of(string(change.Method)),
					ui.Plain.Of(change.Policy), render.Outcome(&change.HistoryEntry)),
			)...)
		}
	}
	p.Table(&table)
}

// changeNumber is absent for a boost, and for a size that opened no change.
func changeNumber(id int64) ui.Span {
	if id == 0 {
		return render.Absent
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
	v1alpha1.CauseBackUp:         "back up",
	v1alpha1.CauseUndo:           "undo",
}

// historyOf lists the changes that began or ended since a time.
func historyOf(parts []selection.Part, failures []explain.ClusterError, since time.Time) explain.History {
	report := explain.History{Errors: failures, Changes: []explain.Change{}}
	for _, part := range parts {
		for i := range part.Records {
			record := &part.Records[i]
			for _, entry := range record.Status.History {
				if cmp.Or(entry.EndedAt, &entry.At).Time.Before(since) {
					continue
				}
				report.Changes = append(report.Changes, explain.Change{
					Subject: part.Subject(record), HistoryEntry: entry, Replayable: summary.PastReceipt(record, entry.ID) != nil,
				})
			}
		}
	}
	slices.SortStableFunc(report.Changes, func(a, b explain.Change) int { return a.At.Compare(b.At.Time) })
	return report
}
