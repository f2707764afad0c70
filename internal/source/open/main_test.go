package open_test

import (
	"fmt"
	"hash/fnv"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/guard"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/backends"
	"attune.io/attune/test/relay"
	"attune.io/attune/test/sandbox/prom"
)

const (
	day  = 24 * time.Hour
	step = 5 * time.Minute
	// hash is a pod template hash, with its dashes.
	hash = "-7d9c8b6f54-"
)

var (
	shared *prom.Server
	// now is the time of every measurement: the last midnight, UTC.
	now        = time.Now().UTC().Truncate(day)
	namespaces atomic.Int64
)

func TestMain(m *testing.M) {
	sts := backends.NewSTS()
	for _, variable := range backends.Environment(sts) {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			log.Fatal(err)
		}
	}
	code := prom.RunTests(m, &shared)
	sts.Close()
	os.Exit(code)
}

// scene is a namespace of a real Prometheus, with settings that point at it.
type scene struct {
	testing.TB

	server *prom.Server
	// standIn, if set, gets the usage in the server's place.
	standIn   *backends.Server
	secrets   secrets
	namespace string
	settings  *settings.Settings
	options   open.Options
	queries   atomic.Int64
	workloads []*workload.Workload
}

func newScene(t *testing.T) *scene {
	t.Helper()
	t.Parallel()
	return sceneAt(t, shared)
}

func sceneAt(tb testing.TB, server *prom.Server) *scene {
	tb.Helper()
	s := &scene{TB: tb, server: server, namespace: fmt.Sprint("shop-", namespaces.Add(1)), settings: settings.BuiltIn()}
	s.settings.Metrics.Prometheus.Address = server.URL
	s.options = open.Options{
		Guard:   guard.Guard{AllowLoopback: true, Proxy: http.ProxyURL(nil)},
		Limits:  wire.Limits{QPS: 1e6},
		Observe: func(string, time.Duration, error) { s.queries.Add(1) },
	}
	return s
}

// add writes usage. It defaults to container app, for the six hours before now.
func (s *scene) add(usages ...prom.Usage) {
	s.Helper()
	for i := range usages {
		u := &usages[i]
		u.Namespace = s.namespace
		if u.Container == "" {
			u.Container = "app"
		}
		if u.From.IsZero() {
			u.From = now.Add(-6 * time.Hour)
		}
		if u.To.IsZero() {
			u.To = now
		}
	}
	if s.standIn != nil {
		s.standIn.Add(usages...)
		return
	}
	s.server.AddUsage(s, usages...)
}

func steady(pod string, cores, mebibytes float64) prom.Usage {
	return prom.Usage{Pod: pod, CPU: prom.Flat(cores), Memory: prom.Flat(mebibytes * prom.Mi)}
}

func between(u prom.Usage, from, to time.Duration) prom.Usage {
	u.From, u.To = now.Add(from), now.Add(to)
	return u
}

func labelled(u prom.Usage, labels prom.Labels) prom.Usage {
	u.Labels = labels
	return u
}

// noise is a repeatable curve between 0 and most that changes each minute.
func noise(seed string, most float64) prom.Curve {
	return func(at time.Time) float64 {
		h := fnv.New32a()
		fmt.Fprint(h, at.Sub(now)/time.Minute, seed)
		return most * float64(h.Sum32()%1024) / 1024
	}
}

func noisy(pod string) prom.Usage {
	return prom.Usage{Pod: pod, CPU: noise(pod, 2), Memory: noise(pod+"m", prom.Gi)}
}

// random is the nth ending of a generated name.
func random(n int) string {
	const alphabet = "bcdfghjklmnpqrstvwxz2456789"
	name := make([]byte, 5)
	for i := range name {
		name[i], n = alphabet[n%len(alphabet)], n/len(alphabet)
	}
	return string(name)
}

// podOf names a Deployment's pod as the API server would.
func podOf(deployment string, n int) string { return fmt.Sprintf("%.58s", deployment+hash) + random(n) }

