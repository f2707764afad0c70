package cloudwatch

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/fxamacker/cbor/v2"

	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

// always answers each request with one body, and opens no connection.
type always []byte

func (body always) RoundTrip(*http.Request) (*http.Response, error) {
	header := http.Header{"Smithy-Protocol": {"rpc-v2-cbor"}, "Content-Type": {"application/cbor"}}
	return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

// seed answers both operations, for one container that uses half of a pod's 500m.
func seed(tb testing.TB) []byte {
	type dimension struct{ Name, Value string }
	type metric struct{ Dimensions []dimension }
	type data struct {
		ID         string `cbor:"Id"`
		StatusCode string
		Timestamps []cbor.Tag
		Values     []float64
	}
	var answer struct {
		Metrics           []metric
		MetricDataResults []data
	}
	answer.Metrics = []metric{{[]dimension{{podDimension, "web-0"}, {containerDimension, "app"}}}}
	for id, value := range map[string]float64{"m0": 25, "m1": 500, "m2": 12.5, "m3": 1, "m4": 1, "m5": 1} {
		answer.MetricDataResults = append(answer.MetricDataResults, data{id, "Complete", []cbor.Tag{{Number: 1, Content: 120}}, []float64{value}})
	}
	body, err := cbor.Marshal(answer)
	if err != nil {
		tb.Fatal(err)
	}
	return body
}

var ticks = usage.Range{First: 1, Last: 20, Step: time.Minute}

func readFrom(t *testing.T, body []byte) ([]usage.Answer, error) {
	return New(Config{
		AWS: aws.Config{Region: "eu-west-1", Credentials: aws.AnonymousCredentials{}}, Cluster: "prod", Transport: always(body),
		Limits: wire.Limits{QPS: 1e9}, Now: func() time.Time { return ticks.Time(ticks.Last) },
	}).Read(t.Context(), usage.Query{
		Sampling: usage.Sampling{Step: ticks.Step}, Range: ticks,
		Workloads: []usage.Workload{{Namespace: "shop", Pods: usage.PodPattern{Prefix: "web-", Suffix: ".*"}}},
	})
}

func TestABodyCutAnywhereIsNeverAnAnswer(t *testing.T) {
	body := seed(t)
	answers, err := readFrom(t, body)
	if err != nil || len(answers[0].Series) != 3 || answers[0].Series[0].First != 3 || answers[0].Series[0].Values[0] != 250 {
		t.Fatalf("the whole body gives %+v, %v", answers, err)
	}
	for n := range body {
		if _, err := readFrom(t, body[:n]); err == nil || usage.AsError(err).Cause != usage.CauseTruncated {
			t.Errorf("cut at %d: got %v", n, err)
		}
	}
}

func checkRead(t *testing.T, body []byte) {
	answers, err := readFrom(t, body)
	if err != nil && !strings.Contains(usage.AsError(err).Problem, backend) {
		t.Errorf("a failure without words of its own: %v", usage.AsError(err).Detail)
	}
	for _, answer := range answers {
		for _, s := range answer.Series {
			if s.First < ticks.First || s.Last() > ticks.Last || slices.Min(s.Values) < usage.Gap {
				t.Errorf("off the grid: %+v", s)
			}
		}
	}
}

func TestAnyOneWrongByteIsSurvived(t *testing.T) {
	whole := seed(t)
	for at := range whole {
		// A number, an empty string, list and map, a tag and null.
		for _, wrong := range []byte{0x00, 0x60, 0x80, 0xa0, 0xc1, 0xf6} {
			body := slices.Clone(whole)
			body[at] = wrong
			checkRead(t, body)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(seed(f))
	f.Add([]byte("\xa1\x69NextToken\x61a"))
	f.Fuzz(checkRead)
}
