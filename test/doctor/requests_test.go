package doctor_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"

	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/sandbox"
)

type counting struct {
	http.RoundTripper

	mu    *sync.Mutex
	calls map[string]int
}

func (c counting) RoundTrip(request *http.Request) (*http.Response, error) {
	c.mu.Lock()
	c.calls[request.Method+" "+request.URL.Path]++
	c.mu.Unlock()
	return c.RoundTripper.RoundTrip(request)
}

func TestRequestsDoNotGrowWithThePolicies(t *testing.T) {
	t.Parallel()
	// Nothing is resized, because a shrunk pod makes doctor read more.
	s := newScene(t, sandbox.Shared(t))
	s.web(idle)
	s.policy("web", onWeb, fromShared)
	s.awaitReady("web")
	count := func(policies int) (calls map[string]int, total int) {
		for i := range policies {
			s.policy(fmt.Sprint("p", i), fmt.Sprintf("targetRef: {kind: Deployment, name: gone-%d}", i), fromShared)
		}
		calls, mu := map[string]int{}, &sync.Mutex{}
		config := rest.CopyConfig(s.config)
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return counting{next, mu, calls} })
		reader, err := sandbox.NewClient(config)
		s.must(err)
		report, err := doctor.Run(t.Context(), config, reader, s.options)
		s.must(err)
		if found := checkOf(report, "target-name").Findings; len(found) != 1 || len(found[0].Objects) != policies {
			t.Errorf("%d policies with one cause give %s", policies, describe(found))
		}
		for _, n := range calls {
			total += n
		}
		return calls, total
	}
	// Other tests change the cluster meanwhile, which may call for another list or two.
	const unrelated = 4
	few, before := count(2)
	if many, after := count(30); after > before+unrelated {
		t.Errorf("%d requests for 2 policies, and %d for 30: %s", before, after, cmp.Diff(few, many))
	}
}
