package doctor_test

import (
	"errors"
	"fmt"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/trial"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

// hungry makes web ask for 100m of CPU and use 500m.
func hungry(d *sandbox.Deployment) { d.Containers[0].CPU, d.Containers[0].Usage = "100m", day(0.5) }

// idle makes web ask for 1 core and use 100m.
func idle(d *sandbox.Deployment) { d.Containers[0].CPU = "1" }

func pinnedTo(node string) func(*sandbox.Deployment) {
	return func(d *sandbox.Deployment) { d.Node = node }
}

func measured(status *v1alpha1.AttuneWorkloadStatus) bool { return status.Receipt != nil }

func (s *scene) resizeWeb(manager, cpu string) error {
	patch := `{"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"` + cpu + `"}}}]}}`
	return s.Sandbox.Client.SubResource("resize").Patch(s.t.Context(), s.Pods("web")[0],
		client.RawPatch(types.StrategicMergePatchType, []byte(patch)), client.FieldOwner(manager))
}

// lowerWeb waits until the agent has taken web from 1 core to 500m.
func (s *scene) lowerWeb() {
	s.web(idle)
	s.policy("web", onWeb, fromShared, auto)
	s.editRecord(func(status *v1alpha1.AttuneWorkloadStatus) bool { return status.Pods.Observing > 0 }, func(*v1alpha1.AttuneWorkloadStatus) {})
}

const denyResizes = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: $NAMESPACE}
spec:
  matchConstraints:
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: $NAMESPACE}}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods/resize]}]
  validations: [{expression: "false", message: no resizes here}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: $NAMESPACE}
