package settings

import (
	"fmt"
	"maps"
	"slices"

	words "attune.io/attune/internal/text"
)

// The longest keys and values, in bytes. A header may hold a token.
const (
	maxKeyBytes       = 128
	maxMatcherBytes   = 256
	maxParameterBytes = 1024
	maxHeaderBytes    = 8192
)

// limitPairs reports a long entry by its key alone: its value may be a credential.
func (f setting) limitPairs(pairs map[string]string, maxValueBytes int, example string) {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		switch f.text = key; {
		case len(key) > maxKeyBytes:
			f.text = words.Shorten(key, maxKeyBytes)
			f.reject(fmt.Sprintf("must have keys of at most %d bytes", maxKeyBytes), example)
		case len(pairs[key]) > maxValueBytes:
			f.reject(fmt.Sprintf("must have values of at most %d bytes", maxValueBytes), example)
		}
	}
}
