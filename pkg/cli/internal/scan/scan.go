package scan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/advice"
	"attune.io/attune/internal/decide"
	"attune.io/attune/internal/edit"
	"attune.io/attune/internal/proposal"
	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/savings"
	"attune.io/attune/internal/size"
	"attune.io/attune/internal/source/open"
	"attune.io/attune/internal/text"
	"attune.io/attune/internal/usage"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/cli/internal/preview"
	"attune.io/attune/pkg/cli/internal/selection"
	"attune.io/attune/pkg/cli/internal/spend"
	"attune.io/attune/pkg/cli/internal/summary"
	"attune.io/attune/pkg/cli/internal/survey"
	"attune.io/attune/pkg/explain"
)

// scanner builds one report of `scan`: the agent's own measurement and decision,
// on records that exist only in memory.
type scanner struct {
	*survey.Survey

	scanned map[part]*scanned
	report  explain.Scan
	spend   spend.Spend
	// failure says why some workloads could not be measured. The rest of the report stands.
	failure error
}

// part is a workload, or one of its node pools.
type part struct {
	edit.Workload

	pool string
}

// scanned is one workload or pool. Its record gets the decision's status.
type scanned struct{ *survey.Item }

func newScanner(s *survey.Survey) *scanner {
	return &scanner{
		Survey: s, scanned: map[part]*scanned{},
		report: explain.Scan{At: metav1.NewTime(s.Now.UTC()), Sources: []explain.ScanSource{}, Workloads: []explain.ScannedWorkload{}, Held: []explain.HeldTotal{}},
	}
}

// Scan reads the cluster and the usage, and calls progress as workloads are
// measured. The report has them by namespace and name.
func (s *scanner) Scan(ctx context.Context, progress func(done, total int)) (*explain.Scan, error) {
	all, err := s.PrepareAll(ctx)
	if err != nil {
		return nil, err
	}
	failed, err := s.Size(ctx, all, progress)
	if s.failure = err; err != nil && failed == len(all) {
		return nil, err
	}
	for _, item := range all {
		one := &scanned{item}
		s.scanned[part{selection.KeyOf(one.Record), one.Record.Spec.Partition.Pool}] = one
		if !one.Divided() {
			s.add(one)
		} else {
			// The size for its template follows from its pools'.
			one.Record.Status = decide.Decide(one.Snapshot).Status
		}
	}
	if s.Whole() {
		var census preview.Census
		census.Count(ctx, s.Engine, "", s.Namespace(), s.Subjects(s.report.Workloads))
		s.report.Coverage, _ = census.Result()
	}
	s.report.AtRisk, s.report.Skipped = workloadsAtRisk(s.report.Workloads), s.Skipped
	return &s.report, ctx.Err()
}

func (s *scanner) add(one *scanned) {
	status := &one.Record.Status
	w := explain.ScannedWorkload{
		Recommendation: summary.Advised(proposal.Subject{Snapshot: one.Snapshot}.Advise(advice.Options{}), s.Cluster.Connection),
		Waste:          one.Waste(), Risks: risksOf(one), Notes: slices.Concat(scanNotes(status), one.podLevelNotes(), one.deviceNotes()), Receipt: status.Receipt,
	}
	w.Mode, w.Activity = "", ""
	s.report.Workloads = append(s.report.Workloads, w)
	summary.Count(&s.report.Total, &s.report.Held, &w.Recommendation)
	savings.Sum(&s.report.Waste, savings.Trusted(w.Waste, w.Measurement))
	s.spend.Add(one.Snapshot, w.Waste)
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

// podLevelNotes says where waste is in the pod's own request, which no edit of Attune's lowers.
func (one *scanned) podLevelNotes() (notes []explain.Note) {
	own, waste := workload.PodLevelResources(&one.Workload.Value.Template.Spec, nil), one.Waste()
	spare := v1alpha1.Size{CPURequest: waste.CPUReduction, MemoryRequest: waste.MemoryReduction}
	for _, r := range size.Resources {
		if own.Request(r) > 0 && spare.Request(r) > 0 {
			notes = append(notes, explain.Note{Container: edit.PodLevel, Resource: r, Reason: summary.NotePodLevelWaste, Warning: true, Message: fmt.Sprintf(
				"The waste is in the pod's own request of %s. Lower spec.resources by hand, to the sum of the targets.", text.Size(r, own.Request(r)))})
		}
	}
	return notes
}

// scanNotes keeps the remarks that bear on a target, and drops those on the way there.
func scanNotes(status *v1alpha1.AttuneWorkloadStatus) (notes []explain.Note) {
	for _, c := range status.Containers {
		c.Adjustments = nil
		for _, r := range size.Resources {
			note := explain.Note{Container: c.Name, Resource: r, Warning: true}
			switch d := status.Receipt.Derivation(c.Name, r); {
			case d == nil:
			case survey.Understated(c, r, d):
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
	return s.scanned[part{edit.Workload{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name}, subject.Pool}]
}

// Subjects returns the workloads' records with their facts, for an edit.
func (s *scanner) Subjects(workloads []explain.ScannedWorkload) []proposal.Subject {
	workloads = oneRowEach(workloads)
	subjects := make([]proposal.Subject, len(workloads))
	for i, w := range workloads {
		subjects[i].Snapshot = s.find(w.Subject).Snapshot
	}
	return subjects
}

// oneRowEach joins the rows of a workload's pools, with their waste and their risks.
func oneRowEach(rows []explain.ScannedWorkload) (joined []explain.ScannedWorkload) {
	places := map[explain.Subject]int{}
	for _, w := range rows {
		w.Pool = ""
		if i, seen := places[w.Subject]; seen {
			savings.Sum(&joined[i].Waste, w.Waste)
			joined[i].Risks = slices.Concat(joined[i].Risks, w.Risks)
		} else {
			places[w.Subject], joined = len(joined), append(joined, w)
		}
	}
	return joined
}

// workloadsAtRisk counts a workload once, in however many pools it has a risk.
func workloadsAtRisk(rows []explain.ScannedWorkload) int { return len(withRisks(oneRowEach(rows))) }

func withRisks(rows []explain.ScannedWorkload) []explain.ScannedWorkload {
	return slices.DeleteFunc(slices.Clone(rows), func(w explain.ScannedWorkload) bool { return len(w.Risks) == 0 })
}

// Series reads a few workloads' samples again, for charts: keeping those of a
// whole cluster would take gigabytes.
func (s *scanner) Series(ctx context.Context, workloads []explain.ScannedWorkload) ([][]explain.Series, error) {
	subjects, series := make([]usage.Subject, len(workloads)), make([][]explain.Series, len(workloads))
	for i, w := range workloads {
		subjects[i] = s.find(w.Subject).Subject
	}
	var failure error
	for i, result := range open.Measure(ctx, s.report.At.Time, subjects, s.Metrics) {
		series[i], failure = preview.AllSeries(result, subjects[i].Settings), cmp.Or(failure, result.Err)
	}
	return series, failure
}
