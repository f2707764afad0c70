// Package text words things for people. It is pure.
package text

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Clean makes text from a cluster safe on one line of a terminal. Line breaks
// and tabs become spaces. Whatever could move the cursor, start an escape
// sequence or reorder a line is escaped, so that the reader sees it.
func Clean(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, Unsafe) {
		return s
	}
	var clean strings.Builder
	for _, r := range s {
		switch {
		case r == '\n' || r == '\t' || r == '\r':
			clean.WriteByte(' ')
		case Unsafe(r) && r < utf8.RuneSelf:
			fmt.Fprintf(&clean, `\x%02x`, r)
		case Unsafe(r):
			fmt.Fprintf(&clean, `\u%04x`, r)
		default:
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

// Unsafe reports whether a terminal would act on a character and not show it.
func Unsafe(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

var shellWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// ShellQuote makes s one word of a POSIX shell command.
func ShellQuote(s string) string {
	if shellWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
