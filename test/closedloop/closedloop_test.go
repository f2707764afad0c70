// Package closedloop runs the agent's core on simulated workloads whose usage answers to
// their size, and judges it by what they wanted and got. docs/sandbox.md has the method.
package closedloop

import (
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

var (
	histories = flag.Int("histories", 2000, "how many histories to run under each policy")
	firstSeed = flag.Uint64("seed", 0, "the first history's seed; with -histories 1, its resizes are logged")
	stride    = flag.Int("stride", 6*hour, "steps between measurements while nothing happens; 1 wakes the agent for each")
	shown     = flag.Int("findings", 5, "how many findings of each check to show")
)

var policies = []policy{
	{name: "defaults", spec: "updateStrategy: {type: Auto}"},
	{name: "decreases", lowersMemory: true, controlsLimits: true, spec: "updateStrategy: {type: Auto}, cpu: {controlledValues: RequestsAndLimits}, " +
		"memory: {allowDecrease: true, controlledValues: RequestsAndLimits}"},
	{name: "aggressive", lowersMemory: true, aggressive: true, spec: "preset: Aggressive, updateStrategy: {type: Auto}"},
}

func TestAutoLeavesNoWorkloadWorseOff(t *testing.T) {
	// The live heap is tiny, so the default would collect all the time.
	defer debug.SetGCPercent(debug.SetGCPercent(1000))
	for _, p := range policies {
		t.Run(p.name, func(t *testing.T) {
			install, err := installer(p)
			if err != nil {
				t.Fatal(err)
			}
			all := runAll(t, p, *histories, install)
			t.Log("\n" + all.table())
			for c := range checkCount {
				if found := all.findings(c); len(found) > 0 {
					t.Errorf("%d findings:\n%s", len(found), strings.Join(found[:min(*shown, len(found))], "\n"))
				}
			}
		})
	}
}

// outcomes holds those of consecutive seeds.
type outcomes []outcome

func runAll(t *testing.T, p policy, count int, install func(*cluster) agent) outcomes {
	t.Helper()
	all := make(outcomes, count)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(next.Add(1) - 1); i < count; i = int(next.Add(1) - 1) {
				l := &loop{cluster: newCluster(newHistory(*firstSeed + uint64(i))), stride: *stride}
				if count == 1 {
					l.trace = t.Logf
				}
				var err error
				if all[i], err = l.run(p, install); err != nil {
					t.Errorf("%v: %v", l.history, err)
				}
			}
		})
	}
	workers.Wait()
	return all
}

func (all outcomes) count(holds func(*outcome) bool) (n int) {
	for i := range all {
		if holds(&all[i]) {
			n++
		}
	}
	return n
}

func (all outcomes) failing(c check) int {
	return all.count(func(o *outcome) bool {
		return slices.ContainsFunc(o.findings, func(f finding) bool { return f.check == c })
	})
}

func (all outcomes) findings(c check) (texts []string) {
	for i, o := range all {
		for _, f := range o.findings {
			if f.check == c {
				texts = append(texts, fmt.Sprintf("%s [%v]", f.text, newHistory(*firstSeed+uint64(i))))
			}
		}
	}
	return texts
}

// table counts histories.
func (all outcomes) table() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%-18s %6s %6s %8s %14s\n", fmt.Sprintf("%d histories", len(all)), "seen", "lasted", "recurred", "again, larger")
	for h := range harmCount {
		fmt.Fprintf(&out, "%-18s %6d %6d %8d %14d\n", h, all.count(func(o *outcome) bool { return o.seen[h] }),
			all.count(func(o *outcome) bool { return o.lasting[h] }), all.count(func(o *outcome) bool { return o.recurring[h] }),
			all.count(func(o *outcome) bool { return o.again[h] }))
	}
	fmt.Fprintf(&out, "%-18s %6d %6d %8d %14d\n", "any harm",
		all.count(func(o *outcome) bool { return slices.Contains(o.seen[:], true) }), all.failing(lasted), all.failing(recurred),
		all.count(func(o *outcome) bool { return slices.Contains(o.again[:], true) }))
	fmt.Fprintf(&out, "steady, and off target: %d of %d\n", all.failing(missedTarget), all.count(func(o *outcome) bool { return o.due[missedTarget] }))
	fmt.Fprintf(&out, "oversized, and held for good: %d of %d\n", all.failing(heldForGood), all.count(func(o *outcome) bool { return o.due[heldForGood] }))
	fmt.Fprintf(&out, "oversized, and kept by an untuned HPA or the Guaranteed class: %d\n", all.count(func(o *outcome) bool { return o.exempt }))
	var sum outcome
	for _, o := range all {
		sum.podSteps, sum.harmedSteps = sum.podSteps+o.podSteps, sum.harmedSteps+o.harmedSteps
		for r := range bothResources {
			sum.requested[r], sum.given[r] = sum.requested[r]+o.requested[r], sum.given[r]+o.given[r]
		}
	}
	fmt.Fprintf(&out, "harmed steps of pods: %d of %d\n", sum.harmedSteps, sum.podSteps)
	fmt.Fprintf(&out, "requests in the last three days, of the original: CPU %.0f%%, memory %.0f%%",
		100*sum.requested[0]/sum.given[0], 100*sum.requested[1]/sum.given[1])
	return out.String()
}
