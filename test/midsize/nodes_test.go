package midsize_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/midsize"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/prom"
)

// The sizes arrive by rollouts, so the pods are no longer where the plan saw them.
func TestTheSchedulerPlacesEveryPodOnceTheRemovableNodesAreGone(t *testing.T) {
	t.Parallel()
	c := midsize.New(t, midsize.Options{NoAgent: true})
	source := " --prometheus-url " + c.Prometheus.URL
	t.Run("prices", func(t *testing.T) { checkPrices(t, c, source) })
	t.Run("a trough", func(t *testing.T) { checkTrough(t, c, source) })
	plan := report[explain.Nodes](t, c, "nodes"+source)
	if len(plan.Removable) < len(plan.RemovableToday)+2 || len(plan.Changes) == 0 {
		t.Fatalf("%v can go, and %v today, by %+v", plan.Removable, plan.RemovableToday, plan.Changes)
	}
	rollOutSuggestions(t, c, report[explain.Scan](t, c, "scan -A"+source))
	must(t, c.RemoveNodes(t.Context(), plan.Removable...))
	must(t, c.AwaitPods(t.Context()))
}

// checkPrices gives each pool its price from another source. OpenCost's series are made up.
func checkPrices(t *testing.T, c *midsize.Cluster, source string) {
	now := time.Now()
	cost := func(dollars float64, labels prom.Labels) prom.Series {
		return prom.Series{Name: "node_total_hourly_cost", Labels: labels, Samples: prom.Sampled(now.Add(-20*time.Minute), now.Add(-10*time.Minute), time.Minute, prom.Flat(dollars))}
	}
	must(t, c.Prometheus.Write(t.Context(),
		cost(1.212, prom.Labels{"node": "gpu-1"}), cost(9, prom.Labels{"node": "data-1"}),
		cost(0.7, prom.Labels{"exported_node": "general-1", "node": "general-2"}), cost(0, prom.Labels{"node": "general-3"})))
	must(t, c.Apply(t.Context(), "", `{apiVersion: attune.io/v1alpha1, kind: AttuneDefaults, metadata: {name: prices},
  spec: {costPricing: {nodes: [{instanceType: r6i.2xlarge, capacityType: ON_DEMAND, perHour: "0.5"}]}}}`))
	plan, got := report[explain.Nodes](t, c, "nodes"+source), map[string]string{}
	for _, pool := range plan.Pools {
		for _, n := range pool.Nodes {
			got[n.Name] = fmt.Sprint(n.PriceSource, " ", text.Dollars(n.MonthlyCostMicros))
		}
	}
	for node, want := range map[string]string{
		"gpu-1": "OpenCost $884.76", "data-1": "CostPricing $365.00", "general-1": "OpenCost $511.00",
		"general-2": "PerCoreAndGiB $524.98", "general-3": "PerCoreAndGiB $524.98",
	} {
		if got[node] != want || plan.PriceSource != explain.PriceSourceMixed {
			t.Errorf("%s has %s in a report of %s, want %s", node, got[node], plan.PriceSource, want)
		}
	}
}

// checkTrough scales a Deployment from six pods to one, as its HPA might at night. The plan keeps room for all.
func checkTrough(t *testing.T, c *midsize.Cluster, source string) {
	scale := func(replicas int) {
		web := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}
		must(t, c.Client.Patch(t.Context(), web, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas))))
		sandbox.Eventually(t, "it has scaled", func() error {
			pods, err := c.Pods(t.Context())
			if pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return pod.Labels["app"] != "web" }); err == nil && len(pods) != replicas {
				err = fmt.Errorf("it has %d pods", len(pods))
			}
			return err
		})
	}
	scale(1)
	defer scale(6)
	const daemonSets = 3
	added := 0
	for _, pool := range report[explain.Nodes](t, c, "nodes"+source).Pools {
		for _, n := range pool.Nodes {
			added += ptr.Deref(n.After, explain.NodeLoad{Pods: daemonSets}).Pods - n.Before.Pods
		}
	}
	if added != 5 {
		t.Errorf("the plan has room for %d more pods than run, want 5", added)
	}
}

// rollOutSuggestions writes each template that has a suggestion, and waits for its pods. A
// template that serves several node pools gets the one with the most CPU.
func rollOutSuggestions(t *testing.T, c *midsize.Cluster, scan explain.Scan) {
	t.Helper()
	type container struct{ namespace, workload, name string }
	wanted := map[container]v1alpha1.Size{}
	for _, w := range scan.Workloads {
		if !slices.Contains([]v1alpha1.WorkloadKind{v1alpha1.KindDeployment, v1alpha1.KindStatefulSet, v1alpha1.KindDaemonSet}, w.Kind) {
			continue
		}
		var containers []corev1.Container
		for _, one := range w.Containers {
			if key := (container{w.Namespace, w.Name, one.Name}); one.Suggested != nil && one.Suggested.CPURequest >= wanted[key].CPURequest {
				wanted[key] = *one.Suggested
				containers = append(containers, corev1.Container{Name: one.Name, Resources: workload.Requirements(*one.Suggested)})
			}
		}
		if len(containers) == 0 {
			continue
		}
		list, err := json.Marshal(containers)
		must(t, err)
		object := &unstructured.Unstructured{}
		object.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind(string(w.Kind)))
		object.SetNamespace(w.Namespace)
		object.SetName(w.Name)
		must(t, c.Client.Patch(t.Context(), object, client.RawPatch(types.StrategicMergePatchType, fmt.Appendf(nil, `{"spec":{"template":{"spec":{"containers":%s}}}}`, list))))
	}
	sandbox.Eventually(t, "every pod has its suggested size", func() error {
		pods, err := c.Pods(t.Context())
		for _, pod := range pods {
			for name, has := range workload.SpecSizes(&pod.Spec) {
				if want, found := wanted[container{pod.Namespace, pod.Labels["app"], name}]; found && (has.CPURequest != want.CPURequest || has.MemoryRequest != want.MemoryRequest) {
					return fmt.Errorf("%s has %+v, and not %+v", pod.Name, has, want)
				}
			}
		}
		return err
	})
	must(t, c.AwaitPods(t.Context()))
}

func TestWasteAloneOnAGPUNodeFreesNoNode(t *testing.T) {
	t.Parallel()
	c := shared(t)
	plan := report[explain.Nodes](t, c, "nodes --set preset=Aggressive")
	i := slices.IndexFunc(plan.FreesNoNode, func(w explain.StrandedWaste) bool { return w.Name == "inference" })
	if i < 0 || plan.FreesNoNode[i].MonthlyWasteMicros < 100e6 || slices.Contains(plan.Removable, "gpu-1") ||
		slices.ContainsFunc(plan.Changes, func(c explain.NodeChange) bool { return c.Name == "inference" }) {
		t.Errorf("%v can go by %+v, and this frees no node: %+v", plan.Removable, plan.Changes, plan.FreesNoNode)
	}
	for args, says := range map[string]string{"nodes": "but that frees no node: gpu-1 would stay", "scan -n models": "frees no node: its pods take every nvidia.com/gpu"} {
		if out := c.Plugin(t, strings.Fields(args)...).Stdout; !strings.Contains(strings.Join(strings.Fields(out), " "), says) {
			t.Errorf("%s does not say %q:\n%s", args, says, out)
		}
	}
}