spec: {policyName: $NAMESPACE, validationActions: [Deny]}`

var resizeFaults = []fault{
	{
		name: "denied resize", check: "synced", status: fail, quiet: []string{"verdicts"},
		says: []string{"no resizes here", "ResizeFailed", "admission policies"},
		seed: func(s *scene) {
			s.Apply(denyResizes)
			s.web(idle)
			s.Eventually("the denial is in force", func() error {
				if err := s.resizeWeb("test", "1"); err == nil || !strings.Contains(err.Error(), "no resizes here") {
					return errors.Join(errors.New("not denied"), err)
				}
				return nil
			})
			s.policy("web", onWeb, fromShared, auto)
		},
		repair: func(s *scene) { s.kubectl("delete", "validatingadmissionpolicybinding", s.Name) },
	},
	{
		name: "a revert after a crash", check: "reverted", status: warn,
		says: []string{"a change was reverted at", "restart", "pod web-", "explain deployment/web"},
		seed: func(s *scene) {
			s.web(idle)
			s.policy("web", onWeb, fromShared, "updateStrategy: {type: Auto, safetyObservationPeriod: 1h}")
			s.editRecord(func(status *v1alpha1.AttuneWorkloadStatus) bool { return status.Pods.Observing > 0 }, func(*v1alpha1.AttuneWorkloadStatus) {})
			for range 2 {
				s.Control(s.Pods("web")[0]).Kill("app", kubelet.Crashed)
			}
		},
		repair: func(s *scene) {
			s.editRecord(func(status *v1alpha1.AttuneWorkloadStatus) bool { return status.State.Revert == nil }, func(status *v1alpha1.AttuneWorkloadStatus) {
				for i, event := range status.Timeline.Events {
					status.Timeline.Events[i].At.Time = event.At.Add(-25 * time.Hour)
				}
			})
		},
	},
	{
		name: "harm", check: "harm", status: warn, quiet: []string{"verdicts"},
		says: []string{"starvation", "cpu request of 100m", "kubectl attune history"},
		seed: func(s *scene) {
			withPolicy(onWeb, fromShared, auto)(s)
			s.editRecord(measured, func(status *v1alpha1.AttuneWorkloadStatus) {
				status.State.HarmedSizes = []v1alpha1.HarmedSize{{
					Container: "app", Resource: "cpu", Request: 100, Harm: v1alpha1.HarmStarvation, Pod: "web-0", Detail: "it waited", At: metav1.NewTime(time.Now().Add(-time.Minute)), Change: 99,
				}}
			})
		},
		repair: func(s *scene) {
			s.kubectl("annotate", "attunepolicy", "web", v1alpha1.AnnotationPrefixResume+"deployment-web="+v1alpha1.ResumeHarmed+time.Now().UTC().Format(time.RFC3339))
		},
	},
	{
		name: "edit war", check: "edit-war", status: fail, quiet: []string{"synced", "verdicts"},
		says: []string{"other-sizer", "3 times", "kubectl attune resume"},
		seed: func(s *scene) {
			s.web(idle)
			s.policy("web", onWeb, fromShared, auto)
			s.editRecord(func(status *v1alpha1.AttuneWorkloadStatus) bool { return status.Pods.Observing > 0 },
				func(status *v1alpha1.AttuneWorkloadStatus) {
					status.State.FieldConflicts = []v1alpha1.FieldConflict{{Over: v1alpha1.ConflictPods, Count: 2, At: metav1.Now()}}
				})
			s.must(s.resizeWeb("other-sizer", "300m"))
		},
	},
	{
		name: "a raise by hand", check: "manual-raises", status: warn, quiet: []string{"synced", "verdicts"},
		says: []string{"to 900m in a pod", "not lowered until", "manualRaiseHold"},
		seed: func(s *scene) {
			s.lowerWeb()
			s.must(s.resizeWeb("kubectl", "900m"))
		},
		repair: func(s *scene) { s.must(s.resizeWeb("kubectl", "500m")) },
	},
	{
		name: "small pods with no policy", check: "orphaned", status: warn, quiet: []string{"synced", "verdicts"},
		says: []string{"Policy web no longer sizes the workload", "30 days after", "replace the pods", "still changed: web-", "--to original"},
		seed: func(s *scene) {
			s.lowerWeb()
			s.kubectl("delete", "attunepolicy", "web")
		},
		repair: func(s *scene) { s.policy("web", onWeb, fromShared, auto) },
	},
	{
		name: "a record with no workload", check: "orphaned", status: warn,
		says: []string{"The workload is gone", "kept for a later policy until", "kubectl delete attuneworkload"},
		seed: func(s *scene) {
			s.lowerWeb()
			s.kubectl("delete", "deployment", "web")
		},
	},
	{
		name: "many reverts", check: "revert-rate", status: fail,
		says: []string{"most often for oomkill", "3 of the last 4", `"overhead":"50"`},
		seed: func(s *scene) {
			withPolicy(onWeb, fromShared, auto)(s)
			// Edits are dated to the second, and this one must precede the last revert.
			s.editRecord(measured, func(status *v1alpha1.AttuneWorkloadStatus) {
				reverted := func(harm v1alpha1.Harm) v1alpha1.Outcome {
					return v1alpha1.Outcome{Result: v1alpha1.ResultReverted, Harm: harm}
				}
				status.State.LastChangeAt = new(metav1.NewTime(time.Now()))
				status.State.Outcomes = []v1alpha1.Outcome{
					reverted(v1alpha1.HarmOOMKill), {Result: v1alpha1.ResultSuccess}, reverted(v1alpha1.HarmOOMKill), reverted(v1alpha1.HarmNotReady),
				}
			})
			second := time.Now().Truncate(time.Second)
			s.Eventually("a later edit would be dated later", func() error {
				if time.Since(second) < time.Second {
					return errors.New("the same second")
				}
				return nil
			})
		},
	},
	{
		name: "stopped decreases", check: "brake", status: fail, quiet: []string{"verdicts"},
		says: []string{"the brake has stopped decreases", "kubectl attune resume --all -n"},
		seed: func(s *scene) {
			withPolicy(onWeb, fromShared, auto)(s)
			s.editRecord(measured, func(status *v1alpha1.AttuneWorkloadStatus) { status.State.Brake.Stop.Namespace = new(metav1.Now()) })
		},
	},
	{
		name: "deferred resize", check: "pods-deferred", status: warn, quiet: []string{"verdicts"},
		says: []string{"has no room yet", "Make room"},
		seed: func(s *scene) {
			node := s.AddNode("1", "4Gi")
			s.web(hungry, pinnedTo(node))
			// A neighbour takes the room between the agent's look and the kubelet's.
			pod := s.Control(s.Pods("web")[0])
			pod.SetPaused(true)
			s.policy("web", onWeb, fromShared, auto)
			s.Eventually("the resize is sent", func() error {
				if s.Pods("web")[0].Spec.Containers[0].Resources.Requests.Cpu().String() == "100m" {
					return errors.New("the pod still asks for 100m")
				}
				return nil
			})
			s.fillNode(node, "890m")
			pod.SetPaused(false)
		},
		repair: func(s *scene) { s.kubectl("delete", "pod", "filler", "--wait=false") },
	},
	{
		name: "infeasible resize", check: "pods-infeasible", status: fail, quiet: []string{"verdicts"},
		says: []string{"cannot give this size", "static CPU manager"},
		seed: func(s *scene) {
			s.web(hungry)
			s.Control(s.Pods("web")[0]).RefuseResizes("Resize is infeasible under the static CPU manager")
			s.policy("web", onWeb, fromShared, auto)
		},
		repair: func(s *scene) { s.kubectl("delete", "pod", s.Pods("web")[0].Name, "--wait=false") },
	},
	{
		name: "shrunk pods on consolidating nodes", check: "consolidation", status: warn,
		says: []string{"Karpenter", "template's larger size"},
		seed: func(s *scene) {
			node := s.AddNode("4", "4Gi")
			s.kubectl("label", "node", node, "karpenter.sh/nodepool=default")
			s.web(idle, pinnedTo(node))
			s.policy("web", onWeb, fromShared, auto)
		},
	},
	{
		name: "a DaemonSet above its template on an autoscaler's node", check: "daemonset-template", status: warn,
		says: []string{"Karpenter", "chosen too small", "the template 20m", "kubectl set resources daemonset web"},
		seed: func(s *scene) {
			node := s.AddNode("4", "4Gi")
			s.kubectl("label", "node", node, "karpenter.sh/nodepool=default")
			d := sandbox.Deployment{Name: "web", Node: node, Containers: []sandbox.Container{{CPU: "20m", Memory: "512Mi"}}}
			template := d.Template()
			s.Create(&appsv1.DaemonSet{
				ObjectMeta: metav1.ObjectMeta{Name: "web"},
				Spec:       appsv1.DaemonSetSpec{Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
			})
			s.AddUsage(s.WaitForPods("web", 1), sandbox.Container{Usage: day(0.1)})
			s.policy("web", "targetRef: {kind: DaemonSet, name: web}", fromShared, auto)
		},
	},
	{
		name: "an undo with no room", check: "undo", status: warn,
		says: []string{"an undo is not finished", "NodeRequestsExceeded", "pod/web-", "--recreate"},
		seed: func(s *scene) {
			node := s.AddNode("2", "4Gi")
			s.web(idle, func(d *sandbox.Deployment) { d.Node, d.Replicas = node, 1 })
			s.policy("web", onWeb, fromShared, auto)
			s.editRecord(func(status *v1alpha1.AttuneWorkloadStatus) bool { return status.Pods.Observing > 0 }, func(*v1alpha1.AttuneWorkloadStatus) {})
			free := 2000 - s.Pods("web")[0].Spec.Containers[0].Resources.Requests.Cpu().MilliValue()
			s.Deploy(sandbox.Deployment{Name: "filler", Node: node, Containers: []sandbox.Container{{CPU: fmt.Sprintf("%dm", free)}}})
			s.Sandbox.Plugin(s.t, "undo", "deploy/web", "--to", "original", "-n", s.Name)
		},
		repair: func(s *scene) { s.kubectl("delete", "deployment", "filler") },
	},
	{
		name: "a paused workload", check: "paused", status: warn, quiet: []string{"verdicts"},
		says: []string{"the workload is paused", "kubectl attune resume"},
		seed: func(s *scene) {
			withPolicy(onWeb, fromShared)(s)
			s.Apply("{apiVersion: attune.io/v1alpha1, kind: AttuneRequest, metadata: {name: deployment-web}, spec: {kind: Deployment, name: web, paused: true}}")
		},
	},
	{
		name: "frozen namespace", check: "frozen", status: warn, quiet: []string{"verdicts"},
		says: []string{"frozen"},
		seed: func(s *scene) {
			s.kubectl("annotate", "namespace", s.Name, v1alpha1.AnnotationFreeze+"=true")
			s.web(idle)
			s.policy("web", onWeb, fromShared, auto)
		},
	},
	{
		name: "unreadable tracking", check: "observation", status: warn, quiet: []string{"verdicts"},
		says: []string{"cannot be read"},
		seed: func(s *scene) {
			withPolicy(onWeb, fromShared, auto)(s)
			s.patch(&corev1.Pod{}, s.Pods("web")[0].Name, `{"metadata":{"labels":{"attune.io/tracked":"true"},"annotations":{"attune.io/trial":"{"}}}`)
		},
	},
	{
		name: "pod left out of its ReplicaSet", check: "observation", status: warn,
		says: []string{"was not handed back", "pod-template-hash"},
		seed: func(s *scene) {
			s.web(idle)
			pod, sizes := s.Pods("web")[0], v1alpha1.Sizes{"app": {CPURequest: 100}}
			var patch trial.MetadataPatch
			patch.SetTrial(&trial.Trial{Phase: trial.Reverting, From: sizes, To: sizes, At: time.Now()}, "web")
			var web appsv1.Deployment
			s.Get("web", &web)
			set := pod.OwnerReferences[0]
			patch.SetSurge(&metav1.ObjectMeta{}, trial.Surge{
				Pod: pod.UID, Deployment: "web", DeploymentUID: web.UID, ReplicaSet: set.Name, ReplicaSetUID: set.UID, Hash: pod.Labels["pod-template-hash"],
			})
			s.patch(&corev1.Pod{}, pod.Name, `{"metadata":`+describe(patch)+`}`)
		},
	},
	{
		name: "request pinned by its limit", check: "requests-pinned", status: warn,
		says: []string{"cpu request", "container app, limit 120m"},
		seed: func(s *scene) {
			s.web(hungry, func(d *sandbox.Deployment) { d.Containers[0].CPULimit = "120m" })
			useShared(s)
		},
	},
	{
		name: "full quota", check: "verdicts", status: fail,
		says: []string{"ResourceQuotaExceeded", "compute"},
		seed: func(s *scene) {
			s.web(hungry)
			s.Apply("{apiVersion: v1, kind: ResourceQuota, metadata: {name: compute}, spec: {hard: {requests.cpu: 110m}}}")
			s.Eventually("the quota is counted", func() error {
				var quota corev1.ResourceQuota
				if s.Get("compute", &quota); len(quota.Status.Used) == 0 {
					return errors.New("no usage yet")
				}
				return nil
			})
			s.policy("web", onWeb, fromShared, auto)
		},
	},
}

func (s *scene) fillNode(node, cpu string) {
	s.t.Helper()
	s.Apply(`{apiVersion: v1, kind: Pod, metadata: {name: filler, labels: {app: filler}},
spec: {nodeName: ` + node + `, containers: [{name: app, image: filler, resources: {requests: {cpu: ` + cpu + `}}}]}}`)
	s.WaitForPods("filler", 1)
}
