package report

import (
	"fmt"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// NoteUnchecked is for a check after a resize that the backend cannot serve.
const NoteUnchecked v1alpha1.Reason = "Unchecked"

func sourceNotes(s *settings.Settings) (notes []explain.Note) {
	unchecked := func(data, check string) {
		notes = append(notes, explain.Note{Reason: NoteUnchecked, Warning: true, Message: fmt.Sprintf(
			"The %s source cannot supply %s data, so %s not checked after a resize.", s.Metrics.Backend, data, check)})
	}
	able := open.AbilitiesOf(s.Metrics.Backend)
	if !able.Throttling {
		unchecked("throttling", "throttling is")
	}
	if !able.SLOs && len(s.Update.SLOGuardrails) > 0 {
		unchecked("SLO", "the guardrails are")
	}
	return notes
}

// unreachable suggests another way only where the way may be at fault.
func unreachable(s *settings.Settings, err error) error {
	failure := usage.AsError(err)
	problem := session.Problemf("cannot query usage from this machine: %s", failure.Problem)
	if p := s.Metrics.Prometheus; s.Metrics.Backend != settings.BackendPrometheus || p.SigV4 != nil {
		return problem.Fixf("The plugin uses your own credentials, never the agent's: %s.", failure.Fix)
	}
	return problem.Fixf("The agent may still reach it. Going through the API server needs get and create on services/proxy; " +
		"or forward a port and pass `--prometheus-url localhost:9090`, with a token in ATTUNE_PROMETHEUS_TOKEN if it needs one.")
}
