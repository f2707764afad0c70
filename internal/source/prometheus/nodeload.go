package prometheus

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
)

// readNodeLoads adds the node's load where nothing else can show starvation. A
// store that is kept to one namespace has none, or refuses, which leaves it absent.
func (r *strainRead) readNodeLoads(ctx context.Context) {
	onNode := map[string][]*watched{}
	for _, c := range r.containers {
		if c.instance != "" && strain.NeedsNodeLoad(*c.last(), c.has) {
			onNode[c.instance] = append(onNode[c.instance], c)
		}
	}
	cores := r.byInstance(ctx, slices.Collect(maps.Keys(onNode)), r.end(), func(nodes string) string {
		return selector(coresMetric, r.withMatchers(nodes)) + ">0"
	})
	nodes := slices.Collect(maps.Keys(cores))
	for i, step := range r.steps {
		used := r.byInstance(ctx, nodes, step.End, func(nodes string) string {
			return r.rate(r.config.CPUCounter, r.withMatchers(nodes, match(cgroupLabel, "=", "/")))
		})
		// kube-prometheus-stack drops the root cgroup's series.
		rest := slices.DeleteFunc(slices.Clone(nodes), func(node string) bool { _, found := used[node]; return found })
		maps.Copy(used, r.byInstance(ctx, rest, step.End, func(nodes string) string {
			return aggregate("sum", []string{instanceLabel}, r.perContainer(r.raw(usage.CPU, r.Source.containers(nodes), r.sampling, false), instanceLabel))
		}))
		for node, amount := range used {
			for _, c := range onNode[node] {
				c.Steps[i].NodeLoad = new(shareOf(amount / cores[node]))
			}
		}
	}
}

// byInstance evaluates an expression, which is given a matcher for some of the instances.
func (r *strainRead) byInstance(ctx context.Context, instances []string, at time.Time, expression func(matcher string) string) map[string]float64 {
	slices.Sort(instances)
	values := map[string]float64{}
	_ = inPieces(instances, func(some []string) error { // see readNodeLoads
		quoted := make([]string, len(some))
		for i, instance := range some {
			quoted[i] = regexp.QuoteMeta(instance)
		}
		query := aggregate("max", []string{instanceLabel}, expression(match(instanceLabel, "=~", strings.Join(quoted, "|"))))
		return r.watchQuery(ctx, query, at, eachValue(func(labels map[string]string, value float64) { values[labels[instanceLabel]] = value }))
	})
	return values
}
