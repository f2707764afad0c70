package checks

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/source/reach"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// serviceAddress is an address whose host may be a Service's.
type serviceAddress struct {
	*url.URL

	name, namespace string
	port            int
	// certain is false for name.namespace, which may as well be a domain.
	certain bool
}

func parseServiceAddress(address string) (serviceAddress, bool) {
	parsed, err := url.Parse(address)
	if err != nil {
		return serviceAddress{}, false
	}
	service, certain, ok := reach.ServiceOf(parsed.Hostname())
	port, err := strconv.Atoi(cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme]))
	return serviceAddress{parsed, service.Name, service.Namespace, port, certain}, ok && err == nil
}

// at returns the address with another Service and port.
func (a serviceAddress) at(service *corev1.Service, port int32) string {
	moved := *a.URL
	rest := strings.TrimPrefix(strings.ToLower(a.Hostname()), a.name+"."+a.namespace)
	moved.Host = net.JoinHostPort(service.Name+"."+service.Namespace+rest, strconv.Itoa(int(port)))
	return moved.String()
}

func prometheusService(ctx context.Context, v *view.View) (check.Outcome, error) {
	policies, err := view.Policies(ctx, v)
	outcome := check.Fine("no address names a Service or port that is missing")
	fresh := freshPolicies(ctx, v)
	for _, p := range policies {
		address, internal := parseServiceAddress(p.Settings.Metrics.Prometheus.Address)
		if !internal || fresh[p.Key()] {
			continue
		}
		services, err := view.List(ctx, v, &corev1.ServiceList{}, view.Everywhere)
		if err != nil {
			return check.Outcome{}, err
		}
		cause, corrected := address.fault(services.Items)
		if cause == "" {
			continue
		}
		finding := check.Finding{
			Severity: check.Fail, Object: policyObject(p), Cause: cause,
			Fix: "find the Prometheus Service, and correct the address", Commands: kubectl("get", "services", "-A"),
		}
		if target := sourceOf(p, p.Settings.Metrics.Origin); corrected != "" && address.RawQuery == "" {
			finding.Fix, finding.Commands = "correct the address", set(target, "metricsSource.prometheus.address", corrected)
			finding.Effect = usageIsRead
		} else if corrected != "" {
			// A query string may hold a token, which a command would print.
			finding.Fix, finding.Commands = "correct the address", on("edit", target)
		}
		outcome.Add(finding)
	}
	return outcome, err
}

// fault says what is wrong with the address, and what was probably meant.
func (a serviceAddress) fault(services []corev1.Service) (cause, corrected string) {
	var hosts []string
	for i := range services {
		service := &services[i]
		if service.Name == a.name && service.Namespace == a.namespace {
			return a.portFault(service)
		}
		hosts = append(hosts, service.Name+"."+service.Namespace)
	}
	if !a.certain && !slices.ContainsFunc(services, func(s corev1.Service) bool { return s.Namespace == a.namespace }) {
		return "", ""
	}
	cause = fmt.Sprintf("there is no Service %s in namespace %s", a.name, a.namespace)
	i := slices.IndexFunc(services, func(s corev1.Service) bool { return s.Name == a.name })
	if nearest, found := text.Nearest(a.name+"."+a.namespace, hosts); found {
		i = slices.Index(hosts, nearest)
	}
	if i < 0 || len(services[i].Spec.Ports) == 0 {
		return cause, ""
	}
	return cause + fmt.Sprintf("; did you mean %s?", hosts[i]), a.at(&services[i], a.portOf(&services[i]))
}

func (a serviceAddress) portFault(service *corev1.Service) (cause, corrected string) {
	// These two kinds of Service pass any port through.
	if service.Spec.ClusterIP == corev1.ClusterIPNone || service.Spec.Type == corev1.ServiceTypeExternalName || len(service.Spec.Ports) == 0 {
		return "", ""
	}
	port := a.portOf(service)
	if int(port) == a.port {
		return "", ""
	}
	return fmt.Sprintf("Service %s/%s has no port %d; its HTTP port is %d", service.Namespace, service.Name, a.port, port), a.at(service, port)
}

// portOf returns the address's own port if the Service has it, else the best.
func (a serviceAddress) portOf(service *corev1.Service) int32 {
	rank := func(p corev1.ServicePort) int {
		switch {
		case int(p.Port) == a.port:
			return 0
		case p.TargetPort.IntValue() == a.port:
			return 1
		case strings.Contains(p.Name, "grpc"):
			return 3
		}
		return 2
	}
	return slices.MinFunc(service.Spec.Ports, func(p, q corev1.ServicePort) int { return rank(p) - rank(q) }).Port
}
