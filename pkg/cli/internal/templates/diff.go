// Package templates compares pod templates with their suggested sizes, and writes
// the difference as manifests or into a checkout.
package templates

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gate"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

// Diff is the report, with the template behind each of its workloads.
type Diff struct {
	explain.Diff

	// Templates is in the order of Workloads.
	Templates []Template
}

// Template is the object that holds a pod template.
type Template struct {
	*workload.Workload

	Object workload.Object
}

// NewDiff compares each record's suggested sizes with its live template.
func NewDiff(ctx context.Context, cluster *session.Cluster, selected selection.Selection) (*Diff, error) {
	objects, err := selection.WorkloadsOf(ctx, cluster.Reader, selected.Namespace, selected.Records)
	if err != nil {
		return nil, cluster.Explain(err)
	}
	diff := &Diff{Diff: explain.Diff{Workloads: []explain.WorkloadDiff{}}}
	nodeSizes := sync.OnceValue(func() []snapshot.Amounts {
		var nodes corev1.NodeList
		if cluster.Reader.List(ctx, &nodes) != nil {
			diff.Warnings = append(diff.Warnings, "skipped the check that these sizes fit a node: the nodes cannot be read")
		}
		return gate.NodeSizes(nodes.Items)
	})
	for i := range selected.Records {
		record := &selected.Records[i]
		object := objects[selection.KeyOf(record)]
		suggests := slices.ContainsFunc(record.Status.Containers, func(c v1alpha1.ContainerSizes) bool { return c.Suggested != nil })
		if object == nil || !suggests {
			continue
		}
		template, err := templateOf(ctx, cluster, object)
		if err != nil {
			diff.warn(record, "its template cannot be read: %v", err)
			continue
		}
		diff.Compared++
		subject := proposal.Subject{Record: record, Workload: template.Workload}
		changes, differs := compare(subject)
		if !differs {
			continue
		}
		diff.Workloads, diff.Templates = append(diff.Workloads, changes), append(diff.Templates, template)
		if measurement := record.Status.Measurement; measurement.State != v1alpha1.MeasurementFresh {
			diff.warn(record, "these sizes rest on old data: %s", measurement.Message)
		}
		for _, warning := range subject.Warnings(nodeSizes()) {
			diff.warn(record, "%s", warning)
		}
	}
	return diff, nil
}

func templateOf(ctx context.Context, cluster *session.Cluster, object workload.Object) (Template, error) {
	w, err := workload.From(object)
	if err != nil || w.TemplateRef == nil {
		return Template{w, object}, err
	}
	source, err := w.NewTemplateSource()
	if err != nil {
		return Template{}, err
	}
	if err := cluster.Reader.Get(ctx, client.ObjectKey{Namespace: w.Namespace, Name: w.TemplateRef.Name}, source); err != nil {
		return Template{}, err
	}
	holder, err := workload.From(source)
	return Template{holder, source}, err
}

func compare(s proposal.Subject) (diff explain.WorkloadDiff, differs bool) {
	diff = explain.WorkloadDiff{Subject: summary.SubjectOf(s.Record), Object: s.Workload.String()}
	for container, sizes := range s.Containers() {
		change := explain.SizeDiff{From: v1alpha1.SizeOf(container.Resources)}
		change.To = proposal.Suggested(change.From, sizes)
		differs = differs || change.To != change.From
		sidecar := workload.IsSidecar(&s.Workload.Template.Spec, container.Name)
		diff.Containers = append(diff.Containers, explain.ContainerDiff{Name: container.Name, Sidecar: sidecar, SizeDiff: change})
	}
	if spec := &s.Workload.Template.Spec; workload.HasPodLevelResources(spec) {
		if pod := (explain.SizeDiff{From: v1alpha1.SizeOf(*spec.Resources), To: workload.PodLevelResources(spec, s.SuggestedSizes())}); pod.From != pod.To {
			diff.Pod = &pod
		}
	}
	return diff, differs
}

func (d *Diff) warn(record *v1alpha1.AttuneWorkload, format string, args ...any) {
	name := summary.ShortName(record.Spec.Kind, record.Spec.Name)
	d.Warnings = append(d.Warnings, fmt.Sprintf("%s in %s: %s", name, record.Namespace, fmt.Sprintf(format, args...)))
}

// HelmValues returns the export.helmValues of each differing workload's policy.
func (d *Diff) HelmValues(ctx context.Context, cluster *session.Cluster) map[explain.Subject][]v1alpha1.HelmValues {
	gatherer := &gather.Gatherer{Reader: cluster.Reader}
	byPolicy, bySubject := map[client.ObjectKey][]v1alpha1.HelmValues{}, map[explain.Subject][]v1alpha1.HelmValues{}
	for _, w := range d.Workloads {
		key := client.ObjectKey{Namespace: w.Namespace, Name: w.Policy}
		if _, known := byPolicy[key]; !known {
			var policy v1alpha1.AttunePolicy
			err := cluster.Reader.Get(ctx, key, &policy)
			// What can be read of the defaults is enough: a container with no mapping is reported.
			inputs, _ := gatherer.Inputs(ctx, &policy)
			if byPolicy[key] = settings.Salvage(inputs).Update.Export.HelmValues; client.IgnoreNotFound(err) != nil {
				d.Warnings = append(d.Warnings, fmt.Sprintf("the helmValues of policy %s are not used: %v", key, err))
			}
		}
		bySubject[w.Subject] = byPolicy[key]
	}
	return bySubject
}
