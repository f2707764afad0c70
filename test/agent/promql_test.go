package agent_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"attune.io/attune/test/sandbox/prom"
)

// series is one result's labels.
type series = map[string]string

func query(server *prom.Server, expr string) ([]series, error) {
	response, err := http.PostForm(server.URL+"/api/v1/query", url.Values{"query": {expr}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Error string
		Data  struct{ Result []struct{ Metric series } }
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, err
	}
	if len(answer.Data.Result) == 0 {
		return nil, fmt.Errorf("%s gives nothing %s", expr, answer.Error)
	}
	found := make([]series, len(answer.Data.Result))
	for i, result := range answer.Data.Result {
		found[i] = result.Metric
	}
	return found, nil
}

var (
	grouping = regexp.MustCompile(`\b(?:by|on|without|ignoring) *\(([^)]*)\)`)
	// word is a name with the matchers or the opening bracket that follow it.
	word      = regexp.MustCompile(`\b[a-zA-Z_][\w:]*(\{[^}]*\}| *\()?`)
	operators = []string{"and", "or", "unless", "offset", "bool"}
)

// selectorsAndGroups returns an expression's selectors, and the labels by which it groups.
// Any word that is no function or operator counts as a metric, however it is spelled.
func selectorsAndGroups(expr string) (selectors, labels []string) {
	for _, clause := range grouping.FindAllStringSubmatch(expr, -1) {
		labels = append(labels, strings.Fields(strings.ReplaceAll(clause[1], ",", " "))...)
	}
	for _, found := range word.FindAllString(grouping.ReplaceAllString(expr, ""), -1) {
		if !strings.HasSuffix(found, "(") && !slices.Contains(operators, found) {
			selectors = append(selectors, found)
		}
	}
	return selectors, labels
}

// checkExists fails on a metric, a matched value or a grouping label that
// Prometheus has never seen. An "or vector(0)" cannot hide one.
func checkExists(server *prom.Server, expr string) error {
	selectors, labels := selectorsAndGroups(expr)
	if len(selectors) == 0 {
		return fmt.Errorf("%s reads no metric", expr)
	}
	for _, selector := range selectors {
		found, err := query(server, "last_over_time("+selector+"[1h])")
		if err != nil {
			return err
		}
		labels = slices.DeleteFunc(labels, func(label string) bool { return found[0][label] != "" })
	}
	if len(labels) > 0 {
		return fmt.Errorf("%s groups by %v, which its metrics lack", expr, labels)
	}
	return nil
}

func checkThatMistakesAreCaught(t *testing.T, server *prom.Server) {
	t.Helper()
	for _, wrong := range []string{
		"count(attune_compliance == 0) or vector(0)",
		"absent(atune_leader == 1)",
		"attune_leader unless attune_follower offset 1h",
		`sum(attune_workload_data{state="Rotten"}) or vector(0)`,
		"sum by (team) (attune_workloads)",
	} {
		if checkExists(server, wrong) == nil {
			t.Errorf("%s passes", wrong)
		}
	}
}
