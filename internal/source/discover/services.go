package discover

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// install is how one way of installing a server names or labels its Service.
type install struct {
	names  []string
	labels labels.Set
	prefix string
	// port, if set, is one that the Service must serve queries on.
	port int32
}

const (
	nameLabel      = "app.kubernetes.io/name"
	componentLabel = "app.kubernetes.io/component"
)

// installs is in order of preference: a cluster's own Prometheus before a store
// that may hold other clusters too.
var installs = []install{
	{labels: labels.Set{"app": "kube-prometheus-stack-prometheus"}},
	{labels: labels.Set{nameLabel: "prometheus", componentLabel: "server"}},
	{names: []string{"prometheus", "prometheus-server", "*-prometheus-server", "prometheus-k8s", "*-prometheus", "prometheus-service"}},
	{labels: labels.Set{nameLabel: "prometheus", componentLabel: "prometheus"}},
	{names: []string{governingService}},
	{names: []string{"*victoria-metrics-single-server", "vmsingle-*"}},
	{names: []string{"*-vmselect", "vmselect-*"}, prefix: "/select/0/prometheus"},
	{names: []string{"*thanos-query-frontend", "*thanos-query", "thanos-querier"}},
	{names: []string{"*mimir-gateway", "*mimir-nginx", "*mimir-query-frontend"}, prefix: "/prometheus"},
	{labels: labels.Set{nameLabel: "mimir", componentLabel: "gateway"}, prefix: "/prometheus"},
	// The proxy to Google's managed Prometheus has a name that many applications use.
	{names: []string{"frontend"}, port: prometheusPort},
}

func (i install) made(service *corev1.Service) bool {
	if served, _ := queryPort(service); i.port != 0 && served.Port != i.port {
		return false
	}
	return len(i.labels) > 0 && i.labels.AsSelector().Matches(labels.Set(service.Labels)) ||
		slices.ContainsFunc(i.names, func(pattern string) bool {
			matched, _ := path.Match(pattern, service.Name)
			return matched
		})
}

// wellKnown returns the Service as a candidate, if it is one.
func wellKnown(service *corev1.Service, scope Scope) []Candidate {
	at := slices.IndexFunc(installs, func(i install) bool { return i.made(service) })
	port, serves := queryPort(service)
	// An ExternalName leads out of the cluster, to wherever its author likes.
	if at < 0 || !serves || service.Spec.Type == corev1.ServiceTypeExternalName {
		return nil
	}
	scheme := "http"
	if strings.Contains(port.Name, "https") || port.Port == 443 || port.AppProtocol != nil && *port.AppProtocol == "https" ||
		service.Annotations["service.beta.openshift.io/serving-cert-secret-name"] != "" {
		scheme = "https"
	}
	return []Candidate{{
		Address: addressOf(scheme, service.Name, service.Namespace, port.Port, installs[at].prefix),
		Source:  "Service " + service.Namespace + "/" + service.Name,
		Service: client.ObjectKeyFromObject(service),
		Trusted: scope.trusts(service.Namespace), rank: 1 + at, created: service.CreationTimestamp.Time,
	}}
}

var (
	queryPortNames   = []string{"web", "http-web", "http", "http-metrics", "https"}
	queryPortNumbers = []int32{prometheusPort, 80, 9091, 8428, 8429, 8481, 10902, 8080, 443}
)

// queryPort picks the port that serves HTTP queries, which need not be the first.
func queryPort(service *corev1.Service) (corev1.ServicePort, bool) {
	ports := slices.DeleteFunc(slices.Clone(service.Spec.Ports), func(p corev1.ServicePort) bool {
		return p.Protocol != "" && p.Protocol != corev1.ProtocolTCP || p.AppProtocol != nil && *p.AppProtocol == "grpc" ||
			p.Port == 10901 || strings.Contains(p.Name, "grpc") || strings.Contains(p.Name, "reloader")
	})
	for _, name := range queryPortNames {
		if i := slices.IndexFunc(ports, func(p corev1.ServicePort) bool { return p.Name == name }); i >= 0 {
			return ports[i], true
		}
	}
	for _, number := range queryPortNumbers {
		if i := slices.IndexFunc(ports, func(p corev1.ServicePort) bool { return p.Port == number }); i >= 0 {
			return ports[i], true
		}
	}
	if len(ports) == 0 {
		return corev1.ServicePort{}, false
	}
	return ports[0], true
}
