package backtest

import (
	"context"
	"fmt"
	"io"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/backtest"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/usagefile"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/policyfile"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// usageFile is one container's history, to be replayed without a cluster.
type usageFile struct {
	Name    string
	Content io.Reader
	// Container chooses among a policy's containerPolicies.
	Container string
	// Named is set if the user named it. It then chooses among the file's containers too.
	Named bool
	// Size is what the container has today. With none, it starts with its first recommendation.
	Size v1alpha1.Size
	// Since is how much of the file's end to replay, or 0 for all of it.
	Since time.Duration
}

// anyCluster can make every resize that a replay may call for.
var anyCluster = workload.Cluster{Minor: 34, Resize: true}

// backtestFile replays a usage file under each variant.
func backtestFile(ctx context.Context, file usageFile, defaults *policyfile.File, variants []variant) (*explain.Backtest, error) {
	var only string
	if file.Named {
		only = file.Container
	}
	rows, err := usagefile.Read(file.Content, only)
	if err != nil {
		return nil, session.Problemf("cannot read %s: %w", file.Name, err)
	}
	interval := usagefile.Interval(rows)
	runs := make([][]*replayed, len(variants))
	for i, one := range variants {
		config, err := settingsForRows(defaults.Inputs(one.Policy, one.Policy.Namespace), interval)
		if err != nil {
			return nil, one.invalid(err)
		}
		input, err := file.input(rows, config)
		if err != nil {
			return nil, err
		}
		covered, err := usagefile.Covered(rows, file.Container, config.Metrics.QueryStep, interval)
		if err != nil {
			return nil, err
		}
		runs[i] = []*replayed{{Input: input, scored: covered, replicas: 1}}
	}
	report, err := backtestOf(ctx, file.Name, variants, runs)
	if err != nil {
		return nil, err
	}
	if runs[0][0].Unsized {
		report.Notes = append(report.Notes,
			"The first size is the first recommendation, and \"unchanged\" keeps it. To start from today's size, pass `--requests cpu=500m,memory=1Gi`.")
	}
	report.Notes = append(report.Notes, rowNotes(usagefile.Pods(rows), interval, runs[0][0].History.Range.Step)...)
	return report, nil
}

// rowNotes says how rows became steps, unless each is one.
func rowNotes(pods int, interval, step time.Duration) (notes []string) {
	if pods > 1 {
		notes = append(notes, fmt.Sprintf("The rows are of %s. The busiest counts at each step, and the cost is that of one.", text.Plural(pods, "pod")))
	}
	apart := fmt.Sprintf("The rows are %s apart and a step is %s. ", text.Duration(interval), text.Duration(step))
	switch {
	case interval < step-step/10:
		notes = append(notes, apart+"A step has its rows' mean CPU and largest memory.")
	case interval > step+step/10:
		notes = append(notes, apart+"A row is scored and priced for all the time that it covers, and a decision sees it only at its end.")
	}
	return notes
}

// settingsForRows lengthens a built-in step to the rows', which would otherwise
// look like an outage after each.
func settingsForRows(in settings.Inputs, interval time.Duration) (*settings.Settings, error) {
	const longestStep = time.Hour
	config, err := settings.Resolve(in)
	step := min(interval.Round(time.Minute), longestStep)
	if err != nil || step <= config.Metrics.QueryStep {
		return config, err
	}
	if set, _ := config.Lookup("metricsSource.queryStep"); set.Origin.Layer != settings.LayerBuiltIn {
		return config, nil
	}
	in.Policy = in.Policy.DeepCopy()
	in.Policy.Spec.MetricsSource.QueryStep = v1alpha1.DurationOf(step)
	return settings.Resolve(in)
}

func (f usageFile) input(rows []usagefile.Row, config *settings.Settings) (backtest.Input, error) {
	if why, excluded := config.Excluded(f.Container); excluded {
		return backtest.Input{}, session.Problemf("container %q is left alone: %s", f.Container, why).Fixf("Name another with --container.")
	}
	history, err := usagefile.Samples(rows, f.Container, config.Metrics.QueryStep)
	if err != nil {
		return backtest.Input{}, session.Problemf("cannot read %s: %w", f.Name, err)
	}
	history.Query.Backend = "file"
	owner := &workload.Workload{Kind: v1alpha1.KindDeployment}
	owner.Name = f.Container
	input := backtest.Input{
		Settings: config, History: history, Request: usage.Subject{Settings: config, Workload: owner}.Request(), From: history.Range.First,
		Pod:     corev1.PodSpec{Containers: []corev1.Container{{Name: f.Container, Resources: workload.Requirements(f.Size)}}},
		Unsized: f.Size == v1alpha1.Size{}, Cluster: anyCluster,
	}
	// A file cannot say when its container started, so its first rows stand for that.
	input.Request.NeedsStart = true
	input.Request.Starts = []usage.Start{{Container: f.Container, At: history.Range.Time(history.Range.First - 1)}}
	if f.Since > 0 {
		input.From = max(input.From, history.Range.Last-history.Range.Ticks(f.Since))
	}
	return input, nil
}
