package recommend

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
)

// Outcome is the result of a replay.
type Outcome struct {
	// Reproduced is true if the inputs are intact and give every stored result.
	Reproduced bool
	// InputsEdited is set if the inputs do not match their digest.
	InputsEdited bool
	// Differences lists each stored result that the replay did not give.
	Differences []Difference
	// Message says in one clause why the receipt was not reproduced.
	Message string
}

// Difference is one result in which two receipts disagree.
type Difference struct {
	Container string
	Resource  size.Resource
	// Field is a result such as target, or a part of a step such as overhead.after.
	Field            string
	Stored, Computed string
}

func (d Difference) String() string {
	return fmt.Sprintf("%s %s %s: stored %s, computed %s", d.Container, d.Resource, d.Field, d.Stored, d.Computed)
}

// Replay computes a receipt again from nothing but the inputs that it holds.
func Replay(stored *v1alpha1.Receipt) Outcome {
	if !Knows(stored) {
		fix := "use the plugin of the agent's version"
		if stored.Algorithm > Algorithm {
			fix = "upgrade the plugin"
		}
		return Outcome{Message: fmt.Sprintf(
			"the receipt is from algorithm %d and this build has algorithm %d; %s", stored.Algorithm, Algorithm, fix)}
	}
	var computed v1alpha1.Receipt
	for _, container := range stored.Containers {
		computed.Containers = append(computed.Containers, requestsIn(container).derive(&stored.Evidence))
	}
	outcome := Outcome{InputsEdited: digest(stored) != stored.Digest, Differences: Compare(stored, &computed)}
	var problems []string
	if outcome.InputsEdited {
		problems = append(problems, "the receipt's inputs were changed after it was written: they do not match its digest")
	}
	if more := len(outcome.Differences) - 1; more == 0 {
		problems = append(problems, outcome.Differences[0].String())
	} else if more > 0 {
		problems = append(problems, fmt.Sprintf("%s (and %d more)", outcome.Differences[0], more))
	}
	outcome.Reproduced, outcome.Message = len(problems) == 0, strings.Join(problems, "; ")
	return outcome
}

// StillValid reports whether other evidence would lead to the same requests, for the
// same reasons to hold. It costs far less than Draft and Seal.
func StillValid(receipt *v1alpha1.Receipt, evidence *v1alpha1.Evidence) bool {
	same := func(was, is *v1alpha1.Derivation) bool {
		// A receipt does not keep the parameters of a resource that had too few samples.
		return was != nil && is != nil && was.Next == is.Next && was.Uncapped == is.Uncapped && was.BackUp == is.BackUp &&
			slices.Equal(was.Holds, is.Holds)
	}
	return !slices.ContainsFunc(receipt.Containers, func(was v1alpha1.ContainerReceipt) bool {
		is := requestsIn(was).derive(evidence)
		return !same(was.CPU, is.CPU) || !same(was.Memory, is.Memory)
	})
}

// SameQuestion reports whether two queries ask one backend for the same series, over windows of one length.
func SameQuestion(a, b v1alpha1.Query) bool {
	return a.Backend == b.Backend && a.Address == b.Address && a.CPU == b.CPU && a.Memory == b.Memory &&
		a.StepSeconds == b.StepSeconds && a.End.Sub(a.Start.Time) == b.End.Sub(b.Start.Time)
}

// Compare lists the results in which two receipts differ, each request's
// target and next size first.
func Compare(stored, computed *v1alpha1.Receipt) []Difference {
	var differences []Difference
	compare := func(name string, was, is v1alpha1.ContainerReceipt) {
		for _, r := range size.Resources {
			c := comparison{Difference: Difference{Container: name, Resource: r}}
			c.derivations(was.Of(r), is.Of(r))
			differences = append(differences, c.found...)
		}
	}
	unmatched := map[string]v1alpha1.ContainerReceipt{}
	for _, container := range computed.Containers {
		unmatched[container.Name] = container
	}
	for _, container := range stored.Containers {
		compare(container.Name, container, unmatched[container.Name])
		delete(unmatched, container.Name)
	}
	for _, container := range computed.Containers {
		compare(container.Name, v1alpha1.ContainerReceipt{}, unmatched[container.Name])
	}
	return differences
}

type comparison struct {
	Difference
	found []Difference
}

func (c *comparison) text(field, stored, computed string) {
	if stored != computed {
		c.Field, c.Stored, c.Computed = field, stored, computed
		c.found = append(c.found, c.Difference)
	}
}

func (c *comparison) amount(field string, stored, computed int64) {
	c.text(field, size.Format(c.Resource, stored), size.Format(c.Resource, computed))
}

func (c *comparison) ratio(field string, stored, computed int64) {
	if stored != computed {
		c.text(field, formatRatio(stored), formatRatio(computed))
	}
}

func (c *comparison) quoted(field, stored, computed string) {
	c.text(field, fmt.Sprintf("%q", stored), fmt.Sprintf("%q", computed))
}

// formatRatio is safe on whatever an edited receipt holds.
func formatRatio(ratio int64) string { return size.Ratio(max(ratio, -size.Max)).String() }

func (c *comparison) derivations(stored, computed *v1alpha1.Derivation) {
	if stored == nil || computed == nil {
		format := func(d *v1alpha1.Derivation) string {
			if d == nil {
				return "none"
			}
			return size.Format(c.Resource, d.Target)
		}
		c.text("target", format(stored), format(computed))
		return
	}
	c.amount("target", stored.Target, computed.Target)
	c.amount("next", stored.Next, computed.Next)
	c.amount("uncapped", stored.Uncapped, computed.Uncapped)
	c.amount("backUp", stored.BackUp, computed.BackUp)
	c.ratio("confidence", stored.Confidence, computed.Confidence)
	c.quoted("bound", string(stored.Bound), string(computed.Bound))
	c.quoted("restraint", string(stored.Restraint), string(computed.Restraint))
	c.text("holds", fmt.Sprintf("%q", stored.Holds), fmt.Sprintf("%q", computed.Holds))
	if was, is := stepNames(stored), stepNames(computed); was != is {
		c.text("steps", was, is)
		return
	}
	for i, was := range stored.Steps {
		is, name := computed.Steps[i], string(was.Name)
		c.amount(name+".before", was.Before, is.Before)
		c.amount(name+".after", was.After, is.After)
		c.ratio(name+".factor", was.Factor, is.Factor)
		c.quoted(name+".note", was.Note, is.Note)
	}
}

func stepNames(d *v1alpha1.Derivation) string {
	return "[" + text.Join(d.Steps, " ", func(s v1alpha1.Step) string { return strconv.Quote(string(s.Name)) }) + "]"
}
