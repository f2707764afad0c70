package apply

import (
	"context"
	"sync"
	"time"

	"attune.io/attune/internal/gather"
	"attune.io/attune/pkg/api/v1alpha1"
)

// largestNode spares each pass a look at all the nodes.
type largestNode struct {
	mu     sync.Mutex
	size   v1alpha1.Size
	readAt time.Time
}

// read never returns less than before: samples from a node outlast it.
func (l *largestNode) read(ctx context.Context, from *gather.Gatherer, now time.Time) v1alpha1.Size {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.readAt) >= time.Minute {
		found := from.LargestNode(ctx)
		l.size.CPURequest, l.size.MemoryRequest = max(l.size.CPURequest, found.CPURequest), max(l.size.MemoryRequest, found.MemoryRequest)
		l.readAt = now
	}
	return l.size
}
