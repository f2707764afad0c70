package open_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"attune.io/attune/internal/source/cache"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

// follower keeps windows up to date, as the agent does.
type follower struct {
	source   usage.Source
	subjects []usage.Subject
	windows  []*cache.Window
}

func (f *follower) join(subjects ...usage.Subject) {
	for _, subject := range subjects {
		f.subjects, f.windows = append(f.subjects, subject), append(f.windows, cache.NewWindow(subject.Request().Spec))
	}
}

func (f *follower) refresh(s *scene, at time.Time) []open.Result {
	results := make([]open.Result, len(f.windows))
	cache.Refresh(s.Context(), f.source, at, f.windows, s.options.Limits.MaxSeries, func(i int, samples usage.Samples, err error) {
		for at := range samples.Series {
			samples.Series[at].Values = slices.Clone(samples.Series[at].Values) // they are only lent
		}
		results[i] = open.ResultOf(f.subjects[i].Request(), samples, err)
	})
	return results
}

func (f *follower) expectFresh(s *scene, at time.Time, held []open.Result) {
	s.Helper()
	for i, want := range open.Measure(s.Context(), at, f.subjects, s.options) {
		// Uneven load is looked for once an hour.
		diff := cmp.Diff(want.Measurement, held[i].Measurement) + cmp.Diff(want.Evidence, held[i].Evidence, cmpopts.IgnoreTypes(&v1alpha1.PodSkew{})) + cmp.Diff(want.Tracks(), held[i].Tracks())
		if diff != "" || want.Err != nil {
			s.Fatalf("%s at %v differs from a fresh query (%v):\n%s", f.subjects[i].Workload, at.Sub(now), want.Err, diff)
		}
	}
}

// feed writes series bit by bit, as they would arrive.
type feed []prom.Series

func (f feed) writeThrough(s *scene, at time.Time) {
	var due []prom.Series
	for i := range f {
		piece, n := f[i], 0
		for n < len(piece.Samples) && !piece.Samples[n].Time.After(at) {
			n++
		}
		if piece.Samples, f[i].Samples = piece.Samples[:n], piece.Samples[n:]; n > 0 {
			due = append(due, piece)
		}
	}
	s.server.Add(s, due...)
}

func churningPods(s *scene, random *rand.Rand) (series feed) {
	for _, w := range s.workloads {
		for n := range 6 {
			from := -time.Duration(random.IntN(16*60)) * time.Minute
			u := between(noisy(podOf(w.Name, n)), from, from+time.Duration(random.IntN(6*60))*time.Minute)
			if w.Batch {
				u.Pod = fmt.Sprint(w.Name, "-", u.From.Unix()/60, "-bbbbb")
			}
			u.Namespace, u.Container, u.Throttled = s.namespace, []string{"app", "proxy"}[n%2], noise(u.Pod, 1)
			series = append(series, u.Series()...)
		}
	}
	return series
}

func TestTheHeldWindowEqualsAFreshQuery(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, random := newScene(t), rand.New(rand.NewPCG(seed, 0))
			s.settings.Metrics.HistoryWindow, s.settings.Metrics.PodAggregation = 3*time.Hour, aggregations[seed%3]
			s.declare(v1alpha1.KindDeployment, "api", "api-worker")
			s.declare(v1alpha1.KindCronJob, "report")
			s.declare(v1alpha1.KindDeployment, "web")
			proxy, arriving := s.behindProxy(), churningPods(s, random)
			f := &follower{source: s.source()}
			compared := 0
			for round, at := 0, now.Add(-12*time.Hour); round < 40; round++ {
				if round%5 == 0 && round/5 < len(s.workloads) {
					f.join(s.subjects()[round/5])
				}
				pause := []int{1, 4, 5, 5, 11, 11, 30, 200}[random.IntN(8)]
				at = at.Add(time.Duration(pause) * time.Minute)
				arriving.writeThrough(s, at)

				switch random.IntN(6) {
				case 0:
					proxy.set(failingAfter(random.Int64N(3)))
				case 1:
					proxy.set(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
						fmt.Fprint(w, `{"status":"success","data":{"result":[]},"warnings":["a store is down"]}`)
					})
				}
				held := f.refresh(s, at)
				if disturbed := proxy.handle != nil; disturbed {
					proxy.set(nil)
					continue
				}
				f.expectFresh(s, at, held)
				compared++
			}
			if compared < 15 {
				t.Errorf("only %d rounds were compared", compared)
			}
		})
	}
}

