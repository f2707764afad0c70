package closedloop

import (
	"testing"
	"time"
)

// script is an agent that gives every pod the size that a function picks.
type script struct {
	*cluster

	pick func(c *cluster, p *pod) resources
}

func (s script) restart()    {}
func (s script) watch() bool { return false }

func (s script) pass() (again bool, wake time.Time, err error) {
	for _, p := range s.pods {
		if to := s.pick(s.cluster, p); to != resourcesOf(&p.Spec) {
			written := s.edit(p)
			written.Spec.Containers[0].Resources = to.requirements()
			written.Generation++
		}
	}
	return false, time.Time{}, nil
}

func runScript(t *testing.T, install func(*cluster) agent) outcomes {
	t.Helper()
	return runAll(t, policies[1], 120, install)
}

// cut fits a pod to what it wants now, with no room to spare.
func cut(p *pod) resources {
	cpu, memory := int64(p.met.cpu)+1, int64(1.1*p.met.memory)+mi
	return resources{cpu, 2 * cpu, memory, 3 * memory / 2}
}

func TestAnAgentThatDoesNothingHarmsNobodyAndReachesNoTarget(t *testing.T) {
	all := runScript(t, func(c *cluster) agent { return script{c, func(_ *cluster, p *pod) resources { return p.original }} })
	if n := all.count(func(o *outcome) bool { return o.harmedSteps > 0 || o.seen != [harmCount]bool{} }); n > 0 {
		t.Errorf("%d histories have harm at the original size\n%s", n, all.table())
	}
	if due := all.count(func(o *outcome) bool { return o.due[heldForGood] }); due == 0 || all.failing(heldForGood) != due || all.failing(missedTarget) == 0 {
		t.Errorf("the checks on sizes did not fail\n%s", all.table())
	}
}

func TestEveryHarmLastsUnderAnAgentThatNeverGoesBack(t *testing.T) {
	all := runScript(t, func(c *cluster) agent {
		size := cut(c.pods[0])
		return script{c, func(*cluster, *pod) resources { return size }}
	})
	for h := range harmCount {
		if all.count(func(o *outcome) bool { return o.lasting[h] }) == 0 {
			t.Errorf("no %s lasted\n%s", h, all.table())
		}
	}
}

func TestEveryHarmRecursUnderAnAgentThatForgets(t *testing.T) {
	all := runScript(t, func(c *cluster) agent {
		size, until := cut(c.pods[0]), 0
		return script{c, func(c *cluster, p *pod) resources {
			for _, other := range c.pods {
				if !other.running() || other.suffering.shortSteps > 1 || other.series.lastKill.Equal(c.now) || len(c.evicted) > 0 {
					until = c.step + hour
				}
			}
			if c.step < until {
				return p.original
			}
			return size
		}}
	})
	for h := range movedHPA {
		if all.count(func(o *outcome) bool { return o.recurring[h] }) == 0 {
			t.Errorf("no %s recurred\n%s", h, all.table())
		}
	}
}
