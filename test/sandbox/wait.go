package sandbox

import (
	"context"
	"fmt"
	"testing"
	"time"
)

const (
	// waitTimeout is generous because it matters only when a test fails.
	waitTimeout  = 2 * time.Minute
	firstPoll    = 20 * time.Millisecond
	slowestPoll  = 500 * time.Millisecond
	pollSlowdown = 1.5
)

// Poll calls check until it returns nil. It gives up with check's last error at
// the context's deadline, or after two minutes if there is none.
func Poll(ctx context.Context, check func() error) error {
	if _, has := ctx.Deadline(); !has {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, waitTimeout)
		defer cancel()
	}
	started := time.Now()
	for pause := firstPoll; ; pause = min(slowestPoll, time.Duration(float64(pause)*pollSlowdown)) {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("still, after %s: %w", time.Since(started).Round(time.Second), err)
		case <-time.After(pause):
		}
	}
}

// Eventually waits up to two minutes for check to return nil. Have check's
// error say what it saw, since that is the failure message.
func Eventually(t testing.TB, what string, check func() error) {
	t.Helper()
	EventuallyWithin(t, waitTimeout, what, check)
}

// EventuallyWithin is Eventually for what takes longer, such as a cooldown.
func EventuallyWithin(t testing.TB, timeout time.Duration, what string, check func() error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	if err := Poll(ctx, check); err != nil {
		t.Fatalf("waiting until %s: %v", what, err)
	}
}
