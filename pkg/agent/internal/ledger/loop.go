package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/agent/internal/refusal"
	"attune.io/attune/pkg/agent/internal/telemetry"
)

const (
	tick = 10 * time.Second
	// writeInterval is the least time between a namespace's writes. A kill loses the
	// times of the changes since the last.
	writeInterval = 10 * time.Minute
	surveyPeriod  = 24 * time.Hour
	visitTimeout  = 2 * time.Minute
	// stopTimeout is well within the time that the manager and the kubelet give.
	stopTimeout = 5 * time.Second
	// maxReported bounds the failures on the heartbeat.
	maxReported = 5
)

// Start keeps the ledger until the context ends, and then stores what waits.
func (k *Keeper) Start(ctx context.Context) error {
	k.startedAt = k.Clock.Now().Truncate(time.Second)
	ticker := k.Clock.NewTicker(tick)
	defer ticker.Stop()
	k.surveyIfDue(ctx)
	for {
		select {
		case <-ctx.Done():
			last, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
			defer cancel()
			k.visitAll(last, func(n *namespace, _ time.Time) bool { return n.unstored() })
			return nil
		case <-ticker.C():
			k.surveyIfDue(ctx)
			k.visitAll(ctx, (*namespace).due)
		}
	}
}

func (n *namespace) due(now time.Time) bool {
	return !now.Before(n.notBefore) && (!n.visitAt.IsZero() && !now.Before(n.visitAt) || n.resized && n.unstored())
}

func (n *namespace) unstored() bool {
	for _, j := range n.journals {
		if j.Unstored() {
			return true
		}
	}
	return false
}

// visitAll goes one namespace at a time, so that the ledger never competes with a resize.
func (k *Keeper) visitAll(ctx context.Context, due func(*namespace, time.Time) bool) {
	if !k.Cache.HasSynced() {
		return
	}
	for name, n := range k.pick(due) {
		if ctx.Err() != nil {
			return
		}
		limited, cancel := context.WithTimeout(ctx, visitTimeout)
		v := &visit{Keeper: k, name: name, namespace: n}
		err := v.run(limited)
		cancel()
		if ctx.Err() == nil {
			v.schedule(ctx, err)
		}
	}
}

// pick also forgets the namespaces that have nothing left.
func (k *Keeper) pick(due func(*namespace, time.Time) bool) map[string]*namespace {
	k.mu.Lock()
	defer k.mu.Unlock()
	now, picked := k.Clock.Now(), map[string]*namespace{}
	for name, n := range k.namespaces {
		for uid, j := range n.journals {
			if j.Empty() {
				n.retired.Add(j.Counted(now))
				delete(n.journals, uid)
			}
		}
		if due(n, now) {
			picked[name] = n
		} else if len(n.journals)+len(n.meters) == 0 && n.visitAt.IsZero() && !now.Before(n.notBefore) {
			delete(k.namespaces, name)
		}
	}
	return picked
}

func (v *visit) schedule(ctx context.Context, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err == nil {
		v.failure, v.backoff, v.visitAt = "", 0, v.next
		if v.wrote {
			v.notBefore = v.now.Add(writeInterval)
		} else {
			// Even reads are spaced.
			v.notBefore = v.now.Add(time.Minute)
		}
		return
	}
	v.backoff = min(max(2*v.backoff, tick), writeInterval)
	now := v.Clock.Now()
	v.notBefore, v.visitAt = now.Add(v.backoff), now
	for _, j := range v.journals {
		j.Abandon(now.Add(-surveyPeriod))
	}
	if refusal.LostRace(err) && v.backoff < writeInterval {
		return
	}
	v.Failed(telemetry.ErrorLedger)
	if v.failure == "" {
		log.FromContext(ctx).Error(err, "Cannot store the ledger; will retry", "namespace", v.name)
	}
	v.failure = refusal.Message(err)
	if _, newer := errors.AsType[*ledger.FormatError](err); newer {
		v.failure = "a later release wrote it"
	}
}

// Upkeep names some of the namespaces whose ledger cannot be stored.
func (k *Keeper) Upkeep() (failing []agentinfo.Upkeep) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(k.namespaces)) {
		if failure := k.namespaces[name].failure; failure != "" && len(failing) < maxReported {
			failing = append(failing, agentinfo.Upkeep{Duty: agentinfo.DutyLedger, Kind: "Namespace", Name: name, State: agentinfo.UpkeepFailing, Message: failure})
		}
	}
	return failing
}
