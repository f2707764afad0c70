package list

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/internal/bundle"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/ledger"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/cmdline"
	"attune.io/attune/pkg/cli/internal/grouping"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/explain"
)

// realizedCommand is `savings --since`.
type realizedCommand struct {
	scope  *selection.Flags
	output *cmdline.OutputFlag
	by     *grouping.By
}

func (c realizedCommand) run(ctx context.Context, typed string, args []string) error {
	s := c.scope.Session
	since, sinceErr := cmdline.ParseMoment("since", typed)
	scope, scopeErr := c.scope.Scope(args)
	if err := cmp.Or(sinceErr, scopeErr); err != nil {
		return err
	}
	parts, failures, missing, err := c.selectParts(ctx, scope.Target, args)
	if err != nil {
		return err
	}
	now := parts[0].Cluster.Now().UTC()
	from := since.At(now, time.Time{})
	if from.IsZero() || !from.Before(now) {
		return session.Problemf("--since %q is not a time in the past", typed).Fixf("Write 30d, 36h or 2026-03-01. Dates and times are in UTC.")
	}
	sum := newRealizedSum(ledger.NewQuery(from, now), grouping.NewGrouper(c.by))
	var read []selection.Part
	for _, part := range parts {
		books, err := c.books(ctx, part)
		switch {
		case err == nil:
			sum.add(part.Context, books, entriesOf(part, scope, missing != nil))
			read = append(read, part)
		case len(parts) == 1:
			return err
		default:
			failures = append(failures, explain.ClusterError{Context: part.Context, Message: err.Error()})
		}
	}
	selection.PrintFailures(s.Stderr(), failures)
	if len(read) == 0 {
		return errors.New("no cluster could be read")
	} else if missing != nil && len(sum.groups) == 0 {
		return missing
	}
	report, _ := savingsOf(ctx, read, sum.grouper)
	report.Errors = failures
	sum.fill(&report)
	if warning := sum.grouper.Warning(); warning != "" {
		s.Warn(warning)
	}
	return (&realizedView{realizedCommand: c, report: &report, parts: read, days: sum.query.Days(), asked: from}).write()
}

// selectParts lets a name stand for a workload or a policy that only the ledger still knows.
// Missing is then what to say if the ledger does not either.
func (c realizedCommand) selectParts(ctx context.Context, target selection.Target, args []string) (parts []selection.Part, failures []explain.ClusterError, missing, err error) {
	parts, failures, missing = c.scope.All(ctx, args)
	if _, named := errors.AsType[*session.Problem](missing); !named || target.Name == "" {
		return parts, failures, nil, missing
	}
	if parts, failures, err = c.scope.All(ctx, nil); err != nil {
		return nil, nil, nil, missing
	}
	for i := range parts {
		if slices.ContainsFunc(parts[i].Records, func(r v1alpha1.AttuneWorkload) bool { return names(target, r.Spec.Policy, r.Spec.Kind, r.Spec.Name) }) {
			// The name is ambiguous.
			return nil, nil, nil, missing
		}
		parts[i].Records = nil
	}
	return parts, failures, missing, nil
}

func names(target selection.Target, policy string, kind v1alpha1.WorkloadKind, name string) bool {
	return target.MayBePolicy() && v1alpha1.RefTo(policy).Name == target.Name || target.Names(kind, name)
}

// entriesOf returns the filter of the entries that a command line names. The labels are the
// ledger's own, so that a selector finds deleted workloads too.
func entriesOf(part selection.Part, scope selection.Scope, deleted bool) func(*v1alpha1.LedgerEntry) bool {
	return func(e *v1alpha1.LedgerEntry) bool {
		switch {
		case scope.Labels != nil && !scope.Labels.Matches(labels.Set(e.Labels)):
			return false
		case scope.Name == "":
			return true
		case deleted:
			return names(scope.Target, e.Policy, e.Kind, e.Name)
		case part.Policy != nil:
			return e.Policy == part.Policy.Name
		default:
			return slices.ContainsFunc(part.Records, func(r v1alpha1.AttuneWorkload) bool { return r.Spec.Kind == e.Kind && r.Spec.Name == e.Name })
		}
	}
}

func (c realizedCommand) books(ctx context.Context, part selection.Part) ([]*ledger.Book, error) {
	read, err := gather.ReadLedger(ctx, part.Cluster.Reader, part.Namespace)
	if _, newer := errors.AsType[*ledger.FormatError](err); newer {
		return nil, session.Problemf("%w", err).Fixf("Upgrade the plugin.")
	} else if meta.IsNoMatchError(err) {
		return nil, session.Problemf("the cluster has no AttuneLedger CRD, so no ledger is kept").Fixf("Apply this release's CRDs and upgrade the agent. The ledger begins then.")
	} else if errors.Is(err, bundle.ErrNotHeld) {
		return nil, session.Problemf("%w", err).Fixf("Make the bundle again with this plugin, in that namespace or with -A.")
	}
	switch refused := apierrors.IsForbidden(read.Unarchived); {
	case err != nil || read.Unarchived == nil:
	case !refused:
		err = read.Unarchived
	case part.Namespace == "":
		c.scope.Session.Warn("deleted namespaces are left out; ask for the right to list attuneledgerarchives")
	}
	return read.Books, part.Cluster.Explain(err)
}
