package policy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"attune.io/attune/internal/permission"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/agent/internal/accessreview"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/refusal"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// +kubebuilder:rbac:groups=attune.io,resources=attuneclusterpolicies,verbs=get;list;watch
// +kubebuilder:rbac:groups=attune.io,resources=attuneclusterpolicies/status,verbs=update

// clusterStatus writes the status of cluster policies. It runs on one shard.
type clusterStatus struct {
	Options

	client  client.Client
	reviews *accessreview.Watch
}

func setupClusterStatus(mgr manager.Manager, options Options) error {
	c := &clusterStatus{Options: options, client: mgr.GetClient(), reviews: accessreview.NewWatch(mgr.GetClient(), options.Clock)}
	reviewed := source.Func(func(_ context.Context, queue cache.Queue) error {
		return mgr.Add(c.reviews.Waking(func(key client.ObjectKey) { queue.Add(reconcile.Request{NamespacedName: key}) }))
	})
	return builder.ControllerManagedBy(mgr).Named("cluster-policy").
		WatchesRawSource(c.Cache.Source(c.watch, c.wakeAll)).WatchesRawSource(reviewed).Complete(c)
}

func (c *clusterStatus) watch(queue cache.Queue) error {
	wake := func(name string, records int64) {
		queue.AddAfter(reconcile.Request{NamespacedName: client.ObjectKey{Name: name}}, time.Second+debouncePerRecord*time.Duration(records))
	}
	c.Tally.notify(wake)
	return errors.Join(
		c.Cache.Subscribe(&v1alpha1.AttuneClusterPolicy{}, func(old, current client.Object) {
			if cache.Edited(old, current) {
				wake(cache.Versions[client.Object](old, current)[0].GetName(), 0)
			}
		}),
		c.Cache.Follow(&v1alpha1.AttuneDefaults{}, func(_, _ client.Object) { c.wakeAll(queue) }),
	)
}

func (c *clusterStatus) wakeAll(queue cache.Queue) {
	for _, policy := range cache.All[v1alpha1.AttuneClusterPolicy](c.Cache) {
		queue.Add(reconcile.Request{NamespacedName: client.ObjectKey{Name: policy.Name}})
	}
}

// Reconcile rebuilds one cluster policy's status from the running totals.
func (c *clusterStatus) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	stored := &v1alpha1.AttuneClusterPolicy{}
	// An unreadable one is woken when it can be read again.
	if c.Cache.Get(ctx, request.NamespacedName, stored) != nil || !c.serves(stored) {
		c.reviews.Forget(request.NamespacedName)
		return reconcile.Result{}, nil
	}
	f := c.read(ctx, stored)
	status := f.status()
	if status.LastReconcileTime = stored.Status.LastReconcileTime; !equality.Semantic.DeepEqual(status, stored.Status) {
		before := stored.Status
		status.LastReconcileTime = new(metav1.NewTime(f.now))
		stored.Status = status
		if err := c.client.Status().Update(ctx, stored); refusal.LostRace(err) {
			return reconcile.Result{RequeueAfter: debounceBase}, nil
		} else if err != nil {
			c.Failed(telemetry.ErrorStatusUpdate)
			return reconcile.Result{}, fmt.Errorf("update the cluster policy's status: %w", err)
		}
		c.Cache.Remember(stored)
		c.publishEvents(stored, f, before)
	}
	if wake := f.wake(); !wake.IsZero() {
		return reconcile.Result{RequeueAfter: max(wake.Sub(f.now), debounceBase)}, nil
	}
	return reconcile.Result{}, nil
}

// serves is false for a policy that is meant for another agent: this one has a list of
// namespaces, and the policy reaches none of them.
func (c *clusterStatus) serves(policy *v1alpha1.AttuneClusterPolicy) bool {
	return c.Tally.of(policy.Name).namespaces > 0 || Reaches(policy, c.Cache, c.Agent.Namespace)
}

