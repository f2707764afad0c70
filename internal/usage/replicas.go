package usage

import "attune.io/attune/pkg/api/v1alpha1"

// replicaCount sums the readings of how many pods ran a container.
type replicaCount struct{ readings, pods, most int64 }

// replicas counts from the container's first sample. A reading with no pod counts
// as none, unless a pod is known to have lived through it.
func (c *container) replicas(l life) (count replicaCount) {
	counts, stride := c.series(Pods), c.r.Ticks(StrainPeriod)
	if len(counts.Values) == 0 {
		return count
	}
	for t := counts.First; t <= c.r.Last; t += stride {
		if pods := counts.At(t); pods != Gap || !l.hadPod(t) {
			count.readings, count.pods = count.readings+1, count.pods+max(pods, 0)
			count.most = max(count.most, pods)
		}
	}
	return count
}

// longer prefers the container that was there longer, since a sidecar may be new.
func (a replicaCount) longer(b replicaCount) replicaCount {
	if b.readings > a.readings || b.readings == a.readings && b.pods > a.pods {
		return b
	}
	return a
}

// mean is rounded to a hundredth of a pod, so that it seldom changes a record.
func (a replicaCount) mean() v1alpha1.MilliPods {
	if a.readings == 0 {
		return 0
	}
	return v1alpha1.MilliPods((200*a.pods + a.readings) / (2 * a.readings) * 10)
}
