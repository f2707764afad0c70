package cache_test

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/test/sandbox"
)

// held makes requests wait while its lock is taken.
type held struct {
	http.RoundTripper

	lock *sync.RWMutex
}

func (h held) RoundTrip(request *http.Request) (*http.Response, error) {
	h.lock.RLock()
	next := h.RoundTripper
	h.lock.RUnlock()
	return next.RoundTrip(request)
}

func TestAKindOfSeveralPagesCatchesUpAfterTheAPIServerRestarts(t *testing.T) {
	s := sandbox.New(t, sandbox.Options{NoCRDs: true})
	ns := s.Namespace(t)
	create := func(name string) error {
		return s.Client.Create(t.Context(), &corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: name}})
	}
	var creating errgroup.Group
	creating.SetLimit(16)
	for i := range 501 {
		creating.Go(func() error { return create(fmt.Sprint("range-", i)) })
	}
	var network sync.RWMutex
	config := rest.CopyConfig(s.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return held{next, &network} })
	c, err := cache.New(config, cache.Options{
		Scheme: s.Client.Scheme(), Retry: time.Second, Kinds: []cache.Kind{{Object: &corev1.LimitRange{}, Resource: "limitranges"}},
	})
	if err := errors.Join(err, creating.Wait()); err != nil {
		t.Fatal(err)
	}
	go func() { _ = c.Start(t.Context()) }()
	holds := func(name string) func() error {
		return func() error { return c.Get(t.Context(), ns.Key(name), &corev1.LimitRange{}) }
	}
	ns.Eventually("the first list has arrived", holds("range-500"))

	// The new API server has no events from before its start, so a watch that is behind cannot go on.
	ns.Create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "unwatched"}})
	network.Lock()
	s.StopAPIServer()
	err = s.ResumeAPIServer(t.Context())
	ns.Eventually("an object is made meanwhile", func() error { return errors.Join(err, create("late")) })
	network.Unlock()
	ns.Eventually("the cache has it", holds("late"))
}
