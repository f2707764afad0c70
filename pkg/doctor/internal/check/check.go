// Package check is the shape of a doctor's check, and runs a list of them.
package check

import (
	"context"
	"fmt"

	"attune.io/attune/internal/verdict"
	"attune.io/attune/pkg/doctor/internal/view"
)

// ID names a check, in the report and in docs/troubleshooting.md.
type ID string

// Check is one question about a cluster.
type Check struct {
	ID ID
	// Group is the report's heading for it.
	Group string
	// Optional checks warn at most.
	Optional bool
	// Needs lists the checks that must not have failed or been skipped.
	Needs []ID
	// YieldsTo lists the checks that find deeper causes. A policy or workload that
	// one of them reports is not reported here again.
	YieldsTo []ID
	Run      Func
}

// Func makes a check. An error says that it could not tell, and counts only if
// there is no finding.
type Func func(context.Context, *view.View) (Outcome, error)

// Outcome is what a check found.
type Outcome struct {
	// Fine is what to say if there is no finding.
	Fine string
	// Next, if set, is a command to suggest after Fine.
	Next verdict.Command
	// Skipped says why the check could not be made.
	Skipped  string
	Findings []Finding
}

// Fine returns an outcome with no findings yet.
func Fine(format string, args ...any) Outcome { return Outcome{Fine: fmt.Sprintf(format, args...)} }

// Skip returns the outcome of a check that cannot be made.
func Skip(format string, args ...any) Outcome { return Outcome{Skipped: fmt.Sprintf(format, args...)} }

// Found returns the outcome of a check with one finding.
func Found(f Finding) Outcome { return Outcome{Findings: []Finding{f}} }

// Add adds a finding.
func (o *Outcome) Add(f Finding) { o.Findings = append(o.Findings, f) }

// Severity says whether a finding fails the run.
type Severity int

// The severities.
const (
	// Note would matter only under settings that nobody has asked for. Its check passes.
	Note Severity = iota - 1
	// Warn is something to know, which may be intended or may end by itself.
	Warn
	// Fail stops something that was asked for, until someone acts.
	Fail
)

// Finding is one fault on one object.
type Finding struct {
	Severity Severity
	// Cause says what is wrong. Findings with one Cause are reported as one, so it
	// does not name the Object.
	Cause string
	// Topic, if set, joins findings in Cause's place. So does Reason, which is the agent's for it.
	Topic  string
	Reason string
	// Fix says what to do, and Commands do it. Effect says what follows from those that write.
	Fix, Effect string
	Commands    Script
	// Object is where the fault shows. It is empty for the whole cluster.
	Object Object
	// Detail is what differs from object to object.
	Detail string
}

// Script holds lines for a shell. The commands of one line are joined by pipes.
type Script [][]verdict.Command

// Object is a policy, a workload or something else that a finding names.
type Object struct {
	Kind, Namespace, Name string
	// Policy is the policy that it is, or that sizes it.
	Policy string
}

// covers reports whether a finding on o also accounts for other.
func (o Object) covers(other Object) bool {
	return o == other || o.Policy != "" && o.Policy == other.Policy && (o.Kind == ClusterPolicyKind || other.Kind == ClusterPolicyKind ||
		o.Namespace == other.Namespace && (o.Kind == PolicyKind || other.Kind == PolicyKind))
}

// The Kinds of an Object that is a policy.
const (
	PolicyKind        = "AttunePolicy"
	ClusterPolicyKind = "AttuneClusterPolicy"
)

// Each returns a check that judges every item of a list by itself.
func Each[T any](list func(context.Context, *view.View) ([]T, error), fine string, judge func(T, *Outcome)) Func {
	return func(ctx context.Context, v *view.View) (Outcome, error) {
		items, err := list(ctx, v)
		outcome := Outcome{Fine: fine}
		for _, item := range items {
			judge(item, &outcome)
		}
		return outcome, err
	}
}
