package explain

import (
	"context"

	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/whatif"
	"attune.io/attune/pkg/explain"
)

// broad reports whether the command previews an edit that is not of one policy.
func (o *options) broad(ctx context.Context, cluster *session.Cluster, target selection.Target) (bool, error) {
	if !o.edit.Wanted() || target.Name != "" {
		return false, nil
	}
	file, err := o.edit.LoadAll()
	if err != nil || o.allNamespaces || o.edit.File != "" {
		return err == nil && (o.allNamespaces || len(file.Policies) != 1), err
	}
	policies, err := selection.Policies(ctx, cluster.Reader, cluster.Namespace)
	return len(policies) > 1, cluster.Explain(err)
}

func (o *options) previewAll(ctx context.Context, output *cmdline.OutputFlag) error {
	if o.live || o.short {
		return session.Problemf("--live and --short are for one policy or workload").Fixf("Name one, or drop the flag.")
	}
	scope := selection.Flags{Session: o.session, AllNamespaces: o.allNamespaces}
	part, err := scope.One(ctx, nil)
	if err != nil {
		return err
	}
	outcome, err := o.edit.Run(ctx, part)
	if err != nil {
		return err
	}
	report := explain.Report{Reproduced: true, Workloads: []explain.Workload{}, Preview: outcome.Preview, Skipped: outcome.Preview.Skipped}
	return output.Print(o.session, report, whatif.View{Preview: outcome.Preview, Namespaces: o.allNamespaces, Wide: output.Wide()}.Render)
}
