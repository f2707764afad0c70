package agent_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

// windowReads notes the queries for CPU usage that pass the gateway.
type windowReads struct {
	mu           sync.Mutex
	whole, short []string
}

func (w *world) watchWindowReads() *windowReads {
	reads := &windowReads{}
	w.prometheus.breakWith(func(out http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		request.Body = io.NopCloser(bytes.NewReader(body))
		w.prometheus.proxy.ServeHTTP(out, request)
		form, _ := url.ParseQuery(string(body))
		start, _ := strconv.ParseFloat(form.Get("start"), 64)
		end, _ := strconv.ParseFloat(form.Get("end"), 64)
		reads.mu.Lock()
		defer reads.mu.Unlock()
		switch query := form.Get("query"); {
		case !strings.Contains(query, "rate(container_cpu_usage") || end == start:
		case end-start > (24 * time.Hour).Seconds():
			reads.whole = append(reads.whole, query)
		default:
			reads.short = append(reads.short, query)
		}
	})
	return reads
}

// of returns those of some workloads whose whole windows, and whose last steps, have been read.
func (r *windowReads) of(names ...string) (whole, short []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	in := func(queries []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(strings.Join(queries, " "), name+"-") })
	}
	return in(r.whole), in(r.short)
}

func (w *world) awaitReads(reads *windowReads, names []string, whole ...string) {
	w.t.Helper()
	w.Eventually(fmt.Sprint("only these windows have been read: ", whole), func() error {
		got, short := reads.of(names...)
		if !slices.Equal(got, whole) || len(short) == 0 {
			return fmt.Errorf("got the windows of %v, and the last steps of %v", got, short)
		}
		return nil
	})
	w.awaitTimer(measureLoop)
}

func TestARestartReadsTheWindowsInTurnAndWritesNothing(t *testing.T) {
	t.Parallel()
	w, names := newWorld(t), []string{"ant", "bee", "cat", "dog", "elk"}
	for _, name := range names {
		d := web(1)
		d.Name = name
		w.Deploy(d)
	}
	measured := func(name string) {
		w.awaitRecord("deployment-"+name, "there is a next size", recommends)
		w.awaitCondition(name, v1alpha1.ConditionReady, v1alpha1.ReadyMonitoring)
	}
	for _, name := range names[:4] {
		w.policy(name)
	}
	w.start()
	for _, name := range names[:4] {
		measured(name)
	}
	w.stop()
	reads, before := w.watchWindowReads(), len(w.api.attempts())
	w.start()

	w.awaitReads(reads, names)
	w.advance(9 * time.Minute)
	w.awaitReads(reads, names, "ant")
	if writes := w.api.attempts()[before:]; len(writes) > 0 {
		t.Errorf("the restart wrote %v", writes)
	}

	// Neither an edited policy nor a new workload waits for a turn.
	w.policy("dog", "cpu: {overhead: 50}")
	w.policy("elk")
	measured("elk")
	w.awaitReads(reads, names, "ant", "dog", "elk")
	w.advance(22 * time.Minute)
	w.awaitReads(reads, names, names...)
}

func TestAfterARestartNothingWaitsThatTheRecordNoLongerDescribes(t *testing.T) {
	t.Parallel()
	for name, whileDown := range map[string]func(*world){
		"old evidence": func(w *world) { w.advance(2*time.Hour + time.Minute) },
		"other defaults": func(w *world) {
			w.Apply(`{apiVersion: attune.io/v1alpha1, kind: AttuneNamespaceDefaults, metadata: {name: team}, spec: {metricsSource: {historyWindow: 120h}}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Deploy(web(1))
			w.policy("web")
			w.start()
			before := w.awaitRecord(webRecord, "there is a next size", recommends).Receipt.Evidence.Query.Start
			w.stop()
			whileDown(w)
			w.start()
			w.awaitRecord(webRecord, "the window has been read again", func(s *status) bool {
				return s.Receipt.Evidence.Query.Start.Sub(before.Time) > time.Hour
			})
		})
	}
}

func TestStoredEvidenceLowersNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.acceptedAt(func(*sandbox.Container, time.Time) {})
	w.stop()
	// The cooldown ends, and the stored receipt calls for the next step down.
	w.advance(time.Hour)
	release := w.prometheus.hold()
	defer release()
	w.start()
	w.awaitVerdictSaying(webRecord, v1alpha1.ReasonInsufficientData, "usage has not been read yet")
	w.must(w.checkSize("web", "1", "1Gi"))
	release()
	w.awaitSize("web", "500m", "1Gi")
}

func TestUsageThatOutgrowsARequestDoesNotWaitForItsTurn(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	onset := w.acceptedAt(func(c *sandbox.Container, onset time.Time) { c.Usage.CPU = prom.Switch(0.2, onset, 1.5) })
	w.stop()
	w.advance(onset.Sub(w.clock.Now()))
	reads := w.watchWindowReads()
	w.start()
	w.awaitReads(reads, []string{"web"})
	// Its turn is half an hour away.
	w.advance(3*watchStep + time.Minute)
	w.awaitRow(v1alpha1.CauseBackUp)
	w.awaitSize("web", "1800m", "1Gi")
}
