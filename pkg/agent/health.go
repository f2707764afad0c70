package agent

import (
	"errors"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/version"
	"attune.io/attune/pkg/agent/internal/heartbeat"
	"attune.io/attune/pkg/agent/internal/telemetry"
)

func (p *parts) addHeartbeat() error {
	info := agentinfo.Info{
		Version: version.String(), Algorithm: recommend.Algorithm, Pod: podName(),
		StartedAt: time.Now().UTC().Truncate(time.Second), WatchNamespaces: p.flags.watchNamespaces,
		Shard: p.flags.shard.Shard,
		Flags: agentinfo.Flags{
			AllowLoopbackEndpoints: p.flags.allowLoopback, EnableWebhooks: p.flags.enableWebhooks, LeaderElect: p.flags.leaderElect,
			MaxPrometheusSeries: p.flags.limits.MaxSeries, PrometheusTimeout: metav1.Duration{Duration: p.flags.limits.Timeout},
			WebhookName: p.flags.webhooks.name, WebhookIssueCertificate: p.flags.webhooks.issue,
			MetricsSecure: p.flags.secureMetrics && p.flags.metricsAddress != off, OwnDatadogKeys: p.flags.sources.rules.DatadogSecret != "",
		},
	}
	p.heartbeat = &heartbeat.Writer{
		Client: p.manager.GetClient(), Live: p.manager.GetAPIReader(), Progress: p.progress, Upkeep: p.keepers.upkeep, RefusedScrape: p.endpoint.LastRefused,
		Agent: agentinfo.Agent{Info: info, Namespace: p.Namespace, Lease: info.Shard.Named(agentinfo.LeaseName)},
	}
	return p.manager.Add(p.heartbeat)
}

// addProbes makes a standby ready too, since it must not hold up a rollout.
func (p *parts) addProbes() error {
	return errors.Join(
		p.manager.AddHealthzCheck("loops", p.progress.Check),
		p.manager.AddReadyzCheck("watches", func(*http.Request) error {
			if !p.cache.HasSynced() {
				return errors.New("still reading the cluster")
			}
			return nil
		}),
	)
}

func (p *parts) addMetricsServer() error {
	if p.flags.metricsAddress == off {
		return nil
	}
	return p.endpoint.Setup(p.manager, p.flags.metricsAddress, p.flags.secureMetrics, &telemetry.Page{
		Registered: prometheus.Gatherers{p.metrics.Registry, ctrlmetrics.Registry},
		Gauges: telemetry.Gauges{
			Cache: p.cache, Dependencies: p.dependencies, Leads: p.leads, Shard: p.flags.shard.Shard,
			Stalled: func() bool { return p.progress.Stalled() != "" },
		},
	})
}
