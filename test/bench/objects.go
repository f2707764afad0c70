package main

import (
	"fmt"
	"maps"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/sandbox"
)

const (
	containerName = "app"
	podsPerNode   = 40
	tokenMount    = "/var/run/secrets/kubernetes.io/serviceaccount"
)

// createdAt is when every object was created.
var createdAt = metav1.NewTime(time.Now().Add(-2 * window).Truncate(time.Second))

// objectsOf returns what controllers, a scheduler and kubelets would have made
// of some apps, with the nodes that they run on.
func objectsOf(apps []app) []client.Object {
	var objects []client.Object
	placed := 0
	for _, a := range apps {
		var owner client.Object
		top := a.workload()
		objects = append(objects, top)
		for n := range a.pods {
			if owner == nil || owner.GetName() != a.owner(n) {
				owner = a.between(top, n)
				objects = append(objects, owner)
			}
			node := fmt.Sprint("node-", placed/podsPerNode)
			if placed%podsPerNode == 0 {
				objects = append(objects, newNode(node))
			}
			objects = append(objects, a.newPod(owner, n, node))
			placed++
		}
	}
	return objects
}

func newMeta(namespace, name string, labels map[string]string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: labels, UID: uuid.NewUUID(), Generation: 1, CreationTimestamp: createdAt}
}

func ownedBy(owner client.Object, kind schema.GroupVersionKind, name string, labels map[string]string) metav1.ObjectMeta {
	meta := newMeta(owner.GetNamespace(), name, labels)
	meta.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, kind)}
	return meta
}

// template has the bulk of an ordinary service's: probes, ports and settings.
func (a app) template(labels map[string]string) corev1.PodTemplateSpec {
	probe := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromString("http")}}}
	// Sizes differ from app to app, so that the agent cannot hold them once for all.
	cpu, memory := fmt.Sprint(1000+a.load()%1000, "m"), fmt.Sprint(1000+a.load()/1000%1000, "Mi")
	container := corev1.Container{
		Name: containerName, Image: "example.com/shop/" + a.name + ":1.4.2",
		Resources: sandbox.Container{CPU: cpu, Memory: memory, MemoryLimit: memory}.Resources(),
		Ports:     []corev1.ContainerPort{{Name: "http", ContainerPort: 8080}}, LivenessProbe: probe, ReadinessProbe: probe,
		Env: []corev1.EnvVar{
			{Name: "LOG_LEVEL", Value: "info"}, {Name: "SERVICE_NAME", Value: a.name},
			{Name: "DATABASE_HOST", Value: "db." + a.namespace + ".svc.cluster.local"},
			{Name: "POD_NAME", ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}},
		},
	}
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": a.name, "tier": "service"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{container}},
	}
	maps.Copy(template.Labels, labels)
	if a.period > 0 {
		template.Spec.RestartPolicy = corev1.RestartPolicyNever
	}
	return template
}

func (a app) kind() v1alpha1.WorkloadKind {
	if a.period > 0 {
		return v1alpha1.KindCronJob
	}
	return v1alpha1.KindDeployment
}

func (a app) workload() client.Object {
	template, pods := a.template(nil), int32(a.pods)
	meta := newMeta(a.namespace, a.name, template.Labels)
	if a.period > 0 {
		return &batchv1.CronJob{ObjectMeta: meta, Spec: batchv1.CronJobSpec{
			Schedule:    fmt.Sprintf("*/%d * * * *", a.period/time.Minute),
			JobTemplate: batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{Template: template}},
		}}
	}
	meta.Annotations = map[string]string{"deployment.kubernetes.io/revision": "1"}
	return &appsv1.Deployment{
		ObjectMeta: meta,
		Spec:       appsv1.DeploymentSpec{Replicas: &pods, Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
		Status: appsv1.DeploymentStatus{
			ObservedGeneration: 1, Replicas: pods, UpdatedReplicas: pods, ReadyReplicas: pods, AvailableReplicas: pods,
			Conditions: []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue, Reason: "MinimumReplicasAvailable", LastUpdateTime: createdAt},
				{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable", LastUpdateTime: createdAt},
			},
		},
	}
}

