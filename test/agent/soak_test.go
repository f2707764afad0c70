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
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

var (
	soakSeed   = flag.Uint64("soak-seed", 1, "chooses the soak's faults, their order and their victims")
	soakRounds = flag.Int("soak-rounds", len(mishaps), "how many changes the soak disturbs")
)

const (
	soakPods   = 4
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
		s.await("all pods are observed", time.Second, func() error { return want(s.observing(), soakPods) })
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
		s.audit.noteClock()
		s.advance(-time.Duration(1+s.random.IntN(8)) * time.Minute)
		meanwhile()
	}},
}

// soak is a world in which everything goes wrong.
type soak struct {
	*world

	random  *rand.Rand
	weather *weather
	audit   *audit
	kills   int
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
		// One agent lives through the second half, so that a leak adds up.
		if half := *soakRounds / 2; round < half {
			s.weather.killAtWrite(1 + s.random.IntN(8))
		} else if round == half {
			s.weather.killAtWrite(0)
			s.revive()
			s.converge()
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
	resizes, reverts := s.audit.totals()
	if resizes < *soakRounds || reverts == 0 || s.kills == 0 {
		t.Error("too little happened to show anything")
	}
	t.Logf("%d resizes, %d reverts, %d kills, %d failed requests; from %s to %s", resizes, reverts, s.kills, s.weather.failures(), early, late)
}

func newSoak(t *testing.T) *soak {
	t.Helper()
	t.Logf("to draw the same faults: make soak SEED=%d ROUNDS=%d", *soakSeed, *soakRounds)
	// Served from etcd, the audit's watch misses nothing across a restart.
	flags := []string{"--watch-cache-sizes=pods#0", "--etcd-compaction-interval=0"}
	w := newWorldIn(t, sandbox.New(t, sandbox.Options{Pods: true, Prometheus: true, APIServerFlags: flags}))
	s := &soak{world: w, random: rand.New(rand.NewPCG(*soakSeed, 0)), weather: newWeather(*soakSeed), audit: startAudit(w)}
	w.identity.Config = rest.CopyConfig(w.identity.Config)
	w.identity.Config.Wrap(s.weather.wrap)

	d := web(soakPods)
	used := d.Containers[0]
	used.Usage.To = time.Now().Add(time.Duration(24+2**soakRounds) * time.Hour)
	d.Containers = []sandbox.Container{{CPU: "800m", Memory: "2000Mi"}}
	w.AddUsage(w.Deploy(d)[:1], used)
	s.aim(homeOverhead)
	w.start("--requeue-jitter=0")
	return s
}

// aim sets the target to the usage, 200m and 500Mi, plus some percent.
func (s *soak) aim(overhead int) {
	tuning := fmt.Sprintf(`{overhead: "%d", maxChangePercent: %d, allowDecrease: true}`, overhead, soakStep)
	s.policy("web", "cpu: "+tuning, "memory: "+tuning,
		fmt.Sprintf("updateStrategy: {type: Auto, cooldown: 1m, safetyObservationPeriod: %s, maxConcurrentResizes: 2}", soakPeriod))
}

// round has a change begin, and disturbs it while it is observed.
func (s *soak) round(number int, m mishap) {
	before, last := s.audit.newestChange()
	// Each round edits the policy, which lifts the rejection of a size.
	overhead := number % 10
	if cpu := last.CPURequest; cpu < 400 || cpu < 1200 && s.random.IntN(2) == 0 {
		overhead = 1000 - overhead
	}
	s.weather.setStormy(true)
	s.aim(overhead)

	var tried *corev1.Pod
	s.await("a new change is observed", 40*time.Second, func() error {
		for _, pod := range s.Pods("web") {
			t := workload.NewPod(pod).Trial
			if t != nil && t.Change > before && t.Cause == v1alpha1.CauseRecommendation && t.Phase == workload.PhaseObserving {
				tried = pod
				return nil
			}
		}
		return fmt.Errorf("no pod has a change after %d", before)
	})
	// Reverts in a row double the cooldown, so some changes are left to pass.
	harmed := number%3 != 2 || m.hidesHarm
	s.t.Logf("round %d: %s; harm: %t", number, m.name, harmed)
	victim := s.random.IntN(soakPods - 1)
	m.around(s, func() {
		if harmed {
			s.harm(tried)
		}
		if others := slices.DeleteFunc(s.Pods("web"), func(pod *corev1.Pod) bool { return pod.UID == tried.UID }); len(others) > 0 {
			s.must(s.Sandbox.Client.Delete(s.t.Context(), others[victim%len(others)]))
		}
	})
}

// harm does to a pod what its change must answer for.
func (s *soak) harm(pod *corev1.Pod) {
	if t := workload.NewPod(pod).Trial; t.To["app"].MemoryRequest < t.From["app"].MemoryRequest {
		s.Control(pod).Kill("app", kubelet.OOMKilled)
		return
	}
	s.Control(pod).Kill("app", kubelet.Crashed)
	s.Control(pod).Kill("app", kubelet.Crashed)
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
		err := check()
		if err == nil {
			return nil
		}
		if !s.audit.awaitsKubelet() {
			s.advance(pace)
		}
		var record v1alpha1.AttuneWorkload
		_ = s.Sandbox.Client.Get(s.t.Context(), s.Key(webRecord), &record) // only for the message
		return fmt.Errorf("%w; the record has the pods %+v and the verdicts %+v", err, record.Status.Pods, record.Status.Verdicts)
	})
}

func (s *soak) revive() {
	if s.weather.hasKilled() {
		s.stop()
		s.weather.revive()
		s.kills++
		s.start("--requeue-jitter=0")
	}
}

// converge ends the faults, and waits until the pods, the record and the policy
// agree on the target and nothing is owed.
func (s *soak) converge() {
	s.t.Helper()
	s.weather.setStormy(false)
	s.aim(homeOverhead)
	s.await("everything has settled", 2*time.Minute, func() error {
		var record v1alpha1.AttuneWorkload
		var policy v1alpha1.AttunePolicy
		s.Get(webRecord, &record)
		s.Get("web", &policy)
		r := &record.Status
		if r.PolicyGeneration != policy.Generation || r.Activity != v1alpha1.ActivitySettled || !recommends(r) {
			return fmt.Errorf("the activity is %s at generation %d of %d", r.Activity, r.PolicyGeneration, policy.Generation)
		}
		next, conditions := r.Containers[0].Next, policy.Status.Conditions
		if next.CPURequest < 720 || next.CPURequest > 890 {
			return fmt.Errorf("the next size is %v, which is not within a tenth of 800m", next)
		}
		if !meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionReady) || !meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionSynced) ||
			meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionResizing) {
			return fmt.Errorf("the conditions are %+v", conditions)
		}
		return errors.Join(
			s.checkSize("web", next.CPURequest.String(), next.MemoryRequest.String()),
			want(r.Pods, v1alpha1.PodCounts{Total: soakPods}), want(s.tracked(), 0), s.audit.debts())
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
