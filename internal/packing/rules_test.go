package packing_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/randomcluster"
)

// scene builds a cluster from YAML over some defaults. A node has 10 cores, and a pod one.
type scene struct {
	packing.Cluster

	t *testing.T
}

func over[T any](t *testing.T, base *T, patches ...string) *T {
	t.Helper()
	for _, patch := range patches {
		if err := yaml.UnmarshalStrict([]byte(patch), base); err != nil {
			t.Fatal(err)
		}
	}
	return base
}

func (s *scene) node(name string, patches ...string) *packing.Node {
	node := over(s.t, &corev1.Node{}, fmt.Sprintf(
		"{metadata: {name: %s, labels: {kubernetes.io/hostname: %[1]s}}, status: {allocatable: {cpu: 10, memory: 10Gi, pods: 110}}}", name))
	s.Nodes = append(s.Nodes, packing.Node{Node: over(s.t, node, patches...), MonthlyMicros: 100})
	return &s.Nodes[len(s.Nodes)-1]
}

func (s *scene) pod(node string, millicores int64, patches ...string) *packing.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: fmt.Sprint("pod-", len(s.Pods)), OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Controller: new(true)}}},
		Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{
			Name: "app", Resources: corev1.ResourceRequirements{Requests: randomcluster.Requests(packing.Amounts{CPU: millicores, Memory: size.Mi})},
		}}},
	}
	s.Pods = append(s.Pods, packing.Pod{Pod: over(s.t, pod, patches...)})
	return &s.Pods[len(s.Pods)-1]
}

func cores(millicores int64) v1alpha1.Sizes {
	return v1alpha1.Sizes{"app": {CPURequest: v1alpha1.Millicores(millicores)}}
}

func resized(millicores int64) *packing.Workload {
	return &packing.Workload{Suggested: cores(millicores), Targets: cores(millicores)}
}

func (s *scene) volume(patch string) {
	s.Claims = append(s.Claims, *over(s.t, &corev1.PersistentVolumeClaim{}, "{metadata: {namespace: shop, name: data}, spec: {volumeName: disk}}"))
	s.Volumes = append(s.Volumes, *over(s.t, &corev1.PersistentVolume{}, "{metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce]}}", patch))
}

func (s *scene) budget(name string, allowed int) {
	s.Budgets = slices.Grow(s.Budgets, 1)[:len(s.Budgets)+1]
	over(s.t, &s.Budgets[len(s.Budgets)-1], fmt.Sprintf(
		"{metadata: {namespace: shop, name: %s}, spec: {selector: {matchLabels: {app: web}}}, status: {disruptionsAllowed: %d}}", name, allowed))
}

func (s *scene) removed(o packing.Outcome) string {
	var names []string
	for i, load := range o.Nodes {
		if load.Removed {
			names = append(names, s.Nodes[i].Name)
		}
	}
	return strings.Join(names, " ")
}

const (
	web       = "{metadata: {labels: {app: web}}}"
	daemon    = "{metadata: {ownerReferences: [{kind: DaemonSet, controller: true}]}}"
	bare      = "{metadata: {ownerReferences: []}}"
	pinned    = "{metadata: {annotations: {karpenter.sh/do-not-disrupt: 'true'}}}"
	claim     = "{spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}"
	scratch   = "{spec: {volumes: [{name: tmp, emptyDir: {}}]}}"
	tainted   = "{spec: {taints: [{key: gpu, effect: NoSchedule}]}}"
	tolerates = "{spec: {tolerations: [{key: gpu, operator: Exists}]}}"
	hasGPU    = "{status: {allocatable: {example.com/gpu: 1}}}"
	wantsGPU  = "{spec: {containers: [{name: app, resources: {requests: {example.com/gpu: 1}}}]}}"
	hostname  = "topologyKey: kubernetes.io/hostname"
	ofWeb     = "labelSelector: {matchLabels: {app: web}}"
)

func zone(name string) string {
	return "{metadata: {labels: {topology.kubernetes.io/zone: " + name + "}}}"
}

func required(kind, term string) string {
	return fmt.Sprintf("{spec: {affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{%s}]}}}}", kind, term)
}

func spreads(constraint string) string {
	return "{spec: {topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " + ofWeb + ", " + constraint + "}]}}"
}

