// Package policy is the policy loop. It keeps one AttuneWorkload for each
// selected workload, and summarizes those records in their policy's status. It
// writes a record's spec only: the status belongs to the apply loop.
package policy

import (
	"context"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/permission"
	"attune.io/attune/pkg/agent/internal/accessreview"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/memory"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// +kubebuilder:rbac:groups=attune.io,resources=attunepolicies,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=attune.io,resources=attunepolicies/status,verbs=update
// +kubebuilder:rbac:groups=attune.io,resources=attunedefaults;attunenamespacedefaults,verbs=get;list;watch
// +kubebuilder:rbac:groups=attune.io,resources=attuneworkloads,verbs=get;list;watch;create;patch;delete

// Options configure the loop.
type Options struct {
	// Cache must hold Attune's kinds, with records indexed by spec.policy,
	// namespaces, and every kind of workload.
	Cache    *cache.Cache
	Gatherer *gather.Gatherer
	Clock    clock.PassiveClock
	// Workers is how many policies are reconciled at once.
	Workers int
	Agent   permission.Agent
	// Tally is set on the one shard that writes the status of cluster policies.
	Tally *Tally

	// Begin is called at the start of each pass, and its result at the end.
	Begin func() (end func())
	// Publish sends an event.
	Publish func(*v1alpha1.AttunePolicy, events.Event)
	// Failed is told of each failed step.
	Failed func(telemetry.ErrorType)
}

// Setup adds the loop to a manager.
func Setup(mgr manager.Manager, options Options) error {
	l := &loop{Options: options, client: mgr.GetClient(), live: mgr.GetAPIReader(), index: newPolicyIndex()}
	l.reviews = accessreview.NewWatch(l.client, l.Clock)
	l.cover = newCover(l)
	if err := mgr.Add(l.cover); err != nil {
		return err
	}
	if options.Tally != nil {
		if err := setupClusterStatus(mgr, options); err != nil {
			return err
		}
	}
	reviewed := source.Func(func(_ context.Context, queue cache.Queue) error {
		return mgr.Add(l.reviews.Waking(waker{l, queue}.enqueue))
	})
	return builder.ControllerManagedBy(mgr).Named("policy").WatchesRawSource(l.Cache.Source(l.watch, l.wakeAll)).WatchesRawSource(reviewed).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: l.Workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, time.Minute),
		}).Complete(l)
}

type loop struct {
	Options
	client  client.Client
	live    client.Reader
	index   *policyIndex
	cover   *cover
	reviews *accessreview.Watch

	lastPasses memory.Map[types.NamespacedName, lastPass]
	selections memory.Map[types.NamespacedName, cachedSelection]
}

// lastPass is what a policy's last pass leaves for the next.
type lastPass struct {
	// records is also read by the listeners.
	records atomic.Int64
	// conflict is the last PolicyConflict event's message.
	conflict string
	// waitingSince is when its next status was first put off.
	waitingSince time.Time
}
