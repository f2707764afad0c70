package backends

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"attune.io/attune/test/sandbox/prom"
)

// Cluster is the one whose metrics CloudWatch holds.
const Cluster = "prod-eu"

// insight is one published metric.
type insight struct {
	metricName

	sources []sampledCurve
}

type sampledCurve struct {
	usage prom.Usage
	curve prom.Curve
}

func (m insight) last() (last time.Time) {
	for _, source := range m.sources {
		last = latest(last, source.usage.To)
	}
	return last
}

// key is equal only for the very same set of dimensions.
func (m metricName) key() string {
	return fmt.Sprint(m.Namespace, m.MetricName, slices.SortedFunc(slices.Values(m.Dimensions), func(a, b dimension) int { return cmp.Compare(a.Name, b.Name) }))
}

// metrics returns, by key, what the CloudWatch agent would publish. Containers have
// only a share of their node, and nodes differ in size.
func (c *CloudWatch) metrics() map[string]insight {
	pods := map[string][]prom.Usage{}
	for _, u := range c.published() {
		pods[u.Namespace+"/"+u.Pod] = append(pods[u.Namespace+"/"+u.Pod], u)
	}
	all := map[string]insight{}
	for _, containers := range pods {
		first := containers[0]
		cores := float64(2 + first.Pod[len(first.Pod)-1]%7)
		bytes := cores * 4 * prom.Gi
		owner, _, _ := strings.Cut(first.Pod, "-")
		publish := func(name string, u prom.Usage, curve prom.Curve, more ...dimension) {
			pooled := append([]dimension{{"ClusterName", Cluster}, {"Namespace", u.Namespace}, {"PodName", owner}}, more...)
			for i, dimensions := range [][]dimension{pooled, append(slices.Clone(pooled), dimension{"FullPodName", u.Pod})} {
				if id := (metricName{"ContainerInsights", name, dimensions}); !slices.Contains(c.Undeclared, name) && (!c.Basic || i+len(more) == 0) {
					all[id.key()] = insight{id, append(all[id.key()].sources, sampledCurve{u, curve})}
				}
			}
		}
		var cpu, memory []prom.Curve
		for _, u := range containers {
			publish("container_cpu_utilization", u, scaled(u.CPU, 100/cores), dimension{"ContainerName", u.Container})
			publish("container_memory_utilization", u, scaled(u.Memory, 100/bytes), dimension{"ContainerName", u.Container})
			cpu, memory = append(cpu, u.CPU), append(memory, u.Memory)
		}
		publish("pod_cpu_utilization", first, scaled(sum(cpu), 100/cores))
		publish("pod_cpu_usage_total", first, scaled(sum(cpu), 1000))
		publish("pod_memory_utilization", first, scaled(sum(memory), 100/bytes))
		publish("pod_memory_working_set", first, sum(memory))
	}
	return all
}

func sum(curves []prom.Curve) prom.Curve {
	return func(at time.Time) (total float64) {
		for _, curve := range curves {
			total += curve(at)
		}
		return total
	}
}
