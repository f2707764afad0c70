package prom

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"testing"
	"time"
)

// Mi and Gi are byte counts, for memory curves.
const (
	Mi = 1 << 20
	Gi = 1 << 30
)

// Curve gives a value for each moment.
type Curve func(time.Time) float64

// Flat is a constant curve.
func Flat(value float64) Curve { return func(time.Time) float64 { return value } }

// Switch is one value before a moment, and another from then on.
func Switch(before float64, at time.Time, after float64) Curve {
	return func(now time.Time) float64 {
		if now.Before(at) {
			return before
		}
		return after
	}
}

// Daily is peak from hour from until hour until, UTC, each day, and base otherwise.
func Daily(base, peak float64, from, until int) Curve {
	return func(at time.Time) float64 {
		if hour := at.UTC().Hour(); hour >= from && hour < until {
			return peak
		}
		return base
	}
}

// Usage is what cAdvisor reports about one run of one container. A nil curve
// leaves its series out.
type Usage struct {
	Namespace, Pod, Container string
	// CPU is in cores; a value holds until the next sample.
	CPU Curve
	// Memory is the working set in bytes.
	Memory Curve
	// PageCache, in bytes, adds container_memory_usage_bytes: the working set plus this.
	PageCache Curve
	// Throttled is the share of CPU periods that were throttled, from 0 to 1.
	Throttled Curve
	// Waiting is CPU pressure: the share of the time spent waiting to run, from 0 to 1.
	Waiting Curve
	// OOMEvents is the count of OOM kills so far, of any of the container's processes.
	OOMEvents Curve
	// From defaults to a week and an hour ago. To defaults to two hours ahead,
	// which keeps the data fresh while a test runs.
	From, To time.Time
	// Interval is the time between samples; the default is a minute.
	Interval time.Duration
	// RestartAt, if set, is when the counters start again from zero in the same series.
	RestartAt time.Time
	// Run tells restarts apart: each gets its own id and name, and counters from zero.
	Run int
	// Labels are added to every series. An empty value removes a label.
	Labels Labels
	// Names gives metrics other names than cAdvisor's.
	Names map[string]string
	// WithPodSeries adds the pod's and the pause container's series, which have no container label.
	WithPodSeries bool
}

// cfsPeriodsPerSecond follows from the kernel's default period of 100 ms.
const cfsPeriodsPerSecond = 10

// AddUsage writes each usage's series, failing the test if it cannot.
func (s *Server) AddUsage(t testing.TB, usages ...Usage) {
	t.Helper()
	if err := s.WriteUsage(t.Context(), usages...); err != nil {
		t.Fatal(err)
	}
}

// Add writes the series, failing the test if it cannot.
func (s *Server) Add(t testing.TB, series ...Series) {
	t.Helper()
	if err := s.Write(t.Context(), series...); err != nil {
		t.Fatal(err)
	}
}

// WriteUsage writes each usage's series.
func (s *Server) WriteUsage(ctx context.Context, usages ...Usage) error {
	var series []Series
	for _, u := range usages {
		series = append(series, u.Series()...)
	}
	return s.Write(ctx, series...)
}

// Series returns the usage as cAdvisor series, for Write or for changing first.
func (u Usage) Series() []Series {
	now := time.Now()
	u.From = cmp.Or(u.From, now.Add(-169*time.Hour))
	u.To = cmp.Or(u.To, now.Add(2*time.Hour))
	u.Interval = cmp.Or(u.Interval, time.Minute)

	podID := "/kubepods/burstable/pod" + shortHash(u.Namespace+"/"+u.Pod)
	containerID := shortHash(fmt.Sprint(podID, u.Container, u.Run))
	series := u.cgroupSeries(Labels{
		"container": u.Container, "id": podID + "/" + containerID, "name": containerID, "image": "example.com/" + u.Container,
	})
	if u.WithPodSeries {
		series = append(series, u.cgroupSeries(Labels{"id": podID})...)
		pause, pauseID := u, shortHash(podID)
		pause.CPU, pause.Memory, pause.PageCache, pause.Throttled = Flat(0), Flat(Mi/4), nil, nil
		pause.Waiting, pause.OOMEvents = nil, nil
		series = append(series, pause.cgroupSeries(Labels{"id": podID + "/" + pauseID, "name": pauseID, "image": "example.com/pause"})...)
	}
	return series
}

func (u Usage) cgroupSeries(identity Labels) []Series {
	var series []Series
	add := func(name string, own Labels, samples []Sample) {
		labels := Labels{"namespace": u.Namespace, "pod": u.Pod, "job": "kubelet", "metrics_path": "/metrics/cadvisor"}
		for _, more := range []Labels{identity, own, u.Labels} {
			maps.Copy(labels, more)
		}
		series = append(series, Series{Name: cmp.Or(u.Names[name], name), Labels: labels, Samples: samples})
	}
	if u.CPU != nil {
		add("container_cpu_usage_seconds_total", Labels{"cpu": "total"}, u.counter(u.CPU, 1))
	}
	if u.Memory != nil {
		add("container_memory_working_set_bytes", nil, u.gauge(u.Memory))
	}
	if u.Memory != nil && u.PageCache != nil {
		add("container_memory_usage_bytes", nil, u.gauge(func(at time.Time) float64 { return u.Memory(at) + u.PageCache(at) }))
	}
	if u.Throttled != nil {
		add("container_cpu_cfs_periods_total", nil, u.counter(Flat(1), cfsPeriodsPerSecond))
		add("container_cpu_cfs_throttled_periods_total", nil, u.counter(u.Throttled, cfsPeriodsPerSecond))
	}
	if u.Waiting != nil {
		add("container_pressure_cpu_waiting_seconds_total", nil, u.counter(u.Waiting, 1))
	}
	if u.OOMEvents != nil {
		add("container_oom_events_total", nil, u.gauge(u.OOMEvents))
	}
	return series
}

func (u Usage) gauge(curve Curve) []Sample { return Sampled(u.From, u.To, u.Interval, curve) }

// counter integrates rate times scale, per second, from zero.
func (u Usage) counter(rate Curve, scale float64) []Sample {
	samples := u.gauge(rate)
	total := 0.0
	for i, sample := range samples {
		if since := sample.Time.Sub(u.RestartAt); i > 0 && since >= 0 && since < u.Interval {
			total -= samples[i-1].Value
		}
		samples[i].Value = total
		total += sample.Value * scale * u.Interval.Seconds()
	}
	return samples
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}
