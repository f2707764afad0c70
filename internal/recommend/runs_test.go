package recommend

import (
	"testing"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// job gives both resources the samples of some runs, which began an interval apart.
func job(runs int64, length, interval time.Duration) func(*scene) {
	return func(s *scene) {
		span := time.Duration(runs-1)*interval + length
		s.cpu, s.memory = steady(400, span), steady(500*mi, span)
		for _, u := range []*v1alpha1.Usage{s.cpu, s.memory} {
			u.Points = runs * int64(length/(5*time.Minute))
			u.Coverage = &v1alpha1.Coverage{Seconds: u.Points * 300, Runs: &runs}
		}
	}
}

func TestAJobsConfidenceCountsRuns(t *testing.T) {
	t.Parallel()
	const day, fewPoints = 24 * time.Hour, "metricsSource: {minimumDataPoints: 6}"
	for _, c := range []struct {
		name, spec string
		edit       func(*scene)
		// want is empty for no recommendation.
		want v1alpha1.Decimal
	}{
		{"seven nights of 40 minutes", "", job(7, 40*time.Minute, day), "1"},
		{"six nights", "", job(6, 40*time.Minute, day), "1"},
		{"three nights", fewPoints, job(3, 40*time.Minute, day), "0.5"},
		{"two nights", fewPoints, job(2, 40*time.Minute, day), "0.33"},
		{"many runs in six hours count as one day's", "", job(24, 10*time.Minute, 15*time.Minute), "0.21"},
		{"a week of runs needs no 48 samples", "", job(7, 10*time.Minute, day), "1"},
		{"five short runs do", "", job(5, 10*time.Minute, day), ""},
		{"so does a week, if someone asked for them", "metricsSource: {minimumDataPoints: 48}", job(7, 10*time.Minute, day), ""},
	} {
		s, config := newScene(), resolve(t, c.spec)
		c.edit(s)
		receipt := s.compute(config)
		var got v1alpha1.Decimal
		if d := receipt.Containers[0].CPU; d != nil {
			got = ConfidenceOf(d.Confidence)
		}
		progress := Progress(&s.evidence, config, []string{s.Name})
		if outcome := Replay(&receipt); got != c.want || !outcome.Reproduced || progress.Collected >= progress.Required != (c.want != "") {
			t.Errorf("%s: the confidence is %q, want %q; progress %+v; %s", c.name, got, c.want, progress, outcome.Message)
		}
	}
}

func TestAReceiptWithoutTheInputKeepsTheConfidenceOfItsSamples(t *testing.T) {
	t.Parallel()
	s := newScene()
	job(7, 40*time.Minute, 24*time.Hour)(s)
	receipt := s.compute(resolve(t, ""))
	old := requestsIn(receipt.Containers[0])
	old.cpu.FullConfidenceRuns = 0
	if got := ConfidenceOf(old.derive(&receipt.Evidence).CPU.Confidence); got != "0.22" {
		t.Errorf("got %s, want 0.22", got)
	}
}
