package command

import (
	"regexp"
	"strings"
	"testing"

	"attune.io/attune/test/golden"
)

func TestTheManagersPageOpensWithTheMoney(t *testing.T) {
	r := goldenCase{args: "savings -A --by workload -o html", objects: busyShop(t).objects}.run(t)
	_, body, found := strings.Cut(r.stdout, "<body>")
	if r.code != 0 || !found {
		t.Fatalf("exit %d: %s", r.code, r.stderr)
	}
	golden.Match(t, "testdata/savings/page.golden", regexp.MustCompile(`(<[^>]*>)+`).ReplaceAllString(body, " "))
}
