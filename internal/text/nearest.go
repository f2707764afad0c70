package text

import "strings"

// Nearest returns the candidate that name was most likely meant to be, if any
// is close: within a few typos, or containing it. Ties go to the first
// in alphabetical order.
func Nearest(name string, candidates []string) (nearest string, found bool) {
	typed := strings.ToLower(name)
	fewestTypos := 0
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		typos := distance([]rune(typed), []rune(lower))
		related := min(len(typed), len(lower)) >= 3 && (strings.Contains(lower, typed) || strings.Contains(typed, lower))
		if typos > max(1, len(typed)/3) && !related {
			continue
		}
		if !found || typos < fewestTypos || typos == fewestTypos && candidate < nearest {
			nearest, fewestTypos, found = candidate, typos, true
		}
	}
	return nearest, found
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			substitute := previous[j]
			if a[i] != b[j] {
				substitute++
			}
			row[j+1] = min(substitute, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
