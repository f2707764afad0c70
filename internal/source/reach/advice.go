package reach

import (
	"os"
	"strings"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/usage"
)

const giveCredentials = "put your own in " + TokenVariable + ", in " + UsernameVariable + " and " + PasswordVariable + ", or in " + HeadersVariable

// advise replaces a fix that speaks of the agent's flags, log or credentials.
func advise(s *settings.Settings, failure *usage.Error) string {
	switch failure.Cause {
	case usage.CauseTimeout:
		return "check its load, raise --request-timeout, or ask for less with a shorter metricsSource.historyWindow"
	case usage.CauseRateLimited:
		return "try again later, ask about fewer workloads, or raise the backend's limit"
	case usage.CauseRejected:
		return strings.TrimSuffix(failure.Fix, usage.SeeAgentsLog)
	case usage.CauseUnauthorized, usage.CauseForbidden, usage.CauseCredentials:
		if s.Metrics.Backend != settings.BackendPrometheus || s.Metrics.Prometheus.SigV4 != nil {
			return failure.Fix
		}
		if own, _ := usersCredentials(os.Getenv); own != "" {
			return "check your credentials, and that they may query; where a tenant could have made the server, " +
				"they go only to an address that you give as --prometheus-url"
		}
		return "give it credentials that may query: " + giveCredentials
	default:
		return failure.Fix
	}
}
