package prometheus

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
)

// sampledPods bounds the strangers, and the cluster's own pods, whose every label is read.
const sampledPods = 40

// naming is one way in which a store may name memory's series.
type naming struct{ metric, namespaceLabel, podLabel string }

// survey asks about kube-system, within an administrator's matchers.
type survey struct {
	source *Source
	within settings.Boundary
	at     time.Time
	// partial is kept for the end, since a part of the series can show a second cluster too.
	partial error
}

// occupants tries the administrator's names first and apart, since the source's own may be a tenant's.
func (v *survey) occupants(ctx context.Context, list usage.SystemPodLister) (found usage.Occupants, err error) {
	s, within := v.source, v.within
	namings := slices.Compact([]naming{
		{cmp.Or(within.MemoryMetric, memoryMetric), cmp.Or(within.NamespaceLabel, "namespace"), cmp.Or(within.PodLabel, "pod")},
		{cmp.Or(s.config.MemoryMetric, s.config.WorkingSet), s.config.NamespaceLabel, s.config.PodLabel},
	})
	clusters, stored := sets.New[usage.Cluster](), make([]sets.Set[string], len(namings))
	for i, n := range namings {
		stored[i] = sets.New[string]()
		err = v.ask(ctx, v.countBy(n, s.clusterLabels()), func(labels map[string]string) {
			clusters.Insert(s.seriesID(labels, usage.Memory).Cluster)
			stored[i].Insert(labels[n.podLabel])
		})
		stored[i].Delete("")
		if found.Clusters = usage.DistinctClusters(clusters.UnsortedList()); err != nil || len(found.Clusters) > 1 {
			return found, err
		}
	}
	own, err := list(ctx)
	if err != nil || clusters.Len() == 0 {
		found.Empty = own.All.Len() > 0
		return found, cmp.Or(err, v.partial)
	}
	named := slices.IndexFunc(stored, func(pods sets.Set[string]) bool { return pods.Len() > 0 })
	found.Foreign = own.MissingFrom(stored[max(named, 0)])
	for i, n := range namings {
		if found.Divider, err = v.divider(ctx, n, own, stored[i]); err != nil || found.Divider.Label != "" {
			return found, err
		}
	}
	return found, v.partial
}

// divider finds likely labels in a sample, and then tries those on all pods: the sample
// may lack the one node that shows a label to vary within this cluster.
func (v *survey) divider(ctx context.Context, n naming, own usage.SystemPods, stored sets.Set[string]) (usage.Cluster, error) {
	strangers, known := stored.Difference(own.All), stored.Intersection(own.All)
	if strangers.Len() == 0 || known.Len() == 0 {
		return usage.Cluster{}, nil
	}
	sample := slices.Concat(usage.SamplePods(strangers, sampledPods), usage.SamplePods(known, sampledPods))
	likely, err := v.dividers(ctx, n, own, v.recent(n, match(n.podLabel, "=~", text.Join(sample, "|", regexp.QuoteMeta))))
	if err != nil || len(likely) == 0 {
		return usage.Cluster{}, err
	}
	labels := make([]string, len(likely))
	for i, c := range likely {
		labels[i] = c.Label
	}
	sure, err := v.dividers(ctx, n, own, v.countBy(n, labels))
	if err != nil || len(sure) == 0 {
		return usage.Cluster{}, err
	}
	return sure[0], nil
}

func (v *survey) dividers(ctx context.Context, n naming, own usage.SystemPods, query string) ([]usage.Cluster, error) {
	pods := usage.PodLabels{}
	err := v.ask(ctx, query, func(labels map[string]string) {
		if pod := labels[n.podLabel]; pod != "" {
			series := maps.Clone(labels)
			delete(series, n.podLabel)
			pods[pod] = append(pods[pod], series)
		}
	})
	return pods.Dividers(own), err
}

func (v *survey) recent(n naming, more ...string) string {
	all := append([]string{match(n.namespaceLabel, "=", metav1.NamespaceSystem)}, more...)
	for _, label := range slices.Sorted(maps.Keys(v.within.Matchers)) {
		all = append(all, match(label, "=", v.within.Matchers[label]))
	}
	return over("last_over_time", selector(n.metric, all), usage.RunLookback)
}

func (v *survey) countBy(n naming, labels []string) string {
	return aggregate("count", slices.Concat(labels, []string{n.podLabel}), v.recent(n))
}

func (v *survey) ask(ctx context.Context, query string, visit func(labels map[string]string)) error {
	err := v.source.instant(ctx, "clusters", query, v.at, func(labels map[string]string, _ float64) { visit(labels) })
	if err != nil && usage.AsError(err).Cause == usage.CausePartial {
		v.partial, err = err, nil
	}
	return err
}
