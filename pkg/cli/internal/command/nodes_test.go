package command

import (
	"context"
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"attune.io/attune/internal/text"
	"attune.io/attune/test/golden"
)

const (
	pooledNodes = "nodes/cluster.yaml"
	// nodePrices is as a spreadsheet in Europe saves it.
	nodePrices = "\ufeffInstance type;Price per hour\r\nm6i.xlarge;0,192\r\n"
)

func forbidding[L client.ObjectList](resource string) interceptor.Funcs {
	return interceptor.Funcs{List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
		if _, is := list.(L); is {
			return apierrors.NewForbidden(schema.GroupResource{Resource: resource}, "", errors.New("no rule allows it"))
		}
		return c.List(ctx, list, options...)
	}}
}

// Plans with new sizes are in test/midsize.
func TestNodesWithNoResize(t *testing.T) {
	source := noSamples(t)
	for name, c := range map[string]goldenCase{
		"text":       {env: map[string]string{"COLUMNS": "100", "LANG": "C.UTF-8"}},
		"priced":     {args: "--prices - --max-utilization 0.5", stdin: nodePrices},
		"json":       {args: `-o json --set costPricing.nodes=[{"instanceType":"m6i.xlarge","perHour":0.2}]`},
		"markdown":   {args: "-o markdown --prices -", stdin: "[{instanceType: m7i.xlarge, perHour: 1}]"},
		"no-volumes": {intercept: forbidding[*corev1.PersistentVolumeList]("persistentvolumes")},
		"no-budgets": {intercept: forbidding[*policyv1.PodDisruptionBudgetList]("poddisruptionbudgets")},
	} {
		c.args, c.file = "nodes "+c.args+source, pooledNodes
		r := c.run(t)
		if (r.code != exitFine) != (name == "no-budgets") {
			t.Errorf("%s: exit %d", name, r.code)
		}
		golden.Match(t, "testdata/nodes/"+name+".golden", r.stdout+r.stderr)
	}
}

func TestNodesMistakes(t *testing.T) {
	var all strings.Builder
	for _, args := range []string{
		"general", "--max-utilization 120", "--max-utilization 5", "--max-utilization high", "--prices absent.csv", "--prices -", "--prices - -f -",
		"--set costPricing.nodes=cheap", `--set costPricing.nodes=[{"instanceType":"m5","capacityType":"low","perHour":"5000"},{"perHour":1}]`,
	} {
		r := goldenCase{args: "nodes " + args, file: pooledNodes, stdin: "instanceType,perHour\nm5,0,2\n"}.run(t)
		if r.code != exitCouldNotRun {
			t.Errorf("%s: exit %d", args, r.code)
		}
		all.WriteString("$ kubectl attune nodes " + args + "\n" + r.stderr + r.stdout)
	}
	golden.Match(t, "testdata/nodes/mistakes.golden", all.String())
}

func TestNamesStayTextInEveryFormOfAPlan(t *testing.T) {
	const hostile = "<script>\x1b[2J\u202e\nkind: Secret"
	objects := readObjects(t, "testdata/"+pooledNodes)
	node := &corev1.Node{}
	node.Name, node.Labels = hostile, map[string]string{corev1.LabelInstanceTypeStable: hostile}
	for format, forbidden := range map[string]string{"wide": "", "json": "", "yaml": "", "markdown": " <script>", "html": "<script>"} {
		r := goldenCase{args: "nodes -o " + format + noSamples(t), objects: append(objects, node)}.run(t)
		unsafe := strings.ContainsFunc(r.stdout+r.stderr, func(r rune) bool { return r != '\n' && text.Unsafe(r) })
		injected := strings.Contains(r.stdout, "\nkind: Secret") || forbidden != "" && strings.Contains(r.stdout, forbidden)
		if r.code != exitFine || unsafe || injected || !strings.Contains(r.stdout, "script") {
			t.Errorf("%s gave exit %d and %q %q", format, r.code, r.stdout, r.stderr)
		}
		// Three pools are drawn before and after. Two nodes can go, beside the one with no pods.
		if format == "html" && (strings.Count(r.stdout, `class="plot"`) != 6 || strings.Count(r.stdout, ">can go</text>") != 3) {
			t.Errorf("the pools are drawn wrong:\n%s", r.stdout)
		}
	}
}
