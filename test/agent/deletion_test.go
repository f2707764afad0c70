package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/internal/workload/hpa"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/sandbox/kubelet"
)

// orphan deletes web's policy, and waits until its record has none.
func (w *world) orphan() {
	w.t.Helper()
	w.kubectl("delete", "attunepolicy", "web", "-n", w.Name, "--timeout=1m")
	w.awaitOrphaned()
}

func (w *world) awaitOrphaned() {
	w.t.Helper()
	w.Eventually("the record has no policy", func() error {
		var record v1alpha1.AttuneWorkload
		w.Get(webRecord, &record)
		return want(record.Orphaned() && record.Status.State.Orphan != nil && record.Status.ObservedGeneration == record.Generation, true)
	})
}

func (w *world) deleteRecord() {
	w.t.Helper()
	w.must(w.Sandbox.Client.Delete(w.t.Context(), &v1alpha1.AttuneWorkload{ObjectMeta: metav1.ObjectMeta{Namespace: w.Name, Name: webRecord}}))
}

func TestARecordGoesThirtyDaysAfterItsPodsAreBackAndSaysWhatHoldsThat(t *testing.T) {
	t.Parallel()
	w := newScaledWorld(t, 1)
	w.policy("web", auto)
	w.start()
	w.observe(webRecord, 1)
	w.awaitTarget(100)

	w.orphan()
	w.awaitActivity(webRecord, v1alpha1.ActivityOrphaned)
	w.awaitTarget(100)
	w.replacement()
	w.awaitTarget(60)
	w.awaitRecord(webRecord, "the pods are back", func(s *status) bool { return s.State.Orphan.RestoredAt != nil })

	w.refuse(hpaResource)
	w.advance(30 * 24 * time.Hour)
	w.Eventually("doctor names the cause", func() error { return w.doctorFails("deletion", "patch "+hpaResource) })
	w.api.inject(nil)
	w.advance(time.Minute)
	w.awaitGone(webRecord, &v1alpha1.AttuneWorkload{})
	h := &hpa.Autoscaler{}
	if w.Get("web", h); len(h.Annotations) != 1 {
		t.Errorf("the HPA still has %v", h.Annotations)
	}
}

func TestAKillAfterThePolicyIsGonePutsTheMemoryBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(fitting("web"))
	w.policy("web", auto, "memory: {allowDecrease: true}")
	w.start()
	w.observe(webRecord, 1)
	pod := w.awaitSize("web", "240m", "717Mi")[0]

	w.orphan()
	w.Control(pod).Kill("app", kubelet.OOMKilled)
	w.awaitSize("web", "240m", "1Gi")
	w.Eventually("the record has the event", func() error {
		var list eventsv1.EventList
		w.must(w.Sandbox.Client.List(t.Context(), &list, client.InNamespace(w.Name)))
		return want(slices.ContainsFunc(list.Items, func(e eventsv1.Event) bool {
			return e.Regarding.Name == webRecord && e.Reason == string(v1alpha1.ReasonReverted)
		}), true)
	})
}

func TestAPolicyAndItsNamespaceGoWithTheAgentDown(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(web(1))
	w.policy("web", auto)
	w.start()
	w.awaitSize("web", "1", "1Gi")
	w.stop()

	w.kubectl("delete", "attunepolicy", "web", "-n", w.Name, "--timeout=1m")
	w.Get(webRecord, &v1alpha1.AttuneWorkload{})
	w.must(w.Sandbox.Client.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: w.Name}}))
	w.awaitGone(webRecord, &v1alpha1.AttuneWorkload{})
	w.Eventually("the namespace is gone", func() error {
		err := w.Sandbox.Client.Get(t.Context(), client.ObjectKey{Name: w.Name}, &corev1.Namespace{})
		return want(err != nil && client.IgnoreNotFound(err) == nil, true)
	})
}

func TestAReplacedPolicyKeepsTheCooldownAndARecreatedWorkloadItsRaise(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Deploy(web(1))
	w.policy("web", auto)
	w.start()
	w.observe(webRecord, 1)
	var before, after v1alpha1.AttuneWorkload
	w.Get(webRecord, &before)

	file := filepath.Join(t.TempDir(), "object.yaml")
	save := func(kind string) string {
		manifest := w.Sandbox.Kubectl(t, "get", kind, "web", "-n", w.Name, "-o", "yaml").Stdout
		w.must(os.WriteFile(file, []byte(strings.ReplaceAll(manifest, `cpu: "2"`, `cpu: "3"`)), 0o600))
		return file
	}
	w.kubectl("replace", "--force", "-f", save("attunepolicy"))
	w.awaitRecord(webRecord, "the new policy waits", func(s *status) bool {
		return s.State.Orphan == nil && len(verdict.Find(s, v1alpha1.ReasonCooldownActive)) > 0
	})
	w.awaitPass()
	w.must(w.checkSize("web", "1", "1Gi"))

	w.kubectl("delete", "--cascade=foreground", "-f", save("deployment"))
	w.awaitOrphaned()
	w.createdBy(func() { w.kubectl("create", "-f", file) })
	if note := w.awaitEvents(v1alpha1.ReasonManualRaiseHeld)[0].Note; !strings.Contains(note, "to 3 in the pod template") {
		t.Errorf("the event says %q", note)
	}
	w.advance(2 * time.Hour)
	w.awaitPass()
	w.must(w.checkSize("web", "3", "1Gi"))
	if w.Get(webRecord, &after); after.UID != before.UID || len(after.Status.History) != 1 {
		t.Errorf("the record %s became %s, with the history %+v", before.UID, after.UID, after.Status.History)
	}
}

func (w *world) doctorFails(check, fix string) error {
	report, err := doctor.Run(w.t.Context(), w.Sandbox.Config, w.Sandbox.Client, doctor.Options{Namespace: w.Name})
	if err != nil {
		return err
	}
	for _, c := range report.Checks {
		if c.ID == check && (c.Status != doctor.StatusFail || !strings.Contains(c.Fix, fix)) {
			return fmt.Errorf("it says %+v", c)
		} else if c.ID == check {
			return nil
		}
	}
	return fmt.Errorf("there is no check %s", check)
}
