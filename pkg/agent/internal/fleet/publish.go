// Package fleet publishes a summary of the cluster's policies in one ConfigMap,
// for tools that collect from many clusters.
package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/agent/internal/refusal"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	reportKey = "report.json"
	// pageSize bounds the memory of a pass, since a policy's status can be large.
	pageSize    = 100
	retry       = 30 * time.Second
	passTimeout = 5 * time.Minute
)

// Options configure a Publisher.
type Options struct {
	// Live must read from the API server, not a cache: a process may hold only some
	// namespaces, and the report is of all that the installation serves.
	Live   client.Reader
	Writer client.Writer
	Clock  clock.Clock
	// Namespaces is empty for all.
	Namespaces []string
	// Reaches is false for a cluster policy that selects none of them.
	Reaches   func(*v1alpha1.AttuneClusterPolicy) bool
	ConfigMap client.ObjectKey
	Cluster   string
	Interval  time.Duration
}

// Publisher keeps the ConfigMap. Only the leader runs it.
type Publisher struct {
	Options

	succeeded, failed prometheus.Counter
	last              atomic.Pointer[agentinfo.Upkeep]
}

// New returns a Publisher, and registers its counter.
func New(options Options, registry prometheus.Registerer) *Publisher {
	total := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "attune_fleet_report_export_total", Help: "Attempts to bring the fleet report up to date.",
	}, []string{"result"})
	return &Publisher{Options: options, succeeded: total.WithLabelValues("success"), failed: total.WithLabelValues("failed")}
}

// Upkeep returns how the last attempt ended, if there was one.
func (p *Publisher) Upkeep() []agentinfo.Upkeep {
	if last := p.last.Load(); last != nil {
		return []agentinfo.Upkeep{*last}
	}
	return nil
}

// Start publishes until the context ends.
func (p *Publisher) Start(ctx context.Context) error {
	for {
		err := p.publish(ctx)
		if ctx.Err() != nil {
			return nil
		}
		pause, counter := p.Interval, p.succeeded
		upkeep := agentinfo.Upkeep{Duty: agentinfo.DutyFleetReport, Kind: "ConfigMap", Name: p.ConfigMap.Name, State: agentinfo.UpkeepCurrent}
		if err != nil {
			pause, counter = min(pause, retry), p.failed
			upkeep.State, upkeep.Message = agentinfo.UpkeepFailing, refusal.Message(err)
		}
		if before := p.last.Swap(&upkeep); err != nil && (before == nil || before.State != upkeep.State) {
			log.FromContext(ctx).Error(err, "Cannot publish the fleet report; will retry")
		}
		next := p.Clock.After(pause)
		counter.Inc()
		select {
		case <-ctx.Done():
			return nil
		case <-next:
		}
	}
}

// publish leaves the last report in place unless it can read every policy.
func (p *Publisher) publish(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, passTimeout)
	defer cancel()
	report, err := p.read(ctx)
	if err != nil {
		return err
	}
	var stored corev1.ConfigMap
	if err := p.Live.Get(ctx, p.ConfigMap, &stored); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("read the last report: %w", err)
	}
	if report.matches([]byte(stored.Data[reportKey])) {
		return nil
	}
	report.UpdatedAt = p.Clock.Now().UTC().Truncate(time.Second)
	configMap := corev1apply.ConfigMap(p.ConfigMap.Name, p.ConfigMap.Namespace).
		WithLabels(map[string]string{"app.kubernetes.io/name": "attune", "app.kubernetes.io/component": "fleet-report"}).
		WithData(map[string]string{reportKey: string(report.encode())})
	if err := p.Writer.Apply(ctx, configMap, client.FieldOwner(workload.FieldManager), client.ForceOwnership); err != nil {
		return fmt.Errorf("write the report: %w", err)
	}
	return nil
}

func (p *Publisher) read(ctx context.Context) (*Report, error) {
	report := &Report{SchemaVersion: schemaVersion, Cluster: p.Cluster, WatchNamespaces: p.Namespaces}
	namespaces := p.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{corev1.NamespaceAll}
	}
	for _, namespace := range namespaces {
		for next, more := "", true; more; more = next != "" {
			var page v1alpha1.AttunePolicyList
			if err := p.Live.List(ctx, &page, client.InNamespace(namespace), client.Limit(pageSize), client.Continue(next)); err != nil {
				return nil, fmt.Errorf("list the policies: %w", err)
			}
			for i := range page.Items {
				report.add(&page.Items[i])
			}
			next = page.Continue
		}
	}
	clusterPolicies, err := gather.ClusterPolicies(ctx, p.Live)
	for i := range clusterPolicies {
		if len(p.Namespaces) == 0 || p.Reaches(&clusterPolicies[i]) {
			report.add(clusterPolicies[i].In(""))
		}
	}
	return report, err
}

// matches reports whether stored differs from the report in nothing but its time.
func (r *Report) matches(stored []byte) bool {
	var head struct {
		UpdatedAt time.Time `json:"updatedAt"`
	}
	if json.Unmarshal(stored, &head) != nil {
		return false
	}
	dated := *r
	dated.UpdatedAt = head.UpdatedAt
	return bytes.Equal(dated.encode(), stored)
}
