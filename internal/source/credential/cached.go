// Package credential reads tokens, keys and certificates, keeps them current,
// and puts them on requests. No value ever enters an error.
package credential

import (
	"context"
	"sync"
	"time"
)

// Refresh is how long a value read from a Secret, ConfigMap or file is used.
const Refresh = 30 * time.Second

// Cached is a value that is read again when it is old or has been refused. A
// failure is never kept, so a Secret works as soon as it exists.
type Cached[T comparable] struct {
	read func(context.Context) (T, error)
	life time.Duration
	now  func() time.Time

	mu     sync.Mutex
	value  T
	readAt time.Time
}

// Cache wraps a read. A nil clock is the real one.
func Cache[T comparable](life time.Duration, now func() time.Time, read func(context.Context) (T, error)) *Cached[T] {
	if now == nil {
		now = time.Now
	}
	return &Cached[T]{read: read, life: life, now: now}
}

// Get returns the current value.
func (c *Cached[T]) Get(ctx context.Context) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.now()
	if age := now.Sub(c.readAt); !c.readAt.IsZero() && age >= 0 && age < c.life {
		return c.value, nil
	}
	value, err := c.read(ctx)
	if err == nil {
		c.value, c.readAt = value, now
	}
	return value, err
}

// Replacement is for a value that a server refused. It reports whether there is
// another by now.
func (c *Cached[T]) Replacement(ctx context.Context, refused T) (T, bool) {
	c.mu.Lock()
	if c.value == refused {
		c.readAt = time.Time{}
	}
	c.mu.Unlock()
	value, err := c.Get(ctx)
	return value, err == nil && value != refused
}
