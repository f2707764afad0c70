// Package election holds the lock by which an agent leads its shard.
//
// A Lease keeps out the shard's other replicas. When the count of shards changes,
// the old and the new shards overlap, so the lock also cannot be taken while a leader
// of another count is at work. Each candidate writes its own Lease and then reads
// the others, so of two that race at least one sees the other and backs off.
package election

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
)

// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;list;create;update;patch;delete,namespace=attune-system

const (
	leaseName = "attune-leader"
	// requestTimeout is half the time for a renewal, so one hung request is survived.
	requestTimeout = 5 * time.Second
)

// Lock is a resourcelock.Interface. Only the elector's goroutine may use it.
type Lock struct {
	*resourcelock.LeaseLock

	leases coordinationclient.LeaseInterface
	shard  agentinfo.Shard
	logger logr.Logger
	// leading is set from a won election until the Lease is released or deleted.
	leading bool
	// otherLeases holds when each Lease of another count was last seen to change.
	otherLeases map[string]leaseChange
}

type leaseChange struct {
	version string
	at      time.Time
}

// NewLock returns a pod's lock on a shard.
func NewLock(config *rest.Config, namespace, pod string, shard agentinfo.Shard, logger logr.Logger) (*Lock, error) {
	config = rest.CopyConfig(config)
	config.Timeout = requestTimeout
	api, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return nil, fmt.Errorf("create the client for leases: %w", err)
	}
	return &Lock{
		LeaseLock: &resourcelock.LeaseLock{
			LeaseMeta: metav1.ObjectMeta{Namespace: namespace, Name: shard.Named(leaseName)}, Client: api,
			LockConfig: resourcelock.ResourceLockConfig{Identity: pod + "_" + string(uuid.NewUUID())},
			Labels:     map[string]string{agentinfo.LabelShards: shard.Label()},
		},
		leases: api.Leases(namespace), shard: shard, logger: logger,
	}, nil
}

// Create is always an election, since others may have begun while the Lease was gone.
func (l *Lock) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return l.elect(ctx, record, l.LeaseLock.Create)
}

// Update renews, releases, or takes over.
func (l *Lock) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	if record.HolderIdentity == "" {
		l.leading = false
	} else if !l.leading {
		return l.elect(ctx, record, l.LeaseLock.Update)
	}
	return l.LeaseLock.Update(ctx, record)
}

func (l *Lock) elect(ctx context.Context, record resourcelock.LeaderElectionRecord, write func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	l.leading = false
	// Looking first keeps a candidate that must wait from holding up others.
	if _, err := l.retired(ctx); err != nil {
		return err
	}
	if err := write(ctx, record); err != nil {
		return err
	}
	retired, err := l.retired(ctx)
	if err == nil {
		err = l.remove(ctx, retired)
	}
	if err != nil {
		record.HolderIdentity, record.LeaseDurationSeconds = "", 1
		return errors.Join(err, l.LeaseLock.Update(ctx, record))
	}
	l.leading = true
	return nil
}

// retired returns the Leases of other counts, or an error if one still has a
// leader. As in client-go, a Lease expires by this process's clock alone.
func (l *Lock) retired(ctx context.Context) ([]coordinationv1.Lease, error) {
	list, err := l.leases.List(ctx, metav1.ListOptions{LabelSelector: fmt.Sprintf("%s,%[1]s!=%s", agentinfo.LabelShards, l.shard.Label())})
	if err != nil {
		return nil, fmt.Errorf("look for leaders of another count of shards: %w", err)
	}
	known := l.otherLeases
	l.otherLeases = map[string]leaseChange{}
	for i := range list.Items {
		lease := &list.Items[i]
		if _, heartbeat := agentinfo.Read(lease); heartbeat || ptr.Deref(lease.Spec.HolderIdentity, "") == "" {
			continue
		}
		seen := known[lease.Name]
		if seen.version != lease.ResourceVersion {
			seen = leaseChange{lease.ResourceVersion, time.Now()}
		}
		l.otherLeases[lease.Name] = seen
		if time.Since(seen.at) < time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0))*time.Second {
			err = fmt.Errorf("waiting for the agents with --shards=%s to stop; one holds Lease %s", lease.Labels[agentinfo.LabelShards], lease.Name)
		}
	}
	return list.Items, err
}

// remove deletes Leases unless they have changed. A leader that was only slow
// then cannot renew, and has to stand for election again.
func (l *Lock) remove(ctx context.Context, leases []coordinationv1.Lease) error {
	for i := range leases {
		unchanged := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{ResourceVersion: &leases[i].ResourceVersion}}
		if err := client.IgnoreNotFound(l.leases.Delete(ctx, leases[i].Name, unchanged)); err != nil {
			return fmt.Errorf("delete the Lease of another count of shards: %w", err)
		}
		l.logger.Info("Deleted a Lease of another count of shards", "lease", leases[i].Name)
	}
	return nil
}
