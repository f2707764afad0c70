package export

import (
	"testing"

	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/test/forgetest"
)

func TestARequestEditsTheValuesThatAChartReads(t *testing.T) {
	t.Parallel()
	b := newForgeBench(t, v1alpha1.ProviderGitLab)
	b.repository.Commit("main", forgetest.Files{
		webFile: "listen: 8080 # not for the chart\n", "apps/shop/values-empty.yaml": "# none\n", "apps/shop/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
		"apps/shop/values.yaml": "front: {cpu: 1}\n", "apps/shop/templates/web.yaml": manifest("Deployment", "web", "{{ .Values.front.cpu }}"),
	})
	b.expect(open, true)
	if got := b.repository.Checkout(b.branch())["apps/shop/values.yaml"]; got != "front: {cpu: 200m}\n" {
		t.Errorf("the values are %q", got)
	}
}
