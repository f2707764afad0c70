package closedloop

import (
	"errors"
	"fmt"
	"time"
)

// agent sizes the cluster's pods.
type agent interface {
	// pass decides and acts once. It reports whether its own record changed, and when to wake it.
	pass() (again bool, wake time.Time, err error)
	// watch reads the newest step, and reports whether that wakes the agent.
	watch() bool
	// restart loses what the agent holds in memory, and the record if the moment says so.
	restart()
}

// policy is the settings of a run.
type policy struct {
	name, spec                   string
	lowersMemory, controlsLimits bool
	// aggressive tunes every HPA, and lets new pods leave Guaranteed.
	aggressive bool
}

const (
	// Kills and evictions come just before the end of their step, and the restart after them.
	killLead, restartLead = 20 * time.Second, 10 * time.Second
	maxPasses             = 100
)

var errRestless = errors.New("the agent never stops writing")

// loop runs one history. The agent is woken by a change of an object, by its own timer, by
// the watch and by a new measurement, and by nothing else.
type loop struct {
	*cluster

	oracle *oracle
	agent  agent
	wake   time.Time
	// stride is how many steps lie between the measurements that wake the agent while nothing happens.
	stride int
	// trace, if set, is told of each change of size.
	trace func(format string, args ...any)
}

func (l *loop) run(p policy, install func(*cluster) agent) (outcome, error) {
	l.oracle = newOracle(l.cluster)
	for l.step = range l.moments {
		if l.now = timeOf(l.step); l.step == l.installed {
			l.agent, l.changed = install(l.cluster), true
		}
		if err := l.advance(); err != nil {
			return outcome{}, fmt.Errorf("step %d: %w", l.step, err)
		}
	}
	return l.oracle.conclude(p), nil
}

func (l *loop) advance() error {
	if l.agent != nil && l.moment().agentRestarts {
		l.agent.restart()
		l.changed = true
	}
	l.control()
	l.applyResizes()
	end := timeOf(l.step + 1)
	err := l.passUntil(end.Add(-killLead))

	l.meet()
	harmed := l.oracle.observe()
	l.scrape()
	for i, p := range l.pods {
		if p.met.evicts(p.has) {
			l.evict(i)
		} else if p.met.kills(p.has) && !l.childKills {
			l.stop(p, "OOMKilled")
		}
	}
	err = errors.Join(err, l.passUntil(end.Add(-restartLead)))
	for _, p := range l.pods {
		if !p.running() {
			l.start(p)
		}
	}
	err = errors.Join(err, l.passUntil(end))

	if l.agent != nil {
		// The measurement and the watch are read side by side, so either may be first.
		if l.changed = harmed || l.eventful(); l.seed/uint64(len(patterns))%2 == 1 {
			err = errors.Join(err, l.passUntil(end))
		}
		l.changed = l.agent.watch() || l.changed
		err = errors.Join(err, l.passUntil(end))
	}
	l.oracle.judge()
	return err
}

// eventful picks the measurements that wake the agent. In a cluster all of them do; passing
// over the dull ones makes it slower here, and never faster.
func (l *loop) eventful() bool {
	if (l.step+int(l.seed))%l.stride == 0 || l.moments[l.step-1].unscraped != l.moment().unscraped {
		return true
	}
	for _, p := range l.pods {
		before, last := p.series.last[0], p.series.last[1]
		if has := p.has; last.scraped && (has.cpuRequest < p.original.cpuRequest && min(before.cpu, last.cpu) > has.cpuRequest ||
			has.memoryRequest < p.original.memoryRequest && min(before.memory, last.memory) > has.memoryRequest) {
			return true
		}
	}
	return false
}

// passUntil gives the agent its passes for what has changed, and for its timers before a time.
func (l *loop) passUntil(end time.Time) error {
	for passes := 0; l.agent != nil; passes++ {
		switch due := !l.wake.IsZero() && (l.wake.Before(end) || !l.wake.After(l.now)); {
		case passes == maxPasses:
			return errRestless
		case !l.changed && !due:
			l.now = end
			return nil
		case !l.changed && l.wake.After(l.now):
			l.now = l.wake
		}
		if err := l.pass(); err != nil {
			return err
		}
	}
	l.now = end
	return nil
}

func (l *loop) pass() error {
	l.changed = false
	again, wake, err := l.agent.pass()
	if l.wake, l.changed = wake, l.changed || again; !wake.IsZero() && !wake.After(l.now) {
		l.wake = l.now.Add(time.Second)
	}
	for _, p := range l.pods {
		if l.trace != nil && p.Generation != p.Status.ObservedGeneration {
			l.trace("step %d: %s from %v to %v; it wants %.0fm and %.0fMi", l.step, p.Name, p.has, resourcesOf(&p.Spec), p.met.cpu, p.met.memory/mi)
		}
	}
	l.applyResizes()
	return err
}
