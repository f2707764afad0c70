package list

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/cli/internal/whatif"
	"attune.io/attune/pkg/explain"
)

// ranks give the value that --sort-by puts first when it is largest.
var ranks = map[string]func(*explain.Recommendation) int64{
	"name":    func(*explain.Recommendation) int64 { return 0 },
	"savings": func(r *explain.Recommendation) int64 { return summary.Net(r.Savings) },
	"cpu":     func(r *explain.Recommendation) int64 { return int64(r.Savings.CPUReduction - r.Savings.CPUIncrease) },
	"memory": func(r *explain.Recommendation) int64 {
		return int64(r.Savings.MemoryReduction - r.Savings.MemoryIncrease)
	},
	"confidence": summary.LeastConfidence,
}

// NewRecommendations returns the recommendations command.
func NewRecommendations(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "recommendations" + selection.TargetUsage,
		Aliases: []string{"recs", "recommendation"},
		Short:   "List current, next and target requests, with savings",
		Long: `List each container's requests: what its pods have now, the size after the
			agent's next step, and the target that usage calls for.

			The saving is for a month and for all replicas, at the sizes that ` + "`diff`" + ` suggests.
			A negative one is a workload that needs more than it has. It leaves out what a gate holds.
			The totals give what can be had now, what is held and why, and what no policy covers.`,
		Example: `
			# This namespace
			kubectl attune recommendations

			# The largest savings in the cluster
			kubectl attune recommendations -A --sort-by savings

			# What an edit of the defaults would do, the riskiest first
			kubectl attune recommendations -A -f defaults.yaml

			# Some workloads in two clusters, with limits
			kubectl attune recommendations -l tier=web --contexts eu,us -o wide`,
	}
	scope, output := selection.AddFlags(cmd, s).WithContexts(cmd), cmdline.AddOutputFlag(cmd, cmdline.FormatWide)
	sortBy := cmdline.AddChoiceFlag(cmd, "sort-by", "name", "Order, largest saving or confidence first", "name", "savings", "cpu", "memory", "confidence")
	edit := whatif.AddFlags(cmd, s)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if edit.Wanted() && scope.ManyClusters() {
			return cmdline.Misuse(cmd, "--set and -f preview one cluster")
		}
		parts, failures, err := scope.All(cmd.Context(), args)
		if err != nil {
			return err
		}
		selection.PrintFailures(s.Stderr(), failures)
		list, err := recommendationsOf(cmd.Context(), parts, edit)
		if err != nil {
			return err
		}
		list.Errors = failures
		if rank := ranks[sortBy.Value]; list.Preview == nil || cmd.Flags().Changed("sort-by") {
			slices.SortStableFunc(list.Workloads, func(a, b explain.Recommendation) int { return cmp.Compare(rank(&b), rank(&a)) })
		} else {
			whatif.Ranked(list.Preview, list.Workloads, func(w explain.Recommendation) explain.Subject { return w.Subject })
		}
		return output.Print(s, list, func(p *ui.Printer) {
			switch {
			case list.Preview != nil:
				whatif.View{Preview: list.Preview, Namespaces: scope.AllNamespaces, Wide: output.Wide()}.Render(p)
			case len(list.Workloads) == 0:
				scope.SayNoRecords(parts)
			default:
				printRecommendations(p, &list, scope, output.Wide())
			}
		})
	}
	return cmd
}

func printRecommendations(p *ui.Printer, list *explain.Recommendations, scope *selection.Flags, wide bool) {
	table := ui.Table{Columns: scope.Place(
		ui.Column{Title: "WORKLOAD", Name: true}, ui.Column{Title: "CONTAINER"}, ui.Column{Title: "FOR"},
		ui.Column{Title: "CURRENT", Right: true}, ui.Column{Title: "NEXT", Right: true}, ui.Column{Title: "TARGET", Right: true},
		ui.Column{Title: "LIMIT", Right: true, Omit: !wide},
		ui.Column{Title: "CONF", Right: true, Optional: !wide}, ui.Column{Title: "SAVES/MO", Right: true},
		ui.Column{Title: "PODS", Right: true, Omit: !wide}, ui.Column{Title: "POLICY", Omit: !wide},
		ui.Column{Title: "TYPE", Omit: !wide}, ui.Column{Title: "ACTIVITY", Omit: !wide}, ui.Column{Title: "STATE"},
	)}
	for i := range list.Workloads {
		w := &list.Workloads[i]
		for c, container := range w.Containers {
			for k, r := range size.Resources {
				first := c+k == 0
				saving := ui.Span{}
				if first {
					saving = render.Money(w.Savings)
				}
				table.Add(slices.Concat([]ui.Span{
					render.Once(p.Width > 0, first, ui.Plain.Of(w.Context)), render.Once(p.Width > 0, first, ui.Plain.Of(w.Namespace)),
					render.Once(p.Width > 0, first, ui.Bold.Of(render.Name(w.Subject))), render.Once(p.Width > 0, k == 0, ui.Plain.Of(container.Name)),
				}, sizeCells(&container, r), []ui.Span{
					saving, render.Once(p.Width > 0, first, ui.Plain.Of(text.Count(w.Pods))), render.Once(p.Width > 0, first, ui.Plain.Of(w.Policy)),
					render.Once(p.Width > 0, first, ui.Plain.Of(string(w.Mode))), render.Once(p.Width > 0, first, render.ActivityCell(w.Activity)),
					stateCell(&container, r),
				})...)
			}
		}
	}
	if len(table.Rows) > 0 {
		p.Table(&table)
	}
	p.Gap()
	var caveats render.Groups[string]
	for i := range list.Workloads {
		w := &list.Workloads[i]
		caveats.Add(render.PlacedName(w.Subject, scope.AllNamespaces), append(render.CaveatsOf(w), render.HoldCaveats(w)...)...)
	}
	render.PrintCaveats(p, render.Caveats(caveats), wide)
	p.Gap()
	render.PrintTotal(p, list.Total)
	p.Wrap(render.AwaitingRollout(list.Total)...)
	render.PrintToDo(p, list.Held, scope.AllNamespaces)
	printUncovered(p, list, scope.AllNamespaces)
}

