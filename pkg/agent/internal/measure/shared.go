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
	// watchSurveyTimeout keeps a slow survey from holding up the watch.
	watchSurveyTimeout = 10 * time.Second
	// maxLabelText bounds what a status repeats of a label.
	maxLabelText = 128

	manyClusters = "the store holds several clusters, whose namespaces may have the same names, and no administrator has picked this one"
	inMatchers   = " under metricsSource.prometheus.matchers in an AttuneDefaults"
)

// occupancy is what a backend has learned of a shared store's clusters.
type occupancy struct {
	// asking lets one worker ask for all.
	asking sync.Mutex
	last   atomic.Pointer[survey]
}

// survey is one look at a store.
type survey struct {
	usage.Occupants

	source usage.Source
	at     time.Time
	// refusal says why the store serves no tenant, and err why the look may have missed something.
	refusal, err error
	// doubtedAt is when a store that held one cluster first seemed to hold a second.
	doubtedAt time.Time
}

// stands reports whether a survey still holds. One that found anything amiss does so for a given time.
func (s *survey) stands(source usage.Source, now time.Time, ifAmiss time.Duration) bool {
	switch {
	case s == nil || s.source != source:
		return false
	case s.refusal != nil || s.err != nil:
		return now.Sub(s.at) < ifAmiss
	case !s.doubtedAt.IsZero():
		return now.Sub(s.doubtedAt) <= usage.RunLookback
	}
	return now.Sub(s.at) < oneClusterTTL
}

// openForTenants is open for the reads whose results a tenant gets to see. A namespace's
// name confines those only within one cluster.
func (b *backend) openForTenants(ctx context.Context) (usage.Source, error) {
	source, err := b.open(ctx)
	if err != nil {
		return nil, err
	}
	b.occupancy.asking.Lock()
	defer b.occupancy.asking.Unlock()
	switch found := b.survey(ctx, source, 0); {
	case found.refusal != nil:
		return nil, found.refusal
	case found.err != nil && usage.AsError(found.err).Cause != usage.CausePartial:
		return nil, found.err
	}
	return source, nil
}

// openForWatch asks less, unless a tenant has picked the cluster. The pod's own series then come too, and another cluster's
// pod of that name fails the read if it has a usual label. A survey that fails does not stop the watch.
func (b *backend) openForWatch(ctx context.Context) (usage.Source, error) {
	if m := &b.settings.Metrics; !maps.Equal(m.Prometheus.Matchers, m.Boundary.Matchers) || tenancy.PicksPart(b.settings) {
		return b.openForTenants(ctx)
	}
	source, err := b.open(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, watchSurveyTimeout)
	defer cancel()
	if found := b.survey(ctx, source, usage.RunLookback); found.refusal != nil && len(found.Clusters) <= 1 {
		return nil, found.refusal
	}
	return source, nil
}

// survey asks a shared store which clusters it holds, unless the last answer stands.
func (b *backend) survey(ctx context.Context, source usage.Source, ifAmiss time.Duration) *survey {
	counter, able := source.(usage.ClusterCounter)
	if !able || !b.loop.options.Source.Rules.Shares(b.settings) {
		return &survey{}
	}
	last, next := b.occupancy.last.Load(), &survey{source: source, at: b.loop.options.Clock.Now()}
	if last.stands(source, next.at, ifAmiss) {
		return last
	}
	next.Occupants, next.err = counter.Occupants(ctx, b.settings.Metrics.Boundary, b.loop.systemPods, next.at)
	next.refusal = refusalOf(next.Occupants, b.settings)
	// The last node of a pool leaves pods that look like another cluster's, until their samples are too old.
	if next.Divider.Label != "" && last != nil && last.source == source && last.refusal == nil && last.err == nil && last.doubtedAt.IsZero() {
		next.refusal, next.doubtedAt = nil, next.at
	}
	b.occupancy.last.Store(next)
	return next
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
		refusal.Fix = fmt.Sprintf("unless a node has just gone, give {%+q: %+q}%s", text.Shorten(found.Divider.Label, maxLabelText), text.Shorten(found.Divider.Value, maxLabelText), inMatchers)
	case found.Foreign && tenancy.PicksStore(s), found.Empty && tenancy.PicksPart(s) && s.Metrics.Boundary.Address == "":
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
