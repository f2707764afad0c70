package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
)

// sink takes the gauges of one scrape. The registry holds them all until it
// answers, and most of that would be copies of the same labels.
type sink struct {
	metrics chan<- prometheus.Metric
	labels  map[label]*dto.LabelPair
}

type label struct{ name, value string }

func newSink(metrics chan<- prometheus.Metric) sink {
	return sink{metrics, map[label]*dto.LabelPair{}}
}

func (out sink) set(desc *prometheus.Desc, value float64, labelValues ...string) {
	pairs := prometheus.MakeLabelPairs(desc, labelValues)
	for i, pair := range pairs {
		key := label{pair.GetName(), pair.GetValue()}
		if out.labels[key] == nil {
			out.labels[key] = pair
		}
		pairs[i] = out.labels[key]
	}
	out.metrics <- reading{desc, pairs, value}
}

// reading is a prometheus.Metric whose labels are shared.
type reading struct {
	desc   *prometheus.Desc
	labels []*dto.LabelPair
	value  float64
}

func (r reading) Desc() *prometheus.Desc { return r.desc }

func (r reading) Write(into *dto.Metric) error {
	into.Label, into.Gauge = r.labels, &dto.Gauge{Value: new(r.value)}
	return nil
}
