package wire

import "attune.io/attune/internal/usage"

// maxUnreadable is how many workloads in a row may have no piece small enough.
// After that the fault is the backend's, and asking on would only add to its load.
const maxUnreadable = 3

// Ask reads some of a query's workloads, given by index, over a range. It must
// keep nothing if it fails.
type Ask func(chosen []int, ticks usage.Range) error

// InPieces asks for at most maxPoints ticks at a time. What is still too large is
// halved, first by workload and then by time, so that one huge workload slows
// only itself. A workload of which no piece is small enough fails in its answer.
func (ask Ask) InPieces(chosen []int, ticks usage.Range, maxPoints usage.Tick, answers []usage.Answer) error {
	h := halving{ask: ask, answers: answers}
	for first := ticks.First; first <= ticks.Last; first += maxPoints {
		if err := h.read(chosen, ticks.From(first).Through(first+maxPoints-1)); err != nil {
			return err
		}
	}
	return nil
}

type halving struct {
	ask     Ask
	answers []usage.Answer
	// unreadable counts the workloads that have failed since a piece was last read.
	unreadable int
}

func (h *halving) read(chosen []int, ticks usage.Range) error {
	if len(chosen) == 0 || len(chosen) == 1 && h.answers[chosen[0]].Err != nil {
		return nil
	}
	err := h.ask(chosen, ticks)
	switch {
	case err == nil:
		h.unreadable = 0
		return nil
	case usage.AsError(err).Cause != usage.CauseTooLarge:
		return err
	case len(chosen) == 1 && ticks.Len() == 1:
		h.answers[chosen[0]].Err = usage.AsError(err)
		if h.unreadable++; h.unreadable == maxUnreadable {
			return err
		}
		return nil
	}
	left, right, early, late := chosen[:len(chosen)/2], chosen[len(chosen)/2:], ticks, ticks
	if len(chosen) == 1 {
		middle := ticks.First + usage.Tick(ticks.Len()/2)
		left, early, late = chosen, ticks.Through(middle-1), ticks.From(middle)
	}
	if err := h.read(left, early); err != nil {
		return err
	}
	return h.read(right, late)
}
