package size_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"

	"attune.io/attune/internal/size"
)

func TestQuantitiesAreReadByValue(t *testing.T) {
	for _, c := range []struct {
		resource size.Resource
		text     string
		want     int64
	}{
		{size.CPU, "0.5", 500}, {size.CPU, "500m", 500}, {size.CPU, "100u", 1}, {size.CPU, "0", 0}, {size.CPU, "-1", 0},
		{size.CPU, "9E", size.Max},
		{size.Memory, "129e6", 129_000_000}, {size.Memory, "1G", 1_000_000_000}, {size.Memory, "1.1Gi", 1_181_116_006},
		{size.Memory, "500m", 0}, {size.Memory, "1e30", size.Max},
	} {
		if got := size.FromQuantity(c.resource, resource.MustParse(c.text)); got != c.want {
			t.Errorf("%s of %s is %d, want %d", c.text, c.resource, got, c.want)
		}
	}
}

func TestMeasurementsRoundToTheNearestUnit(t *testing.T) {
	for cores, want := range map[float64]int64{0.4000000001: 400, 0.3999999999: 400, 0.0004: 1, 0: 0, -1: 0, math.NaN(): 0, math.Inf(1): size.Max} {
		if got := size.FromUsage(size.CPU, cores); got != want {
			t.Errorf("%v cores are %dm, want %dm", cores, got, want)
		}
	}
}

// amount is spread over every magnitude up to Max.
func amount(r *rand.Rand) int64 { return 1 + r.Int64N(size.Max>>r.IntN(53)) }

func TestAmountsSurviveSpellingAndRoundToTheNextUnit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		for _, of := range size.Resources {
			n, unit := amount(r), size.Unit(of)
			if back := size.FromQuantity(of, resource.MustParse(size.Format(of, n))); back != n {
				t.Fatalf("%d of %s came back from %s as %d", n, of, size.Format(of, n), back)
			}
			down, up := size.RoundDown(of, n), size.RoundUp(of, n)
			if down%unit != 0 || up%unit != 0 || n < down || n > up || n-down >= unit || up-n >= unit {
				t.Fatalf("%d of %s rounds to %d and %d", n, of, down, up)
			}
		}
	}
}

func TestScalingIsExactAndSaturates(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	saturated := func(n *big.Int) int64 {
		if n.Cmp(big.NewInt(size.Max)) > 0 {
			return size.Max
		}
		return n.Int64()
	}
	for range 10_000 {
		a, b, c := amount(r), amount(r), amount(r)
		quotient, rest := new(big.Int).QuoRem(new(big.Int).Mul(big.NewInt(a), big.NewInt(b)), big.NewInt(c), new(big.Int))
		down, up := saturated(quotient), saturated(quotient.Add(quotient, big.NewInt(int64(rest.Sign()))))
		if size.MulDivDown(a, b, c) != down || size.MulDivUp(a, b, c) != up {
			t.Fatalf("%d x %d / %d gives %d and %d, want %d and %d", a, b, c, size.MulDivDown(a, b, c), size.MulDivUp(a, b, c), down, up)
		}
	}
	if got := size.RatioOf(1, 0); got != 0 {
		t.Errorf("a share of nothing is %s, want 0", got)
	}
}

func TestRatiosAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{"1.2": "1.2", " 20 ": "20", ".05": "0.05", "3.": "3", "+1.50": "1.5", "-0.5": "-0.5", "0.1234567": "0.123456"} {
		if got, err := size.ParseRatio(text); err != nil || got.String() != want {
			t.Errorf("%q gives %s, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", ".", "1e3", "NaN", "1/2", "0x10", "1,5", "1234567890"} {
		if got, err := size.ParseRatio(text); err == nil {
			t.Errorf("%q gives %s, want an error", text, got)
		}
	}
}

func FuzzParseRatio(f *testing.F) {
	f.Add("1.5")
	f.Add("-.000001")
	f.Fuzz(func(t *testing.T, text string) {
		ratio, err := size.ParseRatio(text)
		if err != nil {
			return
		}
		if again, err := size.ParseRatio(ratio.String()); err != nil || again != ratio {
			t.Errorf("%q gives %s, which reads as %s, %v", text, ratio, again, err)
		}
	})
}
