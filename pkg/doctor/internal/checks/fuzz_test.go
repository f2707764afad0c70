package checks

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func FuzzAMovedAddressNamesTheNewServiceAndKeepsItsPath(f *testing.F) {
	for _, address := range []string{"http://prom.monitoring", "https://Prom.Monitoring.svc.cluster.local.:9090/prefix?a=b", "prom:9090"} {
		f.Add(address)
	}
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "metrics", Name: "server"}}
	f.Fuzz(func(t *testing.T, address string) {
		before, ok := parseServiceAddress(address)
		if !ok {
			return
		}
		moved := before.at(service, 80)
		after, ok := parseServiceAddress(moved)
		if !ok || after.name != service.Name || after.namespace != service.Namespace || after.port != 80 || after.Path != before.Path {
			t.Fatalf("it is moved to %q", moved)
		}
	})
}
