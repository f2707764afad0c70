package apply

import (
	"context"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

// BudgetLeases keeps a cluster policy's buckets in a Lease, where there are several shards.
// Each spends by an update of the version that it read, so no two spend the same tokens.
// A fixed share for each would not do: an increase larger than one could never be made.
type BudgetLeases struct {
	// Namespace is the agent's own.
	Namespace string

	// mu spares a shard conflicts with itself.
	mu sync.Mutex
}

// spender draws on the budget for one pass.
type spender struct{ *pass }

// spend takes an increase from the budget, or takes nothing.
func (p spender) spend(ctx context.Context, increase snapshot.Amounts) bool {
	s, now := p.snapshot.Settings.Value, p.snapshot.Now
	return s == nil || p.amongShards(ctx, increase,
		func() bool { return p.budgets.take(s, increase, now) }, func() { p.budgets.refund(s, increase, now) })
}

// refund returns what was spent on a write that did not happen.
func (p spender) refund(ctx context.Context, increase snapshot.Amounts) {
	if s, now := p.snapshot.Settings.Value, p.snapshot.Now; s != nil {
		negative := snapshot.Amounts{CPU: -increase.CPU, Memory: -increase.Memory}
		p.amongShards(ctx, increase,
			func() bool { p.budgets.refund(s, increase, now); return true }, func() { p.budgets.refund(s, negative, now) })
	}
}

// amongShards makes a change to the buckets as the other shards have left them, and stores it.
// If that fails the change is undone, and it reports false.
func (p spender) amongShards(ctx context.Context, amount snapshot.Amounts, change func() bool, undo func()) (made bool) {
	s := p.snapshot.Settings.Value
	if p.BudgetLeases == nil || !drawsOnShared(s, amount) {
		return change()
	}
	p.BudgetLeases.mu.Lock()
	defer p.BudgetLeases.mu.Unlock()
	raced := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err := retry.OnError(retry.DefaultRetry, raced, func() (err error) {
		lease := budgetLease(p.BudgetLeases.Namespace, p.policy)
		if err := p.Live.Get(ctx, client.ObjectKeyFromObject(lease), lease); client.IgnoreNotFound(err) != nil {
			return err
		}
		p.budgets.load(s, lease.Annotations)
		if made = change(); !made {
			return nil
		}
		if p.budgets.save(s, &lease.ObjectMeta); lease.ResourceVersion == "" {
			err = p.Client.Create(ctx, lease)
		} else {
			err = p.Client.Update(ctx, lease)
		}
		if made = err == nil; !made {
			undo()
		}
		return err
	})
	if err != nil && !raced(err) {
		log.FromContext(ctx).Error(err, "Cannot draw on the budget that the shards share, so the increase waits")
	}
	return made
}

// budgetLease goes with its policy.
func budgetLease(namespace string, policy *v1alpha1.AttunePolicy) *coordinationv1.Lease {
	ref := v1alpha1.RefTo(policy.Name)
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, Name: workload.HashedName("attune-budget-"+ref.Name, string(policy.UID)),
		OwnerReferences: []metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: ref.Kind(), Name: ref.Name, UID: policy.UID}},
	}}
}

func drawsOnShared(s *settings.Settings, amount snapshot.Amounts) bool {
	for _, bucket := range bucketsOf(s) {
		if bucket.shared && amount.Of(bucket.resource) != 0 {
			return true
		}
	}
	return false
}

// annotation holds, on the Lease, when the bucket would have been empty.
func (id bucketID) annotation() string {
	if id.perMinute {
		return "budget.attune.io/" + string(id.resource) + "-per-minute"
	}
	return "budget.attune.io/" + string(id.resource) + "-per-cooldown"
}

func (b *budgets) load(s *settings.Settings, annotations map[string]string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, bucket := range bucketsOf(s) {
		if at, err := time.Parse(time.RFC3339Nano, annotations[bucket.annotation()]); bucket.shared && err == nil {
			b.setEmptyAt(s, bucket, at)
		}
	}
}

func (b *budgets) save(s *settings.Settings, lease *metav1.ObjectMeta) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, bucket := range bucketsOf(s) {
		if at, used := b.emptyAt[bucket.holder(s)][bucket.bucketID]; bucket.shared && used {
			metav1.SetMetaDataAnnotation(lease, bucket.annotation(), at.UTC().Format(time.RFC3339Nano))
		}
	}
}
