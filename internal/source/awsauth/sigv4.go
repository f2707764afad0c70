package awsauth

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"attune.io/attune/internal/source/credential"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/wire"
)

// managedPrometheus is the service's name in a signature.
const managedPrometheus = "aps"

// Signing returns a transport that signs each request, body included, for Amazon
// Managed Service for Prometheus.
func Signing(next http.RoundTripper, identity aws.Config) http.RoundTripper {
	return &signing{next, identity.Credentials, identity.Region, v4.NewSigner()}
}

type signing struct {
	next        http.RoundTripper
	credentials aws.CredentialsProvider
	region      string
	signer      *v4.Signer
}

func (s *signing) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := credential.RefuseRedirect(request); err != nil {
		return guard.Abandon(request, err)
	}
	signed, err := s.sign(request)
	if err != nil {
		return guard.Abandon(request, err)
	}
	return s.next.RoundTrip(signed)
}

func (s *signing) sign(request *http.Request) (*http.Request, error) {
	ctx := request.Context()
	credentials, err := s.credentials.Retrieve(ctx)
	if err != nil {
		return nil, err
	}
	signed := request.Clone(ctx)
	var body []byte
	if request.Body != nil && request.Body != http.NoBody {
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
		_ = request.Body.Close()
		signed.Body = io.NopCloser(bytes.NewReader(body))
	}
	for name, values := range signed.Header {
		// Such a header is never sent, so the server could not check it.
		if len(values) == 0 {
			delete(signed.Header, name)
		}
	}
	digest := sha256.Sum256(body)
	return signed, s.signer.SignHTTP(ctx, credentials, signed, hex.EncodeToString(digest[:]), managedPrometheus, s.region, time.Now())
}

func (s *signing) CloseIdleConnections() { wire.CloseIdle(s.next) }
