// Package heartbeat renews the agent's Lease for as long as its loops work.
package heartbeat

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/agentinfo"
)

// Writer writes the heartbeat. Only the leader runs it.
type Writer struct {
	Client   client.Client
	Live     client.Reader
	Progress *Progress
	Agent    agentinfo.Agent
	// Upkeep and RefusedScrape, if set, are asked at each beat.
	Upkeep        func() []agentinfo.Upkeep
	RefusedScrape func() *agentinfo.RefusedScrape

	readOnce sync.Once
	previous time.Time
}

// Previous returns the last heartbeat of the agent before this one, or zero if none can be read.
func (h *Writer) Previous(ctx context.Context) time.Time {
	h.readOnce.Do(func() {
		ctx, cancel := context.WithTimeout(ctx, agentinfo.Period)
		defer cancel()
		var lease coordinationv1.Lease
		if h.Live.Get(ctx, client.ObjectKey{Namespace: h.Agent.Namespace, Name: h.Agent.Lease}, &lease) == nil && lease.Spec.RenewTime != nil {
			h.previous = lease.Spec.RenewTime.Time
		}
	})
	return h.previous
}

// Start beats until the context ends. The agent works without its Lease, so a
// failure is only logged, once for each run of them.
func (h *Writer) Start(ctx context.Context) error {
	// The first beat overwrites it.
	h.Previous(ctx)
	failing := false
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		err := h.Beat(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Cannot write the heartbeat, so doctor will not find this agent; "+
				"set POD_NAMESPACE to a namespace where it may create and patch leases", "namespace", h.Agent.Namespace)
		}
		failing = err != nil
	}, agentinfo.Period)
	return nil
}

// Beat writes the Lease. Its renewal time stands still while a loop is stuck.
func (h *Writer) Beat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, agentinfo.Period)
	defer cancel()
	if h.Agent.User == "" {
		if review := (&authenticationv1.SelfSubjectReview{}); h.Client.Create(ctx, review) == nil {
			h.Agent.User, h.Agent.Groups = review.Status.UserInfo.Username, review.Status.UserInfo.Groups
		}
	}
	if h.Agent.Stalled = h.Progress.Stalled(); h.Agent.Stalled == "" {
		h.Agent.Heartbeat = h.Progress.Now()
	}
	if h.Upkeep != nil {
		h.Agent.Upkeep = h.Upkeep()
	}
	if h.RefusedScrape != nil {
		h.Agent.RefusedScrape = h.RefusedScrape()
	}
	lease := h.Agent.AsLease()
	patch, err := json.Marshal(lease)
	if err != nil {
		return fmt.Errorf("encode the lease: %w", err)
	}
	err = h.Client.Patch(ctx, lease, client.RawPatch(types.MergePatchType, patch))
	if apierrors.IsNotFound(err) {
		return h.Client.Create(ctx, h.Agent.AsLease())
	}
	return err
}
