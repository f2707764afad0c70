package policy

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/recommend"
	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// noon is on a Monday.
var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// recommending is the record of two replicas at 2 cores that need 480m.
func recommending(name string) *record {
	usage := func(level int64) *v1alpha1.Usage {
		all := v1alpha1.Percentiles{P50: level, P90: level, P95: level, P99: level}
		return &v1alpha1.Usage{
			Points: 2017, Oldest: metav1.NewTime(noon.AddDate(0, 0, -7)), Newest: metav1.NewTime(noon),
			Window: all, BusiestHour: all, Peak: level,
		}
	}
	has := v1alpha1.Size{CPURequest: 2000, MemoryRequest: v1alpha1.Bytes(size.Gi)}
	receipt := recommend.Draft(recommend.Input{
		Settings:   settings.BuiltIn(),
		Containers: []recommend.Container{{Name: "app", Baseline: has}},
		Evidence: &v1alpha1.Evidence{
			Query:      v1alpha1.Query{Start: metav1.NewTime(noon.AddDate(0, 0, -7)), End: metav1.NewTime(noon)},
			Containers: []v1alpha1.ContainerEvidence{{Name: "app", CPU: usage(400), Memory: usage(500 * size.Mi)}},
		},
	})
	return &record{
		Spec: v1alpha1.AttuneWorkloadSpec{Kind: v1alpha1.KindDeployment, Name: name},
		Status: v1alpha1.AttuneWorkloadStatus{
			Measurement: v1alpha1.Measurement{State: v1alpha1.MeasurementFresh},
			Progress:    v1alpha1.Progress{Collected: 2017, Required: 48},
			Receipt:     &receipt,
			Pods:        v1alpha1.PodCounts{Total: 2},
			Containers: []v1alpha1.ContainerSizes{{
				Name: "app", Current: has, Next: new(has.With(size.CPU, 1000, 0)),
				Target: &v1alpha1.Size{CPURequest: 480, MemoryRequest: v1alpha1.Bytes(650 * size.Mi)},
			}},
			Savings: v1alpha1.WorkloadSavings{CPUTotal: 4000, CPUReduction: 3040, MonthlySavingsMicros: 68_795_200},
		},
	}
}

// changed gives a record some hourly changes, the last at noon.
func changed(r *record, changes int) *record {
	for i := range changes {
		r.Status.History = append(r.Status.History, v1alpha1.HistoryEntry{
			ID: int64(i), At: metav1.NewTime(noon.Add(time.Duration(i+1-changes) * time.Hour)),
			Cause: v1alpha1.CauseRecommendation, Method: v1alpha1.MethodInPlace, Result: v1alpha1.ResultSuccess,
			From: v1alpha1.Sizes{"app": {CPURequest: 4000, MemoryRequest: 1 << 30}},
			To:   v1alpha1.Sizes{"app": {CPURequest: 2000, MemoryRequest: 1 << 30}},
		})
	}
	return r
}

func factsOf(t testing.TB, strategy string, records ...*record) facts {
	t.Helper()
	policy := &v1alpha1.AttunePolicy{ObjectMeta: metav1.ObjectMeta{Name: "front", Generation: 3}}
	if err := yaml.UnmarshalStrict([]byte("{"+targetTier+", updateStrategy: {"+strategy+"}}"), &policy.Spec); err != nil {
		t.Fatal(err)
	}
	s, err := settings.Resolve(settings.Inputs{Policy: policy})
	if err != nil {
		t.Fatal(err)
	}
	f := facts{now: noon, policy: policy, settings: s, records: records}
	for _, r := range records {
		f.selection.won = append(f.selection.won, slot{name: r.Spec.Name})
	}
	return f
}

