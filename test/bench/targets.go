package main

import (
	"fmt"
	"time"

	"attune.io/attune/internal/text"
)

// clusterWrites allows for the statuses of a few policies with many workloads.
const clusterWrites = 50

func (r *result) title() string {
	return fmt.Sprintf("%s workloads, %s, %s", text.Count(r.size), r.layout, r.backend)
}

// table holds a case's figures. Its targets count at the size they were set for.
func (r *result) table() table {
	t := table{title: r.title(), unjudged: r.size != targetSize}
	t.judge("Cold start: queries", r.cold.String(), "at most 100", r.cold.queries <= 100)
	if other := r.cold.samples - r.cold.usageSamples; r.backend.real() {
		t.judge("Cold start: samples besides usage", fmt.Sprintf("%.1f%% on top", 100*ratio(other, r.cold.usageSamples)), "at most a fifth", 5*other <= r.cold.usageSamples)
	}
	writes := map[layout]int{perWorkload: 4, perNamespace: 3, perCluster: 2}[r.layout]
	t.judge("Cold start: API requests", fmt.Sprintf("%s, of which %s write (API server's CPU %s)", text.Count(r.cold.requests), text.Count(r.cold.writes), seconds(r.cold.apiServerCPU)),
		fmt.Sprintf("at most %d writes a workload, and %d for the cluster", writes, clusterWrites), r.cold.writes <= writes*r.size+clusterWrites)
	r.addTimes(&t)
	if steady := r.steady; steady != nil {
		if t.add("Steady hour: queries", steady.String()); r.backend.real() {
			t.judge("Steady hour: usage samples read", fmt.Sprintf("1/%.1f of a cold start (all samples: 1/%.1f)", ratio(r.cold.usageSamples, steady.usageSamples), ratio(r.cold.samples, steady.samples)),
				"at most 1/80", steady.usageSamples > 0 && 80*steady.usageSamples <= r.cold.usageSamples)
		}
		t.judge("Steady hour: API requests", fmt.Sprintf("%.2f per workload, %d LIST", ratio(steady.requests, r.size), steady.lists),
			"at most 3, no LIST", steady.requests <= 3*r.size && steady.lists == 0)
		t.add("Steady hour: agent's CPU", seconds(steady.cpu))
	}
	r.addRestart(&t)
	if len(r.reverts) > 0 {
		p99 := r.reverts[(99*len(r.reverts)+99)/100-1]
		t.judge("OOM kill to revert, in a cold start",
			fmt.Sprintf("median %s, p99 %s, of %d", seconds(r.reverts[len(r.reverts)/2]), seconds(p99), len(r.reverts)), "p99 under 1 s", p99 < time.Second)
	}
	if c := r.plugin; c != nil {
		t.add("`kubectl get aw -A -o json`", c.kubectl.String())
		against := func(name string, own commandCost, limit float64) {
			times := ratio(own.wall, c.kubectl.wall)
			t.judge(name, fmt.Sprintf("%.2fx: %s", times, own), fmt.Sprintf("at most %gx", limit), times <= limit)
		}
		against("`recommendations -A`", c.recommendations, 1.5)
		times := ratio(c.preview.wall, c.recommendations.wall)
		t.judge("`recommendations -A --set`", fmt.Sprintf("%.2fx: %s, %d queries", times, c.preview, c.preview.queries),
			"at most 3x `recommendations -A`, no query", times <= 3 && c.preview.queries == 0)
		against("`doctor -A`", c.doctor, 3)
		t.add("`explain`", c.explain.String())
	}
	for _, one := range r.timings {
		t.add(one.name, one.String())
	}
	limit := map[int]int64{targetSize: 140 << 20, largeSize: 512 << 20}[r.size]
	t.unjudged = limit == 0
	t.judge("Peak resident memory", mebibytes(r.peakRSS), "at most "+mebibytes(limit), r.peakRSS <= limit)
	// A namespace's policy lists its workloads in its status, up to a cap.
	t.unjudged = r.layout != perCluster
	t.judge("Largest record or policy", fmt.Sprintf("%.1f KiB", float64(r.cold.largestObject)/(1<<10)), "at most 100 KiB", r.cold.largestObject <= 100<<10)
	return t
}

