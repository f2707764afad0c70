package checks

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyAnAddressThatCannotWorkIsBlamed(t *testing.T) {
	service := func(name, clusterIP string) corev1.Service {
		return corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: "monitoring", Name: name},
			Spec:       corev1.ServiceSpec{ClusterIP: clusterIP, Ports: []corev1.ServicePort{{Name: "grpc", Port: 10901}, {Name: "http", Port: 80}}},
		}
	}
	services := []corev1.Service{service("thanos", "10.0.0.1"), service("headless", corev1.ClusterIPNone)}
	for address, want := range map[string]string{
		"http://thanos.monitoring":                          "",
		"http://headless.monitoring:9090":                   "",
		"https://example.com":                               "",
		"https://prometheus.example.com":                    "",
		"http://10.0.0.9:9090":                              "",
		"http://Thanos.Monitoring:9090/a":                   "http://thanos.monitoring:80/a",
		"http://thanos.observability.svc.cluster.local:80/": "http://thanos.monitoring.svc.cluster.local:80/",
	} {
		var cause, corrected string
		if parsed, internal := parseServiceAddress(address); internal {
			cause, corrected = parsed.fault(services)
		}
		if corrected != want || (cause == "") != (want == "") {
			t.Errorf("%s: %q, corrected to %q; want %q", address, cause, corrected, want)
		}
	}
}
