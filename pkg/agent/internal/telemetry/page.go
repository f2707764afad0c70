package telemetry

import (
	"compress/gzip"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
)

// Page serves the metrics, one gauge at a time. promhttp would first build every
// series of every workload, which takes a fifth as much memory as all the caches.
type Page struct {
	Registered prometheus.Gatherer
	Gauges     Gauges
}

func (p *Page) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	format, body := expfmt.NegotiateAccept(request.Header, expfmt.DefaultAcceptedFormats()...), io.Writer(w)
	w.Header().Set("Content-Type", string(format))
	if strings.Contains(request.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		body = zipped
	}
	encoder := expfmt.NewEncoder(body, format)
	write := func(from prometheus.Gatherer) {
		// One bad series must not cost the others, and only a scraper that has left fails a write.
		families, _ := from.Gather()
		for _, family := range families {
			_ = encoder.Encode(family)
		}
	}
	write(p.Registered)
	readings := p.Gauges.read()
	for _, desc := range slices.SortedFunc(maps.Keys(readings), func(a, b *prometheus.Desc) int { return strings.Compare(a.String(), b.String()) }) {
		one := prometheus.NewRegistry()
		one.MustRegister(family{desc, readings[desc]})
		write(one)
	}
}

// sink holds one scrape's readings, by gauge.
type sink map[*prometheus.Desc][]reading

type reading struct {
	value  float64
	labels []string
}

func (out sink) set(desc *prometheus.Desc, value float64, labels ...string) {
	out[desc] = append(out[desc], reading{value, labels})
}

// family is a prometheus.Collector of one gauge.
type family struct {
	desc     *prometheus.Desc
	readings []reading
}

func (f family) Describe(descs chan<- *prometheus.Desc) { descs <- f.desc }

func (f family) Collect(metrics chan<- prometheus.Metric) {
	for _, r := range f.readings {
		metrics <- prometheus.MustNewConstMetric(f.desc, prometheus.GaugeValue, r.value, r.labels...)
	}
}
