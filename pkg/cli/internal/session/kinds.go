package session

import (
	"context"
	"errors"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Scheme returns the kinds that the plugin reads as typed objects.
var Scheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, v1alpha1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
})

// clusterScoped lists the kinds without a namespace that the plugin may touch.
var clusterScoped = sets.New(
	"AttuneClusterPolicy", "AttuneDefaults", "Namespace", "Node", "CustomResourceDefinition", "APIService", "PriorityClass",
	"ClusterRole", "ClusterRoleBinding", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
	"SubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview", "SelfSubjectReview",
)

// guessingMapper derives a resource from its kind. Discovery would cost every
// run a download of all the cluster's APIs.
type guessingMapper struct{ meta.MultiRESTMapper }

func (guessingMapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	if len(versions) == 0 {
		return nil, &meta.NoKindMatchError{GroupKind: kind}
	}
	mapping := &meta.RESTMapping{GroupVersionKind: kind.WithVersion(versions[0]), Scope: meta.RESTScopeNamespace}
	mapping.Resource, _ = meta.UnsafeGuessKindToResource(mapping.GroupVersionKind)
	if strings.HasSuffix(kind.Kind, "Defaults") {
		mapping.Resource.Resource = strings.ToLower(kind.Kind)
	}
	if clusterScoped.Has(kind.Kind) {
		mapping.Scope = meta.RESTScopeRoot
	}
	return mapping, nil
}

// kindAware reports a kind that is not installed as a client with discovery
// does, so that it is not taken for a missing object.
type kindAware struct{ client.Client }

func (c kindAware) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	return c.translate(c.Client.Get(ctx, key, object, options...), object)
}

func (c kindAware) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	return c.translate(c.Client.List(ctx, list, options...), list)
}

func (c kindAware) Create(ctx context.Context, object client.Object, options ...client.CreateOption) error {
	return c.translate(c.Client.Create(ctx, object, options...), object)
}

func (c kindAware) translate(err error, object runtime.Object) error {
	var status *apierrors.StatusError
	if !apierrors.IsNotFound(err) || !errors.As(err, &status) {
		return err
	}
	if details := status.ErrStatus.Details; details != nil && details.Name != "" && !apierrors.IsUnexpectedServerError(err) {
		return err
	}
	kind, _ := c.GroupVersionKindFor(object)
	kind.Kind = strings.TrimSuffix(kind.Kind, "List")
	return &meta.NoKindMatchError{GroupKind: kind.GroupKind(), SearchedVersions: []string{kind.Version}}
}
