package measure

import (
	"errors"
	"testing"
	"time"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/strain"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

const watchStep = 5 * time.Minute

var (
	watchedSize = v1alpha1.Size{CPURequest: 20, MemoryRequest: 100 << 20}
	healthy     = prom.Usage{CPU: prom.Flat(0.4), Waiting: prom.Flat(0.05), OOMEvents: prom.Flat(0)}
)

func (r *rig) watchRequest(name string) WatchRequest {
	subject := r.subject(name)
	return WatchRequest{
		Watched: usage.Watched{Workload: subject.Request().Workload, Sizes: map[string]v1alpha1.Sizes{podOf(name): {"app": watchedSize}}},
		Source:  settings.Watch{Settings: subject.Settings},
	}
}

// awaitWatch returns once the read that is due has ended, with the wait for the next.
func (r *rig) awaitWatch(name string) (wait time.Duration) {
	r.Helper()
	r.eventually("the next read of the watch to be planned", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		wait = r.watches[r.key(name)].readAt.Sub(r.clock.Now())
		return wait > 0
	})
	return wait
}

func (r *rig) harm(name string) v1alpha1.Harm {
	r.Helper()
	readings, err := r.Strain(r.key(name))
	if err != nil {
		r.Fatal(err)
	}
	harm, _, _ := strain.Judge(readings[podOf(name)]["app"], strain.Conditions{Size: watchedSize, Original: v1alpha1.Size{CPURequest: 900}, NodeCPU: 16_000}, size.CPU)
	return harm
}

func TestStarvationWakesTheRecordWithinTwoStepsAndAMinuteOfItsOnset(t *testing.T) {
	for _, after := range []time.Duration{10 * time.Second, 2 * time.Minute, 4 * time.Minute} {
		t.Run(after.String(), func(t *testing.T) {
			r := newRig(t)
			onset, starving := start.Add(after), healthy
			starving.CPU, starving.Waiting, starving.Interval = prom.Switch(0.4, onset, 0.07), prom.Switch(0.05, onset, 0.47), 15*time.Second
			r.add("api", starving)
			r.Watch(r.key("api"), r.watchRequest("api"))
			r.run()
			for wait := r.awaitWatch("api"); r.harm("api") == ""; wait = r.awaitWatch("api") {
				if _, woken := r.strained.Load(r.key("api")); woken || r.clock.Now().Add(wait).Sub(onset) > 2*watchStep+time.Minute {
					t.Fatalf("%s after the onset no harm shows, and woken is %t", r.clock.Since(onset), woken)
				}
				r.clock.Step(wait)
			}
			r.eventually("the record to be woken first", func() bool { _, woken := r.strained.Load(r.key("api")); return woken })
		})
	}
}

func TestHealthyWorkloadsShareOneQueryAStepAndAreNotWokenAgain(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"api", "web", "db"} {
		r.add(name, healthy)
		r.Watch(r.key(name), r.watchRequest(name))
	}
	r.run()
	for _, name := range []string{"api", "web", "db"} {
		r.awaitWake(name)
	}
	for range 3 {
		r.clock.Step(r.awaitWatch("web"))
	}
	_, woken := r.wakes.Load(r.key("api"))
	if wait := r.awaitWatch("web"); wait != watchStep || r.queries.Load() != 4 || woken {
		t.Errorf("got %d queries, a wait of %s, and woken is %t", r.queries.Load(), wait, woken)
	}
	for _, name := range []string{"api", "web", "db"} {
		r.Unwatch(r.key(name))
	}
	r.eventually("the source to be closed", func() bool { return r.closed.Load() > 0 })
}

