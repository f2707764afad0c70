package guard

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The ranges are read again soon, since each new node brings one.
const rangesTTL, nodesPerPage = time.Minute, 200

// ranges holds the networks of Services and, on a dual-stack cluster, of pods. No field selector finds a second address.
type ranges struct {
	reader client.Reader

	mu       sync.Mutex
	networks []netip.Prefix
	until    time.Time
}

func (r *ranges) contain(ctx context.Context, address netip.Addr) (bool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Now().After(r.until) {
		networks, err := r.read(ctx)
		if err != nil && !apierrors.IsForbidden(err) && !meta.IsNoMatchError(err) {
			return false, err
		}
		r.networks, r.until = networks, time.Now().Add(rangesTTL)
	}
	return within(r.networks, address), nil
}

func (r *ranges) read(ctx context.Context) (networks []netip.Prefix, err error) {
	add := func(cidrs []string) {
		for _, cidr := range cidrs {
			if network, err := netip.ParsePrefix(cidr); err == nil {
				networks = append(networks, network)
			}
		}
	}
	var services networkingv1.ServiceCIDRList
	if err := r.reader.List(ctx, &services); err != nil {
		return nil, err
	}
	for i := range services.Items {
		add(services.Items[i].Spec.CIDRs)
	}
	dualStack := slices.ContainsFunc(networks, func(n netip.Prefix) bool { return n.Addr().Is4() != networks[0].Addr().Is4() })
	for next, more := "", dualStack; more; more = next != "" {
		var nodes corev1.NodeList
		if err := r.reader.List(ctx, &nodes, client.Limit(nodesPerPage), client.Continue(next)); err != nil {
			return networks, err
		}
		for i := range nodes.Items {
			add(nodes.Items[i].Spec.PodCIDRs)
		}
		next = nodes.Continue
	}
	return networks, nil
}
