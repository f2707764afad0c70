package usage

import (
	"errors"
	"strings"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Cause is the kind of a problem with a backend or its data.
type Cause = v1alpha1.MeasurementCause

// The problems with data that a backend did return.
const (
	CauseNoSamples     Cause = "NoSamples"
	CauseNonFinite     Cause = "NonFinite"
	CauseImplausible   Cause = "Implausible"
	CauseStale         Cause = "Stale"
	CauseManyClusters  Cause = "ManyClusters"
	CauseAmbiguousName Cause = "AmbiguousName"
	CauseSeriesCapped  Cause = "SeriesCapped"
	CausePartial       Cause = "Partial"
	CauseRunsTooShort  Cause = "RunsTooShort"
	CauseSparseCPU     Cause = "SparseCPU"
)

// The failures of a backend.
const (
	CauseConfig       Cause = "Config"
	CauseCredentials  Cause = "Credentials"
	CauseNotAllowed   Cause = "NotAllowed"
	CauseBlocked      Cause = "Blocked"
	CauseUnreachable  Cause = "Unreachable"
	CauseTLS          Cause = "TLS"
	CauseTimeout      Cause = "Timeout"
	CauseUnauthorized Cause = "Unauthorized"
	CauseForbidden    Cause = "Forbidden"
	CauseRateLimited  Cause = "RateLimited"
	CauseWrongAPI     Cause = "WrongAPI"
	CauseTruncated    Cause = "Truncated"
	CauseTooLarge     Cause = "TooLarge"
	CauseRejected     Cause = "Rejected"
	CauseServer       Cause = "Server"
)

// Error is a backend's failure. Its text is the same for as long as the fault
// lasts and holds nothing that the backend sent, so it may go into a status.
type Error struct {
	Cause Cause
	// Problem says what happened, and Fix what to do. Neither ends in a stop.
	Problem, Fix string
	// Detail is for logs only. It may hold addresses and the backend's words.
	Detail error
	// Query is the one that failed, if any, and Reply the backend's reason, if that
	// can hold no credential. They are for the plugin's user, and not for a status.
	Query, Reply string
}

// Error has its first semicolon before the fix, which is how a stored message is split.
func (e *Error) Error() string { return strings.ReplaceAll(e.Problem, "; ", ": ") + "; " + e.Fix }

// Unwrap returns the detail.
func (e *Error) Unwrap() error { return e.Detail }

// SeeAgentsLog ends a fix that needs the query, which a status does not hold.
const SeeAgentsLog = "; the agent's log has it"

// AsError returns the *Error in err. Any other error becomes the detail of one,
// since nothing is known about its text.
func AsError(err error) *Error {
	if typed, ok := errors.AsType[*Error](err); ok {
		return typed
	}
	return &Error{Cause: CauseServer, Problem: "the metrics query failed", Fix: "see the agent's log for the cause", Detail: err}
}

// Outage reports whether further queries would only wait for the same failure,
// or make it worse.
func (e *Error) Outage() bool {
	return e.Cause == CauseTimeout || e.Cause == CauseUnreachable || e.Cause == CauseRateLimited
}
