package main

import (
	"context"
	"fmt"
	"time"

	"attune.io/attune/internal/text"
)

// etcdLimit is the default of etcd's --max-request-bytes.
const etcdLimit = 1536 << 10

// shape is an extreme of one dimension.
type shape struct {
	title  string
	layout layout
	// apps returns the shape at a number of pods or workloads.
	apps func(n int) []app
	size int
	// manyPods asks for the queries to be compared with those for two pods.
	manyPods bool
}

var shapes = []shape{
	{"One workload with %s pods", perWorkload, func(n int) []app {
		return []app{{namespace: namespaceName(0), name: "wide", pods: n, age: 24 * time.Hour}}
	}, 2000, true},
	{"A CronJob with %s past pods", perWorkload, func(n int) []app {
		return []app{{namespace: namespaceName(0), name: "report", pods: n, period: 4 * time.Minute}}
	}, 2000, true},
	{"One policy with %s workloads", perNamespace, func(n int) []app { return fleetOf(n, 1) }, 5000, false},
}

func (p *plan) measureShapes(ctx context.Context, out *report) error {
	for _, s := range shapes {
		t, err := p.measureShape(ctx, s)
		if err != nil {
			return fmt.Errorf("%s: %w", t.title, err)
		}
		out.print(t)
	}
	return nil
}

func (p *plan) measureShape(ctx context.Context, s shape) (table, error) {
	t := table{title: fmt.Sprintf(s.title, text.Count(s.size))}
	p.stage("%s", t.title)
	coldOnly := &plan{progress: p.progress, profileDir: p.profileDir, generatedFrom: targetSize}
	apps := s.apps(s.size)
	b, err := coldOnly.backendFor(ctx, apps)
	if err != nil {
		return t, err
	}
	defer b.close()
	t.title += ", " + b.String()
	large := &result{size: len(apps), layout: s.layout, backend: b}
	if err := coldOnly.measureCase(ctx, apps, large); err != nil {
		return t, err
	}
	t.add("Cold start", large.cold.timing())
	t.add("Peak resident memory", mebibytes(large.peakRSS))
	t.judge("Largest record or policy", fmt.Sprintf("%d KiB", large.cold.largestObject>>10),
		"under a third of etcd's 1,536 KiB", 3*large.cold.largestObject < etcdLimit)
	if !s.manyPods {
		t.add("Queries", large.cold.asked())
		return t, nil
	}
	// The same backend serves it, since only the queries' text is compared.
	small := &result{size: 1, layout: s.layout, backend: b}
	coldOnly.profileDir = ""
	err = coldOnly.measureCase(ctx, s.apps(2), small)
	t.judge("Queries", large.cold.asked(), "as for two pods: "+small.cold.asked(),
		large.cold.longestQuery <= small.cold.longestQuery && large.cold.queries <= small.cold.queries)
	return t, err
}
