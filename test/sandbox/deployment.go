package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/test/sandbox/prom"
)

// image is never pulled.
const image = "example.com/app:1"

// Container is a container and its usage. An empty quantity is left unset.
type Container struct {
	// Name defaults to "app".
	Name string
	// CPU and Memory are the requests.
	CPU, Memory, CPULimit, MemoryLimit string
	// Sidecar makes it a native sidecar.
	Sidecar bool
	// Usage is written for each pod; its Namespace, Pod and Container are filled in.
	Usage prom.Usage
}

// Resources returns the container's requests and limits. It panics on a bad quantity.
func (c Container) Resources() corev1.ResourceRequirements {
	list := func(cpu, memory string) corev1.ResourceList {
		quantities := corev1.ResourceList{}
		for name, text := range map[corev1.ResourceName]string{corev1.ResourceCPU: cpu, corev1.ResourceMemory: memory} {
			if text != "" {
				quantities[name] = resource.MustParse(text)
			}
		}
		return quantities
	}
	return corev1.ResourceRequirements{Requests: list(c.CPU, c.Memory), Limits: list(c.CPULimit, c.MemoryLimit)}
}

func (c Container) name() string { return cmp.Or(c.Name, "app") }

// Deployment describes a Deployment. It and its pods are labelled app=NAME.
type Deployment struct {
	Name string
	// Replicas defaults to 1.
	Replicas   int32
	Containers []Container
	// Node pins the pods to a node, such as one from Namespace.AddNode.
	Node string
	// Edit changes the object before it is created.
	Edit func(*appsv1.Deployment)
}

// Template returns the pod template, which also serves other kinds of workload.
func (d Deployment) Template() corev1.PodTemplateSpec {
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": d.Name}}}
	for _, c := range d.Containers {
		container := corev1.Container{Name: c.name(), Image: image, Resources: c.Resources()}
		if c.Sidecar {
			container.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
			template.Spec.InitContainers = append(template.Spec.InitContainers, container)
		} else {
			template.Spec.Containers = append(template.Spec.Containers, container)
		}
	}
	if d.Node != "" {
		template.Spec.NodeSelector = map[string]string{corev1.LabelHostname: d.Node}
		template.Spec.Tolerations = []corev1.Toleration{{Key: dedicatedTaint, Operator: corev1.TolerationOpExists}}
	}
	return template
}

// Deploy creates the Deployment, waits until it is available, writes its pods'
// usage, and returns the pods by name.
func (s *Sandbox) Deploy(ctx context.Context, namespace string, d Deployment) ([]*corev1.Pod, error) {
	if s.Kubelet == nil {
		return nil, fmt.Errorf("deployment %s would never run: set Pods in the sandbox's options", d.Name)
	}
	deployment := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: d.Name, Labels: d.Template().Labels},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(cmp.Or(d.Replicas, 1)),
			Selector: &metav1.LabelSelector{MatchLabels: d.Template().Labels},
			Template: d.Template(),
		},
	}
	if d.Edit != nil {
		d.Edit(deployment)
	}
	if err := s.Client.Create(ctx, deployment); err != nil {
		return nil, err
	}
	err := Poll(ctx, func() error {
		if err := s.Client.Get(ctx, client.ObjectKeyFromObject(deployment), deployment); err != nil {
			return err
		}
		if status := deployment.Status; status.ObservedGeneration == 0 || status.AvailableReplicas != *deployment.Spec.Replicas {
			return fmt.Errorf("deployment %s has %d available pods: %v", d.Name, status.AvailableReplicas, status.Conditions)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	pods, err := s.livePods(ctx, namespace, deployment.Spec.Selector.MatchLabels)
	if err != nil {
		return nil, err
	}
	return pods, s.writeUsage(ctx, pods, d.Containers)
}

// livePods lists the pods that are not being deleted.
func (s *Sandbox) livePods(ctx context.Context, namespace string, labels client.MatchingLabels) ([]*corev1.Pod, error) {
	var list corev1.PodList
	err := s.Client.List(ctx, &list, client.InNamespace(namespace), labels)
	var pods []*corev1.Pod
	for i := range list.Items {
		if list.Items[i].DeletionTimestamp == nil {
			pods = append(pods, &list.Items[i])
		}
	}
	return pods, err
}

func (s *Sandbox) writeUsage(ctx context.Context, pods []*corev1.Pod, containers []Container) error {
	for _, pod := range pods {
		for _, c := range containers {
			usage := c.Usage
			usage.Namespace, usage.Pod, usage.Container = pod.Namespace, pod.Name, c.name()
			if usage.From.IsZero() && c.CPULimit+c.MemoryLimit != "" {
				// A limit falls only on evidence that includes a start.
				usage.RestartAt = time.Now().Truncate(24 * time.Hour).Add(-42*time.Hour - 25*time.Minute)
			}
			series := usage.Series()
			if len(series) == 0 {
				continue
			}
			if s.Prometheus == nil {
				return fmt.Errorf("pod %s has usage: set Prometheus in the sandbox's options", pod.Name)
			}
			if err := s.Prometheus.Write(ctx, series...); err != nil {
				return err
			}
		}
	}
	return nil
}
