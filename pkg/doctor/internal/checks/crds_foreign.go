package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

// foreignCRDs finds another operator's CRDs in Attune's API group.
func foreignCRDs(ctx context.Context, v *view.View) (check.Finding, bool) {
	// Where the schemas cannot be read, crds-current says so.
	signs, _ := view.Ask(v, "fields of another operator", func(live *view.Live) ([]string, error) {
		var group metav1.APIGroup
		if err := live.GetJSON(ctx, "/apis/"+v1alpha1.GroupVersion.Group, &group); err != nil {
			return nil, err
		}
		served := map[string]map[string]*schemaNode{}
		for _, version := range group.Versions {
			schemas, err := publishedSchemas(ctx, v, live, version.Version)
			if err != nil {
				return nil, err
			}
			served[version.Version] = schemas
		}
		own, err := ownSchemas()
		return foreignSigns(own, served), err
	})
	return check.Finding{
		Severity: check.Fail,
		Cause: fmt.Sprintf("another operator has CRDs in the API group %s, with %s; the two cannot share a cluster",
			v1alpha1.GroupVersion.Group, text.List(signs, 3)),
		Fix:      "do not apply Attune's CRDs over them; uninstall that operator and its CRDs first, or use only scan, which needs none",
		Commands: kubectl("api-resources", "--api-group", v1alpha1.GroupVersion.Group),
	}, len(signs) > 0
}

// foreignSigns lists the served kinds and fields that are not ours, if no release of ours can
// explain them. Releases only add, so a newer one also has all that this one has.
func foreignSigns(own map[string]*schemaNode, served map[string]map[string]*schemaNode) (signs []string) {
	ours, newer := served[v1alpha1.GroupVersion.Version], true
	for kind, schema := range own {
		newer = newer && len(schema.lacking(ours[kind], kind)) == 0
	}
	if newer {
		return nil
	}
	for _, version := range slices.Sorted(maps.Keys(served)) {
		for _, kind := range slices.Sorted(maps.Keys(served[version])) {
			if version == v1alpha1.GroupVersion.Version {
				signs = append(signs, served[version][kind].lacking(own[kind], kind)...)
			} else {
				signs = append(signs, kind+" "+version)
			}
		}
	}
	return signs
}