func TestAWatchThatCannotReadSaysSoAndRecovers(t *testing.T) {
	r := newRig(t)
	r.add("api", healthy)
	r.Watch(r.key("api"), r.watchRequest("api"))
	r.run()
	r.awaitWake("api")

	r.down.Store(true)
	r.clock.Step(r.awaitWatch("api"))
	r.awaitWake("api")
	if readings, err := r.Strain(r.key("api")); readings != nil || usage.AsError(err).Cause != usage.CauseUnreachable || r.watchFailures.Load() != 1 {
		t.Fatalf("got %v and %v, after %d failures", readings, err, r.watchFailures.Load())
	}

	r.down.Store(false)
	r.clock.Step(r.awaitWatch("api"))
	r.awaitWake("api")
	if readings, err := r.Strain(r.key("api")); err != nil || !readings[podOf("api")]["app"].OOMEvents {
		t.Errorf("got %v and %v", readings, err)
	}
}

func TestAWatchKeepsItsOwnSourceOverASubstituteOrNone(t *testing.T) {
	r := newRig(t)
	r.add("api", healthy)
	none, substitute := r.watchRequest("api"), r.watchRequest("api")
	none.Source, none.SourceErr = settings.Watch{}, errors.New("the defaults are invalid")
	substitute.Source.Substitute, substitute.Source.Settings.Metrics.Prometheus.Matchers = true, map[string]string{"cluster": "another"}
	r.run()

	r.Watch(r.key("api"), none)
	if _, err := r.Strain(r.key("api")); !errors.Is(err, none.SourceErr) || r.watchFailures.Load() != 1 {
		t.Errorf("with no source, got %v", err)
	}
	for _, request := range []WatchRequest{r.watchRequest("api"), substitute, none} {
		r.Watch(r.key("api"), request)
		r.clock.Step(r.awaitWatch("api"))
		r.awaitWatch("api")
		if readings, err := r.Strain(r.key("api")); err != nil || !readings[podOf("api")]["app"].OOMEvents {
			t.Errorf("got %v and %v", readings, err)
		}
	}
}

func TestStarvationThatEndedWhileNobodyWatchedIsFound(t *testing.T) {
	onset, passing := start.Add(-time.Hour), healthy
	during := func(before, meanwhile float64) prom.Curve {
		return func(at time.Time) float64 {
			if at.Before(onset) || at.After(onset.Add(20*time.Minute)) {
				return before
			}
			return meanwhile
		}
	}
	passing.CPU, passing.Waiting = during(0.4, 0.07), during(0.05, 0.47)
	for name, c := range map[string]struct {
		down      time.Duration
		inherited bool
		outage    bool
		blind     time.Time
		want      v1alpha1.Harm
	}{
		"the agent was down":       {down: 90 * time.Minute, inherited: true, want: v1alpha1.HarmStarvation},
		"the store was away":       {outage: true, want: v1alpha1.HarmStarvation},
		"the last agent read it":   {down: 30 * time.Minute, inherited: true},
		"the last agent could not": {down: 30 * time.Minute, inherited: true, blind: start.Add(-90 * time.Minute), want: v1alpha1.HarmStarvation},
		"the watch is a new one":   {down: 90 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.add("api", passing)
			request := r.watchRequest("api")
			r.lastWatched, request.Inherited, request.BlindSince = start.Add(-c.down), c.inherited, c.blind
			if c.outage {
				r.clock.SetTime(start.Add(-90 * time.Minute))
			}
			r.Watch(r.key("api"), request)
			r.run()
			if r.awaitWatch("api"); c.outage {
				r.down.Store(true)
				r.clock.SetTime(start)
				r.awaitWatch("api")
				r.down.Store(false)
				r.clock.Step(time.Minute)
				r.awaitWatch("api")
			}
			r.eventually("the missed reads", func() bool { tasks, _, _ := r.backendOf("api").takeMissed(); return len(tasks) == 0 })
			if got := r.harm("api"); got != c.want {
				t.Fatalf("got %q", got)
			}
			r.eventually("a wake for harm alone", func() bool { _, woken := r.strained.Load(r.key("api")); return woken == (c.want != "") })

			r.clock.Step(missedKept + watchStep)
			if r.awaitWatch("api"); r.harm("api") != "" {
				t.Error("it is offered for good")
			}
		})
	}
}

func (r *rig) backendOf(name string) *backend {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.watches[r.key(name)].backend
}
