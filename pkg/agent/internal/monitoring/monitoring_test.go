package monitoring

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyTheOperatorsTwoKindsAreTakenAndTheyStayBesideTheirConfigMap(t *testing.T) {
	for manifest, taken := range map[string]bool{
		"{apiVersion: monitoring.coreos.com/v1, kind: PrometheusRule, metadata: {name: a}}":                  true,
		"{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: a, namespace: shop}}": true,
		"{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: a}}":                      false,
		"{apiVersion: monitoring.coreos.com/v1, kind: PrometheusRule}":                                       false,
		"{apiVersion: example.com/v1, kind: PrometheusRule, metadata: {name: a}}":                            false,
		"[": false,
		"":  false,
	} {
		source := &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: "home", Name: "rules", UID: "1"}, Data: map[string]string{manifestKey: manifest},
		}
		object, err := decode(source)
		if (err == nil) != taken {
			t.Errorf("%q: got the error %v", manifest, err)
		}
		if err == nil && (object.GetNamespace() != "home" || object.GetOwnerReferences()[0].UID != source.UID) {
			t.Errorf("%q: got %v", manifest, object)
		}
	}
}
