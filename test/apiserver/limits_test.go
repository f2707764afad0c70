package apiserver_test

import (
	"fmt"
	"strings"
	"testing"

	"attune.io/attune/test/sandbox"
)

func TestAPolicyIsTakenAtEachLimitAndRefusedByFieldBeyondIt(t *testing.T) {
	t.Parallel()
	ns := sandbox.Shared(t).Namespace(t)
	const prometheus, export = "metricsSource.prometheus.", "updateStrategy.export."
	for _, c := range []struct {
		field string
		most  int
		// value holds the items, and each item its number.
		value, item string
	}{
		{"excludedContainers", 100, "[%s]", "c#,"},
		{"containerPolicies", 100, "[%s]", "{containerName: c#},"},
		{prometheus + "headers", 32, "{%s}", "h#: v,"},
		{prometheus + "queryParameters", 32, "{%s}", "p#: v,"},
		{prometheus + "matchers", 32, "{%s}", "m#: v,"},
		{prometheus + "labelNames.pod", 128, "%s", "p"},
		{prometheus + "sigv4", 2048, "{region: eu-west-1, roleArn: %s}", "r"},
		{"metricsSource.vpa.name", 253, "%s", "v"},
		{export + "pullRequest", 255, "{repository: a/b, labels: [%s]}", "l"},
		{"updateStrategy.sloGuardrails", 20, "[%s]", "{name: s#, query: up, threshold: 1},"},
		{"updateStrategy.sloGuardrails", 4096, "[{name: s, threshold: 1, query: %s}]", "u"},
		{"updateStrategy.schedule.windows", 24, "[%s]", `{start: "01:00", end: "02:00"},`},
		{export + "helmValues", 200, "[%s]", "{workload: w#, container: app, file: values.yaml, path: resources},"},
	} {
		apply := func(count int) error {
			var items strings.Builder
			for i := range count {
				items.WriteString(strings.ReplaceAll(c.item, "#", fmt.Sprint(i)))
			}
			spec := strings.ReplaceAll(c.field, ".", ": {") + ": " + fmt.Sprintf(c.value, &items) + strings.Repeat("}", strings.Count(c.field, "."))
			return ns.TryApply("apiVersion: attune.io/v1alpha1\nkind: AttunePolicy\nmetadata: {name: web}\nspec: {targetRef: {kind: Deployment, name: web}, " + spec + "}")
		}
		if err := apply(c.most); err != nil {
			t.Errorf("%s at %d: %v", c.field, c.most, err)
		}
		if err := apply(c.most + 1); err == nil || !strings.Contains(err.Error(), "spec."+c.field) || !strings.Contains(err.Error(), fmt.Sprint(" ", c.most, " ")) {
			t.Errorf("%s beyond %d: got %v", c.field, c.most, err)
		}
	}
}
