package datadog

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"strings"
	"time"

	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
)

// series is one group of a result.
type series struct {
	Tags []string `json:"tag_set"`
	// Points holds pairs of milliseconds and a value, which may be null or absent.
	Points   [][2]*float64 `json:"pointlist"`
	Interval float64       `json:"interval"`
}

// decodedSize is about the memory that decode takes: a number and its pointer, or
// the like, for each element of the JSON.
func decodedSize(body []byte) int { return 24 * bytes.Count(body, []byte(",")) }

// decode reads the body of an HTTP 200, which may still be a failure.
func decode(body []byte) ([]series, *usage.Error) {
	var answer struct {
		Status string   `json:"status"`
		Error  string   `json:"error"`
		Errors []string `json:"errors"`
		Series []series `json:"series"`
	}
	err := json.NewDecoder(bytes.NewReader(body)).Decode(&answer)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, wire.BrokenBody(backend, err)
	case bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")):
		return nil, wire.WrongAPI(backend, "HTML", nil)
	case answer.Status == "error" || answer.Error != "" || len(answer.Errors) > 0:
		return nil, &usage.Error{
			Cause: usage.CauseRejected, Problem: "Datadog reported an error inside an HTTP 200",
			Fix: "run the query there to see why" + usage.SeeAgentsLog,
		}
	case err != nil || answer.Status != "ok":
		return nil, wire.WrongAPI(backend, "something other than a timeseries", nil)
	}
	return answer.Series, nil
}

// tag is empty for a tag that the series lacks, which Datadog groups as N/A.
func (s *series) tag(name string) string {
	for _, tag := range s.Tags {
		if value, ok := strings.CutPrefix(tag, name+":"); ok && value != "N/A" {
			return value
		}
	}
	return ""
}

// buckets returns the points divided by a unit, with NaN for a null.
func (s *series) buckets(unit float64) []usage.Point {
	points := make([]usage.Point, 0, len(s.Points))
	for _, p := range s.Points {
		switch {
		case p[0] == nil:
		case p[1] == nil:
			points = append(points, usage.Point{At: *p[0] / 1000, Value: math.NaN()})
		default:
			points = append(points, usage.Point{At: *p[0] / 1000, Value: *p[1] / unit})
		}
	}
	return points
}

// widened reports whether Datadog silently used a longer step. The interval's
// unit is not certain, and points alone cannot tell that from a sparse series.
func (s *series) widened(step time.Duration) bool {
	if s.Interval <= step.Seconds() || s.Interval == float64(step.Milliseconds()) {
		return false
	}
	points := s.buckets(1)
	for i := 1; i < len(points); i++ {
		if points[i].At-points[i-1].At <= step.Seconds() {
			return false
		}
	}
	return true
}
