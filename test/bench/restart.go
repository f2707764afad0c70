package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// downtime outlasts the cooldown, so that each window which is read again also costs its writes.
const downtime = 65 * time.Minute

// restart stops the agent, whose clock is so far ahead, and measures the first minute of the next one.
func (r *rig) restart(ctx context.Context, ahead time.Duration) (cost, error) {
	stopErr := r.agent.Stop()
	_, takeErr := r.backend.take(ctx)
	began := time.Now()
	r.profile = ""
	if err := errors.Join(stopErr, takeErr, r.startAgent(fmt.Sprint("--ahead=", ahead+downtime))); err != nil {
		return cost{}, err
	}
	if err := r.awaitQueries(ctx, 0); err != nil {
		return cost{}, err
	}
	// The minute counts from here, so it includes all that the start itself has cost.
	asked, _ := r.backend.activity()
	if err := call(ctx, r.controlURL+"/minute", "", http.NoBody, io.Discard); err != nil {
		return cost{}, err
	}
	// Below 30 workloads, none has its turn in the first minute.
	if r.workloads >= 30 {
		if err := r.awaitQueries(ctx, asked); err != nil {
			return cost{}, err
		}
	}
	return r.costSince(ctx, began, vitals{})
}

// awaitQueries waits until the agent has made more than so many, and is idle.
func (r *rig) awaitQueries(ctx context.Context, before int) error {
	err := await(ctx, func() error {
		if queries, _ := r.backend.activity(); queries == before {
			return errors.New("the agent has not asked for new samples")
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.awaitIdle(ctx)
}
