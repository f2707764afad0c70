// Package backends has local stand-ins for the metrics services that cannot be
// run: Datadog, CloudWatch and STS, written from their documented protocols, and
// TLS fronts for a real Prometheus that check a token or a SigV4 signature.
package backends

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"attune.io/attune/internal/source/guard"
	"attune.io/attune/test/sandbox/prom"
)

// Fault answers in a server's place. It may call the server.
type Fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// Server is what the stand-ins share. It speaks TLS on loopback.
type Server struct {
	URL string
	// CAFile holds the authority of every Server's certificate.
	CAFile string

	address string

	mu       sync.Mutex
	usages   []prom.Usage
	fault    Fault
	requests int
}

var certificate = sync.OnceValues(func() (certificatePEM, keyPEM []byte) {
	names := []string{"*.datadoghq.com", "*.datadoghq.eu", "*.us5.datadoghq.com", "*.ddog-gov.com", "*.eu-west-1.amazonaws.com", "*.example.com"}
	certificatePEM, keyPEM, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, names)
	if err != nil {
		panic(err)
	}
	return certificatePEM, keyPEM
})

func serve(t testing.TB, handler http.HandlerFunc) *Server {
	t.Helper()
	s := &Server{CAFile: filepath.Join(t.TempDir(), "ca.pem")}
	certificatePEM, keyPEM := certificate()
	pair, err := tls.X509KeyPair(certificatePEM, keyPEM)
	if err = cmp.Or(err, os.WriteFile(s.CAFile, certificatePEM, 0o600)); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		fault := s.fault
		s.requests++
		s.mu.Unlock()
		if fault == nil {
			handler(w, r)
			return
		}
		fault(w, r, handler)
	}))
	server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{pair}}, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	s.URL, s.address = server.URL, server.Listener.Addr().String()
	return s
}

// Add publishes usage, whose From and To must be set.
func (s *Server) Add(usages ...prom.Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.usages = append(s.usages, usages...)
}

func (s *Server) published() []prom.Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.usages)
}

// Break sets a fault. Nil mends it.
func (s *Server) Break(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Requests counts all that arrived.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// As returns a guard under which a host name leads to the server, and no other
// name is looked up or dialled.
func (s *Server) As(host string) guard.Guard {
	return guard.Guard{
		Resolver: onlyHost(host), Proxy: http.ProxyURL(nil),
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, network, s.address)
		},
	}
}

type onlyHost string

func (only onlyHost) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if host != string(only) {
		return nil, &net.DNSError{Name: host, IsNotFound: true}
	}
	return []netip.Addr{netip.MustParseAddr("203.0.113.7")}, nil
}

// Echo refuses with a status, and repeats the request's credentials in the body.
func Echo(status int) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"status":"error","errorType":"bad_data","error":%q}`, fmt.Sprint(r.URL.RawQuery, r.Header))
	}
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// Truncate sends the first half of the true answer, as if it were the whole.
func Truncate(w http.ResponseWriter, r *http.Request, server http.Handler) {
	whole := httptest.NewRecorder()
	r.Header.Del("Accept-Encoding")
	server.ServeHTTP(whole, r)
	w.Header().Set("Smithy-Protocol", whole.Header().Get("Smithy-Protocol"))
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
}

// buckets holds raw values by the Unix second at which their bucket starts.
type buckets map[int64][]float64

// add samples a curve as the usage's agent would, within from and until.
func (b buckets) add(u prom.Usage, curve prom.Curve, from, until time.Time, period int64) {
	for _, sample := range prom.Sampled(latest(u.From, from), u.To, cmp.Or(u.Interval, time.Minute), curve) {
		if sample.Time.Before(until) {
			start := sample.Time.Unix() / period * period
			b[start] = append(b[start], sample.Value)
		}
	}
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }

func scaled(curve prom.Curve, factor float64) prom.Curve {
	return func(at time.Time) float64 { return curve(at) * factor }
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func count(values []float64) float64 { return float64(len(values)) }
