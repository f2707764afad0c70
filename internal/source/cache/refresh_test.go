package cache

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

var noon = time.Date(2026, 3, 9, 12, 0, 0, 0, time.UTC)

// scripted is a source with no optional interfaces, whose failures a test picks.
type scripted struct {
	fails func(usage.Query) usage.Cause
	pods  int
	// forgetsBefore is the first tick that it has.
	forgetsBefore usage.Tick

	mu    sync.Mutex
	asked []usage.Query
}

func (s *scripted) Read(_ context.Context, q usage.Query) ([]usage.Answer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = append(s.asked, q)
	if s.fails != nil && s.fails(q) != "" {
		return nil, &usage.Error{Cause: s.fails(q)}
	}
	var answer usage.Answer
	ticks := q.Range.From(s.forgetsBefore)
	for pod := range max(1, s.pods) {
		answer.Series = append(answer.Series, usage.Series{
			SeriesID: usage.SeriesID{Pod: fmt.Sprint(pod)}, First: ticks.First, Values: make([]int64, ticks.Len()),
		})
	}
	return slices.Repeat([]usage.Answer{answer}, len(q.Workloads)), nil
}

func (*scripted) Describe(usage.Workload, usage.Sampling) v1alpha1.Query { return v1alpha1.Query{} }
func (*scripted) Close()                                                 {}

func weekWindows(n int) []*Window {
	windows := make([]*Window, n)
	for i := range windows {
		windows[i] = NewWindow(usage.Spec{
			Workload: usage.Workload{Name: fmt.Sprintf("w%04d", i)}, Sampling: usage.Sampling{Step: 5 * time.Minute}, History: 7 * 24 * time.Hour,
		})
	}
	return windows
}

func (s *scripted) refresh(t *testing.T, at time.Time, windows []*Window) (failed int) {
	t.Helper()
	var delivered, failures atomic.Int64
	s.asked = nil
	Refresh(t.Context(), s, at, windows, 2, func(_ int, _ usage.Samples, err error) {
		if delivered.Add(1); err != nil {
			failures.Add(1)
		}
	})
	if int(delivered.Load()) != len(windows) {
		t.Fatalf("%d of %d windows were delivered", delivered.Load(), len(windows))
	}
	return int(failures.Load())
}

func TestAnOutageIsNotWaitedForOncePerBatch(t *testing.T) {
	s := &scripted{fails: func(usage.Query) usage.Cause { return usage.CauseTimeout }}
	if failed := s.refresh(t, noon, weekWindows(1000)); failed != 1000 || len(s.asked) > parallelReads {
		t.Errorf("%d failed after %d reads", failed, len(s.asked))
	}
}

func TestARejectedBatchFailsAlone(t *testing.T) {
	s := &scripted{fails: func(q usage.Query) usage.Cause {
		if q.Workloads[0].Name == "w0000" {
			return usage.CauseRejected
		}
		return ""
	}}
	if failed := s.refresh(t, noon, weekWindows(1000)); failed != 128 || len(s.asked) != 8 {
		t.Errorf("%d failed in %d reads, want one batch of 8", failed, len(s.asked))
	}
}

func TestASlowBackendIsAskedForLessUntilAllAreRead(t *testing.T) {
	s := &scripted{fails: func(q usage.Query) usage.Cause {
		if len(q.Workloads)*q.Range.Len() > 10*2016 {
			return usage.CauseTimeout
		}
		return ""
	}}
	windows := weekWindows(128)
	for attempt := 0; s.refresh(t, noon.Add(time.Duration(attempt)*time.Second), windows) > 0; attempt++ {
		if attempt == 30 {
			t.Fatal("it never recovers")
		}
	}
}

func TestACappedWindowStaysFlaggedUntilItIsReadInFull(t *testing.T) {
	s, windows := &scripted{pods: 3}, weekWindows(1)
	s.refresh(t, noon, windows)
	s.pods = 2
	for _, test := range []struct {
		after  time.Duration
		ticks  int
		capped bool
	}{{5 * time.Minute, 1, true}, {time.Hour, 2016, false}, {65 * time.Minute, 1, false}} {
		s.refresh(t, noon.Add(test.after), windows)
		if ticks, capped := s.asked[0].Range.Len(), windows[0].Samples(s).Capped; ticks != test.ticks || capped != test.capped {
			t.Errorf("after %v: read %d ticks, capped %v; want %+v", test.after, ticks, capped, test)
		}
	}
}

func TestEachStepIsReadTwiceAndNoMore(t *testing.T) {
	s, windows, reads := &scripted{}, weekWindows(1), map[usage.Tick]int{}
	s.refresh(t, noon, windows)
	const steps = 60
	for step := range steps {
		s.refresh(t, noon.Add(time.Duration(step+1)*5*time.Minute), windows)
		for _, q := range s.asked {
			for tick := q.Range.First; tick <= q.Range.Last; tick++ {
				reads[tick]++
			}
		}
	}
	first := windows[0].whole(noon).Last + 1
	for step := range usage.Tick(steps) {
		// The last hour's are not due yet.
		if want := 2 - int(step/(steps-12)); reads[first+step] != want {
			t.Errorf("step %d was read %d times, want %d", step, reads[first+step], want)
		}
	}
}

func TestASecondReadErasesNothing(t *testing.T) {
	s, windows := &scripted{}, weekWindows(1)
	s.refresh(t, noon, windows)
	s.forgetsBefore = windows[0].whole(noon).Last + 1
	s.refresh(t, noon.Add(time.Hour), windows)
	if values := windows[0].Samples(s).Series[0].Values; len(s.asked) != 2 || slices.Contains(values, usage.Gap) || windows[0].unsettled(noon) > 0 {
		t.Errorf("after %d reads, the gaps begin at %d, and samples are late until %v", len(s.asked), slices.Index(values, usage.Gap), windows[0].lateUntil)
	}
}

func TestPodsThatAreNoLongerAskedForKeepTheirSamples(t *testing.T) {
	s, windows, request := &scripted{}, weekWindows(1), &usage.Request{}
	s.refresh(t, noon, windows)
	request.Pods.Suffix = "(?:another)"
	windows[0].WantStarts(request, noon)
	if s.refresh(t, noon.Add(time.Hour), windows); len(s.asked) != 1 {
		t.Errorf("it asked for %+v", s.asked)
	}
}

func TestEachPodsUsageIsReadHourlyAndWhileOneStarts(t *testing.T) {
	s, windows := &scripted{}, weekWindows(1)
	s.refresh(t, noon, windows)
	starts := &usage.Request{Starts: []usage.Start{{Container: "app", At: noon.Add(6 * time.Minute)}}}
	for _, step := range []struct {
		minutes int
		request *usage.Request
		read    bool
	}{{5, &usage.Request{}, false}, {10, starts, true}, {40, starts, false}, {60, starts, true}} {
		at := noon.Add(time.Duration(step.minutes) * time.Minute)
		windows[0].WantStarts(step.request, at)
		if s.refresh(t, at, windows); s.asked[0].OnlyThrottle == step.read {
			t.Errorf("after %d minutes, it read the pods' usage: %v", step.minutes, !step.read)
		}
	}
}
