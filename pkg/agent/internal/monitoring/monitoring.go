// Package monitoring keeps the chart's ServiceMonitor and PrometheusRule.
//
// Helm cannot install an object before its CRD, nor notice a CRD that comes
// later. So the chart puts each manifest in a ConfigMap, and the agent applies it
// once the kind is served. The ConfigMap owns the object, which goes with it.
package monitoring

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/refusal"
	"attune.io/attune/pkg/agent/internal/telemetry"
)

const manifestKey = "manifest.yaml"

var (
	operator = schema.GroupVersion{Group: "monitoring.coreos.com", Version: "v1"}
	// kept are the only kinds that a manifest may have.
	kept = []string{"ServiceMonitor", "PrometheusRule"}
	// reported adds the kind that the discovery of backends reads.
	reported = append([]string{"Prometheus"}, kept...)
)

// Keeper polls, since a watch would need a right to every object of these kinds.
// Every replica runs one: all apply the same manifests as the same manager.
type Keeper struct {
	// Live reads from the API server, and Discovery asks what it serves.
	Live      client.Reader
	Writer    client.Writer
	Discovery rest.Interface
	// ConfigMaps, in Namespace, hold one manifest each.
	Namespace  string
	ConfigMaps []string
	Period     time.Duration

	last atomic.Pointer[round]
	// applied holds, by ConfigMap, the versions that were last known to agree.
	applied map[string]versions
}

// round is what one look at the cluster found.
type round struct {
	served  sets.Set[string]
	objects []agentinfo.Upkeep
}

type versions struct{ manifest, object string }

// Start works until the context ends.
func (k *Keeper) Start(ctx context.Context) error {
	k.applied = map[string]versions{}
	wait.UntilWithContext(ctx, k.look, k.Period)
	return nil
}

// NeedLeaderElection is false, so that the alerts exist even with no leader.
func (*Keeper) NeedLeaderElection() bool { return false }

// Upkeep returns the state of each object.
func (k *Keeper) Upkeep() []agentinfo.Upkeep {
	if last := k.last.Load(); last != nil {
		return last.objects
	}
	return nil
}

// Dependencies says which of the Prometheus Operator's kinds are served and wanted.
func (k *Keeper) Dependencies() telemetry.Dependencies {
	last, dependencies := k.last.Load(), telemetry.Dependencies{}
	if last == nil {
		return dependencies
	}
	for _, kind := range reported {
		dependencies[operator.WithKind(kind).GroupKind()] = telemetry.Dependency{
			Available: last.served.Has(kind),
			Required:  slices.ContainsFunc(last.objects, func(o agentinfo.Upkeep) bool { return o.Kind == kind }),
		}
	}
	return dependencies
}

func (k *Keeper) look(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, k.Period)
	defer cancel()
	served, err := k.served(ctx)
	if err != nil {
		// The last answer is kept during an outage, which the cache logs.
		return
	}
	found, before := &round{served: served}, k.Upkeep()
	for i, name := range k.ConfigMaps {
		object := k.keep(ctx, name, served)
		if i >= len(before) || before[i].State != object.State {
			log.FromContext(ctx).Info("Keeping a monitoring object",
				"kind", object.Kind, "name", object.Name, "state", object.State, "error", object.Message)
		}
		found.objects = append(found.objects, object)
	}
	k.last.Store(found)
}

func (k *Keeper) served(ctx context.Context) (sets.Set[string], error) {
	var list metav1.APIResourceList
	if err := k.Discovery.Get().AbsPath("/apis", operator.Group, operator.Version).Do(ctx).Into(&list); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	kinds := sets.New[string]()
	for _, resource := range list.APIResources {
		kinds.Insert(resource.Kind)
	}
	return kinds, nil
}

func (k *Keeper) keep(ctx context.Context, name string, served sets.Set[string]) agentinfo.Upkeep {
	upkeep := agentinfo.Upkeep{Duty: agentinfo.DutyMonitoring, Kind: "ConfigMap", Name: name, State: agentinfo.UpkeepFailing}
	var source corev1.ConfigMap
	if err := k.Live.Get(ctx, client.ObjectKey{Namespace: k.Namespace, Name: name}, &source); err != nil {
		upkeep.Message = refusal.Message(err)
		return upkeep
	}
	object, err := decode(&source)
	if err != nil {
		upkeep.Message = err.Error()
		return upkeep
	}
	upkeep.Kind, upkeep.Name = object.GetKind(), object.GetName()
	if !served.Has(upkeep.Kind) {
		upkeep.State = agentinfo.UpkeepAwaitsCRD
	} else if err := k.apply(ctx, &source, object); err != nil {
		upkeep.Message = refusal.Message(err)
	} else {
		upkeep.State = agentinfo.UpkeepCurrent
	}
	return upkeep
}

// decode returns a ConfigMap's manifest as an object beside it, and owned by it.
func decode(source *corev1.ConfigMap) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if yaml.Unmarshal([]byte(source.Data[manifestKey]), object) != nil ||
		object.GetAPIVersion() != operator.String() || !slices.Contains(kept, object.GetKind()) || object.GetName() == "" {
		return nil, fmt.Errorf("its key %s does not hold a named ServiceMonitor or PrometheusRule of %s", manifestKey, operator)
	}
	object.SetNamespace(source.Namespace)
	object.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "v1", Kind: "ConfigMap", Name: source.Name, UID: source.UID}})
	return object, nil
}

// apply writes only if the manifest or the object has changed since it last did.
func (k *Keeper) apply(ctx context.Context, source *corev1.ConfigMap, object *unstructured.Unstructured) error {
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(object.GroupVersionKind())
	switch err := k.Live.Get(ctx, client.ObjectKeyFromObject(object), live); {
	case apierrors.IsNotFound(err):
	case err != nil:
		return err
	case k.applied[source.Name] == versions{source.ResourceVersion, live.ResourceVersion}:
		return nil
	}
	err := k.Writer.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner(workload.FieldManager), client.ForceOwnership)
	if err == nil {
		k.applied[source.Name] = versions{source.ResourceVersion, object.GetResourceVersion()}
	}
	return err
}
