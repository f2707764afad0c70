package recommend

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/size"
	"attune.io/attune/pkg/api/v1alpha1"
)

// knobs is what the agent gives Draft for one resource. Changing them goes past Attribute's own list of inputs.
type knobs struct {
	*scene

	g      generator
	r      size.Resource
	tuning *settings.Resource
	usage  *v1alpha1.Usage
	config *settings.Settings
}

// edits holds, by the name that a factor would have, a change of one input.
var edits = map[string]func(k knobs){
	"percentile":         func(k knobs) { k.tuning.Percentile = k.g.tuning(k.r).Percentile },
	"overhead":           func(k knobs) { k.tuning.Overhead = k.g.tuning(k.r).Overhead },
	"burstSensitivity":   func(k knobs) { k.tuning.BurstSensitivity = k.g.tuning(k.r).BurstSensitivity },
	"minAllowed":         func(k knobs) { k.tuning.MinAllowed = k.g.amount(k.r) },
	"maxAllowed":         func(k knobs) { k.tuning.MaxAllowed = k.g.amount(k.r) },
	"maxIncreasePercent": func(k knobs) { k.tuning.MaxIncrease = k.g.tuning(k.r).MaxIncrease },
	"maxDecreasePercent": func(k knobs) { k.tuning.MaxDecrease = k.g.tuning(k.r).MaxDecrease },
	"allowDecrease":      func(k knobs) { k.tuning.AllowDecrease = !k.tuning.AllowDecrease },
	"memoryFromCpuRatio": func(k knobs) { k.tuning.FromCPURatio = k.g.tuning(k.r).FromCPURatio },
	"minimumHistory":     func(k knobs) { k.config.Metrics.MinimumHistory = time.Duration(k.g.IntN(8)) * 24 * time.Hour },
	"surge":              func(k knobs) { k.tuning.Surge = k.g.tuning(k.r).Surge },
	"Usage": func(k knobs) {
		u, other := k.usage, k.g.usage(k.r)
		u.Window, u.BusiestHour, u.Peak, u.Surge, u.Latest = other.Window, other.BusiestHour, other.Peak, other.Surge, other.Latest
		if len(u.Forecasts) > 0 {
			u.Forecasts = []v1alpha1.Forecast{k.g.forecast(k.r, k.tuning.Risk)}
		}
	},
	"History": func(k knobs) {
		other := k.g.usage(k.r)
		k.usage.Points, k.usage.Oldest = max(other.Points, 48), other.Oldest
	},
	"OOMFloor":      func(k knobs) { k.OOMFloor = k.g.amount(size.Memory) },
	"Original":      func(k knobs) { k.Original = k.Original.With(k.r, k.g.amount(k.r), 0) },
	"OOMKilled":     func(k knobs) { k.Killed = !k.Killed },
	"Starved":       func(k knobs) { k.usage.StarvedAt = nil },
	"Throttled":     func(k knobs) { k.usage.Throttled = int64(size.One) - k.usage.Throttled },
	"RunsTooShort":  func(k knobs) { k.usage.TooShort = !k.usage.TooShort },
	"PartialAnswer": func(k knobs) { k.evidence.Partial = !k.evidence.Partial },
}

func labelOf(f v1alpha1.Factor) string {
	if f.Input == v1alpha1.InputSetting || f.Input == v1alpha1.InputHold {
		return f.Name[strings.Index(f.Name, ".")+1:]
	}
	return string(f.Input)
}

