package cloudwatch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/fxamacker/cbor/v2"

	"attune.io/attune/internal/source/awsauth"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

// statusOfCode holds the errors that CloudWatch may send with any HTTP status.
var statusOfCode = map[string]int{
	"Throttling": http.StatusTooManyRequests, "ThrottlingException": http.StatusTooManyRequests,
	"RequestLimitExceeded": http.StatusTooManyRequests,

	"AccessDenied": http.StatusForbidden, "AccessDeniedException": http.StatusForbidden,

	"InvalidClientTokenId": http.StatusUnauthorized, "UnrecognizedClientException": http.StatusUnauthorized,
	"SignatureDoesNotMatch": http.StatusUnauthorized, "InvalidSignatureException": http.StatusUnauthorized,
	"ExpiredToken": http.StatusUnauthorized, "ExpiredTokenException": http.StatusUnauthorized,
}

func failureOf(operation string, err error) *usage.Error {
	if typed, ok := errors.AsType[*usage.Error](err); ok {
		return typed
	}
	answered, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || answered.HTTPStatusCode() == 0 {
		return wire.NoResponse(backend, err)
	}
	status, detail := answered.HTTPStatusCode(), awsauth.Redact(err)
	if coded, ok := errors.AsType[smithy.APIError](err); ok && statusOfCode[coded.ErrorCode()] != 0 {
		status = statusOfCode[coded.ErrorCode()]
	}
	return refusal(operation, status, detail)
}

func refusal(operation string, status int, detail error) *usage.Error {
	failure := wire.BadStatus(backend, status, detail)
	switch status {
	case http.StatusOK:
		return wire.WrongAPI(backend, "CBOR of another shape", detail)
	case http.StatusUnauthorized:
		failure.Problem = "CloudWatch does not accept the AWS credentials"
		failure.Fix = "check that they are current and valid in this region, and that the clock is right"
	case http.StatusForbidden:
		failure.Problem = "CloudWatch answered " + operation + " with AccessDeniedException"
		failure.Fix = "allow cloudwatch:ListMetrics and cloudwatch:GetMetricData to the IAM role in use"
	case http.StatusTooManyRequests:
		failure.Problem = "CloudWatch throttled the request"
	}
	return failure
}

// wholeBodies reads each successful response before the SDK does, which cannot
// tell a cut or oversized body from a wrong one, and takes an empty one for an
// answer without metrics.
type wholeBodies struct{ client *http.Client }

func newWholeBodies(transport http.RoundTripper, limits wire.Limits) wholeBodies {
	client := wire.NewClient(transport, limits)
	// The session token is a header like any other, which a redirect would carry.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return wholeBodies{client}
}

func (w wholeBodies) Do(request *http.Request) (*http.Response, error) {
	response, err := w.client.Do(request)
	if err != nil {
		return nil, wire.NoResponse(backend, errors.Unwrap(err))
	}
	body, err := wire.ReadAll(request.Context(), response.Body)
	_ = response.Body.Close()
	if err == nil {
		err = cbor.Wellformed(body)
	} else if response.StatusCode == http.StatusOK {
		return nil, wire.BrokenBody(backend, err)
	}
	switch {
	case err == nil:
		response.Body = io.NopCloser(bytes.NewReader(body))
		return response, nil
	case response.StatusCode != http.StatusOK:
		return nil, refusal("the request", response.StatusCode, fmt.Errorf("HTTP %d without a CBOR body", response.StatusCode))
	case response.Header.Get("Smithy-Protocol") != "" && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
		return nil, wire.BrokenBody(backend, err)
	}
	return nil, wire.WrongAPI(backend, "something other than CBOR", nil)
}
