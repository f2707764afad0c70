package ui

import (
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/verdict"
)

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
			spans[i] = Code("`" + part + "`")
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

// Attune returns one of the plugin's own commands.
func Attune(words ...string) verdict.Command { return append(verdict.Kubectl("attune"), words...) }

// Connection holds the flags that chose the cluster and the user. Every printed
// command repeats them, so that it does not reach another cluster when pasted.
type Connection []string

// In adds the context of one cluster among several. The name may be empty.
func (c Connection) In(context string) Connection {
	if context == "" {
		return c
	}
	return append(slices.Clip(c), "--context", context)
}

// Command is a command to paste.
func (c Connection) Command(command verdict.Command) Span { return Code(verdict.Shell(command, c)) }

// Sprintf is fmt.Sprintf that writes each command among args between backquotes, for Prose.
func (c Connection) Sprintf(format string, args ...any) string {
	args = slices.Clone(args)
	for i, arg := range args {
		if command, ok := arg.(verdict.Command); ok {
			args[i] = "`" + verdict.Shell(command, c) + "`"
		}
	}
	return fmt.Sprintf(format, args...)
}
