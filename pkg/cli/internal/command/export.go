package command

import (
	"time"

	"github.com/spf13/cobra"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/report"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

func newExport(s *session.Session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export" + targetUsage,
		Short: "List the ConfigMaps that hold recommendations",
		Long: `List the ConfigMaps that the agent writes for policies with updateStrategy.export.configMap,
			and the sizes in them. One whose workload has no fresh data keeps its last sizes, and shows as stale.`,
		Example: `
			# This namespace's
			kubectl attune export

			# All of them, with limits
			kubectl attune export -A -o wide`,
	}
	scope, output := addScope(cmd, s), addOutputFlag(cmd, formatWide)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		part, err := scope.one(cmd.Context(), args)
		if err != nil {
			return err
		}
		exports, err := report.Exports(cmd.Context(), part.Cluster, part.Selection)
		if err != nil {
			return err
		}
		return output.print(s, exports, func(p *ui.Printer) {
			if len(exports.ConfigMaps) == 0 {
				scope.sayNone("exports", []report.Part{part}, "A policy makes them with `updateStrategy.export.configMap: true`, once it has recommendations.")
				return
			}
			printExports(p, exports.ConfigMaps, scope, output.wide(), part.Cluster.Now())
			for _, export := range exports.ConfigMaps {
				if export.Warning != "" {
					s.Warn(export.ConfigMap + ": " + export.Warning)
				}
			}
		})
	}
	return cmd
}

func printExports(p *ui.Printer, exports []explain.Export, scope *scopeFlags, wide bool, now time.Time) {
	table := ui.Table{Columns: scope.place(
		ui.Column{Title: "CONFIGMAP", Name: true}, ui.Column{Title: "WORKLOAD", Name: true}, ui.Column{Title: "POLICY", Omit: !wide}, ui.Column{Title: "CONTAINER"},
		ui.Column{Title: "CPU", Right: true}, ui.Column{Title: "MEMORY", Right: true},
		ui.Column{Title: "CPU-LIMIT", Right: true, Omit: !wide}, ui.Column{Title: "MEMORY-LIMIT", Right: true, Omit: !wide},
		ui.Column{Title: "CONFIDENCE", Right: true, Optional: !wide}, ui.Column{Title: "UPDATED"},
	)}
	amount := func(r size.Resource, n int64) ui.Span {
		if n == 0 {
			return absent
		}
		return ui.Plain.Of(size.Format(r, n))
	}
	for _, export := range exports {
		updated := ui.Plain.Of(text.Relative(export.LastUpdated.Time, now))
		if export.Stale {
			updated = ui.Warn.Of(updated.Text + " (stale)")
		}
		for i, c := range export.Containers {
			once := func(cell ui.Span) ui.Span { return repeated(p, i == 0, cell) }
			table.Add(once(ui.Plain.Of(export.Context)), once(ui.Plain.Of(export.Namespace)), once(ui.Bold.Of(export.ConfigMap)),
				once(ui.Plain.Of(shortName(export.Subject))), once(ui.Plain.Of(export.Policy)), ui.Plain.Of(c.Name),
				amount(size.CPU, c.Size.Request(size.CPU)), amount(size.Memory, c.Size.Request(size.Memory)),
				amount(size.CPU, c.Size.Limit(size.CPU)), amount(size.Memory, c.Size.Limit(size.Memory)),
				ui.Plain.Of(string(c.Confidence)), once(updated))
		}
	}
	p.Table(&table)
}
