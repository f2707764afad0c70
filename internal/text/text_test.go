package text

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"attune.io/attune/internal/size"
)

func TestWording(t *testing.T) {
	now := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	for _, c := range [][2]string{
		{Clean("a\x1b[2Jb\nc\u009b\u202e"), `a\x1b[2Jb c\u009b\u202e`},
		{Clean("größe 日本"), "größe 日本"},
		{ShellQuote("deploy/web"), "deploy/web"},
		{ShellQuote("it's $x"), `'it'\''s $x'`},
		{ShellQuote(""), "''"},
		{Plural(1, "pod"), "1 pod"},
		{Plural(2016, "point"), "2,016 points"},
		{Plural(0, "policy"), "0 policies"},
		{Plural(2, "day"), "2 days"},
		{Count(-123456), "-123,456"},
		{List([]string{"a", "b", "c"}, 3), "a, b and c"},
		{List([]string{"a", "b", "c"}, 1), "a and 2 more"},
		{Duration(45 * time.Second), "45s"},
		{Duration(90 * time.Second), "1m30s"},
		{Duration(59*time.Minute + 45*time.Second), "1h"},
		{Duration(200 * time.Minute), "3h20m"},
		{Duration(7*day - 5*time.Minute), "7d"},
		{Duration(52 * time.Hour), "2d4h"},
		{Relative(now.Add(12*time.Minute), now), "in 12m"},
		{Relative(now.Add(-3*time.Hour), now), "3h ago"},
		{Clock(now.Add(time.Hour), now), "13:00 UTC"},
		{Clock(now.Add(day), now), "Thu 5 Mar 12:00 UTC"},
		{Size(size.CPU, 1500), "1500m"},
		{Size(size.Memory, 650*size.Mi), "650Mi"},
		{Size(size.Memory, 1_000_000_000), "1G"},
		{Size(size.Memory, 500*size.Mi-300_000), "499.7Mi"},
		{Rough(size.CPU, 10_000), "10"},
		{Rough(size.CPU, -12_500), "-12.5"},
		{Rough(size.Memory, 3277*size.Mi), "3.2Gi"},
		{Percent(285_218), "29%"},
		{Percent(size.One), "100%"},
		{Dollars(1_204_499_999), "$1,204.50"},
		{Dollars(-310_000), "-$0.31"},
		{Dollars(-1), "$0.00"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestNearest(t *testing.T) {
	names := []string{"web", "checkout", "checkout-worker", "api"}
	for typed, want := range map[string]string{
		"wbe": "web", "Checkout": "checkout", "chekout": "checkout", "worker": "checkout-worker",
		"apis": "api", "db": "", "payments": "",
	} {
		if got, _ := Nearest(typed, names); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", typed, got, want)
		}
	}
}

func TestCleanTextHoldsNothingThatATerminalActsOn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		clean := Clean(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text"))
		if !utf8.ValidString(clean) || strings.ContainsFunc(clean, Unsafe) || Clean(clean) != clean {
			t.Fatalf("%q is not clean", clean)
		}
	})
}
