package scan

import (
	"cmp"
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/gather"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/snapshot"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/session"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/explain"
)

// scanner builds one report of `scan`: the agent's own measurement and decision,
// on records that exist only in memory. Its requests to the API server do not
// grow with the number of workloads, beyond paging.
type scanner struct {
	*preview.Engine
	scope    selection.Scope
	template *policyTemplate

	resizing workload.Cluster

	// resolved is by namespace.
	resolved map[string]*settings.Settings
	scanned  map[edit.Workload]*scanned
	report   explain.Scan
	// failure says why some workloads could not be measured. The rest of the report stands.
	failure error
}

// scanned is one workload. Its record gets the decision's status.
type scanned struct {
	*snapshot.Snapshot

	subject usage.Subject
}

func newScanner(engine *preview.Engine, scope selection.Scope, template *policyTemplate) *scanner {
	s := &scanner{
		Engine: engine, scope: scope, template: template, resolved: map[string]*settings.Settings{}, scanned: map[edit.Workload]*scanned{},
		report: explain.Scan{At: metav1.NewTime(engine.Now.UTC()), Sources: []explain.ScanSource{}, Workloads: []explain.ScannedWorkload{}},
	}
	reader := &inventory{Reader: s.Cluster.Reader, namespace: s.Namespace()}
	s.Gatherer = &gather.Gatherer{Reader: template.file.Over(reader, s.Cluster.Namespace), Indexed: true}
	return s
}

// Namespace is empty for all.
func (s *scanner) Namespace() string {
	if s.scope.AllNamespaces {
		return ""
	}
	return s.Cluster.Namespace
}

// Where names the scope at the end of a sentence.
func (s *scanner) Where() string {
	where := "in namespace " + s.Namespace()
	if s.scope.AllNamespaces {
		where = "in all namespaces"
	}
	if s.scope.Labels != nil {
		where += " with labels " + s.scope.Labels.String()
	}
	return where
}

// Scan reads the cluster and the usage, and calls progress as workloads are
// measured. The report has them by namespace and name.
func (s *scanner) Scan(ctx context.Context, progress func(done, total int)) (*explain.Scan, error) {
	all, err := s.prepareAll(ctx)
	if err != nil {
		return nil, err
	}
	subjects, largest := make([]usage.Subject, len(all)), s.Gatherer.LargestNode(ctx)
	for i, one := range all {
		one.subject.LargestNode = largest
		subjects[i] = one.subject
	}
	done, errs := 0, make([]error, len(all))
	progress(done, len(all))
	open.MeasureEach(ctx, s.report.At.Time, subjects, s.Metrics, func(i int, result open.Result) {
		errs[i] = result.Err
		all[i].Measured = &snapshot.Measured{Measurement: result.Measurement, Evidence: result.Evidence}
		all[i].Record.Status = decide.Decide(all[i].Snapshot).Status
		done++
		progress(done, len(all))
	})
	if first := slices.IndexFunc(errs, func(err error) bool { return err != nil }); first >= 0 {
		failures := slices.DeleteFunc(errs, func(err error) bool { return err == nil })
		s.failure = all[first].usageProblem(usage.AsError(failures[0]), len(failures))
		if len(failures) == len(all) {
			return nil, s.failure
		}
	}
	for _, one := range all {
		s.add(one)
	}
	s.report.Skipped = s.Skipped
	return &s.report, ctx.Err()
}

func (s *scanner) prepareAll(ctx context.Context) ([]*scanned, error) {
	workloads, err := s.workloads(ctx)
	if err != nil {
		return nil, err
	}
	if s.resizing, err = s.Resizing(); err != nil {
		s.Skip("cannot read the API server's version")
	}
	var all []*scanned
	for _, w := range workloads {
		if err := s.Gatherer.Complete(ctx, w); err != nil {
			s.Skip(err.Error())
			continue
		}
		one, err := s.prepare(ctx, w)
		if err != nil {
			return nil, err
		}
		all, s.scanned[selection.KeyOf(one.Record)] = append(all, one), one
	}
	return all, nil
}

// usageProblem words a backend's failure for someone who has no policy to edit.
func (one *scanned) usageProblem(failure *usage.Error, workloads int) error {
	fix := "To fix it, " + failure.Fix + ". In a scan, `--set FIELD=VALUE` sets a policy's field."
	if one.Settings.Value.Metrics.Backend == settings.BackendPrometheus {
		fix += " `--prometheus-url localhost:9090` uses a forwarded port; going through the API server needs get and create on services/proxy."
	}
	return session.Problemf("cannot read the usage of %s: %s", text.Plural(workloads, "workload"), failure.Problem).Fixf("%s", fix)
}

