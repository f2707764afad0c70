package selection

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/internal/text"
	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// Flags are the arguments and flags that choose workloads and clusters.
type Flags struct {
	Session       *session.Session
	AllNamespaces bool
	Selector      string
	contexts      []string
	allContexts   bool
	// ShowsAgents is set by a report that says itself when an agent is down. Others get a warning.
	ShowsAgents bool
	// ByPool and FormerPools are as in Scope.
	ByPool, FormerPools bool
}

// TargetUsage is the arguments' part of a usage line.
const TargetUsage = " [POLICY | KIND/NAME]"

// AddFlags lets a command take a policy or a workload, -A and -l.
func AddFlags(cmd *cobra.Command, s *session.Session) *Flags {
	f := &Flags{Session: s}
	cmd.Args, cmd.ValidArgsFunction = cmdline.AtMost(2), CompleteTargets(s)
	cmdline.AddAllNamespacesFlag(cmd, &f.AllNamespaces)
	cmd.Flags().StringVarP(&f.Selector, "selector", "l", "", "Only workloads whose labels match this `selector`")
	return f
}

// WithContexts adds --contexts and --all-contexts.
func (f *Flags) WithContexts(cmd *cobra.Command) *Flags {
	cmd.Flags().StringSliceVar(&f.contexts, "contexts", nil, "Report on these kubeconfig contexts, `names` between commas")
	cmd.Flags().BoolVar(&f.allContexts, "all-contexts", false, "Report on every kubeconfig context")
	cmdline.RefuseTogether(cmd, "contexts", "all-contexts", "each chooses the clusters")
	cmdline.CompleteFlag(cmd, "contexts", CompleteContexts(f.Session))
	return f
}

// Scope parses the arguments and flags.
func (f *Flags) Scope(args []string) (Scope, error) {
	target, err := ParseTarget(args)
	scope := Scope{Target: target, AllNamespaces: f.AllNamespaces, ByPool: f.ByPool, FormerPools: f.FormerPools}
	if err != nil || f.Selector == "" {
		return scope, err
	}
	if scope.Labels, err = labels.Parse(f.Selector); err != nil {
		return scope, session.Problemf("%q is not a label selector: %w", f.Selector, err).Fixf("Write it as in `-l tier=web,env!=dev`.")
	}
	return scope, nil
}

// One reads the scope from the one cluster that kubectl's flags choose.
func (f *Flags) One(ctx context.Context, args []string) (Part, error) {
	scope, err := f.Scope(args)
	if err != nil {
		return Part{}, err
	}
	part, err := f.part(ctx, scope, "")
	if err == nil {
		f.warnOfAgents(part)
	}
	return part, err
}

func (f *Flags) warnOfAgents(part Part) {
	if f.ShowsAgents {
		return
	}
	for _, notice := range part.Heartbeats.Notices {
		f.Session.Stderr().Item(ui.Warn.Of("warning:"), notice...)
	}
}

func (f *Flags) part(ctx context.Context, scope Scope, name string) (Part, error) {
	cluster, err := f.Session.OpenContext(ctx, name)
	if err != nil {
		return Part{}, err
	}
	if scope.AllNamespaces = scope.AllNamespaces || Spans(ctx, f.Session, cluster, scope.Target); scope.AllNamespaces && !f.ManyClusters() {
		f.AllNamespaces = true
	}
	selected, err := selectRecords(ctx, cluster, scope)
	part := Part{Selection: selected, Context: name, Cluster: cluster}
	if err == nil {
		part.Heartbeats = summary.ReadHeartbeats(ctx, cluster, name, part.Namespace, part.Records)
	}
	return part, err
}

// ManyClusters reports whether contexts were chosen.
func (f *Flags) ManyClusters() bool { return f.allContexts || len(f.contexts) > 0 }

