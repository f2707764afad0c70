package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"attune.io/attune/pkg/doctor/internal/view"
)

// Ran is a check with its outcome.
type Ran struct {
	Check
	Outcome

	// reported holds the objects of all findings, those that yielded too, by policy.
	reported map[policyKey][]Object
}

type policyKey struct{ namespace, name string }

// Failed reports whether a finding fails the run.
func (r *Ran) Failed() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity == Fail })
}

// Validate reports a list that cannot be run. A check may name only those before
// it, which rules out cycles.
func Validate(list []Check) error {
	seen := map[ID]bool{}
	for _, c := range list {
		for _, id := range slices.Concat(c.Needs, c.YieldsTo) {
			if !seen[id] {
				return fmt.Errorf("check %s names %s, which is not listed before it", c.ID, id)
			}
		}
		if seen[c.ID] {
			return fmt.Errorf("check %s is listed twice", c.ID)
		}
		seen[c.ID] = true
	}
	return nil
}

// Run starts each check as soon as those that it needs have ended, and returns
// the outcomes in the list's order.
func Run(ctx context.Context, list []Check, v *view.View, timeout time.Duration) ([]Ran, error) {
	if err := Validate(list); err != nil {
		return nil, err
	}
	all := make([]Ran, len(list))
	results := make(map[ID]func() *Ran, len(list))
	for i, c := range list {
		results[c.ID] = sync.OnceValue(func() *Ran {
			all[i] = runOne(ctx, c, v, timeout, results)
			return &all[i]
		})
	}
	var running sync.WaitGroup
	for _, result := range results {
		running.Go(func() { result() })
	}
	running.Wait()
	return all, ctx.Err()
}

func runOne(ctx context.Context, c Check, v *view.View, timeout time.Duration, results map[ID]func() *Ran) Ran {
	for _, id := range c.Needs {
		switch needed := results[id](); {
		case needed.Skipped != "":
			return Ran{Check: c, Outcome: Outcome{Skipped: needed.Skipped}}
		case needed.Failed():
			return Ran{Check: c, Outcome: Skip("%s failed", id)}
		}
	}
	ran := Ran{Check: c, Outcome: attempt(ctx, c, v, timeout), reported: map[policyKey][]Object{}}
	ran.Findings = slices.DeleteFunc(slices.Clone(ran.Findings), func(f Finding) bool { return !v.Concerns(f.Object.Kind, f.Object.Name) })
	for i, f := range ran.Findings {
		if c.Optional {
			ran.Findings[i].Severity = min(f.Severity, Warn)
		}
		key := policyKey{f.Object.Namespace, f.Object.Policy}
		ran.reported[key] = append(ran.reported[key], f.Object)
	}
	for _, id := range c.YieldsTo {
		if len(ran.Findings) == 0 {
			break
		}
		deeper := results[id]()
		ran.Findings = slices.DeleteFunc(ran.Findings, func(f Finding) bool { return deeper.reports(f.Object) })
		if len(ran.Findings) == 0 {
			// The check's own words for "fine" would not be true.
			ran.Fine = fmt.Sprintf("nothing beyond what %s found", id)
		}
	}
	return ran
}

func (r *Ran) reports(o Object) bool {
	return o != Object{} && slices.ContainsFunc(r.reported[policyKey{o.Namespace, o.Policy}], func(reported Object) bool { return reported.covers(o) })
}

// attempt runs a check's function. A check that hangs or panics costs only its
// own line of the report.
func attempt(ctx context.Context, c Check, v *view.View, timeout time.Duration) Outcome {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	done := make(chan Outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- Found(Finding{Cause: fmt.Sprintf("the check crashed: %v", cause), Fix: "report this as a bug in Attune"})
			}
		}()
		outcome, err := c.Run(ctx, v)
		if err != nil && len(outcome.Findings) == 0 {
			outcome = undecided(err)
		}
		done <- outcome
	}()
	select {
	case outcome := <-done:
		return outcome
	case <-ctx.Done():
		return undecided(ctx.Err())
	}
}

func undecided(err error) Outcome {
	if limit, ok := errors.AsType[*view.Unavailable](err); ok {
		return Skip("%s", limit.Reason)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return Found(Finding{Cause: "could not check: no answer in time", Fix: "run doctor again, with a longer --timeout or on one namespace"})
	}
	return Found(Finding{Cause: "could not check: " + err.Error(), Fix: "run doctor again"})
}
