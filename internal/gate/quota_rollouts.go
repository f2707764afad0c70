package gate

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Rollout is a workload that someone else is about to apply.
type Rollout struct {
	*workload.Workload

	// Spec and Sizes are those of a new pod, after admission.
	Spec  *corev1.PodSpec
	Sizes v1alpha1.Sizes
	// Pods are those that it has now.
	Pods []*workload.Pod
	// Resized is set if its pods' size changes, and Scaled if their number does.
	Resized, Scaled bool
}

// QuotaRefusal is a line of a quota that would refuse one rollout's pods.
type QuotaRefusal struct {
	// Rollout is an index.
	Rollout int
	// Container is set if it lacks a value. Resource is empty for a count of pods.
	Container    string
	Resource     size.Resource
	Limit        bool
	Message, Fix string
}

func onePod(v1alpha1.Size, size.Resource) int64 { return 1 }

var rolloutKeys = append(slices.Clone(quotaKeys), quotaKey{name: corev1.ResourcePods, amount: onePod}, quotaKey{name: "count/pods", amount: onePod})

func (k quotaKey) in(list corev1.ResourceList) int64 {
	quantity := list[k.name]
	if k.r == "" {
		return quantity.Value()
	}
	return size.FromQuantity(k.r, quantity)
}

func (k quotaKey) format(amount int64) string {
	if k.r == "" {
		return text.Count(amount)
	}
	return size.Format(k.r, size.RoundUp(k.r, amount))
}

// QuotaRefusals judges rollouts that are applied together. What one frees, another may take.
func QuotaRefusals(quota *corev1.ResourceQuota, rollouts []Rollout) (refusals []QuotaRefusal) {
	for _, key := range rolloutKeys {
		if _, bounded := quota.Spec.Hard[key.name]; bounded {
			refusals = append(refusals, refusalsBy(quota, key, rollouts)...)
		}
	}
	return refusals
}

// claim is what a rollout takes from one line of a quota.
type claim struct {
	covered bool
	// each is for one new pod and all for the replicas. held is for the present pods, and least for the smallest.
	each, all, held, least int64
}

func claimOf(quota *corev1.ResourceQuota, key quotaKey, r *Rollout) (c claim) {
	if c.covered = inScope(quota, &write{spec: r.Spec, Proposal: Proposal{To: r.Sizes}}); c.covered {
		c.each = key.amount(workload.Footprint(r.Spec, r.Sizes), key.r)
		c.all = size.MulDivUp(c.each, int64(r.Replicas), 1)
	}
	for _, pod := range r.Pods {
		if pod.Live() && inScope(quota, &write{spec: &pod.Spec}) {
			amount := key.amount(charged(pod), key.r)
			if c.held += amount; c.least == 0 || amount < c.least {
				c.least = amount
			}
		}
	}
	return c
}

func refusalsBy(quota *corev1.ResourceQuota, key quotaKey, rollouts []Rollout) (refusals []QuotaRefusal) {
	hard, total, claims := key.in(quota.Spec.Hard), key.in(quota.Status.Used), make([]claim, len(rollouts))
	_, counted := quota.Status.Used[key.name]
	// Under a quota that is new or lowered, even a workload that stays as it is may lose its room.
	tightened := !counted || hard < key.in(quota.Status.Hard)
	for i := range rollouts {
		r := &rollouts[i]
		if claims[i] = claimOf(quota, key, r); !counted {
			total = min(total+claims[i].held, size.Max)
		}
		if (r.Resized || r.Scaled) && !r.Batch {
			total = min(total+claims[i].all-claims[i].held, size.Max)
		}
	}
	for i, c := range claims {
		r := &rollouts[i]
		if !c.covered || r.Replicas == 0 || !r.Resized && !r.Scaled && !tightened {
			continue
		}
		refusal := QuotaRefusal{Rollout: i, Container: r.lacking(key), Resource: key.r, Limit: key.limit}
		need, when := r.peak(c, total)
		switch {
		case refusal.Container != "":
			refusal.Message = fmt.Sprintf("it bounds %s, and container %s does not set that", key.name, refusal.Container)
			refusal.Fix = "Set it in every container, or give the namespace a LimitRange with a default."
		case need > hard && c.each > 0 && (r.Resized || tightened || c.all > c.held):
			refusal.Message = fmt.Sprintf("%s would come to %s %s, and may be %s", key.name, key.format(need), when, key.format(hard))
			refusal.Fix = fmt.Sprintf("Lower the size or the replicas, or raise the quota's %s to %s.", key.name, key.format(need))
		default:
			continue
		}
		refusals = append(refusals, refusal)
	}
	return refusals
}

// peak is the least that the quota must allow for a rollout to finish, given its total after all of them.
func (r *Rollout) peak(c claim, total int64) (need int64, when string) {
	switch {
	case r.Batch:
		return total + excess(c.all, c.held), "during a run"
	case r.Resized && c.held > 0 && r.Strategy.Surge > 0 && r.Strategy.Unavailable == 0:
		// Each new pod must start before an old one stops. The first or the last is the tightest.
		return total + max(c.held-c.all+c.each, c.least), "with the extra pod of the rollout"
	}
	return total, "with these files applied"
}

// lacking names a container without a value that a quota requires of every pod.
func (r *Rollout) lacking(key quotaKey) string {
	if key.r == "" || workload.HasPodLevelResources(r.Spec) {
		return ""
	}
	for _, c := range slices.Concat(r.Spec.Containers, r.Spec.InitContainers) {
		if !key.writtenIn(&c) && key.amount(r.Sizes[c.Name], key.r) == 0 {
			return c.Name
		}
	}
	return ""
}
