package command

import (
	"cmp"
	"context"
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

func newStatus(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status" + targetUsage,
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
	scope, output := addScope(cmd, s).withContexts(cmd), addOutputFlag(cmd, formatWide)
	watching := cmd.Flags().BoolP("watch", "w", false, "Keep the report up to date until interrupted")
	interval := cmd.Flags().Duration("interval", 2*time.Second, "Time between the reads of --watch")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		read := func(ctx context.Context) (*statusView, error) { return readStatus(ctx, scope, args, output.wide()) }
		if *watching {
			return watchStatus(cmd.Context(), s, output, *interval, read)
		}
		view, err := read(cmd.Context())
		if err != nil {
			return err
		}
		printFailures(s.Stderr(), view.Errors)
		if len(view.Policies) == 0 && !output.structured() {
			s.Stderr().Wrap(view.none()...)
			return nil
		}
		return output.print(s, view.Status, view.render)
	}
	return cmd
}

type statusView struct {
	explain.Status

	scope *scopeFlags
	where string
	wide  bool
	now   time.Time
}

func readStatus(ctx context.Context, scope *scopeFlags, args []string, wide bool) (*statusView, error) {
	parts, failures, err := scope.all(ctx, args)
	if err != nil {
		return nil, err
	}
	view := &statusView{scope: scope, where: scope.where(parts), wide: wide, now: parts[0].Cluster.Now(), Status: explain.Status{
		Agents: []explain.Agent{}, Policies: []explain.PolicyStatus{}, Workloads: []explain.WorkloadStatus{}, Errors: failures,
	}}
	for _, part := range parts {
		status, err := report.Status(ctx, part)
		if err != nil && !scope.manyClusters() {
			return nil, err
		} else if err != nil {
			view.Errors = append(view.Errors, explain.ClusterError{Context: part.Context, Message: err.Error()})
		}
		view.Agents = append(view.Agents, status.Agents...)
		view.Policies = append(view.Policies, status.Policies...)
		view.Workloads = append(view.Workloads, status.Workloads...)
	}
	return view, nil
}

func (v *statusView) none() ui.Text {
	return prose("No policies " + v.where + ". `kubectl attune init` writes one.")
}

func (v *statusView) render(p *ui.Printer) {
	if len(v.Policies) == 0 {
		p.Wrap(v.none()...)
		return
	}
	table := ui.Table{Columns: v.scope.place(
		ui.Column{Title: "POLICY", Name: true}, ui.Column{Title: "TYPE"}, ui.Column{Title: "STATE"}, ui.Column{Title: "WORKLOADS", Right: true},
		ui.Column{Title: "PODS", Right: true, Optional: true}, ui.Column{Title: "SAVES/MO", Right: true, Optional: true},
	)}
	for _, policy := range v.Policies {
		table.Add(ui.Plain.Of(policy.Context), ui.Plain.Of(policy.Namespace), ui.Bold.Of(policy.Name),
			ui.Plain.Of(cmp.Or(string(policy.Mode), "-")), policyState(&policy),
			ui.Plain.Of(text.Count(policy.Total.Workloads)), ui.Plain.Of(text.Count(policy.Total.Pods)), money(policy.Total.WorkloadSavings))
	}
	p.Table(&table)
	p.Gap()
	v.printWorkloads(p)
	p.Gap()
	v.printTroubles(p)
}

func policyState(policy *explain.PolicyStatus) ui.Span {
	switch {
	case policy.Reason == "":
		return ui.Warn.Of("NotSeen")
	case policy.Ready:
		return ui.Good.Of(policy.Reason)
	case policy.Reason == v1alpha1.ReadyPaused || policy.Reason == v1alpha1.ReadyInsufficientData:
		return ui.Warn.Of(policy.Reason)
	}
	return ui.Bad.Of(policy.Reason)
}

// byUrgency orders the activities as they need a person's eye.
var byUrgency = []v1alpha1.Activity{
	v1alpha1.ActivityReverting, v1alpha1.ActivityBlocked, v1alpha1.ActivityResizing, v1alpha1.ActivityObserving,
	v1alpha1.ActivityWaiting, "", v1alpha1.ActivityCollecting, v1alpha1.ActivityRecommending, v1alpha1.ActivitySettled,
}

func compareUrgency(a, b v1alpha1.Activity) int {
	return cmp.Compare(slices.Index(byUrgency, a), slices.Index(byUrgency, b))
}

