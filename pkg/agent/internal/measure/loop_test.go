package measure

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox/prom"
)

func TestWorkloadsOfManyPoliciesShareQueriesAtEachStep(t *testing.T) {
	r := newRig(t)
	wantAll := func() {
		for i := range 20 {
			subject := r.subject(fmt.Sprint("api-", i))
			subject.Settings.Policy = subject.Workload.Name
			r.Track(r.key(subject.Workload.Name), subject)
		}
	}
	for i := range 20 {
		r.add(fmt.Sprint("api-", i), steady)
	}
	wantAll()
	if got := r.Latest(r.key("api-0")); got != nil {
		t.Fatalf("before any attempt: %+v", got)
	}
	r.run()
	for round := range int64(3) {
		for i := range 20 {
			end := r.next(fmt.Sprint("api-", i), v1alpha1.MeasurementFresh).Evidence.Query.End
			if !end.Time.Equal(r.clock.Now().Truncate(5 * time.Minute)) {
				t.Fatalf("at %v the window ends at %v", r.clock.Now(), end)
			}
		}
		// Starts are read at every second step, and strain once an hour.
		if got, want := r.queries.Swap(0), []int64{5, 4, 5}[round]; got != want {
			t.Fatalf("%d queries in round %d, want %d", got, round, want)
		}
		wantAll()
		r.skipToNextRead("api-0")
	}
}

func TestTheLoopAgreesWithAOneOffMeasurement(t *testing.T) {
	r := newRig(t)
	r.add("api", prom.Usage{CPU: func(at time.Time) float64 { return float64(at.Minute()) / 10 }, Memory: steady.Memory})
	r.run()
	r.Track(r.key("api"), r.subject("api"))
	r.next("api", v1alpha1.MeasurementFresh)
	r.skipToNextRead("api")
	held := r.next("api", v1alpha1.MeasurementFresh)
	fresh := open.Measure(t.Context(), held.Evidence.Query.End.Time, []usage.Subject{r.subject("api")}, r.options.Source)[0]
	if diff := cmp.Diff(fresh.Evidence, held.Evidence); diff != "" {
		t.Error(diff)
	}
}

func TestAnOutageIsRetriedSoonThenEachMinuteAndEndsUnaided(t *testing.T) {
	r := newRig(t)
	r.add("api", steady)
	r.down.Store(true)
	r.run()
	r.Track(r.key("api"), r.subject("api"))
	if got := r.next("api", v1alpha1.MeasurementUnavailable); got.Cause != usage.CauseUnreachable || got.Evidence != nil {
		t.Errorf("got %+v", got)
	}
	var waits []time.Duration
	for range 9 {
		waits = append(waits, r.skipToNextRead("api"))
	}
	if waits[0] > 2*time.Second || waits[7] != time.Minute || waits[8] != time.Minute {
		t.Errorf("waited %v", waits)
	}
	r.eventually("the last retry", func() bool { return r.queries.Load() == 10 })
	if _, woken := r.wakes.Load(r.key("api")); woken {
		t.Error("the same failure was news again")
	}
	r.eventually("recovery", func() bool {
		r.down.Store(false)
		r.clock.Step(time.Second)
		return r.Latest(r.key("api")).State == v1alpha1.MeasurementFresh
	})
}

func TestHistoryThatAppearsLaterIsFoundWithinTheStep(t *testing.T) {
	r := newRig(t)
	r.add("api", prom.Usage{Memory: prom.Flat(math.NaN()), Run: 1})
	r.run()
	r.Track(r.key("api"), r.subject("api"))
	r.next("api", v1alpha1.MeasurementEmpty)
	r.eventually("the NaN to be counted", func() bool {
		_, counted := r.nonFinite.Load("app/memory")
		return counted
	})
	r.add("api", steady)
	if wait := r.skipToNextRead("api"); wait > 2*time.Second {
		t.Errorf("waited %v", wait)
	}
	if got := r.next("api", v1alpha1.MeasurementFresh).Evidence.Containers[0].CPU.Points; got != 36 {
		t.Errorf("got %d points, want all 36", got)
	}
}

