// Package certs keeps the webhooks' serving certificate in a Secret that all
// replicas share, and its CA in the webhook configurations.
//
// A replacement fails no request because of its order: the new CA joins the old
// one in the configurations, the replicas switch a while later, and the old CA
// leaves long after that.
//
// Its permissions name the release's objects, so they are in the chart's
// _webhooks.tpl and not in markers.
package certs

import (
	"context"
	"crypto/tls"
	"errors"
	"sync/atomic"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	checkEvery = 5 * time.Second
	// These delays give every API server time to see a new CA.
	firstPropagationDelay = time.Second
	propagationDelay      = 2 * checkEvery
	// overlap is how long an old CA stays, for a replica that is slow to switch.
	overlap = 10 * time.Minute
)

// Options configure a Keeper.
type Options struct {
	// Client must read from the API server.
	Client client.Client
	// Name is that of both webhook configurations. The Secret is NAME-webhook.
	Name, Namespace string
	// Issue is off when something else, such as cert-manager, writes the Secret.
	Issue bool
	// Switched is told the end of each certificate that comes into use.
	Switched func(until time.Time)
	// Mutating, if set, is told after each read whether the mutating configuration has a webhook.
	Mutating func(installed bool)
}

// Keeper supplies one replica's certificate.
type Keeper struct {
	Options

	current atomic.Pointer[credential]
	serving chan struct{}
	unready atomic.Pointer[error]

	// The rest belongs to the loop. trusted is the Secret's certificate, whose CA
	// the configurations have held since trustedAt.
	trusted   *credential
	trustedAt time.Time
}

// New returns a Keeper that works once it is started.
func New(options Options) *Keeper {
	k := &Keeper{Options: options, serving: make(chan struct{})}
	k.unready.Store(new(errors.New("the webhook configurations have not been read yet")))
	return k
}

// Certificate is for tls.Config. Call it once Serving is closed.
func (k *Keeper) Certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return &k.current.Load().Certificate, nil
}

// Serving is closed once there is a certificate that the API server trusts.
func (k *Keeper) Serving() <-chan struct{} { return k.serving }

// Ready says why a certificate is needed and missing. A replica that has one
// stays ready through any later failure.
func (k *Keeper) Ready() error {
	if k.current.Load() != nil {
		return nil
	}
	return *k.unready.Load()
}

// NeedLeaderElection is false: each replica needs the certificate, and their
// writes are bound to the versions that they read.
func (*Keeper) NeedLeaderElection() bool { return false }

// Start keeps the certificate until the context ends.
func (k *Keeper) Start(ctx context.Context) error {
	var reported string
	for {
		checking, cancel := context.WithTimeout(ctx, time.Minute)
		err := k.check(checking, time.Now())
		cancel()
		switch {
		case err == nil:
			reported = ""
		case ctx.Err() == nil && !errors.Is(err, errPropagating) && !lostRace(err) && err.Error() != reported:
			reported = err.Error()
			log.FromContext(ctx).Error(err, "Failed to keep the webhook certificate; will retry")
		}
		pause := checkEvery
		if k.unready.Store(&err); k.Ready() != nil {
			pause = firstPropagationDelay
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
	}
}

var errPropagating = errors.New("the API server is learning the certificate's CA")

// check takes whichever step is due.
func (k *Keeper) check(ctx context.Context, now time.Time) error {
	configurations, err := k.readConfigurations(ctx)
	if err != nil || len(configurations) == 0 {
		return err
	}
	stored, err := k.obtain(ctx, configurations, now)
	current := k.current.Load()
	if err != nil {
		if current == nil {
			return err
		}
		// The certificate in use still needs its CA in place.
		_, trustErr := k.trust(ctx, configurations, current.authorities, false)
		return errors.Join(err, trustErr)
	}
	needed := stored.authorities
	if current != nil {
		needed = union(needed, current.authorities)
	}
	overlapEnded := stored.equal(current) && stored.equal(k.trusted) && now.Sub(k.trustedAt) >= overlap
	added, err := k.trust(ctx, configurations, needed, overlapEnded)
	if err != nil {
		return err
	}
	if added || !stored.equal(k.trusted) {
		k.trusted, k.trustedAt = stored, now
	}
	return k.adopt(stored, now)
}

func (k *Keeper) adopt(stored *credential, now time.Time) error {
	current, waited := k.current.Load(), now.Sub(k.trustedAt)
	if stored.equal(current) {
		return nil
	}
	if waited < firstPropagationDelay || current != nil && waited < propagationDelay {
		return errPropagating
	}
	k.current.Store(stored)
	k.Switched(stored.Leaf.NotAfter)
	if current == nil {
		close(k.serving)
	}
	return nil
}
