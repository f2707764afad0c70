package brake_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testclock "k8s.io/utils/clock/testing"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/pkg/agent/internal/brake"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	take  = v1alpha1.PlaceTaken
	offer = v1alpha1.PlaceOffered
)

// fleet stands for the records and the apply loop. Its names are namespace/name.
type fleet struct {
	*brake.Brake

	clock   *testclock.FakeClock
	records map[string]*v1alpha1.AttuneWorkload
	// needs is the place that each record's plan would need.
	needs map[string]v1alpha1.Place
	woken []string
	// others are told of each record, as other shards are.
	others []*fleet
}

func newFleet(options brake.Options) *fleet {
	f := &fleet{
		clock:   testclock.NewFakeClock(time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)),
		records: map[string]*v1alpha1.AttuneWorkload{}, needs: map[string]v1alpha1.Place{},
	}
	options.Clock, options.Wake = f.clock, func(key brake.Key, _ bool) { f.woken = append(f.woken, key.String()) }
	f.Brake = brake.New(options)
	return f
}

func (f *fleet) restart() {
	f.Brake, f.woken = brake.New(f.Options), nil
	for name, record := range f.records {
		f.Observe(nil, record)
		f.woken = append(f.woken, name)
	}
	slices.Sort(f.woken)
}

func (f *fleet) edit(name string, edit func(*v1alpha1.Brake)) {
	record := f.records[name].DeepCopy()
	if record == nil {
		record = &v1alpha1.AttuneWorkload{}
		record.Namespace, record.Name, _ = strings.Cut(name, "/")
	}
	edit(&record.Status.State.Brake)
	f.records[name] = record
	f.Observe(nil, record)
	for _, other := range f.others {
		other.ObserveOtherShard(name, record)
	}
}

func (f *fleet) remove(name string) {
	f.Observe(f.records[name], nil)
	delete(f.records, name)
	delete(f.needs, name)
}

func (f *fleet) plan(name string) plan.Plan {
	s := &snapshot.Snapshot{Now: f.clock.Now(), Record: f.records[name], Measured: &snapshot.Measured{}}
	return f.Decide(s, func(s *snapshot.Snapshot) (p plan.Plan) {
		b := &p.Status.State.Brake
		*b = s.Record.Status.State.Brake
		if b.Stop, b.Waiting, b.Place = s.Brake.Stop, s.Brake.Waiting, ""; !b.Waiting {
			b.Place = f.needs[name]
		}
		return p
	})
}

func (f *fleet) store(name string, p plan.Plan) {
	if next := p.Status.State.Brake; fmt.Sprint(next) != fmt.Sprint(f.records[name].Status.State.Brake) {
		f.edit(name, func(b *v1alpha1.Brake) { *b = next })
		f.woken = append(f.woken, name)
	}
}

// run makes a pass over some records, and then only over those that are woken.
func (f *fleet) run(names ...string) {
	for f.woken = append(f.woken, names...); len(f.woken) > 0; f.woken = f.woken[1:] {
		if name := f.woken[0]; f.records[name] != nil {
			f.store(name, f.plan(name))
		}
	}
}

func (f *fleet) need(name string, place v1alpha1.Place) {
	f.needs[name] = place
	f.edit(name, func(*v1alpha1.Brake) {})
	f.run(name)
}

