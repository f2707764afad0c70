package ui

import (
	"os"
	"testing"
)

func TestATerminalGetsColourUnlessItIsDeclined(t *testing.T) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	for _, c := range []struct {
		env  map[string]string
		want bool
	}{
		{nil, true},
		{map[string]string{"NO_COLOR": "1"}, false},
		{map[string]string{"TERM": "dumb"}, false},
	} {
		if got := Detect(terminal, func(name string) string { return c.env[name] }); got.Color != c.want {
			t.Errorf("%v gives %+v", c.env, got)
		}
	}
}
