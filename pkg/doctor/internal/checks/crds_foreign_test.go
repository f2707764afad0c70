package checks

import (
	"strings"
	"testing"
)

func TestOnlyCRDsThatNoReleaseOfOursExplainsAreForeign(t *testing.T) {
	with := func(fields ...string) *schemaNode {
		node := &schemaNode{Properties: map[string]*schemaNode{}}
		for _, field := range fields {
			node.Properties[field] = &schemaNode{}
		}
		return node
	}
	type kinds = map[string]*schemaNode
	own := kinds{"Policy": with("a", "b"), "Record": with("a")}
	for name, c := range map[string]struct {
		served map[string]kinds
		want   string
	}{
		"none":              {nil, ""},
		"this release":      {map[string]kinds{"v1alpha1": own}, ""},
		"an older one":      {map[string]kinds{"v1alpha1": {"Policy": with("a")}}, ""},
		"a newer one":       {map[string]kinds{"v1alpha1": {"Policy": with("a", "b", "c"), "Record": with("a"), "New": with()}, "v1": own}, ""},
		"other fields":      {map[string]kinds{"v1alpha1": {"Policy": with("a", "x"), "Record": with("a")}}, "Policy.x"},
		"more, and no kind": {map[string]kinds{"v1alpha1": {"Policy": with("a", "b", "x")}}, "Policy.x"},
		"another kind":      {map[string]kinds{"v1alpha1": {"Tuning": with("a")}}, "Tuning"},
		"another version":   {map[string]kinds{"v1": {"Policy": with("a", "b")}}, "Policy v1"},
	} {
		if got := strings.Join(foreignSigns(own, c.served), ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
