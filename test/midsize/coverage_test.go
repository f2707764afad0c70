package midsize_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/savings"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/midsize"
	"attune.io/attune/test/sandbox"
)

func TestTheChartsDefaultsAloneAdviseOnTheWholeCluster(t *testing.T) {
	t.Parallel()
	c := shared(t)
	must(t, c.AwaitAdvice(t.Context()))
	must(t, c.AwaitIdle(t.Context()))
	listed := report[explain.Recommendations](t, c, "recommendations -A")

	// The share is worked out from the pods themselves, and not taken from the report.
	advised := map[client.ObjectKey]bool{}
	for _, w := range listed.Workloads {
		key := client.ObjectKey{Namespace: w.Namespace, Name: w.Name}
		all, seen := advised[key]
		advised[key] = (all || !seen) && slices.ContainsFunc(w.Containers, func(c explain.ContainerRecommendation) bool { return c.Suggested != nil })
	}
	pods, err := c.Pods(t.Context())
	must(t, err)
	allCPU, allMemory := midsize.Requested(pods...)
	var cpu, memory int64
	for _, pod := range pods {
		if advised[client.ObjectKey{Namespace: pod.Namespace, Name: pod.Labels["app"]}] {
			podCPU, podMemory := midsize.Requested(pod)
			cpu, memory = cpu+podCPU, memory+podMemory
		}
	}
	cpuShare, memoryShare := 100*float64(cpu)/float64(allCPU), 100*float64(memory)/float64(allMemory)
	t.Logf("advice covers %.2f%% of %dm CPU and %.2f%% of %dMi memory in %d pods; the report says %+v", cpuShare, allCPU, memoryShare, allMemory>>20, len(pods), listed.Coverage)
	if min(cpuShare, memoryShare, listed.Coverage.CPUPercent, listed.Coverage.MemoryPercent) < 99 {
		t.Error("that is under 99%")
	}

	saved, scan := report[explain.Savings](t, c, "savings -A"), report[explain.Scan](t, c, "scan -A --by namespace --prometheus-url "+c.Prometheus.URL)
	// A scan has the two namespaces too that the chart's policy leaves alone.
	var scanned explain.Total
	for _, g := range scan.Groups {
		if g.Name != metav1.NamespaceSystem && g.Name != sandbox.AgentNamespace {
			savings.Sum(&scanned.WorkloadSavings, g.WorkloadSavings)
			scanned.Workloads, scanned.Pods = scanned.Workloads+g.Workloads, scanned.Pods+g.Pods
		}
	}
	total, rest := listed.Total, listed.Uncovered
	t.Logf("%d workloads with %d pods can free %s of %s CPU, for $%.2f a month; %d have no policy",
		total.Workloads, total.Pods, total.CPUReduction, total.CPUTotal, float64(total.MonthlySavingsMicros)/1e6, rest.Workloads)
	if saved.Total != total || scanned != total {
		t.Errorf("the totals differ:\nrecommendations %+v\nsavings %+v\nscan %+v", total, saved.Total, scanned)
	}
	if all := scan.Total; all.Workloads != total.Workloads+rest.Workloads || all.CPUTotal != total.CPUTotal+rest.CPU || all.MemoryTotal != total.MemoryTotal+rest.Memory {
		t.Errorf("scan has %+v, which is not %+v and the uncovered %+v", all, total, rest)
	}
	if int64(scan.Total.CPUTotal) != allCPU || int64(scan.Total.MemoryTotal) != allMemory {
		t.Errorf("scan has %+v, which is not what the pods request", scan.Total)
	}
}

func TestANamespaceThatIsMadeLaterIsCoveredWithinAMinute(t *testing.T) {
	t.Parallel()
	app := midsize.App("1/1Gi", "", 100, 500)
	c := midsize.New(t, midsize.Options{Workloads: []midsize.Workload{{Namespace: "early", Name: "web", Containers: app}}})
	must(t, c.AwaitAdvice(t.Context()))
	began := c.Now()
	must(t, c.Add(t.Context(), midsize.Workload{Namespace: "late", Name: "web", Containers: app}))
	must(t, sandbox.Poll(t.Context(), func() error {
		if listed := report[explain.Recommendations](t, c, "recommendations -n late"); len(listed.Workloads) != 1 || listed.Workloads[0].Policy == "" {
			return fmt.Errorf("the namespace has %+v", listed.Workloads)
		}
		return nil
	}))
	took := c.Now().Sub(began)
	if t.Logf("it was covered after %s", took.Round(100*time.Millisecond)); took > time.Minute {
		t.Error("that is over a minute")
	}
	// Its pods' past reaches Prometheus only after they run, so the first read may have had part of it.
	c.StopAgent()
	must(t, c.StartAgent(t.Context()))
	must(t, c.Until(t.Context(), time.Hour, func() error {
		if total := report[explain.Recommendations](t, c, "recommendations -n late").Total; total.CPUReduction == 0 {
			return fmt.Errorf("its total is %+v", total)
		}
		return nil
	}))
}
