package backends

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// CloudWatch's limits.
const (
	listPage        = 500
	queriesPerCall  = 500
	pointsPerCall   = 100_800
	minuteRetention = 15 * 24 * time.Hour
)

// CloudWatch serves ListMetrics and GetMetricData in Smithy RPC v2 CBOR. Set its
// fields before the first request.
type CloudWatch struct {
	*Server

	// Reader is who may call it. The default is Caller.
	Reader Identity
	// Now dates retention and RecentlyActive.
	Now func() time.Time
	// Basic publishes only what the basic mode does, and Undeclared leaves metrics out.
	Basic      bool
	Undeclared []string
	// Status replaces Complete, and Message is a code added to each page.
	Status, Message string

	// Billed counts the metrics asked of GetMetricData, and Pages its answers.
	Billed, Pages atomic.Int64
}

// NewCloudWatch starts a server.
func NewCloudWatch(t testing.TB) *CloudWatch {
	t.Helper()
	c := &CloudWatch{Reader: Caller, Now: time.Now, Status: "Complete"}
	c.Server = serve(t, c.handle)
	return c
}

type dimension struct{ Name, Value string }

type metricName struct {
	Namespace, MetricName string
	Dimensions            []dimension
}

type callInput struct {
	metricName

	RecentlyActive, NextToken string
	StartTime, EndTime        time.Time
	MetricDataQueries         []struct {
		ID         string `cbor:"Id"`
		MetricStat struct {
			Metric metricName
			Period int64
			Stat   string
		}
	}
}

type callOutput struct {
	Type              string       `cbor:"__type,omitempty"`
	Message           string       `cbor:"message,omitempty"`
	Metrics           []metricName `cbor:",omitempty"`
	MetricDataResults []dataResult `cbor:",omitempty"`
	Messages          []message    `cbor:",omitempty"`
	NextToken         string       `cbor:",omitempty"`
}

type message struct{ Code string }

type dataResult struct {
	ID         string `cbor:"Id"`
	StatusCode string
	Timestamps []cbor.Tag `cbor:",omitempty"`
	Values     []float64  `cbor:",omitempty"`
}

func reply(w http.ResponseWriter, status int, output callOutput) {
	w.Header().Set("Content-Type", "application/cbor")
	w.Header().Set("Smithy-Protocol", "rpc-v2-cbor")
	w.WriteHeader(status)
	_ = cbor.NewEncoder(w).Encode(output)
}

// AWSError refuses as CloudWatch does, and repeats the request's credentials.
func AWSError(status int, code string) Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		reply(w, status, callOutput{Type: "com.amazonaws.cloudwatch#" + code, Message: fmt.Sprint(r.Header)})
	}
}

func (c *CloudWatch) handle(w http.ResponseWriter, r *http.Request) {
	var input callInput
	switch service, operation := path.Split(r.URL.Path); {
	case service != "/service/GraniteServiceVersion20100801/operation/" || r.Header.Get("Smithy-Protocol") != "rpc-v2-cbor":
		http.NotFound(w, r)
	case !c.Reader.signed(r, "monitoring"):
		AWSError(http.StatusForbidden, "AccessDeniedException")(w, r, nil)
	case cbor.NewDecoder(r.Body).Decode(&input) != nil || len(input.MetricDataQueries) > queriesPerCall:
		AWSError(http.StatusBadRequest, "ValidationError")(w, r, nil)
	case operation == "ListMetrics":
		reply(w, http.StatusOK, c.list(input))
	default:
		reply(w, http.StatusOK, c.data(input))
	}
}

func (c *CloudWatch) list(input callInput) (output callOutput) {
	since := c.Now().Add(-14 * 24 * time.Hour)
	if input.RecentlyActive == "PT3H" {
		since = c.Now().Add(-3 * time.Hour)
	}
	all := c.metrics()
	for _, key := range slices.Sorted(maps.Keys(all)) {
		m := all[key]
		lacks := func(want dimension) bool {
			return !slices.ContainsFunc(m.Dimensions, func(d dimension) bool { return d.Name == want.Name && (want.Value == "" || want == d) })
		}
		if m.Namespace == input.Namespace && m.MetricName == input.MetricName && !slices.ContainsFunc(input.Dimensions, lacks) && m.last().After(since) {
			output.Metrics = append(output.Metrics, m.metricName)
		}
	}
	skip, _ := strconv.Atoi(input.NextToken)
	if output.Metrics = output.Metrics[skip:]; len(output.Metrics) > listPage {
		output.Metrics, output.NextToken = output.Metrics[:listPage], strconv.Itoa(skip+listPage)
	}
	return output
}

// data pages through all series' points, newest first, so that a series may span pages.
func (c *CloudWatch) data(input callInput) (output callOutput) {
	c.Pages.Add(1)
	c.Billed.Add(int64(len(input.MetricDataQueries)))
	skip, _ := strconv.Atoi(input.NextToken)
	all, seen := c.metrics(), 0
	for _, query := range input.MetricDataQueries {
		stat, values := query.MetricStat, buckets{}
		if stat.Period%300 == 0 || stat.Period%60 == 0 && c.Now().Sub(input.StartTime) <= minuteRetention {
			for _, source := range all[stat.Metric.key()].sources {
				values.add(source.usage, source.curve, input.StartTime, input.EndTime, stat.Period)
			}
		}
		join := map[string]func([]float64) float64{"Maximum": slices.Max[[]float64], "Average": mean, "SampleCount": count}[stat.Stat]
		result := dataResult{ID: query.ID, StatusCode: c.Status}
		for _, at := range slices.Backward(slices.Sorted(maps.Keys(values))) {
			if seen++; seen > skip+pointsPerCall {
				result.StatusCode, output.NextToken = "PartialData", strconv.Itoa(skip+pointsPerCall)
			} else if seen > skip {
				result.Timestamps, result.Values = append(result.Timestamps, cbor.Tag{Number: 1, Content: at}), append(result.Values, join(values[at]))
			}
		}
		output.MetricDataResults = append(output.MetricDataResults, result)
	}
	if c.Message != "" {
		output.Messages = []message{{c.Message}}
	}
	return output
}
