package prometheus

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

// errRefused marks a query that the server itself would not run or finish. No
// status or wording tells a limit or a timeout from a bad query on every server.
var errRefused = errors.New("refused")

// checkResponse returns nil if a response is a whole, successful answer.
func checkResponse(status int, body []byte, answer responseMeta, decodeErr error) *usage.Error {
	detail := fmt.Errorf("HTTP %d", status)
	if status == http.StatusBadRequest || status == http.StatusUnprocessableEntity ||
		status >= http.StatusInternalServerError && answer.status == "error" && answer.errorType != "timeout" {
		detail = fmt.Errorf("%w with HTTP %d", errRefused, status)
	}
	body = bytes.TrimSpace(body)
	switch {
	case errors.Is(decodeErr, errTooManySeries):
		return wire.TooLarge(backend, decodeErr)
	case answer.errorType == "timeout":
		return wire.BadStatus(backend, http.StatusGatewayTimeout, detail)
	case status != http.StatusOK:
		return wire.BadStatus(backend, status, detail)
	case bytes.HasPrefix(body, []byte("<")):
		return wire.WrongAPI(backend, "HTML", detail)
	case !bytes.HasPrefix(body, []byte("{")):
		return wire.WrongAPI(backend, "something other than JSON", detail)
	case errors.Is(decodeErr, errCutShort):
		return wire.BrokenBody(backend, decodeErr)
	case answer.status == "error":
		return &usage.Error{
			Cause: usage.CauseRejected, Problem: "Prometheus reported an error inside an HTTP 200",
			Fix: "run the query there to see why" + usage.SeeAgentsLog, Detail: detail,
		}
	case decodeErr != nil || answer.status != "success" || !answer.hasData:
		return wire.WrongAPI(backend, "JSON of another shape", errors.Join(detail, decodeErr))
	}
	return nil
}

// noResponse adds where a CA goes, which only Prometheus has a field for.
func noResponse(err error) *usage.Error {
	failure := wire.NoResponse(backend, err)
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		failure.Fix = "put its CA in a ConfigMap, and name that in metricsSource.prometheus.tls.caConfigMap"
	}
	return failure
}

// withContext adds what only the source knows to a failure.
func (s *Source) withContext(failure *usage.Error, answer responseMeta, query string) *usage.Error {
	c := &s.config
	if failure.Cause == usage.CauseUnauthorized || failure.Cause == usage.CauseForbidden {
		failure.Fix = cmp.Or(s.accessFix(failure.Cause), failure.Fix)
	}
	if failure.Cause == usage.CauseRejected && s.quotesLabels() {
		failure.Fix = "label names with dots need Prometheus 3; for an older server, write them as it stores them, such as k8s_pod_name"
	}
	// A server that was sent credentials may repeat them, so its words are not logged.
	anonymous := !c.Authenticated && len(c.Headers)+len(c.Parameters) == 0 && !strings.ContainsAny(c.Address, "@?")
	if anonymous {
		failure.Reply = fmt.Sprintf("%.300s", answer.errorText)
		failure.Detail = fmt.Errorf("%w, error type %.40q: %.300q", failure.Detail, answer.errorType, answer.errorText)
	}
	failure.Detail = fmt.Errorf("%w; query: %.2000s", failure.Detail, query)
	return failure
}

// accessFix says how to get access to a managed service, or where a refused token is kept.
func (s *Source) accessFix(cause usage.Cause) string {
	switch {
	case s.config.Signed:
		return "check that sigv4.region is the workspace's, and that the IAM role in use allows aps:QueryMetrics"
	case strings.Contains(s.display, "://aps-workspaces."):
		return "set metricsSource.prometheus.sigv4.region to the workspace's region"
	case strings.Contains(s.display, "://thanos-querier.openshift-monitoring"):
		return "keep this address in an AttuneDefaults, without bearerTokenSecret, and set the chart's " +
			"prometheusAuth.queryServiceAccount.create and openshift.bindClusterMonitoringView"
	case s.config.TokenSecret != "" && cause == usage.CauseUnauthorized:
		return fmt.Sprintf("put a current token in the Secret %q, and set the tenant header if it needs one", s.config.TokenSecret)
	case s.config.BasicAuthSecret != "" && cause == usage.CauseUnauthorized:
		return fmt.Sprintf("put a current username and password in the Secret %q", s.config.BasicAuthSecret)
	case s.config.HeadersSecret != "" && cause == usage.CauseUnauthorized:
		return fmt.Sprintf("put current credentials in the Secret %q, each under its header's name", s.config.HeadersSecret)
	}
	return ""
}

const maxWarnings = 3

// warningKinds puts a server's warnings into our own words. Its text may echo a
// credential, or be whatever a policy's author made the agent fetch.
var warningKinds = []struct {
	pattern *regexp.Regexp
	meaning string
}{
	{regexp.MustCompile(`(?i)truncated|limit`), "the server cut its answer at a limit"},
	{regexp.MustCompile(`(?i)remote.?read`), "a remote read of the server failed"},
	{regexp.MustCompile(`(?i)store|partial|receive series|fetch series`), "a store behind the server did not answer"},
	{regexp.MustCompile(`^PromQL warning:`), "the server left out samples that it could not evaluate"},
	{regexp.MustCompile(``), "the server sent a warning; run the query there to read it"},
}

// dataWarnings returns the warnings that can mean missing data, fit to store and print.
func dataWarnings(answer responseMeta) []string {
	var found []string
	for _, warning := range answer.warnings {
		// Before they had a field of their own, notices came as warnings.
		if strings.HasPrefix(warning, "PromQL info:") {
			continue
		}
		for _, kind := range warningKinds {
			if kind.pattern.MatchString(warning) {
				found = append(found, kind.meaning)
				break
			}
		}
	}
	if answer.partial {
		found = append(found, "the server marked its answer as partial")
	}
	return capWarnings(found)
}

func capWarnings(warnings []string) []string {
	slices.Sort(warnings)
	warnings = slices.Compact(warnings)
	return warnings[:min(len(warnings), maxWarnings)]
}
