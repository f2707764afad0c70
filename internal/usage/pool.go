package usage

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Pool limits a subject to its pods in one node pool.
type Pool struct {
	v1alpha1.Partition

	// Nodes are all the cluster's, and Elsewhere the workload's pods in other pools.
	Nodes     []*corev1.Node
	Elsewhere []*workload.Pod
}

// Members says whose samples are a pool's. A pod that nothing places in it counts for no pool.
type Members struct {
	// Pods and Nodes hold when each of the pool's was created, by name.
	Pods, Nodes map[string]time.Time
	// Elsewhere names the pods that are known to be in another pool.
	Elsewhere map[string]bool
	// Label is the key by which its nodes are in the pool. It is empty for those that have none.
	Label string
	// NamesReturn is set if a pod's successor takes its name, perhaps in another pool.
	NamesReturn bool
}

func (s Subject) members() *Members {
	m := &Members{Pods: map[string]time.Time{}, Nodes: map[string]time.Time{}, Elsewhere: map[string]bool{}}
	generated := []v1alpha1.WorkloadKind{v1alpha1.KindDaemonSet, v1alpha1.KindDeployment, v1alpha1.KindReplicaSet, v1alpha1.KindRollout}
	m.NamesReturn = !slices.Contains(generated, s.Workload.Kind)
	for _, pod := range s.Pods {
		m.Pods[pod.Name] = pod.CreationTimestamp.UTC()
	}
	for _, pod := range s.Pool.Elsewhere {
		// One that has no node yet has no samples, and may come to this pool.
		m.Elsewhere[pod.Name] = pod.Spec.NodeName != ""
	}
	for _, node := range s.Pool.Nodes {
		if workload.PartitionOf(node, s.Pool.NodeLabel) != s.Pool.Partition {
			continue
		}
		m.Nodes[node.Name] = node.CreationTimestamp.UTC()
		if _, label := workload.NodePool(node); s.Pool.Pool != v1alpha1.NoPool {
			m.Label = max(m.Label, cmp.Or(s.Pool.NodeLabel, label))
		}
	}
	return m
}

// Locator is a Source that can say where past pods ran.
type Locator interface {
	// Locate returns the sightings of a workload's pods at the ticks of a range, in any order.
	// It looks for one node label on the series, unless the key is empty.
	Locate(ctx context.Context, w Workload, nodeLabel string, r Range) ([]Sighting, error)
}

// Sighting is what one series says about where a pod ran.
type Sighting struct {
	Pod string
	// Nodes holds the values that may be its node's name, and Pool that of the node label.
	Nodes []string
	Pool  string
	// At lists the ticks at which it was seen, in order.
	At []Tick
}

// InPool returns the ticks of a sighting that place its pod in a pool. A node's name counts only
// since the node was created, as it may have been that of one in another pool.
func (m *Members) InPool(seen Sighting, pool string, r Range) []Tick {
	if seen.Pool != "" && seen.Pool != pool {
		return nil
	} else if seen.Pool != "" {
		return seen.At
	}
	for _, name := range seen.Nodes {
		if created, known := m.Nodes[name]; known {
			return slices.DeleteFunc(slices.Clone(seen.At), func(t Tick) bool { return r.Time(t).Before(created) })
		}
	}
	return nil
}

// Only returns the pattern of some of the pods that match, by name.
func (p PodPattern) Only(names []string) PodPattern {
	only := PodPattern{Prefix: p.Prefix}
	if slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, p.Prefix) }) {
		only.Prefix = ""
	}
	ends := make([]string, len(names))
	for i, name := range names {
		ends[i] = regexp.QuoteMeta(name[len(only.Prefix):])
	}
	// The bar is there for one name too, which keeps a query from looking for the prefix's end at a dash.
	only.Suffix = "(?:" + strings.Join(ends, "|") + "|NONE)"
	return only
}

// withCounts appends the series of other pods. Join takes the larger of two with one id, which suits all but a count of pods.
func withCounts(series, more []Series) []Series {
	var counts []Series
	series = slices.DeleteFunc(slices.Concat(series, more), func(s Series) bool {
		if s.Signal == Pods && len(s.Values) > 0 {
			counts = append(counts, s)
		}
		return s.Signal == Pods
	})
	slices.SortFunc(counts, func(a, b Series) int { return a.Compare(b.SeriesID) })
	for same := range Groups(counts, func(a, b Series) bool { return a.SeriesID == b.SeriesID }) {
		sum := blankOver(same)
		for _, s := range same {
			for i, count := range s.Values {
				if at := &sum.Values[int(s.First-sum.First)+i]; count != Gap {
					*at = max(*at, 0) + count
				}
			}
		}
		series = append(series, sum)
	}
	return series
}
