package cloudwatch

import (
	"cmp"

	"attune.io/attune/internal/usage"
)

// derivation turns published metrics into a container's usage. Containers are
// published only as a share of their node; their pod has both a share and an
// amount, whose ratio is the node's size.
type derivation struct {
	signal                              usage.Signal
	statistic                           string
	containerShare, podShare, podAmount string
	// unit is how many of podAmount's make a core or a byte.
	unit float64
}

var (
	cpu    = derivation{usage.CPU, "Average", "container_cpu_utilization", "pod_cpu_utilization", "pod_cpu_usage_total", 1000}
	memory = derivation{usage.Memory, "Maximum", "container_memory_utilization", "pod_memory_utilization", "pod_memory_working_set", 1}

	derivations = []derivation{cpu, memory}
)

const sampleCount = "SampleCount"

func (r request) countsScrapes() bool { return r.statistic == sampleCount }

func scrapesOf(p *pod, container string) request {
	return request{p, container, memory.containerShare, sampleCount}
}

func requestsFor(p *pod, batch bool) (requests []request) {
	for _, d := range derivations {
		requests = append(requests, request{p, "", d.podShare, d.statistic}, request{p, "", d.podAmount, d.statistic})
		for _, container := range p.containers {
			requests = append(requests, request{p, container, d.containerShare, d.statistic})
		}
	}
	for _, container := range p.containers {
		if batch {
			requests = append(requests, scrapesOf(p, container))
		}
	}
	return requests
}

// add puts one pod's usage into its workloads' answers.
func (r reading) add(p ownedPod, results map[request]*result) {
	for _, asked := range p.requests {
		got := results[asked]
		if got.partial {
			r.sorter.Warn(p.owners, "CloudWatch marked its answer as partial")
		}
		for _, i := range p.owners {
			r.sorter.Answers[i].Capped = r.sorter.Answers[i].Capped || got.capped
		}
		if asked.countsScrapes() {
			var counts []usage.Point
			for at, count := range got.values {
				counts = append(counts, usage.Point{At: float64(at), Value: count})
			}
			r.sorter.Add(p.owners, usage.SeriesID{Container: asked.container, Signal: usage.Scrapes, Pod: p.name}, counts)
		}
	}
	r.addUsage(p, results)
}

func (r reading) addUsage(p ownedPod, results map[request]*result) {
	reported, lacking := false, ""
	for _, d := range derivations {
		share, amount := results[request{p.pod, "", d.podShare, d.statistic}], results[request{p.pod, "", d.podAmount, d.statistic}]
		unshared := 0
		for _, container := range p.containers {
			own := results[request{p.pod, container, d.containerShare, d.statistic}]
			r.sorter.Add(p.owners, usage.SeriesID{Container: container, Signal: d.signal, Pod: p.name}, d.derive(own.values, share.values, amount.values))
			if missingName(d.containerShare, own) != "" {
				unshared++
			}
			reported = reported || len(own.values) > 0
		}
		lacking = cmp.Or(lacking, missingName(d.podAmount, amount), missingName(d.podShare, share))
		if unshared == len(p.containers) {
			lacking = cmp.Or(lacking, d.containerShare)
		}
	}
	for _, i := range p.owners {
		if reported && lacking != "" {
			r.lacking[i] = cmp.Or(r.lacking[i], lacking)
		} else if reported {
			r.derived[i] = true
		}
	}
}

// missingName returns the metric's name if CloudWatch is sure to have none of it.
func missingName(metric string, r *result) string {
	if len(r.values) > 0 || r.partial || r.capped {
		return ""
	}
	return metric
}

// derive leaves a gap wherever one of the three is missing.
func (d derivation) derive(containerShare, podShare, podAmount map[int64]float64) []usage.Point {
	points := make([]usage.Point, 0, len(containerShare))
	for at, own := range containerShare {
		switch amount, known := podAmount[at]; {
		case known && own == 0:
			points = append(points, usage.Point{At: float64(at)})
		case known && podShare[at] > 0:
			points = append(points, usage.Point{At: float64(at), Value: own / podShare[at] * amount / d.unit})
		}
	}
	return points
}
