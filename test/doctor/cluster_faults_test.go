package doctor_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/agentinfo"
	"attune.io/attune/internal/version"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/process"
)

// These faults are the whole cluster's, so they take turns on a bare API server.
// No agent runs there: the rows write its Lease, its pod's status and its records.
func TestClusterFaults(t *testing.T) {
	t.Parallel()
	bare := sandbox.New(t, sandbox.Options{NoCRDs: true})
	if _, err := bare.InstallAgent(t.Context()); err != nil {
		t.Fatal(err)
	}
	// The prices need the CRDs, and none of the nodes that later rows leave.
	for _, f := range slices.Concat(clusterFaults[:1], priceFaults, clusterFaults[1:], permissionFaults, scrapeFaults, upkeepFaults, clusterPolicyFaults, webhookFaults) {
		t.Run(f.name, func(t *testing.T) {
			s := newScene(t, bare)
			s.heartbeat(func(*agentinfo.Agent) {})
			// No Prometheus runs here, and no other host is to be looked up.
			address, err := process.ReserveAddress()
			s.must(err)
			s.options.PrometheusURL = "http://" + address.String()
			f.play(s)
		})
	}
}

var heartbeatKey = metav1.ObjectMeta{Namespace: sandbox.AgentNamespace, Name: agentinfo.LeaseName}

// heartbeat writes a healthy agent's Lease, after an edit.
func (s *scene) heartbeat(edit func(*agentinfo.Agent)) {
	s.t.Helper()
	identity, err := s.Sandbox.InstallAgent(s.t.Context())
	s.must(err)
	agent := agentinfo.Agent{
		Info:      agentinfo.Info{Version: version.String(), User: identity.UserName, Pod: "attune-0", StartedAt: time.Now().Add(-time.Hour)},
		Namespace: heartbeatKey.Namespace, Lease: heartbeatKey.Name, Heartbeat: time.Now().Add(time.Hour),
	}
	edit(&agent)
	s.noHeartbeat()
	s.must(s.Sandbox.Client.Create(s.t.Context(), agent.AsLease()))
}

func (s *scene) noHeartbeat() {
	s.must(client.IgnoreNotFound(s.Sandbox.Client.Delete(s.t.Context(), &coordinationv1.Lease{ObjectMeta: heartbeatKey})))
}

func withAgent(edit func(*agentinfo.Agent)) func(*scene) { return func(s *scene) { s.heartbeat(edit) } }

var healthyAgent = withAgent(func(*agentinfo.Agent) {})

func withAgentPod(status corev1.ContainerStatus) func(*scene) {
	return func(s *scene) {
		s.noHeartbeat()
		s.Apply("{apiVersion: v1, kind: Pod, metadata: {name: attune-0, labels: {app.kubernetes.io/name: attune}}, spec: {containers: [{name: agent, image: attune}]}}")
		var pod corev1.Pod
		s.Get("attune-0", &pod)
		status.Name, status.Image = "agent", "attune:0.1"
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{status}
		s.must(s.Sandbox.Client.Status().Update(s.t.Context(), &pod))
	}
}

func replaceAgentPod(s *scene) {
	s.kubectl("delete", "pod", "attune-0")
	healthyAgent(s)
}

func waiting(reason string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason}}
}

// rewriting stands in for an API server of another version, by editing the
// answers of this one.
type rewriting struct {
	http.RoundTripper

	path string
	from *regexp.Regexp
	to   string
}

func (r rewriting) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := r.RoundTripper.RoundTrip(request)
	if err != nil || request.URL.Path != r.path {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	edited := *response
	edited.Body = io.NopCloser(bytes.NewReader(r.from.ReplaceAll(body, []byte(r.to))))
	return &edited, err
}

func withAnswer(path, from, to string) func(*scene) {
	return func(s *scene) {
		s.config = rest.CopyConfig(s.config)
		s.config.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return rewriting{next, path, regexp.MustCompile(from), to}
		})
	}
}

func upgrade(s *scene) { s.config = s.Sandbox.Config }

func withService(address string) func(*scene) {
	return func(s *scene) {
		s.Apply("{apiVersion: v1, kind: Service, metadata: {name: prometheus-server}, spec: {ports: [{name: grpc, port: 10901}, {name: http, port: 80, targetPort: 9090}]}}")
		s.policy("web", onWeb, from(address))
	}
}