// between returns the ReplicaSet or Job of the nth pod.
func (a app) between(top client.Object, n int) client.Object {
	if a.period > 0 {
		template := a.template(map[string]string{batchv1.JobNameLabel: a.owner(n)})
		return &batchv1.Job{
			ObjectMeta: ownedBy(top, batchv1.SchemeGroupVersion.WithKind("CronJob"), a.owner(n), template.Labels),
			Spec:       batchv1.JobSpec{ManualSelector: new(true), Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
			Status:     batchv1.JobStatus{Succeeded: 1, StartTime: &createdAt},
		}
	}
	template, pods := a.template(map[string]string{appsv1.DefaultDeploymentUniqueLabelKey: templateHash}), int32(a.pods)
	meta := ownedBy(top, appsv1.SchemeGroupVersion.WithKind("Deployment"), a.owner(n), template.Labels)
	meta.Annotations = top.GetAnnotations()
	return &appsv1.ReplicaSet{
		ObjectMeta: meta,
		Spec:       appsv1.ReplicaSetSpec{Replicas: &pods, Selector: &metav1.LabelSelector{MatchLabels: template.Labels}, Template: template},
		Status:     appsv1.ReplicaSetStatus{ObservedGeneration: 1, Replicas: pods, FullyLabeledReplicas: pods, ReadyReplicas: pods, AvailableReplicas: pods},
	}
}

func (a app) newPod(owner client.Object, n int, node string) *corev1.Pod {
	kind := appsv1.SchemeGroupVersion.WithKind("ReplicaSet")
	if a.period > 0 {
		kind = batchv1.SchemeGroupVersion.WithKind("Job")
	}
	pod := &corev1.Pod{ObjectMeta: ownedBy(owner, kind, a.pod(n), owner.GetLabels()), Spec: a.template(nil).Spec}
	pod.GenerateName, pod.Spec.NodeName, pod.Spec.ServiceAccountName = owner.GetName()+"-", node, "default"
	pod.Spec.Volumes = []corev1.Volume{{Name: "kube-api-access", VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
		Sources: []corev1.VolumeProjection{{ServiceAccountToken: &corev1.ServiceAccountTokenProjection{Path: "token"}}},
	}}}}
	for _, taint := range []string{corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable} {
		pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{
			Key: taint, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: new(int64(300)),
		})
	}
	pod.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "kube-api-access", MountPath: tokenMount, ReadOnly: true}}
	pod.Status = runningStatus(pod)
	if status := &pod.Status.ContainerStatuses[0]; a.period > 0 {
		pod.Status.Phase, status.Ready = corev1.PodSucceeded, false
		status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: createdAt, FinishedAt: createdAt}}
	}
	return pod
}

func runningStatus(pod *corev1.Pod) corev1.PodStatus {
	c, digest := &pod.Spec.Containers[0], strings.Repeat(strings.ReplaceAll(string(pod.UID), "-", ""), 2)
	status := corev1.PodStatus{
		ObservedGeneration: 1, Phase: corev1.PodRunning, QOSClass: corev1.PodQOSBurstable, StartTime: &createdAt,
		HostIP: "192.0.2.1", HostIPs: []corev1.HostIP{{IP: "192.0.2.1"}}, PodIP: "192.0.2.2", PodIPs: []corev1.PodIP{{IP: "192.0.2.2"}},
		ContainerStatuses: []corev1.ContainerStatus{{
			Name: c.Name, Image: c.Image, ImageID: c.Image + "@sha256:" + digest, ContainerID: "containerd://" + digest,
			Ready: true, Started: new(true), State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: createdAt}},
			AllocatedResources: c.Resources.Requests, Resources: &c.Resources,
			VolumeMounts: []corev1.VolumeMountStatus{{Name: "kube-api-access", MountPath: tokenMount}},
		}},
	}
	for _, kind := range []corev1.PodConditionType{
		corev1.PodReadyToStartContainers, corev1.PodInitialized, corev1.PodReady, corev1.ContainersReady, corev1.PodScheduled,
	} {
		status.Conditions = append(status.Conditions,
			corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, ObservedGeneration: 1, LastTransitionTime: createdAt})
	}
	return status
}

func newNode(name string) *corev1.Node {
	room := corev1.ResourceList{
		corev1.ResourceCPU: resource.MustParse("96"), corev1.ResourceMemory: resource.MustParse("256Gi"), corev1.ResourcePods: resource.MustParse("110"),
	}
	return &corev1.Node{
		ObjectMeta: newMeta("", name, map[string]string{corev1.LabelHostname: name, corev1.LabelOSStable: "linux"}),
		Status: corev1.NodeStatus{
			Capacity: room, Allocatable: room, NodeInfo: corev1.NodeSystemInfo{OperatingSystem: "linux", KubeletVersion: "v1.34.3"},
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, LastTransitionTime: createdAt}},
		},
	}
}

// policiesOf returns policies with every default, which only recommend.
func policiesOf(apps []app, how layout, backendURL string) []*v1alpha1.AttunePolicy {
	var policies []*v1alpha1.AttunePolicy
	covered := map[string]bool{}
	for _, a := range apps {
		policy := &v1alpha1.AttunePolicy{ObjectMeta: newMeta(a.namespace, a.name, nil)}
		policy.Spec.TargetRef = v1alpha1.TargetRef{Kind: a.kind(), Name: a.name}
		if how == perNamespace {
			if covered[a.namespace] {
				continue
			}
			covered[a.namespace], policy.Name = true, "services"
			policy.Spec.TargetRef = v1alpha1.TargetRef{Kind: a.kind(), Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"tier": "service"}}}
		}
		policy.Spec.MetricsSource = v1alpha1.MetricsSource{Prometheus: &v1alpha1.PrometheusSource{Address: backendURL}}
		policies = append(policies, policy)
	}
	return policies
}
