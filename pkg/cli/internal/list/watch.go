package list

import (
	"bytes"
	"context"
	"io"
	"strings"
	"time"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
)

const (
	clearScreen      = "\x1b[H\x1b[2J"
	shortestInterval = 100 * time.Millisecond
)

// watchStatus prints the report again whenever it differs. A terminal is redrawn,
// and a pipe gets one report after another. After the first, a failed read is
// shown and does not end the watch.
func watchStatus(
	ctx context.Context, s *session.Session, output *cmdline.OutputFlag, interval time.Duration, read func(context.Context) (*statusView, error),
) error {
	if interval < shortestInterval {
		return session.Problemf("--interval %s is too short", interval).Fixf("Use %s or more.", shortestInterval)
	}
	for shown := ""; ; {
		v, err := read(ctx)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // An interrupt is how a watch ends.
		}
		if err != nil && shown == "" {
			return err
		}
		frame, err := statusFrame(s, output, v, err)
		if err == nil && frame != shown {
			_, err = io.WriteString(s.Out, frameHeader(s, output, shown == "")+frame)
		}
		if err != nil {
			return err
		}
		shown = frame
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
	}
}

func statusFrame(s *session.Session, output *cmdline.OutputFlag, v *statusView, failure error) (string, error) {
	if output.Structured() {
		var report any
		if failure != nil {
			report = map[string]string{"error": text.Clean(failure.Error())}
		} else {
			report = v.Status
		}
		encoded, err := cmdline.Encode(output.Format, report)
		return string(encoded), err
	}
	var frame bytes.Buffer
	p := s.Stdout().To(&frame)
	if failure != nil {
		session.PrintProblem(p, failure)
	} else {
		v.render(p)
		selection.PrintFailures(p, v.Errors)
	}
	return frame.String(), p.Err()
}

func frameHeader(s *session.Session, output *cmdline.OutputFlag, first bool) string {
	switch output.Format {
	case cmdline.FormatJSON:
		return ""
	case cmdline.FormatYAML:
		return "---\n"
	default:
	}
	var header strings.Builder
	p, stamp := s.Stdout().To(&header), s.Now().UTC().Format("15:04:05 UTC")
	if p.Interactive {
		header.WriteString(clearScreen)
		stamp = "Last change at " + stamp + ". Ctrl-C stops the watch."
	} else if !first {
		header.WriteString("\n")
	}
	p.Line(ui.Dim.Of(stamp))
	return header.String()
}
