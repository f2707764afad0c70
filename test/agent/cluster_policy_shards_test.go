package agent_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

// These policies select every namespace, so they take turns on a cluster of their own.
func TestThreeShardsUnderOneClusterPolicy(t *testing.T) {
	t.Parallel()
	w := newWorldIn(t, sandbox.New(t, sandbox.Options{Pods: true, Prometheus: true}))
	w.everywhere = true
	var stops []func()
	for index := range 3 {
		stops = append(stops, w.launch(w.identity.Config, func(err error) { t.Errorf("shard %d ended: %v", index, err) },
			"--leader-elect", "--shards=3", fmt.Sprint("--shard=", index)))
	}
	w.stop = func() {
		for _, stop := range stops {
			stop()
		}
	}
	// Each pod needs 40m, which is more than a third of the budget, and takes 40 minutes to come.
	all := w.clusterPolicyFor("all", "{}", "updateStrategy: {type: Auto, maxTotalCpuIncrease: 60m}")
	w.awaitClusterStatus("all", "the policy is seen before its namespaces exist", func(status *v1alpha1.AttuneClusterPolicyStatus) error {
		return want(fmt.Sprint(status.ObservedGeneration, status.Namespaces), "1 0")
	})
	var teams [3]*world
	for slices.Contains(teams[:], nil) {
		team := *w
		team.Namespace = w.Sandbox.Namespace(t)
		if index := agentinfo.ShardOf(team.Name, 3).Index; teams[index] == nil {
			d := web(1)
			d.Containers[0].CPU, teams[index] = "200m", &team
			// It is held back until its usage is in Prometheus.
			d.Edit = func(d *appsv1.Deployment) { d.Annotations = map[string]string{v1alpha1.AnnotationSkip: "true"} }
			team.Deploy(d)
			team.kubectl("annotate", "-n", team.Name, "deployment/web", v1alpha1.AnnotationSkip+"-")
		}
	}

	t.Log("namespaces that were made later are covered, and reserved ones are not")
	w.must(w.Sandbox.Apply(t.Context(), "kube-system", `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 0,
  selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}}}`))
	for _, team := range teams {
		w.awaitOwners(team.Name, map[string]string{webRecord: all})
		team.awaitVerdict(webRecord, v1alpha1.ReasonBudgetExhausted)
	}
	w.awaitClusterStatus("all", "one status counts every shard's workloads", func(status *v1alpha1.AttuneClusterPolicyStatus) error {
		if err := want(readyAs(status), "Monitoring: Watching 3 workloads in 3 namespaces, 3 with recommendations"); err != nil {
			return err
		}
		return want(status.Savings.CPURequestIncrease, 120)
	})
	w.awaitOwners("kube-system", nil)
	w.awaitOwners(sandbox.AgentNamespace, nil)

	t.Log("the shards share one budget")
	var resized []time.Time
	for turn := 1; turn <= len(teams); turn++ {
		w.advance(41 * time.Minute)
		w.Eventually(fmt.Sprint(turn, " pods are resized"), func() error {
			resized = nil
			for _, team := range teams {
				if trial := workload.NewPod(team.Pods("web")[0]).Trial; trial != nil && team.checkSize("web", "240m", "1Gi") == nil {
					resized = append(resized, trial.At)
				}
			}
			return want(len(resized) >= turn, true)
		})
	}
	slices.SortFunc(resized, time.Time.Compare)
	// A full bucket holds half an increase more than one.
	if first, both := resized[1].Sub(resized[0]), resized[2].Sub(resized[0]); first < 20*time.Minute || both < time.Hour {
		t.Errorf("the increases came at %v, faster than one budget allows", resized)
	}

	t.Log("of two cluster policies the weightier wins, in the namespaces that it selects")
	named := w.clusterPolicyFor("named", "{matchLabels: {kubernetes.io/metadata.name: kube-system}}")
	w.awaitOwners("kube-system", map[string]string{webRecord: named})
	gold := w.clusterPolicyFor("gold", "{matchLabels: {tier: gold}}", "weight: 200")
	w.kubectl("label", "namespace", teams[1].Name, "tier=gold")
	w.awaitOwners(teams[1].Name, map[string]string{webRecord: gold})
	w.awaitOwners(teams[2].Name, map[string]string{webRecord: all})

	t.Log("a selector with a typo keeps its workloads, and says so on the right kind")
	w.clusterPolicyFor("gold", "{matchExpressions: [{key: tier, operator: Inn, values: [gold]}]}", "weight: 200")
	teams[1].awaitVerdict(webRecord, v1alpha1.ReasonInvalidConfig)
	w.Eventually("the event is on the cluster policy", func() error {
		var events corev1.EventList
		w.must(w.Sandbox.Client.List(t.Context(), &events, client.MatchingFields{"involvedObject.kind": "AttuneClusterPolicy", "involvedObject.name": "gold", "reason": "InvalidConfig"}))
		return want(len(events.Items), 1)
	})
	w.awaitOwners(teams[1].Name, map[string]string{webRecord: gold})

	t.Log("a deleted one hands its workloads on, or leaves them under watch")
	for _, step := range [][2]string{{"gold", all}, {"all", ""}} {
		w.must(w.Sandbox.Client.Delete(t.Context(), &v1alpha1.AttuneClusterPolicy{ObjectMeta: metav1.ObjectMeta{Name: step[0]}}))
		w.awaitOwners(teams[1].Name, map[string]string{webRecord: step[1]})
	}
	teams[1].awaitOrphaned()
	w.must(w.Sandbox.CheckAgentPermissions())
}
