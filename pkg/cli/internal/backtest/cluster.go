package backtest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"attune.io/attune/internal/gather"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/internal/backtest"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// backtestCluster replays the recent history of a policy's workloads under each variant.
// only, if it names a workload, leaves out the others.
func backtestCluster(ctx context.Context, e *preview.Engine, variants []variant, only selection.Target, since time.Duration) (*explain.Backtest, error) {
	policy := variants[0].Policy
	configs, err := settingsOf(ctx, e, variants)
	if err != nil {
		return nil, err
	}
	records, err := e.RecordsUnder(ctx, policy, only)
	if err != nil {
		return nil, err
	}
	reader := &historyReader{Engine: e, since: since, read: map[string][]open.Result{}}
	for _, record := range records {
		if d := e.Decide(ctx, policy, record); d.Workload.Value != nil {
			reader.workloads = append(reader.workloads, d)
		}
	}
	runs := make([][]*replayed, len(variants))
	for i, config := range configs {
		if runs[i], err = reader.under(ctx, config); err != nil {
			return nil, err
		}
	}
	if runs = reader.dropUnmeasured(runs); len(runs[0]) == 0 {
		return nil, session.Problemf("there is no usage to replay. %s", text.List(append(reader.notes, e.Skipped...), 1)).
			Run(ui.Attune("doctor", "-n", policy.Namespace))
	}
	source := "policy " + policy.Name
	if only.Kind != nil {
		source = summary.ShortName(only.Kind.Name, only.Name)
	}
	report, err := backtestOf(ctx, source, variants, runs)
	if err != nil {
		return nil, err
	}
	for _, run := range report.Runs {
		for i, block := range run.Blocks {
			run.Blocks[i] = summary.Connected(block, e.Cluster.Connection)
		}
	}
	report.Notes = slices.Concat(reader.notes, e.Skipped)
	report.BlindSpots = append(slices.Clone(report.BlindSpots),
		"One pod with the busiest pod's usage stands for all, at today's size and number of replicas.")
	return report, nil
}

func settingsOf(ctx context.Context, e *preview.Engine, variants []variant) ([]*settings.Settings, error) {
	configs := make([]*settings.Settings, len(variants))
	for i, one := range variants {
		r := e.Resolve(ctx, one.Policy)
		if r.Invalid != nil {
			return nil, one.invalid(r.Invalid)
		}
		if r.Metrics.Backend == settings.BackendVPA {
			return nil, session.Problemf("a VPA keeps no history, so there is nothing to replay").
				Fixf("Use a Prometheus, as in `--set metricsSource.vpa=null --prometheus-url localhost:9090`.")
		}
		configs[i] = r.Settings
	}
	return configs, nil
}

// historyReader reads the workloads' histories, once for all settings that measure alike.
type historyReader struct {
	*preview.Engine
	since     time.Duration
	workloads []*preview.Decision
	read      map[string][]open.Result
	notes     []string
}

func (h *historyReader) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(h.notes, note) {
		h.notes = append(h.notes, note)
	}
}

// under returns each workload's input, or nil for one that has no usable samples.
func (h *historyReader) under(ctx context.Context, config *settings.Settings) ([]*replayed, error) {
	podNames := h.PodNamer(ctx, config.Namespace)
	largest := h.Gatherer.LargestNode(ctx)
	subjects, question := make([]usage.Subject, len(h.workloads)), fmt.Sprint(open.KeyOf(config))
	for i, d := range h.workloads {
		subjects[i] = usage.Subject{
			Settings: config, Workload: d.Workload.Value, PodNames: podNames(d.Workload.Value), Pods: d.Pods.Value, LargestNode: largest,
		}
		question += fmt.Sprint(subjects[i].Request().Spec)
	}
	if _, known := h.read[question]; !known {
		h.read[question] = open.History(ctx, h.Now, h.since, subjects, h.Metrics)
	}
	run := make([]*replayed, len(subjects))
	for i, result := range h.read[question] {
		d := h.workloads[i]
		name := summary.ShortName(d.Workload.Value.Kind, d.Workload.Value.Name)
		if result.Err != nil {
			return nil, preview.Unreachable(config, result.Err)
		}
		if result.Evidence == nil {
			h.note("%s is left out: %s", name, text.Sentence(result.Message))
			continue
		}
		if result.Message != "" {
			h.note("%s: %s", name, text.Sentence(result.Message))
		}
		run[i] = &replayed{Input: h.input(d, subjects[i], result.Samples()), scored: result.Samples(), workload: name, replicas: max(d.Workload.Value.Replicas, 1)}
		h.noteLimits(run[i], result.Evidence)
	}
	return run, nil
}

