package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"attune.io/attune/test/relay"
	"attune.io/attune/test/sandbox/process"
	"attune.io/attune/test/sandbox/programs"
	"attune.io/attune/test/sandbox/prom"
)

const (
	// scrapeInterval gives the fewest samples at which a rate over one step has
	// some to spare.
	scrapeInterval = step / 2
	// Saved usage reaches this far past the start of the period in which it was
	// written, so that it serves any run in that period.
	reusePeriod, reach = 6 * time.Hour, 10 * time.Hour
)

var readsUsage = regexp.MustCompile(`rate\(container_cpu_usage|max_over_time\(container_memory`)

// backend is a metrics server behind a tap that counts its queries.
type backend struct {
	url   string
	close func()
	// queryLog and serverURL are Prometheus's own, and empty for a generated server.
	queryLog, serverURL string

	mu       sync.Mutex
	inFlight int
	seen     traffic
	logRead  int
	cpuRead  time.Duration
}

// traffic is what a backend was asked over some time.
type traffic struct {
	queries, longestQuery int
	// samples is how many Prometheus says it read, and usageSamples those of them for CPU and memory usage.
	samples, usageSamples int64
	// serverCPU is Prometheus's.
	serverCPU time.Duration
}

func (b *backend) real() bool { return b.queryLog != "" }

func (b *backend) String() string {
	if b.real() {
		return "real Prometheus"
	}
	return "generated Prometheus-protocol server"
}

func tap(next http.Handler, queryLog string, closeNext func()) *backend {
	b := &backend{queryLog: queryLog}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		form, _ := url.ParseQuery(string(body))
		r.Body = io.NopCloser(bytes.NewReader(body))
		b.note(func() {
			b.inFlight++
			b.seen.queries++
			b.seen.longestQuery = max(b.seen.longestQuery, len(form.Get("query")))
		})
		defer b.note(func() { b.inFlight-- })
		next.ServeHTTP(w, r)
	}))
	b.url, b.close = server.URL, func() { closeNext(); server.Close() }
	return b
}

func (b *backend) note(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
}

// activity returns the queries since the last take, and whether one is running.
func (b *backend) activity() (queries int, busy bool) {
	b.note(func() { queries, busy = b.seen.queries, b.inFlight > 0 })
	return queries, busy
}

// take returns the traffic since the last call.
func (b *backend) take(ctx context.Context) (seen traffic, err error) {
	b.note(func() { seen, b.seen = b.seen, traffic{} })
	if !b.real() {
		return seen, nil
	}
	log, err := os.ReadFile(b.queryLog)
	if err != nil {
		return seen, err
	}
	log = log[:bytes.LastIndexByte(log, '\n')+1]
	for line := range bytes.Lines(log[b.logRead:]) {
		var entry struct {
			Params struct{ Query string }
			Stats  struct {
				Samples struct{ TotalQueryableSamples int64 }
			}
		}
		if err := json.Unmarshal(line, &entry); err != nil {
			return seen, fmt.Errorf("read Prometheus's query log: %w", err)
		}
		if seen.samples += entry.Stats.Samples.TotalQueryableSamples; readsUsage.MatchString(entry.Params.Query) {
			seen.usageSamples += entry.Stats.Samples.TotalQueryableSamples
		}
	}
	used, err := serverCPU(ctx, http.DefaultClient, b.serverURL)
	seen.serverCPU, b.cpuRead, b.logRead = used-b.cpuRead, used, len(log)
	return seen, err
}

// startPrometheus returns a real Prometheus with the apps' usage in a block.
func startPrometheus(ctx context.Context, apps []app) (*backend, error) {
	dir, err := process.TempDir()
	if err != nil {
		return nil, err
	}
	queryLog := filepath.Join(dir, "queries.log")
	server, err := prom.Start(ctx, prom.Options{Config: fmt.Sprintf("global: {query_log_file: %q}", queryLog)})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	target, _ := url.Parse(server.URL) // an address that was just made
	b := tap(relay.To(target), queryLog, func() { server.Close(); _ = os.RemoveAll(dir) })
	b.serverURL = server.URL
	if err := fill(ctx, server, apps); err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

// fill loads the apps' usage from the cache, writing it there first if need be.
func fill(ctx context.Context, server *prom.Server, apps []app) error {
	cache, err := programs.CacheDir()
	if err != nil {
		return err
	}
	root, start := filepath.Join(cache, "bench"), time.Now().Truncate(reusePeriod)
	unlock, err := process.Lock(root)
	if err != nil {
		return err
	}
	defer unlock()
	// One value of each curve stands for the code that draws them.
	digest := sha256.Sum256(fmt.Append(nil, apps, scrapeInterval, apps[0].load().cores(start), apps[0].load().bytes(start)))
	saved := filepath.Join(root, fmt.Sprintf("%d-%x", start.Unix(), digest[:8]))
	if _, err := os.Stat(saved); err == nil {
		return server.Load(ctx, saved)
	}
	outdated, _ := filepath.Glob(filepath.Join(root, "[0-9]*"))
	for _, dir := range outdated {
		if filepath.Base(dir) < fmt.Sprint(start.Unix()) {
			_ = os.RemoveAll(dir)
		}
	}
	for _, a := range apps {
		if err := server.WriteUsage(ctx, a.usage(start)...); err != nil {
			return err
		}
	}
	partial := saved + ".partial"
	if err := errors.Join(os.RemoveAll(partial), server.Save(ctx, partial)); err != nil {
		return err
	}
	if err := os.Rename(partial, saved); err != nil {
		return err
	}
	return server.Load(ctx, saved)
}

// usage gives each pod's series around a moment.
func (a app) usage(start time.Time) []prom.Usage {
	usages := make([]prom.Usage, a.pods)
	for n := range usages {
		// The pods of an app share its level and differ in their noise.
		l := a.load() + load(300*n)
		u := prom.Usage{
			Namespace: a.namespace, Pod: a.pod(n), Container: containerName, CPU: l.cores, Memory: l.bytes,
			From: start.Add(-window - time.Hour), To: start.Add(reach), Interval: scrapeInterval,
		}
		switch {
		case a.period > 0:
			u.From = start.Add(-time.Duration(a.pods-n) * a.period)
			u.To, u.Interval = u.From.Add(a.period*3/4), 30*time.Second
		case a.age > 0:
			u.From = start.Add(-a.age)
		}
		usages[n] = u
	}
	return usages
}
