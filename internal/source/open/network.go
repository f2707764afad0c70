package open

import (
	"context"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/tenancy"
)

// guardFor keeps a tenant's address off the private networks that are not its own.
func (o opener) guardFor(address string) guard.Guard {
	g := o.Guard
	switch o.Rules.StoreAt(o.settings, address) {
	case tenancy.Outside:
		g.BlockPrivate = true
	case tenancy.Own:
		g.BlockPrivate, g.Except = true, o.inNamespace
	case tenancy.Common:
		// Whoever made the namespace can point its Services anywhere. Discovery has checked its own.
		if namespace := o.Rules.MonitoringNamespaceAt(o.settings, address); namespace != "" && !Discovers(o.settings) {
			g.BlockPrivate, g.Except = true, func(ctx context.Context, _ netip.Addr) bool { return o.Discovery.Vouches(ctx, namespace) }
		}
	}
	return g
}

// inNamespace reports whether an address leads to the namespace's own pods. The name does
// not tell, since a tenant can make its Service an ExternalName at any time.
func (o opener) inNamespace(ctx context.Context, address netip.Addr) bool {
	var services corev1.ServiceList
	here, ip := client.InNamespace(o.settings.Namespace), address.String()
	if o.Cluster == nil || o.Cluster.List(ctx, &services, here) != nil {
		return false
	}
	if slices.ContainsFunc(services.Items, func(s corev1.Service) bool { return len(s.Spec.Selector) > 0 && slices.Contains(s.Spec.ClusterIPs, ip) }) {
		return true
	}
	// A headless Service leads straight to its pods. One that has ended no longer has its address.
	var pods corev1.PodList
	return o.Cluster.List(ctx, &pods, here, client.MatchingFields{"status.podIP": ip, "status.phase": string(corev1.PodRunning)}) == nil &&
		slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return !pod.Spec.HostNetwork })
}