func sizeCells(c *explain.ContainerRecommendation, r size.Resource) []ui.Span {
	current := c.Current.Request(r)
	next, target, confidence, limit := render.Absent, render.Absent, render.Absent, ui.Plain.Of(render.Amount(r, c.Current.Limit(r)))
	if sure, recommended := c.Confidence[r]; recommended && c.Next != nil && c.Target != nil {
		next, target = render.Moved(r, current, c.Next.Request(r)), render.Moved(r, current, c.Target.Request(r))
		confidence = ui.Plain.Of(text.Percent(size.Ratio(sure)))
		if c.Next.Limit(r) != c.Current.Limit(r) {
			limit.Text += "→" + render.Amount(r, c.Next.Limit(r))
		}
	}
	return []ui.Span{ui.Dim.Of(string(r)), ui.Plain.Of(render.Amount(r, current)), next, target, limit, confidence}
}

func stateCell(c *explain.ContainerRecommendation, r size.Resource) ui.Span {
	state := summary.StateOf(c, r)
	style := map[explain.AdviceState]ui.Style{explain.StateReady: ui.Good, explain.StateHeld: ui.Warn}
	return cmp.Or(style[state], ui.Dim).Of(string(state))
}

func printUncovered(p *ui.Printer, list *explain.Recommendations, namespaces bool) {
	u := list.Uncovered
	if u == nil || u.Workloads == 0 {
		return
	}
	scan := ui.Attune("scan", "-n", u.Largest[0].Namespace)
	if namespaces {
		scan = ui.Attune("scan", "-A")
	}
	largest := text.Join(u.Largest[:min(len(u.Largest), 3)], ", ", func(w explain.UncoveredWorkload) string {
		return fmt.Sprintf("%s (%s)", render.PlacedName(w.Subject, namespaces), text.Dollars(w.MonthlyCostMicros))
	})
	p.Wrapf("No policy covers %s: cpu %s and memory %s, for %s a month. The largest: %s. %s shows their waste.",
		text.Plural(u.Workloads, "workload"), text.Rough(size.CPU, int64(u.CPU)), text.Rough(size.Memory, int64(u.Memory)),
		text.Dollars(u.MonthlyCostMicros), largest, scan)
	p.Wrap(render.Covered("Policies cover", list.Coverage)...)
}

// recommendationsOf lists each record's sizes, judged as `diff` judges them, today or under an edit.
func recommendationsOf(ctx context.Context, parts []selection.Part, edit *whatif.Flags) (explain.Recommendations, error) {
	report := explain.Recommendations{Workloads: []explain.Recommendation{}, Held: []explain.HeldTotal{}}
	var census preview.Census
	for _, part := range parts {
		cluster, err := edit.Run(ctx, part)
		if err != nil {
			return report, err
		}
		for _, s := range proposal.ByPool(cluster.Subjects) {
			w := summary.Advised(s.Advise(advice.Options{}), part.Cluster.Connection)
			if w.Context = part.Context; edit.Wanted() {
				w = summary.Previewed(w)
			}
			summary.Count(&report.Total, &report.Held, &w)
			report.Workloads = append(report.Workloads, w)
		}
		if report.Preview = cluster.Preview; !part.Narrowed && part.Policy == nil {
			census.Count(ctx, cluster.Engine, part.Context, part.Namespace, cluster.Subjects)
		}
	}
	report.Coverage, report.Uncovered = census.Result()
	return report, nil
}
