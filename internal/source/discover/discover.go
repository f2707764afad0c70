// Package discover lists the servers in a cluster that may hold its usage.
package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Candidate is a server that may have the Prometheus query API.
type Candidate struct {
	// Address is its URL inside the cluster.
	Address string
	// Source says what led to it, such as "Service monitoring/prometheus-server".
	Source string
	// Trusted is set in a namespace that is known to be for monitoring. Anyone
	// who can create a Service elsewhere can make a candidate.
	Trusted bool
	// Doubt is set if its namespace has a usual name, and yet is not trusted.
	Doubt Doubt `json:",omitempty"`
	// Unrivalled is set if no other such namespace has a candidate, in a search of them all.
	// Where tenants make namespaces, one of those names may be a tenant's.
	Unrivalled bool
	// Service is the one that Address names.
	Service client.ObjectKey
	// Sharded is set if it leads to a Prometheus whose pods each scrape a part of
	// the nodes, so that any one answer lacks some pods.
	Sharded bool

	rank    int
	created time.Time
}

// Serving splits candidates into those that may serve a namespace, and the rest.
func Serving(found []Candidate, namespace string) (fit, unfit []Candidate) {
	for _, c := range found {
		if !c.Sharded && (c.Trusted || c.Service.Namespace == namespace) {
			fit = append(fit, c)
		} else {
			unfit = append(unfit, c)
		}
	}
	// Those that were meant for this namespace come first.
	foreign := func(c Candidate) int {
		return map[bool]int{false: 1}[c.Trusted || c.Doubt != "" || c.Service.Namespace == namespace]
	}
	slices.SortStableFunc(unfit, func(a, b Candidate) int { return foreign(a) - foreign(b) })
	return fit, unfit
}

// Limit says why a candidate that Serving left out was left out.
func (c Candidate) Limit() string {
	switch {
	case c.Sharded:
		return "sharded, so each answer lacks some nodes"
	case c.Doubt == Unvouched:
		return "in a namespace that a tenant may have made, since no pod there may list pods in all namespaces, so it serves only its own"
	case c.Doubt == Unchecked:
		return "in a namespace whose pods could not be listed or put to a SubjectAccessReview, so it serves only its own"
	}
	return "outside the monitoring namespaces, so it serves only its own"
}

// Describe names each candidate that Serving left out, with its Limit.
func Describe(unfit []Candidate) (described []string) {
	for _, c := range unfit {
		described = append(described, c.Source+" ("+c.Limit()+")")
	}
	return described
}

// Remedy says which address to use, given the Limit.
func (c Candidate) Remedy() string {
	if c.Sharded {
		return "use the address of a Thanos Query, or of another store that joins the shards"
	}
	return "if " + c.Source + " is the cluster's own, its address is " + c.Address
}

// UsualNamespaces is where monitoring is installed by convention.
var UsualNamespaces = []string{
	"monitoring", "prometheus", "observability", "kube-prometheus-stack", "kube-system", "openshift-monitoring",
	"cattle-monitoring-system", "victoria-metrics", "thanos", "mimir", "gmp-public",
}

// Scope says where to look.
type Scope struct {
	// Only, if set, lists the only namespaces. Otherwise all are searched.
	Only []string
	// Fallback is searched beside UsualNamespaces by a reader who may not list
	// Services in all namespaces.
	Fallback []string
	// Referee, if set, must find a namespace with a usual name vouched for.
	Referee *Referee
	// Lenient is for a user, who is told which server was chosen. A usual name then
	// counts, unless the Referee finds that namespace unvouched and another vouched for.
	Lenient bool
}

// Find returns the candidates, the likeliest first: those in trusted namespaces,
// then the Prometheus Operator's, then the oldest. It fails only if it could
// list Services nowhere and found nothing else.
func Find(ctx context.Context, reader client.Reader, scope Scope) ([]Candidate, error) {
	var services []corev1.Service
	everywhere := false
	unlisted := scope.each(func(namespace string) error {
		var list corev1.ServiceList
		err := reader.List(ctx, &list, client.InNamespace(namespace))
		services, everywhere = append(services, list.Items...), err == nil && namespace == corev1.NamespaceAll
		return err
	})
	var found []Candidate
	sharded := map[client.ObjectKey]bool{}
	// Without the operator's objects, its Services still show.
	_ = scope.each(func(namespace string) error {
		list := unstructured.UnstructuredList{}
		list.SetGroupVersionKind(prometheusList)
		err := reader.List(ctx, &list, client.InNamespace(namespace))
		for i := range list.Items {
			found = append(found, operated(&list.Items[i], services, scope)...)
			for _, service := range shardedServices(&list.Items[i], services) {
				sharded[service] = true
			}
		}
		if meta.IsNoMatchError(err) {
			return nil
		}
		return err
	})
	for i := range services {
		found = append(found, wellKnown(&services[i], scope)...)
	}
	scope.judge(ctx, reader, found)
	alone := everywhere && trustedNamespaces(found).Len() == 1
	for i := range found {
		c := &found[i]
		c.Sharded, c.Unrivalled = sharded[c.Service], c.Trusted && alone
	}
	if len(found) == 0 && unlisted != nil {
		return nil, fmt.Errorf("list Services: %w", unlisted)
	}
	return ordered(found), nil
}

// each visits the scope's namespaces, and fails if every visit does.
func (s Scope) each(visit func(namespace string) error) error {
	namespaces := s.Only
	if len(namespaces) == 0 {
		if err := visit(corev1.NamespaceAll); !apierrors.IsForbidden(err) {
			return err
		}
		namespaces = slices.Compact(slices.Sorted(slices.Values(slices.Concat(UsualNamespaces, s.Fallback))))
	}
	errs := make([]error, len(namespaces))
	for i, namespace := range namespaces {
		errs[i] = visit(namespace)
	}
	if slices.Contains(errs, nil) {
		return nil
	}
	return errors.Join(errs...)
}

func (s Scope) trusts(namespace string) bool {
	return len(s.Only) > 0 || slices.Contains(UsualNamespaces, namespace)
}

// ordered sorts, and keeps the first candidate of each host and port.
func ordered(found []Candidate) []Candidate {
	distrust := map[bool]int{false: 1}
	slices.SortFunc(found, func(a, b Candidate) int {
		return cmp.Or(distrust[a.Trusted]-distrust[b.Trusted], a.rank-b.rank, a.created.Compare(b.created), cmp.Compare(a.Address, b.Address))
	})
	seen := map[string]bool{}
	return slices.DeleteFunc(found, func(c Candidate) bool {
		address, err := url.Parse(c.Address)
		if err != nil || seen[address.Host] {
			return true
		}
		seen[address.Host] = true
		return false
	})
}

func addressOf(scheme, service, namespace string, port int32, prefix string) string {
	address := url.URL{Scheme: scheme, Host: fmt.Sprintf("%s.%s.svc:%d", service, namespace, port), Path: prefix}
	return address.String()
}
