package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"

	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/usage"
)

func failure(cause usage.Cause, problem, fix string, detail error) *usage.Error {
	return &usage.Error{Cause: cause, Problem: problem, Fix: fix, Detail: detail}
}

// NoResponse describes a request that got no response. The backend is a name
// such as "Prometheus".
func NoResponse(backend string, err error) *usage.Error {
	if typed, ok := errors.AsType[*usage.Error](err); ok {
		return typed
	}
	if forbidden, ok := errors.AsType[*guard.BlockedError](err); ok {
		return blocked(backend, forbidden)
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		if lookup.IsNotFound {
			return failure(usage.CauseUnreachable, "the host name of "+backend+" does not resolve",
				"check the address, which for a Service is http://NAME.NAMESPACE:PORT", err)
		}
		return failure(usage.CauseUnreachable, "the DNS look-up for "+backend+" failed", "check the cluster's DNS", err)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failure(usage.CauseTLS, "the TLS certificate of "+backend+" is not trusted",
			"check that it is current, names this host, and comes from a CA that is configured", err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok || errors.Is(err, http.ErrSchemeMismatch) {
		return failure(usage.CauseTLS, backend+" does not speak TLS on that port", "use http:// in the address, or the TLS port", err)
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return failure(usage.CauseUnreachable, backend+" refused the connection", "check that it is running, and the port in the address", err)
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok && operation.Op != "read" && operation.Op != "write" {
		return failure(usage.CauseUnreachable, "cannot connect to "+backend, "check the address, and any NetworkPolicy or proxy on the way", err)
	}
	if isTimeout(err) {
		return timedOut(backend, err)
	}
	return failure(usage.CauseUnreachable, backend+" closed the connection without an HTTP answer",
		"check that it is healthy, and that the address names its HTTP port", err)
}

func isTimeout(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return errors.Is(err, context.DeadlineExceeded) || ok && network.Timeout()
}

func blocked(backend string, forbidden *guard.BlockedError) *usage.Error {
	fix := "use the Service's DNS name or cluster IP"
	if forbidden.Class == guard.Loopback {
		fix += ", or start the agent with --allow-loopback-endpoints"
	}
	if forbidden.Class == guard.Private {
		fix = "name a Service of this or a monitoring namespace, as NAME.NAMESPACE, where that has a pod which may list all pods; or have an administrator " +
			"set the address in an AttuneDefaults, or add its host to the chart's tenancy.allowedPrivateHosts"
	}
	return failure(usage.CauseBlocked, fmt.Sprintf("SSRF blocked: the address of %s is a %s address", backend, forbidden.Class), fix, forbidden)
}

func timedOut(backend string, err error) *usage.Error {
	return failure(usage.CauseTimeout, "Metrics query timeout exceeded: "+backend+" did not answer in time",
		"check its load, or raise --prometheus-timeout or queryStep", err)
}

// BrokenBody describes a response whose body could not be read to its end.
func BrokenBody(backend string, err error) *usage.Error {
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return TooLarge(backend, err)
	case isTimeout(err):
		return timedOut(backend, err)
	}
	return failure(usage.CauseTruncated, "the answer from "+backend+" was cut short",
		"check whether it is restarting, or a proxy limits the size or time of responses", err)
}

// TooLarge describes a query that must be asked in smaller pieces.
func TooLarge(backend string, detail error) *usage.Error {
	return failure(usage.CauseTooLarge, "even the smallest query is too large for "+backend,
		"raise its query limits (such as --query.max-samples) or its timeout, or use recording metrics", detail)
}

// WrongAPI describes an answer from something other than the backend's API.
func WrongAPI(backend, got string, detail error) *usage.Error {
	return failure(usage.CauseWrongAPI, "the address answered with "+got+", not as the "+backend+" API does",
		"check its port and path prefix, and any login proxy in front", detail)
}

// BadStatus describes an HTTP status other than success.
func BadStatus(backend string, status int, detail error) *usage.Error {
	answered := fmt.Sprintf("%s answered HTTP %d", backend, status)
	switch {
	case status == http.StatusUnauthorized:
		return failure(usage.CauseUnauthorized, answered+" (not authenticated)", "supply valid credentials, and the tenant header if it needs one", detail)
	case status == http.StatusForbidden:
		return failure(usage.CauseForbidden, answered+" (forbidden)", "give these credentials permission to query", detail)
	case status == http.StatusTooManyRequests:
		return failure(usage.CauseRateLimited, answered+" (rate limited)", "lower --prometheus-qps, or raise the backend's limit", detail)
	case status == http.StatusRequestEntityTooLarge:
		return TooLarge(backend, detail)
	case status == http.StatusGatewayTimeout || status == http.StatusRequestTimeout:
		return timedOut(backend, detail)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return WrongAPI(backend, fmt.Sprintf("HTTP %d", status), detail)
	case status < http.StatusBadRequest:
		return WrongAPI(backend, fmt.Sprintf("a redirect (HTTP %d)", status), detail)
	case status < http.StatusInternalServerError:
		return failure(usage.CauseRejected, answered+" (query rejected)", "run the query there to see why"+usage.SeeAgentsLog, detail)
	}
	return failure(usage.CauseServer, answered, "check its health and logs, and any proxy in front", detail)
}
