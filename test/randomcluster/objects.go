package randomcluster

import (
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/packing"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	// clusterLabel keeps clusters apart, so that many can share a control plane.
	clusterLabel = "example.com/cluster"
	poolLabel    = "example.com/pool"
	gpu          = "example.com/gpu"
)

// Objects returns the cluster as Kubernetes has it, with nodes and pods in their order.
func (c *Cluster) Objects() (objects packing.Cluster) {
	for i, n := range c.Nodes {
		objects.Nodes = append(objects.Nodes, packing.Node{Node: c.node(i), Pool: strconv.Itoa(n.Pool), MonthlyMicros: n.Has.CPU*22_630 + n.Has.Memory/size.Mi*2_850})
	}
	workloads := map[*App]*packing.Workload{}
	for i, p := range c.Pods {
		if workloads[p.App] == nil {
			suggested := v1alpha1.Sizes{"app": {CPURequest: v1alpha1.Millicores(p.Suggested.CPU), MemoryRequest: v1alpha1.Bytes(p.Suggested.Memory)}}
			workloads[p.App] = &packing.Workload{Suggested: suggested, Targets: suggested}
		}
		pod := c.pod(i)
		objects.Pods = append(objects.Pods, packing.Pod{Pod: pod, Workload: workloads[p.App]})
		if p.Rule == ZonalVolume {
			claim, volume := c.volume(pod, c.zone(c.Nodes[p.Node].Zone))
			objects.Claims, objects.Volumes = append(objects.Claims, claim), append(objects.Volumes, volume)
		}
	}
	return objects
}

func (c *Cluster) zone(zone int) string     { return fmt.Sprintf("%s-zone-%d", c.Name, zone) }
func (c *Cluster) nodeName(node int) string { return fmt.Sprintf("%s-node-%d", c.Name, node) }

// Requests formats amounts for a container or a node.
func Requests(a packing.Amounts) corev1.ResourceList {
	return corev1.ResourceList{size.CPU: size.ToQuantity(size.CPU, a.CPU), size.Memory: size.ToQuantity(size.Memory, a.Memory)}
}

func count(n int) resource.Quantity { return *resource.NewQuantity(int64(n), resource.DecimalSI) }

func (c *Cluster) node(i int) *corev1.Node {
	n := c.Nodes[i]
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: c.nodeName(i), Labels: map[string]string{
		corev1.LabelHostname: c.nodeName(i), corev1.LabelTopologyZone: c.zone(n.Zone), clusterLabel: c.Name, poolLabel: strconv.Itoa(n.Pool),
	}}}
	has := Requests(n.Has)
	has[corev1.ResourcePods], has[gpu] = count(n.MaxPods), count(n.GPUs)
	node.Status.Capacity, node.Status.Allocatable = has, has
	if n.Pool > 0 {
		node.Spec.Taints = []corev1.Taint{{Key: poolLabel, Effect: corev1.TaintEffectNoSchedule}}
	}
	return node
}

func (c *Cluster) pod(i int) *corev1.Pod {
	p := c.Pods[i]
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Name, Name: fmt.Sprintf("%s-%d", p.Name, i), Labels: map[string]string{"app": p.Name}},
		Spec: corev1.PodSpec{
			NodeName: c.nodeName(p.Node), NodeSelector: map[string]string{clusterLabel: c.Name},
			Containers: []corev1.Container{{Name: "app", Image: "app", Resources: corev1.ResourceRequirements{Requests: Requests(p.Requests)}}},
		},
	}
	if p.Pool > 0 {
		pod.Spec.NodeSelector[poolLabel] = strconv.Itoa(p.Pool)
		pod.Spec.Tolerations = []corev1.Toleration{{Key: poolLabel, Operator: corev1.TolerationOpExists}}
	}
	owner := metav1.OwnerReference{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: p.Name, UID: "0", Controller: new(true)}
	if p.Rule == DaemonSet {
		owner.Kind = "DaemonSet"
	}
	if p.Rule != Bare {
		pod.OwnerReferences = []metav1.OwnerReference{owner}
	}
	c.addRule(&pod.Spec, p.App)
	return pod
}

func (c *Cluster) addRule(spec *corev1.PodSpec, app *App) {
	pods := func(app *App) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app.Name}}
	}
	key := corev1.LabelHostname
	if app.Rule == OnePerZone || app.Rule == SpreadOverZones {
		key = corev1.LabelTopologyZone
	}
	// These are what the scheduler assumes for a controller's pods.
	spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{
		{MaxSkew: 3, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: pods(app)},
		{MaxSkew: 5, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: pods(app)},
	}
	switch container := &spec.Containers[0]; app.Rule {
	case OnePerNode, OnePerZone:
		spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: key, LabelSelector: pods(app)}},
		}}
	case SpreadOverZones, SpreadOverNodes:
		spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: pods(app)}}
	case BesideOther:
		spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: key, LabelSelector: pods(app.Other)}},
		}}
	case HostPort:
		container.Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: app.Port}}
	case GPU:
		container.Resources.Requests[gpu], container.Resources.Limits = count(1), corev1.ResourceList{gpu: count(1)}
	case PrefersZone:
		spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
			PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 100, Preference: inZone(c.zone(0))}},
		}}
	default:
	}
}

func inZone(zone string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}}}
}

// volume mounts a new one in the pod.
func (c *Cluster) volume(pod *corev1.Pod, zone string) (corev1.PersistentVolumeClaim, corev1.PersistentVolume) {
	name, modes := c.Name+"-"+pod.Name, []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	storage := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}}}
	claim := corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.Name, Name: name, Annotations: map[string]string{"pv.kubernetes.io/bind-completed": "yes"}},
		Spec:       corev1.PersistentVolumeClaimSpec{VolumeName: name, AccessModes: modes, Resources: corev1.VolumeResourceRequirements{Requests: storage}},
	}
	return claim, corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PersistentVolumeSpec{
		AccessModes: modes, Capacity: storage, ClaimRef: &corev1.ObjectReference{Namespace: c.Name, Name: name},
		PersistentVolumeSource: corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "disk.example.com", VolumeHandle: name}},
		NodeAffinity:           &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{inZone(zone)}}},
	}}
}
