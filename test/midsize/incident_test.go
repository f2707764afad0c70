package midsize_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/explain"
	"attune.io/attune/test/midsize"
	"attune.io/attune/test/sandbox"
)

// giveBack plays an incident on a cluster that Aggressive has been through, once others have taken the room that it freed.
func (s steered) giveBack(original map[string]string) {
	ctx := s.t.Context()
	s.pack()
	s.guardEachWorkload()
	s.run(0, "freeze -A")

	var stuck explain.Steering
	var reasons map[v1alpha1.Reason]int
	// A workload that the agent has not got to in time has one row for all its pods.
	for timeout := 5 * time.Second; timeout < time.Minute && (reasons == nil || reasons[verdict.ReasonAgentSilent] > 0); timeout *= 3 {
		stuck, reasons = s.steer(1, "undo --all -A --to original --timeout "+timeout.String()), map[v1alpha1.Reason]int{}
		for _, left := range stuck.Left {
			reasons[left.Why.Reason]++
		}
	}
	s.t.Logf("on packed nodes, %d of %d pods went back in place; left: %v", stuck.Back, stuck.Pods, reasons)
	if reasons[v1alpha1.ReasonNodeNeighbors] == 0 || reasons[verdict.ReasonNeedsNewPod] == 0 || len(stuck.Left) < stuck.Pods-stuck.Back {
		s.t.Fatalf("the list is not whole: %+v", stuck)
	}

	s.addNodes()
	s.StopAgent()
	agent, err := s.StartAgentProcess(ctx)
	must(s.t, err)
	path, err := sandbox.Build(ctx, sandbox.PluginCommand)
	must(s.t, err)
	var stdout, stderr bytes.Buffer
	undo := s.Command(ctx, path, strings.Fields("undo --all -A --to original --recreate --wait --timeout 4m -o json")...)
	undo.Stdout, undo.Stderr = &stdout, &stderr
	must(s.t, undo.Start())

	sandbox.Eventually(s.t, "some pods are evicted", func() error {
		if _, evicted := s.undone(); evicted < 5 {
			return fmt.Errorf("%d are", evicted)
		}
		return nil
	})
	agent.Kill()
	left, evicted := s.undone()
	if s.t.Logf("the agent was killed after %d evictions, with %d pods to go", evicted, left); left == 0 {
		s.t.Fatal("the undo was over before the agent was killed")
	}
	must(s.t, s.StartAgent(ctx))

	var report explain.Steering
	if err := undo.Wait(); err != nil || json.Unmarshal(stdout.Bytes(), &report) != nil {
		s.t.Fatalf("%v:\n%s%s", err, stderr.String(), stdout.String()[strings.LastIndex(stdout.String(), `"pods"`)+1:])
	}
	_, evicted = s.undone()
	s.t.Logf("%d of %d pods are back, after %d evictions", report.Back, report.Pods, evicted)
	must(s.t, s.AwaitPods(ctx))
	s.wantSizes(original)

	s.run(0, "unfreeze -A")
	must(s.t, s.Pass(ctx, 15*time.Minute))
	s.wantSizes(original)
}

// guardEachWorkload gives each workload a budget of one pod, which the API server holds every eviction to.
func (s steered) guardEachWorkload() {
	for _, w := range midsize.Workloads() {
		if w.Kind == "" || w.Kind == midsize.Deployment || w.Kind == midsize.StatefulSet {
			must(s.t, s.Client.Create(s.t.Context(), &policyv1.PodDisruptionBudget{
				ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name},
				Spec:       policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": w.Name}}},
			}))
		}
	}
}

// undone counts, by the records, the pods that are not back and those that were evicted.
func (s steered) undone() (left, evicted int32) {
	records, err := s.Records(s.t.Context())
	must(s.t, err)
	for i := range records {
		if progress := records[i].Status.Undo; progress != nil {
			left += progress.Pods - progress.Back
		}
		for _, row := range records[i].Status.History {
			if row.Method == v1alpha1.MethodEviction {
				evicted++
			}
		}
	}
	return left, evicted
}
