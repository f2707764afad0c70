package cmdline

import (
	"encoding/csv"
	"strings"
	"testing"
)

func TestASheetHoldsNoFormula(t *testing.T) {
	for cell, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-2+3": "'-2+3", "@SUM(A1)": "'@SUM(A1)", "＝1": "'＝1",
		"\t=1": "' =1", "\r=1": "' =1", "a\n=1": "a =1", `a;=1;"@b`: `a;'=1;'"@b`, "\x1b[2J": `\x1b[2J`,
		"-12.50": "-12.50", "web-1": "web-1", `a,"b"`: `a,"b"`,
	} {
		var out strings.Builder
		if err := WriteCSV(&out, [][]string{{cell}}); err != nil {
			t.Fatal(err)
		}
		if rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll(); err != nil || rows[0][0] != want {
			t.Errorf("%q became %q (%v), want %q", cell, rows, err, want)
		}
	}
}
