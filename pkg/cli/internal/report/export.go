package report

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/settings"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// Exports lists the ConfigMaps of the selected records.
func Exports(ctx context.Context, cluster *session.Cluster, selection Selection) (explain.Exports, error) {
	exports := explain.Exports{ConfigMaps: []explain.Export{}}
	var list corev1.ConfigMapList
	if err := cluster.Reader.List(ctx, &list, client.InNamespace(selection.Namespace), client.HasLabels{v1alpha1.LabelExport}); err != nil {
		return exports, cluster.Explain(err)
	}
	bySubject := map[explain.Subject]*corev1.ConfigMap{}
	for i := range list.Items {
		c := &list.Items[i]
		bySubject[explain.Subject{
			Namespace: c.Namespace, Kind: v1alpha1.WorkloadKind(c.Data[proposal.KeyKind]), Name: c.Data[proposal.KeyWorkload], Policy: c.Data[proposal.KeyPolicy],
		}] = c
	}
	for i := range selection.Records {
		record := &selection.Records[i]
		c := bySubject[SubjectOf(record)]
		if c == nil {
			continue
		}
		updated, _ := time.Parse(time.RFC3339, c.Data[proposal.KeyLastUpdated]) // zero if someone broke it
		export := explain.Export{
			Subject: SubjectOf(record), ConfigMap: c.Name, LastUpdated: metav1.NewTime(updated), Warning: c.Data[proposal.KeyWarning],
			Stale: record.Status.Measurement.State != v1alpha1.MeasurementFresh,
		}
		sizes := proposal.SizesIn(c.Data)
		for _, name := range slices.Sorted(maps.Keys(sizes)) {
			export.Containers = append(export.Containers, explain.ExportedContainer{
				Name: name, Size: sizes[name], Confidence: v1alpha1.Decimal(c.Data[proposal.ConfidenceKey(name)]),
			})
		}
		exports.ConfigMaps = append(exports.ConfigMaps, export)
	}
	return exports, nil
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
