package backtest

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/backtest"
	"attune.io/attune/internal/bundle"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/policyfile"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

var blindSpots = []string{
	"Usage does not react to the size: nothing is throttled or OOM-killed, no heap grows, and so nothing is reverted or bumped.",
	"Every resize works at once: there are no full nodes, quotas, rollouts, autoscalers or other workloads sharing a budget.",
	"A spike that is shorter than a step is hidden in that step's mean CPU.",
}

// replayed is one workload's history under one variant's settings.
type replayed struct {
	backtest.Input
	backtest.Result

	// scored is the usage that the sizes are set against. It spans what History does.
	scored usage.Samples
	// workload is empty for a usage file.
	workload string
	replicas int32
}

// replayAll runs each variant's workloads, which are in the same order.
func replayAll(ctx context.Context, runs [][]*replayed) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, r := range slices.Concat(runs...) {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				r.Result, err = backtest.Run(r.Input)
			}
			return err
		})
	}
	return group.Wait()
}

// backtestOf replays and scores the variants over the time in which all have a size.
func backtestOf(ctx context.Context, source string, variants []variant, runs [][]*replayed) (*explain.Backtest, error) {
	if err := replayAll(ctx, runs); err != nil {
		return nil, err
	}
	report := &explain.Backtest{Source: source, BlindSpots: blindSpots}
	scored := periodOf(runs)
	if !scored.from.Before(scored.to) {
		metrics := runs[0][0].Settings.Metrics
		return nil, session.Problemf("%s has too little usage to replay: a first size needs %s of CPU and of memory, %s apart, and scoring it needs more",
			source, text.Plural(metrics.MinimumDataPoints, "sample"), text.Duration(metrics.QueryStep)).
			Fixf("Give it a longer history, or lower the number with `--set metricsSource.minimumDataPoints=N`.")
	}
	report.From, report.To = metav1.NewTime(scored.from), metav1.NewTime(scored.to)
	for i, run := range runs {
		report.Runs = append(report.Runs, scored.scoreRun(variants[i].Name, run, runs[0]))
	}
	report.Unchanged = scored.scoreRun("unchanged", unchanged(runs[0]), runs[0])
	report.Sizes = allSizes(report.Runs[0].Containers)
	return report, nil
}

// periodOf starts once some workload has a size in every run. It is empty if one never has.
func periodOf(runs [][]*replayed) period {
	var starts, ends []time.Time
	for _, run := range runs {
		var firsts []time.Time
		for _, r := range run {
			if len(r.Timeline) == 0 {
				return period{}
			}
			grid := r.History.Range
			firsts, ends = append(firsts, grid.Time(max(r.From, grid.TickAt(r.Timeline[0].At)))), append(ends, grid.Time(grid.Last))
		}
		starts = append(starts, slices.MinFunc(firsts, time.Time.Compare))
	}
	return period{from: slices.MaxFunc(starts, time.Time.Compare), to: slices.MinFunc(ends, time.Time.Compare)}
}

func unchanged(run []*replayed) []*replayed {
	kept := make([]*replayed, len(run))
	for i, r := range run {
		kept[i] = new(*r)
		kept[i].Result = backtest.Result{Timeline: r.Timeline[:1]}
	}
	return kept
}

func allSizes(containers []explain.BacktestContainer) []explain.BacktestSize {
	sizes := []explain.BacktestSize{}
	for _, c := range containers {
		for _, s := range c.Sizes {
			if len(containers) > 1 {
				s.Workload, s.Container = c.Workload, c.Container
			}
			sizes = append(sizes, s)
		}
	}
	slices.SortStableFunc(sizes, func(a, b explain.BacktestSize) int { return a.Time.Compare(b.Time.Time) })
	return sizes
}

// variant is a policy to replay.
type variant struct {
	Name   string
	Policy *v1alpha1.AttunePolicy
}

// variants returns the policy after --set and, for each --compare, a copy with those changes.
func (o *options) variants(policy *v1alpha1.AttunePolicy) ([]variant, error) {
	if err := o.policy.Apply(policy); err != nil {
		return nil, err
	}
	variants := []variant{{Name: "as set", Policy: policy}}
	for _, comparison := range o.comparisons {
		changed, name := policy.DeepCopy(), comparison
		for _, assignment := range policyfile.SplitAssignments(comparison) {
			name = strings.Replace(name, assignment, shareable(assignment), 1)
			// A field that CPU and memory share may stand for both.
			if both := changed.DeepCopy(); policyfile.Set(both, "cpu."+assignment) == nil && policyfile.Set(both, "memory."+assignment) == nil {
				changed = both
			} else if err := policyfile.Assign(changed, "--compare", assignment); err != nil {
				return nil, err
			}
		}
		variants = append(variants, variant{Name: name, Policy: changed})
	}
	return variants, nil
}

// shareable returns an assignment without the values that a bundle would not hold, since a report is passed on too.
func shareable(assignment string) string {
	var alone v1alpha1.AttunePolicy
	if policyfile.Set(&alone, assignment) == nil {
		if p := alone.Spec.MetricsSource.Prometheus; p != nil && len(p.Headers)+len(p.QueryParameters) > 0 {
			field, _, _ := strings.Cut(assignment, "=")
			return field + "=" + bundle.Redacted
		}
	}
	return bundle.WithoutCredentials(assignment)
}

func (v variant) invalid(problems error) error {
	return session.Problemf("the policy would be invalid (%s): %w", v.Name, problems)
}
