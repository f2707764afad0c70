package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/process"
)

// replica is one of the soak's two agents, of which one leads.
type replica struct {
	name string
	stop func()
	// killed keeps every request from leaving it. deposed is set when it has
	// exited, since it could not renew its Lease.
	killed, deposed atomic.Bool
}

func (s *soak) startReplica() *replica {
	s.t.Helper()
	s.started++
	r := &replica{name: fmt.Sprint("agent-", s.started)}
	s.t.Setenv("POD_NAME", r.name)
	config := rest.CopyConfig(s.identity.Config)
	config.Wrap(s.weather.around(r))
	address, err := process.ReserveAddress()
	s.must(err)
	r.stop = s.launch(config, func(err error) {
		if !strings.Contains(err.Error(), "leader election lost") {
			s.t.Errorf("%s ended: %v", r.name, err)
		}
		r.deposed.Store(true)
	}, slices.Concat(s.webhooks, []string{"--webhook-bind-address=" + address.String(), "--requeue-jitter=0", "--leader-elect"})...)
	// Until it serves, a restart of the API server would end it.
	s.Eventually(r.name+" has started", func() error { return s.atLeast(0, "attune_leader") })
	// The newest replica answers the API server, so that is at times the leader and at times the standby.
	s.must(s.Sandbox.Expose(s.t.Context(), client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: s.Name + "-webhook"}, 443, address.String()))
	return r
}

// revive replaces each replica that has ended.
func (s *soak) revive() {
	s.t.Helper()
	for i, r := range s.replicas {
		switch {
		case r.killed.Load():
			s.kills++
		case r.deposed.Load():
			s.t.Logf("%s lost its Lease", r.name)
		default:
			continue
		}
		r.stop()
		s.expireLease(r)
		s.replicas[i] = s.startReplica()
	}
}

// expireLease saves most of the 15 real seconds for which an ended leader's Lease lasts.
func (s *soak) expireLease(ended *replica) {
	s.t.Helper()
	s.Eventually("the Lease of "+ended.name+" is cut short", func() error {
		var lease coordinationv1.Lease
		s.must(s.Sandbox.Client.Get(s.t.Context(), client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: "attune-leader"}, &lease))
		if holder := lease.Spec.HolderIdentity; holder == nil || !strings.HasPrefix(*holder, ended.name+"_") {
			return nil
		}
		lease.Spec.LeaseDurationSeconds = new(int32(1))
		return s.Sandbox.Client.Update(s.t.Context(), &lease)
	})
}

// awaitStandby waits until both replicas watch as much, so that neither is still growing.
func (s *soak) awaitStandby() {
	s.t.Helper()
	s.Eventually("the standby has its watches", func() error {
		s.revive()
		return want(s.weather.watchesOf(s.replicas[0]), s.weather.watchesOf(s.replicas[1]))
	})
}

// checkSuccession wants a handover, and no write from a replica after another has taken over.
func (s *soak) checkSuccession() {
	s.t.Helper()
	drivers := s.weather.succession()
	if distinct := slices.Compact(slices.Sorted(slices.Values(drivers))); len(distinct) < 2 || len(distinct) != len(drivers) {
		s.t.Errorf("pods and records were written by %v in turn, want two or more replicas, once each", drivers)
	}
}
