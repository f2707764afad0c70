package sources_test

import (
	"archive/tar"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"

	"attune.io/attune/test/backends"
	"attune.io/attune/test/sandbox"
)

// querier is like OpenShift's: it lets in the query account, by the API server's word.
func (c *cluster) querier(seen *sync.Map) *backends.Server {
	return backends.Front(c.t, c.Prometheus.URL, func(r *http.Request) int {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
		if err := c.Client.Create(r.Context(), review); err != nil || !review.Status.Authenticated {
			return http.StatusUnauthorized
		}
		seen.Store(token, true)
		if review.Status.User.Username != queryAccount {
			return http.StatusForbidden
		}
		return http.StatusOK
	})
}

func TestTheQueryAccountsTokenGoesOnlyToTheAdministratorsAddress(t *testing.T) {
	c := newCluster(t)
	source := "prometheus: {address: '" + c.querier(&sync.Map{}).URL + "'}"
	c.defaults(source)
	n := c.tenant()
	n.policy("")
	n.awaitUsage("prometheus")
	n.policy(source)
	n.awaitFailure("HTTP 401")
	c.must(c.CheckAgentPermissions())
}

func TestNoPlantedSecretIsInLogsStatusEventsMetricsOrBundles(t *testing.T) {
	const planted = "planted-"
	c, tokens := newClusterWithoutAgent(t), &sync.Map{}
	querier := c.querier(tokens)
	bearer := backends.Front(t, c.Prometheus.URL, backends.Bearer(planted+"token"))
	managed := backends.Front(t, c.Prometheus.URL, backends.SignedBy(backends.Assumed))
	c.start("--allowed-credential-hosts=" + strings.TrimPrefix(managed.URL, "https://"))
	c.defaults("prometheus: {address: '" + querier.URL + "'}")
	sources := []struct{ backend, source string }{
		{"prometheus", "podAggregation: Max"},
		{"prometheus", "prometheus: {address: '" + bearer.URL + "?engine=" + planted + "url', bearerTokenSecret: {name: reader, key: token}, " +
			"headers: {X-Code: " + planted + "header}, queryParameters: {max_lookback: " + planted + "parameter}}"},
		{"prometheus", "prometheus: {address: '" + managed.URL + "', sigv4: {region: eu-west-1, roleArn: '" + backends.Role + "'}}"},
		{"datadog", datadog},
		{"cloudwatch", cloudWatch},
	}
	tenants := make([]tenant, len(sources))
	for i, s := range sources {
		tenants[i] = c.tenant()
		tenants[i].Apply(datadogSecret + "\n---\n{apiVersion: v1, kind: Secret, metadata: {name: reader}, stringData: {token: " + planted + "token}}")
		tenants[i].policy(s.source)
	}
	for i, s := range sources {
		tenants[i].awaitUsage(s.backend)
	}
	// Each server now repeats what it is sent.
	for _, server := range []*backends.Server{querier, bearer, managed, c.datadog} {
		server.Break(backends.Echo(http.StatusBadRequest))
	}
	c.cloudWatch.Break(backends.AWSError(http.StatusBadRequest, "ValidationError"))
	for i, s := range sources {
		tenants[i].policy(s.source + ", historyWindow: 6d")
	}
	for _, n := range tenants {
		n.awaitFailure("HTTP 400")
	}

	forbidden := []string{planted, base64.StdEncoding.EncodeToString([]byte(planted + "t"))}
	for token := range tokens.Range {
		forbidden = append(forbidden, fmt.Sprint(token))
	}
	get := func(kind, path string) func() string {
		return func() string { return c.Kubectl(t, "get", kind, "-A", "-o", "jsonpath="+path).Stdout }
	}
	plugin := func(args ...string) func() string {
		return func() string { return tenants[1].plugin(nil, args...) }
	}
	for place, output := range map[string]struct {
		read  func() string
		proof string
	}{
		"the log":           {c.agent.Log, "HTTP 400"},
		"records":           {get("attuneworkloads", "{.items}"), "HTTP 400"},
		"policies' status":  {get("attunepolicies", "{.items[*].status}"), "MetricsUnavailable"},
		"events":            {get("events", "{.items}"), "AttunePolicy"},
		"the agent's Lease": {get("leases", "{.items}"), "attune.io/agent"},
		"metrics":           {c.metrics, "attune_prometheus_query_duration_seconds"},
		"the bundle":        {tenants[1].bundle, "HTTP 400"},
		"doctor":            {plugin("doctor"), bearer.URL},
		"explain":           {plugin("explain", "deploy/web", "--live", "-o", "json"), "HTTP 400"},
	} {
		// Each place is written in its own time. A secret in any reading fails.
		tenants[1].Eventually(place+" is worth searching", func() error {
			text := output.read()
			for _, secret := range forbidden {
				if at := strings.Index(text, secret); at >= 0 {
					t.Errorf("%s holds a secret: %.300s", place, text[max(0, at-200):])
				}
			}
			if !strings.Contains(text, output.proof) {
				return fmt.Errorf("it lacks %q", output.proof)
			}
			return nil
		})
	}
}

func (c *cluster) metrics() string {
	text, err := c.Metrics(c.t.Context(), c.agent.MetricsURL)
	c.must(err)
	return string(text)
}

// bundle returns doctor's report and every file of a bundle of the whole cluster.
func (n tenant) bundle() string {
	c := n.cluster
	path := filepath.Join(c.t.TempDir(), "bundle.tar.gz")
	var text strings.Builder
	text.WriteString(n.plugin(nil, "doctor", "-A", "--bundle", path))
	file, err := os.Open(path)
	c.must(err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	c.must(err)
	for files := tar.NewReader(unzipped); ; {
		if _, err := files.Next(); errors.Is(err, io.EOF) {
			return text.String()
		}
		_, err := io.Copy(&text, files)
		c.must(err)
	}
}

func TestAnAdministratorsPasswordServesEveryNamespaceAndOnlyThisCluster(t *testing.T) {
	c := newCluster(t)
	store := backends.Front(t, c.Prometheus.URL, backends.Basic("me", "hush"))
	c.must(c.Apply(t.Context(), sandbox.AgentNamespace, "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {username: me, password: hush}}"))
	c.defaults("prometheus: {address: '" + store.URL + "', basicAuthSecret: {name: login}}")
	n := c.tenant()
	n.policy("")
	n.awaitUsage("prometheus")
	c.says(n.plugin(nil, "explain", "deploy/web", "--live", "-o", "json"), "metricsSource.prometheus.basicAuthSecret.name")
	c.says(n.plugin(nil, "scan"), "deploy/web app 1 2")
	n.policy("prometheus: {matchers: {cluster: theirs}}")
	n.awaitFailure("matchers could read another cluster's")
}
