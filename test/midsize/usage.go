package midsize

import (
	"context"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox/prom"
)

const (
	day = 24 * time.Hour
	// history is how far back the first pods' usage goes.
	history = 7*day + time.Hour
	// interval is the time between samples, the longest that gives every five minutes a rate.
	interval = 2 * time.Minute
	// watched is how far back throttling and pressure go.
	watched = 2 * time.Hour
)

// scraper stands in for cAdvisor: it keeps each running container's series written up to the clock.
type scraper struct {
	server *prom.Server

	mu        sync.Mutex
	workloads map[client.ObjectKey]*scraped
	runs      map[types.UID][]*run
}

type scraped struct {
	Workload

	// pods counts those seen, to give each a noise of its own.
	pods int
	// nextRun is when a CronJob next starts.
	nextRun time.Time
}

// run is one container's series, and how far they are written.
type run struct {
	usage prom.Usage
	// limited is whether it has a CPU limit, and so series of throttling.
	limited bool
	until   time.Time
	last    map[string]float64
}

// track gives the workloads' present pods, and CronJobs, a week of usage.
func (s *scraper) track(ctx context.Context, workloads []Workload, pods []*corev1.Pod, now, firstRun time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var series []prom.Series
	for _, w := range workloads {
		tracked := &scraped{Workload: w, nextRun: firstRun}
		s.workloads[w.key()] = tracked
		for _, pod := range pods {
			if workloadOf(pod) != w.key() {
				continue
			}
			s.runs[pod.UID] = tracked.start(pod.Name, pod.Spec.NodeName, now.Add(-history))
			for _, r := range s.runs[pod.UID] {
				// A limit falls only on evidence that includes a start.
				r.usage.RestartAt = now.Add(-4 * day).Truncate(interval)
				series = append(series, r.extend(now.Add(-watched))...)
			}
		}
	}
	return s.server.Write(ctx, series...)
}

// scrape writes the usage of the running pods, and of CronJobs' runs, up to a little past now.
func (s *scraper) scrape(ctx context.Context, pods []*corev1.Pod, from, now time.Time) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var series []prom.Series
	for _, pod := range pods {
		w := s.workloads[workloadOf(pod)]
		if w == nil || w.Kind == CronJob || pod.Status.Phase != corev1.PodRunning {
			continue
		}
		if s.runs[pod.UID] == nil {
			s.runs[pod.UID] = w.start(pod.Name, pod.Spec.NodeName, from)
		}
		for _, r := range s.runs[pod.UID] {
			r.usage.Waiting = prom.Flat(0.002)
			if r.limited {
				r.usage.Throttled = prom.Flat(0)
			}
			series = append(series, r.extend(now.Add(interval))...)
		}
	}
	for _, w := range s.workloads {
		for ; w.Kind == CronJob && w.nextRun.Before(now); w.nextRun = w.nextRun.Add(day) {
			// As the controllers name a Job and its pod.
			for _, r := range w.start(fmt.Sprintf("%s-%d-x7k2p", w.Name, w.nextRun.Unix()/60), "", w.nextRun) {
				series = append(series, r.extend(w.nextRun.Add(runLength))...)
			}
		}
	}
	return s.server.Write(ctx, series...)
}

func workloadOf(pod *corev1.Pod) client.ObjectKey {
	return client.ObjectKey{Namespace: pod.Namespace, Name: pod.Labels[nameLabel]}
}

// start returns the runs of a new pod's containers.
func (w *scraped) start(pod, node string, at time.Time) (runs []*run) {
	w.pods++
	containers := w.Containers
	if w.Mesh {
		containers = append(slices.Clone(containers), Proxy)
	}
	for _, c := range containers {
		cores, bytes := c.Millicores/1000, c.Mebibytes*prom.Mi
		if w.BusyOn != "" && strings.HasPrefix(node, string(w.BusyOn)) {
			cores, bytes = 9*cores, 3*bytes
		}
		seed := fnv.New64()
		fmt.Fprint(seed, w.key(), c.Name, w.pods)
		usage := prom.Usage{
			Namespace: w.Namespace, Pod: pod, Container: c.Name, Run: w.pods, Interval: interval,
			Labels: prom.Labels{"node": node, "instance": node},
			CPU:    wave(0.5*cores, 0.98*cores, 0.08, seed.Sum64()), Memory: wave(0.88*bytes, 0.99*bytes, 0.015, ^seed.Sum64()),
		}
		if w.Kind == CronJob {
			usage.CPU, usage.Memory = wave(0.95*cores, 0.95*cores, 0.08, seed.Sum64()), wave(0.99*bytes, 0.99*bytes, 0.015, ^seed.Sum64())
		}
		limits := c.Resources().Limits
		runs = append(runs, &run{usage: usage, limited: !limits.Cpu().IsZero(), until: at.Truncate(interval), last: map[string]float64{}})
	}
	return runs
}

// wave goes from low at midnight, UTC, to high at noon. Each sample is off by up to the share noise.
func wave(low, high, noise float64, seed uint64) prom.Curve {
	return func(at time.Time) float64 {
		angle := 2 * math.Pi * float64(at.Sub(at.Truncate(day))) / float64(day)
		var random rand.PCG
		random.Seed(seed, uint64(at.Unix()))
		return (low + (high-low)*(1-math.Cos(angle))/2) * (1 + noise*(2*float64(random.Uint64())/math.MaxUint64-1))
	}
}

// extend returns the samples that follow those written, with each counter carried on.
func (r *run) extend(to time.Time) []prom.Series {
	if to = to.Truncate(interval); !to.After(r.until) {
		return nil
	}
	r.usage.From, r.usage.To, r.until = r.until, to, to
	all := r.usage.Series()
	for i := range all {
		series := &all[i]
		last, begun := r.last[series.Name]
		if begun {
			series.Samples = series.Samples[1:]
		}
		if strings.HasSuffix(series.Name, "_total") {
			for j := range series.Samples {
				series.Samples[j].Value += last
			}
		}
		r.last[series.Name] = series.Samples[len(series.Samples)-1].Value
	}
	return all
}