func (s *scene) declare(kind v1alpha1.WorkloadKind, names ...string) {
	s.Helper()
	for _, name := range names {
		meta := metav1.ObjectMeta{Namespace: s.namespace, Name: name}
		w, err := workload.From(map[v1alpha1.WorkloadKind]workload.Object{
			v1alpha1.KindDeployment: &appsv1.Deployment{ObjectMeta: meta}, v1alpha1.KindStatefulSet: &appsv1.StatefulSet{ObjectMeta: meta},
			v1alpha1.KindDaemonSet: &appsv1.DaemonSet{ObjectMeta: meta}, v1alpha1.KindJob: &batchv1.Job{ObjectMeta: meta},
			v1alpha1.KindCronJob: &batchv1.CronJob{ObjectMeta: meta},
		}[kind])
		if err != nil {
			s.Fatal(err)
		}
		s.workloads = append(s.workloads, w)
	}
}

// subjects returns the declared workloads, or else the Deployment api.
func (s *scene) subjects() []usage.Subject {
	if len(s.workloads) == 0 {
		s.declare(v1alpha1.KindDeployment, "api")
	}
	var subjects []usage.Subject
	for _, w := range s.workloads {
		subjects = append(subjects, usage.Subject{Settings: s.settings, Workload: w, PodNames: usage.PodNamesOf(w, s.workloads)})
	}
	return subjects
}

func (s *scene) measureAll() []open.Result {
	return open.Measure(s.Context(), now, s.subjects(), s.options)
}

func (s *scene) measure() open.Result { return s.measureAll()[0] }

// app returns the only container of a result that must be fresh.
func (s *scene) app(r open.Result) v1alpha1.ContainerEvidence {
	s.Helper()
	if r.State != v1alpha1.MeasurementFresh || len(r.Evidence.Containers) != 1 {
		s.Fatalf("want one fresh container, got %+v, %+v (%v)", r.Measurement, r.Evidence, detail(r.Err))
	}
	return r.Evidence.Containers[0]
}

func detail(err error) error {
	if err == nil {
		return nil
	}
	return usage.AsError(err).Detail
}

// expect checks that usage was flat at these values, in millicores and MiB.
func (s *scene) expect(r open.Result, millicores, mebibytes int64) v1alpha1.ContainerEvidence {
	s.Helper()
	c := s.app(r)
	if c.CPU == nil || c.Memory == nil ||
		c.CPU.Window.P50 != millicores || c.CPU.Peak != millicores || c.Memory.Window.P50 != mebibytes*size.Mi || c.Memory.Peak != mebibytes*size.Mi {
		s.Errorf("want %dm and %dMi, got\n%+v\n%+v", millicores, mebibytes, c.CPU, c.Memory)
	}
	return c
}

func (s *scene) source() usage.Source {
	s.Helper()
	source, err := open.Source(s.Context(), s.settings, s.options)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(source.Close)
	return source
}

// front is a proxy before the real server, whose behaviour a test can change.
type front struct {
	mu     sync.Mutex
	handle func(w http.ResponseWriter, r *http.Request, upstream http.Handler)
}

func (f *front) set(handle func(w http.ResponseWriter, r *http.Request, upstream http.Handler)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.handle = handle
}

func (s *scene) behindProxy() *front {
	s.Helper()
	target, err := url.Parse(s.server.URL)
	if err != nil {
		s.Fatal(err)
	}
	f, prefix := &front{}, target.Path
	target.Path = ""
	upstream := relay.To(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Accept-Encoding")
		f.mu.Lock()
		handle := f.handle
		f.mu.Unlock()
		if handle == nil {
			upstream.ServeHTTP(w, r)
			return
		}
		handle(w, r, upstream)
	}))
	s.Cleanup(proxy.Close)
	s.settings.Metrics.Prometheus.Address = proxy.URL + prefix
	return f
}

// adding puts more JSON fields into the real server's answers.
func adding(fields string) func(http.ResponseWriter, *http.Request, http.Handler) {
	return func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		recorded := httptest.NewRecorder()
		upstream.ServeHTTP(recorded, r)
		fmt.Fprint(w, "{", fields, ",", recorded.Body.String()[1:])
	}
}