// Reaches reports whether a cluster policy may select a namespace that the cache watches.
func Reaches(policy *v1alpha1.AttuneClusterPolicy, c *cache.Cache, agentNamespace string) bool {
	return c.Watches(corev1.NamespaceAll) || slices.ContainsFunc(cache.All[corev1.Namespace](c), func(namespace *corev1.Namespace) bool {
		return c.Watches(namespace.Name) && settings.SelectsNamespace(&policy.Spec.ClusterScope, namespace, agentNamespace)
	})
}

// clusterFacts is all that a cluster policy's status is built from. It holds no records.
type clusterFacts struct {
	facts
	tallied
}

// read resolves the policy with no namespace's defaults: a tenant's mistake shows on its own records.
func (c *clusterStatus) read(ctx context.Context, stored *v1alpha1.AttuneClusterPolicy) clusterFacts {
	f := clusterFacts{tallied: c.Tally.of(stored.Name)}
	f.now, f.policy = c.Clock.Now(), stored.In(f.namespace)
	var defaults v1alpha1.AttuneDefaultsList
	unread := c.Cache.List(ctx, &defaults, client.UnsafeDisableDeepCopy)
	in := settings.Inputs{Policy: f.policy, ClusterDefaults: defaults.Items}
	if f.settings, f.invalid = settings.Resolve(in); f.invalid != nil {
		f.settings = settings.Salvage(in)
	}
	if unread != nil && !meta.IsNoMatchError(unread) {
		f.invalid = errors.New("failed to fetch defaults; let the agent list and watch them")
	}
	var needs []permission.Need
	if f.invalid == nil && !stored.Spec.Paused && f.namespace != "" {
		// The chart grants these alike for every kind and namespace, so one of each answers for all.
		needs = permission.Of(f.settings, v1alpha1.KindDeployment, c.Agent)
	}
	f.missing = c.reviews.Missing(ctx, client.ObjectKeyFromObject(stored), needs)
	return f
}

func (c *clusterStatus) publishEvents(stored *v1alpha1.AttuneClusterPolicy, f clusterFacts, before v1alpha1.AttuneClusterPolicyStatus) {
	was, is := meta.FindStatusCondition(before.Conditions, v1alpha1.ConditionServing), meta.FindStatusCondition(stored.Status.Conditions, v1alpha1.ConditionServing)
	if is.Reason == v1alpha1.ReadyInvalidConfig && (was == nil || was.Message != is.Message) {
		c.Publish(stored.In(""), events.Event{Warning: true, Reason: v1alpha1.ReasonInvalidConfig, Message: is.Message})
	}
	if before.ObservedGeneration != stored.Generation && f.invalid == nil {
		for _, warning := range f.settings.Warnings() {
			c.Publish(stored.In(""), events.Event{Warning: true, Reason: verdict.ReasonIneffectiveSetting, Instance: warning.Field, Message: warning.Message})
		}
	}
}

func (f clusterFacts) status() v1alpha1.AttuneClusterPolicyStatus {
	sums := f.sums
	status := v1alpha1.AttuneClusterPolicyStatus{
		ObservedGeneration: f.policy.Generation, Type: f.settings.Update.Type, Namespaces: toInt32(f.namespaces), WorkloadErrors: f.faults,
		Workloads: v1alpha1.WorkloadCounts{
			Discovered: toInt32(sums[countWorkloads]), WithRecommendations: toInt32(sums[countRecommended]),
			Resized: toInt32(sums[countChanging]), Pending: toInt32(sums[countPending]),
			Deferred: toInt32(sums[podsDeferred]), Infeasible: toInt32(sums[podsInfeasible]),
			DataPointsCollected: f.samples, DataPointsRequired: toInt32(f.settings.Metrics.MinimumDataPoints),
		},
	}
	if sums[countRecommended] > 0 {
		status.Savings = &v1alpha1.PolicySavings{
			CPURequestTotal: v1alpha1.Millicores(sums[cpuTotal]), MemoryRequestTotal: v1alpha1.Bytes(sums[memoryTotal]),
			CPURequestReduction: v1alpha1.Millicores(sums[cpuReduction]), MemoryRequestReduction: v1alpha1.Bytes(sums[memoryReduction]),
			CPURequestIncrease: v1alpha1.Millicores(sums[cpuIncrease]), MemoryRequestIncrease: v1alpha1.Bytes(sums[memoryIncrease]),
			EstimatedMonthlySavings: parsableDollars(sums[savingsMicros]), EstimatedMonthlyCostIncrease: parsableDollars(sums[increaseMicros]),
		}
	}
	for _, built := range []*metav1.Condition{f.readiness(), f.changes(), f.reverts(), f.scheduleBlocked(), f.sync(), f.credentialsExposed()} {
		if built == nil {
			continue
		}
		// The stored one has the time of the last transition.
		if old := meta.FindStatusCondition(f.policy.Status.Conditions, built.Type); old != nil {
			status.Conditions = append(status.Conditions, *old)
		}
		setCondition(&status.Conditions, f.policy, f.now, built)
	}
	ready := status.Conditions[0]
	faulty := ready.Reason == v1alpha1.ReadyInvalidConfig || ready.Reason == v1alpha1.ReadyPermissionMissing
	if status.Conditions[0].Type = v1alpha1.ConditionServing; ready.Status == metav1.ConditionTrue || faulty {
		status.Conditions = append(status.Conditions, ready)
	}
	return status
}

