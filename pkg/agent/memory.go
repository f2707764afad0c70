package agent

import (
	"os"
	"runtime/debug"
)

// heapSlack is how far, in percent, the heap grows between collections. An agent
// is mostly idle caches, whose memory Go's default of 100 would double.
const heapSlack = 25

// FavorMemory has the process spend CPU time on a smaller heap, unless GOGC is set.
func FavorMemory() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(heapSlack)
	}
}
