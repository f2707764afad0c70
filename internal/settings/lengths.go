package settings

import (
	"fmt"
	"maps"
	"slices"

	words "attune.io/attune/internal/text"
)

// The longest keys and values, in bytes. A header may hold a token.
const (
	longestKey       = 128
	longestMatcher   = 256
	longestParameter = 1024
	longestHeader    = 8192
)

// limitPairs reports a long entry by its key alone: its value may be a credential.
func (f setting) limitPairs(pairs map[string]string, longestValue int, example string) {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		switch f.text = key; {
		case len(key) > longestKey:
			f.text = words.Shorten(key, longestKey)
			f.reject(fmt.Sprintf("must have keys of at most %d bytes", longestKey), example)
		case len(pairs[key]) > longestValue:
			f.reject(fmt.Sprintf("must have values of at most %d bytes", longestValue), example)
		}
	}
}
