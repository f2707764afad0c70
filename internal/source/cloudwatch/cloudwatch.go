// Package cloudwatch derives container usage from the metrics that Container
// Insights publishes in its enhanced mode.
package cloudwatch

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/lru"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/source/wire"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
)

const backend = "CloudWatch"

// Config says which cluster to read, and as whom.
type Config struct {
	AWS     aws.Config
	Cluster string

	// Transport is required. It is where the dial guard goes.
	Transport http.RoundTripper
	Limits    wire.Limits
	Observe   wire.Observer
	Now       func() time.Time
}

// Source is a usage.Source and Lagging. Container Insights has no throttling.
type Source struct {
	config Config
	client *sdk.Client
	pacer  *wire.Pacer
	// missing holds a missingMetric by usage.Workload.
	missing *lru.Cache
}

var _ interface {
	usage.Source
	usage.Lagging
} = (*Source)(nil)

// New makes no request.
func New(config Config) *Source {
	config.Limits = config.Limits.WithDefaults()
	client := sdk.NewFromConfig(config.AWS, func(o *sdk.Options) {
		o.HTTPClient = newWholeBodies(config.Transport, config.Limits)
		// The caller retries, and each attempt is billed.
		o.Retryer = aws.NopRetryer{}
	})
	return &Source{config: config, client: client, pacer: wire.NewPacer(config.Limits, config.Observe), missing: lru.New(maxMissing)}
}

// Close drops idle connections.
func (s *Source) Close() { wire.CloseIdle(s.config.Transport) }

// Lag covers the 15 minutes that a new pod's metrics may take to be listed.
func (*Source) Lag() time.Duration { return 20 * time.Minute }

// Describe implements usage.Source. No one expression gives the samples, so it
// states the derivation.
func (s *Source) Describe(w usage.Workload, _ usage.Sampling) v1alpha1.Query {
	describe := func(d derivation) string {
		return fmt.Sprintf("%s of %s / %s * %s, for ClusterName=%q Namespace=%q FullPodName=%q",
			d.statistic, d.containerShare, d.podShare, d.podAmount, s.config.Cluster, w.Namespace, w.Pods.Prefix+"*")
	}
	return v1alpha1.Query{
		Backend: string(settings.BackendCloudWatch), Address: s.config.AWS.Region + "/" + s.config.Cluster,
		CPU: describe(cpu), Memory: describe(memory),
	}
}

// call runs one API call within the limits, and puts its failure into words. A
// throttled call is sent again, since the pages before it are already paid for.
func (s *Source) call(ctx context.Context, operation string, send func(context.Context) error) error {
	// The quota is by the second, and allows about four full pages.
	throttled := wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.25, Steps: 4}
	for {
		err := s.pacer.Do(ctx, operation, "", func(ctx context.Context) error {
			if err := send(ctx); err != nil {
				return failureOf(operation, err)
			}
			return nil
		})
		if err == nil || usage.AsError(err).Cause != usage.CauseRateLimited || throttled.Steps == 0 {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(throttled.Step()):
		}
	}
}
