package text_test

import (
	"testing"

	"attune.io/attune/internal/text"
)

func TestShortenCutsBetweenCharacters(t *testing.T) {
	for message, want := range map[string]string{"": "", "abcd": "abcd", "abcde": "abcd...", "abcé": "abc...", "ééé": "éé..."} {
		if got := text.Shorten(message, 4); got != want {
			t.Errorf("%q gives %q, want %q", message, got, want)
		}
	}
}
