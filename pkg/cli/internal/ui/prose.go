package ui

import "strings"

// Prose keeps what stands between backquotes on one line, ready to paste.
func Prose(sentence string) Text {
	parts := strings.Split(sentence, "`")
	if len(parts)%2 == 0 {
		return Text{Plain.Of(sentence)}
	}
	spans := make(Text, len(parts))
	for i, part := range parts {
		spans[i] = Plain.Of(part)
		if i%2 == 1 {
			spans[i] = Command("`" + part + "`")
		}
	}
	return spans
}

// Capital starts a sentence with a capital, unless it starts with a field or a name.
func Capital(sentence string) string {
	first, _, _ := strings.Cut(sentence, " ")
	if first == "" || strings.Trim(first, "abcdefghijklmnopqrstuvwxyz,'") != "" || first == "cpu" {
		return sentence
	}
	return strings.ToUpper(first[:1]) + sentence[1:]
}
