package verdict

import (
	"slices"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Fix is what would lift a verdict, and Command one of its commands.
type (
	Fix     = v1alpha1.Remedy
	Command = v1alpha1.Command
)

// Kubectl returns a kubectl command.
func Kubectl(words ...string) Command { return append(Command{"kubectl"}, words...) }

// Run returns a fix with one command. Advice may be empty, and so may the effect
// of a command that only reads.
func Run(advice, effect string, command Command) Fix {
	return Fix{Text: advice, Effect: effect, Commands: []Command{command}}
}

// FixOf returns a verdict's fix. It keeps only kubectl commands, so that an edited
// record cannot put another program in front of the reader.
func FixOf(v v1alpha1.Verdict) Fix {
	if v.Remedy == nil {
		return Fix{Text: v.Fix}
	}
	fix := *v.Remedy
	fix.Commands = slices.DeleteFunc(slices.Clone(fix.Commands), func(c Command) bool { return len(c) == 0 || c[0] != "kubectl" })
	return fix
}

// Shell writes a command for a POSIX shell. A kubectl command also gets the
// caller's connection flags, so that it reaches the same cluster as the same user.
func Shell(command Command, connection []string) string {
	words := slices.Clone(command)
	if len(words) > 0 && words[0] == "kubectl" {
		words = append(words, connection...)
	}
	for i, word := range words {
		words[i] = text.ShellQuote(word)
	}
	return strings.Join(words, " ")
}

// Render writes a fix on one line.
func Render(fix Fix, connection []string) string {
	lines := make([]string, len(fix.Commands))
	for i, command := range fix.Commands {
		lines[i] = Shell(command, connection)
	}
	if fix.Text == "" || len(lines) == 0 {
		return fix.Text + strings.Join(lines, "; ")
	}
	return fix.Text + ": " + strings.Join(lines, "; ")
}