func (f clusterFacts) workloads(m measure) string { return text.Plural(f.sums[m], "workload") }

// readiness is about the policy as a whole: one tenant's broken source does not make it unready.
func (f clusterFacts) readiness() *metav1.Condition {
	served, what := f.sums[countRecommended], "with recommendations"
	if f.settings.Update.Type == v1alpha1.UpdateObserve {
		served, what = f.sums[countEnoughData], "with enough data"
	}
	switch {
	case f.policy.Spec.Paused:
		return notReady(v1alpha1.ReadyPaused, "spec.paused is true; pods keep their sizes until it is removed")
	case f.invalid != nil:
		return notReady(v1alpha1.ReadyInvalidConfig, "%v", f.invalid)
	case f.sums[countWorkloads] == 0:
		return notReady(v1alpha1.ReadyNoWorkloadsFound, "It selects no workload that is left to it: a namespace's own policy wins, and so may another cluster policy")
	case len(f.missing) > 0:
		return notReady(v1alpha1.ReadyPermissionMissing, "%s", describeMissing(f.missing))
	case f.sums[countUnavailable] > served:
		return notReady(v1alpha1.ReadyMetricsUnavailable, "The usage of %s cannot be read; status.workloadErrors and the plugin's doctor command say why", f.workloads(countUnavailable))
	case served == 0:
		return notReady(v1alpha1.ReadyInsufficientData, "Collecting data: %d/%d samples", f.samples, f.settings.Metrics.MinimumDataPoints)
	}
	return condition(v1alpha1.ConditionReady, true, v1alpha1.ReadyMonitoring, "Watching %s in %s, %d %s",
		f.workloads(countWorkloads), text.Plural(f.namespaces, "namespace"), served, what)
}

func (f clusterFacts) changes() *metav1.Condition {
	if f.sums[countChanging] > 0 {
		return condition(v1alpha1.ConditionResizing, true, v1alpha1.ResizingInProgress, "A change is under way for %s", f.workloads(countChanging))
	}
	return f.resizing()
}

func (f clusterFacts) reverts() *metav1.Condition {
	if f.sums[countDegraded] == 0 {
		return nil
	}
	return condition(v1alpha1.ConditionDegraded, true, v1alpha1.DegradedHighRevertRate,
		"Most of the last changes to %s were reverted; the plugin's doctor command names them", f.workloads(countDegraded))
}

func (f clusterFacts) sync() *metav1.Condition {
	const kind = v1alpha1.ConditionSynced
	switch {
	case f.sums[countUnsynced] > 0:
		return condition(kind, false, string(v1alpha1.ReasonDrifted), "Pods of %s lack the size that the agent wants; the plugin's doctor command names them", f.workloads(countUnsynced))
	case f.sums[countSyncing] > 0:
		return condition(kind, true, kind, "Every pod has the size that the agent wants, or a gate holds it")
	}
	return nil
}
