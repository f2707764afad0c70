// Package confine keeps a tenant's PromQL to the series of one namespace. Only
// the agent imports it, since the plugin runs no one else's query.
package confine

import (
	"fmt"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"attune.io/attune/internal/usage"
)

// Query adds label="value" to every selector. What is sent is printed from
// the parsed tree, so a server with a wider grammar cannot read it another way.
func Query(query, label, value string) (string, error) {
	tree, err := parser.ParseExpr(query)
	if err != nil {
		return "", &usage.Error{
			Cause: usage.CauseNotAllowed, Problem: fmt.Sprintf("the query runs with shared credentials or on a shared store, so it must be standard PromQL (%.200s)", err),
			Fix: "correct it, or have an administrator set the guardrail in an AttuneDefaults",
		}
	}
	var notAllowed error
	parser.Inspect(tree, func(node parser.Node, _ []parser.Node) error {
		if selector, ok := node.(*parser.VectorSelector); ok {
			notAllowed = restrict(selector, label, value)
		}
		return notAllowed
	})
	if notAllowed != nil {
		return "", notAllowed
	}
	return tree.String(), nil
}

// restrict fails for a selector that could only match nothing, since an error says more.
func restrict(selector *parser.VectorSelector, label, value string) error {
	var kept []*labels.Matcher
	for _, matcher := range selector.LabelMatchers {
		if matcher.Name != label {
			kept = append(kept, matcher)
		} else if !matcher.Matches(value) {
			return &usage.Error{
				Cause: usage.CauseNotAllowed, Problem: fmt.Sprintf("the query runs with shared credentials or on a shared store, so it may read only series with %s=%q", label, value),
				Fix: "remove its other matcher on that label, or have an administrator set the guardrail in an AttuneDefaults",
			}
		}
	}
	kept = append(kept, &labels.Matcher{Type: labels.MatchEqual, Name: label, Value: value})
	selector.LabelMatchers = kept
	return nil
}
