package agent_test

import (
	"errors"
	"sync"
	"time"

	"k8s.io/utils/clock"
	clocktesting "k8s.io/utils/clock/testing"
)

// loop is a part of the agent that sleeps on the clock.
type loop string

const (
	// measureLoop sleeps on NewTimer, and applyLoop on AfterFunc.
	measureLoop loop = "measure"
	applyLoop   loop = "apply"
)

// agentClock is a fake clock that knows which loops have a timer running.
type agentClock struct {
	*clocktesting.FakeClock

	mu sync.Mutex
	// timers holds each timer until it is stopped.
	timers map[*loopTimer]struct{}
}

type loopTimer struct {
	clock.Timer

	clock *agentClock
	loop  loop
	due   time.Time
}

func newAgentClock() *agentClock {
	return &agentClock{FakeClock: clocktesting.NewFakeClock(time.Now()), timers: map[*loopTimer]struct{}{}}
}

func (c *agentClock) NewTimer(d time.Duration) clock.Timer {
	return c.keep(measureLoop, c.Now().Add(d), c.FakeClock.NewTimer(d))
}

func (c *agentClock) AfterFunc(d time.Duration, do func()) clock.Timer {
	return c.keep(applyLoop, c.Now().Add(d), c.FakeClock.AfterFunc(d, do))
}

func (c *agentClock) keep(l loop, due time.Time, timer clock.Timer) clock.Timer {
	kept := &loopTimer{Timer: timer, clock: c, loop: l, due: due}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.timers[kept] = struct{}{}
	return kept
}

func (t *loopTimer) Stop() bool {
	t.clock.mu.Lock()
	delete(t.clock.timers, t)
	t.clock.mu.Unlock()
	return t.Timer.Stop()
}

func (c *agentClock) sleeps(l loop) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for timer := range c.timers {
		if timer.loop == l && timer.due.After(c.Now()) {
			return true
		}
	}
	return false
}

// advance moves the agent's clock on. The agent must already have fixed the time
// that is to pass: wait for a status that shows it, or use awaitTimer.
func (w *world) advance(d time.Duration) { w.clock.Step(d) }

// awaitTimer waits until a loop has no attempt under way. A backoff counts from
// the reply, so a jump that comes before the reply does not shorten it.
func (w *world) awaitTimer(l loop) {
	w.t.Helper()
	w.Eventually("the "+string(l)+" loop has set its timer", func() error {
		if !w.clock.sleeps(l) {
			return errors.New("it has none")
		}
		return nil
	})
}

// skipBackoff brings on a loop's next attempt.
func (w *world) skipBackoff(l loop) {
	w.t.Helper()
	w.awaitTimer(l)
	w.advance(longestBackoff)
}
