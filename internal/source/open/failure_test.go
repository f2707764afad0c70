package open_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/process"
)

// secret stands for anything in a response that must not reach a status.
const secret = "hunter2-hunter2"

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestEachFailureHasItsOwnStableMessage(t *testing.T) {
	t.Parallel()
	seen := map[string]string{}
	for _, test := range []struct {
		name    string
		cause   usage.Cause
		handler http.HandlerFunc
	}{
		{"down", usage.CauseUnreachable, nil},
		{"hangs up", usage.CauseUnreachable, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		{"slow", usage.CauseTimeout, func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}},
		{"HTML", usage.CauseWrongAPI, answering(200, "\n<html>"+secret)},
		{"plain text", usage.CauseWrongAPI, answering(200, secret)},
		{"other JSON", usage.CauseWrongAPI, answering(200, `{"token":"`+secret+`"}`)},
		{"error in a 200", usage.CauseRejected, answering(200, `{"status":"error","error":"`+secret+`"}`)},
		{"400", usage.CauseRejected, answering(400, `{"status":"error","errorType":"bad_data","error":"`+secret+`"}`)},
		{"401", usage.CauseUnauthorized, answering(401, secret)},
		{"403", usage.CauseForbidden, answering(403, secret)},
		{"404", usage.CauseWrongAPI, answering(404, secret)},
		{"429", usage.CauseRateLimited, answering(429, secret)},
		{"502", usage.CauseServer, answering(502, "<html>"+secret)},
		{"truncated", usage.CauseTruncated, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "9999")
			fmt.Fprint(w, `{"status":"success","data":{"result":[{"metric":{"a":"`+secret)
		}},
		{"login page", usage.CauseWrongAPI, http.RedirectHandler("/login?"+secret, http.StatusFound).ServeHTTP},
	} {
		var messages []string
		for range 2 {
			s, server := sceneAt(t, shared), httptest.NewServer(test.handler)
			address := server.URL
			if test.handler == nil {
				// A closed server's port could go to another test's.
				silent, err := process.ReserveAddress()
				if err != nil {
					t.Fatal(err)
				}
				address = "http://" + silent.String()
			}
			if s.settings.Metrics.Prometheus.Address = address; test.cause == usage.CauseTimeout {
				s.options.Limits.Timeout = 200 * time.Millisecond
			}
			r := s.measure()
			server.Close()
			if r.State != v1alpha1.MeasurementUnavailable || r.Cause != test.cause || r.Evidence != nil {
				t.Errorf("%s: got %+v, want %s", test.name, r.Measurement, test.cause)
			}
			messages = append(messages, r.Message)
		}
		message := messages[0]
		if message != messages[1] || strings.Contains(message, secret) || len(message) > 200 || seen[message] != "" {
			t.Errorf("%s: %q is unstable, leaks, is long, or is also that of %q", test.name, messages, seen[message])
		}
		seen[message] = test.name
	}
}

func TestFaultsOfConfigurationNameTheirFix(t *testing.T) {
	s := newScene(t)
	secure := httptest.NewUnstartedServer(answering(200, `{"status":"success","data":{"result":[]}}`))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	for address, want := range map[string]string{
		"":                "set metricsSource.prometheus.address",
		"prometheus:9090": "not an http or https URL",
		secure.URL:        "certificate of Prometheus is not trusted",
		strings.Replace(shared.URL, "http", "https", 1): "does not speak TLS",
	} {
		s.settings.Metrics.Prometheus.Address = address
		if r := s.measure(); !strings.Contains(r.Message, want) {
			t.Errorf("%q: got %+v, want %q", address, r.Measurement, want)
		}
	}
	p := &s.settings.Metrics.Prometheus
	p.Address = secure.URL
	if r := s.measure(); !strings.Contains(r.Message, "tls.caConfigMap") {
		t.Errorf("with an unknown CA: got %+v", r.Measurement)
	}
	p.TLS.InsecureSkipVerify = true
	if r := s.measure(); r.Cause != usage.CauseNoSamples {
		t.Errorf("without verification: got %+v", r.Measurement)
	}
	s.options.Guard.AllowLoopback = false
	if r := s.measure(); r.Cause != usage.CauseBlocked || !strings.Contains(r.Message, "--allow-loopback-endpoints") {
		t.Errorf("on loopback: got %+v", r.Measurement)
	}
}

func TestHeadersFollowARedirectOnlyWithinTheServer(t *testing.T) {
	s := newScene(t)
	s.add(steady(podOf("api", 0), 0.2, 300))
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	proxy := s.behindProxy()
	redirectTo := func(base string) {
		proxy.set(func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
			if r.URL.RawQuery == "" {
				upstream = http.RedirectHandler(base+r.URL.Path+"?moved", http.StatusTemporaryRedirect)
			}
			upstream.ServeHTTP(w, r)
		})
	}
	redirectTo("")
	s.expect(s.measure(), 200, 300)
	redirectTo(other.URL)
	if r := s.measure(); r.Cause != usage.CauseWrongAPI {
		t.Errorf("got %+v", r.Measurement)
	}
}

func TestOnlyWarningsOfMissingDataMakeEvidencePartial(t *testing.T) {
	s := newScene(t)
	s.add(steady(podOf("api", 0), 0.2, 300))
	s.settings.Metrics.Prometheus.Headers = map[string]string{"X-Token": "Bearer " + secret}
	proxy := s.behindProxy()
	for fields, want := range map[string][]string{
		`"warnings":["store 10.2.3.4:10901 is down\n\u001b[2J"]`: {"a store behind the server did not answer"},
		`"warnings":["bad token ` + secret + `"]`:                {"the server sent a warning; run the query there to read it"},
		`"warnings":["` + strings.Repeat("x", 5000) + `"]`:       {"the server sent a warning; run the query there to read it"},
		`"isPartial":true`: {"the server marked its answer as partial"},
		`"infos":["might not be a counter"],"isPartial":false`:      nil,
		`"warnings":["PromQL info: metric might not be a counter"]`: nil,
	} {
		proxy.set(adding(fields))
		r := s.measure()
		s.expect(r, 200, 300)
		if partial := want != nil; !slices.Equal(r.Evidence.Warnings, want) || r.Evidence.Partial != partial || (r.Cause == usage.CausePartial) != partial {
			t.Errorf("%.60s: got %+v with %q", fields, r.Measurement, r.Evidence.Warnings)
		}
	}
}
