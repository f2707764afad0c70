// Package heap sets how much garbage the agent's process may hold.
package heap

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Between collections the heap may grow by minSlack, and by slackPercent of what
// is live. An agent is mostly idle caches, whose memory Go's default would double;
// but a small heap with a small share would be collected all the time.
const (
	minSlack         = 16 << 20
	slackPercent     = 13
	goDefaultPercent = 100
)

// KeepSmall has the process spend CPU time on a smaller heap, unless GOGC is set.
func KeepSmall() {
	if os.Getenv("GOGC") != "" {
		return
	}
	go func() {
		live, current := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, goDefaultPercent
		for range time.Tick(time.Second / 4) {
			metrics.Read(live)
			// Setting it stops the world.
			if wanted := gcPercent(live[0].Value.Uint64()); wanted != current {
				debug.SetGCPercent(wanted)
				current = wanted
			}
		}
	}()
}

func gcPercent(liveBytes uint64) int {
	return int(min(slackPercent+100*minSlack/max(liveBytes, 1), goDefaultPercent))
}
