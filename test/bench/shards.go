package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
)

const shardCount = 3

// measureShards repeats a lone agent's cold start with several shards.
func (p *plan) measureShards(ctx context.Context, apps []app, lone *result) (table, error) {
	p.stage("%d workloads, %s: %d shards", lone.size, lone.layout, shardCount)
	t := table{title: fmt.Sprintf("%d shards' cold start, %s", shardCount, lone.title()), unjudged: lone.size != largeSize}
	r, err := newRig(ctx, apps, lone.backend, lone.build)
	if err != nil {
		return t, err
	}
	defer r.Close()
	if _, err := r.seedPolicies(ctx, apps, lone.layout, lone.backend.url); err != nil {
		return t, err
	}
	shards := make([]rig, shardCount)
	defer func() {
		for i := range shards {
			shards[i].agent.Kill()
		}
	}()
	for i := range shards {
		shards[i] = *r
		shards[i].log = filepath.Join(r.Dir, fmt.Sprintf("shard-%d.log", i))
		if err := shards[i].startAgent("--leader-elect", fmt.Sprint("--shards=", shardCount), fmt.Sprint("--shard=", i)); err != nil {
			return t, err
		}
	}
	if _, err := shards[0].awaitRecommended(ctx, len(apps), lone.layout); err != nil {
		return t, err
	}
	for i := range shards {
		used, err := shards[i].vitals(ctx)
		if err = errors.Join(err, shards[i].agent.Stop()); err != nil {
			return t, err
		}
		t.judge(fmt.Sprintf("Shard %d: CPU", i), fmt.Sprintf("%s, %.2fx", seconds(used.CPU), ratio(used.CPU, lone.cold.cpu)), "at most 0.5x", 2*used.CPU <= lone.cold.cpu)
		t.judge(fmt.Sprintf("Shard %d: peak resident memory", i), fmt.Sprintf("%s, %.2fx", mebibytes(used.PeakRSS), ratio(used.PeakRSS, lone.cold.peakRSS)),
			"at most 0.5x", 2*used.PeakRSS <= lone.cold.peakRSS)
	}
	return t, nil
}
