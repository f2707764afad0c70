// Package policy is the policy loop. It keeps one AttuneWorkload for each
// selected workload, and summarizes those records in their policy's status. It
// writes a record's spec only: the status belongs to the apply loop.
package policy

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/internal/gather"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/api/v1alpha1"
)

// +kubebuilder:rbac:groups=attune.io,resources=attunepolicies,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=attune.io,resources=attunepolicies/status,verbs=update
// +kubebuilder:rbac:groups=attune.io,resources=attunedefaults;attunenamespacedefaults,verbs=get;list;watch
// +kubebuilder:rbac:groups=attune.io,resources=attuneworkloads,verbs=get;list;watch;create;patch;delete

// Options configure the loop. Each hook may be nil.
type Options struct {
	// Cache must hold Attune's kinds, with records indexed by spec.policy, and
	// every kind of workload.
	Cache    *cache.Cache
	Gatherer *gather.Gatherer
	Clock    clock.PassiveClock
	// Workers is how many policies are reconciled at once.
	Workers int

	// Begin is called at the start of each pass, and its result at the end.
	Begin func() (end func())
	// Publish sends an event.
	Publish func(*v1alpha1.AttunePolicy, events.Event)
	// Failed is told of each failed step.
	Failed func(types.NamespacedName, Step)
}

// Step is a part of a pass that can fail, written as a metric's label.
type Step string

// The steps.
const (
	StepListPolicies  Step = "list_policies"
	StepFetchDefaults Step = "fetch_defaults"
	StepDiscover      Step = "discover_workloads"
	StepWriteRecords  Step = "write_records"
	StepFinalizer     Step = "finalizer"
	StepWriteStatus   Step = "status_update"
)

// Setup adds the loop to a manager.
func Setup(mgr manager.Manager, options Options) error {
	l := &loop{Options: options.withDefaults(), client: mgr.GetClient(), live: mgr.GetAPIReader(), index: newPolicyIndex()}
	c, err := controller.New("policy", mgr, controller.Options{
		Reconciler:              l,
		MaxConcurrentReconciles: max(options.Workers, 1),
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](time.Second, time.Minute),
	})
	if err != nil {
		return fmt.Errorf("create the policy loop: %w", err)
	}
	if err := c.Watch(l.Cache.OnceSynced(func(_ context.Context, queue cache.Queue) error {
		return l.watch(queue)
	})); err != nil {
		return err
	}
	return c.Watch(l.Cache.OnAvailability(l.everyPolicy))
}

type loop struct {
	Options
	client client.Client
	live   client.Reader
	index  *policyIndex

	selections selections
}

func (o Options) withDefaults() Options {
	if o.Clock == nil {
		o.Clock = clock.RealClock{}
	}
	if o.Begin == nil {
		o.Begin = func() func() { return func() {} }
	}
	if o.Publish == nil {
		o.Publish = func(*v1alpha1.AttunePolicy, events.Event) {}
	}
	if o.Failed == nil {
		o.Failed = func(types.NamespacedName, Step) {}
	}
	return o
}
