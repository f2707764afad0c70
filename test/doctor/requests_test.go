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
	s := healthy(t)
	count := func(policies int) map[string]int {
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
		// Discovery is the client's own, and nodes are read only once a pod has shrunk.
		for _, path := range []string{"/api", "/apis", "/api/v1/nodes", "/api/v1/namespaces/kube-system/configmaps/cluster-autoscaler-status"} {
			delete(calls, "GET "+path)
		}
		return calls
	}
	if diff := cmp.Diff(count(2), count(30)); diff != "" {
		t.Error(diff)
	}
}
