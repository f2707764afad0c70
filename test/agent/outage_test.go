package agent_test

import (
	"net/http"
	"strings"
	"testing"

	"attune.io/attune/pkg/api/v1alpha1"
)

func TestAFailingBackendIsNamedResizesNothingAndRecovers(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		cause  string
	}{
		"down": {down, "closed the connection"},
		"slow": {slow, "did not answer in time"},
		"html": {loginPage, "HTML"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Deploy(web(1))
			w.prometheus.breakWith(c.answer)
			w.policy("web", auto)
			w.start("--prometheus-timeout=3s")

			ready := w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyMetricsUnavailable)
			if !strings.Contains(ready.Message, c.cause) {
				t.Errorf("the message %q does not say %q", ready.Message, c.cause)
			}
			w.must(w.checkSize("web", "2", "1Gi"))

			w.prometheus.mend()
			w.skipBackoff(measureLoop)
			w.awaitCondition("web", v1alpha1.ConditionReady, v1alpha1.ReadyMonitoring)
			w.awaitSize("web", "1", "1Gi")
		})
	}
}