func failingAfter(successes int64) func(http.ResponseWriter, *http.Request, http.Handler) {
	var requests atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		if requests.Add(1) > successes {
			upstream = answering(http.StatusBadGateway, "")
		}
		upstream.ServeHTTP(w, r)
	}
}

// One pod's scraper falls behind while the other's keeps the workload's samples coming.
func TestAPeakThatArrivesUpToAnHourLateIsSeen(t *testing.T) {
	t.Parallel()
	for _, delay := range []time.Duration{step, 7 * step, 12 * step} {
		t.Run(delay.String(), func(t *testing.T) {
			s, peakAt := newScene(t), now.Add(-3*time.Hour)
			timely, late := between(noisy(podOf("api", 0)), -6*time.Hour, 0), between(noisy(podOf("api", 1)), -6*time.Hour, -3*time.Hour)
			timely.Namespace, timely.Container, late.Namespace, late.Container = s.namespace, "app", s.namespace, "app"
			late.Memory = prom.Switch(prom.Mi, peakAt.Add(-2*time.Minute), 9000*prom.Mi)
			s.server.Add(s, timely.Series()...)
			arriving, f := feed(late.Series()), &follower{source: s.source()}
			f.join(s.subjects()...)
			for at := peakAt.Add(-time.Hour); at.Before(now); at = at.Add(step) {
				arriving.writeThrough(s, at.Add(-delay))
				f.refresh(s, at)
			}
			held := f.refresh(s, now)
			if f.expectFresh(s, now, held); held[0].Evidence.Containers[0].Memory.Peak != 9000*prom.Mi {
				t.Errorf("the peak is %d", held[0].Evidence.Containers[0].Memory.Peak)
			}
		})
	}
}

func TestAStoreThatIsAlwaysBehindIsSoonReadAsSuch(t *testing.T) {
	s := newScene(t)
	u := between(noisy(podOf("api", 0)), -8*time.Hour, 0)
	u.Namespace, u.Container = s.namespace, "app"
	arriving, f := feed(u.Series()), &follower{source: s.source()}
	f.join(s.subjects()...)
	for at := now.Add(-5 * time.Hour); at.Before(now); at = at.Add(step) {
		arriving.writeThrough(s, at.Add(-2*time.Minute))
		if held := f.refresh(s, at); at.After(now.Add(-time.Hour)) {
			f.expectFresh(s, at, held)
		}
	}
}

func TestABacklogThatArrivesAnHourLateIsCaught(t *testing.T) {
	s := newScene(t)
	u := between(noisy(podOf("api", 0)), -6*time.Hour, 0)
	u.Namespace, u.Container = s.namespace, "app"
	arriving, f := feed(u.Series()), &follower{source: s.source()}
	f.join(s.subjects()...)
	arriving.writeThrough(s, now.Add(-time.Hour))
	var last open.Result
	for at := now.Add(-time.Hour); at.Before(now); at = at.Add(step) {
		last = f.refresh(s, at)[0]
	}
	if last.State != v1alpha1.MeasurementStale {
		t.Errorf("while nothing arrived: %+v", last.Measurement)
	}
	arriving.writeThrough(s, now)
	f.expectFresh(s, now, f.refresh(s, now))
}

func TestAPartialAnswerTaintsTheWindowUntilItIsReadAgain(t *testing.T) {
	s := newScene(t)
	s.add(noisy(podOf("api", 0)))
	proxy := s.behindProxy()
	f := &follower{source: s.source()}
	f.join(s.subjects()...)
	proxy.set(adding(`"warnings":["a store is down"]`))
	start := now.Add(-time.Second)
	f.refresh(s, start)
	proxy.set(nil)
	if r := f.refresh(s, now)[0]; !r.Evidence.Partial {
		t.Error("a clean tail cleared the warning about the rest")
	}
	recheck := f.windows[0].RecheckAt()
	f.expectFresh(s, recheck, f.refresh(s, recheck))
}

func TestAClockThatGoesBackLosesNothing(t *testing.T) {
	s := newScene(t)
	s.add(noisy(podOf("api", 0)))
	s.settings.Metrics.HistoryWindow = 2 * time.Hour
	f := &follower{source: s.source()}
	f.join(s.subjects()...)
	f.refresh(s, now)
	f.expectFresh(s, now.Add(-time.Hour), f.refresh(s, now.Add(-time.Hour)))
}
