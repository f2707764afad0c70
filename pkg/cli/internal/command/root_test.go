package command

import "testing"

func TestCommandLineMistakes(t *testing.T) {
	runGolden(t, []goldenCase{
		{name: "mistakes/command", args: "verison"},
		{name: "mistakes/flag", args: "version --cleint"},
		{name: "mistakes/format", args: "version -o xml"},
		{name: "mistakes/argument", args: "version now"},
		{name: "help/version", args: "version --help"},
	})
}
