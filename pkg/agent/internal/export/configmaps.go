package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"attune.io/attune/internal/permission"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/accessreview"
	"attune.io/attune/pkg/agent/internal/events"
	"attune.io/attune/pkg/agent/internal/memory"
	"attune.io/attune/pkg/agent/internal/refusal"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// labelPolicy and labelRecord say whose a ConfigMap is, whatever its name.
	labelPolicy = "attune.io/export-policy"
	labelRecord = "attune.io/export-record"
)

// configMaps keeps one ConfigMap for each workload. It lists its own by label
// now and then, so the agent holds no watch on a cluster's ConfigMaps.
type configMaps struct {
	*loop
	listings memory.Map[client.ObjectKey, listing]
	// used holds the namespaces that may have exported ConfigMaps, and surveyed
	// those that were looked through. Most have none, which spares a list per policy.
	used, surveyed memory.Map[string, struct{}]
}

// listing is a policy's ConfigMaps as they were last read or written.
type listing struct {
	byRecord map[string]*corev1.ConfigMap
	at       time.Time
}

func (c *configMaps) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	in, active, err := c.read(ctx, key, func(e settings.Export) bool { return e.ConfigMap })
	if !active {
		c.listings.Forget(key)
		return reconcile.Result{}, err
	}
	on := in.settings.Update.Export.ConfigMap
	if on {
		c.used.Of(key.Namespace)
	} else if !c.mayHaveExports(ctx, key.Namespace) {
		return reconcile.Result{}, nil
	}
	err = c.publish(ctx, in, c.listings.Of(key), on)
	switch {
	case !on && (err == nil || apierrors.IsForbidden(err)):
		return reconcile.Result{}, nil
	case err == nil:
		return reconcile.Result{RequeueAfter: recheck}, nil
	}
	c.listings.Forget(key)
	if !refusal.LostRace(err) {
		c.Metrics.Failed("export_configmap")
		c.Publish(in.policy, events.Event{Warning: true, Reason: verdict.ReasonExportFailed, Message: err.Error()})
	}
	return reconcile.Result{}, err
}

func (c *configMaps) mayHaveExports(ctx context.Context, namespace string) bool {
	if !c.surveyed.Has(namespace) {
		var list corev1.ConfigMapList
		// Without the permission it could delete none. They then go with their policy.
		if refused, _ := accessreview.Refused(ctx, c.client, permission.ToExport(namespace)); !refused &&
			(c.live.List(ctx, &list, client.InNamespace(namespace), client.HasLabels{labelPolicy}, client.Limit(1)) != nil || len(list.Items) > 0) {
			c.used.Of(namespace)
		}
		c.surveyed.Of(namespace)
	}
	return c.used.Has(namespace)
}

func (c *configMaps) publish(ctx context.Context, in input, known *listing, on bool) error {
	if now := c.Clock.Now(); known.byRecord == nil || on && now.Sub(known.at) >= recheck {
		known.byRecord, known.at = map[string]*corev1.ConfigMap{}, now
		if err := c.list(ctx, in.policy, known); err != nil {
			return err
		}
	}
	var errs []error
	unwanted := maps.Clone(known.byRecord)
	for _, s := range in.subjects {
		delete(unwanted, s.Record.Name)
		if s.Current(in.policy) {
			errs = append(errs, c.write(ctx, in, s, known))
		}
	}
	for record, old := range unwanted {
		if err := client.IgnoreNotFound(c.client.Delete(ctx, old, client.Preconditions{UID: &old.UID})); err != nil {
			errs = append(errs, fmt.Errorf("delete ConfigMap %s: %w", old.Name, err))
		}
		delete(known.byRecord, record)
	}
	// One cause, such as a quota, usually fails them all.
	return cmp.Or(errs...)
}

func policyLabels(policy *v1alpha1.AttunePolicy) map[string]string {
	return map[string]string{v1alpha1.LabelExport: proposal.SchemaVersion, labelPolicy: workload.HashedName(policy.Name, policy.Name)}
}

func (c *configMaps) list(ctx context.Context, policy *v1alpha1.AttunePolicy, into *listing) error {
	var list corev1.ConfigMapList
	if err := c.live.List(ctx, &list, client.InNamespace(policy.Namespace), client.MatchingLabels(policyLabels(policy))); err != nil {
		return fmt.Errorf("list the recommendation ConfigMaps: %w", err)
	}
	ref := v1alpha1.RefTo(policy.Name)
	for i := range list.Items {
		// Without the owner, it is someone's own.
		if owner := metav1.GetControllerOf(&list.Items[i]); owner != nil && owner.Kind == ref.Kind() && owner.Name == ref.Name {
			into.byRecord[list.Items[i].Labels[labelRecord]] = &list.Items[i]
		}
	}
	return nil
}

func (c *configMaps) write(ctx context.Context, in input, s proposal.Subject, known *listing) error {
	old, ref := known.byRecord[s.Record.Name], v1alpha1.RefTo(in.policy.Name)
	owner := []metav1.OwnerReference{{
		APIVersion: v1alpha1.GroupVersion.String(), Kind: ref.Kind(), Name: ref.Name, UID: in.policy.UID, Controller: new(true),
	}}
	if old == nil {
		return c.create(ctx, in, s, owner, known)
	}
	data := s.ConfigMapData(old.Data, c.Clock.Now())
	if maps.Equal(data, old.Data) && metav1.IsControlledBy(old, in.policy) {
		return nil
	}
	old.Data, old.OwnerReferences = data, owner
	if err := c.client.Update(ctx, old); err != nil {
		return fmt.Errorf("update ConfigMap %s: %w", old.Name, err)
	}
	return nil
}

// create takes the first name that is free, so it overwrites nothing.
func (c *configMaps) create(ctx context.Context, in input, s proposal.Subject, owner []metav1.OwnerReference, known *listing) error {
	labels := policyLabels(in.policy)
	labels[labelRecord] = s.Record.Name
	names := proposal.ConfigMapNames(s.Record)
	for _, name := range names {
		made := &corev1.ConfigMap{
			ObjectMeta: metav1.ObjectMeta{Namespace: in.policy.Namespace, Name: name, Labels: labels, OwnerReferences: owner},
			Data:       s.ConfigMapData(nil, c.Clock.Now()),
		}
		switch err := c.client.Create(ctx, made); {
		case err == nil:
			known.byRecord[s.Record.Name] = made
			return nil
		case !apierrors.IsAlreadyExists(err):
			return fmt.Errorf("create ConfigMap %s: %w", name, err)
		}
	}
	return errors.New("ConfigMap " + names[len(names)-1] + " exists and is not Attune's; delete or rename it")
}
