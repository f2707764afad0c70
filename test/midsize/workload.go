package midsize

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox"
	"attune.io/attune/test/sandbox/kubelet"
)

const (
	poolTaint = "dedicated"
	nameLabel = "app.kubernetes.io/name"
	runLength = 40 * time.Minute
)

// Kind is what makes a workload's pods.
type Kind string

// The kinds. A Workload that names none is a Deployment.
const (
	Deployment  Kind = "Deployment"
	StatefulSet Kind = "StatefulSet"
	DaemonSet   Kind = "DaemonSet"
	// CronJob runs once a day for 40 minutes, half a day away from the cluster's start.
	CronJob Kind = "CronJob"
	// Pods belong to their Owner directly. A stand-in for its operator replaces them.
	Pods Kind = "Pods"
)

// Deployer is the tool whose marks a workload has.
type Deployer string

// The deployers.
const (
	Helm   Deployer = "Helm"
	ArgoCD Deployer = "Argo CD"
)

// Other projects' kinds. Their CRDs take any field, and their operators do not run.
var (
	strimziPodSet   = schema.GroupVersionKind{Group: "core.strimzi.io", Version: "v1beta2", Kind: "StrimziPodSet"}
	postgresCluster = schema.GroupVersionKind{Group: "postgresql.cnpg.io", Version: "v1", Kind: "Cluster"}
	notebook        = schema.GroupVersionKind{Group: "kubeflow.org", Version: "v1", Kind: "Notebook"}
	prometheus      = schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: "Prometheus"}
	alertmanager    = schema.GroupVersionKind{Group: "monitoring.coreos.com", Version: "v1", Kind: "Alertmanager"}
	scaledObject    = schema.GroupVersionKind{Group: "keda.sh", Version: "v1alpha1", Kind: "ScaledObject"}
)

// Container is a container and what it uses.
type Container struct {
	Name string
	// Requests and Limits are CPU and memory, as "500m/1Gi". Either part may be empty.
	Requests, Limits string
	// Millicores is about the 95th percentile of one pod's usage, and Mebibytes about the 99th.
	Millicores, Mebibytes float64
}

// Resources returns the requests and limits.
func (c Container) Resources() corev1.ResourceRequirements {
	var sized sandbox.Container
	sized.CPU, sized.Memory, _ = strings.Cut(c.Requests, "/")
	sized.CPULimit, sized.MemoryLimit, _ = strings.Cut(c.Limits, "/")
	return sized.Resources()
}

func (c Container) spec() corev1.Container {
	return corev1.Container{Name: c.Name, Image: "example.com/" + c.Name + ":1", Resources: c.Resources()}
}

// Workload describes a workload. Its pods are labelled app=NAME.
type Workload struct {
	Namespace, Name string
	Kind            Kind
	// Owner, if set, is the kind of a custom resource of the same name that owns it.
	Owner schema.GroupVersionKind
	// Replicas defaults to 1.
	Replicas   int32
	Containers []Container
	// Env, if named, is set in the first container.
	Env corev1.EnvVar
	// Pool defaults to General. In another, each pod wants a node of its own.
	Pool Pool
	// BusyOn is a pool on which its pods use nine times the CPU and three times the memory.
	BusyOn Pool
	// HPA is the CPU target, in percent, of an HPA that may go up to four times Replicas. No controller acts on it.
	HPA int32
	// KEDA makes a ScaledObject the HPA's owner.
	KEDA bool
	// Mesh has a webhook add Proxy to each pod.
	Mesh     bool
	Deployer Deployer
	// Team is its own TeamLabel, if any.
	Team string
}

func (w Workload) kind() Kind { return cmp.Or(w.Kind, Deployment) }

func (w Workload) replicas() int32 { return cmp.Or(w.Replicas, 1) }

func (w Workload) key() client.ObjectKey {
	return client.ObjectKey{Namespace: w.Namespace, Name: w.Name}
}

func (w Workload) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": w.Name}}
}

func (w Workload) labels() map[string]string {
	labels := map[string]string{"app": w.Name, nameLabel: w.Name}
	if w.Team != "" {
		labels[TeamLabel] = w.Team
	}
	return labels
}

