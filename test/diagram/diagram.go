// Package diagram holds the state diagrams in the docs to the tables in the code.
package diagram

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// Move is one arrow. From is empty for one that starts at [*].
type Move struct{ From, Event, To string }

var arrow = regexp.MustCompile(`(?m)^ *(?:\[\*\]|(\w+)) --> (\w+): (.+)$`)

// Read returns the arrows under a heading of a Markdown page, one for each event
// in a label, and that section's text.
func Read(t *testing.T, page, heading string) (moves map[Move]bool, section string) {
	t.Helper()
	content, err := os.ReadFile(page)
	_, section, found := strings.Cut(string(content), "# "+heading+"\n")
	if err != nil || !found {
		t.Fatalf("%s has no heading %q: %v", page, heading, err)
	}
	section, _, _ = strings.Cut(section, "\n#")
	moves = map[Move]bool{}
	for _, match := range arrow.FindAllStringSubmatch(section, -1) {
		for event := range strings.SplitSeq(match[3], ", ") {
			moves[Move{match[1], event, match[2]}] = true
		}
	}
	return moves, section
}
