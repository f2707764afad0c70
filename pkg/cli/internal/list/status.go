// Package list holds the commands that list what the agent has stored.
package list

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

func NewStatus(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status" + selection.TargetUsage,
		Short: "Show each policy's state, and what the agent is doing",
		Long: `Show whether each policy is ready, and what the agent is doing with each
			workload. The workloads that need attention come first.`,
		Example: `
			# This namespace
			kubectl attune status

			# Follow one policy's resizes
			kubectl attune status checkout --watch

			# Everything, in every cluster
			kubectl attune status -A --all-contexts -o wide`,
	}
	scope, output := selection.AddFlags(cmd, s).WithContexts(cmd), cmdline.AddOutputFlag(cmd, cmdline.FormatWide)
	watching := cmd.Flags().BoolP("watch", "w", false, "Keep the report up to date until interrupted")
	interval := cmd.Flags().Duration("interval", 2*time.Second, "Time between the reads of --watch")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		read := func(ctx context.Context) (*statusView, error) { return readStatus(ctx, scope, args, output.Wide()) }
		if *watching {
			return watchStatus(cmd.Context(), s, output, *interval, read)
		}
		v, err := read(cmd.Context())
		if err != nil {
			return err
		}
		selection.PrintFailures(s.Stderr(), v.Errors)
		if len(v.Policies) == 0 && !output.Structured() {
			s.Stderr().Wrap(v.none()...)
			return nil
		}
		return output.Print(s, v.Status, v.render)
	}
	return cmd
}

type statusView struct {
	explain.Status

	scope *selection.Flags
	where string
	wide  bool
	now   time.Time
}

func readStatus(ctx context.Context, scope *selection.Flags, args []string, wide bool) (*statusView, error) {
	parts, failures, err := scope.All(ctx, args)
	if err != nil {
		return nil, err
	}
	v := &statusView{scope: scope, where: scope.Where(parts), wide: wide, now: parts[0].Cluster.Now(), Status: explain.Status{
		Agents: []explain.Agent{}, Policies: []explain.PolicyStatus{}, Workloads: []explain.WorkloadStatus{}, Errors: failures,
	}}
	for _, part := range parts {
		status, err := statusOf(ctx, part)
		if err != nil && !scope.ManyClusters() {
			return nil, err
		} else if err != nil {
			v.Errors = append(v.Errors, explain.ClusterError{Context: part.Context, Message: err.Error()})
		}
		v.Agents = append(v.Agents, status.Agents...)
		v.Policies = append(v.Policies, status.Policies...)
		v.Workloads = append(v.Workloads, status.Workloads...)
	}
	return v, nil
}

func (v *statusView) none() ui.Text {
	return ui.Prose("No policies " + v.where + ". `kubectl attune init` writes one.")
}

func (v *statusView) render(p *ui.Printer) {
	if len(v.Policies) == 0 {
		p.Wrap(v.none()...)
		return
	}
	table := ui.Table{Columns: v.scope.Place(
		ui.Column{Title: "POLICY", Name: true}, ui.Column{Title: "TYPE"}, ui.Column{Title: "STATE"}, ui.Column{Title: "WORKLOADS", Right: true},
		ui.Column{Title: "PODS", Right: true, Optional: true}, ui.Column{Title: "SAVES/MO", Right: true, Optional: true},
	)}
	for _, policy := range v.Policies {
		table.Add(ui.Plain.Of(policy.Context), ui.Plain.Of(policy.Namespace), ui.Bold.Of(policy.Name),
			ui.Plain.Of(cmp.Or(string(policy.Mode), "-")), render.PolicyState(&policy),
			ui.Plain.Of(text.Count(policy.Total.Workloads)), ui.Plain.Of(text.Count(policy.Total.Pods)), render.Money(policy.Total.WorkloadSavings))
	}
	p.Table(&table)
	p.Gap()
	v.printWorkloads(p)
	p.Gap()
	v.printTroubles(p)
}

