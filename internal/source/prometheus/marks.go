package prometheus

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/common/model"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
)

// Marks come from counters, read at single instants. A rate would read every
// scrape of them, and so cost as much again as the usage itself.

// periodsPerSecond follows from the kubelet's CFS period of 100 ms.
const periodsPerSecond = 10

// strideOf is how many steps lie between two readings of a signal.
func strideOf(signal usage.Signal, r usage.Range) usage.Tick {
	switch signal {
	case usage.Began:
		return r.Ticks(usage.StartPeriod)
	case usage.Waiting, usage.ThrottledTime, usage.Pods:
		return r.Ticks(usage.StrainPeriod)
	default:
		return 1
	}
}

// asked returns the instants at which to evaluate a query for some ticks. A mark
// that compares readings needs those before the ticks too.
func (r reading) asked(ticks usage.Range) usage.Range {
	asked := ticks.Every(strideOf(r.signals[0], ticks))
	switch {
	case asked.Len() == 0:
	case slices.Contains(r.signals, usage.Began):
		asked.First -= usage.FollowingReadings + 1
	case slices.Contains(r.signals, usage.Kills):
		asked.First--
	}
	return asked
}

// rawMarks is a mark's value for each scraped series. It leaves out what cannot
// matter, so that a healthy workload adds little to an answer.
func (s *Source) rawMarks(signal usage.Signal, matchers []string, r usage.Range, group *selectorGroup) string {
	period := time.Duration(strideOf(signal, r)) * r.Step
	above := func(metric string, most float64, share size.Ratio) string {
		counter := selector(metric, matchers)
		return fmt.Sprintf("(%[1]s-%[1]s offset %s)/%g>=%s", counter, model.Duration(period), most*period.Seconds(), share)
	}
	switch {
	case signal == usage.Began && group.ceiling > 0:
		// It is raised by more than printing it rounds off.
		return fmt.Sprintf("%s<%.2e", selector(s.config.CPUCounter, matchers), 1.01*float64(group.ceiling)/float64(size.Core))
	case signal == usage.Began:
		return selector(s.config.CPUCounter, matchers)
	case signal == usage.Kills:
		return selector(oomMetric, matchers) + ">0"
	case signal == usage.Pods:
		return selector(cmp.Or(s.config.MemoryMetric, s.config.WorkingSet), matchers)
	case signal == usage.ThrottledTime:
		return above(throttledMetric, periodsPerSecond, usage.MostOfTheTime)
	case group.batch:
		// A run may begin and end between two instants.
		return perSecond(selector(waitingMetric, matchers), period, true) + ">=" + strain.MinWaiting.String()
	}
	return above(waitingMetric, 1, strain.MinWaiting)
}

// joinedMarks joins the pods, and keeps the given labels.
func (s *Source) joinedMarks(raw string, signal usage.Signal, keep []string) string {
	keep = slices.Concat(keep, []string{s.config.ContainerLabel})
	switch signal {
	case usage.Began:
		// A counter only grows, so the least of them falls only when one is new.
		return aggregate("min", keep, raw)
	case usage.Kills:
		return aggregate("sum", keep, aggregate("max", slices.Concat(keep, []string{s.config.PodLabel}), raw))
	case usage.Pods:
		return aggregate("count", keep, aggregate("max", slices.Concat(keep, []string{s.config.PodLabel}), raw))
	default:
		return aggregate("max", keep, raw)
	}
}

// marksOf turns the points at the instants that were asked into marks on some ticks.
func marksOf(id usage.SeriesID, points []point, asked, ticks usage.Range, ceiling int64) []usage.Series {
	if ceiling > 0 {
		// The query's ceiling was the highest of several workloads'.
		points = slices.DeleteFunc(points, func(p point) bool { return id.Signal.Amount(p.Value) >= ceiling })
	}
	read, _ := usage.OnGrid(id, points, asked)
	var found []usage.Series
	// add marks the ticks that pass a test with the reading of some ticks before.
	add := func(signal usage.Signal, back usage.Tick, test func(usage.Tick) bool) {
		marks := usage.Marks(read, signal, ticks, strideOf(id.Signal, ticks), func(t usage.Tick) int64 {
			if !test(t) {
				return usage.Gap
			}
			return read.At(t - back)
		})
		if len(marks.Values) > 0 {
			found = append(found, marks)
		}
	}
	began := func(t usage.Tick) bool {
		return read.At(t) != usage.Gap && (read.At(t-1) == usage.Gap || read.At(t) < read.At(t-1))
	}
	switch id.Signal {
	case usage.Began:
		add(usage.Began, 0, began)
		add(usage.AfterBegan, 0, func(t usage.Tick) bool {
			for back := range usage.Tick(usage.FollowingReadings) {
				if began(t - back - 1) {
					return true
				}
			}
			return false
		})
		// Under a ceiling, readings end because the container has aged.
		add(usage.Ended, 1, func(t usage.Tick) bool { return ceiling == 0 && read.At(t) == usage.Gap })
	case usage.Kills:
		add(usage.Kills, 0, func(t usage.Tick) bool { return read.At(t) > read.At(t-1) })
	default:
		add(id.Signal, 0, func(usage.Tick) bool { return true })
	}
	return found
}
