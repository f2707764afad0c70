package settings

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"attune.io/attune/pkg/api/v1alpha1"
)

// resolveGroupBy returns nil if no layer has the block. An empty one counts: it asks for one size.
func resolveGroupBy(layers stack[v1alpha1.GroupBy]) *v1alpha1.GroupBy {
	if layers = layers.nearest(); !layers.present() {
		return nil
	}
	label := scalar(layers, "nodeLabel", func(g *v1alpha1.GroupBy) string { return g.NodeLabel })
	if label.text == "" {
		setting{run: layers.run, field: strings.TrimSuffix(layers.path, "."), text: "{}", origin: layers.layers[0].origin}.list()
	}
	isKey := func(key string) bool { return len(validation.IsQualifiedName(key)) == 0 }
	return &v1alpha1.GroupBy{NodeLabel: label.matching(isKey, "must be the key of a node label, without a value", "topology.kubernetes.io/zone")}
}