func (v *statusView) printWorkloads(p *ui.Printer) {
	const most = 20
	workloads := slices.Clone(v.Workloads)
	slices.SortStableFunc(workloads, func(a, b explain.WorkloadStatus) int { return compareUrgency(a.Activity, b.Activity) })
	if !v.wide {
		workloads = workloads[:min(len(workloads), most)]
	}
	table := ui.Table{Columns: v.scope.place(
		ui.Column{Title: "WORKLOAD", Name: true}, ui.Column{Title: "POLICY", Omit: !v.wide}, ui.Column{Title: "ACTIVITY"},
		ui.Column{Title: "PODS", Right: true, Optional: true}, ui.Column{Title: "DETAIL", Wrap: true},
	)}
	for i := range workloads {
		w := &workloads[i]
		table.AddText(ui.Text{ui.Plain.Of(w.Context)}, ui.Text{ui.Plain.Of(w.Namespace)}, ui.Text{ui.Bold.Of(shortName(w.Subject))},
			ui.Text{ui.Plain.Of(w.Policy)}, ui.Text{activityCell(w.Activity)}, ui.Text{ui.Plain.Of(text.Count(w.Pods.Total))},
			joined(statusDetails(w, v.now)))
	}
	if len(workloads) > 0 {
		p.Table(&table)
	}
	if hidden := len(v.Workloads) - len(workloads); hidden > 0 {
		p.Wrap(ui.Dim.F("and %d more; -o wide lists them", hidden))
	}
}

// statusDetails gives ends of waits as times of day, which hold still under --watch.
func statusDetails(w *explain.WorkloadStatus, now time.Time) []ui.Text {
	var details []ui.Text
	for _, count := range []struct {
		pods int32
		are  string
	}{
		{w.Pods.Applying, "resizing"}, {w.Pods.Observing + w.Pods.Evaluating, "on trial"},
		{w.Pods.Deferred, "deferred"}, {w.Pods.Infeasible, "infeasible"}, {w.Pods.Boosted, "boosted"},
	} {
		if count.pods > 0 {
			details = append(details, ui.Text{ui.Plain.F("%d %s", count.pods, count.are)})
		}
	}
	seen := map[v1alpha1.Reason]bool{v1alpha1.ReasonModeDoesNotResize: true}
	for _, verdict := range w.Verdicts {
		if seen[verdict.Reason] {
			continue
		}
		seen[verdict.Reason] = true
		detail := ui.Text{effectStyle(verdict.Effect).Of(string(verdict.Reason))}
		switch {
		case verdict.Reason == v1alpha1.ReasonInsufficientData && w.Progress.Required > 0:
			detail = ui.Text{ui.Plain.Of(progress(w.Progress))}
		case verdict.Reason == v1alpha1.ReasonObserving && verdict.Until != nil:
			detail = ui.Text{ui.Plain.Of("judged at " + text.Clock(verdict.Until.Time, now))}
		case verdict.Until != nil:
			detail = append(detail, ui.Plain.Of(" until "+text.Clock(verdict.Until.Time, now)))
		}
		details = append(details, detail)
	}
	return details
}

func effectStyle(effect v1alpha1.Effect) ui.Style {
	switch effect {
	case v1alpha1.EffectBlock:
		return ui.Bad
	case v1alpha1.EffectWarn:
		return ui.Warn
	default:
		return ui.Plain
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
		p.Item(ui.MarkWarn, prose(text.List(names[cause], 3)+": "+text.Sentence(cause))...)
	}
	for _, agent := range v.Agents {
		alive := func(a explain.Agent) bool { return a.Alive && a.Context == agent.Context && a.Shard == agent.Shard }
		if !slices.ContainsFunc(v.Agents, alive) {
			p.Item(ui.MarkBad, silentAgent(agent, v.now)...)
		}
	}
}

func silentAgent(agent explain.Agent, now time.Time) ui.Text {
	who, where := "The agent", ""
	if agent.Shard != "" {
		who, where = "The agent of "+agent.Shard, " in its namespaces"
	}
	return prose(who + " in " + cmp.Or(agent.Context, agent.Namespace) + " has been silent since " +
		text.Clock(agent.Heartbeat.Time, now) + ", so nothing is being changed" + where + ". Run `kubectl attune doctor`.")
}
