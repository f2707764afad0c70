package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/test/sandbox"
)

// build is an agent to measure. The zero value is this checkout's.
type build struct {
	// checkout supplies the CRDs and the chart's roles.
	checkout string
	// program is that checkout's own benchmark, which runs its agent when
	// childVariable is set.
	program string
}

func (b build) String() string {
	if b.checkout == "" {
		return "this build"
	}
	return b.checkout
}

// parseCheckout fails for a directory whose agent could not be measured.
func parseCheckout(dir string) (string, error) {
	if _, err := os.Stat(filepath.Join(dir, "test", "bench", "child.go")); err != nil {
		return "", fmt.Errorf("give the root of another checkout of Attune: %w", err)
	}
	return filepath.Abs(dir)
}

// compile builds another checkout's benchmark. It writes nothing in that checkout.
func compile(ctx context.Context, checkout string) (build, error) {
	root, err := sandbox.Root()
	if err != nil {
		return build{}, err
	}
	b := build{checkout: checkout, program: filepath.Join(root, "bin", "sandbox", "bench-other")}
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", b.program, "./test/bench")
	cmd.Dir = checkout
	if output, err := cmd.CombinedOutput(); err != nil {
		return b, fmt.Errorf("build %s: %w\n%s", checkout, err, output)
	}
	return b, nil
}

// compareBuilds measures this build and another on equal clusters, and prints
// them side by side. It judges no target.
func (p *plan) compareBuilds(ctx context.Context, out *report) error {
	p.stage("building %s", p.against)
	other, err := compile(ctx, p.against)
	if err != nil {
		return err
	}
	for _, size := range p.sizes {
		if err := p.compareAt(ctx, size, other, out); err != nil {
			return err
		}
	}
	p.stage("done")
	return nil
}

func (p *plan) compareAt(ctx context.Context, size int, other build, out *report) error {
	apps := fleetOf(size, namespaces)
	p.stage("%d workloads: loading usage", size)
	b, err := p.backendFor(ctx, apps)
	if err != nil {
		return err
	}
	defer b.close()
	// Otherwise the first build to run would pay for warming the server.
	if _, err := fetch(ctx, b, batchedQueries(apps)); err != nil {
		return err
	}
	for _, how := range p.layouts {
		runs := map[build][]*result{}
		for _, next := range alternate(other, build{}, p.rounds) {
			p.stage("measuring %s", next)
			one := &result{size: size, layout: how, backend: b, build: next}
			if err := p.measureCase(ctx, apps, one); err != nil {
				return fmt.Errorf("%d workloads, %s, %s: %w", size, how, next, err)
			}
			runs[next] = append(runs[next], one)
		}
		fmt.Fprint(out.out, sideBySide(runs[other], runs[build{}]))
	}
	return nil
}

// alternate swaps the order in each round, so that a machine which gets steadily
// faster or slower favours neither build.
func alternate(a, b build, rounds int) (order []build) {
	for range rounds {
		order = append(order, a, b)
		a, b = b, a
	}
	return order
}

// figure is a row of the comparison.
type figure struct {
	name   string
	steady bool
	of     func(*result) int64
	format func(int64) string
}

func formatTime(nanoseconds int64) string { return seconds(time.Duration(nanoseconds)) }

var figures = []figure{
	{"Cold start: time", false, func(r *result) int64 { return int64(r.cold.wall) }, formatTime},
	{"Cold start: agent's CPU", false, func(r *result) int64 { return int64(r.cold.cpu) }, formatTime},
	{"Cold start: queries", false, func(r *result) int64 { return int64(r.cold.queries) }, text.Count[int64]},
	{"Cold start: usage samples", false, func(r *result) int64 { return r.cold.usageSamples }, text.Count[int64]},
	{"Cold start: all samples", false, func(r *result) int64 { return r.cold.samples }, text.Count[int64]},
	{"Cold start: API requests", false, func(r *result) int64 { return int64(r.cold.requests) }, text.Count[int64]},
	{"Steady hour: agent's CPU", true, func(r *result) int64 { return int64(r.steady.cpu) }, formatTime},
	{"Steady hour: queries", true, func(r *result) int64 { return int64(r.steady.queries) }, text.Count[int64]},
	{"Steady hour: usage samples", true, func(r *result) int64 { return r.steady.usageSamples }, text.Count[int64]},
	{"Steady hour: all samples", true, func(r *result) int64 { return r.steady.samples }, text.Count[int64]},
	{"Steady hour: API requests", true, func(r *result) int64 { return int64(r.steady.requests) }, text.Count[int64]},
	{"Peak resident memory", false, func(r *result) int64 { return r.peakRSS }, mebibytes},
}

// over gives the mean of some runs, and a cell that also has their range if they differ.
func (f figure) over(runs []*result) (mean int64, cell string) {
	var values []int64
	var sum int64
	for _, r := range runs {
		values, sum = append(values, f.of(r)), sum+f.of(r)
	}
	mean = sum / int64(len(runs))
	if low, high := f.format(slices.Min(values)), f.format(slices.Max(values)); low != high {
		return mean, fmt.Sprintf("%s (%s to %s)", f.format(mean), low, high)
	}
	return mean, f.format(mean)
}

func sideBySide(other, own []*result) string {
	var table strings.Builder
	first := own[0]
	fmt.Fprintf(&table, "### %s workloads, %s, %s: %s of each build\n\n| Measure | %s | This build | Ratio |\n|---|---|---|---|\n",
		text.Count(first.size), first.layout, first.backend, text.Plural(len(own), "run"), other[0].build)
	for _, f := range figures {
		if f.steady && first.steady == nil {
			continue
		}
		before, beforeCell := f.over(other)
		after, afterCell := f.over(own)
		times := ""
		if before > 0 {
			times = fmt.Sprintf("%.2fx", ratio(after, before))
		}
		fmt.Fprintf(&table, "| %s | %s | %s | %s |\n", f.name, beforeCell, afterCell, times)
	}
	return table.String() + "\n"
}
