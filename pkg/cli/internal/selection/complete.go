package selection

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/cli/internal/session"
)

// completionTimeout keeps a dead cluster from freezing the shell.
const completionTimeout = 3 * time.Second

// CompleteFromCluster offers what list finds. A failure offers nothing: there is
// nowhere to show it.
func CompleteFromCluster(s *session.Session, list func(context.Context, *session.Cluster, []string, string) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
		defer cancel()
		cluster, err := s.Open(ctx)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return startingWith(typed, list(ctx, cluster, args, typed)), cobra.ShellCompDirectiveNoFileComp
	}
}

func startingWith(typed string, names []string) []cobra.Completion {
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, typed) || text.Clean(name) != name })
	slices.Sort(names)
	return slices.Compact(names)
}

// CompleteTargets offers policies, and the workloads that they size.
func CompleteTargets(s *session.Session) cobra.CompletionFunc {
	return CompleteFromCluster(s, func(ctx context.Context, cluster *session.Cluster, args []string, typed string) []string {
		var names []string
		if len(args) == 0 {
			names = slices.Concat(PolicyNames(ctx, cluster, args, typed), clusterPolicyNames(ctx, cluster.Reader))
		}
		selected, _ := selectRecords(ctx, cluster, Scope{})
		for _, record := range selected.Records {
			names = append(names, workloadArguments(workload.Describe(record.Spec.Kind), record.Spec.Name, args, typed)...)
		}
		return names
	})
}

// workloadArguments writes a workload with its kind as that has been typed so far.
func workloadArguments(kind *workload.Kind, name string, args []string, typed string) []string {
	prefix, _, hasKind := strings.Cut(typed, "/")
	stands := func(word string) bool {
		return cmp.Or(workload.ParseKind(word), workload.Describe(v1alpha1.WorkloadKind(word))).Is(kind.Name)
	}
	switch {
	case len(args) == 1 && stands(args[0]):
		return []string{name}
	case len(args) > 0:
	case hasKind && stands(prefix):
		return []string{prefix + "/" + name}
	case strings.HasPrefix(kind.Short, typed):
		return []string{kind.Short + "/" + name}
	default:
		return []string{kind.Singular() + "/" + name}
	}
	return nil
}

// PolicyNames offers the namespace's policies.
func PolicyNames(ctx context.Context, cluster *session.Cluster, _ []string, _ string) []string {
	policies, _ := Policies(ctx, cluster.Reader, cluster.Namespace)
	names := make([]string, len(policies))
	for i := range policies {
		names[i] = policies[i].Name
	}
	return names
}

// NamespaceNames offers the namespaces.
func NamespaceNames(ctx context.Context, cluster *session.Cluster, _ []string, _ string) []string {
	var list corev1.NamespaceList
	if cluster.Reader.List(ctx, &list) != nil {
		return []string{cluster.Namespace}
	}
	names := make([]string, len(list.Items))
	for i := range list.Items {
		names[i] = list.Items[i].Name
	}
	return names
}

// CompleteContexts completes the last name of a list between commas.
func CompleteContexts(s *session.Session) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		names, _ := s.Contexts()
		for i := range names {
			names[i] = typed[:strings.LastIndex(typed, ",")+1] + names[i]
		}
		return startingWith(typed, names), cobra.ShellCompDirectiveNoFileComp
	}
}

// SizableNames offers the workloads that a policy could name.
func SizableNames(ctx context.Context, cluster *session.Cluster, args []string, typed string) (names []string) {
	found, _ := Sizable(ctx, cluster)
	for _, w := range found {
		names = append(names, workloadArguments(workload.Describe(w.Kind), w.Name, args, typed)...)
	}
	return names
}
