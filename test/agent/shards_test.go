package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor"
	"attune.io/attune/test/sandbox"
)

// crew is a cluster with agents that each have an identity of their own, so that
// the audit log shows who wrote what. They are the real binary.
type crew struct {
	*sandbox.Sandbox

	t          *testing.T
	namespaces []string
	agents     map[string]*sandbox.Agent
	edits      int
}

func newCrew(t *testing.T) *crew {
	t.Helper()
	c := &crew{Sandbox: sandbox.New(t, sandbox.Options{ChartValues: []string{"fleetReport.enabled=true"}}), t: t, agents: map[string]*sandbox.Agent{}}
	_, err := c.InstallAgent(t.Context())
	c.must(err)
	var own rbacv1.RoleList
	c.must(c.Client.List(t.Context(), &own, client.InNamespace(sandbox.AgentNamespace)))
	c.bind("ClusterRole", "attune")
	for _, role := range own.Items {
		c.bind("Role", role.Name)
	}
	// One namespace for each way to go from three shards to two.
	moves := map[[2]int]bool{}
	for n := 0; len(moves) < 6; n++ {
		name := fmt.Sprint("team-", n)
		if move := [2]int{agentinfo.ShardOf(name, 3).Index, agentinfo.ShardOf(name, 2).Index}; !moves[move] {
			moves[move], c.namespaces = true, append(c.namespaces, name)
			c.must(c.CreateNamespace(t.Context(), name))
			c.must(c.Apply(t.Context(), name, `
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
 template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}}}
---
{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: web}, spec: {targetRef: {kind: Deployment, name: web}}}`))
		}
	}
	return c
}

func (c *crew) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *crew) bind(kind, role string) {
	c.t.Helper()
	c.must(c.Apply(c.t.Context(), sandbox.AgentNamespace, fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]sBinding,
  metadata: {name: crew-%[2]s}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %[1]s, name: %[2]s}, subjects: [{kind: Group, name: crew}]}`, kind, role)))
}

func (c *crew) awaitDoctor(status doctor.Status, says string) {
	c.t.Helper()
	sandbox.Eventually(c.t, "doctor says: "+says, func() error {
		report, err := doctor.Run(c.t.Context(), c.Config, c.Client, doctor.Options{})
		c.must(err)
		for _, result := range report.Checks {
			if shown := fmt.Sprintf("%+v", result); result.ID == "agent-running" && (result.Status != status || !strings.Contains(shown, says)) {
				return errors.New(shown)
			}
		}
		return nil
	})
}

// expectOneFleetReport wants it to cover all shards, and to come from the first.
func (c *crew) expectOneFleetReport(writers ...string) {
	c.t.Helper()
	key := client.ObjectKey{Namespace: sandbox.AgentNamespace, Name: "attune-fleet-report"}
	keeps := func(name string) bool {
		requests, err := c.Requests(name)
		c.must(err)
		return slices.ContainsFunc(requests, func(r sandbox.Request) bool { return r.Name == key.Name })
	}
	for _, name := range writers {
		sandbox.Eventually(c.t, name+" keeps the fleet report", func() error { return want(keeps(name), true) })
	}
	var report corev1.ConfigMap
	c.must(c.Client.Get(c.t.Context(), key, &report))
	var content struct{ PolicyCount int }
	c.must(json.Unmarshal([]byte(report.Data["report.json"]), &content))
	if content.PolicyCount != len(c.namespaces) {
		c.t.Errorf("the fleet report is %s", report.Data)
	}
	for name := range c.agents {
		if keeps(name) != slices.Contains(writers, name) {
			c.t.Errorf("only %v are to keep the fleet report, and %s does otherwise", writers, name)
		}
	}
}

func (c *crew) start(name string, index, count int) {
	c.t.Helper()
	identity, err := c.User(name, "crew")
	c.must(err)
	c.agents[name], err = c.StartAgent(c.t.Context(), sandbox.AgentOptions{
		Identity: &identity, Env: []string{"POD_NAME=" + name},
		Flags: []string{"--leader-elect", fmt.Sprint("--shard=", index), fmt.Sprint("--shards=", count)},
	})
	c.must(err)
}

// edit gives every policy and record something to write.
func (c *crew) edit(ctx context.Context) {
	c.edits++
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"updateStrategy":{"cooldown":"%dm"}}}`, 60+c.edits))
	for _, namespace := range c.namespaces {
		policy := &v1alpha1.AttunePolicy{}
		policy.Namespace, policy.Name = namespace, "web"
		if err := c.Client.Patch(ctx, policy, patch); err != nil && ctx.Err() == nil {
			c.t.Error(err)
		}
	}
}

// awaitAllDriven waits until each record has taken up its policy's present edit.
func (c *crew) awaitAllDriven() {
	c.t.Helper()
	for _, namespace := range c.namespaces {
		var policy v1alpha1.AttunePolicy
		c.must(c.Client.Get(c.t.Context(), client.ObjectKey{Namespace: namespace, Name: "web"}, &policy))
		sandbox.Eventually(c.t, "an agent drives "+namespace, func() error {
			var record v1alpha1.AttuneWorkload
			err := c.Client.Get(c.t.Context(), client.ObjectKey{Namespace: namespace, Name: webRecord}, &record)
			if err == nil && record.Status.PolicyGeneration <= policy.Generation {
				return fmt.Errorf("its record is at generation %d of %d", record.Status.PolicyGeneration, policy.Generation)
			}
			return err
		})
	}
}

