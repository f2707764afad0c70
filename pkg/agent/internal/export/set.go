package export

import "sync"

// syncSet is a set that is safe for concurrent use. The zero value is empty.
type syncSet[K comparable] struct{ members sync.Map }

func (f *syncSet[K]) has(key K) bool {
	_, found := f.members.Load(key)
	return found
}

func (f *syncSet[K]) set(key K, member bool) {
	if member {
		f.members.Store(key, struct{}{})
	} else {
		f.members.Delete(key)
	}
}
