package verdict

import (
	"cmp"
	"slices"
	"strings"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Fix is what would lift a verdict.
type Fix = v1alpha1.Remedy

// Command is one of a fix's commands.
type Command = v1alpha1.Command

// Kubectl returns a kubectl command.
func Kubectl(words ...string) Command { return append(Command{"kubectl"}, words...) }

// Starts reports whether a command begins with some words.
func Starts(command Command, words ...string) bool {
	return len(command) >= len(words) && slices.Equal(command[:len(words)], words)
}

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
	fix.Commands = slices.DeleteFunc(slices.Clone(fix.Commands), func(c Command) bool { return !Starts(c, "kubectl") })
	return fix
}

// helmFlags holds Helm's names for kubectl's connection flags. One that it lacks
// is passed on, so that Helm stops rather than use another cluster or user.
var helmFlags = map[string]string{
	"--context": "--kube-context", "--server": "--kube-apiserver", "--as": "--kube-as-user", "--as-group": "--kube-as-group",
	"--certificate-authority": "--kube-ca-file", "--tls-server-name": "--kube-tls-server-name",
	"--insecure-skip-tls-verify": "--kube-insecure-skip-tls-verify",
}

// Shell writes a command for a POSIX shell. A kubectl or helm command also gets the
// caller's connection flags, so that it reaches the same cluster as the same user.
func Shell(command Command, connection []string) string {
	words := slices.Clone(command)
	switch {
	case Starts(command, "kubectl", "krew"): // it works on the caller's machine, and rejects them
	case Starts(command, "kubectl"):
		words = append(words, connection...)
	case Starts(command, "helm"):
		for _, word := range connection {
			name, _, _ := strings.Cut(word, "=")
			words = append(words, cmp.Or(helmFlags[name], name)+word[len(name):])
		}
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