// awaitCandidacies waits until an agent has stood for election twice more.
func (c *crew) awaitCandidacies(name string) {
	c.t.Helper()
	since := time.Now()
	sandbox.Eventually(c.t, name+" has tried to lead", func() error {
		requests, err := c.Requests(name)
		c.must(err)
		if len(slices.DeleteFunc(requests, func(r sandbox.Request) bool { return r.Resource != "leases" || r.Time.Before(since) })) < 4 {
			return fmt.Errorf("its log ends:\n%s", c.agents[name].LogTail())
		}
		return nil
	})
}

// drivers lists who wrote in a namespace, in order, with a name again each time
// that it takes over.
func (c *crew) drivers(namespace string) (names []string) {
	type write struct {
		at time.Time
		by string
	}
	var writes []write
	for name := range c.agents {
		requests, err := c.Requests(name)
		c.must(err)
		for _, r := range requests {
			if r.Namespace == namespace && !slices.Contains([]string{"get", "list", "watch"}, r.Verb) {
				writes = append(writes, write{r.Time, name})
			}
		}
	}
	slices.SortFunc(writes, func(a, b write) int { return a.at.Compare(b.at) })
	for _, w := range writes {
		names = append(names, w.by)
	}
	return slices.Compact(names)
}

// expectAStopToCrossShards stops one namespace of each of three shards, so that none sees more than one of its own.
func (c *crew) expectAStopToCrossShards() {
	c.t.Helper()
	var record v1alpha1.AttuneWorkload
	read := func(namespace string) error {
		record = v1alpha1.AttuneWorkload{}
		return c.Client.Get(c.t.Context(), client.ObjectKey{Namespace: namespace, Name: webRecord}, &record)
	}
	for shard := range 3 {
		i := slices.IndexFunc(c.namespaces, func(name string) bool { return agentinfo.ShardOf(name, 3).Index == shard })
		sandbox.Eventually(c.t, "a record holds a stop", func() error {
			c.must(read(c.namespaces[i]))
			record.Status.State.Brake.Stop.Namespace = new(metav1.Now())
			return c.Client.Status().Update(c.t.Context(), &record)
		})
	}
	for _, namespace := range c.namespaces {
		sandbox.Eventually(c.t, "decreases are stopped in "+namespace, func() error {
			c.must(read(namespace))
			return want(record.Status.State.Brake.Stop.Everywhere != nil, true)
		})
	}
}

func (c *crew) awaitLeases(want ...string) {
	c.t.Helper()
	sandbox.Eventually(c.t, "only the present shards have Leases", func() error {
		var leases coordinationv1.LeaseList
		c.must(c.Client.List(c.t.Context(), &leases, client.InNamespace(sandbox.AgentNamespace)))
		var got []string
		for _, lease := range leases.Items {
			got = append(got, lease.Name)
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("there are %v", got)
		}
		return nil
	})
}

func TestEachWorkloadHasOneDriverThroughAKilledLeaderAndAChangedCount(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	ctx, stopEditing := context.WithCancel(t.Context())
	var editing wait.Group
	editing.Start(func() { wait.UntilWithContext(ctx, c.edit, 2*time.Second) })
	defer func() { stopEditing(); editing.Wait() }()

	c.start("old-0", 0, 3)
	c.start("old-1", 1, 3)
	c.awaitDoctor(doctor.StatusFail, "shard 2 of 3 has no working agent, so nothing is sized in team-")
	c.start("old-2", 2, 3)
	c.awaitAllDriven()
	c.start("standby", 1, 3)
	c.agents["old-1"].Kill()
	c.awaitAllDriven()

	c.expectAStopToCrossShards()

	// As in an upgrade, the new agents are ready before the old ones stop.
	c.start("new-0", 0, 2)
	c.start("new-1", 1, 2)
	c.awaitCandidacies("new-1")
	c.awaitAllDriven()
	c.must(c.agents["old-0"].Stop())
	c.must(c.agents["standby"].Stop())
	c.awaitCandidacies("new-1")
	killed := time.Now()
	c.agents["old-2"].Kill()
	c.awaitAllDriven()

	for _, namespace := range c.namespaces {
		want := []string{fmt.Sprint("old-", agentinfo.ShardOf(namespace, 3).Index)}
		if want[0] == "old-1" {
			want = append(want, "standby")
		}
		want = append(want, fmt.Sprint("new-", agentinfo.ShardOf(namespace, 2).Index))
		// A write can be read before it is in the audit log.
		sandbox.Eventually(t, "the audit log shows the drivers of "+namespace, func() error {
			if diff := cmp.Diff(want, c.drivers(namespace)); diff != "" {
				return fmt.Errorf("they differ (-want +got):\n%s", diff)
			}
			return nil
		})
	}
	for _, name := range []string{"new-0", "new-1"} {
		requests, err := c.Requests(name)
		c.must(err)
		if at := slices.IndexFunc(requests, func(r sandbox.Request) bool { return r.Verb == "update" && r.Time.Before(killed) }); at >= 0 {
			t.Errorf("%s wrote while an old leader lived: %+v", name, requests[at])
		}
	}
	c.awaitLeases("attune-agent-0-of-2", "attune-agent-1-of-2", "attune-leader-0-of-2", "attune-leader-1-of-2")
	c.awaitDoctor(doctor.StatusPass, "each of its 2 shards")
	c.expectOneFleetReport("old-0", "new-0")
	metrics := &world{Namespace: c.Namespace(t), t: t, metricsURL: c.agents["new-1"].MetricsURL}
	metrics.awaitMetric(1, "attune_shard_held", "shard=1")
	metrics.awaitMetric(0, "attune_shard_held", "shard=0")
}
