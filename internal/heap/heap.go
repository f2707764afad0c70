// Package heap sets how much garbage a process may hold.
package heap

import (
	"math"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Between collections the heap may grow by minSlack, and by slackPercent of what
// is live. An agent is mostly idle caches, whose memory Go's default would double;
// but a small heap with a small share would be collected all the time.
const (
	minSlack         = 10 << 20
	slackPercent     = 15
	goDefaultPercent = 100
)

// KeepSmall has the process spend CPU time on a smaller heap, unless GOGC is set.
func KeepSmall() {
	if os.Getenv("GOGC") != "" {
		return
	}
	go follow(gcPercent, debug.SetGCPercent)
}

// follow keeps a setting of the collector in step with the live heap.
func follow[T comparable](wanted func(liveBytes uint64) T, set func(T) T) {
	live, current := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, wanted(0)
	set(current)
	for range time.Tick(time.Second / 4) {
		metrics.Read(live)
		// Setting it stops the world.
		if next := wanted(live[0].Value.Uint64()); next != current {
			set(next)
			current = next
		}
	}
}

func gcPercent(liveBytes uint64) int {
	return int(min(slackPercent+100*minSlack/max(liveBytes, 1), goDefaultPercent))
}

// budget leaves room under 250 MiB for the program's own pages.
const budget = 190 << 20

// KeepInBudget has a command collect sooner as it nears its budget, unless GOGC or GOMEMLIMIT is set.
func KeepInBudget() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		go follow(memoryLimit, debug.SetMemoryLimit)
	}
}

// memoryLimit gives the budget up for a job that needs more, which would otherwise do little but collect.
func memoryLimit(liveBytes uint64) int64 {
	if liveBytes > budget-minSlack {
		return math.MaxInt64
	}
	return budget
}
