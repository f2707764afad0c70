package recommend

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

type generator struct{ *rand.Rand }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// amount is spread over many magnitudes, and is seldom a whole Mi.
func (g generator) amount(r size.Resource) int64 {
	return size.Unit(r) + g.Int64N(size.Unit(r)<<g.IntN(17))
}

func (g generator) sometimes(value int64) int64 {
	if g.oneIn(4) {
		return value
	}
	return 0
}

func (g generator) usage(r size.Resource) *v1alpha1.Usage {
	percentiles := func() v1alpha1.Percentiles {
		levels := []int64{g.amount(r) - size.Unit(r), g.amount(r), g.amount(r), g.amount(r)}
		slices.Sort(levels)
		return v1alpha1.Percentiles{P50: levels[0], P90: levels[1], P95: levels[2], P99: levels[3]}
	}
	u := &v1alpha1.Usage{
		Points: g.Int64N(3000), Window: percentiles(), BusiestHour: percentiles(),
		// Storing drops the zone and the fractions of a second.
		Oldest: metav1.NewTime(end.Add(-time.Duration(g.Int64N(int64(10 * 24 * time.Hour))))),
		Newest: metav1.NewTime(end.Add(time.Duration(g.Int64N(1e9))).In(time.FixedZone("", 3600))),
		Surge:  &v1alpha1.SurgeUsage{Points: g.Int64N(7), Steps: 6, Percentiles: percentiles()},
		Given:  g.sometimes(g.sometimes(g.amount(r))), Throttled: g.sometimes(g.Int64N(1e6)),
		TooShort: g.oneIn(10), PointsSinceEdit: g.Int64N(100),
	}
	if g.oneIn(2) {
		low := g.amount(r)
		u.Latest = &v1alpha1.LatestUsage{Low: low, High: low + g.amount(r)}
		u.Coverage = &v1alpha1.Coverage{Seconds: g.Int64N(8 * 86400), Stale: g.oneIn(10)}
	}
	u.Peak = max(u.Window.P99, u.BusiestHour.P99) + g.sometimes(g.amount(r))
	return u
}

func (g generator) tuning(r size.Resource) settings.Resource {
	tuning := settings.Resource{
		Percentile: []int32{50, 90, 95, 99}[g.IntN(4)], AllowDecrease: !g.oneIn(3),
		Overhead: size.Ratio(g.Int64N(2e6)), BurstSensitivity: size.Ratio(g.Int64N(1e6)),
		MinAllowed: g.sometimes(g.amount(r)), MaxAllowed: g.sometimes(g.amount(r)),
		MaxIncrease: size.Ratio(1+g.IntN(200)) * size.Percent, MaxDecrease: size.Ratio(1+g.IntN(100)) * size.Percent,
	}
	if g.oneIn(3) {
		tuning.Surge = &settings.Surge{TriggerRatio: 1_500_000, Percentile: 99}
	}
	if r == size.Memory {
		tuning.FromCPURatio = size.Ratio(g.sometimes(g.Int64N(8e6)))
	}
	return tuning
}

func (g generator) adapt(tuning *settings.Resource, u *v1alpha1.Usage, r size.Resource) {
	tuning.Estimator, tuning.IncreaseCapSet, tuning.DecreaseCapSet = v1alpha1.EstimatorAdaptive, g.oneIn(2), g.oneIn(2)
	tuning.Risk = []v1alpha1.Risk{v1alpha1.RiskLow, v1alpha1.RiskModerate}[g.IntN(2)]
	u.Forecasts = []v1alpha1.Forecast{g.forecast(r, tuning.Risk)}
}