func (r *result) addRestart(t *table) {
	c := r.restart
	if c == nil {
		return
	}
	if r.backend.real() {
		t.judge("First minute of a restart: samples read", fmt.Sprintf("1/%.1f of a cold start, in %s queries", ratio(r.cold.samples, c.samples), text.Count(c.queries)),
			"at most 1/20", c.samples > 0 && 20*c.samples <= r.cold.samples)
	}
	t.judge("First minute of a restart: writes", fmt.Sprintf("%s, for %s", text.Count(c.writes), text.Plural(c.records, "workload")),
		"for at most 1 workload in 20", 20*c.records <= r.size && c.writes <= r.cold.writes/20)
	t.add("First minute of a restart: agent's CPU", seconds(c.cpu))
}

func (r *result) addTimes(t *table) {
	if r.writesAlone.wall == 0 {
		t.add("Cold start: time", r.cold.timing())
	} else {
		limit := r.bare.wall*3/2 + r.writesAlone.wall
		t.judge("Cold start: time", r.cold.timing(), "at most 1.5x the bare fetch plus the writes: "+seconds(limit), r.cold.wall <= limit)
		t.add("Baseline: the API writes alone", fmt.Sprintf("%s (API server's CPU %s)", seconds(r.writesAlone.wall), seconds(r.writesAlone.apiServerCPU)))
	}
	if r.bare.queries > 0 {
		t.add("Baseline: bare fetch", fmt.Sprintf("%s; %s", seconds(r.bare.wall), r.bare.traffic))
		t.add("Baseline: usual design, each pass", fmt.Sprintf("%s; %s", seconds(r.usual.wall), r.usual.traffic))
	}
}

func (t *table) addAgentGrowth(small, large *result) {
	grew := func(what string, from, to time.Duration) {
		t.judge(fmt.Sprintf("%s, %s", what, span(small, large)),
			fmt.Sprintf("%.1fx: %s to %s", ratio(to, from), seconds(from), seconds(to)), "at most 12x", to <= 12*from)
	}
	grew("Cold start's time", small.cold.wall, large.cold.wall)
	grew("Cold start's CPU", small.cold.cpu, large.cold.cpu)
	if large.steady != nil {
		grew("Steady hour's CPU", small.steady.cpu, large.steady.cpu)
	}
}

func (t *table) addPluginGrowth(small, large *result) {
	// A list of a few kinds takes one more request for each 500 objects.
	const workloadsPerPage = 50
	requests := func(name string, from, to commandCost) {
		t.judge(fmt.Sprintf("%s: requests, %s", name, span(small, large)), fmt.Sprintf("%d to %d", from.requests, to.requests),
			"none per workload", to.requests-from.requests <= (large.size-small.size)/workloadsPerPage)
	}
	requests("`recommendations -A`", small.plugin.recommendations, large.plugin.recommendations)
	requests("`recommendations -A --set`", small.plugin.preview, large.plugin.preview)
	requests("`doctor -A`", small.plugin.doctor, large.plugin.doctor)
	from, to := small.plugin.explain, large.plugin.explain
	t.judge("`explain`, "+span(small, large), fmt.Sprintf("%s to %s", from, to), "no more requests, at most 1.5x the CPU",
		to.requests <= from.requests && to.cpu <= from.cpu*3/2)
}

func span(small, large *result) string {
	return fmt.Sprintf("%s to %s workloads", text.Count(small.size), text.Count(large.size))
}

func (c cost) timing() string {
	return fmt.Sprintf("%s (agent's CPU %s)", seconds(c.wall), seconds(c.cpu))
}

func (c commandCost) String() string {
	return fmt.Sprintf("%s (CPU %s, %s)", seconds(c.wall), seconds(c.cpu), text.Plural(c.requests, "request"))
}

func (t traffic) asked() string {
	return fmt.Sprintf("%d, the longest of %s bytes", t.queries, text.Count(t.longestQuery))
}

func (t traffic) String() string {
	if t.samples == 0 {
		return text.Count(t.queries) + " queries"
	}
	return fmt.Sprintf("%s queries, %.2f million samples (Prometheus's CPU %s)", text.Count(t.queries), float64(t.samples)/1e6, seconds(t.serverCPU))
}