func TestACauseNamesEachInputThatAloneMovesTheSizeByATenthAndNoneThatStayed(t *testing.T) {
	names := slices.Sorted(maps.Keys(edits))
	decisive, seed := map[string]int{}, uint64(0)
	forRandomScenes(t, 2000, func(s *scene, config *settings.Settings) {
		seed++
		random := rand.New(rand.NewPCG(seed, 1))
		edited := size.Resources[random.IntN(2)]
		var chosen []string
		for _, i := range random.Perm(len(names))[:1+random.IntN(4)] {
			chosen = append(chosen, names[i])
		}
		if slices.Contains(chosen, "Starved") {
			s.cpu.StarvedAt = new(metav1.NewTime(end))
		}
		with := func(some ...string) *v1alpha1.Receipt {
			k := knobs{scene: new(*s), config: new(*config), r: edited}
			k.cpu, k.memory = s.cpu.DeepCopy(), s.memory.DeepCopy()
			if k.tuning, k.usage = &k.config.CPU, k.cpu; edited == size.Memory {
				k.tuning, k.usage = &k.config.Memory, k.memory
			}
			for _, name := range some {
				k.g = generator{rand.New(rand.NewPCG(seed, uint64(slices.Index(names, name))))}
				edits[name](k)
			}
			return new(k.compute(k.config))
		}
		before, after := with(), with(chosen...)
		for _, r := range size.Resources {
			was, is := before.Derivation("app", r), after.Derivation("app", r)
			if was == nil || is == nil || is.Next == is.Baseline {
				continue
			}
			factors := Attribute(before, after, "app", r)
			var named []string
			for _, f := range factors {
				if named = append(named, labelOf(f)); f.Input != v1alpha1.InputGap && !slices.Contains(chosen, labelOf(f)) {
					t.Errorf("%s: %+v is named, and only %v of %s changed", r, f, chosen, edited)
				}
			}
			for _, name := range chosen {
				alone := with(name).Derivation("app", r)
				if alone == nil || !Significant(was.Next, alone.Next) && !Significant(was.Uncapped, alone.Uncapped) {
					continue
				}
				if decisive[name]++; !slices.Contains(named, name) {
					t.Errorf("%s: %s of %s alone moves %d to %d, and of %v the cause has %+v", r, name, edited, was.Next, alone.Next, chosen, factors)
				}
			}
			if len(factors) == 0 {
				t.Errorf("%s moves with no cause", r)
			}
		}
	})
	for _, name := range names {
		if decisive[name] == 0 {
			t.Errorf("%s never moved a size, so nothing was shown of it", name)
		}
	}
}

// A parameter that no input takes would move sizes with no cause.
func TestTheInputsCoverEveryParameter(t *testing.T) {
	var from, into side
	fields := reflect.ValueOf(&from.Parameters).Elem()
	for _, field := range fields.Fields() {
		switch field.Kind() {
		case reflect.Bool:
			field.SetBool(true)
		case reflect.String:
			field.SetString("x")
		default:
			field.SetInt(1)
		}
	}
	for _, in := range slices.Concat(bundles, inputs) {
		in.take(&into, &from)
	}
	if into.Parameters != from.Parameters {
		t.Errorf("of %+v the inputs take %+v", from.Parameters, into.Parameters)
	}
}

func TestInputsThatMoveTheSizeOnlyTogetherShareTheCause(t *testing.T) {
	s := newScene()
	s.Baseline.CPURequest = 480
	before := s.compute(resolve(t, ""))
	s.cpu.BusiestHour, s.cpu.Peak = flat(424), 424
	after := s.compute(resolve(t, `cpu: {overhead: "27.2"}`))
	want := []v1alpha1.Factor{
		{Input: v1alpha1.InputSetting, Container: "app", Resource: size.CPU, Name: "cpu.overhead", From: "20", To: "27.2", SharePercent: 50},
		{Input: v1alpha1.InputUsage, Container: "app", Resource: size.CPU, Name: "p95", From: "400m", To: "424m", SharePercent: 50},
	}
	if got := Attribute(&before, &after, "app", size.CPU); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAChangeOfEstimatorIsOneInput(t *testing.T) {
	s := newScene()
	s.Baseline.CPURequest = 480
	before := s.compute(resolve(t, ""))
	s.cpu.Forecasts = []v1alpha1.Forecast{generator{rand.New(rand.NewPCG(1, 1))}.forecast(size.CPU, v1alpha1.RiskLow)}
	after := s.compute(resolve(t, "cpu: {estimator: Adaptive}"))
	want := []v1alpha1.Factor{{Input: v1alpha1.InputSetting, Container: "app", Resource: size.CPU, Name: "cpu.estimator", From: "Percentile", To: "Adaptive"}}
	if got := Attribute(&before, &after, "app", size.CPU); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAMarginThatSetsTheTargetIsNamed(t *testing.T) {
	for want, edit := range map[string]func(*v1alpha1.Usage){
		"":                               func(*v1alpha1.Usage) {},
		"the margin for bursts":          func(u *v1alpha1.Usage) { u.Peak *= 100 },
		"the margin for a short history": func(u *v1alpha1.Usage) { u.Points, u.Oldest = 120, metav1.NewTime(end.Add(-10*time.Hour)) },
	} {
		s := newScene()
		s.Baseline.CPURequest = 100
		edit(s.cpu)
		if got := Attribute(nil, new(s.compute(resolve(t, ""))), "app", size.CPU); len(got) != 1 || got[0].Detail != want {
			t.Errorf("got %+v, want the detail %q", got, want)
		}
	}
}
