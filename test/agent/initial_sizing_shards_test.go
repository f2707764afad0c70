package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/test/sandbox"
)

func TestAnyShardSizesANewPod(t *testing.T) {
	t.Parallel()
	// An election deletes the Leases of other shard counts.
	w := newWorldIn(t, sandbox.New(t, sandbox.Options{Pods: true, Prometheus: true}))
	w.Deploy(web(1))
	h := withWebhooks(w)
	h.policy("web", sizingNewPods)
	h.observe(webRecord, 1)
	h.stop()
	h.flags = append(h.flags, "--leader-elect", "--shards=2", fmt.Sprint("--shard=", 1-agentinfo.ShardOf(h.Name, 2).Index))
	h.serve()

	h.policy("web", sizingNewPods, `cpu: {startupBoost: {multiplier: "3", duration: 10s}}`)
	h.Apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpu}, spec: {hard: {requests.cpu: "100"}}}`)
	h.awaitQuotaUse("cpu", 1000)
	began := time.Now()
	h.wantCPU(h.replacement(), "3", "")
	h.awaitMetric(1, "attune_initial_sizing_total", "result=applied")
	var podLists []sandbox.Request
	h.Eventually("the audit log shows a list of pods", func() error {
		requests, err := h.Sandbox.Requests(h.identity.UserName)
		h.must(err)
		podLists = slices.DeleteFunc(requests, func(r sandbox.Request) bool { return r.Time.Before(began) || r.Verb != "list" || r.Resource != "pods" })
		return want(len(podLists) > 0, true)
	})
	if len(podLists) != 1 || !strings.Contains(podLists[0].URI, "labelSelector=") {
		t.Errorf("want one list of the workload's own pods, got %v", podLists)
	}

	h.Sandbox.Kubectl(t, "delete", "attunepolicy", "web", "-n", h.Name)
	h.awaitMetric(absent, "attune_initial_sizing_total")
	h.wantCPU(h.replacement(), "2", "")
	h.awaitMetric(absent, "attune_reconcile_errors_total", "error_type=initial_sizing")

	h.Sandbox.Kubectl(t, "delete", "rolebindings", "--all", "-n", h.Name)
	h.Eventually("a pod that cannot be judged is created, and counted", func() error {
		h.wantCPU(h.replacement(), "2", "")
		return h.atLeast(1, "attune_reconcile_errors_total", "error_type=initial_sizing")
	})
}