func (w Workload) meta(owners []metav1.OwnerReference) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name, Labels: w.labels(), OwnerReferences: owners}
	switch w.Deployer {
	case Helm:
		meta.Labels["app.kubernetes.io/managed-by"] = "Helm"
		meta.Annotations = map[string]string{"meta.helm.sh/release-name": w.Name, "meta.helm.sh/release-namespace": w.Namespace}
	case ArgoCD:
		group := "apps"
		if w.Kind == CronJob {
			group = "batch"
		}
		meta.Annotations = map[string]string{"argocd.argoproj.io/tracking-id": fmt.Sprintf("%s:%s/%s:%s", w.Namespace, group, w.kind(), w.key())}
	}
	return meta
}

func (w Workload) template() corev1.PodTemplateSpec {
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: w.labels()}}
	spec := &template.Spec
	for _, c := range w.Containers {
		spec.Containers = append(spec.Containers, c.spec())
	}
	if w.Env.Name != "" {
		spec.Containers[0].Env = []corev1.EnvVar{w.Env}
	}
	if w.Mesh {
		maps.Copy(template.Labels, meshLabels)
	}
	if w.Pool == GPU {
		spec.Containers[0].Resources.Limits[gpuResource] = resource.MustParse("1")
	}
	switch {
	case w.Kind == DaemonSet:
		spec.Tolerations = []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	case cmp.Or(w.Pool, General) != General:
		spec.NodeSelector = map[string]string{PoolLabel: string(w.Pool)}
		spec.Tolerations = []corev1.Toleration{{Key: poolTaint, Value: string(w.Pool)}}
		spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{LabelSelector: w.selector(), TopologyKey: corev1.LabelHostname}},
		}}
	}
	return template
}

// controller returns the object that makes the pods, or nil for Pods. A CronJob runs at firstRun's time of day.
func (w Workload) controller(owners []metav1.OwnerReference, firstRun time.Time) client.Object {
	meta, template := w.meta(owners), w.template()
	switch w.kind() {
	case Deployment:
		d := &appsv1.Deployment{ObjectMeta: meta, Spec: appsv1.DeploymentSpec{Replicas: new(w.replicas()), Selector: w.selector(), Template: template}}
		if w.Pool == GPU {
			// There is no second GPU to surge onto.
			d.Spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		}
		return d
	case StatefulSet:
		return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{Replicas: new(w.replicas()), Selector: w.selector(), Template: template}}
	case DaemonSet:
		return &appsv1.DaemonSet{ObjectMeta: meta, Spec: appsv1.DaemonSetSpec{Selector: w.selector(), Template: template}}
	case CronJob:
		template.Spec.RestartPolicy = corev1.RestartPolicyNever
		template.Annotations = map[string]string{kubelet.AnnotationRunFor: runLength.String()}
		return &batchv1.CronJob{ObjectMeta: meta, Spec: batchv1.CronJobSpec{
			Schedule: fmt.Sprintf("0 %d * * *", firstRun.UTC().Hour()), TimeZone: new("Etc/UTC"),
			JobTemplate: batchv1.JobTemplateSpec{Spec: batchv1.JobSpec{Template: template}},
		}}
	default:
		return nil
	}
}

// ownedPods returns the pods of a workload of the kind Pods.
func (w Workload) ownedPods(owners []metav1.OwnerReference) (pods []*corev1.Pod) {
	for i := range w.replicas() {
		pod := &corev1.Pod{ObjectMeta: w.meta(owners), Spec: w.template().Spec}
		pod.Name = fmt.Sprintf("%s-%d", w.Name, i)
		pods = append(pods, pod)
	}
	return pods
}

func (w Workload) autoscaler(owners []metav1.OwnerReference) *autoscalingv2.HorizontalPodAutoscaler {
	hpa := &autoscalingv2.HorizontalPodAutoscaler{
		ObjectMeta: metav1.ObjectMeta{Namespace: w.Namespace, Name: w.Name, OwnerReferences: owners},
		Spec: autoscalingv2.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: string(w.kind()), Name: w.Name},
			MinReplicas:    new(w.replicas()), MaxReplicas: 4 * w.replicas(),
			Metrics: []autoscalingv2.MetricSpec{{Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{
				Name: corev1.ResourceCPU, Target: autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(w.HPA)},
			}}},
		},
	}
	if w.KEDA {
		hpa.Name = "keda-hpa-" + w.Name
		hpa.Labels = map[string]string{"app.kubernetes.io/managed-by": "keda-operator", "scaledobject.keda.sh/name": w.Name}
	}
	return hpa
}
