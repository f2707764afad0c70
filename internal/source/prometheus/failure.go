package prometheus

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

// overLimit matches how Prometheus, Thanos, Mimir and VictoriaMetrics refuse a
// query that would succeed in smaller pieces. None has a code for it.
var overLimit = regexp.MustCompile(`(?i)too many (samples|points)|maximum resolution|exceeded (the )?(maximum|series|chunks|samples|bytes)|` +
	`err-mimir-max-|exceeds the limit|limit \d+ violated|-search\.max(Points|Samples|Series|Unique|QueryLen)|not enough memory`)

// judge returns nil if a response is a whole, successful answer.
func judge(status int, body []byte, answer envelope, decodeErr error) *usage.Error {
	detail := fmt.Errorf("HTTP %d, error type %.40q", status, answer.errorType)
	if answer.errorType == "bad_data" || answer.errorType == "execution" {
		// These describe the query. Other errors may echo credentials.
		detail = fmt.Errorf("%w: %.300q", detail, answer.errorText)
	}
	body = bytes.TrimSpace(body)
	switch {
	case errors.Is(decodeErr, errTooManySeries):
		return wire.TooLarge(backend, decodeErr)
	case status != http.StatusTooManyRequests && overLimit.MatchString(answer.errorText):
		return wire.TooLarge(backend, detail)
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
			Fix: "run the query there to see why; the agent's log has it", Detail: detail,
		}
	case decodeErr != nil || answer.status != "success" || !answer.hasData:
		return wire.WrongAPI(backend, "JSON of another shape", errors.Join(detail, decodeErr))
	}
	return nil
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

// doubts returns the warnings that can mean missing data, fit to store and print.
func doubts(answer envelope) []string {
	var doubts []string
	for _, warning := range answer.warnings {
		// Before they had a field of their own, notices came as warnings.
		if strings.HasPrefix(warning, "PromQL info:") {
			continue
		}
		for _, kind := range warningKinds {
			if kind.pattern.MatchString(warning) {
				doubts = append(doubts, kind.meaning)
				break
			}
		}
	}
	if answer.partial {
		doubts = append(doubts, "the server marked its answer as partial")
	}
	return fewWarnings(doubts)
}

func fewWarnings(warnings []string) []string {
	slices.Sort(warnings)
	warnings = slices.Compact(warnings)
	return warnings[:min(len(warnings), maxWarnings)]
}
