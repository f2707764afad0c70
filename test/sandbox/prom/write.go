package prom

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/golang/snappy"
	"google.golang.org/protobuf/encoding/protowire"
)

// Labels are a series' labels, without its name.
type Labels map[string]string

// Sample is one value, kept to the millisecond.
type Sample struct {
	Time  time.Time
	Value float64
}

// Series is a metric's samples, oldest first.
type Series struct {
	Name    string
	Labels  Labels
	Samples []Sample
}

// Sampled evaluates curve at each multiple of interval within from and to.
func Sampled(from, to time.Time, interval time.Duration, curve Curve) []Sample {
	first := from.Truncate(interval)
	if first.Before(from) {
		first = first.Add(interval)
	}
	samples := make([]Sample, 0, max(0, to.Sub(first)/interval+1))
	for at := first; !at.After(to); at = at.Add(interval) {
		samples = append(samples, Sample{at, curve(at)})
	}
	return samples
}

const batchBytes = 4 << 20

// Write stores the series; queries see them when it returns. Samples may be up
// to a year old or some hours ahead, but cannot replace ones already written.
func (s *Server) Write(ctx context.Context, series ...Series) error {
	header := http.Header{
		"Content-Type":                      {"application/x-protobuf"},
		"Content-Encoding":                  {"snappy"},
		"X-Prometheus-Remote-Write-Version": {"0.1.0"},
	}
	var batch []byte
	for i, one := range series {
		batch = appendField(batch, 1, one.encode())
		if len(batch) < batchBytes && i < len(series)-1 {
			continue
		}
		if err := s.post(ctx, "/api/v1/write", header, bytes.NewReader(snappy.Encode(nil, batch))); err != nil {
			return fmt.Errorf("write samples: %w", err)
		}
		batch = batch[:0]
	}
	if s.options.VictoriaMetrics {
		return s.post(ctx, "/internal/force_flush", http.Header{}, http.NoBody)
	}
	return nil
}

// encode gives the remote-write protocol's TimeSeries message. Prometheus's
// own generated types would add its whole module to go.mod.
func (s Series) encode() []byte {
	labels := Labels{"__name__": s.Name}
	maps.Copy(labels, s.Labels)
	var message, field []byte
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if labels[name] == "" {
			continue
		}
		field = appendField(appendField(field[:0], 1, []byte(name)), 2, []byte(labels[name]))
		message = appendField(message, 1, field)
	}
	for _, sample := range s.Samples {
		field = protowire.AppendFixed64(protowire.AppendTag(field[:0], 1, protowire.Fixed64Type), math.Float64bits(sample.Value))
		field = protowire.AppendVarint(protowire.AppendTag(field, 2, protowire.VarintType), uint64(sample.Time.UnixMilli()))
		message = appendField(message, 2, field)
	}
	return message
}

func appendField(message []byte, number protowire.Number, content []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), content)
}

func (s *Server) post(ctx context.Context, path string, header http.Header, body io.Reader) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+path, body)
	if err != nil {
		return err
	}
	request.Header = header
	// A kept connection would be dead after Stop and Resume.
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		answer, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s: %s", response.Status, bytes.TrimSpace(answer))
	}
	return nil
}
