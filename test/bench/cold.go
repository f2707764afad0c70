package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/discovery"

	"attune.io/attune/pkg/api/v1alpha1"
)

// cost is what the agent took over some time.
type cost struct {
	traffic
	apiUse

	wall, cpu time.Duration
	// peakRSS is the process's so far.
	peakRSS int64
}

// coldCost is the cost of a cold start.
type coldCost struct {
	cost

	// largestObject is the most JSON that a record or a policy had.
	largestObject int
	apiServerCPU  time.Duration
}

// coldStart starts an agent, and returns once so many workloads have a
// recommendation in their record and are counted in their policy's status.
func (r *rig) coldStart(ctx context.Context, workloads int, how layout) (c coldCost, err error) {
	if _, err := r.backend.take(ctx); err != nil {
		return c, err
	}
	before, err := apiServerCPU(ctx, r.Config)
	began := time.Now()
	if err := errors.Join(err, r.startAgent()); err != nil {
		return c, err
	}
	if c.largestObject, err = r.awaitRecommended(ctx, workloads, how); err != nil {
		return c, err
	}
	wall := time.Since(began)
	c.cost, err = r.costSince(ctx, began, vitals{})
	after, afterErr := apiServerCPU(ctx, r.Config)
	c.wall, c.apiServerCPU = wall, after-before
	return c, errors.Join(err, afterErr)
}

// steadyHour measures an hour of the agent's clock after a cold start.
func (r *rig) steadyHour(ctx context.Context) (cost, error) {
	if err := r.awaitIdle(ctx); err != nil {
		return cost{}, err
	}
	began := time.Now()
	before, vitalsErr := r.vitals(ctx)
	_, takeErr := r.backend.take(ctx)
	if err := errors.Join(vitalsErr, takeErr, r.passHour(ctx)); err != nil {
		return cost{}, err
	}
	return r.costSince(ctx, began, before)
}

func (r *rig) costSince(ctx context.Context, began time.Time, before vitals) (cost, error) {
	after, vitalsErr := r.vitals(ctx)
	asked, takeErr := r.backend.take(ctx)
	use, useErr := r.apiUse(r.account.UserName, began)
	return cost{traffic: asked, apiUse: use, cpu: after.CPU - before.CPU, peakRSS: after.PeakRSS}, errors.Join(vitalsErr, takeErr, useErr)
}

func (r *rig) awaitRecommended(ctx context.Context, workloads int, how layout) (largestObject int, err error) {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	go func() {
		select {
		case <-r.agent.Done():
			cancel()
		case <-ctx.Done():
		}
	}()
	var largestRecord, largestPolicy int
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		largestRecord, err = r.watchUntil(groupCtx, "attuneworkloads", workloads)
		return err
	})
	group.Go(func() (err error) {
		largestPolicy, err = r.watchUntil(groupCtx, how.resource(), workloads)
		return err
	})
	if err := group.Wait(); err != nil {
		return 0, fmt.Errorf("%w; the agent's log ends:\n%s", err, r.agent.LogTail())
	}
	return max(largestRecord, largestPolicy), nil
}

// watchEvent holds the little that is read of a record or a policy, since
// decoding takes CPU time from the agent.
type watchEvent struct {
	Object struct {
		Metadata struct{ UID string }
		Status   struct {
			Receipt   *struct{}
			Workloads struct{ WithRecommendations int }
		}
	}
}

// watchUntil watches until the objects show so many recommended workloads.
func (r *rig) watchUntil(ctx context.Context, resource string, workloads int) (largest int, err error) {
	api, err := discovery.NewDiscoveryClientForConfig(r.Config)
	if err != nil {
		return 0, err
	}
	counted, total := map[string]int{}, 0
	// The API server ends a watch that falls behind, and the client one that lasts long.
	for total < workloads {
		stream, err := api.RESTClient().Get().AbsPath("/apis", v1alpha1.GroupVersion.String(), resource).
			Param("watch", "true").Param("resourceVersion", "0").Stream(ctx)
		if err != nil {
			return 0, fmt.Errorf("%s show %d of %d workloads recommended: %w", resource, total, workloads, err)
		}
		for decoder := json.NewDecoder(stream); total < workloads; {
			var event watchEvent
			offset := decoder.InputOffset()
			if decoder.Decode(&event) != nil {
				break
			}
			uid, count := event.Object.Metadata.UID, event.Object.Status.Workloads.WithRecommendations
			if event.Object.Status.Receipt != nil {
				count = 1
			}
			total, counted[uid] = total+count-counted[uid], count
			largest = max(largest, int(decoder.InputOffset()-offset))
		}
		_ = stream.Close()
	}
	return largest, nil
}
