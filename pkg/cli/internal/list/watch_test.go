package list

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"time"

	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/golden"
)

func TestWatchPrintsChangesOnlyAndOutlivesAFailure(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	s := session.New(nil, &out, &out)
	s.Now, s.Getenv = func() time.Time { return time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC) }, func(string) string { return "" }
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	script := []string{"Monitoring", "Monitoring", "", "Paused"}
	err := watchStatus(ctx, s, &cmdline.OutputFlag{}, shortestInterval, func(context.Context) (*statusView, error) {
		if len(script) == 0 {
			stop()
			return nil, ctx.Err()
		}
		reason := script[0]
		if script = script[1:]; reason == "" {
			return nil, errors.New("connection refused")
		}
		return &statusView{scope: &selection.Flags{}, Status: explain.Status{Policies: []explain.PolicyStatus{{Name: "web", Ready: true, Reason: reason}}}}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	golden.Match(t, "testdata/watch.golden", out.String())
}
