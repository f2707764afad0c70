package doctor

import (
	"strings"

	"attune.io/attune/pkg/cli/internal/ui"
)

// splitShell splits a command line at each separator that is not quoted.
func splitShell(command, separator string) (parts []string) {
	quoted, start := false, 0
	for i := 0; i < len(command); i++ {
		switch {
		case command[i] == '\'':
			quoted = !quoted
		case !quoted && command[i] == '\\':
			i++
		case !quoted && strings.HasPrefix(command[i:], separator):
			parts, start = append(parts, command[start:i]), i+len(separator)
			i = start - 1
		}
	}
	return append(parts, command[start:])
}

// foldShell breaks a command into lines that a shell joins again when they are
// pasted. What cannot be broken safely is left long.
func foldShell(command string, width int) []string {
	const indent, continued = "  ", ` \`
	if len(command) <= width {
		return []string{command}
	}
	var lines []string
	line := ""
	for _, phrase := range shellPhrases(command) {
		switch {
		case line == "":
			line = phrase
		case len(line)+1+len(phrase)+len(continued) <= width && !strings.HasPrefix(phrase, "| "):
			line += " " + phrase
		default:
			lines, line = append(lines, line+continued), indent
			for _, piece := range jsonPieces(phrase) {
				if line != indent && len(line)+len(piece)+len(continued) > width {
					lines, line = append(lines, line), indent+indent
				}
				line += piece
			}
		}
	}
	return append(lines, line)
}

// shellPhrases returns the words, with each flag or pipe joined to what follows.
func shellPhrases(command string) (phrases []string) {
	open := false
	for _, word := range splitShell(command, " ") {
		flag := word == "|" || (len(word) > 1 && word[0] == '-')
		if open && !flag {
			phrases[len(phrases)-1] += " " + word
		} else {
			phrases = append(phrases, word)
		}
		open = flag && !strings.Contains(word, "=")
	}
	return phrases
}

// jsonPieces cuts a JSON argument between its tokens, where a line break is white space.
func jsonPieces(phrase string) []string {
	if flag, _, _ := strings.Cut(phrase, " '"); flag != "-p" && flag != "--set-json" || strings.Count(phrase, "'") != 2 {
		return []string{phrase}
	}
	return ui.CutAfter(phrase, "{,")
}
