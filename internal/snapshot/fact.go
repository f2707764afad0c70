package snapshot

import "cmp"

type state uint8

const (
	unknown state = iota
	known
	notApplicable
)

// Fact is something about the cluster that may not be readable. Its zero is
// unknown, so a fact that nobody filled in holds what depends on it.
type Fact[T any] struct {
	Value T

	state state
	why   string
}

// Known returns a fact that was read.
func Known[T any](value T) Fact[T] { return Fact[T]{Value: value, state: known} }

// Unknown returns a fact that could not be read, for a reason in stable words.
func Unknown[T any](why string) Fact[T] { return Fact[T]{why: why} }

// NotApplicable returns a fact that has no bearing on a decision, and was not read.
func NotApplicable[T any]() Fact[T] { return Fact[T]{state: notApplicable} }

// Read returns the fact that a read gave.
func Read[T any](value T, err error) Fact[T] {
	if err != nil {
		return Unknown[T](err.Error())
	}
	return Known(value)
}

// Known reports whether a decision may rely on Value.
func (f Fact[T]) Known() bool { return f.state != unknown }

// Read reports whether Value comes from the cluster.
func (f Fact[T]) Read() bool { return f.state == known }

// Failed reports whether the fact is unknown although a read was tried.
func (f Fact[T]) Failed() bool { return f.why != "" }

// Why says why the fact is unknown. It is empty for any other.
func (f Fact[T]) Why() string {
	if f.Known() {
		return ""
	}
	return cmp.Or(f.why, "it was not read")
}
