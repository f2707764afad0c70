package usage

import (
	"math/rand/v2"
	"testing"
)

func TestCoverageIsTheLongestStretchWithFourFifthsOfItsSamples(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 4))
		s, missing := Series{Values: make([]int64, 1+r.IntN(80))}, false
		for i := range s.Values {
			if missing = missing != (r.IntN(5) == 0); missing {
				s.Values[i] = Gap
			}
		}
		l := life{podSince: Tick(r.IntN(40))}
		want := 0
		for from := range s.Values {
			sampled, due := 0, 0
			for to := from; to < len(s.Values) && s.Values[from] != Gap; to++ {
				if s.Values[to] != Gap {
					if sampled, due = sampled+1, due+1; 5*sampled >= 4*due {
						want = max(want, to-from+1)
					}
				} else if Tick(to) >= l.podSince {
					due++
				}
			}
		}
		if got := l.longestCovered(s); got != int64(want) {
			t.Fatalf("seed %d: %v covers %d steps, want %d", seed, s.Values, got, want)
		}
	}
}
