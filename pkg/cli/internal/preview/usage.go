package preview

import (
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// AllSeries lays a result's samples out for drawing.
func AllSeries(result open.Result, config *settings.Settings) (all []explain.Series) {
	if result.Evidence == nil {
		return nil
	}
	for _, track := range result.Tracks() {
		for _, r := range size.Resources {
			_, excluded := config.Excluded(track.Container)
			if track.Signal == usage.SignalOf(r) && len(track.Series) > 0 && !excluded {
				all = append(all, seriesOf(track, r, result.Range(), config.For(track.Container).Of(r).Percentile))
			}
		}
	}
	return all
}

func seriesOf(track usage.Track, r size.Resource, window usage.Range, percentile int32) explain.Series {
	highest := track.Highest()
	series := explain.Series{
		Container: track.Container, Resource: r, Percentile: percentile,
		Start: metav1.NewTime(window.Time(highest.First)), StepSeconds: int64(window.Step / time.Second),
		Values: slices.Concat(highest.Values, slices.Repeat([]int64{usage.Gap}, int(window.Last-highest.Last()))),
	}
	for hour, percentiles := range usage.ByHour(track.Series, window) {
		series.Hours[hour] = usage.Gap
		if percentiles != nil {
			series.Hours[hour] = recommend.PercentileOf(*percentiles, percentile)
		}
	}
	return series
}

// Unreachable words a backend's failure for someone whose agent may not share it.
func Unreachable(s *settings.Settings, err error) error {
	failure := usage.AsError(err)
	return session.Problemf("cannot query usage from this machine: %s", failure.Problem).OfQuery(failure).
		Fixf("The plugin uses your own network and credentials, never the agent's. %s", UsageFix(s, failure))
}

// UsageFix suggests another address only where the address may be at fault.
func UsageFix(s *settings.Settings, failure *usage.Error) string {
	fix := "To fix it, " + failure.Fix + "."
	answered := []usage.Cause{usage.CauseRejected, usage.CauseRateLimited, usage.CauseTooLarge, usage.CauseUnauthorized, usage.CauseForbidden}
	if s.Metrics.Backend == settings.BackendPrometheus && !slices.Contains(answered, failure.Cause) {
		fix += " `--prometheus-url URL` names another address."
	}
	return fix
}

// SameQuestion reports whether two settings would read a workload's usage alike, so that the evidence of one serves the other.
func SameQuestion(a, b *settings.Settings, s *snapshot.Snapshot) bool {
	question := func(config *settings.Settings) usage.Request {
		return usage.Subject{Settings: config, Workload: s.Workload.Value, Pods: s.Pods.Value}.Request()
	}
	was, is := question(a), question(b)
	// Only a limit that may now fall needs a start which the evidence lacks.
	if receipt := s.Record.Status.Receipt; !is.NeedsStart || receipt != nil && !slices.ContainsFunc(receipt.Evidence.Containers, lacksStart) {
		is.NeedsStart = was.NeedsStart
	}
	return open.KeyOf(a) == open.KeyOf(b) && reflect.DeepEqual(was, is)
}

func lacksStart(c v1alpha1.ContainerEvidence) bool {
	return c.CPU != nil && c.CPU.NoStart || c.Memory != nil && c.Memory.NoStart
}
