package settings

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"attune.io/attune/pkg/api/v1alpha1"
)

// Guardrail is a query that must stay healthy after a resize.
type Guardrail struct {
	Name string
	// Query still holds its placeholders; see QueryFor.
	Query            string
	Threshold        float64
	Comparison       v1alpha1.Comparison
	EvaluationWindow time.Duration
	// Origin says who wrote the query.
	Origin Origin
}

// Only these three are replaced. A template engine would let whoever writes a
// policy run loops in the agent.
var placeholder = regexp.MustCompile(`\{\{\s*\.(Namespace|WorkloadName|PodName)\s*\}\}`)

// QueryFor fills in the placeholders. Kubernetes names hold no quote or backslash.
func (g Guardrail) QueryFor(namespace, workload, pod string) string {
	names := map[string]string{"Namespace": namespace, "WorkloadName": workload, "PodName": pod}
	return placeholder.ReplaceAllStringFunc(g.Query, func(found string) string {
		return names[placeholder.FindStringSubmatch(found)[1]]
	})
}

// BreachedBy reports whether a finite result is on the wrong side of the threshold.
func (g Guardrail) BreachedBy(result float64) bool {
	if math.IsInf(result, 0) {
		return false
	}
	if g.Comparison == v1alpha1.ComparisonBelow {
		return result < g.Threshold
	}
	return result > g.Threshold
}

func resolveGuardrails(s stack[strategy]) []Guardrail {
	type block = v1alpha1.SLOGuardrail
	written, list := whole(s, "sloGuardrails", func(b *strategy) []block { return b.SLOGuardrails }, func(all []block) string {
		if len(all) == 0 {
			return ""
		}
		return strconv.Itoa(len(all))
	})
	var guardrails []Guardrail
	seen := map[string]bool{}
	for i := range written {
		entry := stack[block]{run: s.run, path: fmt.Sprintf("%s[%d].", list.field, i), layers: []layered[block]{{list.origin, &written[i]}}}
		known := len(s.run.errors)
		guardrail := resolveGuardrail(entry, seen)
		if len(s.run.errors) == known {
			guardrails = append(guardrails, guardrail)
		}
		seen[guardrail.Name] = true
	}
	return guardrails
}

func resolveGuardrail(s stack[v1alpha1.SLOGuardrail], taken map[string]bool) Guardrail {
	type block = v1alpha1.SLOGuardrail
	const exampleQuery = `job:errors:ratio5m{namespace="{{ .Namespace }}"}`
	origin := s.layers[0].origin
	return Guardrail{
		Origin: origin,
		Name: scalar(s, "name", func(b *block) string { return b.Name }).require(origin, "error-rate").
			matching(func(name string) bool { return !taken[name] }, "must differ from the other guardrails' names", "error-rate"),
		Query: scalar(s, "query", func(b *block) string { return b.Query }).require(origin, exampleQuery).matching(
			func(query string) bool { return !strings.Contains(placeholder.ReplaceAllString(query, ""), "{{") },
			"may use only {{ .Namespace }}, {{ .WorkloadName }} and {{ .PodName }}", exampleQuery),
		Threshold: parsed(scalar(s, "threshold", func(b *block) v1alpha1.Decimal { return b.Threshold }).require(origin, `"0.5"`),
			`"0.5"`, readThreshold),
		Comparison: oneOf(scalar(s, "comparison", func(b *block) v1alpha1.Comparison { return b.Comparison }).or("above"),
			v1alpha1.ComparisonAbove, v1alpha1.ComparisonBelow),
		EvaluationWindow: scalar(s, "evaluationWindow", func(b *block) v1alpha1.Duration { return b.EvaluationWindow }).
			or("5m").wait("5m"),
	}
}

func readThreshold(text string) (threshold float64, problem string) {
	threshold, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(threshold) || math.IsInf(threshold, 0) {
		return 0, "must be a finite number"
	}
	return threshold, ""
}
