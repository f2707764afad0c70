package telemetry

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/go-cmp/cmp"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
)

func TestThePageIsTheSameInEachFormatThatAScraperAsksFor(t *testing.T) {
	m := New()
	m.Failed(ErrorFinalizer)
	server := httptest.NewServer(&Page{Registered: m.Registry, Gauges: Gauges{
		Dependencies: func() Dependencies { return Dependencies{{Kind: "A"}: {Available: true}, {Kind: "B"}: {}} },
		Stalled:      func() bool { return false }, Leads: func() bool { return false },
	}})
	defer server.Close()
	want := map[string]int{
		"attune_reconcile_errors_total": 1, "attune_build_info": 1, "attune_stalled": 1, "attune_leader": 1,
		"attune_dependency_available": 2, "attune_dependency_required": 2,
	}
	for _, format := range []expfmt.FormatType{expfmt.TypeTextPlain, expfmt.TypeProtoDelim} {
		for _, zipped := range []bool{true, false} {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, http.NoBody)
			request.Header.Set("Accept", string(expfmt.NewFormat(format)))
			response, err := (&http.Transport{DisableCompression: !zipped, DisableKeepAlives: true}).RoundTrip(request)
			if err != nil {
				t.Fatal(err)
			}
			sent, got := expfmt.ResponseFormat(response.Header), map[string]int{}
			for decoder := expfmt.NewDecoder(response.Body, sent); err == nil; {
				var family dto.MetricFamily
				if err = decoder.Decode(&family); err == nil {
					got[family.GetName()] = len(family.GetMetric())
				}
			}
			response.Body.Close()
			if diff := cmp.Diff(want, got); diff != "" || !errors.Is(err, io.EOF) || sent.FormatType() != format || response.Uncompressed != zipped {
				t.Errorf("format %v, zipped %t: got %s, zipped %t, %v (-want +got):\n%s", format, zipped, sent, response.Uncompressed, err, diff)
			}
		}
	}
}
