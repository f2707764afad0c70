package apiserver_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/plan"
	"attune.io/attune/internal/shape"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/podspec"
	"attune.io/attune/test/sandbox"
)

const namespaces, podsEach, sizesEach = 12, 10, 10

// Each resize is a dry run, which passes validation and admission but leaves
// the pod and the quota for the next one.
func TestAFittedResizeIsAcceptedExactlyWhenTheGatesAllowIt(t *testing.T) {
	t.Parallel()
	outcomes := map[v1alpha1.Reason]int{}
	for seed := range uint64(namespaces) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := podspec.Seeded(seed)
			ns := sandbox.Shared(t).Namespace(t)
			snapshot := populate(t, ns, g)
			for _, pod := range snapshot.Pods.Value {
				if got := workload.QoS(&pod.Spec, nil); got != pod.Status.QOSClass {
					t.Errorf("%v is %s, not %s", pod.SpecResources, pod.Status.QOSClass, got)
				}
				for range sizesEach {
					outcomes[tryResize(t, ns, g, snapshot, pod)]++
				}
			}
		})
	}
	t.Log(outcomes)
	for _, outcome := range []v1alpha1.Reason{
		v1alpha1.ReasonResized, v1alpha1.ReasonQoSClassChange, v1alpha1.ReasonLimitRangeViolated, v1alpha1.ReasonQuotaExceeded,
	} {
		if outcomes[outcome] < 20 {
			t.Errorf("too few draws ended as %s to prove anything: %v", outcome, outcomes)
		}
	}
}

// populate makes pods first and rules afterwards, so that some pods break them.
func populate(t *testing.T, ns *sandbox.Namespace, g podspec.Random) *snapshot.Snapshot {
	t.Helper()
	node := &corev1.Node{}
	if err := ns.Sandbox.Client.Get(t.Context(), client.ObjectKey{Name: ns.AddNode("1000", "1000Gi")}, node); err != nil {
		t.Fatal(err)
	}
	for i := range podsEach {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("pod-", i), Labels: map[string]string{"app": "drawn"}}, Spec: *g.Spec()}
		pod.Spec.NodeName = node.Name
		ns.Create(pod)
	}
	s := snapshot.Isolated()
	s.Cluster = clusterOf(t, ns)
	s.Nodes = map[string]snapshot.Fact[snapshot.Node]{node.Name: snapshot.Known(snapshot.Node{Node: node, Requested: snapshot.Known(snapshot.Amounts{})})}
	for _, pod := range ns.WaitForPods("drawn", podsEach) {
		s.Pods.Value = append(s.Pods.Value, workload.NewPod(pod))
	}
	if !g.OneIn(3) {
		s.Quotas.Value = []corev1.ResourceQuota{addQuota(ns, g, s.Pods.Value)}
	}
	s.LimitRanges.Value = g.Ranges()
	addRanges(t, ns, s.LimitRanges.Value)
	return s
}

func clusterOf(t *testing.T, ns *sandbox.Namespace) workload.Cluster {
	t.Helper()
	version, err := discovery.NewDiscoveryClientForConfigOrDie(ns.Sandbox.Config).ServerVersion()
	if err != nil {
		t.Fatal(err)
	}
	minor, err := strconv.Atoi(strings.Split(version.GitVersion, ".")[1])
	if err != nil {
		t.Fatal(err)
	}
	return workload.Cluster{Minor: minor, Resize: true}
}

func addQuota(ns *sandbox.Namespace, g podspec.Random, pods []*workload.Pod) corev1.ResourceQuota {
	quota := corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Name: "team"}, Spec: corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{}}}
	for _, r := range size.Resources {
		prefix, amount := "requests.", v1alpha1.Size.Request
		switch g.IntN(3) {
		case 0:
			prefix = ""
		case 1:
			prefix, amount = "limits.", v1alpha1.Size.Limit
		}
		var used int64
		for _, pod := range pods {
			used += amount(workload.Footprint(&pod.Spec, nil), r)
		}
		quota.Spec.Hard[corev1.ResourceName(prefix)+r] = g.Headroom(r, used)
	}
	if g.OneIn(3) {
		quota.Spec.Scopes = []corev1.ResourceQuotaScope{[]corev1.ResourceQuotaScope{
			corev1.ResourceQuotaScopeNotBestEffort, corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating,
		}[g.IntN(3)]}
	}
	ns.Create(&quota)
	ns.Eventually("the quota is counted", func() error {
		if ns.Get(quota.Name, &quota); len(quota.Status.Used) < len(quota.Spec.Hard) {
			return fmt.Errorf("status %v", quota.Status)
		}
		return nil
	})
	return quota
}

func tryResize(t *testing.T, ns *sandbox.Namespace, g podspec.Random, s *snapshot.Snapshot, pod *workload.Pod) v1alpha1.Reason {
	t.Helper()
	s.Settings = snapshot.Known(g.Settings())
	to := shape.Fit(g.Want(&pod.Spec), shape.Destination{
		Spec: &pod.Spec, Present: pod.SpecResources, Live: true, Settings: s.Settings.Value,
		Evidence: g.Evidence(&pod.Spec), LimitRanges: s.LimitRanges.Value, Cluster: s.Cluster,
	}).Sizes
	patch := shape.ResizePatch(pod.Pod, to, s.Cluster)
	if patch == nil {
		return "Unchanged"
	}
	// faithful is false where the API server would store more than was sent.
	send := func() (faithful bool, err error) {
		result := pod.DeepCopy()
		err = ns.Sandbox.Client.SubResource("resize").Patch(t.Context(), result, client.RawPatch(types.StrategicMergePatchType, patch), client.DryRunAll)
		return maps.Equal(workload.SpecSizes(&result.Spec), to), err
	}
	verdicts := gate.New(s).Pod(gate.Proposal{Action: plan.Resize, Pod: plan.NewPod(pod), From: pod.SpecResources, To: to})
	if verdicts.Allows() {
		if faithful, err := send(); err != nil || !faithful {
			t.Errorf("%v to %v: faithful %t, %v", pod.SpecResources, to, faithful, err)
		}
		return v1alpha1.ReasonResized
	}
	// A request that equals its limit but for a fraction of a byte is refused to be safe.
	if slices.ContainsFunc(workload.AllSizes(&pod.Spec, to), func(s v1alpha1.Size) bool { return s.MemoryLimit == podspec.Size("- 1.1Gi").MemoryRequest }) {
		return verdicts[0].Reason
	}
	// Admission learns of a new rule a moment after it is stored.
	ns.Eventually("the API server agrees with the gates", func() error {
		faithful, err := send()
		if apierrors.IsInvalid(err) || apierrors.IsForbidden(err) || (err == nil && !faithful) {
			return nil
		}
		return fmt.Errorf("%v to %v was refused for %v, but the API server said %w", pod.SpecResources, to, verdicts, err)
	})
	return verdicts[0].Reason
}