func TestAHungBackendDelaysOnlyItsOwnAndIsDroppedWhenUnused(t *testing.T) {
	r := newRig(t)
	r.add("api", steady)
	r.run()
	stuck := r.subject("stuck")
	stuck.Settings.Metrics.Prometheus.Address += "?hang"
	r.Track(r.key("stuck"), stuck)
	r.Track(r.key("api"), r.subject("api"))
	r.next("api", v1alpha1.MeasurementFresh)
	r.eventually("the hung query", func() bool { return r.hung.Load() == 1 })
	if got := r.Latest(r.key("stuck")); got != nil {
		t.Errorf("got %+v", got)
	}
	r.Forget(r.key("stuck"))
	r.eventually("its client to close", func() bool { return r.closed.Load() == 1 })
	r.skipToNextRead("api")
	r.next("api", v1alpha1.MeasurementFresh)
}

func TestNewSettingsNeverShowOldEvidence(t *testing.T) {
	r := newRig(t)
	r.add("api", steady)
	r.run()
	key := r.key("api")
	r.Track(key, r.subject("api"))
	r.next("api", v1alpha1.MeasurementFresh)
	current := func(subject usage.Subject, holds func(*v1alpha1.Usage) bool) {
		t.Helper()
		r.Track(key, subject)
		if got := r.Latest(key); got != nil && !holds(got.Evidence.Containers[0].CPU) {
			t.Errorf("still shows %+v", got.Evidence.Containers[0].CPU)
		}
		if got := r.next("api", v1alpha1.MeasurementFresh).Evidence.Containers[0].CPU; !holds(got) {
			t.Errorf("got %+v", got)
		}
	}

	before, edited := r.queries.Load(), r.subject("api")
	edited.Raises = []v1alpha1.TemplateRaise{{Container: "app", Resource: size.CPU, At: metav1.NewTime(start.Add(-30 * time.Minute))}}
	current(edited, func(u *v1alpha1.Usage) bool { return u.PointsSinceEdit == 6 })
	if got := r.queries.Load() - before; got != 0 {
		t.Errorf("counting from an edit took %d queries", got)
	}

	r.settings.Metrics.HistoryWindow = time.Hour
	current(r.subject("api"), func(u *v1alpha1.Usage) bool { return u.Points == 12 })

	r.settings.Metrics.Prometheus.Matchers = map[string]string{"cluster": "other"}
	r.Track(key, r.subject("api"))
	r.next("api", v1alpha1.MeasurementEmpty)
}

func TestAMissingAddressIsReported(t *testing.T) {
	r := newRig(t)
	r.settings.Metrics.Prometheus.Address = ""
	r.run()
	r.Track(r.key("api"), r.subject("api"))
	if got := r.next("api", v1alpha1.MeasurementUnavailable); got.Cause != usage.CauseConfig {
		t.Errorf("got %+v", got)
	}
}

func TestAnInjectedContainerIsReadOnceItsPodAppearsAndKeptAfterIt(t *testing.T) {
	r := newRig(t)
	r.add("api", steady)
	subject := r.subject("api")
	subject.Workload.Template.Spec.Containers = []corev1.Container{{Name: "main"}}
	r.run()
	r.Track(r.key("api"), subject)
	r.next("api", v1alpha1.MeasurementEmpty)

	injected := subject
	injected.Pods = []*workload.Pod{workload.NewPod(&corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main"}, {Name: "app"}}}})}
	r.Track(r.key("api"), injected)
	measured := r.next("api", v1alpha1.MeasurementFresh)
	if r.Track(r.key("api"), subject); r.Latest(r.key("api")) != measured {
		t.Error("the samples were dropped when the pod went")
	}
}
