package telemetry

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"attune.io/attune/internal/decide"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Admissions is the webhooks' metrics.
type Admissions struct {
	metrics    *Metrics
	answerTime *prometheus.HistogramVec
	sizings    *prometheus.CounterVec
	expiry     *prometheus.GaugeVec
}

// Admissions registers the webhooks' metrics. Call it once.
func (m *Metrics) Admissions() *Admissions {
	auto := promauto.With(m.Registry)
	return &Admissions{
		metrics: m,
		answerTime: auto.NewHistogramVec(prometheus.HistogramOpts{
			Name: "attune_webhook_duration_seconds", Help: "Time to answer one admission request.",
			Buckets: []float64{0.001, 0.0025, 0.005, 0.01, 0.05, 0.25, 1, 5},
		}, []string{"webhook", "allowed"}),
		sizings: m.PolicyCounter("attune_initial_sizing_total", "New pods of workloads whose policy sets initialSizing.", "result"),
		// A vector, so that there is no series until there is a certificate.
		expiry: auto.NewGaugeVec(prometheus.GaugeOpts{
			Name: "attune_webhook_certificate_expiry_timestamp_seconds", Help: "When the certificate that this replica serves ends.",
		}, nil),
	}
}

// Answered times one admission request.
func (a *Admissions) Answered(webhook string, allowed bool, took time.Duration) {
	a.answerTime.WithLabelValues(webhook, strconv.FormatBool(allowed)).Observe(took.Seconds())
}

// Serves notes the end of the certificate in use.
func (a *Admissions) Serves(until time.Time) { a.expiry.WithLabelValues().Set(float64(until.Unix())) }

// Failed counts a new pod that could not be judged.
func (a *Admissions) Failed() { a.metrics.Failed("initial_sizing") }

// Admitted counts a new pod.
func (a *Admissions) Admitted(record *v1alpha1.AttuneWorkload, admitted *decide.AdmissionResult) {
	outcome := "applied"
	switch {
	case admitted.Held():
		outcome = "skipped"
	case admitted.Sizes == nil:
		outcome = "unchanged"
	}
	a.sizings.WithLabelValues(ofPolicy(record, outcome)...).Inc()
	if admitted.Boosted {
		a.metrics.boosts.WithLabelValues(ofPolicy(record, result(nil))...).Inc()
	}
	a.metrics.countClamps(record, admitted.Adjustments)
}

func (m *Metrics) countClamps(record *v1alpha1.AttuneWorkload, adjustments []v1alpha1.Adjustment) {
	for _, adjustment := range adjustments {
		if adjustment.Reason == v1alpha1.ReasonRequestClamped {
			m.clamped.WithLabelValues(ofPolicy(record, string(adjustment.Resource))...).Inc()
		}
	}
}
