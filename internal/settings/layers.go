package settings

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/pkg/api/v1alpha1"
)

// stack is one block of the spec as each layer wrote it, nearest layer first.
type stack[T any] struct {
	run *resolver
	// path is the block's place under spec, with a final dot.
	path   string
	layers []layered[T]
}

type layered[T any] struct {
	origin Origin
	block  *T
}

// descend narrows a stack to the layers that have a nested block. An embedded
// block has no name.
func descend[T, U any](s stack[T], name string, nested func(*T) *U) stack[U] {
	inner := stack[U]{run: s.run, path: s.path}
	if name != "" {
		inner.path += name + "."
	}
	for _, layer := range s.layers {
		if block := nested(layer.block); block != nil {
			inner.layers = append(inner.layers, layered[U]{layer.origin, block})
		}
	}
	return inner
}

func (s stack[T]) present() bool { return len(s.layers) > 0 }

// nearest keeps one layer, for a block that is inherited whole.
func (s stack[T]) nearest() stack[T] {
	s.layers = s.layers[:min(1, len(s.layers))]
	return s
}

// through drops the layers behind one.
func (s stack[T]) through(last Layer) stack[T] {
	s.layers = slices.DeleteFunc(slices.Clone(s.layers), func(l layered[T]) bool { return l.origin.Layer > last })
	return s
}

// administered keeps the layers that no tenant can write.
func (s stack[T]) administered() stack[T] {
	s.layers = slices.DeleteFunc(slices.Clone(s.layers), func(l layered[T]) bool { return !l.origin.FromAdministrator() })
	return s
}

// under puts nearer layers in front.
func (s stack[T]) under(nearer stack[T]) stack[T] {
	s.layers = slices.Concat(nearer.layers, s.layers)
	return s
}

// layersOf stacks a policy, its profile and its defaults.
func layersOf(run *resolver, in Inputs) stack[v1alpha1.DefaultsSpec] {
	s := stack[v1alpha1.DefaultsSpec]{run: run}
	add := func(layer Layer, name string, spec *v1alpha1.DefaultsSpec) {
		s.layers = append(s.layers, layered[v1alpha1.DefaultsSpec]{Origin{layer, name}, spec})
	}
	namespaced := in.NamespaceDefaults
	if policy := in.Policy; policy != nil {
		own := originOf(policy)
		add(own.Layer, own.Name, &v1alpha1.DefaultsSpec{Inheritable: policy.Spec.Inheritable})
		add(LayerProfile, string(policy.Spec.RuntimeProfile), profileDefaults(policy.Spec.RuntimeProfile))
		namespaced = slices.DeleteFunc(slices.Clone(namespaced), func(d v1alpha1.AttuneNamespaceDefaults) bool {
			return d.Namespace != "" && (policy.Namespace != "" || policy.ClusterWide()) && d.Namespace != policy.Namespace
		})
	}
	if defaults := firstByName(namespaced); defaults != nil {
		add(LayerNamespaceDefaults, defaults.Name, beneath(in.Policy, &defaults.Spec))
	}
	for _, layer := range []Layer{LayerClusterDefaults, LayerChartDefaults} {
		rivals := slices.DeleteFunc(slices.Clone(in.ClusterDefaults), func(d v1alpha1.AttuneDefaults) bool { return LayerOf(&d) != layer })
		if defaults := firstByName(rivals); defaults != nil {
			add(layer, defaults.Name, &defaults.Spec)
		}
	}
	return s
}

// LayerOf tells the chart's defaults, by a label that all its objects have, from an administrator's own.
func LayerOf(defaults *v1alpha1.AttuneDefaults) Layer {
	if defaults.Labels["app.kubernetes.io/component"] == "agent" {
		return LayerChartDefaults
	}
	return LayerClusterDefaults
}

func firstByName[T any, P interface {
	*T
	metav1.Object
}](objects []T) P {
	var first P
	for i := range objects {
		if object := P(&objects[i]); first == nil || object.GetName() < first.GetName() {
			first = object
		}
	}
	return first
}

// profileDefaults keeps memory from falling under runtimes that size their heap
// once, at the start, or that seldom give memory back.
func profileDefaults(profile v1alpha1.RuntimeProfile) *v1alpha1.DefaultsSpec {
	var spec v1alpha1.DefaultsSpec
	if profile == v1alpha1.ProfileJava || profile == v1alpha1.ProfilePython || profile == v1alpha1.ProfileNodeJS {
		spec.Memory.AllowDecrease = new(false)
	}
	if profile == v1alpha1.ProfileJava {
		spec.Memory.Overhead = "40"
	}
	return &spec
}
