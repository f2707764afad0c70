package grouping

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/ledger"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

// Unlabelled names the group of the workloads that have no value of the label. No label can have it as its value.
const Unlabelled = "(none)"

// deleted names the group of the deleted workloads, or namespaces, whose names the ledger no longer has.
const deleted = "(deleted)"

// Grouper places workloads in groups, over any number of clusters.
type Grouper struct {
	*By

	// guessed lists the workloads and namespaces whose labels could not be read.
	guessed []string
	// namespaces holds the label's value by context and name.
	namespaces map[[2]string]string
}

// NewGrouper starts one report's groups.
func NewGrouper(by *By) *Grouper { return &Grouper{By: by, namespaces: map[[2]string]string{}} }

// Of returns the group of a workload with the given labels. One without the label takes its namespace's.
func (g *Grouper) Of(ctx context.Context, reader client.Reader, w explain.Subject, labels map[string]string) explain.Group {
	group := explain.Group{Context: w.Context, Namespace: w.Namespace}
	switch g.Field {
	case Namespace:
		group.Name = w.Namespace
	case Policy:
		group.Name = w.Policy
	case Workload:
		group.Name = summary.ShortName(w.Kind, w.Name)
	case Label:
		if group.Namespace, group.Name = "", labels[g.Key]; group.Name == "" {
			group.Name = cmp.Or(g.ofNamespace(ctx, reader, w), Unlabelled)
		}
	}
	return group
}

// OfSnapshot is Of for a workload as it was gathered.
func (g *Grouper) OfSnapshot(ctx context.Context, reader client.Reader, w explain.Subject, s *snapshot.Snapshot) explain.Group {
	var labels map[string]string
	if s.Workload.Value != nil {
		labels = s.Workload.Value.Labels
	} else if g.Field == Label && !s.Workload.Known() {
		g.guessed = append(g.guessed, summary.ShortName(w.Kind, w.Name))
	}
	return g.Of(ctx, reader, w, labels)
}

// OfPast is Of for an entry of the ledger, which keeps the labels of what has been deleted since.
// An entry that stands for many workloads lacks what they did not share.
func (g *Grouper) OfPast(cluster string, line *ledger.Line) explain.Group {
	group := explain.Group{Context: cluster, Namespace: cmp.Or(line.Namespace, deleted)}
	switch g.Field {
	case Namespace:
		group.Name = group.Namespace
	case Policy:
		group.Name = cmp.Or(line.Policy, Unlabelled)
	case Workload:
		if group.Name = deleted; line.Name != "" {
			group.Name = summary.ShortName(line.Kind, line.Name)
		}
	case Label:
		group.Namespace, group.Name = "", cmp.Or(line.Labels[g.Key], line.NamespaceLabels[g.Key], Unlabelled)
	}
	return group
}

func (g *Grouper) ofNamespace(ctx context.Context, reader client.Reader, w explain.Subject) string {
	key := [2]string{w.Context, w.Namespace}
	value, read := g.namespaces[key]
	if !read {
		var namespace corev1.Namespace
		if err := reader.Get(ctx, client.ObjectKey{Name: w.Namespace}, &namespace); client.IgnoreNotFound(err) != nil {
			g.guessed = append(g.guessed, "namespace "+w.Namespace)
		}
		value = namespace.Labels[g.Key]
		g.namespaces[key] = value
	}
	return value
}

// Warning says whose group may be wrong, or is empty.
func (g *Grouper) Warning() string {
	if len(g.guessed) == 0 {
		return ""
	}
	return fmt.Sprintf("cannot read the labels of %s, so some workloads may be in the wrong group; ask for the right to get and list them", text.List(g.guessed, 3))
}
