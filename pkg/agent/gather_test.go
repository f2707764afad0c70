package agent

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/usage"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	sandbox.Main(m, sandbox.Options{Pods: true})
}

const surroundings = `
{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: p}, spec: {targetRef: {kind: Deployment, name: api}}}
---
{apiVersion: attune.io/v1alpha1, kind: AttuneNamespaceDefaults, metadata: {name: d}, spec: {updateStrategy: {cooldown: 7m}}}
---
{apiVersion: v1, kind: LimitRange, metadata: {name: range}, spec: {limits: [{type: Container, min: {cpu: 1m}}]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: by-label}, spec: {selector: {matchLabels: {app: api}}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: all}, spec: {selector: {}}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: narrower}, spec: {selector: {matchLabels: {app: api, a: b}}}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: own},
 spec: {minReplicas: 2, maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}}}
---
{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: other},
 spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: api}}}
`

// facts is a snapshot in short.
type facts struct {
	Pods, HPAs, VPAs, PDBs, LimitRanges int
	Cooldown                            time.Duration
	Requested                           snapshot.Amounts
	Unknown                             []string
}

func factsOf(s *snapshot.Snapshot) facts {
	f := facts{Pods: len(s.Pods.Value), HPAs: len(s.HPAs.Value), VPAs: len(s.VPAs.Value), PDBs: len(s.PDBs.Value), LimitRanges: len(s.LimitRanges.Value)}
	if s.Settings.Known() {
		f.Cooldown = s.Settings.Value.Update.Cooldown
	}
	f.Unknown = []string{s.Settings.Why(), s.Workload.Why(), s.Pods.Why(), s.Namespace.Why(), s.Quotas.Why(), s.HPAs.Why(), s.VPAs.Why()}
	for _, node := range s.Nodes {
		f.Requested, f.Unknown = node.Value.Requested.Value, append(f.Unknown, node.Why())
	}
	f.Unknown = slices.DeleteFunc(f.Unknown, func(why string) bool { return why == "" })
	return f
}

// gatherers returns the agent's gatherer and the plugin's, for one identity.
func gatherers(t *testing.T, identity sandbox.Identity) map[string]*gather.Gatherer {
	t.Helper()
	return gatherersOf(t, identity, agentinfo.Shard{Count: 1})
}

func gatherersOf(t *testing.T, identity sandbox.Identity, shard agentinfo.Shard) map[string]*gather.Gatherer {
	t.Helper()
	a := New()
	a.flags.probeAddress, a.flags.shard.Shard = off, shard
	p, err := a.assemble(t.Context(), identity.Config)
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = p.cache.Start(t.Context()) }()
	return map[string]*gather.Gatherer{"cache": p.gatherer, "direct": {Reader: p.manager.GetAPIReader()}}
}

func expectFacts(t *testing.T, ns *sandbox.Namespace, name string, g *gather.Gatherer, want facts) {
	t.Helper()
	record := &v1alpha1.AttuneWorkload{Spec: v1alpha1.AttuneWorkloadSpec{Policy: "p", Kind: v1alpha1.KindDeployment, Name: "api"}}
	record.Namespace = ns.Name
	ns.Eventually("the "+name+" snapshot is right", func() error {
		s, _ := g.Snapshot(t.Context(), record, time.Time{})
		if diff := cmp.Diff(want, factsOf(s)); diff != "" {
			return fmt.Errorf("(-want +got):\n%s", diff)
		}
		return nil
	})
}

func deployAPI(t *testing.T) *sandbox.Namespace {
	t.Helper()
	ns := sandbox.Shared(t).Namespace(t)
	node, containers := ns.AddNode("4", "4Gi"), []sandbox.Container{{CPU: "100m", Memory: "1Mi"}}
	ns.Deploy(sandbox.Deployment{Name: "api", Replicas: 2, Node: node, Containers: containers})
	ns.Deploy(sandbox.Deployment{Name: "api-worker", Node: node, Containers: containers})
	ns.Apply(surroundings)
	return ns
}

func TestTheAgentAndThePluginGatherTheSameFacts(t *testing.T) {
	t.Parallel()
	ns := deployAPI(t)
	for name, g := range gatherers(t, ns.Sandbox.Identity) {
		expectFacts(t, ns, name, g, facts{
			Pods: 2, HPAs: 1, PDBs: 2, LimitRanges: 1, Cooldown: 7 * time.Minute, Requested: snapshot.Amounts{CPU: 300, Memory: 3 << 20}, Unknown: []string{},
		})
	}
}

