package guard

import (
	"context"
	"fmt"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// An answer is kept for a while, since the API server looks through every pod for it.
const rememberedAddresses, addressTTL = 1024, 15 * time.Minute

// ClusterAddresses returns a Guard's InCluster. It sees only the kinds that the reader may list in all namespaces.
func ClusterAddresses(reader client.Reader) func(context.Context, netip.Addr) (bool, error) {
	known, assigned := cache.NewLRUExpireCache(rememberedAddresses), &ranges{reader: reader}
	return func(ctx context.Context, address netip.Addr) (bool, error) {
		if inside, found := known.Get(address); found {
			return inside == true, nil
		}
		var services corev1.ServiceList
		var pods corev1.PodList
		for field, list := range map[string]client.ObjectList{"spec.clusterIP": &services, "status.podIP": &pods} {
			fromCache := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
			if err := reader.List(ctx, list, fromCache, client.MatchingFields{field: address.String()}); err != nil && !apierrors.IsForbidden(err) {
				return false, fmt.Errorf("check whether the address is in the cluster: %w", err)
			}
		}
		inside, err := assigned.contain(ctx, address)
		if err != nil {
			return false, fmt.Errorf("check whether the address is in the cluster's ranges: %w", err)
		}
		inside = inside || len(services.Items)+len(pods.Items) > 0
		known.Add(address, inside, addressTTL)
		return inside, nil
	}
}
