package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const commandRuns = 5

// result is one size in one layout. What was not measured is nil or zero.
type result struct {
	size    int
	layout  layout
	backend *backend
	build   build

	cold    coldCost
	steady  *cost
	restart *cost
	peakRSS int64
	plugin  *pluginCost
	timings []timing
	reverts []time.Duration

	bare, usual baseline
	writesAlone writes
}

func (p *plan) measureSize(ctx context.Context, size int, out *report) (results []*result, err error) {
	apps := fleetOf(size, namespaces)
	p.stage("%d workloads: loading usage", size)
	b, err := p.backendFor(ctx, apps)
	if err != nil {
		return nil, err
	}
	defer b.close()
	var bare, usual baseline
	if p.has(partBaselines) {
		p.stage("%d workloads: baselines", size)
		var bareErr, usualErr error
		// The usual design goes first, and so warms the server for the others.
		usual, usualErr = fetch(ctx, b, usualQueries(apps))
		bare, bareErr = fetch(ctx, b, batchedQueries(apps))
		if err := errors.Join(bareErr, usualErr); err != nil {
			return nil, err
		}
	}
	for _, how := range p.layouts {
		one := &result{size: size, layout: how, backend: b, bare: bare, usual: usual}
		if err := p.measureCase(ctx, apps, one); err != nil {
			return nil, fmt.Errorf("%d workloads, %s: %w", size, how, err)
		}
		if p.killsAt(size) {
			p.stage("%d workloads, %s: OOM kills", size, how)
			if one.reverts, err = measureReverts(ctx, apps, how, b, one.cold.wall); err != nil {
				return nil, err
			}
		}
		out.print(one.table())
		results = append(results, one)
		if p.has(partShards) && size == slices.Max(p.sizes) {
			shards, err := p.measureShards(ctx, apps, one)
			if err != nil {
				return nil, err
			}
			out.print(shards)
		}
	}
	return results, nil
}

// killsAt picks one size for the OOM kills: the target size, or the largest below it.
func (p *plan) killsAt(size int) bool {
	nearer := func(other int) bool { return size < other && other <= targetSize }
	return p.has(partRevert) && size <= targetSize && !slices.ContainsFunc(p.sizes, nearer)
}

func (p *plan) backendFor(ctx context.Context, apps []app) (*backend, error) {
	switch size := len(apps); {
	case size >= p.generatedFrom:
		return startGenerated(slices.Concat(apps, victims())), nil
	case size == targetSize || p.killsAt(size):
		return startPrometheus(ctx, slices.Concat(apps, victims()))
	default:
		return startPrometheus(ctx, apps)
	}
}

func (p *plan) measureCase(ctx context.Context, apps []app, one *result) error {
	stage := func(name string) { p.stage("%d workloads, %s: %s", one.size, one.layout, name) }
	stage("starting the cluster")
	r, err := newRig(ctx, apps, one.backend, one.build)
	if err != nil {
		return err
	}
	defer r.Close()
	if p.profileDir != "" {
		r.profile = filepath.Join(p.profileDir, fmt.Sprintf("%d-%s", one.size, one.layout))
		err = os.MkdirAll(p.profileDir, 0o755)
	}
	policies, seedErr := r.seedPolicies(ctx, apps, one.layout, one.backend.url)
	if err := errors.Join(err, seedErr); err != nil {
		return err
	}
	stage("cold start")
	if one.cold, err = r.coldStart(ctx, len(apps), one.layout); err != nil {
		return err
	}
	if err := r.awaitIdle(ctx); err != nil {
		return err
	}
	if p.has(partPlugin) {
		stage("plugin")
		one.plugin = &pluginCost{}
		if *one.plugin, err = r.measurePlugin(ctx, apps, policies, commandRuns); err != nil {
			return err
		}
	}
	if p.has(partCommands) {
		stage("commands")
		if one.timings, err = timeCommands(ctx, r, apps[0]); err != nil {
			return err
		}
	}
	return p.measureAfterStart(ctx, r, apps, one)
}

func (p *plan) measureAfterStart(ctx context.Context, r *rig, apps []app, one *result) (err error) {
	stage := func(name string) { p.stage("%d workloads, %s: %s", one.size, one.layout, name) }
	var ahead time.Duration
	if p.has(partSteady) {
		stage("steady hour")
		one.steady, ahead = &cost{}, time.Hour
		if *one.steady, err = r.steadyHour(ctx); err != nil {
			return err
		}
	}
	last, err := r.vitals(ctx)
	if one.peakRSS = last.PeakRSS; err == nil && p.has(partRestart) {
		stage("restart")
		one.restart = &cost{}
		*one.restart, err = r.restart(ctx, ahead)
	}
	if err := errors.Join(err, r.agent.Stop(), r.CheckAgentPermissions()); err != nil {
		return err
	}
	if p.has(partCommands) {
		stage("webhooks")
		webhooks, err := timeWebhooks(ctx, r, apps[0])
		if one.timings = append(one.timings, webhooks...); err != nil {
			return err
		}
	}
	// Above that size it would double the run's time, and no target needs it.
	if p.has(partBaselines) && one.size <= targetSize {
		stage("writes alone")
		one.writesAlone, err = r.writesAlone(ctx)
	}
	return err
}

// compareSizes reports on what must not grow, or not faster than the cluster.
func (p *plan) compareSizes(ctx context.Context, results []*result, out *report) error {
	for _, how := range p.layouts {
		own := slices.DeleteFunc(slices.Clone(results), func(r *result) bool { return r.layout != how })
		t := table{title: fmt.Sprintf("Growth, %s", how)}
		if len(own) > 1 && p.has(partPlugin) {
			t.addPluginGrowth(own[0], own[len(own)-1])
		}
		for i := 1; i < len(own); i++ {
			t.addTimingGrowth(own[i-1], own[i])
		}
		if at := slices.IndexFunc(own, func(r *result) bool { return r.size == largeSize }); at >= 0 {
			small, err := p.likeLarge(ctx, own[at])
			if err != nil {
				return err
			}
			t.addAgentGrowth(small, own[at])
		}
		out.print(t)
	}
	return nil
}

// likeLarge measures the target size on the large one's kind of
// backend, since a generated server answers faster than Prometheus.
func (p *plan) likeLarge(ctx context.Context, large *result) (small *result, err error) {
	brief, apps := &plan{progress: p.progress}, fleetOf(targetSize, namespaces)
	if large.steady != nil {
		brief.parts = []part{partSteady}
	}
	if large.backend.real() {
		brief.generatedFrom = largeSize
	}
	small = &result{size: targetSize, layout: large.layout}
	if small.backend, err = brief.backendFor(ctx, apps); err != nil {
		return nil, err
	}
	defer small.backend.close()
	return small, brief.measureCase(ctx, apps, small)
}
