package usage

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// PinningReader is a Source that has the kubelets' own metrics.
type PinningReader interface {
	// PinningNodes returns the nodes whose CPU manager has given a container cores of its own,
	// each by every name and address that the backend has for it.
	PinningNodes(ctx context.Context, at time.Time) (sets.Set[string], error)
}

// PinningNodes is a PinningReader's answer. It is zero if nobody asked.
type PinningNodes struct {
	Names  sets.Set[string]
	Failed bool
}

// Host is a node, as a pod knows it.
type Host struct{ Name, IP string }

// pinnableHosts returns the nodes of the pods that a static CPU manager would pin.
func pinnableHosts(pods []*workload.Pod) (hosts []Host) {
	for _, pod := range pods {
		if pod.Spec.NodeName != "" && workload.MayBePinned(&pod.Spec, pod.SpecResources) {
			hosts = append(hosts, Host{pod.Spec.NodeName, pod.Status.HostIP})
		}
	}
	slices.SortFunc(hosts, func(a, b Host) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(hosts)
}

func (p PinningNodes) of(hosts []Host) v1alpha1.Pinning {
	switch i := slices.IndexFunc(hosts, func(h Host) bool { return p.Names.HasAny(h.Name, h.IP) }); {
	case len(hosts) == 0 || p.Names == nil && !p.Failed:
		return v1alpha1.Pinning{}
	case p.Failed:
		return v1alpha1.Pinning{Evidence: v1alpha1.PinningUnread}
	case i >= 0:
		return v1alpha1.Pinning{Evidence: v1alpha1.PinningMetrics, Node: hosts[i].Name}
	default:
		return v1alpha1.Pinning{Evidence: v1alpha1.PinningNone}
	}
}