func (v *statusView) printWorkloads(p *ui.Printer) {
	const most = 20
	workloads := slices.Clone(v.Workloads)
	slices.SortStableFunc(workloads, func(a, b explain.WorkloadStatus) int { return render.CompareUrgency(a.Activity, b.Activity) })
	if !v.wide {
		workloads = workloads[:min(len(workloads), most)]
	}
	table := ui.Table{Columns: v.scope.Place(
		ui.Column{Title: "WORKLOAD", Name: true}, ui.Column{Title: "POLICY", Omit: !v.wide}, ui.Column{Title: "ACTIVITY"},
		ui.Column{Title: "PODS", Right: true, Optional: true}, ui.Column{Title: "DETAIL", Wrap: true},
	)}
	for i := range workloads {
		w := &workloads[i]
		table.AddText(ui.Text{ui.Plain.Of(w.Context)}, ui.Text{ui.Plain.Of(w.Namespace)}, ui.Text{ui.Bold.Of(render.Name(w.Subject))},
			ui.Text{ui.Plain.Of(w.Policy)}, ui.Text{render.ActivityCell(w.Activity)}, ui.Text{ui.Plain.Of(text.Count(w.Pods.Total))},
			render.Joined(render.StatusDetails(w, v.now)))
	}
	if len(workloads) > 0 {
		p.Table(&table)
	}
	if hidden := len(v.Workloads) - len(workloads); hidden > 0 {
		p.Wrap(ui.Dim.F("and %d more; -o wide lists them", hidden))
	}
}

// printTroubles gives each cause once, with the policies that have it.
func (v *statusView) printTroubles(p *ui.Printer) {
	var causes []string
	names := map[string][]string{}
	for _, policy := range v.Policies {
		cause := policy.Message
		switch {
		case policy.Reason == "":
			cause = "the agent has not seen it. If that lasts, run `kubectl attune doctor`."
		case policy.Outdated:
			cause = "the agent has not seen the latest edit."
		case policy.Ready:
			continue
		}
		if names[cause] == nil {
			causes = append(causes, cause)
		}
		names[cause] = append(names[cause], policy.Name)
	}
	for _, cause := range causes {
		p.Item(ui.MarkWarn, ui.Prose(text.List(names[cause], 3)+": "+text.Sentence(cause))...)
	}
	for _, agent := range v.Agents {
		alive := func(a explain.Agent) bool { return a.Alive && a.Context == agent.Context && a.Shard == agent.Shard }
		if !slices.ContainsFunc(v.Agents, alive) {
			p.Item(ui.MarkBad, render.SilentAgent(agent, v.now)...)
		}
	}
}

// statusOf reports on one cluster's agents, and on the policies in scope.
func statusOf(ctx context.Context, part selection.Part) (explain.Status, error) {
	var report explain.Status
	policies, err := selection.PoliciesOf(ctx, part)
	if err != nil {
		return report, part.Cluster.Explain(err)
	}
	totals := map[[2]string]explain.Total{}
	for i := range part.Records {
		record := &part.Records[i]
		key := [2]string{record.Namespace, record.Spec.Policy}
		total := totals[key]
		summary.Add(&total, &record.Status)
		totals[key] = total
		report.Workloads = append(report.Workloads, explain.WorkloadStatus{
			Subject: part.Subject(record), Activity: record.Status.Activity,
			Pods: record.Status.Pods, Progress: record.Status.Progress, Verdicts: record.Status.Verdicts,
		})
	}
	for i := range policies {
		status := summary.PolicyStatus(&policies[i])
		status.Context, status.Total = part.Context, totals[[2]string{status.Namespace, status.Name}]
		if status.Total.Workloads > 0 || !part.Narrowed {
			report.Policies = append(report.Policies, status)
		}
	}
	report.Agents, _ = summary.Agents(ctx, part.Cluster, part.Namespace) // A namespace's tenant may not read them.
	for i := range report.Agents {
		report.Agents[i].Context = part.Context
	}
	return report, nil
}
