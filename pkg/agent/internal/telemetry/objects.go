package telemetry

import "attune.io/attune/pkg/api/v1alpha1"

// TemplateWritten counts one attempt to write a pod template.
func (m *Metrics) TemplateWritten(record *v1alpha1.AttuneWorkload, adjustments []v1alpha1.Adjustment, err error) {
	m.templatePatches.WithLabelValues(ofWorkload(record, result(err))...).Inc()
	if err == nil {
		m.countClamps(record, adjustments)
	}
}

// HPAWritten counts one attempt to write an HPA.
func (m *Metrics) HPAWritten(record *v1alpha1.AttuneWorkload, err error) {
	m.hpaPatches.WithLabelValues(ofWorkload(record, result(err))...).Inc()
}
