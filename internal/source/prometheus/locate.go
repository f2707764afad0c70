package prometheus

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"attune.io/attune/internal/usage"
)

// podInfoMetric is kube-state-metrics' series for each pod, which names its node.
const podInfoMetric = "kube_pod_info"

// A scrape that copies a node's labels replaces these characters by underscores.
var notInLabelName = regexp.MustCompile(`[^a-zA-Z0-9_]`)

// locate finds where pods ran, from the labels of the pods' memory series and from kube-state-metrics.
func locate(ctx context.Context, s *Source, w usage.Workload, nodeLabel string, r usage.Range) (sightings []usage.Sighting, err error) {
	pods, poolLabel := selectionOf(w), notInLabelName.ReplaceAllString(nodeLabel, "_")
	keep := append([]string{s.config.PodLabel}, nodeLabels...)
	if poolLabel != "" && !slices.Contains(keep, poolLabel) {
		keep = append(keep, poolLabel)
	}
	pods.containers = w.Containers
	memory := pods.in(s, r.Step, func(matchers []string) string {
		return selector(cmp.Or(s.config.MemoryMetric, s.config.WorkingSet), matchers)
	})
	info := []string{match("namespace", "=", w.Namespace)}
	if w.Pods.Owner == (usage.PodOwner{}) {
		info = append(info, match("pod", "=~", pods.pattern))
	}
	placed := aggregate("count", []string{s.config.PodLabel, "node"}, tag(selector(podInfoMetric, s.withMatchers(info...)), s.config.PodLabel, "$1", "pod", "(.*)"))
	query := fmt.Sprintf("%s or (%s and on (%s) %s)", aggregate("count", keep, memory), placed, labelName(s.config.PodLabel), memory)
	_, err = s.query(ctx, "locate", rangeEndpoint, rangeForm(query, r), func(labels map[string]string, points []point) (int, error) {
		seen := usage.Sighting{Pod: labels[s.config.PodLabel], Pool: labels[poolLabel]}
		for _, label := range nodeLabels {
			seen.Nodes = append(seen.Nodes, labels[label])
		}
		counts, _ := usage.OnGrid(usage.SeriesID{Signal: usage.Scrapes}, points, r)
		for i, count := range counts.Values {
			if count != usage.Gap {
				seen.At = append(seen.At, counts.First+usage.Tick(i))
			}
		}
		sightings = append(sightings, seen)
		return seriesBytes + valueBytes*len(seen.At), nil
	})
	if err != nil {
		return nil, err
	}
	return sightings, nil
}
