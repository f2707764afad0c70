package midsize_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/midsize"
	"attune.io/attune/test/sandbox"
)

// freeing is one run of a preset on a cluster of its own, with what the cluster had before it.
type freeing struct {
	*midsize.Cluster

	// scan is of the cluster before any change.
	scan explain.Scan
	// requests holds what each workload's pods requested, and scalingPoints the CPU per pod at which each HPA scaled.
	requests      map[client.ObjectKey]v1alpha1.Size
	scalingPoints map[client.ObjectKey]float64
}

func TestAggressiveFreesNineTenthsOfTheWaste(t *testing.T) {
	t.Parallel()
	f := startFreeing(t)
	original := steered{f.Cluster, t}.sizes()
	if share := f.free(t, v1alpha1.PresetAggressive); share < 0.9 {
		t.Errorf("it freed %.1f%% of the waste, and not 90%%", 100*share)
	}
	t.Run("three commands give it all back", func(t *testing.T) { steered{f.Cluster, t}.giveBack(original) })
}

func TestConservativeFreesCPUAndLowersNoMemory(t *testing.T) {
	t.Parallel()
	f := startFreeing(t)
	if share := f.free(t, v1alpha1.PresetConservative); share < 0.25 {
		t.Errorf("it freed only %.1f%% of the waste", 100*share)
	}
	for key, now := range f.requested(t) {
		if was := f.requests[key]; now.MemoryRequest < was.MemoryRequest {
			t.Errorf("%s went from %v to %v", key, was, now)
		}
	}
}

func startFreeing(t *testing.T) *freeing {
	t.Helper()
	f := &freeing{Cluster: midsize.New(t, midsize.Options{NoAgent: true})}
	f.scan, f.requests, f.scalingPoints = report[explain.Scan](t, f.Cluster, "scan -A --prometheus-url "+f.Prometheus.URL), f.requested(t), f.scalesAt(t)
	must(t, f.StartAgent(t.Context()))
	return f
}

// free lets one cluster policy in Auto work, with one rollout, and returns the share of the scan's waste that it freed.
func (f *freeing) free(t *testing.T, preset v1alpha1.Preset) float64 {
	t.Helper()
	// The weight wins over the chart's policy, and the cooldown only spares the test some jumps of the clock.
	must(t, f.Apply(t.Context(), "", fmt.Sprintf(`
apiVersion: attune.io/v1alpha1
kind: AttuneClusterPolicy
metadata: {name: all}
spec: {weight: 1000, preset: %s, updateStrategy: {type: Auto, cooldown: 5m}}`, preset)))
	must(t, f.Until(t.Context(), time.Hour, func() error { return f.every(t, hasAdvice) }))
	if preset == v1alpha1.PresetAggressive {
		if waits := report[explain.Recommendations](t, f.Cluster, "recommendations -A").Total.AwaitingRollout; waits.Workloads == 0 {
			t.Error("the report has nothing that waits for the rollout")
		}
	}
	must(t, f.RollOut(t.Context()))
	must(t, f.Until(t.Context(), 8*time.Hour, func() error { return f.every(t, atRest) }))
	must(t, f.AwaitPods(t.Context()))

	var pods corev1.PodList
	must(t, f.Client.List(t.Context(), &pods))
	for _, pod := range pods.Items {
		// The sandbox keeps a pod there that stands for the webhook's address, and never runs.
		if pod.Status.Phase == corev1.PodPending && pod.Namespace != sandbox.AgentNamespace {
			t.Errorf("pod %s/%s is Pending", pod.Namespace, pod.Name)
		}
	}
	for key, is := range f.scalesAt(t) {
		// A target is a whole percentage.
		if was := f.scalingPoints[key]; math.Abs(is-was) > 0.02*was {
			t.Errorf("HPA %s scales at %.0fm, and did at %.0fm", key, is, was)
		}
	}
	return f.freedShare(t, preset)
}

