package list

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/render"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// NewExport returns the export command.
func NewExport(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export" + selection.TargetUsage,
		Short: "List the ConfigMaps that hold recommendations",
		Long: `List the ConfigMaps that the agent writes for policies with updateStrategy.export.configMap,
			and the sizes in them. One whose workload has no fresh data keeps its last sizes, and shows as stale.`,
		Example: `
			# This namespace's
			kubectl attune export

			# All of them, with limits
			kubectl attune export -A -o wide`,
	}
	scope, output := selection.AddFlags(cmd, s), cmdline.AddOutputFlag(cmd, cmdline.FormatWide)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		part, err := scope.One(cmd.Context(), args)
		if err != nil {
			return err
		}
		exports, err := exportsOf(cmd.Context(), part.Cluster, part.Selection)
		if err != nil {
			return err
		}
		return output.Print(s, exports, func(p *ui.Printer) {
			if len(exports.ConfigMaps) == 0 {
				scope.SayNone("exports", []selection.Part{part}, "A policy makes them with `updateStrategy.export.configMap: true`, once it has recommendations.")
				return
			}
			printExports(p, exports.ConfigMaps, scope, output.Wide(), part.Cluster.Now())
			for _, export := range exports.ConfigMaps {
				if export.Warning != "" {
					s.Warn(export.ConfigMap + ": " + export.Warning)
				}
			}
		})
	}
	return cmd
}

func printExports(p *ui.Printer, exports []explain.Export, scope *selection.Flags, wide bool, now time.Time) {
	table := ui.Table{Columns: scope.Place(
		ui.Column{Title: "CONFIGMAP", Name: true}, ui.Column{Title: "WORKLOAD", Name: true}, ui.Column{Title: "POLICY", Omit: !wide}, ui.Column{Title: "CONTAINER"},
		ui.Column{Title: "CPU", Right: true}, ui.Column{Title: "MEMORY", Right: true},
		ui.Column{Title: "CPU-LIMIT", Right: true, Omit: !wide}, ui.Column{Title: "MEMORY-LIMIT", Right: true, Omit: !wide},
		ui.Column{Title: "CONFIDENCE", Right: true, Optional: !wide}, ui.Column{Title: "UPDATED"},
	)}
	amount := func(r size.Resource, n int64) ui.Span {
		if n == 0 {
			return render.Absent
		}
		return ui.Plain.Of(size.Format(r, n))
	}
	for _, export := range exports {
		updated := ui.Plain.Of(text.Relative(export.LastUpdated.Time, now))
		if export.Stale {
			updated = ui.Warn.Of(updated.Text + " (stale)")
		}
		for i, c := range export.Containers {
			once := func(cell ui.Span) ui.Span { return render.Once(p.Width > 0, i == 0, cell) }
			table.Add(once(ui.Plain.Of(export.Context)), once(ui.Plain.Of(export.Namespace)), once(ui.Bold.Of(export.ConfigMap)),
				once(ui.Plain.Of(render.Name(export.Subject))), once(ui.Plain.Of(export.Policy)), ui.Plain.Of(c.Name),
				amount(size.CPU, c.Size.Request(size.CPU)), amount(size.Memory, c.Size.Request(size.Memory)),
				amount(size.CPU, c.Size.Limit(size.CPU)), amount(size.Memory, c.Size.Limit(size.Memory)),
				ui.Plain.Of(string(c.Confidence)), once(updated))
		}
	}
	p.Table(&table)
}

// exportsOf lists the ConfigMaps of the selected records.
func exportsOf(ctx context.Context, cluster *session.Cluster, selected selection.Selection) (explain.Exports, error) {
	exports := explain.Exports{ConfigMaps: []explain.Export{}}
	var list corev1.ConfigMapList
	if err := cluster.Reader.List(ctx, &list, client.InNamespace(selected.Namespace), client.HasLabels{v1alpha1.LabelExport}); err != nil {
		return exports, cluster.Explain(err)
	}
	bySubject := map[explain.Subject]*corev1.ConfigMap{}
	for i := range list.Items {
		c := &list.Items[i]
		bySubject[explain.Subject{
			Namespace: c.Namespace, Kind: v1alpha1.WorkloadKind(c.Data[proposal.KeyKind]), Name: c.Data[proposal.KeyWorkload], Policy: c.Data[proposal.KeyPolicy],
		}] = c
	}
	for i := range selected.Records {
		record := &selected.Records[i]
		c := bySubject[summary.SubjectOf(record)]
		if c == nil {
			continue
		}
		updated, _ := time.Parse(time.RFC3339, c.Data[proposal.KeyLastUpdated]) // zero if someone broke it
		export := explain.Export{
			Subject: summary.SubjectOf(record), ConfigMap: c.Name, LastUpdated: metav1.NewTime(updated), Warning: c.Data[proposal.KeyWarning],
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