func TestAShardStoresOnlyItsNamespacesYetCountsAnothersPodsOnTheirNode(t *testing.T) {
	t.Parallel()
	ns := deployAPI(t)
	shard := agentinfo.Shard{Index: 1 - agentinfo.ShardOf(ns.Name, 2).Index, Count: 2}
	g := gatherersOf(t, ns.Sandbox.Identity, shard)["cache"]
	var others corev1.PodList
	if err := g.Reader.List(t.Context(), &others, client.InNamespace(ns.Name)); err != nil || len(others.Items) != 3 {
		t.Fatalf("asked for the other shard's pods, it finds %d: %v", len(others.Items), err)
	}
	expectRequested := func(want snapshot.Amounts) {
		ns.Eventually("the node's requests are summed", func() error {
			if got := g.NodeRequests(others.Items[0].Spec.NodeName); got != want {
				return fmt.Errorf("got %v, want %v", got, want)
			}
			return nil
		})
	}
	expectRequested(snapshot.Amounts{CPU: 300, Memory: 3 << 20})
	ns.Sandbox.Kubectl(t, "delete", "deployment", "api-worker", "-n", ns.Name)
	expectRequested(snapshot.Amounts{CPU: 200, Memory: 2 << 20})

	var held corev1.PodList
	if err := g.Reader.List(t.Context(), &held); err != nil {
		t.Fatal(err)
	}
	for _, pod := range held.Items {
		if !shard.Drives(pod.Namespace) {
			t.Errorf("%s holds pod %s/%s", shard, pod.Namespace, pod.Name)
		}
	}
}

func TestShardFlagsAreChecked(t *testing.T) {
	for _, c := range []struct {
		index, count int
		elect        bool
		want         string
	}{
		{0, 1, false, ""}, {2, 3, true, ""},
		{0, 0, true, "--shards must be from 1 to 64"}, {0, 65, true, "--shards must be from 1 to 64"},
		{3, 3, true, "--shard must be from 0 to 2"}, {-1, 3, true, "--shard must be from 0 to 2"},
		{0, 3, false, "needs --leader-elect"},
	} {
		err := (&shardFlags{agentinfo.Shard{Index: c.index, Count: c.count}}).check(c.elect)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestWhatCannotBeReadIsUnknownAndTheAgentStillFindsThePods(t *testing.T) {
	t.Parallel()
	ns := deployAPI(t)
	user, err := ns.Sandbox.User(ns.Name)
	if err != nil {
		t.Fatal(err)
	}
	ns.Apply(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NAMESPACE},
 rules: [{apiGroups: ["", apps, attune.io], resources: [pods, replicasets, attunepolicies, attunedefaults], verbs: [get, list, watch]},
   {apiGroups: [""], resources: [resourcequotas], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: $NAMESPACE},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $NAMESPACE},
 subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: $NAMESPACE}]}`)
	expectFacts(t, ns, "cache", gatherers(t, user)["cache"], facts{Pods: 2, Unknown: []string{
		"cannot list AttuneNamespaceDefaults: forbidden",
		"cannot read Deployment api: forbidden",
		"cannot read Namespace " + ns.Name + ": forbidden",
		"cannot list ResourceQuotas: forbidden",
		"cannot list HorizontalPodAutoscalers: forbidden",
		"cannot list VerticalPodAutoscalers: forbidden",
		"cannot read Node " + ns.Pods("api")[0].Spec.NodeName + ": forbidden",
	}})
}

func TestTheIndexFindsEveryWorkloadWhosePodNamesCollide(t *testing.T) {
	t.Parallel()
	ns, long := sandbox.Shared(t).Namespace(t), strings.Repeat("n", 58)
	names := []string{"api", "api-db", "api-456789bcdf", "apis", "web", long + "-a", long + "-b", long[:44], long[:44] + "-456789bcdf"}
	for _, name := range names {
		for kind, more := range map[string]string{"Deployment": "replicas: 0,", "DaemonSet": ""} {
			ns.Apply(fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {%s selector: {matchLabels: {a: b}},
  template: {metadata: {labels: {a: b}}, spec: {nodeSelector: {none: x}, containers: [{name: c, image: i}]}}}}`, kind, name, more))
		}
	}
	both := gatherers(t, ns.Sandbox.Identity)
	all, collisions := both["direct"].Neighbours(t.Context(), ns.Name, ""), 0
	deployments, err := both["direct"].Workloads(t.Context(), ns.Name, v1alpha1.KindDeployment, labels.Everything())
	if err != nil {
		t.Fatal(err)
	}
	describe := func(n usage.PodNames) string { return fmt.Sprint(n.Except, n.AmbiguousWith) }
	for _, w := range deployments {
		want := usage.PodNamesOf(w, all)
		collisions += min(len(want.Except), 1) + len(want.AmbiguousWith)
		ns.Eventually("the neighbours of "+w.Name+" are found", func() error {
			if got := both["cache"].PodNames(t.Context(), w); describe(got) != describe(want) {
				return fmt.Errorf("got %s, want %s", describe(got), describe(want))
			}
			return nil
		})
	}
	if collisions < 3 {
		t.Errorf("got %d collisions, want at least 3", collisions)
	}
	// Each kind reaches the cache in its own time.
	ns.Eventually("only its namesakes are neighbours of web", func() error {
		if few := both["cache"].Neighbours(t.Context(), ns.Name, "web"); len(few) != 2 {
			return fmt.Errorf("it has %d, want 2", len(few))
		}
		return nil
	})
}
