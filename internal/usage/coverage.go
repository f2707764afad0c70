package usage

import (
	"slices"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// coverage measures one resource's samples against the steps that should have one.
func (c *container) coverage(s Series, l life) *v1alpha1.Coverage {
	r := c.r
	var missed int64
	for t := s.Last() + 1; t <= r.Last && missed < staleSteps; t++ {
		if l.hadPod(t) {
			missed++
		}
	}
	coverage, steps := &v1alpha1.Coverage{Stale: missed >= staleSteps}, l.longestCovered(s)
	if c.request.Batch {
		coverage.Runs, steps = new(l.runs(s, r)), min(steps, pointsIn([]Series{s}, r))
	}
	// Scrapes begin up to a step before the first sample, or end that long after the last.
	if steps > 0 {
		coverage.Seconds = min(steps+1, int64(r.Len())) * int64(r.Step/time.Second)
	}
	coverage.WholeWindow = steps+min(staleSteps, int64(r.Len())/5) >= int64(r.Len())
	return coverage
}

// longestCovered counts the steps of the longest stretch, from one sample to another, that has
// samples in four fifths of the steps with a pod. A later outage does not undo what was seen.
func (l *life) longestCovered(s Series) int64 {
	// A sample earns 1 and a missed one costs 4, so a stretch is covered if it loses nothing.
	worth := func(i int) int {
		switch {
		case s.Values[i] != Gap:
			return 1
		case l.hadPod(s.First + Tick(i)):
			return -4
		}
		return 0
	}
	// Only a sample with a lower balance before it than any earlier one can start the longest.
	type start struct{ index, balance int }
	starts, balance := make([]start, 0, 8), 0
	for i, value := range s.Values {
		if value != Gap && (len(starts) == 0 || balance < starts[len(starts)-1].balance) {
			starts = append(starts, start{i, balance})
		}
		balance += worth(i)
	}
	longest := 0
	for end, value := range slices.Backward(s.Values) {
		for value != Gap && len(starts) > 0 && starts[len(starts)-1].balance <= balance {
			longest, starts = max(longest, end-starts[len(starts)-1].index+1), starts[:len(starts)-1]
		}
		if len(starts) == 0 {
			break
		}
		balance -= worth(end)
	}
	return int64(longest)
}
