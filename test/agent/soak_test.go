package agent_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/test/sandbox"
)

var (
	soakSeed   = flag.Uint64("soak-seed", 1, "chooses the soak's faults, their order and their victims")
	soakRounds = flag.Int("soak-rounds", len(mishaps), "how many changes the soak disturbs")
)

const (
	soakPeriod = 5 * time.Minute
	// soakStep is the policy's cap on one step, in percent.
	soakStep = 30
	// homeOverhead turns the usage into the template's size.
	homeOverhead = 300
)

// mishap is a fault that surrounds whatever else happens to a change.
type mishap struct {
	name string
	// hidesHarm is set if it shows little unless a pod is harmed.
	hidesHarm bool
	around    func(s *soak, meanwhile func())
}

var mishaps = []mishap{
	{"the API server restarts", false, func(s *soak, meanwhile func()) {
		meanwhile()
		s.Sandbox.StopAPIServer()
		s.must(s.Sandbox.ResumeAPIServer(s.t.Context()))
	}},
	{"Prometheus restarts", false, func(s *soak, meanwhile func()) {
		s.must(s.Sandbox.Prometheus.Stop())
		meanwhile()
		s.advance(soakPeriod)
		s.must(s.Sandbox.Prometheus.Resume(s.t.Context()))
	}},
	{"watches are dropped", true, func(s *soak, meanwhile func()) {
		release := s.weather.stallWatches()
		meanwhile()
		s.weather.dropWatches()
		release()
	}},
	{"watches stall past the end of observation", true, func(s *soak, meanwhile func()) {
		s.await("all pods are observed", time.Second, func() error {
			return s.focus.explain(want(len(s.focus.observed()), int(s.focus.pods)))
		})
		defer s.weather.stallWatches()()
		meanwhile()
		s.advance(soakPeriod + time.Minute)
		// Time to act on what it last saw. If it is too slow to, less is tested.
		time.Sleep(time.Second)
	}},
	{"the clock jumps ahead", false, func(s *soak, meanwhile func()) {
		meanwhile()
		s.advance(time.Duration(1+s.random.IntN(8)) * time.Minute)
	}},
	{"the clock jumps back", false, func(s *soak, meanwhile func()) {
		for _, u := range s.subjects {
			u.audit.noteClock()
		}
		s.advance(-time.Duration(1+s.random.IntN(8)) * time.Minute)
		meanwhile()
	}},
}

// soak is a world in which everything goes wrong.
type soak struct {
	*world

	// webhooks are the flags with which a replica serves them.
	webhooks []string
	random   *rand.Rand
	weather  *weather
	subjects []*subject
	// focus is the subject for whose change the round has waited.
	focus          *subject
	replicas       [2]*replica
	started, kills int
}

