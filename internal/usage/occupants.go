package usage

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// Occupants says whose series a shared store holds. It goes by kube-system, which every
// cluster has and no tenant controls.
type Occupants struct {
	// Clusters goes by the usual labels. Series that name no cluster count as one, which is zero and comes first.
	Clusters []Cluster
	// Divider, if set, is a label of another name that sets this cluster apart from a second, with this one's value.
	Divider Cluster
	// Foreign is set if there are series, but none of this cluster.
	Foreign bool
	// Empty is set if there are no series, although this cluster has such pods.
	Empty bool
}

// DistinctClusters orders clusters as Occupants does, and keeps one for each value.
func DistinctClusters(found []Cluster) []Cluster {
	slices.SortFunc(found, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Label, b.Label))
	})
	return slices.CompactFunc(found, func(a, b Cluster) bool { return a.Value == b.Value })
}

// SystemPods names this cluster's pods in kube-system. It is empty where they are not known.
type SystemPods struct {
	All sets.Set[string]
	// Random holds those with a random name. Another cluster may have a namesake of any other.
	Random sets.Set[string]
}

// SystemPodLister asks the API server.
type SystemPodLister func(context.Context) (SystemPods, error)

// MissingFrom reports whether a store with these pods has none that is surely this cluster's.
func (p SystemPods) MissingFrom(stored sets.Set[string]) bool {
	sure := p.Random
	if sure.Len() == 0 {
		sure = p.All
	}
	return sure.Len() > 0 && sure.Intersection(stored).Len() == 0
}

// SamplePods takes up to limit names, from each workload in turn, so that a large DaemonSet crowds out no other.
func SamplePods(pods sets.Set[string], limit int) []string {
	names, taken, turn := sets.List(pods), map[string]int{}, map[string]int{}
	for _, name := range names {
		stem := name[:strings.LastIndex(name, "-")+1]
		turn[name] = taken[stem]
		taken[stem]++
	}
	slices.SortStableFunc(names, func(a, b string) int { return turn[a] - turn[b] })
	return names[:min(len(names), limit)]
}

// PodLabels holds the labels of each series, by pod.
type PodLabels map[string][]map[string]string

// localLabel matches the labels of a container, pod, node or scraper. One with a domain in its
// name is a node's or pod's own, which the scrape has copied.
var localLabel = regexp.MustCompile(`(?i)^(id|name|uid)$|(^|[_.])(pod|container|image|instance|node|nodepool|agentpool|host|hostname|replica)($|[_.])|[_.](io|com|sh|aws)[_./]`)

func namesCluster(label string) bool { return strings.Contains(strings.ToLower(label), "cluster") }

// Dividers returns the labels on which this cluster's pods agree while a stranger differs, with
// this cluster's values. Those that set the most strangers apart come first. A pod that was just
// deleted is a stranger too, but differs only in what belongs to it or its node.
func (l PodLabels) Dividers(own SystemPods) (dividers []Cluster) {
	labels := sets.New[string]()
	for _, series := range l {
		for _, one := range series {
			labels.Insert(slices.Collect(maps.Keys(one))...)
		}
	}
	apart := map[string]int{}
	for label := range labels {
		value, agreed := l.agreed(own, label)
		if !agreed || localLabel.MatchString(label) && !namesCluster(label) {
			continue
		}
		for pod := range l {
			if !own.All.Has(pod) && !l.values(pod, label).Has(value) {
				apart[label]++
			}
		}
		if apart[label] > 0 {
			dividers = append(dividers, Cluster{Label: label, Value: value})
		}
	}
	vague := func(c Cluster) int { return map[bool]int{false: 1}[namesCluster(c.Label)] }
	slices.SortFunc(dividers, func(a, b Cluster) int {
		return cmp.Or(apart[b.Label]-apart[a.Label], vague(a)-vague(b), cmp.Compare(a.Label, b.Label))
	})
	return dividers
}

// agreed returns the one value that each own pod has in some series. Its other series may be a namesake's.
func (l PodLabels) agreed(own SystemPods, label string) (string, bool) {
	var common sets.Set[string]
	for pod := range l {
		switch {
		case !own.All.Has(pod):
		case common == nil:
			common = l.values(pod, label)
		default:
			common = common.Intersection(l.values(pod, label))
		}
	}
	if common.Len() != 1 {
		return "", false
	}
	return common.PopAny()
}

func (l PodLabels) values(pod, label string) sets.Set[string] {
	values := sets.New[string]()
	for _, series := range l[pod] {
		values.Insert(series[label])
	}
	return values
}
