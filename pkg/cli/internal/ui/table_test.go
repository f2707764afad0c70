package ui

import (
	"strings"
	"testing"
)

func TestNamesMoveAboveTheirRowsWhereNothingElseFits(t *testing.T) {
	table := Table{Columns: []Column{{Title: "NS", Name: true}, {Title: "NAME", Name: true}, {Title: "N", Right: true}, {Title: "WHY", Wrap: true}}}
	table.Add(Plain.Of("shop"), Bold.Of("a-rather-long-name"), Plain.Of("10"), Plain.Of("some words that need a second line"))
	table.Add(Span{}, Span{}, Plain.Of("2"), Plain.Of("more"))
	table.Add(Plain.Of("shop"), Bold.Of("b"), Plain.Of("3"), Plain.Of("last"))
	for width, want := range map[int]string{
		0:  "NS    NAME                 N  WHY\nshop  a-rather-long-name  10  some words that need a second line\n                           2  more\nshop  b                    3  last\n",
		30: "   N  WHY\nshop a-rather-long-name\n  10  some words that need a\n      second line\n   2  more\nshop b\n   3  last\n",
	} {
		var out strings.Builder
		if NewPrinter(&out, Terminal{Width: width}).Table(&table); out.String() != want {
			t.Errorf("at %d columns, got:\n%s\nwant:\n%s", width, out.String(), want)
		}
	}
}
