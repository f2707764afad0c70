package gather

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
)

const (
	byStem = "stem"
	// stemLength is below the length at which any kind cuts a name for its pods.
	stemLength = 40
)

// Neighbours returns at least the workloads whose pods' names may look like
// those of the named one, for usage.PodNamesOf. An unreadable kind has none.
func (g *Gatherer) Neighbours(ctx context.Context, namespace, name string) []*workload.Workload {
	return g.neighbours(ctx, namespace, name, "")
}

// PodNames returns the pattern that tells a workload's pods from its neighbours'.
func (g *Gatherer) PodNames(ctx context.Context, w *workload.Workload) usage.PodNames {
	if w.Inferred() {
		return usage.InferredPodNames(w, surroundings(ctx, g, w))
	}
	return usage.PodNamesOf(w, g.neighbours(ctx, w.Namespace, w.Name, w.Kind))
}

// surroundings returns at least what bears on an inferred workload's pod names. What cannot
// be read is left out.
func surroundings(ctx context.Context, g *Gatherer, w *workload.Workload) (around usage.Surroundings) {
	in := client.InNamespace(w.Namespace)
	if !g.Indexed {
		around.Pods, _ = g.listPods(ctx, in)
		// Those of a known workload are found through that.
		around.Pods = slices.DeleteFunc(around.Pods, func(pod *corev1.Pod) bool {
			controller, _ := workload.Controller(pod)
			return podStemIndex(pod) == nil && controller.String() != w.Members.Owner.String()
		})
		around.Workloads = g.neighbours(ctx, w.Namespace, w.Name, "")
		return around
	}
	namesake := w.Members.Owner.String()
	queries := []client.MatchingFields{{byController: namesake}, {byController: ofAnyGroup + namesake}}
	for _, name := range usage.Stems(w) {
		around.Workloads = append(around.Workloads, g.neighbours(ctx, w.Namespace, name, "")...)
		queries = append(queries, client.MatchingFields{byStem: "starts:" + stem(name)}, client.MatchingFields{byStem: "is:" + stem(name)})
	}
	for _, query := range queries {
		pods, _ := g.listPods(ctx, in, query)
		around.Pods = append(around.Pods, pods...)
	}
	return around
}

// podStemIndex files only the pods whose names no known workload accounts for.
func podStemIndex(obj client.Object) []string {
	if owner, _ := workload.Controller(obj); owner.WorkloadKind() != nil {
		return nil
	}
	return stemKeys(obj.GetName(), "is:", "starts:")
}

// neighbours may leave out the named workload of its own kind.
func (g *Gatherer) neighbours(ctx context.Context, namespace, name string, own v1alpha1.WorkloadKind) []*workload.Workload {
	queries := [][]client.ListOption{{client.InNamespace(namespace)}}
	if g.Indexed {
		queries = nil
		for _, key := range stemKeys(name, "starts:", "is:") {
			queries = append(queries, []client.ListOption{client.InNamespace(namespace), client.MatchingFields{byStem: key}})
		}
		queries = append(queries, []client.ListOption{client.InNamespace(namespace), client.MatchingFields{byStem: "is:" + stem(name)}})
	}
	found := make([][]*workload.Workload, len(workload.Kinds))
	reads := make([]func(), len(workload.Kinds))
	for i := range workload.Kinds {
		reads[i] = func() {
			asked := queries
			if g.Indexed && workload.Kinds[i].Name == own && len(name) < stemLength {
				asked = queries[:len(queries)-1] // the last would find only the workload itself
			}
			for _, query := range asked {
				objects, _ := g.listKind(ctx, workload.Kinds[i].Name, query...)
				for _, object := range objects {
					if w, err := workload.From(object); err == nil {
						found[i] = append(found[i], w)
					}
				}
			}
		}
	}
	g.together(reads...)
	// Two queries can find one workload.
	all := slices.Concat(found...)
	slices.SortFunc(all, func(a, b *workload.Workload) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return slices.CompactFunc(all, func(a, b *workload.Workload) bool { return a.UID == b.UID })
}

func stem(name string) string { return name[:min(len(name), stemLength)] }

// stemKeys gives a name's stem under one tag, and under another each part of it
// that ends before a dash. Pod names collide only where one name begins another.
func stemKeys(name, whole, part string) []string {
	name = stem(name)
	keys := []string{whole + name}
	for i := range len(name) {
		if name[i] == '-' {
			keys = append(keys, part+name[:i])
		}
	}
	return keys
}

func stemIndex(obj client.Object) []string {
	if owner, _ := workload.Controller(obj); owner.WorkloadKind() != nil && owner.WorkloadKind().Via != "" {
		return nil
	}
	return stemKeys(obj.GetName(), "is:", "starts:")
}
