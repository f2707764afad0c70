// Package ledger is the agent's loop that keeps the ledger. It holds only the present
// rates, and reads a namespace's pages when it has something to write.
package ledger

import (
	"context"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/ledger"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/agent/internal/cache"
	"attune.io/attune/pkg/agent/internal/telemetry"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Options holds what the loop works with.
type Options struct {
	Live     client.Reader
	Writer   client.Writer
	Cache    *cache.Cache
	Gatherer *gather.Gatherer
	Clock    clock.WithTicker
	// Sweeps is set for the one shard that looks after the archives of deleted namespaces.
	Sweeps bool
	Failed func(telemetry.ErrorType)
}

// Keeper is the loop. Only the leader runs it.
type Keeper struct {
	Options

	// startedAt and surveyAt belong to the goroutine of Start.
	startedAt, surveyAt time.Time

	mu         sync.Mutex
	namespaces map[string]*namespace
}

// namespace is what is known of the namespaces of one name.
type namespace struct {
	// journals has one for each UID, until a deleted namespace's is stored.
	journals map[types.UID]*journal
	// meters holds one for each record. A record has one pass at a time, which alone uses it.
	meters map[string]*ledger.Meter
	// retired is what the dropped journals had counted.
	retired ledger.Amounts
	resized bool
	// failure says why the last attempt to store failed.
	failure string

	// The rest belongs to the goroutine of Start.

	// notBefore spaces the writes. visitAt, if set, is when the pages are read with no change to store.
	notBefore, visitAt time.Time
	backoff            time.Duration
	// unseen holds the time before this agent's start, for each book.
	unseen  map[types.UID]v1alpha1.Period
	settled bool
	doubt   *doubt
}

type journal struct {
	ledger.Journal

	labels map[string]string
}

// New returns a Keeper.
func New(options Options) *Keeper {
	return &Keeper{Options: options, namespaces: map[string]*namespace{}}
}

// named needs the lock.
func (k *Keeper) named(name string) *namespace {
	if k.namespaces[name] == nil {
		k.namespaces[name] = &namespace{journals: map[types.UID]*journal{}, meters: map[string]*ledger.Meter{}}
	}
	return k.namespaces[name]
}

// Observe takes a workload's rate from a pass. While a fact is unknown, the last rate stands.
// A main record counts the pods of all its pools.
func (k *Keeper) Observe(ctx context.Context, s *snapshot.Snapshot, original v1alpha1.Sizes) {
	if !s.Workload.Known() || !s.Pods.Known() || !s.Namespace.Known() || s.Record.OfPool() {
		return
	}
	record := s.Record
	w := ledger.Workload{Record: record.Name, Kind: record.Spec.Kind, Name: record.Spec.Name, Policy: record.Spec.Policy}
	var rate ledger.Rates
	if present := s.Workload.Value; present != nil {
		var err error
		prices := sync.OnceValue(func() (prices settings.Prices) {
			prices, err = k.prices(ctx, s)
			return prices
		})
		if w.Labels, rate = present.Labels, k.meter(record).Read(present, s.Pods.Value, original, prices); err != nil {
			return
		}
		if w.Labels == nil {
			w.Labels = map[string]string{}
		}
	}
	k.note(s.Namespace.Value, w, rate)
}

// prices needs no policy, since only the defaults set them.
func (k *Keeper) prices(ctx context.Context, s *snapshot.Snapshot) (settings.Prices, error) {
	if resolved := s.Settings.Value; resolved != nil {
		return resolved.Prices, nil
	}
	inputs, err := k.Gatherer.Inputs(ctx, &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Namespace: s.Record.Namespace}})
	return settings.Salvage(inputs).Prices, err
}

func (k *Keeper) meter(record *v1alpha1.AttuneWorkload) *ledger.Meter {
	k.mu.Lock()
	defer k.mu.Unlock()
	meters := k.named(record.Namespace).meters
	if meters[record.Name] == nil {
		meters[record.Name] = &ledger.Meter{}
	}
	return meters[record.Name]
}

// note reads the clock under the lock, so that no change is older than a write that missed it.
func (k *Keeper) note(in *corev1.Namespace, w ledger.Workload, rate ledger.Rates) {
	k.mu.Lock()
	defer k.mu.Unlock()
	n, now := k.named(in.Name), k.Clock.Now()
	if n.journals[in.UID] == nil {
		n.journals[in.UID] = &journal{}
	}
	for uid, j := range n.journals {
		if uid != in.UID {
			j.End(w.Record, now)
			continue
		}
		j.Note(w, rate, now)
		j.labels, n.resized = in.Labels, n.resized || j.Resized()
	}
}

// End says that a record is gone.
func (k *Keeper) End(record client.ObjectKey) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if n := k.namespaces[record.Namespace]; n != nil {
		delete(n.meters, record.Name)
		for _, j := range n.journals {
			j.End(record.Name, k.Clock.Now())
		}
	}
}
