package ui

import (
	"encoding/json"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"attune.io/attune/internal/verdict"
)

func TestAFoldedCommandFitsAndAShellReadsTheSameArguments(t *testing.T) {
	const patch = `{"spec":{"updateStrategy":{"type":"Auto","note":"it's a, b: {c}"},"cpu":{"maxAllowed":"1200m"}}}`
	command := verdict.Kubectl("-n", "shop", "patch", "attunepolicy", "storefront", "--as", "Jane O'Neil", "--type", "merge", "-p", patch)
	for width := 44; width <= 200; width += 13 {
		out := printed(Terminal{Width: width}, func(p *Printer) { p.Indented(4).Item(Dim.Of("Fix: "), p.Command(command)) })
		for line := range strings.Lines(out) {
			if len(line)-1 > width {
				t.Errorf("at %d columns: %s", width, line)
			}
		}
		read, err := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(out, "Fix:  kubectl", `printf '%s\0' kubectl`, 1)).Output()
		got := strings.Split(strings.TrimSuffix(string(read), "\x00"), "\x00")
		var want, pasted any
		if last := len(got) - 1; err != nil || !reflect.DeepEqual(got[:last], []string(command[:len(command)-1])) ||
			json.Unmarshal([]byte(patch), &want) != nil || json.Unmarshal([]byte(got[last]), &pasted) != nil || !reflect.DeepEqual(want, pasted) {
			t.Errorf("at %d columns a shell reads %q (%v) from:\n%s", width, got, err, out)
		}
	}
}

func TestOnlyATerminalGetsALongWordFolded(t *testing.T) {
	name := strings.Repeat("x", 100)
	draw := func(p *Printer) { p.Wrap(Plain.Of(name)) }
	if got := printed(Terminal{Width: 60}, draw); got != name[:60]+"\n"+name[60:]+"\n" {
		t.Errorf("a terminal got %q", got)
	}
	if got := printed(Terminal{}, draw); got != name+"\n" {
		t.Errorf("a pipe got %q", got)
	}
}