func (s *scanner) add(one *scanned) {
	status := &one.Record.Status
	w := explain.ScannedWorkload{
		Recommendation: summary.RecommendationOf(summary.SubjectOf(one.Record), status),
		Waste:          one.waste(), Risks: risksOf(one), Notes: scanNotes(status), Receipt: status.Receipt,
	}
	w.Mode, w.Activity = "", ""
	s.report.Workloads = append(s.report.Workloads, w)
	summary.Add(&s.report.Total, status)
	// Between runs, a batch workload reserves nothing.
	if w.Pods > 0 || !one.Workload.Value.Batch {
		savings.Sum(&s.report.Waste, w.Waste)
	}
	if len(w.Risks) > 0 {
		s.report.AtRisk++
	}
	if evidence := one.Measured.Evidence; evidence != nil {
		source := explain.ScanSource{
			Backend: evidence.Query.Backend, Address: evidence.Query.Address, Discovery: one.Measured.Discovery,
			WindowSeconds: int64(one.Settings.Value.Metrics.HistoryWindow / time.Second),
		}
		if !slices.Contains(s.report.Sources, source) {
			s.report.Sources = append(s.report.Sources, source)
		}
	}
}

// waste prices the targets. Under a hold the samples understate the need, so a
// lower target is no waste.
func (one *scanned) waste() v1alpha1.WorkloadSavings {
	status, to := &one.Record.Status, v1alpha1.Sizes{}
	for _, c := range status.Containers {
		for _, r := range size.Resources {
			if d := status.Receipt.Derivation(c.Name, r); d != nil && c.Target != nil && !held(c, r, d) {
				to[c.Name] = to[c.Name].With(r, c.Target.Request(r), 0)
			}
		}
	}
	current := func(pod *workload.Pod) v1alpha1.Sizes { return pod.StatusResources }
	return savings.Of(one.Workload.Value, one.Pods.Value, current, to, one.Settings.Value.Prices)
}

func held(c v1alpha1.ContainerSizes, r size.Resource, d *v1alpha1.Derivation) bool {
	return len(d.Holds) > 0 && d.Target < c.Current.Request(r)
}

// scanNotes keeps the remarks that bear on a target, and drops those on the way there.
func scanNotes(status *v1alpha1.AttuneWorkloadStatus) (notes []explain.Note) {
	for _, c := range status.Containers {
		c.Adjustments = nil
		for _, r := range size.Resources {
			note := explain.Note{Container: c.Name, Resource: r, Warning: true}
			switch d := status.Receipt.Derivation(c.Name, r); {
			case d == nil:
			case held(c, r, d):
				note.Reason, note.Message = summary.NoteShortOfTarget, "Not counted as waste: "+recommend.DescribeHold(d.Holds[0])+"."
			default:
				note.Reason, note.Message = summary.NoteTargetFitted, summary.FittedTarget(&c, r, d)
			}
			if note.Message != "" {
				notes = append(notes, note)
			}
		}
	}
	return append(notes, slices.DeleteFunc(summary.ReceiptNotes(status.Receipt), func(note explain.Note) bool {
		return note.Reason != summary.NotePeakNotCovered || note.Resource != size.Memory
	})...)
}

func (s *scanner) find(subject explain.Subject) *scanned {
	return s.scanned[edit.Workload{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name}]
}

// Selection returns the workloads' records, for NewDiff.
func (s *scanner) Selection(workloads []explain.ScannedWorkload) selection.Selection {
	selected := selection.Selection{Namespace: s.Namespace()}
	for _, w := range workloads {
		selected.Records = append(selected.Records, *s.find(w.Subject).Record)
	}
	return selected
}

// Series reads a few workloads' samples again, for charts: keeping those of a
// whole cluster would take gigabytes.
func (s *scanner) Series(ctx context.Context, workloads []explain.ScannedWorkload) ([][]explain.Series, error) {
	subjects, series := make([]usage.Subject, len(workloads)), make([][]explain.Series, len(workloads))
	for i, w := range workloads {
		subjects[i] = s.find(w.Subject).subject
	}
	var failure error
	for i, result := range open.Measure(ctx, s.report.At.Time, subjects, s.Metrics) {
		series[i], failure = preview.AllSeries(result, subjects[i].Settings), cmp.Or(failure, result.Err)
	}
	return series, failure
}
