package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/process"
)

const (
	// waitTimeout bounds any one wait. It is for 10,000 workloads on a busy machine.
	waitTimeout = 45 * time.Minute
	// An agent is idle once it has used less than idleCPU over idleTime, which
	// outlasts the pauses in which it gathers changes.
	idleTime, idleCPU = 600 * time.Millisecond, 40 * time.Millisecond
)

// rig is a control plane with no controllers, a backend, and at times an agent.
type rig struct {
	*sandbox.Sandbox

	backend   *backend
	build     build
	account   sandbox.Identity
	workloads int
	// profile is the start of the profiles' paths, or empty for none.
	profile string
	log     string

	agent                  *process.Process
	controlURL, metricsURL string
}

// newRig starts a cluster that runs the apps and has no policy. Call Close.
func newRig(ctx context.Context, apps []app, b *backend, agent build) (*rig, error) {
	s, err := sandbox.Start(ctx, sandbox.Options{Checkout: agent.checkout, DefaultRoles: true})
	if err != nil {
		return nil, err
	}
	r := &rig{Sandbox: s, backend: b, build: agent, workloads: len(apps), log: filepath.Join(s.Dir, "agent.log")}
	if r.account, err = s.InstallAgent(ctx); err == nil {
		err = seed(ctx, s, objectsOf(apps))
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return r, nil
}

func (r *rig) Close() {
	r.agent.Kill()
	r.Sandbox.Close()
}

// startAgent starts one with the default of every other flag, under the chart's roles.
func (r *rig) startAgent(flags ...string) error {
	self, selfErr := os.Executable()
	control, controlErr := process.ReserveAddress()
	metrics, metricsErr := process.ReserveAddress()
	err := errors.Join(selfErr, controlErr, metricsErr)
	if err != nil {
		return err
	}
	r.controlURL, r.metricsURL = "http://"+control.String(), r.MetricsURL(metrics.String())
	cmd := exec.Command(cmp.Or(r.build.program, self), "--kubeconfig="+r.account.Kubeconfig, "--control="+control.String(), "--profile="+r.profile,
		"--metrics-bind-address="+metrics.String(), "--health-probe-bind-address=0", "--allow-loopback-endpoints", "--enable-webhooks=false")
	cmd.Args = append(cmd.Args, flags...)
	cmd.Env = []string{childVariable + "=1"}
	r.agent, err = process.Start(cmd, r.log)
	return err
}

func (r *rig) vitals(ctx context.Context) (v vitals, err error) {
	var answer bytes.Buffer
	if err := call(ctx, r.controlURL+"/vitals", "", http.NoBody, &answer); err != nil {
		return v, fmt.Errorf("%w; the agent's log ends:\n%s", err, r.agent.LogTail())
	}
	return v, json.Unmarshal(answer.Bytes(), &v)
}

// awaitIdle waits until the agent has nothing to do. Then it scrapes the agent's
// metrics, which costs memory in a real cluster too.
func (r *rig) awaitIdle(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	var since time.Time
	var before vitals
	var asked int
	for time.Since(since) < idleTime || since.IsZero() {
		v, err := r.vitals(ctx)
		if err != nil {
			return err
		}
		// Queries that wait for the agent's rate limit take almost no CPU time.
		if queries, asking := r.backend.activity(); since.IsZero() || asking || queries != asked || v.Working || v.CPU-before.CPU > idleCPU {
			since, before, asked = time.Now(), v, queries
		}
		time.Sleep(idleTime / 5)
	}
	_, err := r.Metrics(ctx, r.metricsURL)
	return err
}

// passHour moves the agent's clock an hour on, and lets it work off each step.
func (r *rig) passHour(ctx context.Context) error {
	for range time.Hour / step {
		before, _ := r.backend.activity()
		if err := call(ctx, r.controlURL+"/step", "", http.NoBody, io.Discard); err != nil {
			return err
		}
		if err := r.awaitQueries(ctx, before); err != nil {
			return err
		}
	}
	return nil
}

// apiUse counts a user's requests since a moment, leases aside.
type apiUse struct {
	requests, writes, lists int
	// records is how many had their status written.
	records int
	// lastList says what was listed, and with what answer.
	lastList string
}

func (r *rig) apiUse(user string, since time.Time) (use apiUse, err error) {
	requests, err := r.Requests(user)
	records := sets.New[string]()
	for _, request := range requests {
		if request.Time.Before(since) || request.Resource == "leases" {
			continue
		}
		use.requests++
		switch {
		// An informer keeps asking for a kind whose CRD is not installed.
		case request.Verb == "list" && request.Code != http.StatusNotFound:
			use.lists, use.lastList = use.lists+1, fmt.Sprint(request.Resource, " ", request.Code)
		// A review is a question, and stores nothing.
		case strings.HasSuffix(request.Resource, "reviews"):
		case slices.Contains([]string{"create", "update", "patch", "delete"}, request.Verb):
			if use.writes++; request.Resource == "attuneworkloads" && request.Subresource == "status" {
				records.Insert(request.Namespace + "/" + request.Name)
			}
		}
	}
	use.records = records.Len()
	return use, err
}

func await(ctx context.Context, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, waitTimeout)
	defer cancel()
	return sandbox.Poll(ctx, check)
}
