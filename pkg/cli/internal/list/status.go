// Package list holds the commands that list what the agent has stored.
package list

import (
	"cmp"
	"context"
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

// NewStatus returns the status command.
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
	scope.ShowsAgents = true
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
		if len(v.Policies)+len(v.Workloads) == 0 && !output.Structured() {
			v.render(s.Stderr())
			return nil
		}
		return output.Print(s, v.Status, v.render)
	}
	return cmd
}

type statusView struct {
	explain.Status

	scope *selection.Flags
	// none is said when there is no policy.
	none    string
	notices []ui.Text
	wide    bool
	now     time.Time
}

func readStatus(ctx context.Context, scope *selection.Flags, args []string, wide bool) (*statusView, error) {
	parts, failures, err := scope.All(ctx, args)
	if err != nil {
		return nil, err
	}
	v := &statusView{scope: scope, wide: wide, now: parts[0].Cluster.Now(), Status: explain.Status{
		Agents: []explain.Agent{}, Policies: []explain.PolicyStatus{}, Workloads: []explain.WorkloadStatus{}, Errors: failures,
	}}
	v.none = parts[0].Cluster.Connection.Sprintf("No policies %s. %s writes one.", scope.Where(parts), ui.Attune("init"))
	for _, part := range parts {
		v.notices = append(v.notices, part.Heartbeats.Notices...)
		err := addStatus(ctx, &v.Status, part)
		if err != nil && !scope.ManyClusters() {
			return nil, err
		} else if err != nil {
			v.Errors = append(v.Errors, explain.ClusterError{Context: part.Context, Message: err.Error()})
		}

	}
	return v, nil
}

func (v *statusView) render(p *ui.Printer) {
	if len(v.Policies) == 0 {
		if len(v.Workloads) > 0 {
			v.printWorkloads(p)
			p.Gap()
			v.printProblems(p)
		} else {
			p.Wrap(ui.Prose(v.none)...)
			v.printProblems(p)
		}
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
	v.printProblems(p)
}

func (v *statusView) printWorkloads(p *ui.Printer) {

	workloads := slices.Clone(v.Workloads)
	slices.SortStableFunc(workloads, func(a, b explain.WorkloadStatus) int { return render.CompareUrgency(a.Activity, b.Activity) })
	workloads, more := render.First(workloads, v.wide)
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
	p.Wrap(more...)
}

// printProblems gives each cause once, with the policies that have it.
func (v *statusView) printProblems(p *ui.Printer) {
	var causes render.Groups[string]
	for _, policy := range v.Policies {
		cause := policy.Message
		switch {
		case policy.Unread:
			continue
		case policy.Reason == "":
			cause = p.In(policy.Context).Sprintf("the agent has not seen it. If that lasts, run %s.", ui.Attune("doctor"))
		case policy.Outdated:
			cause = "the agent has not seen the latest edit."
		case policy.Ready:
			continue
		}
		causes.Add(policy.Name, cause)
	}
	for _, cause := range causes.Keys {
		p.Item(ui.MarkWarn, ui.Prose(text.List(causes.Names[cause], 3)+": "+text.Sentence(cause))...)
	}
	for _, notice := range v.notices {
		p.Item(ui.MarkBad, notice...)
	}
}

// addStatus adds one cluster's agents, and its policies in scope.
func addStatus(ctx context.Context, report *explain.Status, part selection.Part) error {
	policies, err := selection.PoliciesOf(ctx, part)
	if err != nil {
		return part.Cluster.Explain(err)
	}
	var wide []v1alpha1.AttunePolicy
	if part.Policy == nil {
		if wide, err = selection.ClusterPolicies(ctx, part.Cluster.Reader, part.Records); err != nil {
			return part.Cluster.Explain(err)
		}
	}
	totals := map[[2]string]explain.Total{}
	records := part.Busy()
	for i := range records {
		record := &records[i]
		key := [2]string{v1alpha1.RefTo(record.Spec.Policy).Namespace(record.Namespace), record.Spec.Policy}
		total := totals[key]
		summary.AddRecord(&total, summary.SubjectOf(record), &record.Status)
		totals[key] = total
		report.Workloads = append(report.Workloads, explain.WorkloadStatus{
			Subject: part.Subject(record), Activity: record.Status.Activity,
			Pods: record.Status.Pods, Progress: record.Status.Progress, Verdicts: summary.Verdicts(record.Status.Verdicts, part.Cluster.Connection),
		})
	}
	for i, policy := range slices.Concat(wide, policies) {
		status := summary.PolicyStatus(&policy)
		status.Namespace = v1alpha1.RefTo(status.Name).Namespace(status.Namespace)
		status.Context, status.Total = part.Context, totals[[2]string{status.Namespace, status.Name}]
		// A cluster policy that sizes nothing in a namespace is not that namespace's concern.
		if status.Total.Workloads > 0 || !part.Narrowed && (i >= len(wide) || part.Namespace == "") {
			report.Policies = append(report.Policies, status)
		}
	}
	report.Agents = append(report.Agents, part.Heartbeats.Agents...)
	return nil
}
