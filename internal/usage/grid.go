// Package usage turns measured samples into Evidence, and defines what a
// metrics backend must supply.
package usage

import "time"

// Tick numbers the steps since the Unix epoch. Every reader that uses the same
// step therefore asks for the same instants, whenever it runs.
type Tick int64

// Range is the ticks from First to Last, both included.
type Range struct {
	First, Last Tick
	Step        time.Duration
}

// Window returns the ticks of the last length of time before now.
func Window(now time.Time, length, step time.Duration) Range {
	r := Range{Step: step}
	r.Last = r.TickAt(now)
	r.First = r.Last - r.Ticks(length) + 1
	return r
}

// Len is the number of ticks.
func (r Range) Len() int { return int(max(0, r.Last-r.First+1)) }

// Time is the instant of a tick. A sample at that tick covers the step before it.
func (r Range) Time(t Tick) time.Time { return time.UnixMilli(int64(t) * r.Step.Milliseconds()).UTC() }

// TickAt is the last tick at or before an instant.
func (r Range) TickAt(at time.Time) Tick { return Tick(at.UnixMilli() / r.Step.Milliseconds()) }

// Ticks is the number of whole steps in a length of time, and at least one.
func (r Range) Ticks(length time.Duration) Tick {
	return Tick(max(1, length.Milliseconds()/r.Step.Milliseconds()))
}

// Every returns the ticks of the range that are multiples of a stride, on a grid
// whose step is that much longer.
func (r Range) Every(stride Tick) Range {
	return Range{First: (r.First + stride - 1) / stride, Last: r.Last / stride, Step: r.Step * time.Duration(stride)}
}

// From returns the part of the range that starts at a tick.
func (r Range) From(t Tick) Range {
	r.First = max(r.First, t)
	return r
}

// Through returns the part of the range that ends at a tick.
func (r Range) Through(t Tick) Range {
	r.Last = min(r.Last, t)
	return r
}
