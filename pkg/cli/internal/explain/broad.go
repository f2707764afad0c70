package explain

import (
	"context"
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/whatif"
	"attune.io/attune/pkg/explain"
)

// broad reports whether the command previews an edit that is not of one policy in one namespace.
func (o *options) broad(ctx context.Context, cluster *session.Cluster, target selection.Target) (bool, error) {
	if !o.edit.Wanted() || target.Name != "" {
		return o.edit.Wanted() && target.ClusterWide(), nil
	}
	file, err := o.edit.LoadAll()
	if err == nil && *o.session.Flags.Namespace == "" && slices.ContainsFunc(file.Policies, (*v1alpha1.AttunePolicy).ClusterWide) {
		o.allNamespaces = true
	}
	if err != nil || o.allNamespaces || o.edit.File != "" {
		return err == nil && (o.allNamespaces || len(file.Policies) != 1 || file.Policies[0].ClusterWide()), err
	}
	policies, err := selection.Policies(ctx, cluster.Reader, cluster.Namespace)
	return len(policies) > 1 || len(policies) == 0 && len(selection.Covering(ctx, cluster)) > 0, cluster.Explain(err)
}

func (o *options) previewAll(ctx context.Context, args []string, output *cmdline.OutputFlag) error {
	if o.live || o.short {
		return session.Problemf("--live and --short are for one policy or workload").Fixf("Name one, or drop the flag.")
	}
	scope := selection.Flags{Session: o.session, AllNamespaces: o.allNamespaces}
	part, err := scope.One(ctx, args)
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
