package agent_test

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/trial"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

var crashEvery = flag.Int("crash-every", 60, "kill the agent at every nth write to 60 pods; 1 takes minutes")

func TestAChangeCompletesOnceWhicheverWritesFail(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		pods       int32
		crashEvery int
	}{
		"killed at every write to 2 pods": {2, 1},
		"every write to 60 pods fails":    {60, *crashEvery},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, d := newWorld(t), web(c.pods)
			usage := d.Containers[0]
			d.Containers, d.Node = []sandbox.Container{{CPU: "2", Memory: "1Gi"}}, w.AddNode("200", "200Gi")
			w.AddUsage(w.Deploy(d)[:1], usage)
			w.policy("web", "updateStrategy: {type: Auto, maxConcurrentResizes: 50, cooldown: 24h}")
			s := &saboteur{world: w, crashEvery: c.crashEvery, resizes: map[string]int{}, turn: map[write]turn{}, sincePod: map[write]int{}}
			w.api.inject(s.fail)
			w.start()

			s.restartUntil("the pods are observed", func(*status) bool { return w.observing() == c.pods })
			w.advance(5 * time.Minute)
			record := s.restartUntil("the change has passed", func(s *status) bool { return s.State.Open == nil && w.tracked("web") == 0 })
			w.stop()

			w.must(w.checkSize("web", "1", "1Gi"))
			if h := record.History; len(h) != 1 || h[0].Result != v1alpha1.ResultSuccess || h[0].Pods != c.pods || record.State.LastID != 1 {
				t.Errorf("want one change that reached all pods, got %+v", h)
			}
			for _, pod := range w.Pods("web") {
				if last := workload.NewPod(pod).Trial; s.resizes[pod.Name] != 1 || pod.Generation != 2 || last.Phase != trial.Passed {
					t.Errorf("pod %s was resized %d times, to generation %d, and has the trial %+v", pod.Name, s.resizes[pod.Name], pod.Generation, last)
				}
			}
			t.Logf("%d failed writes, %d kills", s.failures, s.kills)
		})
	}
}

func (w *world) tracked(app string) (count int) {
	for _, pod := range w.Pods(app) {
		if pod.Labels[v1alpha1.LabelTracked] != "" {
			count++
		}
	}
	return count
}

// saboteur fails each write once: by turns it loses the request and lets the
// repeat through, or loses the answer. At some failures it also kills the agent.
type saboteur struct {
	*world

	crashEvery int

	mu   sync.Mutex
	turn map[write]turn
	// sincePod counts the other writes since the last one to a pod.
	sincePod        map[write]int
	resizes         map[string]int
	failures, kills int
	// dead keeps a killed agent's last writes from leaving it.
	dead bool
}

type turn int

const (
	loseRequest turn = iota
	letThrough
	loseAnswer
	turns
)

var errInjected = errors.New("injected failure")

func (s *saboteur) fail(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dead {
		return nil, errInjected
	}
	// A restart rewrites the status first, so failing that for ever would end all progress.
	if strings.HasPrefix(attempt.resource, "pods") {
		clear(s.sincePod)
	} else if s.sincePod[attempt]++; s.sincePod[attempt] > int(turns) {
		return send()
	}
	if _, seen := s.turn[attempt]; !seen {
		// Half of the objects begin with each kind of failure.
		s.turn[attempt] = []turn{loseRequest, loseAnswer}[len(s.turn)%2]
	}
	this := s.turn[attempt]
	s.turn[attempt] = (this + 1) % turns
	switch this {
	case letThrough:
		return s.deliver(attempt, send)
	case loseAnswer:
		if response, err := s.deliver(attempt, send); err == nil {
			response.Body.Close()
		}
	default: // The request is lost.
	}
	s.failures++
	s.dead = s.failures%s.crashEvery == 0
	return nil, errInjected
}

func (s *saboteur) deliver(attempt write, send func() (*http.Response, error)) (*http.Response, error) {
	response, err := send()
	if err != nil || attempt.resource != "pods/resize" || response.StatusCode != http.StatusOK {
		return response, err
	}
	s.resizes[attempt.name]++
	var pod corev1.Pod
	if err := s.Sandbox.Client.Get(s.t.Context(), s.Key(attempt.name), &pod); err != nil || pod.Labels[v1alpha1.LabelTracked] != "true" {
		s.t.Errorf("pod %s was resized without being tracked (%v)", attempt.name, err)
	}
	return response, nil
}

// restartUntil replaces each killed agent, until the record satisfies holds.
func (s *saboteur) restartUntil(what string, holds func(*status) bool) *status {
	s.t.Helper()
	var record v1alpha1.AttuneWorkload
	sandbox.EventuallyWithin(s.t, 3*time.Minute+20*time.Minute/time.Duration(*crashEvery), what, func() error {
		s.mu.Lock()
		dead := s.dead
		s.mu.Unlock()
		if dead {
			s.stop()
			s.mu.Lock()
			s.dead, s.kills = false, s.kills+1
			s.mu.Unlock()
			s.start()
		}
		record = v1alpha1.AttuneWorkload{}
		if err := s.Sandbox.Client.Get(s.t.Context(), s.Key(webRecord), &record); err != nil || holds(&record.Status) {
			return err
		}
		return fmt.Errorf("the pods are %+v, and the verdicts %+v", record.Status.Pods, record.Status.Verdicts)
	})
	return &record.Status
}
