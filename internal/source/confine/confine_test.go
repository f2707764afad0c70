package confine

import (
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
)

var confined = map[string]string{
	`up`:                          `up{namespace="shop"}`,
	`1`:                           `1`,
	`up{namespace=~".*"}`:         `up{namespace="shop"}`,
	`up{namespace!="other"}`:      `up{namespace="shop"}`,
	`{__name__=~".+"}`:            `{__name__=~".+",namespace="shop"}`,
	"up # {namespace=\"a\"}":      `up{namespace="shop"}`,
	`a{b="}"} or on () c`:         `a{b="}",namespace="shop"} or on () c{namespace="shop"}`,
	`topk(scalar(a), b)`:          `topk(scalar(a{namespace="shop"}), b{namespace="shop"})`,
	`max_over_time(a[1h:1m])`:     `max_over_time(a{namespace="shop"}[1h:1m])`,
	`-sum(rate(a[5m] offset 1d))`: `-sum(rate(a{namespace="shop"}[5m] offset 1d))`,
}

func TestEverySelectorIsConfined(t *testing.T) {
	for query, want := range confined {
		if got, err := Query(query, "namespace", "shop"); got != want {
			t.Errorf("%s: got %s, %v", query, got, err)
		}
	}
}

func TestALabelWithDotsConfinesToo(t *testing.T) {
	if got, err := Query(`{"http.errors"}`, "k8s.namespace.name", "shop"); got != `{"k8s.namespace.name"="shop",__name__="http.errors"}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWhatCannotBeConfinedIsRefused(t *testing.T) {
	for query, says := range map[string]string{
		`a{namespace="other"} + b`:      `only series with namespace="shop"`,
		`b + a{namespace!="shop"}`:      `only series with namespace="shop"`,
		`a{b="c" or namespace="other"}`: "standard PromQL",
		`WITH (x = a) x`:                "standard PromQL",
		`info(a, {namespace="other"})`:  "standard PromQL",
		`a{namespace="shop"`:            "standard PromQL",
	} {
		if got, err := Query(query, "namespace", "shop"); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %s, %v", query, got, err)
		}
	}
}

func FuzzQuery(f *testing.F) {
	for query := range confined {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) {
		sent, err := Query(query, "namespace", "shop")
		if err != nil {
			return
		}
		tree, err := parser.ParseExpr(sent)
		if err != nil {
			return // The server would refuse it too.
		}
		for _, selector := range parser.ExtractSelectors(tree) {
			if !slices.ContainsFunc(selector, func(m *labels.Matcher) bool { return m.String() == `namespace="shop"` }) {
				t.Errorf("%q became %q", query, sent)
			}
		}
	})
}
