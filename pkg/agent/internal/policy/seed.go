package policy

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	manifestKey = "manifest.yaml"
	// annotationCreated marks a ConfigMap whose policy has been there, so that deleting the policy lasts.
	annotationCreated = "attune.io/created"
	// seedManager is Helm's name, so that an upgrade which adopts the policy meets no conflict.
	seedManager = "helm"
)

// Seed creates the chart's cluster policy where the chart could not, for want of its CRD. It
// does so once, and never edits one. The chart grants the rights for it by name.
type Seed struct {
	Live      client.Reader
	Writer    client.Writer
	ConfigMap client.ObjectKey
	Period    time.Duration
}

// Start tries until it has succeeded, or the context ends.
func (s *Seed) Start(ctx context.Context) error {
	var last string
	_ = wait.PollUntilContextCancel(ctx, s.Period, true, func(ctx context.Context) (bool, error) {
		err := s.create(ctx)
		if err != nil && err.Error() != last && ctx.Err() == nil {
			last = err.Error()
			log.FromContext(ctx).Info("Cannot create the chart's cluster policy yet", "error", last)
		}
		return err == nil, nil
	})
	return nil
}

func (s *Seed) create(ctx context.Context) error {
	source := &corev1.ConfigMap{}
	if err := s.Live.Get(ctx, s.ConfigMap, source); err != nil || source.Annotations[annotationCreated] != "" {
		return err
	}
	policy := &unstructured.Unstructured{}
	if yaml.Unmarshal([]byte(source.Data[manifestKey]), policy) != nil || policy.GetName() == "" ||
		policy.GroupVersionKind() != v1alpha1.GroupVersion.WithKind("AttuneClusterPolicy") {
		return fmt.Errorf("key %s of ConfigMap %s does not hold a named AttuneClusterPolicy", manifestKey, s.ConfigMap)
	}
	err := s.Live.Get(ctx, client.ObjectKeyFromObject(policy), &v1alpha1.AttuneClusterPolicy{})
	if apierrors.IsNotFound(err) {
		err = s.Writer.Apply(ctx, client.ApplyConfigurationFromUnstructured(policy), client.FieldOwner(seedManager))
	}
	if err != nil {
		return err
	}
	marked := source.DeepCopy()
	metav1.SetMetaDataAnnotation(&marked.ObjectMeta, annotationCreated, "true")
	return s.Writer.Patch(ctx, marked, client.MergeFrom(source))
}
