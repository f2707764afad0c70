package ui

import (
	"strings"
	"testing"
)

func TestProgressRedrawsOneLineOfATerminalOnly(t *testing.T) {
	for want, terminal := range map[string]Terminal{
		"": {Width: 80},
		"\r\x1b[KReading ##------ 1/4\r\x1b[KReading ######## 4/4\r\x1b[K": {Width: 21, ASCII: true, Interactive: true},
	} {
		var out strings.Builder
		bar := NewPrinter(&out, terminal).Progress()
		for _, done := range []int{1, 1, 4} {
			bar.Set("Reading", done, 4)
		}
		if bar.Done(); out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}
