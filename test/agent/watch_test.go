package agent_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

const (
	watchStep = 5 * time.Minute
	// onsetAfter is past the observation, and two steps short of the next change.
	onsetAfter = 25 * time.Minute
)

// acceptedAt starts the agent on one pod of web, and returns once its lowered size is
// accepted and watched. The usage gains healthy series where edit leaves none.
func (w *world) acceptedAt(edit func(c *sandbox.Container, onset time.Time), policy ...string) (onset time.Time) {
	w.t.Helper()
	d, onset := web(1), time.Now().Add(onsetAfter).Truncate(2*time.Minute)
	c := &d.Containers[0]
	c.Usage.Waiting, c.Usage.OOMEvents = prom.Flat(0.02), prom.Flat(0)
	edit(c, onset)
	w.Deploy(d)
	w.policy("web", append(policy, auto)...)
	w.start()
	w.awaitRecord(webRecord, "the pod is observed", func(s *status) bool { return s.Pods.Observing == 1 })
	w.advance(watchStep)
	w.awaitRecord(webRecord, "the size is accepted", func(s *status) bool {
		return s.State.Open == nil && s.State.Accepted != nil && s.Watch != nil
	})
	return onset
}

// advanceTo returns once the agent has nothing more to read at that time.
func (w *world) advanceTo(at time.Time) {
	w.t.Helper()
	w.awaitTimer(measureLoop)
	w.advance(at.Sub(w.clock.Now()))
	w.awaitTimer(measureLoop)
}

func (w *world) awaitHarm(harm v1alpha1.Harm) {
	w.t.Helper()
	w.awaitRecord(webRecord, "the history shows "+string(harm), func(s *status) bool {
		return slices.ContainsFunc(s.History, func(h v1alpha1.HistoryEntry) bool { return h.Reason == string(harm) })
	})
}

func starves(c *sandbox.Container, onset time.Time) {
	c.Usage.CPU, c.Usage.Waiting = prom.Switch(0.2, onset, 0.07), prom.Switch(0.02, onset, 0.47)
}

func TestStarvationAfterAcceptancePutsTheCPUBackWhateverBecameOfThePolicy(t *testing.T) {
	t.Parallel()
	for name, then := range map[string]func(*world){
		"active": func(*world) {},
		"paused": func(w *world) {
			w.policy("web", auto, "paused: true")
			w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyPaused)
		},
		"invalid": func(w *world) {
			w.patch("web", &v1alpha1.AttunePolicy{}, `{"spec":{"metricsSource":{"prometheus":{"matchers":{"not a label":"x"}}}}}`)
			w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyInvalidConfig)
		},
		"deleted": func(w *world) {
			var policy v1alpha1.AttunePolicy
			w.Get("web", &policy)
			w.must(w.Sandbox.Client.Delete(w.t.Context(), &policy))
			w.awaitGone("web", &policy)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			onset := w.acceptedAt(starves)
			then(w)
			// A new agent has only the cluster to find the source by.
			w.stop()
			w.start()

			w.advanceTo(onset.Add(watchStep + time.Minute))
			w.must(w.checkSize("web", "1", "1Gi"))
			w.advanceTo(onset.Add(2*watchStep + time.Minute))
			w.awaitSize("web", "2", "1Gi")
			w.awaitHarm(v1alpha1.HarmStarvation)
			w.awaitRecord(webRecord, "the watch has ended", func(s *status) bool { return s.Watch == nil })
		})
	}
}

func TestThrottlingAfterAcceptancePutsTheLimitBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	onset := w.acceptedAt(func(c *sandbox.Container, onset time.Time) {
		c.CPULimit, c.Usage.Throttled = "4", prom.Switch(0, onset, 0.8)
	}, "cpu: {controlledValues: RequestsAndLimits}")
	limit := func() int64 { return w.Pods("web")[0].Spec.Containers[0].Resources.Limits.Cpu().MilliValue() }
	if limit() >= 4000 {
		t.Fatal("the limit was not lowered")
	}
	w.advanceTo(onset.Add(2*watchStep + time.Minute))
	w.awaitHarm(v1alpha1.HarmThrottle)
	w.Eventually("the limit is back", func() error { return want(limit(), 4000) })
}

func TestAChildsOOMKillAfterAcceptancePutsTheMemoryBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	onset := w.acceptedAt(func(c *sandbox.Container, onset time.Time) {
		c.CPU, c.MemoryLimit, c.Usage.OOMEvents = "240m", limitOver1Gi(), prom.Switch(0, onset, 1)
		// A limit falls only on evidence that includes a start.
		c.Usage.From = onset.Add(-160 * time.Hour)
	}, "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}")
	w.must(w.checkSize("web", "240m", "717Mi"))
	w.advanceTo(onset.Add(watchStep))
	pod := w.awaitSize("web", "240m", "1Gi")[0]
	w.awaitHarm(v1alpha1.HarmOOMKill)
	w.must(want(pod.Status.ContainerStatuses[0].RestartCount, 0))
}

func TestTheRecordSaysWhatTheWatchDoesNotSee(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	onset := w.acceptedAt(func(c *sandbox.Container, _ time.Time) { c.Usage.Waiting = prom.Flat(0) })
	w.advanceTo(onset)
	w.awaitRecord(webRecord, "pressure is missing", func(s *status) bool {
		return slices.Equal(s.Watch.Unseen, []v1alpha1.WatchSignal{v1alpha1.SignalPressure})
	})
	w.explains("web", "starvation is only inferred")

	w.prometheus.breakWith(down)
	w.advanceTo(onset.Add(watchStep))
	w.awaitRecord(webRecord, "the failure shows", func(s *status) bool { return strings.Contains(s.Watch.Failure, "closed the connection") })
	w.Eventually("the failure is counted", func() error { return w.atLeast(1, "attune_watch_failures_total", "workload=web") })

	w.prometheus.mend()
	w.advanceTo(onset.Add(2 * watchStep))
	w.awaitRecord(webRecord, "the failure has gone", func(s *status) bool { return s.Watch.Failure == "" })
	w.must(w.checkSize("web", "1", "1Gi"))
}

// It has a sandbox of its own, since every agent renews the one heartbeat.
func TestStarvationThatEndedWhileTheAgentWasDownPutsTheCPUBack(t *testing.T) {
	t.Parallel()
	w := newWorldIn(t, sandbox.New(t, sandbox.Options{Pods: true, Prometheus: true}))
	onset := w.acceptedAt(func(c *sandbox.Container, onset time.Time) {
		healthy := c.Usage
		starves(c, onset)
		passing := func(during, after prom.Curve) prom.Curve {
			return func(at time.Time) float64 {
				if at.Before(onset.Add(3 * watchStep)) {
					return during(at)
				}
				return after(at)
			}
		}
		c.Usage.CPU, c.Usage.Waiting = passing(c.Usage.CPU, healthy.CPU), passing(c.Usage.Waiting, healthy.Waiting)
	})
	w.stop()
	down := onset.Add(6 * watchStep).Sub(w.clock.Now())
	w.advance(down)
	// The heartbeat goes by the real clock.
	w.Eventually("the heartbeat is as old", func() error {
		var lease coordinationv1.Lease
		if err := w.Sandbox.Client.Get(t.Context(), client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: agentinfo.LeaseName}, &lease); err != nil {
			return err
		}
		lease.Spec.RenewTime = new(metav1.NewMicroTime(time.Now().Add(-down)))
		return w.Sandbox.Client.Update(t.Context(), &lease)
	})
	w.start()
	w.awaitSize("web", "2", "1Gi")
	w.awaitHarm(v1alpha1.HarmStarvation)
}
