package prometheus

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// maxWatchInterval bounds how long a kill goes unseen. It is also how long
	// Prometheus returns the last value of a series that has ended.
	maxWatchInterval = 5 * time.Minute
	// minThrottledRate is in periods a second. Below it a container is held back
	// for under 1% of the time, whatever share of its few periods that is.
	minThrottledRate = 0.1
	// metricLabel is put on each series of a query over several metrics, to say which it is of.
	metricLabel = "attune_metric"
)

// StrainIntervals implements usage.StrainReader. Rates may end at any time, so
// reading often shows the second strained step as soon as it is complete.
func (*Source) StrainIntervals(s usage.Sampling) (steady, worsening time.Duration) {
	steady = min(s.Step, s.RateWindow, maxWatchInterval)
	return steady, min(steady, max(steady/5, 15*time.Second))
}

// ReadStrain implements usage.StrainReader. One pass over the last step rules out
// most containers. Only for the rest are usage and the step before it read.
func (s *Source) ReadStrain(ctx context.Context, q usage.StrainQuery) ([]usage.StrainAnswer, error) {
	r := s.newStrainRead(q)
	for _, read := range []func(context.Context) error{r.screen, r.readSteps, r.readKills} {
		if err := read(ctx); err != nil {
			return nil, err
		}
	}
	r.readNodeLoads(ctx)
	for _, c := range r.containers {
		if c.manyClusters {
			r.answers[c.workload].Err = usage.SharedPodName()
		}
		r.answers[c.workload].Readings[c.pod.name][c.name] = c.Reading
	}
	return r.answers, nil
}

// strainRead fills in the answers to one StrainQuery.
type strainRead struct {
	*Source

	sampling   usage.Sampling
	steps      []strain.Step
	answers    []usage.StrainAnswer
	containers map[containerKey]*watched
}

type containerKey struct {
	pod  podKey
	name string
}

// watched is a container's reading so far.
type watched struct {
	containerKey
	strain.Reading

	workload int
	has      v1alpha1.Size
	// throttledRate is that of the last step, in periods a second.
	throttledRate float64
	// kills holds the OOM counter of each of its runs, by cgroup.
	kills map[string]float64
	// instance is the scrape target, which stands for its node.
	instance     string
	cluster      string
	manyClusters bool
}

func (c *watched) last() *strain.Step { return &c.Steps[len(c.Steps)-1] }

// mayStarve is false only if pressure is there, and low.
func (c *watched) mayStarve() bool { return c.last().Waiting == nil || c.waits() }

func (c *watched) waits() bool {
	return c.last().Waiting != nil && *c.last().Waiting >= strain.MinWaiting
}

func (s *Source) newStrainRead(q usage.StrainQuery) *strainRead {
	r := &strainRead{Source: s, sampling: q.Sampling, containers: map[containerKey]*watched{}}
	for back := strain.SustainedSteps - 1; back >= 0; back-- {
		end := q.End.Add(-time.Duration(back) * min(q.Step, q.RateWindow))
		r.steps = append(r.steps, strain.Step{Start: end.Add(-q.RateWindow), End: end})
	}
	for i, w := range q.Workloads {
		r.answers = append(r.answers, usage.StrainAnswer{Readings: strain.Blank(w.Sizes, r.steps)})
		for pod, sizes := range w.Sizes {
			for name, has := range sizes {
				key := containerKey{podKey{w.Namespace, pod}, name}
				r.containers[key] = &watched{containerKey: key, Reading: r.answers[i].Readings[pod][name], workload: i, has: has}
			}
		}
	}
	return r
}

func (r *strainRead) end() time.Time { return r.steps[len(r.steps)-1].End }

// podsWhere returns the pods of the containers that pass a test, in order.
func (r *strainRead) podsWhere(wanted func(*watched) bool) []podKey {
	pods := map[podKey]bool{}
	for _, c := range r.containers {
		if wanted(c) {
			pods[c.pod] = true
		}
	}
	return slices.SortedFunc(maps.Keys(pods), podKey.compare)
}

