package command

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/cli/internal/report"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/ui"
	"attune.io/attune/pkg/explain"
)

// scopeFlags are the arguments and flags that choose workloads and clusters.
type scopeFlags struct {
	session       *session.Session
	allNamespaces bool
	selector      string
	contexts      []string
	allContexts   bool
}

const targetUsage = " [POLICY | KIND/NAME]"

// addScope lets a command take a policy or a workload, -A and -l.
func addScope(cmd *cobra.Command, s *session.Session) *scopeFlags {
	f := &scopeFlags{session: s}
	cmd.Args, cmd.ValidArgsFunction = atMost(2), completeTargets(s)
	addAllNamespacesFlag(cmd, &f.allNamespaces)
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "Only workloads whose labels match this `selector`")
	return f
}

// withContexts adds --contexts and --all-contexts.
func (f *scopeFlags) withContexts(cmd *cobra.Command) *scopeFlags {
	cmd.Flags().StringSliceVar(&f.contexts, "contexts", nil, "Report on these kubeconfig contexts, `names` between commas")
	cmd.Flags().BoolVar(&f.allContexts, "all-contexts", false, "Report on every kubeconfig context")
	refuseTogether(cmd, "contexts", "all-contexts", "each chooses the clusters")
	completeFlag(cmd, "contexts", completeContexts(f.session))
	return f
}

func (f *scopeFlags) scope(args []string) (report.Scope, error) {
	target, err := report.ParseTarget(args)
	scope := report.Scope{Target: target, AllNamespaces: f.allNamespaces}
	if err != nil || f.selector == "" {
		return scope, err
	}
	if scope.Labels, err = labels.Parse(f.selector); err != nil {
		return scope, session.Problemf("%q is not a label selector: %w", f.selector, err).Fixf("Write it as in `-l tier=web,env!=dev`.")
	}
	return scope, nil
}

// one reads the scope from the one cluster that kubectl's flags choose.
func (f *scopeFlags) one(ctx context.Context, args []string) (report.Part, error) {
	scope, err := f.scope(args)
	if err != nil {
		return report.Part{}, err
	}
	return f.part(ctx, scope, "")
}

func (f *scopeFlags) part(ctx context.Context, scope report.Scope, name string) (report.Part, error) {
	cluster, err := f.session.OpenContext(ctx, name)
	if err != nil {
		return report.Part{}, err
	}
	selection, err := report.Select(ctx, cluster, scope)
	return report.Part{Selection: selection, Context: name, Cluster: cluster}, err
}

func (f *scopeFlags) manyClusters() bool { return f.allContexts || len(f.contexts) > 0 }

// all reads the scope from every chosen cluster at once. Clusters that fail are
// returned beside the rest, unless none is left.
func (f *scopeFlags) all(ctx context.Context, args []string) ([]report.Part, []explain.ClusterError, error) {
	if !f.manyClusters() {
		part, err := f.one(ctx, args)
		return []report.Part{part}, nil, err
	}
	scope, err := f.scope(args)
	if err != nil {
		return nil, nil, err
	}
	names, err := f.contextNames()
	if err != nil {
		return nil, nil, err
	}
	read, errs := make([]report.Part, len(names)), make([]error, len(names))
	var reading sync.WaitGroup
	for i, name := range names {
		reading.Go(func() { read[i], errs[i] = f.part(ctx, scope, name) })
	}
	reading.Wait()
	var parts []report.Part
	var failures []explain.ClusterError
	for i, err := range errs {
		if err != nil {
			failures = append(failures, explain.ClusterError{Context: names[i], Message: err.Error()})
		} else {
			parts = append(parts, read[i])
		}
	}
	if len(parts) == 0 {
		printFailures(f.session.Stderr(), failures)
		return nil, nil, errors.New("no cluster could be read")
	}
	return parts, failures, nil
}

func (f *scopeFlags) contextNames() (names []string, err error) {
	if flags := f.session.Flags; *flags.Context != "" || *flags.APIServer != "" || *flags.BearerToken != "" {
		return nil, session.Problemf("--context, --server and --token are for one cluster").Fixf("Drop them, or --contexts and --all-contexts.")
	}
	if f.allContexts {
		names, err = f.session.Contexts()
	}
	for _, name := range f.contexts {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if err == nil && len(names) == 0 {
		err = session.Problemf("there are no contexts to read").Fixf("Check KUBECONFIG, and `kubectl config get-contexts`.")
	}
	return names, err
}

func printFailures(p *ui.Printer, failures []explain.ClusterError) {
	for _, failure := range failures {
		p.Line(ui.Warn.Of("warning: "), ui.Plain.F("%s is left out: %s", failure.Context, failure.Message))
	}
}

// place gives the leading columns of a table that spans clusters or namespaces.
func (f *scopeFlags) place(columns ...ui.Column) []ui.Column {
	return append([]ui.Column{
		{Title: "CONTEXT", Name: true, Omit: !f.manyClusters()}, {Title: "NAMESPACE", Name: true, Omit: !f.allNamespaces},
	}, columns...)
}

// where names the scope at the end of a sentence.
func (f *scopeFlags) where(parts []report.Part) string {
	place := "in any namespace"
	if parts[0].Namespace != "" {
		place = "in namespace " + parts[0].Namespace
	}
	if policy := parts[0].Policy; policy != nil {
		place = "for policy " + policy.Name + " " + place
	}
	if one := parts[0].Workload(); one.Kind != nil && parts[0].Narrowed && f.selector == "" {
		place = "for " + report.ShortName(one.Kind.Name, one.Name) + " " + place
	}
	if f.selector != "" {
		place += " with labels " + f.selector
	}
	if f.manyClusters() {
		place += " of " + text.Plural(len(parts), "cluster")
	}
	return place
}

// sayNone tells why a report is empty, where no script reads it.
func (f *scopeFlags) sayNone(what string, parts []report.Part, hint string) {
	f.session.Stderr().Wrap(prose("No " + what + " " + f.where(parts) + ". " + hint)...)
}

const hintNoRecords = "`kubectl attune status` shows each policy's state, and `kubectl attune init` writes one."

func shortName(subject explain.Subject) string { return report.ShortName(subject.Kind, subject.Name) }

// commandOn spells a plugin command on one workload, ready to paste.
func commandOn(verb string, subject explain.Subject) string {
	line := "kubectl attune " + verb + " -n " + subject.Namespace + " " + shortName(subject)
	if subject.Context != "" {
		line += " --context " + text.ShellQuote(subject.Context)
	}
	return line
}

// repeated returns a cell that a terminal shows on a group's first row only. A
// pipe gets it on every row, for grep and awk.
func repeated(p *ui.Printer, first bool, cell ui.Span) ui.Span {
	return once(p.Width > 0, first, cell)
}
