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
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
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
	nodeSizes := sync.OnceValue(func() []gate.Amounts {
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
		if changes, differs := compare(record, template); differs {
			diff.Workloads, diff.Templates = append(diff.Workloads, changes), append(diff.Templates, template)
			diff.caveats(record, template, nodeSizes())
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

func compare(record *v1alpha1.AttuneWorkload, template Template) (diff explain.WorkloadDiff, differs bool) {
	diff = explain.WorkloadDiff{Subject: summary.SubjectOf(record), Object: template.String()}
	spec, sizes := &template.Template.Spec, template.TemplateSizes()
	for container := range workload.Containers(spec) {
		i := slices.IndexFunc(record.Status.Containers, func(c v1alpha1.ContainerSizes) bool { return c.Name == container.Name })
		if i < 0 {
			continue
		}
		change := explain.SizeDiff{From: v1alpha1.SizeOf(container.Resources)}
		change.To = suggestedOver(change.From, record.Status.Containers[i])
		if change.To != change.From {
			differs = true
			sizes[container.Name] = effective(change.To)
		}
		diff.Containers = append(diff.Containers, explain.ContainerDiff{
			Name: container.Name, Sidecar: workload.IsSidecar(container), SizeDiff: change,
		})
	}
	if workload.HasEnvelope(spec) {
		if pod := (explain.SizeDiff{From: v1alpha1.SizeOf(*spec.Resources), To: workload.Envelope(spec, sizes)}); pod.From != pod.To {
			diff.Pod = &pod
		}
	}
	return diff, differs
}

// suggestedOver takes only what the agent changed, so that an edit which it has
// not seen yet is not undone by a value that it merely carried along.
func suggestedOver(written v1alpha1.Size, sizes v1alpha1.ContainerSizes) v1alpha1.Size {
	if sizes.Suggested == nil {
		return written
	}
	for _, r := range size.Resources {
		request, limit := written.Request(r), written.Limit(r)
		if want := sizes.Suggested.Limit(r); want != 0 && want != sizes.Template.Limit(r) {
			limit = want
		}
		// An absent request follows the limit, so it is written out when that moves.
		implied := request == 0 && limit != written.Limit(r)
		if want := sizes.Suggested.Request(r); want != 0 && (want != sizes.Template.Request(r) || implied) {
			request = want
		}
		if limit == 0 || request <= limit {
			written = written.With(r, request, limit)
		}
	}
	return written
}

func (d *Diff) caveats(record *v1alpha1.AttuneWorkload, template Template, nodes []gate.Amounts) {
	if measurement := record.Status.Measurement; measurement.State != v1alpha1.MeasurementFresh {
		d.warn(record, "these sizes rest on old data: %s", measurement.Message)
	}
	if reason, message := template.TemplateLock(); reason != "" {
		d.warn(record, "%s", message)
	}
	to := template.TemplateSizes()
	for _, container := range d.Workloads[len(d.Workloads)-1].Containers {
		to[container.Name] = effective(container.To)
	}
	for _, verdict := range gate.TooLargeForNodes(&template.Template.Spec, to, nodes) {
		d.warn(record, "%s", verdict.Message)
	}
}

// effective is the size that a pod gets from a written one.
func effective(written v1alpha1.Size) v1alpha1.Size {
	return workload.ContainerSize(&corev1.Container{Resources: workload.Requirements(written)})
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