func forRandomScenes(t *testing.T, count int, check func(*scene, *settings.Settings)) {
	t.Helper()
	for seed := range count {
		g := generator{rand.New(rand.NewPCG(uint64(seed), 7))}
		config := settings.BuiltIn()
		config.CPU, config.Memory = g.tuning(size.CPU), g.tuning(size.Memory)
		s := &scene{
			Container: Container{Name: "app", OOMFloor: g.sometimes(g.amount(size.Memory))},
			cpu:       g.usage(size.CPU), memory: g.usage(size.Memory),
			evidence: v1alpha1.Evidence{Partial: g.oneIn(10), Capped: g.oneIn(10), Warnings: []string{"<cut mid-rune \xc3"}},
		}
		if seed%3 == 1 {
			g.adapt(&config.CPU, s.cpu, size.CPU)
			g.adapt(&config.Memory, s.memory, size.Memory)
		}
		for _, r := range size.Resources {
			s.Baseline = s.Baseline.With(r, g.amount(r)*int64(min(g.IntN(10), 1)), 0)
			if g.oneIn(5) {
				s.Raised = append(s.Raised, r)
			}
			if g.oneIn(5) {
				s.BackedUp = append(s.BackedUp, r)
			}
			s.Original = s.Original.With(r, g.amount(r)*int64(g.IntN(2)), 0)
			s.RisenFrom = s.RisenFrom.With(r, g.sometimes(g.amount(r)), 0)
		}
		if check(s, config); t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func decode(t *testing.T, encoded []byte) *v1alpha1.Receipt {
	t.Helper()
	var receipt v1alpha1.Receipt
	if err := json.Unmarshal(encoded, &receipt); err != nil {
		t.Fatal(err)
	}
	return &receipt
}

func TestAReceiptReplaysAfterARoundTrip(t *testing.T) {
	forRandomScenes(t, 1000, func(s *scene, config *settings.Settings) {
		if outcome := Replay(decode(t, encode(t, s.compute(config)))); !outcome.Reproduced {
			t.Error(outcome.Message)
		}
	})
}

var numberField = regexp.MustCompile(`":(\d+)`)

func TestAnyEditedNumberIsNoticed(t *testing.T) {
	forRandomScenes(t, 4, func(s *scene, config *settings.Settings) {
		encoded := encode(t, s.compute(config))
		for _, at := range numberField.FindAllSubmatchIndex(encoded, -1) {
			number, _ := strconv.ParseInt(string(encoded[at[2]:at[3]]), 10, 64)
			for _, other := range []int64{number + 1, -1, math.MaxInt64, math.MinInt64} {
				var edited v1alpha1.Receipt
				if json.Unmarshal(slices.Concat(encoded[:at[2]], []byte(strconv.FormatInt(other, 10)), encoded[at[3]:]), &edited) != nil {
					continue // too large for that field
				}
				if outcome := Replay(&edited); outcome.Reproduced || outcome.Message == "" {
					t.Errorf("%s changed to %d gives %+v", encoded[max(at[2]-30, 0):at[3]], other, outcome)
				}
			}
		}
	})
}

func TestReplaySaysWhatDiffers(t *testing.T) {
	encoded := encode(t, computeCase(t, "", func(s *scene) { s.evidence.Partial = true }))
	for _, c := range []struct{ from, to, want string }{
		{`"target":480`, `"target":300`, "app cpu target: stored 300m, computed 480m"},
		{`"+20%"`, `"+2%"`, `app cpu overhead.note: stored "+2%", computed "+20%"`},
		{`"p50":200`, `"p50":100`, "do not match its digest"},
		{`"holds":["PartialAnswer"],`, ``, `do not match its digest; app cpu holds: stored [], computed ["PartialAnswer"]`},
		{`"points":2016`, `"points":2`, "app cpu target: stored 480m, computed none"},
		{`"algorithm":` + strconv.Itoa(Algorithm), `"algorithm":99`, "from algorithm 99"},
	} {
		outcome := Replay(decode(t, bytes.Replace(encoded, []byte(c.from), []byte(c.to), 1)))
		if outcome.Reproduced || !strings.Contains(outcome.Message, c.want) {
			t.Errorf("%s: got %q, want %q", c.to, outcome.Message, c.want)
		}
	}
}

func TestBoundsAndCapsHold(t *testing.T) {
	forRandomScenes(t, 5000, func(s *scene, config *settings.Settings) {
		receipt := s.compute(config)
		for _, r := range size.Resources {
			d := receipt.Derivation("app", r)
			if d == nil {
				continue
			}
			p, from := d.Parameters, d.Baseline
			ceiling := size.Max
			if p.MaxAllowed > 0 {
				ceiling = p.MaxAllowed
			}
			floor := min(d.OOMFloor, ceiling)
			for rule, holds := range map[string]bool{
				"the target is within bounds":               d.Target <= ceiling && d.Target >= min(max(p.MinAllowed, floor, 1), ceiling),
				"the target is rounded":                     d.Bound != "" || d.Target == d.BackUp || d.Target%size.Unit(r) == 0,
				"next lies on the way":                      between(d.Next, from, d.Uncapped) && between(d.Uncapped, from, d.Target),
				"no baseline gives the target":              from > 0 || d.Next == d.Target,
				"next reaches the OOM floor":                d.Next >= floor,
				"a rise is capped":                          from == 0 || p.MaxIncrease == 0 || d.Next <= max(from+size.Ratio(p.MaxIncrease).OfDown(from), from+size.Unit(r), floor, d.BackUp),
				"a fall is capped":                          p.MaxDecrease == 0 || d.Next >= min(from-size.Ratio(p.MaxDecrease).OfDown(from), from-size.Unit(r)),
				"a fall is allowed":                         d.Uncapped >= from || (p.AllowDecrease || d.RisenFrom > 0 && d.Uncapped >= max(d.RisenFrom, d.Original)) && len(d.Holds) == 0,
				"back up is a rise, as far as the original": d.BackUp == 0 || d.BackUp > from && d.BackUp <= min(d.Original, d.Next),
				"a gap has a reason":                        (d.Restraint == "") == (d.Next == d.Target),
				"the last step gives next size":             d.Steps[len(d.Steps)-1].After == d.Next,
			} {
				if !holds {
					t.Errorf("%s breaks the rule that %s: %+v", r, rule, d)
				}
			}
		}
	})
}

func between(x, a, b int64) bool { return x >= min(a, b) && x <= max(a, b) }

func TestSteppingConverges(t *testing.T) {
	forRandomScenes(t, 300, func(s *scene, config *settings.Settings) {
		// Steps of 1% cross the widest gap well within this.
		for range 3000 {
			receipt, before := s.compute(config), s.Baseline
			settled := true
			for _, r := range size.Resources {
				d := receipt.Derivation("app", r)
				if d == nil {
					continue
				}
				s.Baseline = s.Baseline.With(r, d.Next, 0)
				if d.BackUp > 0 && !slices.Contains(s.BackedUp, r) {
					s.BackedUp = append(s.BackedUp, r)
				}
				free := d.Parameters.AllowDecrease && len(d.Holds) == 0 && d.Restraint != v1alpha1.RestraintFirstWeek && d.Restraint != v1alpha1.RestraintLatestUsage
				settled = settled && (!free || !Significant(d.Next, d.Target) || d.Restraint == v1alpha1.RestraintSmallGain)
			}
			if s.Baseline == before {
				if !settled {
					t.Errorf("stuck far from the target: %s", encode(t, receipt.Containers))
				}
				return
			}
		}
		t.Error("the size never settles")
	})
}