// freedShare prices what the pods themselves gave up. No workload counts for more than its waste.
func (f *freeing) freedShare(t *testing.T, preset v1alpha1.Preset) float64 {
	t.Helper()
	prices, now := settings.BuiltIn().Prices, f.requested(t)
	var waste, freed, added int64
	// A workload has a row for each pool.
	wasteOf := map[client.ObjectKey]int64{}
	for _, w := range f.scan.Workloads {
		if slices.Contains(knownKinds, w.Kind) {
			wasteOf[client.ObjectKey{Namespace: w.Namespace, Name: w.Name}] += w.Waste.MonthlySavingsMicros
		}
	}
	for key, wasted := range wasteOf {
		var own int64
		for _, r := range size.Resources {
			moved := f.requests[key].Request(r) - now[key].Request(r)
			own, added = own+prices.MonthlyMicros(r, max(0, moved)), added+prices.MonthlyMicros(r, max(0, -moved))
		}
		waste, freed = waste+wasted, freed+min(own, wasted)
		if left := wasted - own; left > 10_000_000 && preset == v1alpha1.PresetAggressive {
			t.Logf("%s keeps $%d of $%d", key, left/1e6, wasted/1e6)
		}
	}
	t.Logf("%s freed $%d of $%d a month (%.1f%%), and added $%d where pods had too little", preset, freed/1e6, waste/1e6, 100*float64(freed)/float64(waste), added/1e6)
	return float64(freed) / float64(waste)
}

var knownKinds = []v1alpha1.WorkloadKind{
	v1alpha1.KindDeployment, v1alpha1.KindStatefulSet, v1alpha1.KindDaemonSet, v1alpha1.KindReplicaSet, v1alpha1.KindJob, v1alpha1.KindCronJob, v1alpha1.KindRollout,
}

func hasAdvice(record *v1alpha1.AttuneWorkload) bool {
	return record.Status.Mode == v1alpha1.UpdateAuto && record.Status.Receipt != nil
}

// atRest is false while a running pod has a step to take, or is being observed.
func atRest(record *v1alpha1.AttuneWorkload) bool {
	status := &record.Status
	waits := slices.ContainsFunc(status.Verdicts, func(v v1alpha1.VerdictSummary) bool {
		return v.Effect == v1alpha1.EffectWait && v.Reason != verdict.ReasonAwaitingRollout
	})
	return status.Pods.Total == 0 || !waits && status.Pods.Applying+status.Pods.Observing+status.Pods.Evaluating == 0
}

// every checks the records of the known kinds, of which there must be some.
func (f *freeing) every(t *testing.T, holds func(*v1alpha1.AttuneWorkload) bool) error {
	records, err := f.Records(t.Context())
	if err != nil || len(records) < reached() {
		return errors.Join(fmt.Errorf("there are %d records", len(records)), err)
	}
	for i := range records {
		if r := &records[i]; slices.Contains(knownKinds, r.Spec.Kind) && !holds(r) {
			return fmt.Errorf("%s/%s is %s: %+v", r.Namespace, r.Name, r.Status.Activity, r.Status.Verdicts)
		}
	}
	return nil
}

// reached counts the workloads that a cluster policy reaches by default.
func reached() int {
	return len(slices.DeleteFunc(midsize.Workloads(), func(w midsize.Workload) bool { return w.Namespace == "kube-system" || w.Kind == midsize.Pods }))
}

// requested sums the running pods' requests, by workload.
func (f *freeing) requested(t *testing.T) map[client.ObjectKey]v1alpha1.Size {
	t.Helper()
	pods, err := f.Pods(t.Context())
	must(t, err)
	sums := map[client.ObjectKey]v1alpha1.Size{}
	for _, pod := range pods {
		key := client.ObjectKey{Namespace: pod.Namespace, Name: pod.Labels["app"]}
		cpu, memory := midsize.Requested(pod)
		sums[key] = v1alpha1.Size{CPURequest: sums[key].CPURequest + v1alpha1.Millicores(cpu), MemoryRequest: sums[key].MemoryRequest + v1alpha1.Bytes(memory)}
	}
	return sums
}

// scalesAt does each HPA's own arithmetic, from its target and its pods.
func (f *freeing) scalesAt(t *testing.T) map[client.ObjectKey]float64 {
	t.Helper()
	var list autoscalingv2.HorizontalPodAutoscalerList
	must(t, f.Client.List(t.Context(), &list))
	requested, points := f.requested(t), map[client.ObjectKey]float64{}
	for _, h := range list.Items {
		key := client.ObjectKey{Namespace: h.Namespace, Name: h.Spec.ScaleTargetRef.Name}
		points[key] = float64(requested[key].CPURequest) / float64(*h.Spec.MinReplicas) * float64(*h.Spec.Metrics[0].Resource.Target.AverageUtilization) / 100
	}
	return points
}
