package ui

import (
	"cmp"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"
)

// Detect describes a stream. Colour needs a terminal, and no NO_COLOR. COLUMNS
// overrides the width, and a locale that is not UTF-8 asks for ASCII.
func Detect(w io.Writer, getenv func(string) string) Terminal {
	var terminal Terminal
	dumb := getenv("TERM") == "dumb"
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		terminal.Width, _, _ = term.GetSize(int(file.Fd()))
		terminal.Interactive = !dumb && understandsEscapes(file)
		terminal.Color = terminal.Interactive && getenv("NO_COLOR") == ""
	}
	if width, err := strconv.Atoi(getenv("COLUMNS")); err == nil && width > 0 {
		terminal.Width = width
	}
	locale := strings.ToLower(cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG"), "utf8"))
	terminal.ASCII = dumb || !strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
	return terminal
}
