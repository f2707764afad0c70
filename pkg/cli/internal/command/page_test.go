package command

import (
	"regexp"
	"strings"
	"testing"
	"time"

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

func TestTheManagersPageSaysThatTheAgentIsDown(t *testing.T) {
	s := busyShop(t)
	s.heartbeat(testNow.Add(-time.Hour))
	if r := (goldenCase{args: "savings -A -o html", objects: s.objects}).run(t); !strings.Contains(r.stdout, "has been silent since 11:00 UTC") {
		t.Errorf("exit %d, and the page does not say so:\n%s", r.code, r.stderr)
	}
}
