package yamltext

import (
	"encoding/json"
	"regexp"
	"strings"
)

var (
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// An escaped backslash is matched so that what follows it is not.
	foreignEscape = regexp.MustCompile(`\\(?:\\|/|u[dD][89a-fA-F])`)
)

// asYAML rewrites the two JSON escapes that the YAML parser lacks: \/, and an
// emoji's surrogates. Every token stays where it was, and the file keeps its own.
func asYAML(text string) string {
	if !strings.Contains(text, `\`) || !json.Valid([]byte(text)) {
		return text
	}
	return jsonString.ReplaceAllStringFunc(text, func(quoted string) string {
		rewritten := foreignEscape.ReplaceAllStringFunc(quoted, func(escape string) string {
			switch escape[1] {
			case '/':
				return "/"
			case 'u':
				return `\ue0`
			}
			return escape
		})
		return rewritten + strings.Repeat(" ", len(quoted)-len(rewritten))
	})
}
