// Package agentinfo is what a running agent says about itself. It keeps the
// information on a Lease, whose renewal is its heartbeat.
package agentinfo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// LeaseName names the heartbeat of an agent that is not sharded.
	LeaseName = "attune-agent"
	// Annotation holds an Info as JSON.
	Annotation = "attune.io/agent"
	// Period is the time between heartbeats.
	Period = 20 * time.Second
	// Expiry is the age at which a heartbeat no longer shows a working agent.
	Expiry = 90 * time.Second
)

// SizingWebhook is the chart's name for the webhook that sizes new pods.
const SizingWebhook = "initial-sizing.attune.io"

// Labels returns the labels by which heartbeats are found.
func Labels() map[string]string {
	return map[string]string{"app.kubernetes.io/name": "attune", "app.kubernetes.io/component": "heartbeat"}
}

// Info describes an agent.
type Info struct {
	Version string `json:"version"`
	// Algorithm is the number that its receipts carry.
	Algorithm int32 `json:"algorithm"`
	// User and Groups are who the API server takes it for. They may be unknown.
	User   string   `json:"user,omitempty"`
	Groups []string `json:"groups,omitempty"`
	// Pod is its pod's name, or its host's outside a cluster.
	Pod       string    `json:"pod"`
	StartedAt time.Time `json:"startedAt"`
	// WatchNamespaces is empty when it watches all.
	WatchNamespaces []string `json:"watchNamespaces,omitempty"`
	Shard           Shard    `json:"shard,omitzero"`
	Flags           Flags    `json:"flags"`
	// Stalled names the loop that makes no progress, and so stops the heartbeat.
	Stalled string `json:"stalled,omitempty"`
	// Upkeep lists the objects that it keeps in its own namespace.
	Upkeep []Upkeep `json:"upkeep,omitempty"`
	// RefusedScrape is the last request for its metrics that it turned away.
	RefusedScrape *RefusedScrape `json:"refusedScrape,omitempty"`
}

// RefusedScrape is a request that came over plain HTTP, or else had no token that may get /metrics.
type RefusedScrape struct {
	At        time.Time `json:"at"`
	PlainHTTP bool      `json:"plainHTTP,omitempty"`
}

// Flags holds the agent's flags that bear on a diagnosis.
type Flags struct {
	AllowLoopbackEndpoints  bool            `json:"allowLoopbackEndpoints"`
	EnableWebhooks          bool            `json:"enableWebhooks"`
	LeaderElect             bool            `json:"leaderElect"`
	MaxPrometheusSeries     int             `json:"maxPrometheusSeries"`
	PrometheusTimeout       metav1.Duration `json:"prometheusTimeout"`
	WebhookName             string          `json:"webhookName,omitempty"`
	WebhookIssueCertificate bool            `json:"webhookIssueCertificate,omitempty"`
	MetricsSecure           bool            `json:"metricsSecure,omitempty"`
	// OwnDatadogKeys is set with --datadog-api-key-secret.
	OwnDatadogKeys bool `json:"ownDatadogKeys,omitempty"`
}

// Watches reports whether the agent serves a namespace.
func (i *Info) Watches(namespace string) bool {
	return len(i.WatchNamespaces) == 0 || slices.Contains(i.WatchNamespaces, namespace)
}

// Drives reports whether a namespace is served, and falls to this agent's shard.
func (i *Info) Drives(namespace string) bool {
	return i.Watches(namespace) && i.Shard.Drives(namespace)
}

// Agent is an agent as its Lease shows it.
type Agent struct {
	Info

	// Namespace and Lease locate the Lease. The agent runs in that namespace.
	Namespace, Lease string
	// Heartbeat is when its loops were last seen to work.
	Heartbeat time.Time
}

// Alive reports whether the heartbeat is recent.
func (a *Agent) Alive(now time.Time) bool { return now.Sub(a.Heartbeat) < Expiry }

// UsualNamespace is where the agent is installed unless someone chose another.
const UsualNamespace = "attune-system"

// Find returns the agents in a namespace, or in all if it is empty, with the
// latest heartbeat first.
func Find(ctx context.Context, reader client.Reader, namespace string) ([]Agent, error) {
	var leases coordinationv1.LeaseList
	if err := reader.List(ctx, &leases, client.InNamespace(namespace), client.MatchingLabels(Labels())); err != nil {
		return nil, fmt.Errorf("list the agent's leases: %w", err)
	}
	var agents []Agent
	for i := range leases.Items {
		if agent, ok := Read(&leases.Items[i]); ok {
			agents = append(agents, agent)
		}
	}
	slices.SortFunc(agents, func(a, b Agent) int {
		return cmp.Or(b.Heartbeat.Compare(a.Heartbeat), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Lease, b.Lease))
	})
	return agents, nil
}

// Read returns the agent behind a Lease, unless it is not a heartbeat.
func Read(lease *coordinationv1.Lease) (Agent, bool) {
	agent := Agent{Namespace: lease.Namespace, Lease: lease.Name}
	if lease.Spec.RenewTime == nil || json.Unmarshal([]byte(lease.Annotations[Annotation]), &agent.Info) != nil {
		return Agent{}, false
	}
	agent.Heartbeat = lease.Spec.RenewTime.Time
	return agent, true
}

// AsLease is the reverse of Read.
func (a *Agent) AsLease() *coordinationv1.Lease {
	info, _ := json.Marshal(a.Info) //nolint:errchkjson // plain data, with a time from the clock
	labels := Labels()
	labels[LabelShards] = a.Shard.Label()
	return &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: a.Namespace, Name: a.Lease,
			Labels: labels, Annotations: map[string]string{Annotation: string(info)},
		},
		Spec: coordinationv1.LeaseSpec{
			HolderIdentity:       new(a.Pod),
			LeaseDurationSeconds: new(int32(Expiry / time.Second)),
			RenewTime:            new(metav1.NewMicroTime(a.Heartbeat)),
		},
	}
}

// NamespaceOf returns where the latest of some agents runs, or the usual place if none is known.
func NamespaceOf(agents []Agent) string {
	if len(agents) == 0 {
		return UsualNamespace
	}
	return agents[0].Namespace
}
