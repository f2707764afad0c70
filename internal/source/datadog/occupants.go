package datadog

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/usage"
)

// Occupants implements usage.ClusterCounter. Whoever gives the keys gives the cluster's name too, so a name settles it.
func (s *Source) Occupants(ctx context.Context, _ settings.Boundary, _ usage.SystemPodLister, at time.Time) (usage.Occupants, error) {
	if s.config.Cluster != "" {
		return usage.Occupants{}, nil
	}
	query := fmt.Sprintf("max:%s{%s:%s} by {%s}.rollup(max, %d).fill(null)",
		metrics[usage.Memory].name, namespaceTag, metav1.NamespaceSystem, clusterTag, int64(s.Lag().Seconds()))
	found, err := s.query(ctx, "clusters", query, at.Add(-s.Lag()-usage.RunLookback), at)
	clusters := make([]usage.Cluster, len(found))
	for i := range found {
		clusters[i] = s.containerOf(&found[i]).id(usage.Memory).Cluster
	}
	return usage.Occupants{Clusters: usage.DistinctClusters(clusters)}, err
}
