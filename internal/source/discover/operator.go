package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

var prometheusList = schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: "PrometheusList"}

const (
	governingService = "prometheus-operated"
	prometheusPort   = 9090
)

// operated returns the way to one of the Prometheus Operator's servers, if it has one.
func operated(object *unstructured.Unstructured, services []corev1.Service, scope Scope) []Candidate {
	spec := func(field string) string {
		value, _, _ := unstructured.NestedString(object.Object, "spec", field)
		return value
	}
	local, _, _ := unstructured.NestedBool(object.Object, "spec", "listenLocal")
	replicas, counted, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
	name, port := cmp.Or(spec("serviceName"), governingService), int32(prometheusPort)
	if local || counted && replicas == 0 || len(validation.IsDNS1123Label(name)) > 0 {
		return nil
	}
	// The governing Service mixes all the servers of a namespace.
	if i := slices.IndexFunc(services, func(s corev1.Service) bool { return selects(&s, object) }); i >= 0 {
		own, _ := queryPort(&services[i])
		name, port = services[i].Name, own.Port
	}
	scheme := "http"
	if _, secured, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "web", "tlsConfig"); secured {
		scheme = "https"
	}
	return []Candidate{{
		Address: addressOf(scheme, name, object.GetNamespace(), port, strings.TrimSuffix(path.Clean("/"+spec("routePrefix")), "/")),
		Source:  "Prometheus " + object.GetNamespace() + "/" + object.GetName(),
		Trusted: scope.trusts(object.GetNamespace()), created: object.GetCreationTimestamp().Time,
	}}
}

func selects(service *corev1.Service, prometheus *unstructured.Unstructured) bool {
	selector := service.Spec.Selector
	_, serves := queryPort(service)
	return serves && service.Namespace == prometheus.GetNamespace() && !strings.Contains(service.Name, "thanos") &&
		cmp.Or(selector["operator.prometheus.io/name"], selector["prometheus"]) == prometheus.GetName()
}