func (s *scene) setPolicyStatus(conditions ...metav1.Condition) {
	var policy v1alpha1.AttunePolicy
	s.Get("web", &policy)
	policy.Status.ObservedGeneration, policy.Status.Conditions = policy.Generation, conditions
	s.must(s.Sandbox.Client.Status().Update(s.t.Context(), &policy))
}

func (s *scene) setVerdicts(verdicts ...v1alpha1.VerdictSummary) {
	// Paused, since even then nothing may be hidden.
	s.policy("web", onWeb, auto, "paused: true")
	s.object("AttuneWorkload", workload.RecordName(v1alpha1.KindDeployment, "web"), "policy: web, kind: Deployment, name: web")
	s.editRecord(func(*v1alpha1.AttuneWorkloadStatus) bool { return true }, func(status *v1alpha1.AttuneWorkloadStatus) { status.Verdicts = verdicts })
}

// foreignCRD is the fault of another operator's CRD in place of one of ours.
func foreignCRD(kind, plural, version, sign string) fault {
	name := plural + ".attune.io"
	return fault{
		name: "another operator's " + sign, check: "crds", status: fail, quiet: []string{"crds-current"},
		says: []string{"another operator has CRDs", sign, "uninstall that operator"},
		seed: func(s *scene) {
			s.kubectl("delete", "crd", name)
			crds, err := sandbox.Decode(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s},
spec: {group: attune.io, scope: Namespaced, names: {kind: %s, plural: %s}, versions: [{name: %s, served: true, storage: true,
schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {tempo: {type: string}}}}}}}]}}`, name, kind, plural, version))
			s.must(err)
			s.must(s.Sandbox.Client.Create(s.t.Context(), crds[0]))
		},
		repair: func(s *scene) {
			s.kubectl("delete", "crd", name)
			s.must(s.Sandbox.InstallCRDs(s.t.Context()))
		},
	}
}

// secondAgent writes the heartbeat of an install in the scene's own namespace.
func (s *scene) secondAgent(watches ...string) {
	agent := agentinfo.Agent{
		Info:      agentinfo.Info{Version: version.String(), Pod: "attune-1", WatchNamespaces: watches},
		Namespace: s.Name, Lease: agentinfo.LeaseName, Heartbeat: time.Now().Add(30 * time.Minute),
	}
	remove := func() { s.must(client.IgnoreNotFound(s.Sandbox.Client.Delete(context.Background(), agent.AsLease()))) }
	remove()
	s.t.Cleanup(remove)
	s.Create(agent.AsLease())
}

// The first row finds a cluster without the CRDs, and its fix installs them for the rest.
var clusterFaults = []fault{
	{
		name: "no CRDs", check: "crds", status: fail, quiet: []string{"settings", "crds-current"},
		says: []string{"CRDs are not installed"},
		seed: func(*scene) {},
	},
	{
		name: "CRDs older than the agent", check: "crds-current", status: fail,
		says: []string{"older than the agent", "AttunePolicy.status.gitopsPR"},
		seed: func(s *scene) {
			s.kubectl("patch", "crd", "attunepolicies.attune.io", "--type=json",
				`-p=[{"op":"remove","path":"/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/gitopsPR"}]`)
		},
	},
	foreignCRD("AttunePolicy", "attunepolicies", "v1alpha1", "AttunePolicy.spec.tempo"),
	foreignCRD("AttuneWorkload", "attuneworkloads", "v1beta1", "AttuneWorkload v1beta1"),
	{
		name: "a second agent", check: "second-agent", status: fail,
		says: []string{"both drive", "watchNamespaces"},
		seed: func(s *scene) { s.secondAgent(s.Name, "other") }, repair: func(s *scene) { s.secondAgent("other") },
	},
	{
		name: "an old kubelet", check: "kubelet-versions", status: warn,
		says: []string{"a kubelet of Kubernetes 1.32 resizes no pod by default", "legacy"},
		seed: func(s *scene) {
			s.must(s.Sandbox.Client.Create(s.t.Context(), &corev1.Node{
				ObjectMeta: metav1.ObjectMeta{Name: "legacy"}, Status: corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{KubeletVersion: "v1.32.9-eks-1a2b3c"}},
			}))
		},
		repair: func(s *scene) {
			s.kubectl("patch", "node", "legacy", "--subresource=status", "-p", `{"status":{"nodeInfo":{"kubeletVersion":"`+sandbox.Version()+`"}}}`)
		},
	},
	{
		name: "a field that the agent left behind under Helm 4", check: "apply-conflicts", status: warn,
		says: []string{"`helm upgrade` fails on a conflict", "--force-conflicts"},
		seed: func(s *scene) {
			objects, err := sandbox.Decode(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: ` + s.Name + `}, spec: {selector: {matchLabels: {app: web}},
template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: web, resources: {requests: {cpu: "2"}}}]}}}}`)
			s.must(err)
			s.must(s.Sandbox.Client.Apply(s.t.Context(), client.ApplyConfigurationFromUnstructured(objects[0]), client.FieldOwner("helm")))
			s.kubectl("set", "resources", "deployment/web", "--requests=cpu=1", "--field-manager="+workload.FieldManager)
		},
	},
	{
		name: "window that never opens", check: "schedule", status: fail, quiet: []string{"settings"},
		says: []string{"never opens"},
		seed: func(s *scene) {
			// Only a schema without its rule lets such a window in.
			const windows = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/updateStrategy/properties/schedule/properties/windows"
			s.kubectl("patch", "crd", "attunepolicies.attune.io", "--type=json", `-p=[{"op":"remove","path":"`+windows+`/items/x-kubernetes-validations"}]`)
			s.Eventually("the policy is stored", func() error {
				return s.TryApply("{apiVersion: attune.io/v1alpha1, kind: AttunePolicy, metadata: {name: web}, spec: {" + onWeb +
					", updateStrategy: {schedule: {windows: [{start: '02:00', end: '02:00'}]}}}}")
			})
		},
	},
	{
		name: "old Kubernetes", check: "kubernetes-version", status: fail, quiet: []string{"pods-resize"},
		says: []string{"Kubernetes 1.31 cannot", "1.33"},
		seed: withAnswer("/version", `(?s).+`, `{"major":"1","minor":"31","gitVersion":"v1.31.4"}`), repair: upgrade,
	},
	{
		name: "feature gate off", check: "pods-resize", status: fail,
		says: []string{"InPlacePodVerticalScaling"},
		seed: withAnswer("/api/v1", "pods/resize", "pods/other"), repair: upgrade,
	},
	{
		name: "no agent", check: "agent-running", status: fail, quiet: []string{"agent-version"},
		says: []string{"no agent is installed", "helm install"},
		seed: func(s *scene) { s.noHeartbeat(); s.awaitResizesSkipped() }, repair: healthyAgent,
	},
	{
		name: "stopped agent", check: "agent-running", status: fail,
		says: []string{"last heartbeat was 3h ago"},
		seed: withAgent(func(a *agentinfo.Agent) { a.Heartbeat = time.Now().Add(-3 * time.Hour) }), repair: healthyAgent,
	},
	{
		name: "stalled agent", check: "agent-running", status: fail,
		says: []string{"apply loop has stalled", "kubectl delete pod attune-0"},
		seed: withAgent(func(a *agentinfo.Agent) { a.Stalled = "apply" }), repair: healthyAgent,
	},
	{
		name: "agent out of memory", check: "agent-running", status: fail,
		says: []string{"crash-looping", "out of memory"},
		seed: withAgentPod(corev1.ContainerStatus{
			State:                waiting("CrashLoopBackOff"),
			LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "OOMKilled", ExitCode: 137}},
		}),
		repair: replaceAgentPod,
	},
	{
		name: "agent image missing", check: "agent-running", status: fail,
		says: []string{"attune:0.1 cannot be pulled", "image.tag"},
		seed: withAgentPod(corev1.ContainerStatus{State: waiting("ImagePullBackOff")}), repair: replaceAgentPod,
	},
	{
		name: "another version", check: "agent-version", status: warn,
		says: []string{"the agent is v0.0.1"},
		seed: withAgent(func(a *agentinfo.Agent) { a.Version = "v0.0.1" }), repair: healthyAgent,
	},
	{
		name: "missing permissions", check: "agent-permissions", status: fail,
		says: []string{"may not patch pods/resize", "may not get, list or watch nodes"},
		seed: func(s *scene) {
			s.policy("web", onWeb, auto)
			var role rbacv1.ClusterRole
			s.must(s.Sandbox.Client.Get(s.t.Context(), client.ObjectKey{Name: "attune"}, &role))
			role.Rules = slices.DeleteFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
				return slices.Contains(rule.Resources, "pods/resize") || slices.Contains(rule.Resources, "nodes")
			})
			s.must(s.Sandbox.Client.Update(s.t.Context(), &role))
		},
	},
	{
		name: "unwatched namespace", check: "watched-namespaces", status: fail,
		says: []string{"watches only default", `,"default"]`},
		seed: func(s *scene) {
			s.Apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 0, selector: {matchLabels: {app: web}},
				template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}}}`)
			s.policy("web", onWeb)
			s.heartbeat(func(a *agentinfo.Agent) { a.WatchNamespaces = []string{"default"} })
		},
		repair: func(s *scene) {
			if got := plugin(s.t.Context(), s.Sandbox.Kubeconfig, "doctor", "deploy/web", "-n", s.Name); got.ExitCode != 1 || !strings.Contains(got.Stdout, "ignores this namespace") {
				s.t.Errorf("for a workload with no record, doctor exits %d:\n%s%s", got.ExitCode, got.Stdout, got.Stderr)
			}
			s.heartbeat(func(a *agentinfo.Agent) { a.WatchNamespaces = []string{"default", s.Name} })
		},
	},
	{
		name: "edit not taken up", check: "agent-progress", status: fail,
		says: []string{"has not taken up", "edited 10m ago"},
		seed: func(s *scene) {
			s.policy("web", onWeb)
			var policy v1alpha1.AttunePolicy
			s.Get("web", &policy)
			// The API server ignores a change of the time alone.
			policy.ManagedFields[0].Manager = "someone"
			policy.ManagedFields[0].Time = new(metav1.NewTime(time.Now().Add(-10 * time.Minute)))
			s.must(s.Sandbox.Client.Update(s.t.Context(), &policy))
		},
		repair: func(s *scene) { s.setPolicyStatus() },
	},
	{
		name: "deletion with no agent", check: "deletion", status: warn,
		says: []string{"stuck in deletion"},
		seed: func(s *scene) {
			s.noHeartbeat()
			s.policy("web", onWeb)
			s.patch(&v1alpha1.AttunePolicy{}, "web", `{"metadata":{"finalizers":["`+v1alpha1.Finalizer+`"]}}`)
			s.kubectl("delete", "attunepolicy", "web", "--wait=false")
		},
	},
	{
		name: "another port", check: "prometheus-service", status: fail,
		says: []string{"has no port 9090; its HTTP port is 80"},
		seed: withService("http://prometheus-server.$NAMESPACE:9090"),
	},
	{
		name: "mistyped Service", check: "prometheus-service", status: fail,
		says: []string{"no Service prometheus-sever", "did you mean prometheus-server."},
		seed: withService("http://prometheus-sever.$NAMESPACE.svc/prefix"),
	},
	{
		name: "a reason that doctor has never heard of", check: "verdicts", status: fail,
		says: []string{"MoonPhase", "The moon is full", "Wait for it to wane", "pod web-1 and 6 more"},
		seed: func(s *scene) {
			s.setVerdicts(v1alpha1.VerdictSummary{Pods: 7, SamplePods: []string{"web-1", "web-2"}, Verdict: v1alpha1.Verdict{
				Effect: v1alpha1.EffectBlock, Reason: "MoonPhase", Message: "The moon is full.", Fix: "Wait for it to wane.",
			}})
		},
		repair: func(s *scene) { s.setVerdicts() },
	},
	{
		name: "a condition with no check of its own", check: "conditions", status: fail,
		says: []string{"ConflictCheckFailed", "cannot list policies"},
		seed: func(s *scene) {
			s.Apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}},
template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: web}]}}}}`)
			s.policy("web", onWeb)
			s.setPolicyStatus(metav1.Condition{
				Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: v1alpha1.ReadyConflictCheckFailed,
				Message: "cannot list policies", LastTransitionTime: metav1.Now(),
			})
		},
		repair: func(s *scene) { s.setPolicyStatus() },
	},
}