// containerOf is nil for a series that nobody asked for.
func (r *strainRead) containerOf(labels map[string]string) *watched {
	c := r.containers[containerKey{r.podOf(labels), labels[r.config.ContainerLabel]}]
	if cluster := r.seriesID(labels, usage.CPU).Cluster.Value; c != nil && cluster != "" {
		c.manyClusters, c.cluster = c.manyClusters || c.cluster != "" && c.cluster != cluster, cluster
	}
	return c
}

// perContainer merges the duplicates of a series, and a container's runs, by max.
func (r *strainRead) perContainer(expression string, keep ...string) string {
	return aggregate("max", slices.Concat([]string{r.config.NamespaceLabel, r.config.PodLabel, r.config.ContainerLabel}, r.clusterLabels(), keep), expression)
}

func (r *strainRead) rate(metric string, matchers []string) string {
	return over("rate", selector(metric, matchers), r.sampling.RateWindow)
}

func (r *strainRead) screen(ctx context.Context) error {
	term := func(matchers []string) string {
		named := func(metric, expression string) string {
			return tag(expression, metricLabel, metric, r.config.PodLabel, ".*")
		}
		return strings.Join([]string{
			// A kernel without pressure reports zeros. readSteps tells those from an idle container's.
			named(waitingMetric, r.perContainer(r.rate(waitingMetric, matchers))+">0"),
			named(throttledMetric, r.perContainer(r.rate(throttledMetric, matchers))),
			named(oomMetric, r.perContainer(selector(oomMetric, matchers), cgroupLabel)),
		}, " or ")
	}
	return inPieces(r.podsWhere(func(*watched) bool { return true }), func(pods []podKey) error {
		return r.watchQuery(ctx, r.podsQuery(pods, bySiblings, term), r.end(), eachValue(func(labels map[string]string, value float64) {
			switch c, metric := r.containerOf(labels), labels[metricLabel]; {
			case c == nil:
			case metric == waitingMetric:
				raise(&c.last().Waiting, shareOf(value))
			case metric == throttledMetric:
				c.last().Throttled, c.throttledRate = new(size.Ratio(0)), max(c.throttledRate, value)
			case metric == oomMetric:
				c.countKills(labels[cgroupLabel], value)
			}
		}))
	})
}

// readSteps reads every step of the containers that the last one does not rule out.
func (r *strainRead) readSteps(ctx context.Context) error {
	mayStarve := r.podsWhere((*watched).mayStarve)
	signals := []struct {
		pods  []podKey
		term  func(matchers []string) string
		store func(c *watched, step *strain.Step, instance string, value float64)
	}{{
		mayStarve,
		func(m []string) string { return r.perContainer(r.raw(usage.CPU, m, r.sampling, false), instanceLabel) },
		func(c *watched, step *strain.Step, instance string, value float64) {
			raise(&step.Usage, v1alpha1.Millicores(usage.CPU.Amount(value)))
			c.instance = instance
		},
	}, {
		mayStarve,
		func(m []string) string {
			return r.perContainer(r.rate(waitingMetric, m) + " and " + selector(waitingMetric, m) + ">0")
		},
		func(_ *watched, step *strain.Step, _ string, value float64) { raise(&step.Waiting, shareOf(value)) },
	}, {
		r.podsWhere(func(c *watched) bool {
			return c.throttledRate >= minThrottledRate || c.waits() && c.last().Throttled != nil
		}),
		func(m []string) string { return r.perContainer(throttleRatio(m, r.sampling.RateWindow)) },
		func(_ *watched, step *strain.Step, _ string, value float64) { raise(&step.Throttled, shareOf(value)) },
	}}
	for _, signal := range signals {
		for i, step := range r.steps {
			err := inPieces(signal.pods, func(pods []podKey) error {
				return r.watchQuery(ctx, r.podsQuery(pods, byName, signal.term), step.End, eachValue(func(labels map[string]string, value float64) {
					if c := r.containerOf(labels); c != nil {
						signal.store(c, &c.Steps[i], labels[instanceLabel], value)
					}
				}))
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func shareOf(value float64) size.Ratio { return size.Ratio(usage.Throttle.Amount(value)) }

// raise keeps the largest of the values that it is given.
func raise[T ~int64](into **T, value T) {
	if *into == nil || **into < value {
		*into = &value
	}
}
