package size_test

import (
	"math"
	"testing"

	"attune.io/attune/internal/size"
)

func TestTheLadderRisesByThreePercentARung(t *testing.T) {
	for rung := range size.TopRung + 1 {
		height, want := rung.Height(), 1000*math.Pow(1.03, float64(rung))
		if math.Abs(float64(height)-want) > 1+want/1e4 {
			t.Fatalf("rung %d is at %d, want about %.0f", rung, height, want)
		}
		got := [4]size.Rung{height.RungAbove(), height.RungBelow(), (height - 1).RungAbove(), (height + 1).RungBelow()}
		if got != [4]size.Rung{rung, rung, rung, rung} {
			t.Fatalf("the heights around rung %d lead to %v", rung, got)
		}
	}
	if low, high := size.FineOf(size.CPU, -1).RungBelow(), size.FineOf(size.Memory, math.MaxInt64).RungAbove(); low != 0 || high != size.TopRung {
		t.Errorf("the ladder's ends are %d and %d", low, high)
	}
}