func TestConditionsComeFromRecords(t *testing.T) {
	type status = v1alpha1.AttuneWorkloadStatus
	measured := func(state v1alpha1.MeasurementState) func(*status) {
		return func(s *status) { s.Measurement = v1alpha1.Measurement{State: state, Message: "the cause"} }
	}
	judged := func(effect v1alpha1.Effect, reasons ...v1alpha1.Reason) func(*status) {
		return func(s *status) {
			for _, reason := range reasons {
				s.Verdicts = append(s.Verdicts,
					v1alpha1.VerdictSummary{Verdict: v1alpha1.Verdict{Effect: effect, Reason: reason, Message: "the cause", Fix: "the fix"}})
			}
		}
	}
	reverted, passed := v1alpha1.Outcome{Result: v1alpha1.ResultReverted, Harm: v1alpha1.HarmOOMKill}, v1alpha1.Outcome{Result: v1alpha1.ResultSuccess}
	const auto, night = "type: Auto", `type: Auto, schedule: {windows: [{start: "22:00", end: "06:00"}], timezone: Europe/Berlin}`
	for _, c := range []struct {
		name, strategy string
		edit           func(*status)
		kind, want     string
	}{
		{"healthy", "", nil, "Ready", "True Monitoring Watching 1 workload, 1 with recommendations"},
		{"backend down", "", measured(v1alpha1.MeasurementUnavailable), "Ready", "False MetricsUnavailable web: the cause"},
		{"two clusters", "", measured(v1alpha1.MeasurementAmbiguous), "Ready", "False AmbiguousMetrics web: the cause"},
		{"stale", "", measured(v1alpha1.MeasurementStale), "Ready", "False InsufficientData web: the cause"},
		{"young", "", func(s *status) { s.Progress.Collected, s.Containers[0].Next = 12, nil }, "Ready", "False InsufficientData Collecting data: 12/48"},
		{"observed", "type: Observe", func(s *status) { s.Containers[0].Next = nil }, "Ready", "True Monitoring"},
		{"capped", "", func(s *status) { s.Receipt.Evidence.Capped = true }, "Ready", "True PrometheusSeriesCapped"},
		{"recommending", "", nil, "Resizing", "absent"},
		{"idle", auto, func(s *status) { s.State.LastChangeAt = new(metav1.NewTime(noon.Add(-time.Hour))) }, "Resizing", "False Idle"},
		{"backed off", auto, func(s *status) {
			s.State = v1alpha1.State{LastChangeAt: new(metav1.NewTime(noon.Add(-time.Hour))), ConsecutiveReverts: 1}
		}, "Resizing", "False CooldownActive"},
		{"applying", auto, func(s *status) { s.Pods.Applying = 1 }, "Resizing", "True InProgress"},
		{"two reverts", auto, func(s *status) { s.State.Outcomes = []v1alpha1.Outcome{reverted, passed, reverted} }, "Degraded", "absent"},
		{"three reverts", auto, func(s *status) { s.State.Outcomes = []v1alpha1.Outcome{reverted, passed, reverted, reverted} },
			"Degraded", "True HighRevertRate 3 of the last 4 changes to web"},
		{"outside the window", night, nil, "ScheduleBlocked", "True OutsideWindow No change starts before Monday 2026-03-02 22:00 CET"},
		{"inside the window", "type: Auto, schedule: {daysOfWeek: [monday]}", nil, "ScheduleBlocked", "False InsideWindow"},
		{"frozen before all else", auto, judged(v1alpha1.EffectBlock, v1alpha1.ReasonQuotaExceeded, v1alpha1.ReasonNamespaceFrozen),
			"ResizeBlocked", "True NamespaceFrozen web: the cause; the fix"},
		{"quota", auto, judged(v1alpha1.EffectBlock, v1alpha1.ReasonQuotaExceeded), "ResizeBlocked", "True ResourceQuotaExceeded"},
		{"a warning", auto, judged(v1alpha1.EffectWarn, v1alpha1.ReasonHPAConflict), "ResizeBlocked", "absent"},
		{"no data", auto, judged(v1alpha1.EffectBlock, v1alpha1.ReasonMetricsUnavailable), "ResizeBlocked", "absent"},
		{"deferred", auto, func(s *status) { s.Pods.Deferred = 2 }, "ResizeBlocked", "True ResizeDeferred Deferred for 2 pods of web"},
		{"infeasible", auto, func(s *status) { s.Pods.Deferred, s.Pods.Infeasible = 1, 1 }, "ResizeBlocked", "True InfeasibleBlocked"},
		{"untracked", auto, nil, "SafetyObservation", "absent"},
		{"observing", auto, func(s *status) { s.Pods.Observing = 1 }, "SafetyObservation", "True Observing"},
		{"evaluating", auto, func(s *status) { s.Pods.Observing, s.Pods.Evaluating = 1, 1 }, "SafetyObservation", "True Evaluating"},
		{"unreadable tracking", auto, func(s *status) { s.Pods.Incomplete = 1 }, "SafetyObservation", "True Incomplete"},
		{"restoring", auto, func(s *status) { s.State.TemplateWrite = &v1alpha1.TemplateWrite{Restore: true} }, "SafetyObservation", "True RestorePending"},
		{"reference unread", "type: Observe", judged(v1alpha1.EffectBlock, v1alpha1.ReasonWorkloadRefUnread), "TemplatePersistence", "False WorkloadRefUnread"},
		{"reference left alone", "templatePersistence: {enabled: true}", judged(v1alpha1.EffectWarn, v1alpha1.ReasonTemplateWorkloadRef),
			"TemplatePersistence", "False TemplateWorkloadRef"},
		{"not resizing", "", nil, "Synced", "absent"},
		{"in sync", auto, func(s *status) { s.Sync = &v1alpha1.Sync{Synced: true} }, "Synced", "True Synced"},
		{"refused", auto, func(s *status) { s.Sync = &v1alpha1.Sync{Reason: v1alpha1.ReasonResizeFailed} }, "Synced", "False ResizeFailed"},
	} {
		t.Run(c.kind+"/"+c.name, func(t *testing.T) {
			r := recommending("web")
			if c.edit != nil {
				c.edit(&r.Status)
			}
			summary, _ := summarize(factsOf(t, c.strategy, r))
			got := "absent"
			if found := meta.FindStatusCondition(summary.Conditions, c.kind); found != nil {
				got = fmt.Sprint(found.Status, " ", found.Reason, " ", found.Message)
				if found.ObservedGeneration != 3 {
					t.Errorf("observedGeneration is %d", found.ObservedGeneration)
				}
			}
			if !strings.HasPrefix(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestSummaryOfFreshAndStaleRecords(t *testing.T) {
	fresh, stale := changed(recommending("api"), 1), recommending("web")
	fresh.Status.State = v1alpha1.State{
		ConsecutiveReverts: 3, LastChangeAt: new(metav1.NewTime(noon)),
		Open: &v1alpha1.Change{Canary: &v1alpha1.CanaryState{Pods: []string{"api-0"}}},
	}
	stale.Status.Measurement = v1alpha1.Measurement{State: v1alpha1.MeasurementUnavailable, Message: "timed out"}
	got, wake := summarize(factsOf(t, "type: Canary, includeExplanationsInStatus: false", fresh, stale))

	const container = `{name: app, confidence: "1", dataPoints: 2017, lastUpdated: "2026-03-02T12:00:00Z",
     current: {cpuRequest: "2", memoryRequest: 1Gi}, recommended: {cpuRequest: "1", memoryRequest: 1Gi},
     target: {cpuRequest: 480m, memoryRequest: 650Mi}}`
	want := v1alpha1.AttunePolicyStatus{Conditions: got.Conditions}
	if err := yaml.UnmarshalStrict([]byte(`
observedGeneration: 3
type: Canary
workloads: {discovered: 2, withRecommendations: 1, pending: 1, dataPointsCollected: 2017, dataPointsRequired: 48}
recommendations:
- {workload: api, kind: Deployment, lastDataTime: "2026-03-02T12:00:00Z", containers: [`+container+`]}
- {workload: web, kind: Deployment, lastDataTime: "2026-03-02T12:00:00Z", stale: true, containers: [`+container+`]}
savings: {cpuRequestTotal: "4", cpuRequestReduction: 3040m, estimatedMonthlySavings: $68.80, estimatedMonthlyCostIncrease: $0.00}
resizeHistory:
- {timestamp: "2026-03-02T12:00:00Z", workload: api, container: app, resource: cpu, from: "4", to: "2",
   method: InPlace, result: Success, reason: Recommendation}
cooldown: {backoffMultiplier: 8, consecutiveReverts: 3, effectiveCooldown: 8h0m0s}
canary: {phase: CanaryInProgress, workloads: [{workload: api, phase: CanaryInProgress, pods: [api-0]}]}
workloadErrors: [{workload: web, reason: MetricsUnavailable, error: timed out}]
`), &want); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("status (-want +got):\n%s", diff)
	}
	if !wake.Equal(noon.Add(8 * time.Hour)) {
		t.Errorf("wakes at %s, want the end of the cooldown", wake)
	}
}

func TestEverySavingAndCostAddsUpOverWorkloads(t *testing.T) {
	api, web := recommending("api"), recommending("web")
	api.Status.Savings = v1alpha1.WorkloadSavings{
		CPUTotal: 1, CPUReduction: 2, CPUIncrease: 3, MemoryTotal: 4, MemoryReduction: 5, MemoryIncrease: 6,
		MonthlySavingsMicros: 700_000_000, MonthlyIncreaseMicros: 8_000_000,
	}
	web.Status.Savings = api.Status.Savings
	want := &v1alpha1.PolicySavings{
		CPURequestTotal: 2, CPURequestReduction: 4, CPURequestIncrease: 6, MemoryRequestTotal: 8, MemoryRequestReduction: 10, MemoryRequestIncrease: 12,
		EstimatedMonthlySavings: "$1400.00", EstimatedMonthlyCostIncrease: "$16.00",
	}
	if diff := cmp.Diff(want, factsOf(t, "", api, web).savings()); diff != "" {
		t.Errorf("savings (-want +got):\n%s", diff)
	}
}

func TestThePhaseIsFullRolloutOnceEveryCanaryIsPromoted(t *testing.T) {
	api, web := recommending("api"), recommending("web")
	api.Status.State.Open = &v1alpha1.Change{Canary: &v1alpha1.CanaryState{Promoted: true}}
	for promoted, want := range map[bool]v1alpha1.CanaryPhase{false: "CanaryInProgress", true: "FullRollout"} {
		web.Status.State.Open = &v1alpha1.Change{Canary: &v1alpha1.CanaryState{Promoted: promoted}}
		if got := factsOf(t, "type: Canary", api, web).canary(); got.Phase != want || got.Workloads[0].Phase != "FullRollout" {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestSummaryKeepsOnlyTimesAndAnotherWritersFields(t *testing.T) {
	f := factsOf(t, "type: Auto", recommending("web"))
	first, _ := summarize(f)
	first.GitOpsPR = &v1alpha1.GitOpsPRStatus{URL: "https://example.com/pull/1"}
	first.Conditions = append(first.Conditions, metav1.Condition{Type: v1alpha1.ConditionGitOpsPullRequest, Reason: "NoDrift"})

	f.policy.Status, f.now = *first.DeepCopy(), noon.Add(time.Hour)
	f.policy.Status.Conditions = append(f.policy.Status.Conditions, metav1.Condition{Type: v1alpha1.ConditionDegraded})
	f.policy.Status.WorkloadErrors = []v1alpha1.WorkloadError{{Workload: "fixed"}}
	second, _ := summarize(f)
	if diff := cmp.Diff(first, second); diff != "" {
		t.Errorf("an hour later (-want +got):\n%s", diff)
	}
}

func fleet(workloads, containers, changes int) []*record {
	model := changed(recommending(""), changes)
	for len(model.Status.Containers) < containers {
		model.Status.Containers = append(model.Status.Containers, model.Status.Containers[0])
	}
	records := make([]*record, workloads)
	for i := range records {
		records[i] = new(*model)
		records[i].Spec.Name = fmt.Sprintf("web-%04d", i)
	}
	return records
}

func TestALargePolicysStatusIsCapped(t *testing.T) {
	records := fleet(5000, 10, 200)
	for _, r := range records[:100] {
		r.Status.Measurement = v1alpha1.Measurement{State: v1alpha1.MeasurementUnavailable, Message: strings.Repeat("é", 5000)}
	}
	status, _ := summarize(factsOf(t, "maxStatusRecommendations: 500", records...))
	encoded, err := json.Marshal(status)
	if err != nil || len(encoded) > 1_000_000 {
		t.Errorf("the status takes %d bytes (%v)", len(encoded), err)
	}
	if status.Savings.CPURequestReduction != 4900*3040 || len(status.WorkloadErrors) != 10 || len(status.ResizeHistory) != 50 {
		t.Errorf("savings %+v, %d errors, %d history rows", status.Savings, len(status.WorkloadErrors), len(status.ResizeHistory))
	}
	if first, last := status.ResizeHistory[0], status.ResizeHistory[49]; !first.Timestamp.Time.Equal(noon) || last.Workload != "web-4999" {
		t.Errorf("the history runs from %+v to %+v, want only the newest changes", first, last)
	}
	if listed, _ := summarize(factsOf(t, "", fleet(150, 1, 0)...)); len(listed.Recommendations) != 100 ||
		listed.Recommendations[99].Containers[0].Explanation.CPU.AfterOverhead != "480m" {
		t.Errorf("%d recommendations are listed, want 100 with explanations", len(listed.Recommendations))
	}
}

func BenchmarkSummarize(b *testing.B) {
	for _, workloads := range []int{500, 5000} {
		b.Run(fmt.Sprint(workloads), func(b *testing.B) {
			f := factsOf(b, "type: Auto", fleet(workloads, 2, 200)...)
			for b.Loop() {
				summarize(f)
			}
		})
	}
}