// It is not parallel, since it counts the process's goroutines and heap.
func TestNoResizeGoesUnobservedAndNoRevertIsLostUnderFaults(t *testing.T) {
	s := newSoak(t)
	var deck []mishap
	var early footprint
	for round := range *soakRounds {
		if len(deck) == 0 {
			deck = slices.Clone(mishaps)
			s.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		// No agent is killed in the second half, so that a leak adds up.
		if half := *soakRounds / 2; round < half {
			s.weather.killAtWrite(1 + s.random.IntN(8))
		} else if round == half {
			s.weather.killAtWrite(0)
			s.revive()
			s.converge()
			s.awaitStandby()
			early = measureFootprint()
		}
		s.round(round, deck[0])
		deck = deck[1:]
	}
	s.converge()

	var late footprint
	sandbox.EventuallyWithin(t, 30*time.Second, "goroutines and heap are as they were", func() error {
		late = measureFootprint()
		return late.flatSince(early)
	})
	s.checkSuccession()
	born := 0
	for _, u := range s.subjects {
		resizes, reverts := u.audit.totals()
		born += u.audit.sizedAtCreation()
		if t.Logf("%s: %d resizes, %d reverts", u.record(), resizes, reverts); resizes < *soakRounds/len(s.subjects) || reverts == 0 {
			t.Error("that is too little to show anything")
		}
	}
	if t.Logf("%d pods were sized at their creation", born); born == 0 {
		t.Error("the webhook took no part")
	}
	if t.Logf("%d kills, %d failed requests; from %s to %s", s.kills, s.weather.failures(), early, late); s.kills == 0 {
		t.Error("no leader was killed")
	}
}

func newSoak(t *testing.T) *soak {
	t.Helper()
	t.Logf("to draw the same faults: make soak SEED=%d ROUNDS=%d", *soakSeed, *soakRounds)
	// Served from etcd, the audit's watch misses nothing across a restart.
	flags := []string{"--watch-cache-sizes=pods#0", "--etcd-compaction-interval=0"}
	w := newWorldIn(t, sandbox.New(t, sandbox.Options{Pods: true, Prometheus: true, APIServerFlags: flags}))
	s := &soak{world: w, random: rand.New(rand.NewPCG(*soakSeed, 0)), weather: newWeather(*soakSeed), subjects: deploySubjects(w)}
	// The heap is the agents' and the test's together.
	w.api.kept = 30
	// The rounds edit policies while the replica that serves is dead, too.
	s.webhooks = installWebhooks(w, "webhooks.failurePolicy=Ignore").flags
	for i := range s.replicas {
		s.replicas[i] = s.startReplica()
		w.stop = func() {
			for _, r := range s.replicas[:i+1] {
				r.stop()
			}
		}
	}
	return s
}

// round gives every subject a new target, waits for a change of one of them, and
// disturbs them all. The others are met wherever they have got to.
func (s *soak) round(number int, m mishap) {
	s.focus = s.subjects[number%len(s.subjects)]
	before, _ := s.focus.audit.newestChange()
	s.weather.setStormy(true)
	for _, u := range s.subjects {
		// Each round edits the policy, which lifts the rejection of a size.
		overhead, up := number%10, s.random.IntN(2) == 0
		if _, last := u.audit.newestChange(); last.CPURequest < 400 || last.CPURequest < 1200 && up {
			overhead = 1000 - overhead
		}
		u.aim(overhead)
	}

	tried := map[*subject]*corev1.Pod{}
	s.await("a new change is observed", 40*time.Second, func() error {
		if tried[s.focus] = s.focus.triedAfter(before); tried[s.focus] == nil {
			return s.focus.explain(fmt.Errorf("no pod has a change after %d", before))
		}
		return nil
	})
	// Reverts in a row double the cooldown, so some changes are left to pass. The
	// period differs from that of the focus, so that each subject is harmed in its turn.
	harmed := number%5 != 4 || m.hidesHarm
	s.t.Logf("round %d: %s during a change of %s; harm: %t", number, m.name, s.focus.name, harmed)
	m.around(s, func() {
		for _, u := range s.subjects {
			if u != s.focus {
				tried[u] = u.triedAfter(0)
			}
			if harmed && tried[u] != nil {
				u.harm(tried[u])
			}
			u.deleteOne(s.random.IntN(int(u.pods)), tried[u])
		}
	})
}

// await is Eventually, with the clock moving on at each look and a killed agent
// replaced. The clock waits for the kubelet, which would otherwise seem stuck.
func (s *soak) await(what string, pace time.Duration, check func() error) {
	s.t.Helper()
	sandbox.EventuallyWithin(s.t, 3*time.Minute, what, func() error {
		if s.t.Failed() {
			s.t.FailNow()
		}
		s.revive()
		s.subjects[0].resumeDecreases()
		err := check()
		if err != nil && !slices.ContainsFunc(s.subjects, func(u *subject) bool { return u.audit.awaitsKubelet() }) {
			s.advance(pace)
		}
		return err
	})
}

// converge ends the faults, and waits until every subject has settled.
func (s *soak) converge() {
	s.t.Helper()
	s.weather.setStormy(false)
	for _, u := range s.subjects {
		u.aim(homeOverhead)
	}
	s.await("everything has settled", 2*time.Minute, func() (err error) {
		for _, u := range s.subjects {
			err = errors.Join(err, u.explain(u.checkSettled()))
		}
		return err
	})
}

// footprint is what the process holds. The servers are other processes.
type footprint struct {
	goroutines int
	heap       uint64
}

func measureFootprint() footprint {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return footprint{runtime.NumGoroutine(), stats.HeapAlloc}
}

func (f footprint) String() string {
	return fmt.Sprintf("%d goroutines and %.1f MiB", f.goroutines, float64(f.heap)/(1<<20))
}

// flatSince leaves room for idle connections, and for the history to fill. The
// room does not grow with the rounds.
func (f footprint) flatSince(early footprint) error {
	if f.goroutines > early.goroutines+12 || f.heap > early.heap+3<<20 {
		return fmt.Errorf("%s have become %s", early, f)
	}
	return nil
}
