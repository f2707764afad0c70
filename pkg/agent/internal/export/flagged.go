package export

import "sync"

// flagged is a set that is safe for concurrent use. The zero value is empty.
type flagged[K comparable] struct{ members sync.Map }

func (f *flagged[K]) has(key K) bool {
	_, found := f.members.Load(key)
	return found
}

func (f *flagged[K]) set(key K, member bool) {
	if member {
		f.members.Store(key, struct{}{})
	} else {
		f.members.Delete(key)
	}
}
