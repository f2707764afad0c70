package measure

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/tenancy"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
)

const (
	// oneClusterTTL is how long a shared store is trusted to hold no other cluster.
	oneClusterTTL = time.Hour
	// maxLabelText bounds what a status repeats of a label.
	maxLabelText = 128

	manyClusters = "the store holds several clusters, whose namespaces may have the same names, and no administrator has picked this one"
	inMatchers   = " under metricsSource.prometheus.matchers in an AttuneDefaults"
)

// occupancy is what a backend has learned of a shared store's clusters.
type occupancy struct {
	// asking lets one worker ask for all. It guards the source that held one cluster, and when to ask it next.
	asking          sync.Mutex
	checked         usage.Source
	oneClusterUntil time.Time
	// labelled is set while any other cluster is known to have one of the usual labels.
	labelled atomic.Bool
}

// openForTenants is open for the reads whose results a tenant gets to see. A namespace's
// name confines those only within one cluster.
func (b *backend) openForTenants(ctx context.Context) (usage.Source, error) {
	source, err := b.open(ctx)
	if err == nil {
		err = b.requireOneCluster(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	return source, nil
}

// openForWatch lets the watch go on among clusters that have the usual labels, unless a tenant has
// picked one. The pod's own series then come too, and another cluster's pod of that name fails the read.
func (b *backend) openForWatch(ctx context.Context) (usage.Source, error) {
	if m := &b.settings.Metrics; !maps.Equal(m.Prometheus.Matchers, m.Boundary.Matchers) || tenancy.PicksStore(b.settings) {
		return b.openForTenants(ctx)
	}
	if !b.occupancy.labelled.Load() {
		if source, err := b.openForTenants(ctx); !b.occupancy.labelled.Load() {
			return source, err
		}
	}
	return b.open(ctx)
}

// requireOneCluster keeps no refusal, so that one for a node that was just deleted ends by itself.
func (b *backend) requireOneCluster(ctx context.Context, source usage.Source) error {
	counter, able := source.(usage.ClusterCounter)
	if !able || !b.loop.options.Source.Rules.Shares(b.settings) {
		return nil
	}
	b.occupancy.asking.Lock()
	defer b.occupancy.asking.Unlock()
	now := b.loop.options.Clock.Now()
	if source == b.occupancy.checked && now.Before(b.occupancy.oneClusterUntil) {
		return nil
	}
	found, err := counter.Occupants(ctx, b.settings.Metrics.Boundary, b.loop.systemPods, now)
	refusal := refusalOf(found, b.settings)
	if refusal == nil && err != nil && usage.AsError(err).Cause != usage.CausePartial {
		return err
	}
	b.occupancy.labelled.Store(found.Divider.Label == "")
	if refusal == nil && err == nil {
		b.occupancy.checked, b.occupancy.oneClusterUntil = source, now.Add(oneClusterTTL)
	}
	return refusal
}

// refusalOf shows no value of another cluster's.
func refusalOf(found usage.Occupants, s *settings.Settings) error {
	refusal := &usage.Error{Cause: usage.CauseManyClusters, Problem: manyClusters}
	switch {
	case len(found.Clusters) > 1 && s.Metrics.Backend == settings.BackendDatadog:
		refusal.Fix = "give this cluster's " + found.Clusters[1].Label + " tag as metricsSource.datadog.clusterName, beside the keys"
	case len(found.Clusters) > 1:
		refusal.Fix = "give this cluster's " + found.Clusters[1].Label + " label" + inMatchers
	case found.Divider.Label != "":
		refusal.Fix = fmt.Sprintf("give {%+q: %+q}%s", text.Shorten(found.Divider.Label, maxLabelText), text.Shorten(found.Divider.Value, maxLabelText), inMatchers)
	case found.Foreign && tenancy.PicksStore(s):
		refusal.Problem = "the address, headers or query parameters lead to another cluster's data, since it has none of this cluster's kube-system pods"
		refusal.Fix = "correct them and labelNames.pod, or have an administrator set the source in an AttuneDefaults"
	default:
		return nil
	}
	return refusal
}

// systemPods is a usage.SystemPodLister. It knows of none where watchNamespaces leaves kube-system out.
func (l *Loop) systemPods(ctx context.Context) (usage.SystemPods, error) {
	own := usage.SystemPods{All: sets.New[string](), Random: sets.New[string]()}
	if l.options.Pods == nil {
		return own, nil
	}
	var pods corev1.PodList
	if err := l.options.Pods.List(ctx, &pods, client.InNamespace(metav1.NamespaceSystem)); err != nil && !apierrors.IsForbidden(err) {
		return own, &usage.Error{
			Cause: usage.CauseUnreachable, Detail: err, Fix: "check the API server",
			Problem: "the pods of kube-system cannot be listed, to tell this cluster's series from another's",
		}
	}
	for i := range pods.Items {
		pod := &pods.Items[i]
		if own.All.Insert(pod.Name); pod.GenerateName != "" && pod.Labels[appsv1.StatefulSetPodNameLabel] == "" {
			own.Random.Insert(pod.Name)
		}
	}
	return own, nil
}
