package agent_test

import (
	"testing"

	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

func TestAPodGetsOnlyWhatItsNodesKubeletCanDo(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t), web(1)
	d.Node = w.AddNode("8", "8Gi")
	reports := func(version string) { w.must(w.Sandbox.Kubelet.SetNodeVersion(t.Context(), d.Node, version)) }
	reports("v1.31.9")
	d.Containers[0].MemoryLimit = "2Gi"
	d.Containers = append(d.Containers, sandbox.Container{Name: "logs", Sidecar: true, CPU: "2", Memory: "1Gi", Usage: d.Containers[0].Usage})
	w.Deploy(d)
	w.policy("web", auto, "memory: {allowDecrease: true, controlledValues: RequestsAndLimits}")
	w.start()
	w.must(want(w.awaitVerdict(webRecord, v1alpha1.ReasonPlatformUnsupported).Object, "Node/"+d.Node))
	w.must(w.checkSize("web", "2", "1Gi"))

	reports("v1.32.9")
	sizes := workload.NewPod(w.awaitSize("web", "1", "717Mi")[0]).SpecResources
	if sizes["app"].MemoryLimit.String() != "2Gi" || sizes["logs"].CPURequest.String() != "2" {
		t.Errorf("the limit and the sidecar should stay: %v", sizes)
	}
	w.explains("deploy/web", "A kubelet of Kubernetes 1.32 cannot resize a native sidecar")
}
