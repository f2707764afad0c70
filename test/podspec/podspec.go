// Package podspec writes sizes, pods and LimitRanges briefly, and draws random
// ones, for tests.
package podspec

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Resources reads "CPU MEMORY", each as REQUEST/LIMIT, such as "100m/1 64Mi".
// A dash or nothing leaves a value out.
func Resources(text string) corev1.ResourceRequirements {
	var result corev1.ResourceRequirements
	for i, word := range strings.Fields(text) {
		request, limit, _ := strings.Cut(word, "/")
		set(&result.Requests, size.Resources[i], request)
		set(&result.Limits, size.Resources[i], limit)
	}
	return result
}

func set(list *corev1.ResourceList, r size.Resource, text string) {
	if text == "" || text == "-" {
		return
	}
	if *list == nil {
		*list = corev1.ResourceList{}
	}
	(*list)[r] = resource.MustParse(text)
}

// List reads "CPU MEMORY".
func List(text string) corev1.ResourceList { return Resources(text).Requests }

// Size reads what Resources does.
func Size(text string) v1alpha1.Size { return v1alpha1.SizeOf(Resources(text)) }

// Sizes reads "app: 100m 64Mi, log: 10m". A size with no name is app's.
func Sizes(text string) v1alpha1.Sizes {
	sizes := v1alpha1.Sizes{}
	for name, resources := range entries(text) {
		sizes[name] = Size(resources)
	}
	return sizes
}

// Spec reads what Sizes does. A name that starts with "init" is a plain init
// container, one that starts with "side" a native sidecar, and "pod" is
// spec.resources.
func Spec(text string) *corev1.PodSpec {
	spec := &corev1.PodSpec{}
	for name, resources := range entries(text) {
		add(spec, name, Resources(resources))
	}
	return spec
}

func add(spec *corev1.PodSpec, name string, resources corev1.ResourceRequirements) {
	c := corev1.Container{Name: name, Image: "example.com/app", Resources: resources}
	switch {
	case name == "pod":
		spec.Resources = &resources
	case strings.HasPrefix(name, "side"):
		c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		fallthrough
	case strings.HasPrefix(name, "init"):
		spec.InitContainers = append(spec.InitContainers, c)
	default:
		spec.Containers = append(spec.Containers, c)
	}
}

func entries(text string) func(func(name, resources string) bool) {
	return func(yield func(name, resources string) bool) {
		for entry := range strings.SplitSeq(text, ",") {
			name, resources, named := strings.Cut(entry, ":")
			if !named {
				name, resources = "app", entry
			}
			if !yield(strings.TrimSpace(name), resources) {
				return
			}
		}
	}
}

// RestartOn makes a container restart when a resource is resized.
func RestartOn(c *corev1.Container, r size.Resource) {
	c.ResizePolicy = append(c.ResizePolicy, corev1.ContainerResizePolicy{ResourceName: r, RestartPolicy: corev1.RestartContainer})
}

// Range makes a LimitRange of one item, for containers unless it has a type.
func Range(name string, item corev1.LimitRangeItem) corev1.LimitRange {
	if item.Type == "" {
		item.Type = corev1.LimitTypeContainer
	}
	return corev1.LimitRange{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{item}}}
}

// Nodes returns a node for each allocatable, as List reads it. They are named node-0 and so on.
func Nodes(allocatables ...string) (nodes []*corev1.Node) {
	for i, text := range allocatables {
		node := &corev1.Node{Status: corev1.NodeStatus{Allocatable: List(text)}}
		node.Name = "node-" + strconv.Itoa(i)
		nodes = append(nodes, node)
	}
	return nodes
}
