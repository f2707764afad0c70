package forge

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"attune.io/attune/internal/source/guard"
)

// Error is a failed call. Problem and Fix never vary between attempts and hold
// nothing that the forge sent, so they suit a status; Detail is for the log.
type Error struct {
	Problem, Fix string
	// Status is the HTTP status, if there was an answer.
	Status int
	// Blocked is set when the endpoint rules forbade the call.
	Blocked bool
	// RetryAt is set when a rate limit forbids calls until then.
	RetryAt time.Time
	Detail  error
}

func (e *Error) Error() string { return e.Problem + "; " + e.Fix }

func (e *Error) Unwrap() error { return e.Detail }

// IsNotFound reports whether the forge answered 404.
func IsNotFound(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Status == http.StatusNotFound
}

// IsTooLarge reports whether an answer was cut off at the client's limit.
func IsTooLarge(err error) bool {
	_, ok := errors.AsType[*http.MaxBytesError](err)
	return ok
}

// Failed makes an Error whose problem begins as every failed call's does.
func Failed(problem, fix string, detail error) *Error {
	return &Error{Problem: "PR API request failed: " + problem, Fix: fix, Detail: detail}
}

// Moved is the error of a push whose branch is not where it was.
func Moved() *Error {
	return Failed("the branch moved while it was being updated", "nothing was overwritten, and Attune will look again", nil)
}

// Explain turns any error of a client into an *Error. It returns nil for nil.
func Explain(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return Failed("the answer is not that of the provider's API", "check provider and apiUrl, and any login proxy in front", err)
}

func noResponse(err error) *Error {
	if forbidden, ok := errors.AsType[*guard.BlockedError](err); ok {
		return blocked("GitOps API URL resolved to a disallowed address", forbidden)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return Failed("the forge's TLS certificate is not trusted", "mount its CA into the agent and name it in SSL_CERT_DIR", err)
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return Failed("the forge's host name does not resolve", "check apiUrl and the cluster's DNS", err)
	}
	return Failed("the forge did not answer", "check apiUrl, and any NetworkPolicy or proxy on the way", err)
}

func rateLimited(until time.Time) *Error {
	e := Failed("the forge's rate limit is used up", "Attune waits until status.gitopsPR.retryAfter", nil)
	e.RetryAt = until
	return e
}

func badStatus(status int, detail error) *Error {
	fix := "check the forge's health"
	switch {
	case status < http.StatusBadRequest:
		fix = "redirects are not followed, so give the repository's present name and the API's own address"
	case status == http.StatusUnauthorized:
		fix = "the token is wrong or has expired"
	case status == http.StatusForbidden:
		fix = "the token must be able to push branches and open pull requests, and no rule may protect attune/ branches"
	case status == http.StatusNotFound:
		fix = "check repository, baseBranch and apiUrl, and that the token can see the repository"
	case status < http.StatusInternalServerError:
		fix = "the agent's log has the forge's reason; check its branch and commit rules"
	}
	e := Failed(fmt.Sprintf("HTTP %d", status), fix, detail)
	e.Status = status
	return e
}
