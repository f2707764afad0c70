// Package export publishes the records' suggested sizes as ConfigMaps and as
// pull requests. Of a policy's status it writes only gitopsPR and the
// GitOpsPullRequest condition, which the policy loop carries along untouched.
package export

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/internal/engines"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/memory"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// +kubebuilder:rbac:groups=attune.io,resources=attunepolicies/status,verbs=update

const (
	// debounce lets a burst of changes become one pass.
	debounce = 2 * time.Second
	// recheck is how often what is not watched, a forge or a ConfigMap, is read again.
	recheck = 5 * time.Minute
	// maxRetry bounds how long a failure outlasts its cause.
	maxRetry = time.Minute
	workers  = 2
)

// Options configure the loops.
type Options struct {
	// Cache must hold Attune's kinds, with records indexed by spec.policy.
	Cache    *cache.Cache
	Gatherer *gather.Gatherer
	Clock    clock.PassiveClock
	Guard    guard.Guard
	Renderer engines.Program
	Metrics  *telemetry.Metrics
	Publish  func(*v1alpha1.AttunePolicy, events.Event)
	// Namespace is the agent's own, which holds the token of a cluster policy.
	Namespace string
}

// loop is what both loops are made of.
type loop struct {
	Options
	client client.Client
	// live reads from the API server.
	live client.Reader
	// written is told of each policy that the API server has stored.
	written func(client.Object)
	// tls is nil to trust the system's CAs.
	tls *tls.Config
	// off holds the policies that do not use this loop, whose records wake nothing.
	off memory.Map[types.NamespacedName, struct{}]
}

// Setup adds two loops to a manager, so that a slow forge holds up no ConfigMap.
func Setup(mgr manager.Manager, options Options) error {
	newLoop := func() *loop {
		return &loop{Options: options, client: mgr.GetClient(), live: mgr.GetAPIReader(), written: options.Cache.Remember}
	}
	c, p := &configMaps{loop: newLoop()}, newPulls(newLoop())
	return errors.Join(c.add(mgr, "export-configmaps", c), p.add(mgr, "export-pull-requests", p))
}

func newPulls(l *loop) *pulls {
	return &pulls{loop: l, total: l.Metrics.PolicyCounter("attune_gitops_pr_total",
		"Pull requests that were created, updated or closed, dry runs, and failed attempts.", "result")}
}

func (l *loop) add(mgr manager.Manager, name string, reconciler reconcile.Reconciler) error {
	return builder.ControllerManagedBy(mgr).Named(name).
		WatchesRawSource(l.Cache.Source(l.watch, func(queue cache.Queue) { l.wakeNamespace(queue, "", 0) })).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, maxRetry),
		}).Complete(reconciler)
}

// wakeNamespace queues the policies of a namespace or, for "", all of them.
func (l *loop) wakeNamespace(queue cache.Queue, namespace string, delay time.Duration) {
	var list v1alpha1.AttunePolicyList
	// When they become readable, each is announced.
	_ = l.Cache.List(context.Background(), &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	for i := range list.Items {
		queue.AddAfter(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&list.Items[i])}, delay)
	}
	l.wakeClusterPolicies(queue, namespace, delay)
}

// wakeClusterPolicies queues each once for every namespace in which it has a record.
func (l *loop) wakeClusterPolicies(queue cache.Queue, namespace string, delay time.Duration) {
	keys := sets.New[types.NamespacedName]()
	for _, record := range cache.All[v1alpha1.AttuneWorkload](l.Cache) {
		if v1alpha1.RefTo(record.Spec.Policy).Cluster && (namespace == "" || record.Namespace == namespace) {
			keys.Insert(types.NamespacedName{Namespace: record.Namespace, Name: record.Spec.Policy})
		}
	}
	for key := range keys {
		queue.AddAfter(reconcile.Request{NamespacedName: key}, delay)
	}
}

func (l *loop) watch(queue cache.Queue) error {
	policyChanged := func(old, current client.Object) {
		if cache.Edited(old, current) {
			queue.AddAfter(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(cmp.Or(current, old))}, debounce)
		}
	}
	recordChanged := func(old, current client.Object) {
		for _, record := range cache.Versions[*v1alpha1.AttuneWorkload](old, current) {
			if key := (types.NamespacedName{Namespace: record.Namespace, Name: record.Spec.Policy}); !record.Orphaned() && !l.off.Has(key) {
				queue.AddAfter(reconcile.Request{NamespacedName: key}, debounce)
			}
		}
	}
	defaultsChanged := func(old, current client.Object) {
		if cache.Edited(old, current) {
			l.wakeNamespace(queue, cmp.Or(current, old).GetNamespace(), debounce)
		}
	}
	clusterPolicyChanged := func(old, current client.Object) {
		if cache.Edited(old, current) {
			l.wakeClusterPolicies(queue, "", debounce)
		}
	}
	return errors.Join(
		l.Cache.Follow(&v1alpha1.AttuneClusterPolicy{}, clusterPolicyChanged),
		l.Cache.Subscribe(&v1alpha1.AttunePolicy{}, policyChanged), l.Cache.Subscribe(&v1alpha1.AttuneWorkload{}, recordChanged),
		l.Cache.Subscribe(&v1alpha1.AttuneDefaults{}, defaultsChanged), l.Cache.Subscribe(&v1alpha1.AttuneNamespaceDefaults{}, defaultsChanged),
	)
}

// input is what a pass works from.
type input struct {
	policy   *v1alpha1.AttunePolicy
	settings *settings.Settings
	subjects []proposal.Subject
}

// read returns no input for a policy that is gone, paused or invalid: what it
// published then stays as it is. Records are read only if wanted says so.
func (l *loop) read(ctx context.Context, key types.NamespacedName, wanted func(settings.Export) bool) (in input, active bool, err error) {
	l.off.Forget(key)
	if in.policy, err = gather.Policy(ctx, l.Gatherer.Reader, key); gather.Gone(err) {
		return in, false, nil
	} else if err != nil || in.policy.Spec.Paused || in.policy.DeletionTimestamp != nil {
		return in, false, err
	}
	in.settings, err = l.Gatherer.Settings(ctx, in.policy)
	if _, invalid := errors.AsType[settings.Errors](err); invalid {
		return in, false, nil
	} else if err != nil {
		return in, false, err
	} else if !wanted(in.settings.Update.Export) {
		l.off.Of(key)
		return in, true, nil
	}
	var records v1alpha1.AttuneWorkloadList
	if err := l.Gatherer.Reader.List(ctx, &records, client.InNamespace(key.Namespace), client.MatchingFields{gather.ByPolicy: key.Name}, client.UnsafeDisableDeepCopy); err != nil {
		return in, false, fmt.Errorf("list the policy's records: %w", err)
	}
	for i := range records.Items {
		if record := &records.Items[i]; record.DeletionTimestamp == nil && !record.OfPool() {
			facts := gather.SnapshotForAdvice(ctx, l.Gatherer, record, snapshot.Known(in.settings), l.Clock.Now())
			in.subjects = append(in.subjects, proposal.Subject{Snapshot: facts})
		}
	}
	return in, true, nil
}
