package gather

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// surgesKept bounds how old the surges of a workload's neighbours may be. Reading them for
// each snapshot would cost the square of a namespace's workloads.
const surgesKept = time.Minute

type recentSurges struct {
	mu          sync.Mutex
	byNamespace map[string]namespaceSurges
}

type namespaceSurges struct {
	at      time.Time
	byQuota map[string][]snapshot.Surge
}

func (r *recentSurges) get(namespace string, quotas []corev1.ResourceQuota, now time.Time) (map[string][]snapshot.Surge, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	kept := r.byNamespace[namespace]
	return kept.byQuota, now.Sub(kept.at) < surgesKept && !slices.ContainsFunc(quotas, func(quota corev1.ResourceQuota) bool {
		_, known := kept.byQuota[quota.Name]
		return !known
	})
}

func (r *recentSurges) keep(namespace string, surges namespaceSurges) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byNamespace == nil {
		r.byNamespace = map[string]namespaceSurges{}
	}
	maps.DeleteFunc(r.byNamespace, func(_ string, old namespaceSurges) bool { return surges.at.Sub(old.at) >= surgesKept })
	r.byNamespace[namespace] = surges
}

// surges reads nothing where there is no quota.
func surges(ctx context.Context, g *Gatherer, namespace string, quotas []corev1.ResourceQuota, now time.Time) (map[string][]snapshot.Surge, error) {
	if len(quotas) == 0 {
		return nil, nil //nolint:nilnil // no quota has any
	}
	if kept, fresh := g.recentSurges.get(namespace, quotas, now); fresh {
		return kept, nil
	}
	var workloads []*workload.Workload
	for _, name := range []v1alpha1.WorkloadKind{v1alpha1.KindDeployment, v1alpha1.KindDaemonSet, v1alpha1.KindRollout} {
		kind := workload.KindOf(name)
		list := kind.NewList()
		if err := g.list(ctx, string(name)+"s", list, client.InNamespace(namespace)); err != nil && !kind.Optional {
			return nil, err
		}
		items, _ := meta.ExtractList(list) // it is a list
		for _, item := range items {
			if object, is := item.(workload.Object); is {
				if w, err := workload.From(object); err == nil {
					workloads = append(workloads, w)
				}
			}
		}
	}
	byQuota := make(map[string][]snapshot.Surge, len(quotas))
	for i := range quotas {
		byQuota[quotas[i].Name] = gate.Surges(&quotas[i], workloads)
	}
	g.recentSurges.keep(namespace, namespaceSurges{at: now, byQuota: byQuota})
	return byQuota, nil
}