func port(protocol string) string {
	return "{spec: {containers: [{name: app, ports: [{containerPort: 1, hostPort: 80, protocol: " + protocol + "}]}]}}"
}

// ruleCase asks whether node a can go, with its one pod. Node b must stay.
type ruleCase struct {
	a, b, pod []string
	// other, if set, is a pod on b.
	other []string
	more  func(*scene)
	keeps packing.Reason
}

type patches = []string

var ruleCases = map[string]ruleCase{
	"nothing":           {},
	"the control plane": {a: patches{"{metadata: {labels: {node-role.kubernetes.io/control-plane: ''}}}"}, keeps: packing.ReasonControlPlane},
	"Fargate":           {a: patches{"{metadata: {labels: {eks.amazonaws.com/compute-type: fargate}}}"}, keeps: packing.ReasonBilledByPod},
	"no scale-down":     {a: patches{"{metadata: {annotations: {cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'}}}"}, keeps: packing.ReasonAnnotation},
	"do-not-disrupt":    {pod: patches{pinned}, keeps: packing.ReasonAnnotation},
	"not safe to evict": {pod: patches{"{metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'}}}"}, keeps: packing.ReasonAnnotation},
	"safe to evict":     {pod: patches{bare, scratch, "{metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'}}}"}},

	"a bare pod":              {pod: patches{bare}, keeps: packing.ReasonBarePod},
	"a finished one":          {pod: patches{bare, "{status: {phase: Succeeded}}"}},
	"a static one":            {b: patches{tainted}, pod: patches{bare, "{metadata: {annotations: {kubernetes.io/config.mirror: x}}}"}},
	"a DaemonSet's":           {b: patches{tainted}, pod: patches{daemon, scratch}},
	"a terminating one":       {b: patches{tainted}, pod: patches{"{metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}}"}},
	"kube-system":             {pod: patches{"{metadata: {namespace: kube-system}}"}, keeps: packing.ReasonSystemPod},
	"kube-system, Karpenter":  {a: patches{"{metadata: {labels: {karpenter.sh/nodepool: x}}}"}, pod: patches{"{metadata: {namespace: kube-system}}"}},
	"a spent budget":          {pod: patches{web}, more: func(s *scene) { s.budget("one", 0) }, keeps: packing.ReasonDisruptionBudget},
	"a budget with room":      {pod: patches{web}, more: func(s *scene) { s.budget("one", 1) }},
	"another's budget":        {more: func(s *scene) { s.budget("one", 0) }},
	"two budgets":             {pod: patches{web}, more: func(s *scene) { s.budget("one", 1); s.budget("two", 1) }, keeps: packing.ReasonDisruptionBudget},
	"an emptyDir":             {pod: patches{scratch}, keeps: packing.ReasonLocalStorage},
	"one in memory":           {pod: patches{"{spec: {volumes: [{name: tmp, emptyDir: {medium: Memory}}]}}"}},
	"one that may be lost":    {pod: patches{scratch, "{metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: 'x,tmp'}}}"}},
	"a local volume":          {pod: patches{claim}, more: func(s *scene) { s.volume("{spec: {local: {path: /x}}}") }, keeps: packing.ReasonLocalStorage},
	"another scheduler":       {pod: patches{"{spec: {schedulerName: volcano}}"}, keeps: packing.ReasonUnknownConstraint},
	"resource claims":         {pod: patches{"{spec: {resourceClaims: [{name: gpu}]}}"}, keeps: packing.ReasonUnknownConstraint},
	"an unread claim":         {pod: patches{claim}, keeps: packing.ReasonUnknownConstraint},
	"an in-tree disk":         {pod: patches{"{spec: {volumes: [{name: v, gcePersistentDisk: {pdName: x}}]}}"}, keeps: packing.ReasonUnknownConstraint},
	"a shared claim":          {pod: patches{claim}, other: patches{claim}, more: func(s *scene) { s.volume("{}") }, keeps: packing.ReasonUnknownConstraint},
	"one for many nodes":      {pod: patches{claim}, other: patches{claim}, more: func(s *scene) { s.volume("{spec: {accessModes: [ReadWriteMany]}}") }},
	"a template's nodeName":   {more: func(s *scene) { s.Pods[0].Workload = &packing.Workload{NamesNode: true} }, keeps: packing.ReasonUnknownConstraint},
	"a broken selector":       {pod: patches{required("podAffinity", hostname+", labelSelector: {matchExpressions: [{key: x, operator: Like}]}")}, keeps: packing.ReasonUnknownConstraint},
	"a selector":              {a: patches{zone("x")}, pod: patches{"{spec: {nodeSelector: {topology.kubernetes.io/zone: x}}}"}, keeps: packing.ReasonNodeSelection},
	"a taint":                 {b: patches{tainted}, keeps: packing.ReasonNodeSelection},
	"a toleration":            {b: patches{tainted}, pod: patches{tolerates}},
	"a taint that only warns": {b: patches{"{spec: {taints: [{key: gpu, effect: PreferNoSchedule}]}}"}},
	"a cordon":                {b: patches{"{spec: {unschedulable: true}}"}, keeps: packing.ReasonNodeSelection},
	"a node not ready":        {b: patches{"{status: {conditions: [{type: Ready, status: Unknown}]}}"}, keeps: packing.ReasonNodeSelection},
	"node affinity": {keeps: packing.ReasonNodeSelection, pod: patches{"{spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
		"{nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: NotIn, values: [b]}]}]}}}}}"}},

	"a volume's affinity": {b: patches{zone("z")}, pod: patches{claim}, keeps: packing.ReasonVolumeZone, more: func(s *scene) {
		s.volume("{spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [x]}]}]}}}}")
	}},
	"a volume's label":  {b: patches{zone("z")}, pod: patches{claim}, more: func(s *scene) { s.volume(zone("x")) }, keeps: packing.ReasonVolumeZone},
	"a regional volume": {b: patches{zone("z")}, pod: patches{claim}, more: func(s *scene) { s.volume(zone("x__z")) }},
	"an attach limit": {pod: patches{claim}, keeps: packing.ReasonVolumeCount, more: func(s *scene) {
		s.volume("{spec: {csi: {driver: disk, volumeHandle: x}}}")
		over(s.t, &s.CSINodes, "[{metadata: {name: b}, spec: {drivers: [{name: disk, allocatable: {count: 0}}]}}]")
	}},
	"a host port":      {pod: patches{port("TCP")}, other: patches{port("TCP")}, keeps: packing.ReasonHostPort},
	"another protocol": {pod: patches{port("TCP")}, other: patches{port("UDP")}},
	"no GPU":           {a: patches{hasGPU}, pod: patches{wantsGPU}, keeps: packing.ReasonExtendedResource},
	"a GPU in use":     {a: patches{hasGPU}, b: patches{hasGPU}, pod: patches{wantsGPU}, other: patches{wantsGPU}, keeps: packing.ReasonExtendedResource},
	"a free GPU":       {a: patches{hasGPU}, b: patches{hasGPU}, pod: patches{wantsGPU}},
	"the pod count":    {b: patches{"{status: {allocatable: {pods: 1}}}"}, other: patches{daemon}, keeps: packing.ReasonPodCount},

	"anti-affinity":          {pod: patches{required("podAntiAffinity", hostname+", "+ofWeb)}, other: patches{web}, keeps: packing.ReasonPodAntiAffinity},
	"the other's":            {pod: patches{web}, other: patches{required("podAntiAffinity", hostname+", "+ofWeb)}, keeps: packing.ReasonPodAntiAffinity},
	"in another namespace":   {pod: patches{required("podAntiAffinity", hostname+", "+ofWeb)}, other: patches{web, "{metadata: {namespace: x}}"}},
	"affinity":               {pod: patches{required("podAffinity", hostname+", "+ofWeb)}, keeps: packing.ReasonPodAffinity},
	"affinity that is met":   {pod: patches{required("podAffinity", hostname+", "+ofWeb)}, other: patches{web}},
	"affinity to itself":     {pod: patches{web, required("podAffinity", hostname+", "+ofWeb)}},
	"a spread over nodes":    {pod: patches{web, spreads(hostname)}, other: patches{web}},
	"with too few domains":   {pod: patches{web, spreads(hostname + ", minDomains: 2")}, other: patches{web}, keeps: packing.ReasonTopologySpread},
	"of another revision":    {pod: patches{web, "{metadata: {labels: {rev: b}}}", spreads(hostname + ", minDomains: 2, matchLabelKeys: [rev]")}, other: patches{web}},
	"the last in its zone":   {a: patches{zone("x")}, b: patches{zone("z")}, pod: patches{web, spreads("topologyKey: topology.kubernetes.io/zone")}, keeps: packing.ReasonTopologySpread},
	"a tainted empty node":   {pod: patches{web, spreads(hostname)}, other: patches{web}, more: func(s *scene) { s.node("c", tainted, pinned) }, keeps: packing.ReasonTopologySpread},
	"which the spread omits": {pod: patches{web, spreads(hostname + ", nodeTaintsPolicy: Honor")}, other: patches{web}, more: func(s *scene) { s.node("c", tainted, pinned) }},
	"a selected namespace": {
		pod: patches{required("podAntiAffinity", hostname+", "+ofWeb+", namespaceSelector: {matchLabels: {team: ours}}")}, other: patches{web, "{metadata: {namespace: x}}"},
		more: func(s *scene) { over(s.t, &s.Namespaces, "[{metadata: {name: x, labels: {team: ours}}}]") }, keeps: packing.ReasonPodAntiAffinity,
	},

	"just enough room":     {more: func(s *scene) { s.pod("b", 7500) }},
	"too little":           {more: func(s *scene) { s.pod("b", 7501, daemon) }, keeps: packing.ReasonNoRoom},
	"a full pool":          {more: func(s *scene) { s.pod("b", 7000); s.node("c", pinned); s.pod("c", 9500) }, keeps: packing.ReasonNoRoom},
	"an init container":    {pod: patches{"{spec: {initContainers: [{name: init, resources: {requests: {cpu: 9}}}]}}"}, keeps: packing.ReasonNoRoom},
	"a larger replacement": {more: func(s *scene) { s.Pods[0].Workload = &packing.Workload{Replacement: cores(9000)} }, keeps: packing.ReasonNoRoom},
	"a safe size for pools": {keeps: packing.ReasonNoRoom, more: func(s *scene) {
		s.Pods[0].Workload = &packing.Workload{Suggested: cores(100), Moved: &packing.Workload{Suggested: cores(9000), Replacement: cores(9000)}}
	}},
	"a pending pod":          {more: func(s *scene) { s.pod("", 8000) }, keeps: packing.ReasonNoRoom},
	"one that no node holds": {more: func(s *scene) { s.pod("", 11000) }},
	"one that lacks room":    {more: func(s *scene) { s.pod("b", 2000); s.pod("", 9500) }, keeps: packing.ReasonWaitingPod},
	"a nightly GPU job":      {a: patches{hasGPU}, more: func(s *scene) { s.pod("", 1, wantsGPU).Standby = true }, keeps: packing.ReasonWaitingPod},
	"jobs that take turns":   {more: func(s *scene) { s.pod("", 9000).Standby = true; s.pod("", 9000).Standby = true }},
	// Small pods that are spread evenly leave no node with 6 cores.
	"a greedy scheduler": {keeps: packing.ReasonSchedulingOrder, more: func(s *scene) {
		s.node("c", pinned)
		s.pod("a", 6000)
		for range 3 {
			s.pod("a", 1000)
			s.pod("b", 1000)
			s.pod("c", 800)
		}
	}},
}

func TestWhatKeepsANode(t *testing.T) {
	t.Parallel()
	for name, c := range ruleCases {
		s := &scene{t: t}
		s.node("a", c.a...)
		s.node("b", append(c.b, pinned)...)
		if s.pod("a", 1000, c.pod...); c.other != nil {
			s.pod("b", 1000, c.other...)
		}
		if c.more != nil {
			c.more(s)
		}
		plan := packing.Make(s.Cluster, headroom)
		var got packing.Reason
		for _, b := range plan.Blockers {
			if b.Node == 0 {
				got = cmp.Or(got, b.Reason)
			}
		}
		if got != c.keeps || plan.Suggested.Nodes[0].Removed != (c.keeps == "") {
			t.Errorf("%s: %q can go, and a is kept by %q, want %q", name, s.removed(plan.Suggested), got, c.keeps)
		}
	}
}
