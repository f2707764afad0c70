package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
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
		Service: client.ObjectKey{Namespace: object.GetNamespace(), Name: name},
		Trusted: scope.trusts(object.GetNamespace()), created: object.GetCreationTimestamp().Time,
	}}
}

// shardedServices lists the Services that lead to a Prometheus's pods, if it has
// several shards.
func shardedServices(prometheus *unstructured.Unstructured, services []corev1.Service) (keys []client.ObjectKey) {
	if shards, _, _ := unstructured.NestedInt64(prometheus.Object, "spec", "shards"); shards < 2 {
		return nil
	}
	name, namespace := prometheus.GetName(), prometheus.GetNamespace()
	governing, _, _ := unstructured.NestedString(prometheus.Object, "spec", "serviceName")
	keys = append(keys, client.ObjectKey{Namespace: namespace, Name: cmp.Or(governing, governingService)})

	own, _, _ := unstructured.NestedStringMap(prometheus.Object, "spec", "podMetadata", "labels")
	pods := labels.Merge(own, labels.Set{
		nameLabel: "prometheus", "app.kubernetes.io/instance": name, "app.kubernetes.io/managed-by": "prometheus-operator",
	})
	for i := range services {
		service := &services[i]
		byLabels := len(service.Spec.Selector) > 0 && labels.SelectorFromSet(service.Spec.Selector).Matches(pods)
		if selects(service, prometheus) || byLabels && service.Namespace == namespace {
			keys = append(keys, client.ObjectKeyFromObject(service))
		}
	}
	return keys
}

func selects(service *corev1.Service, prometheus *unstructured.Unstructured) bool {
	selector := service.Spec.Selector
	_, serves := queryPort(service)
	return serves && service.Namespace == prometheus.GetNamespace() && !strings.Contains(service.Name, "thanos") &&
		cmp.Or(selector["operator.prometheus.io/name"], selector["prometheus"]) == prometheus.GetName()
}
