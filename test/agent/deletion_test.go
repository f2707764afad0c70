package agent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor"
)

func TestADeletionThatARefusedWriteHoldsSaysSoAndEndsOnceItIsTaken(t *testing.T) {
	t.Parallel()
	for _, resource := range []string{hpaResource, "pods"} {
		t.Run(resource, func(t *testing.T) {
			t.Parallel()
			w, fix := newScaledWorld(t, 1), "patch "+resource
			w.policy("web", auto)
			w.start()
			w.observe(webRecord, 1)
			w.awaitTarget(100)

			w.refuse(resource)
			var policy v1alpha1.AttunePolicy
			w.Get("web", &policy)
			w.must(w.Sandbox.Client.Delete(t.Context(), &policy))
			if ready := w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyDeleting); !strings.Contains(ready.Message, fix) {
				t.Errorf("Ready says %q", ready.Message)
			}
			w.Eventually("doctor names the cause", func() error { return w.doctorFails("deletion", fix) })

			w.api.inject(nil)
			w.advance(time.Minute)
			w.awaitGone("web", &policy)
			w.awaitTarget(60)
		})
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