func (f *fleet) where(match func(v1alpha1.Brake) bool) (names []string) {
	for name, record := range f.records {
		if match(record.Status.State.Brake) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func placed(b v1alpha1.Brake) bool { return b.Place != "" }

func (f *fleet) wantPlaced(t *testing.T, want ...string) {
	t.Helper()
	if got := f.where(placed); !slices.Equal(got, want) {
		t.Fatalf("%v have places, want %v", got, want)
	}
}

func TestTheNumberOfPlaces(t *testing.T) {
	for _, c := range []struct{ max, shard, shards, workloads, want int }{
		{0, 0, 1, 30, 10}, {0, 0, 1, 109, 10}, {0, 0, 1, 250, 25}, {3, 0, 1, 250, 3}, {40, 0, 1, 30, 30},
		{10, 0, 3, 30, 4}, {10, 1, 3, 30, 3}, {10, 2, 3, 30, 3}, {2, 2, 3, 30, 1}, {0, 1, 2, 30, 5}, {0, 1, 2, 200, 20},
	} {
		f := newFleet(brake.Options{Max: c.max, Shard: agentinfo.Shard{Index: c.shard, Count: c.shards}})
		for i := range c.workloads {
			f.need(fmt.Sprint("shop/", i), take)
		}
		if got := len(f.where(placed)); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestPlacesGoInOrderOfArrival(t *testing.T) {
	f := newFleet(brake.Options{Max: 1})
	for _, name := range []string{"shop/d", "shop/c", "shop/b", "shop/a"} {
		f.need(name, take)
	}
	f.wantPlaced(t, "shop/d")
	f.need("shop/d", "")
	f.need("shop/d", take)
	f.wantPlaced(t, "shop/c")
	f.need("shop/b", "")
	f.remove("shop/c")
	f.run()
	f.wantPlaced(t, "shop/a")
	f.restart()
	f.run()
	f.wantPlaced(t, "shop/a")
}

func TestAnOfferGivesWayAtOnceToRunningPodsAndAfterAnHourToAnotherOffer(t *testing.T) {
	f := newFleet(brake.Options{Max: 1})
	f.need("shop/suspended", offer)
	f.need("shop/nightly", offer)
	f.wantPlaced(t, "shop/suspended")
	f.clock.SetTime(f.plan("shop/suspended").Wake)
	f.run("shop/suspended")
	f.wantPlaced(t, "shop/nightly")
	f.need("shop/web", take)
	f.wantPlaced(t, "shop/web")
	f.need("shop/web", "")
	f.wantPlaced(t, "shop/suspended")
}

func TestAPlaceThatCannotBeStoredPassesOn(t *testing.T) {
	f := newFleet(brake.Options{Max: 1})
	f.need("shop/huge", "")
	f.needs["shop/huge"] = take
	f.plan("shop/huge")
	f.woken = nil
	f.NotStored(brake.Key{Namespace: "shop", Name: "huge"})
	f.need("shop/web", take)
	f.wantPlaced(t)
	f.clock.Step(2 * time.Minute)
	f.NotStored(brake.Key{Namespace: "shop", Name: "huge"})
	f.run()
	f.wantPlaced(t, "shop/web")
}

// Passes overlap here as those of parallel workers do: a plan is stored some steps after it was made.
func TestNoOrderOfPassesExceedsTheLimitOrLeavesAPlaceFree(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		limit := 1 + random.IntN(4)
		f, unstored := newFleet(brake.Options{Max: limit}), map[string]plan.Plan{}
		for range 300 {
			name := fmt.Sprint("shop/", random.IntN(10))
			p, inPass := unstored[name]
			switch roll := random.IntN(40); {
			case f.records[name] == nil:
				f.edit(name, func(*v1alpha1.Brake) {})
				f.woken = append(f.woken, name)
			case roll == 0:
				clear(unstored)
				f.restart()
			case roll == 1:
				f.clock.Step(40 * time.Minute)
			case inPass:
				f.store(name, p)
				delete(unstored, name)
			case roll == 2:
				f.remove(name)
			case roll < 15:
				f.needs[name] = []v1alpha1.Place{"", take, offer}[random.IntN(3)]
				fallthrough
			default:
				unstored[name] = f.plan(name)
			}
			if got := f.where(placed); len(got) > limit {
				t.Fatalf("seed %d: %v have places, of %d", seed, got, limit)
			}
		}
		for name, p := range unstored {
			f.store(name, p)
		}
		f.run()
		want := map[v1alpha1.Place]int{}
		for _, place := range f.needs {
			want[place]++
		}
		taken := f.where(func(b v1alpha1.Brake) bool { return b.Place == take })
		if got := f.where(placed); len(got) != min(limit, want[take]+want[offer]) || len(taken) != min(limit, want[take]) {
			t.Fatalf("seed %d: of %d places, %v have one and %v took it; they need %v", seed, limit, got, taken, f.needs)
		}
	}
}

func BenchmarkAPassThatWaitsForAPlace(b *testing.B) {
	for _, workloads := range []int{100, 100_000} {
		f, last := newFleet(brake.Options{}), fmt.Sprint("shop/", workloads-1)
		for i := range workloads {
			f.need(fmt.Sprint("shop/", i), take)
		}
		b.Run(fmt.Sprint(workloads), func(b *testing.B) {
			for b.Loop() {
				f.plan(last)
			}
		})
	}
}

func (f *fleet) now() *metav1.Time { return new(metav1.NewTime(f.clock.Now())) }

func TestPoolsTakePlacesAndAddNone(t *testing.T) {
	f := newFleet(brake.Options{})
	for n := range 200 {
		record := &v1alpha1.AttuneWorkload{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: fmt.Sprint("logs-", n)}}
		record.Spec.Partition.Pool = record.Name
		f.records["shop/"+record.Name] = record
		f.need("shop/"+record.Name, take)
	}
	if got := len(f.where(placed)); got != 10 {
		t.Errorf("%d pools have a place, want 10", got)
	}
}
