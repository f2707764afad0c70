// Package memory holds what a loop keeps between passes. All of it is safe to lose.
package memory

import "sync"

// Map holds a value for each key, and is safe for concurrent use. The zero value is empty.
type Map[K comparable, V any] struct{ values sync.Map }

// Of returns a key's value, which starts as zero. Only the key's one running pass may use it.
func (m *Map[K, V]) Of(key K) *V {
	stored, _ := m.values.LoadOrStore(key, new(V))
	value, _ := stored.(*V)
	return value
}

// Has reports whether Of was called for a key since it was last forgotten.
func (m *Map[K, V]) Has(key K) bool {
	_, found := m.values.Load(key)
	return found
}

// Forget drops a key's value. No later pass sees what is still written to it.
func (m *Map[K, V]) Forget(key K) { m.values.Delete(key) }