func (h *historyReader) input(d *preview.Decision, subject usage.Subject, history usage.Samples) backtest.Input {
	cluster := d.Cluster
	if !cluster.Resize {
		h.note("This cluster is not known to resize pods in place. The replay assumes one that does.")
		cluster = anyCluster
	}
	return backtest.Input{
		Settings: subject.Settings, Pod: podToday(d), History: history, Request: subject.Request(),
		From: history.Range.Last - history.Range.Ticks(h.since), Cluster: cluster, LimitRanges: d.LimitRanges.Value,
	}
}

// podToday has the containers of the newest pod, injected ones included, at the
// size that reports call current.
func podToday(d *preview.Decision) corev1.PodSpec {
	spec, created := &d.Workload.Value.Template.Spec, time.Time{}
	for _, pod := range d.Pods.Value {
		if pod.Live() && pod.CreationTimestamp.After(created) {
			spec, created = &pod.Spec, pod.CreationTimestamp.Time
		}
	}
	current := v1alpha1.Sizes{}
	for _, c := range d.Plan.Status.Containers {
		current[c.Name] = c.Current
	}
	spec = spec.DeepCopy()
	shape.Apply(spec, current)
	return *spec
}

func (h *historyReader) noteLimits(r *replayed, evidence *v1alpha1.Evidence) {
	if r.Request.Batch {
		h.note("%s is replayed as if its runs were one pod, and reserves only while it has samples.", r.workload)
	}
	oldest := h.Now
	for _, c := range evidence.Containers {
		if c.Memory != nil && c.Memory.Oldest.Time.Before(oldest) {
			oldest = c.Memory.Oldest.Time
		}
	}
	if held := h.Now.Sub(oldest); held < h.since && !r.Request.Batch {
		h.note("The backend has %s of %s, and not %s. The replay starts with no history, as for a new workload.",
			text.Duration(held), r.workload, text.Duration(h.since))
		r.From = r.History.Range.TickAt(oldest) - 1
	}
}

// dropUnmeasured leaves a workload out of every run if one has no samples of it.
func (h *historyReader) dropUnmeasured(runs [][]*replayed) [][]*replayed {
	kept := make([][]*replayed, len(runs))
	for w := range h.workloads {
		if slices.ContainsFunc(runs, func(run []*replayed) bool { return run[w] == nil }) {
			continue
		}
		for i, run := range runs {
			kept[i] = append(kept[i], run[w])
		}
	}
	return kept
}

// plainPolicy returns a policy for one workload that sets nothing else.
func plainPolicy(namespace string, kind v1alpha1.WorkloadKind, name string) *v1alpha1.AttunePolicy {
	return &v1alpha1.AttunePolicy{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
		Spec:       v1alpha1.AttunePolicySpec{TargetRef: v1alpha1.TargetRefTo(kind, name)},
	}
}

// policyFor returns a copy of the policy that has a workload, or else a plain one.
// It needs no record, and so no agent.
func policyFor(ctx context.Context, e *preview.Engine, target selection.Target) (*v1alpha1.AttunePolicy, error) {
	namespace := e.Cluster.Namespace
	all, err := e.Gatherer.Workloads(ctx, namespace, target.Kind.Name, labels.Everything())
	if !target.Kind.Name.Known() {
		if all, err = gather.Inferred(ctx, e.Gatherer, namespace, labels.Everything()); err == nil {
			target, err = target.Resolve(all)
		}
	}
	if err != nil {
		return nil, e.Cluster.Explain(err)
	}
	i := slices.IndexFunc(all, func(w *workload.Workload) bool { return target.Names(w.Kind, w.Name) })
	if i < 0 {
		return nil, session.Problemf("there is no %s in namespace %q", summary.ShortName(target.Kind.Name, target.Name), namespace).
			Fixf("Check the name, and -n.")
	}
	if winner := selection.Winner(e.Policies(ctx, namespace), all[i]); winner != nil {
		return winner.DeepCopy(), nil
	}
	e.Skip("No policy selects this workload, so the settings are the defaults.")
	return plainPolicy(namespace, target.Kind.Name, target.Name), nil
}
