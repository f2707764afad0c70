// Package export publishes the records' suggested sizes as ConfigMaps and as
// pull requests. Of a policy's status it writes only gitopsPR and the
// GitOpsPullRequest condition, which the policy loop carries along untouched.
package export

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=list;create;update;delete
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get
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
	Metrics  *telemetry.Metrics
	Publish  func(*v1alpha1.AttunePolicy, events.Event)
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
	off syncSet[types.NamespacedName]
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
	c, err := controller.New(name, mgr, controller.Options{
		Reconciler: reconciler, MaxConcurrentReconciles: workers,
		RateLimiter: workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, maxRetry),
	})
	if err != nil {
		return fmt.Errorf("create the %s loop: %w", name, err)
	}
	return errors.Join(c.Watch(l.Cache.OnceSynced(l.watch)),
		c.Watch(l.Cache.OnAvailability(func(ctx context.Context, _ schema.GroupKind) []reconcile.Request { return l.policiesIn(ctx, "") })))
}

func (l *loop) policiesIn(ctx context.Context, namespace string) []reconcile.Request {
	var list v1alpha1.AttunePolicyList
	// When they become readable, each is announced.
	_ = l.Cache.List(ctx, &list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	requests := make([]reconcile.Request, len(list.Items))
	for i := range list.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&list.Items[i])
	}
	return requests
}

func (l *loop) watch(ctx context.Context, queue cache.Queue) error {
	each := func(statusToo bool, wake func(client.Object)) cache.Listener {
		return func(old, current client.Object) {
			if old != nil && current != nil && old.GetGeneration() == current.GetGeneration() && !statusToo {
				return
			}
			for _, object := range []client.Object{old, current} {
				if object != nil {
					wake(object)
				}
			}
		}
	}
	soon := func(namespace, name string) {
		queue.AddAfter(reconcile.Request{NamespacedName: types.NamespacedName{Namespace: namespace, Name: name}}, debounce)
	}
	defaults := each(false, func(o client.Object) {
		for _, request := range l.policiesIn(ctx, o.GetNamespace()) {
			soon(request.Namespace, request.Name)
		}
	})
	return errors.Join(
		l.Cache.Subscribe(&v1alpha1.AttunePolicy{}, each(false, func(o client.Object) { soon(o.GetNamespace(), o.GetName()) })),
		l.Cache.Subscribe(&v1alpha1.AttuneWorkload{}, each(true, func(o client.Object) {
			if record, ok := o.(*v1alpha1.AttuneWorkload); ok && !l.off.has(types.NamespacedName{Namespace: record.Namespace, Name: record.Spec.Policy}) {
				soon(record.Namespace, record.Spec.Policy)
			}
		})),
		l.Cache.Subscribe(&v1alpha1.AttuneDefaults{}, defaults),
		l.Cache.Subscribe(&v1alpha1.AttuneNamespaceDefaults{}, defaults),
	)
}

// input is what a pass works from.
type input struct {
	policy   *v1alpha1.AttunePolicy
	settings *settings.Settings
	subjects []proposal.Subject
	nodes    []gate.Amounts
}

// read returns no input for a policy that is gone, paused or invalid: what it
// published then stays as it is. Records are read only if wanted says so.
func (l *loop) read(ctx context.Context, key types.NamespacedName, wanted func(settings.Export) bool) (in input, active bool, err error) {
	l.off.set(key, false)
	in.policy = &v1alpha1.AttunePolicy{}
	if err := l.Gatherer.Reader.Get(ctx, key, in.policy, client.UnsafeDisableDeepCopy); apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return in, false, nil
	} else if err != nil || in.policy.Spec.Paused || in.policy.DeletionTimestamp != nil {
		return in, false, err
	}
	in.settings, err = l.Gatherer.Settings(ctx, in.policy)
	if _, invalid := errors.AsType[settings.Errors](err); invalid {
		return in, false, nil
	} else if err != nil || !wanted(in.settings.Update.Export) {
		l.off.set(key, err == nil)
		return in, err == nil, err
	}
	var records v1alpha1.AttuneWorkloadList
	if err := l.Gatherer.Reader.List(ctx, &records, client.InNamespace(key.Namespace), client.MatchingFields{gather.ByPolicy: key.Name}, client.UnsafeDisableDeepCopy); err != nil {
		return in, false, fmt.Errorf("list the policy's records: %w", err)
	}
	for i := range records.Items {
		if record := &records.Items[i]; record.DeletionTimestamp == nil {
			subject := proposal.Subject{Record: record}
			if w, err := l.Gatherer.Workload(ctx, key.Namespace, record.Spec.Kind, record.Spec.Name); err == nil {
				subject.Workload = w
			}
			in.subjects = append(in.subjects, subject)
		}
	}
	// Nodes that cannot be read only cost a warning.
	in.nodes, _ = l.Gatherer.NodeSizes(ctx)
	return in, true, nil
}

// memory holds a value for each policy. It is safe to lose.
type memory[T any] struct {
	mu     sync.Mutex
	values map[types.NamespacedName]*T
}

// of returns the policy's value, which only its one running pass may use.
func (m *memory[T]) of(key types.NamespacedName) *T {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.values == nil {
		m.values = map[types.NamespacedName]*T{}
	}
	if m.values[key] == nil {
		m.values[key] = new(T)
	}
	return m.values[key]
}

func (m *memory[T]) forget(key types.NamespacedName) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.values, key)
}
