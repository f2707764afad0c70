package usage

import (
	"context"
	"time"

	"attune.io/attune/internal/strain"
	"attune.io/attune/pkg/api/v1alpha1"
)

// StrainReader is a Source that can show whether containers suffer from their size.
type StrainReader interface {
	// ReadStrain returns one answer for each workload of the query, in order. An
	// error fails them all.
	ReadStrain(ctx context.Context, q StrainQuery) ([]StrainAnswer, error)
	// StrainIntervals says how often to read: as a rule, and while strain sets in.
	StrainIntervals(s Sampling) (steady, worsening time.Duration)
}

// StrainQuery asks for the last few steps of several workloads' containers.
type StrainQuery struct {
	Sampling

	// End is the latest time whose samples have arrived.
	End       time.Time
	Workloads []Watched
}

// Watched is a workload whose containers are to be read.
type Watched struct {
	Workload

	// Sizes holds each pod's WatchedSizes. No other pod is read.
	Sizes map[string]v1alpha1.Sizes
}

// StrainAnswer is one workload's part of a StrainQuery's result.
type StrainAnswer struct {
	// Readings has an entry for every container that was asked for, even if the
	// backend holds nothing about it.
	Readings strain.Readings
	// Err fails this workload alone.
	Err *Error
}

// SharedPodName is the failure of a pod whose name several clusters report.
func SharedPodName() *Error {
	return &Error{
		Cause: CauseManyClusters, Problem: "pods of this name have samples from several clusters",
		Fix: "pick one with metricsSource.prometheus.matchers or metricsSource.datadog.clusterName",
	}
}

// WatchCensus counts the series of each signal that a backend holds.
type WatchCensus struct {
	Usage      int `json:"usage"`
	Pressure   int `json:"pressure"`
	Throttling int `json:"throttling"`
	OOMEvents  int `json:"oomEvents"`
}

// Lacks lists the missing signals. Throttling exists only where there are CPU limits.
func (c WatchCensus) Lacks(cpuLimits bool) (missing []v1alpha1.WatchSignal) {
	if c.Pressure == 0 {
		missing = append(missing, v1alpha1.SignalPressure)
	}
	if c.Throttling == 0 && cpuLimits {
		missing = append(missing, v1alpha1.SignalThrottling)
	}
	if c.OOMEvents == 0 {
		missing = append(missing, v1alpha1.SignalOOMEvents)
	}
	return missing
}
