package usage

import (
	"cmp"
	"context"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Source is a metrics backend. It is safe for concurrent use. A source may also
// be a RecentReader, a StrainReader, a ThrottleChecker, an SLOChecker or an Inspector;
// what it cannot supply is reported as unknown, never as fine.
type Source interface {
	// Read returns one answer for each workload of the query, in order: the CPU
	// and Memory series of its Containers and, if the backend can tell, the other
	// signals that Sampling.Wants. A workload's answer does not depend on the others
	// in the query. An error fails them all.
	Read(ctx context.Context, q Query) ([]Answer, error)
	// Describe names the backend, and the queries with which a person can
	// fetch one workload's samples. The caller fills in the range.
	Describe(w Workload, s Sampling) v1alpha1.Query
	// Close drops idle connections.
	Close()
}

// RecentReader is a Source that can tell pods apart at one tick.
type RecentReader interface {
	// ReadRecent is like Read, with a CPU, Memory and Throttle series for each
	// pod, at the last tick of the range only.
	ReadRecent(ctx context.Context, q Query) ([]Answer, error)
}

// Lagging is a Source whose samples may appear later than a scrape's would.
type Lagging interface {
	// Lag is how far back each read of the tail must reach.
	Lag() time.Duration
}

// ThrottleChecker is a Source that knows how much a pod is throttled.
type ThrottleChecker interface {
	// Throttled returns the share of CPU periods throttled during the window
	// that ends at the given time, for each container that has samples.
	Throttled(ctx context.Context, namespace, pod string, window time.Duration, at time.Time) (map[string]size.Ratio, error)
}

// SLOChecker is a Source that evaluates a user's own query.
type SLOChecker interface {
	// Evaluate returns the value of each series of the result, finite or not.
	// The namespace is that of the policy that holds the query.
	Evaluate(ctx context.Context, namespace, query string, at time.Time) ([]float64, error)
}

// ClusterCounter is a Source whose store may hold several clusters.
type ClusterCounter interface {
	// Occupants looks within an administrator's boundary, whatever the source's own matchers are.
	// What it has found holds even beside an error.
	Occupants(ctx context.Context, within settings.Boundary, own SystemPodLister, at time.Time) (Occupants, error)
}

// NodePricer is a Source that may hold OpenCost's series.
type NodePricer interface {
	// NodePrices returns, by name, the dollars that each node costs for an hour.
	NodePrices(ctx context.Context, at time.Time) (map[string]size.Ratio, error)
}

// Discovered is a Source that nobody named.
type Discovered interface {
	// Discovery says which server was chosen, and why.
	Discovery() v1alpha1.Discovery
	// Outdated reports whether the choice should be made again.
	Outdated() bool
}

// DiscoveryOf is empty for a source that was named.
func DiscoveryOf(source Source) v1alpha1.Discovery {
	if found, ok := source.(Discovered); ok {
		return found.Discovery()
	}
	return v1alpha1.Discovery{}
}

// Inspector is a Source that can say whether it is fit for use.
type Inspector interface {
	// Ping runs a trivial query.
	Ping(ctx context.Context) error
	// Census counts the container series of a namespace, or of all if it is empty.
	Census(ctx context.Context, namespace string, at time.Time) (Census, error)
	// WatchCensus is Census for the series that the watch reads.
	WatchCensus(ctx context.Context, namespace string, at time.Time) (WatchCensus, error)
	// Retention is how long samples are kept, or 0 if the backend does not say.
	Retention(ctx context.Context) (time.Duration, error)
}

// Census counts the series that a backend holds.
type Census struct {
	// CPU, Memory and Throttle count the series that Attune's queries can read.
	CPU, Memory, Throttle int
	// Unfiltered counts the memory metric's series whatever their labels, if
	// Memory is 0. It tells a missing scrape from wrong matchers or label names.
	Unfiltered int
	// UnfilteredCPU is the same for the CPU metric, if CPU is 0.
	UnfilteredCPU int
}

// Workload says whose samples to read.
type Workload struct {
	Namespace string
	Kind      v1alpha1.WorkloadKind
	Name      string
	Pods      PodPattern
	// Containers names those of its template and its pods. Anyone who can write
	// to a store can make up others.
	Containers ContainerNames
	// Batch is set if its pods run to completion.
	Batch bool
	// Partition is set if only one pool's pods count. A source need not know: it is asked for them by name.
	Partition v1alpha1.Partition
}

// Sampling says how raw samples become values on the grid.
type Sampling struct {
	Step, RateWindow time.Duration
	Aggregation      v1alpha1.PodAggregation
	// CPUByPod keeps CPU apart by pod whatever the aggregation, so that each
	// pod's startup can be left out.
	CPUByPod bool
	// NoMarks leaves out the signals that mark events.
	NoMarks bool
}

// ByPod reports whether a source must return the signal's series for each pod.
// Otherwise it may, but should join the pods itself if it can.
func (s Sampling) ByPod(signal Signal) bool {
	return signal != Scrapes && !signal.IsMark() && s.Aggregation == v1alpha1.AggregationNone || signal == CPU && s.CPUByPod
}

// Averages reports whether the pods' values of a signal are joined by their mean.
func (s Sampling) Averages(signal Signal) bool {
	return s.Aggregation == v1alpha1.AggregationAvg && (signal == CPU || signal == Memory)
}

// Wants reports whether a signal is read over a workload's whole window.
func (s Sampling) Wants(signal Signal, w Workload) bool {
	switch signal {
	case Scrapes:
		return w.Batch
	case Pods:
		return !w.Batch && !s.NoMarks
	case BusiestCPU, BusiestMemory:
		return s.Averages(signal.Base()) && !s.ByPod(signal.Base())
	default:
		return signal != Throttle && !(s.NoMarks && signal.IsMark())
	}
}

// Marks are read less often than usage, so that they add few samples to a read.
const (
	// StartPeriod is the time between two values of Began or Ended.
	StartPeriod = 10 * time.Minute
	// StrainPeriod is the time that a value of Waiting or ThrottledTime covers.
	StrainPeriod = time.Hour
)

// RunLookback is the time over which Scrapes counts a pod's raw samples.
const RunLookback = 15 * time.Minute

// Query asks for several workloads' samples over one range.
type Query struct {
	Sampling

	Range Range
	// Whole is set if nothing from before the range is held.
	Whole bool
	// OnlyThrottle spares ReadRecent the pods' CPU and memory.
	OnlyThrottle bool
	Workloads    []Workload
}

// PodUsage lists the signals that ReadRecent gives beside Throttle.
func (q Query) PodUsage() []Signal {
	if q.OnlyThrottle {
		return nil
	}
	return []Signal{CPU, Memory}
}

// Wanting lists the workloads that need a signal and whose answers have not failed.
func (q Query) Wanting(signal Signal, answers []Answer) (chosen []int) {
	for i, w := range q.Workloads {
		if answers[i].Err == nil && (signal == Throttle || q.Wants(signal, w)) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

// Answer is one workload's part of a query's result.
type Answer struct {
	// Series may be in any order, and may repeat an id.
	Series []Series
	// Warnings are the backend's reasons to think that data is missing. They
	// are bounded and fit to print.
	Warnings []string
	// Capped is set if the backend's own limits left series out.
	Capped bool
	// NonFinite lists the series from which NaN or infinite points were dropped.
	NonFinite []SeriesID
	// Err fails this workload alone.
	Err *Error
}

// Add takes in the answer about more of the workload's pods.
func (a *Answer) Add(more Answer) {
	if a.Series == nil {
		a.Series = more.Series
	} else {
		a.Series = withCounts(a.Series, more.Series)
	}
	a.NonFinite = append(a.NonFinite, more.NonFinite...)
	a.Capped, a.Err = a.Capped || more.Capped, cmp.Or(a.Err, more.Err)
	if len(a.Warnings) == 0 {
		a.Warnings = more.Warnings
	}
}
