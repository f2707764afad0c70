package heartbeat

import (
	"fmt"
	"net/http"
	"sync"
	"time"
)

// Progress notices a loop that is stuck in one pass.
type Progress struct {
	// Now reads the clock.
	Now func() time.Time

	running sync.Map // its keys are the passes
}

type pass struct {
	loop     string
	deadline time.Time
}

// Begin notes a pass that must end within a limit. Call the result at its end.
func (p *Progress) Begin(loop string, limit time.Duration) (end func()) {
	this := &pass{loop: loop, deadline: p.Now().Add(limit)}
	p.running.Store(this, nil)
	return func() { p.running.Delete(this) }
}

// Stalled names the loop that is most overdue, or is empty.
func (p *Progress) Stalled() string {
	worst := pass{deadline: p.Now()}
	for key := range p.running.Range {
		if this, _ := key.(*pass); this.deadline.Before(worst.deadline) {
			worst = *this
		}
	}
	return worst.loop
}

// Check is a liveness probe.
func (p *Progress) Check(*http.Request) error {
	if loop := p.Stalled(); loop != "" {
		return fmt.Errorf("the %s loop is stuck", loop)
	}
	return nil
}