// All reads the scope from every chosen cluster at once. Clusters that fail are
// returned beside the rest, unless none is left.
func (f *Flags) All(ctx context.Context, args []string) ([]Part, []explain.ClusterError, error) {
	if !f.ManyClusters() {
		part, err := f.One(ctx, args)
		return []Part{part}, nil, err
	}
	scope, err := f.Scope(args)
	if err != nil {
		return nil, nil, err
	}
	names, err := f.contextNames()
	if err != nil {
		return nil, nil, err
	}
	f.AllNamespaces = f.AllNamespaces || scope.ClusterWide() && *f.Session.Flags.Namespace == ""
	read, errs := make([]Part, len(names)), make([]error, len(names))
	var reading sync.WaitGroup
	for i, name := range names {
		reading.Go(func() { read[i], errs[i] = f.part(ctx, scope, name) })
	}
	reading.Wait()
	var parts []Part
	var failures []explain.ClusterError
	for i, err := range errs {
		if err != nil {
			failures = append(failures, explain.ClusterError{Context: names[i], Message: err.Error()})
		} else {
			parts = append(parts, read[i])
			f.warnOfAgents(read[i])
		}
	}
	if len(parts) == 0 {
		PrintFailures(f.Session.Stderr(), failures)
		return nil, nil, errors.New("no cluster could be read")
	}
	return parts, failures, nil
}

func (f *Flags) contextNames() (names []string, err error) {
	if flags := f.Session.Flags; *flags.Context != "" || *flags.APIServer != "" || *flags.BearerToken != "" {
		return nil, session.Problemf("--context, --server and --token are for one cluster").Fixf("Drop them, or --contexts and --all-contexts.")
	}
	if f.allContexts {
		names, err = f.Session.Contexts()
	}
	for _, name := range f.contexts {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if err == nil && len(names) == 0 {
		err = session.Problemf("there are no contexts to read").Fixf("Check KUBECONFIG, and %s.", verdict.Kubectl("config", "get-contexts"))
	}
	return names, err
}

// PrintFailures warns of each cluster that could not be read.
func PrintFailures(p *ui.Printer, failures []explain.ClusterError) {
	for _, failure := range failures {
		p.Line(ui.Warn.Of("warning: "), ui.Plain.F("%s is left out: %s", failure.Context, failure.Message))
	}
}

// Place gives the leading columns of a table that spans clusters or namespaces.
func (f *Flags) Place(columns ...ui.Column) []ui.Column {
	return append([]ui.Column{
		{Title: "CONTEXT", Name: true, Omit: !f.ManyClusters()}, {Title: "NAMESPACE", Name: true, Omit: !f.AllNamespaces},
	}, columns...)
}

// Where names the scope at the end of a sentence.
func (f *Flags) Where(parts []Part) string {
	place := "in any namespace"
	if parts[0].Namespace != "" {
		place = "in namespace " + parts[0].Namespace
	}
	if policy := parts[0].Policy; policy != nil {
		place = "for policy " + policy.Name + " " + place
	}
	if one := parts[0].Workload(); one.Kind != nil && parts[0].Narrowed && f.Selector == "" {
		place = "for " + summary.ShortName(one.Kind.Name, one.Name) + " " + place
	}
	if f.Selector != "" {
		place += " with labels " + f.Selector
	}
	if f.ManyClusters() {
		place += " of " + text.Plural(len(parts), "cluster")
	}
	return place
}

// SayNone says on standard error why a report is empty. The hint may hold commands.
func (f *Flags) SayNone(what string, parts []Part, hint string, args ...any) {
	f.Session.Stderr().Wrapf("No %s %s. %s", what, f.Where(parts), parts[0].Cluster.Connection.Sprintf(hint, args...))
}

// SayNoRecords is SayNone for a scope without a sized workload.
func (f *Flags) SayNoRecords(parts []Part) {
	f.SayNone("workload is sized", parts, "%s shows each policy's state, and %s writes one.", ui.Attune("status"), ui.Attune("init"))
}
