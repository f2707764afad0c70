package settings

import (
	"fmt"
	"maps"
	"slices"

	"attune.io/attune/internal/text"
)

// The longest keys and values, in bytes. A header may hold a token.
const (
	maxKeyBytes       = 128
	maxMatcherBytes   = 256
	maxParameterBytes = 1024
	maxHeaderBytes    = 8192
)

// checkPairs checks the lengths in a map, and a rule for its keys. It reports an
// entry by its key alone, because the value may be a credential.
func (f setting) checkPairs(pairs map[string]string, maxValueBytes int, breaks func(key string) bool, rule, example string) {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		switch f.text = key; {
		case len(key) > maxKeyBytes:
			f.text = text.Shorten(key, maxKeyBytes)
			f.reject(fmt.Sprintf("must have keys of at most %d bytes", maxKeyBytes), example)
		case len(pairs[key]) > maxValueBytes:
			f.reject(fmt.Sprintf("must have values of at most %d bytes", maxValueBytes), example)
		}
		if f.text = key; breaks(key) {
			f.reject(rule, example)
		}
	}
}
