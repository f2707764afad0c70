package open

import (
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/cloudwatch"
	"attune.io/attune/internal/source/datadog"
	"attune.io/attune/internal/source/prometheus"
	"attune.io/attune/internal/source/vpa"
	"attune.io/attune/internal/usage"
)

// Abilities says which checks after a resize a backend can serve.
type Abilities struct{ Throttling, SLOs bool }

// AbilitiesOf asks the source's type, as the agent's metric checks do.
func AbilitiesOf(backend settings.Backend) (able Abilities) {
	source := map[settings.Backend]usage.Source{
		settings.BackendPrometheus: (*prometheus.Source)(nil), settings.BackendDatadog: (*datadog.Source)(nil),
		settings.BackendCloudWatch: (*cloudwatch.Source)(nil), settings.BackendVPA: vpa.Source{},
	}[backend]
	_, able.Throttling = source.(usage.ThrottleChecker)
	_, able.SLOs = source.(usage.SLOChecker)
	return able
}
