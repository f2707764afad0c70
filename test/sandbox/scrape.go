package sandbox

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/rest"
)

// metricsToken returns the token of an account that is bound to the chart's role for scrapers.
func (s *Sandbox) metricsToken(ctx context.Context) (string, error) {
	s.scraper.Lock()
	defer s.scraper.Unlock()
	if s.scraper.token != "" {
		return s.scraper.token, nil
	}
	account, err := s.ServiceAccount(ctx, AgentNamespace, "scraper")
	if err != nil {
		return "", err
	}
	err = s.Apply(ctx, AgentNamespace, fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: scraper},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s-metrics-reader}, subjects: [{kind: User, name: %q}]}`, releaseName, account.UserName))
	if err != nil {
		return "", err
	}
	// The agent would keep a refusal for half a minute.
	if err = s.AwaitScraper(ctx, account.UserName); err == nil {
		s.scraper.token = account.Config.BearerToken
	}
	return s.scraper.token, err
}

// AwaitScraper waits until a user may get /metrics.
func (s *Sandbox) AwaitScraper(ctx context.Context, user string) error {
	return Poll(ctx, func() error {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: user, NonResourceAttributes: &authorizationv1.NonResourceAttributes{Verb: "get", Path: "/metrics"},
		}}
		if err := s.Client.Create(ctx, review); err != nil || review.Status.Allowed {
			return err
		}
		return fmt.Errorf("%s may not get /metrics", user)
	})
}

// MetricsURL is where an agent with the chart's flags serves its metrics.
func (s *Sandbox) MetricsURL(address string) string {
	if slices.Contains(s.installation.args, "--metrics-secure=true") {
		return "https://" + address + "/metrics"
	}
	return "http://" + address + "/metrics"
}

// Metrics returns an agent's page.
func (s *Sandbox) Metrics(ctx context.Context, url string) ([]byte, error) {
	if strings.HasPrefix(url, "http:") {
		return Scrape(ctx, url, "")
	}
	token, err := s.metricsToken(ctx)
	if err != nil {
		return nil, err
	}
	return Scrape(ctx, url, token)
}

// Scrape gets a page as Prometheus does under the chart's ServiceMonitor. An empty token is not sent.
func Scrape(ctx context.Context, url, token string) ([]byte, error) {
	scraper, err := rest.HTTPClientFor(&rest.Config{BearerToken: token, TLSClientConfig: rest.TLSClientConfig{Insecure: true}})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := scraper.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answers %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}
