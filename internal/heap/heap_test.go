package heap

import "testing"

func TestALargerHeapIsAllowedASmallerShareOfGarbage(t *testing.T) {
	for live, want := range map[uint64]int{0: 100, 8 << 20: 100, 32 << 20: 46, 320 << 20: 18, 64 << 30: 15} {
		if got := gcPercent(live); got != want {
			t.Errorf("with %d bytes live, GOGC is %d, want %d", live, got, want)
		}
	}
}

func TestOnlyAJobThatFitsTheBudgetIsHeldToIt(t *testing.T) {
	if small, large := memoryLimit(150<<20), memoryLimit(500<<20); small > 200<<20 || large < 1<<40 {
		t.Errorf("the limits are %d and %d", small, large)
	}
}
