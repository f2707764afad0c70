package wire

import "attune.io/attune/internal/usage"

// Ask reads some of a query's workloads, given by index, over a range. It must
// keep nothing if it fails.
type Ask func(chosen []int, ticks usage.Range) error

// InPieces asks for at most maxPoints ticks at a time. What is still too large is
// halved, first by workload and then by time, so that one huge workload slows
// only itself. A workload of which no piece is small enough fails in its answer.
func (ask Ask) InPieces(chosen []int, ticks usage.Range, maxPoints usage.Tick, answers []usage.Answer) error {
	for first := ticks.First; first <= ticks.Last; first += maxPoints {
		if err := ask.halving(chosen, ticks.From(first).Through(first+maxPoints-1), answers); err != nil {
			return err
		}
	}
	return nil
}

func (ask Ask) halving(chosen []int, ticks usage.Range, answers []usage.Answer) error {
	if len(chosen) == 0 || len(chosen) == 1 && answers[chosen[0]].Err != nil {
		return nil
	}
	err := ask(chosen, ticks)
	if err == nil || usage.AsError(err).Cause != usage.CauseTooLarge {
		return err
	}
	if len(chosen) == 1 && ticks.Len() == 1 {
		answers[chosen[0]].Err = usage.AsError(err)
		return nil
	}
	left, right, early, late := chosen[:len(chosen)/2], chosen[len(chosen)/2:], ticks, ticks
	if len(chosen) == 1 {
		middle := ticks.First + usage.Tick(ticks.Len()/2)
		left, early, late = chosen, ticks.Through(middle-1), ticks.From(middle)
	}
	if err := ask.halving(left, early, answers); err != nil {
		return err
	}
	return ask.halving(right, late, answers)
}
