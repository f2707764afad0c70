package list

import (
	"cmp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/timeline"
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
		Short: "List what happened, when, why, and how it ended",
		Long: `List changes, reverts, OOM kills, holds, undos and edits, oldest first, each with its cause
			and its pods. Each workload keeps up to 200 changes.

			` + "`kubectl attune explain KIND/NAME --change ID`" + ` replays the numbers behind one of the last ten.`,
		Example: `
			# One workload
			kubectl attune history deploy/checkout

			# Why did a pod change at 3 a.m., my time?
			kubectl attune history pod/checkout-7d9f8c6b5-x4k2p --local --since 02:30 --until 03:30

			# The last day in the whole cluster, for a spreadsheet
			kubectl attune history -A --since 1d -o csv`,
	}
	scope, output := selection.AddFlags(cmd, s).WithContexts(cmd), cmdline.AddOutputFlag(cmd, cmdline.FormatWide, cmdline.FormatCSV)
	scope.ByPool, scope.FormerPools = true, true
	sinceFlag := cmd.Flags().String("since", "", "Only what came after this `time`: 90m, 7d, 03:00, 2026-03-01 or an RFC 3339 time")
	untilFlag := cmd.Flags().String("until", "", "Only what came before this `time`, written as for --since")
	local := cmd.Flags().Bool("local", false, "Read and show times in this machine's time zone, and not in UTC")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		since, sinceErr := cmdline.ParseMoment("since", *sinceFlag)
		until, untilErr := cmdline.ParseMoment("until", *untilFlag)
		if err := cmp.Or(sinceErr, untilErr); err != nil {
			return err
		}
		parts, failures, err := scope.All(cmd.Context(), args)
		if err != nil {
			return err
		}
		selection.PrintFailures(s.Stderr(), failures)
		v := &historyView{scope: scope, wide: output.Wide(), now: parts[0].Cluster.Now().UTC()}
		if *local {
			v.now = v.now.In(s.Now().Location())
		}
		v.since = since.At(v.now, time.Time{})
		if v.until = until.At(v.now, v.since); !v.until.IsZero() && v.until.Before(v.since) {
			return session.Problemf("--until, %s, is before --since, %s", v.clock(v.until), v.clock(v.since)).Fixf("A duration counts back from now, as in `--since 3h --until 1h`.")
		}
		history := historyOf(parts, failures, v.since, v.until)
		if v.rows = happenings(&history); output.Format == cmdline.FormatCSV {
			return cmdline.WriteCSV(s.Out, v.csv())
		}
		return output.Print(s, history, func(p *ui.Printer) { v.render(p, parts) })
	}
	return cmd
}

// historyOf lists what lies, at least in part, between two times.
func historyOf(parts []selection.Part, failures []explain.ClusterError, since, until time.Time) explain.History {
	report := explain.History{Errors: failures, Changes: []explain.Change{}, Events: []explain.Event{}}
	for _, part := range parts {
		records := part.All()
		for i := range records {
			story := summary.StoryOf(part.Subject(&records[i]), &records[i])
			for _, row := range story.Rows {
				switch {
				case !row.Overlaps(since, until):
				case row.Change != nil:
					report.Changes = append(report.Changes, *story.ChangeOf(row.Change))
				default:
					report.Events = append(report.Events, story.EventOf(row.Event))
				}
			}
		}
	}
	slices.SortStableFunc(report.Changes, func(a, b explain.Change) int { return a.At.Compare(b.At.Time) })
	slices.SortStableFunc(report.Events, func(a, b explain.Event) int { return a.At.Compare(b.At.Time) })
	return report
}

func happenings(history *explain.History) (all []render.Happening) {
	for i := range history.Changes {
		all = append(all, render.OfChange(&history.Changes[i]))
	}
	for i := range history.Events {
		all = append(all, render.OfEvent(&history.Events[i]))
	}
	slices.SortStableFunc(all, func(a, b render.Happening) int { return timeline.Compare(a.Row, b.Row) })
	return all
}
