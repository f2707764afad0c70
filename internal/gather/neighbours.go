package gather

import (
	"cmp"
	"context"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/workload"
)

const (
	byStem = "stem"
	// stemLength is below the length at which any kind cuts a name for its pods.
	stemLength = 40
)

// Neighbours returns at least the workloads whose pods' names may look like
// those of the named one, for Workload.PodNames. An unreadable kind has none.
func (g *Gatherer) Neighbours(ctx context.Context, namespace, name string) []*workload.Workload {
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
			for _, query := range queries {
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
