package cache

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// ErrNotSynced is the error for a kind whose first list has not arrived.
var ErrNotSynced = errors.New("not read from the API server yet")

const pageSize = 500

// listWatcher is where a store's objects come from.
type listWatcher struct {
	api             client.WithWatch
	gvk             schema.GroupVersionKind
	namespace       string
	retry           time.Duration
	storesNamespace func(namespace string) bool
	// changed is called when the kind becomes readable or unreadable.
	changed func()
}

// run lists and watches, again and again, until the context ends.
func (s *store) run(ctx context.Context) {
	logger := log.FromContext(ctx).WithName("cache").WithValues("kind", s.gvk.Kind, "namespace", s.namespace)
	s.logger = logger
	source := &toolscache.ListWatch{ListWithContextFunc: s.list, WatchFuncWithContext: s.watch}
	reflector := toolscache.NewReflectorWithOptions(source, s.kind.Object, s, toolscache.ReflectorOptions{
		Name:    s.gvk.Kind,
		Backoff: &wait.Backoff{Duration: s.retry / 16, Factor: 2, Jitter: 0.2, Steps: 5, Cap: s.retry},
	})
	// Unless it is set, a kind that once fitted on one page is listed whole from then on.
	reflector.WatchListPageSize = pageSize
	for ctx.Err() == nil {
		s.listed, s.watching = false, false
		pause := s.retry
		switch err := reflector.ListAndWatchWithContext(ctx); {
		case ctx.Err() != nil:
		case err == nil:
			pause /= 10
		case apierrors.IsNotFound(err):
			s.setErr(&meta.NoKindMatchError{GroupKind: s.gvk.GroupKind(), SearchedVersions: []string{s.gvk.Version}})
			s.replace(nil)
		case apierrors.IsForbidden(err):
			s.setErr(apierrors.NewForbidden(schema.GroupResource{Group: s.gvk.Group, Resource: s.kind.Resource},
				"", errors.New("the agent may not list and watch them")))
		default:
			// As in any informer, the last known objects are served during an outage.
			logger.Info("Cannot list or watch; will retry", "error", err.Error())
			pause /= 4
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait.Jitter(pause, 0.2)):
		}
	}
}

// list returns a page, stripped, so that a large cluster is never in memory whole.
func (s *store) list(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	list, err := s.emptyList()
	if err != nil {
		return nil, err
	}
	// Always the newest version. With "0" the API server ignores the limit, and any other
	// it takes as exact, so a list after an expired watch would be as old as that watch.
	options.ResourceVersion = ""
	s.beginRead(options)
	if err := s.api.List(ctx, list, &client.ListOptions{
		Namespace: s.namespace, Limit: options.Limit, Continue: options.Continue, Raw: &options,
	}); err != nil {
		return nil, err
	}
	page := &internalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: list.GetResourceVersion(), Continue: list.GetContinue()}}
	return page, meta.EachListItemWithAlloc(list, func(item runtime.Object) error {
		page.Items = append(page.Items, s.prepare(object(item)))
		return nil
	})
}

func (s *store) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	list, err := s.emptyList()
	if err != nil {
		return nil, err
	}
	s.beginRead(options)
	w, err := s.api.Watch(ctx, list, &client.ListOptions{Namespace: s.namespace, Raw: &options})
	if err == nil {
		s.watching = true
		s.readableOnceWatched()
	}
	return w, err
}

// readableOnceWatched needs both list and watch to succeed, or a role with list alone would flap.
func (s *store) readableOnceWatched() {
	if s.listed && s.watching {
		s.setErr(nil)
	}
}

func (s *store) emptyList() (client.ObjectList, error) {
	gvk := s.gvk.GroupVersion().WithKind(s.gvk.Kind + "List")
	if _, isUnstructured := s.kind.Object.(*unstructured.Unstructured); isUnstructured {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(gvk)
		return list, nil
	}
	obj, err := s.api.Scheme().New(gvk)
	if list, ok := obj.(client.ObjectList); ok {
		return list, nil
	}
	return nil, fmt.Errorf("no list type for %s: %w", s.gvk.Kind, err)
}

// err says why the kind cannot be read, or is nil.
func (s *store) err() error { return *s.readErr.Load() }

func (s *store) setErr(err error) {
	old := *s.readErr.Swap(&err)
	if fmt.Sprint(old) == fmt.Sprint(err) {
		return
	}
	switch {
	case meta.IsNoMatchError(err):
		s.logger.Info("The kind is not installed; will use it once it is")
	case err != nil:
		s.logger.Error(err, "The kind cannot be read; grant list and watch on it")
	case !errors.Is(old, ErrNotSynced):
		s.logger.Info("The kind can be read now")
	}
	s.changed()
}
