package checks

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/yaml"

	"attune.io/attune/charts"
	"attune.io/attune/internal/text"
	"attune.io/attune/pkg/api/v1alpha1"
	"attune.io/attune/pkg/doctor/internal/check"
	"attune.io/attune/pkg/doctor/internal/view"
)

const (
	crdFiles = "attune/crds/*.yaml"
	// All else works without this one, so its absence has a check that no other needs.
	clusterPolicyResource = "attuneclusterpolicies"
)

var applyCRDs = kubectl("apply", "--server-side", "--force-conflicts", "-f", "charts/attune/crds")

func crdsInstalled(ctx context.Context, v *view.View) (check.Outcome, error) {
	// First, since the fix for missing or old CRDs would overwrite another operator's.
	if finding, found := foreignCRDs(ctx, v); found {
		return check.Found(finding), nil
	}
	served, err := v.Served(ctx, v1alpha1.GroupVersion)
	if err != nil {
		return check.Outcome{}, err
	}
	files, err := fs.Glob(charts.CRDs, crdFiles)
	// All else works without the ledger, whose own check asks for its CRDs.
	files = slices.DeleteFunc(files, func(file string) bool { return strings.Contains(file, "_attuneledger") && !ledgerServed(served) })
	// Likewise without requests, which the undo check asks for.
	files = slices.DeleteFunc(files, func(file string) bool {
		return strings.Contains(file, "_"+requestResource) && !served[requestResource].Served
	})
	var missing []string
	for _, file := range files {
		// The generator names each file GROUP_RESOURCE.yaml.
		_, resource, _ := strings.Cut(strings.TrimSuffix(path.Base(file), ".yaml"), "_")
		if !served[resource].Served && resource != clusterPolicyResource {
			missing = append(missing, resource)
		}
	}
	if len(missing) == 0 && !served[clusterPolicyResource].Served {
		return check.Fine("the CRDs of the namespaces' own policies are installed"), err
	} else if len(missing) == 0 {
		return check.Fine("all %d CRDs are installed", len(files)), err
	}
	cause := "Attune's CRDs are not installed"
	if len(missing) < len(files)-1 {
		cause = "there is no CRD for " + text.List(missing, len(missing))
	}
	return check.Found(check.Finding{
		Severity: check.Fail, Cause: cause,
		Fix: "install the chart, or apply the CRDs from a checkout of the release", Commands: applyCRDs,
		Effect: crdsApplied,
	}), nil
}

// schemaNode is as much of an OpenAPI schema as says what it accepts.
type schemaNode struct {
	Properties           map[string]*schemaNode `json:"properties"`
	Items                *schemaNode            `json:"items"`
	AdditionalProperties mapValues              `json:"additionalProperties"`
}

// mapValues is the schema of a map's values, which may be written as a boolean.
type mapValues struct{ schema *schemaNode }

func (m *mapValues) UnmarshalJSON(data []byte) error {
	if len(data) == 0 || data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, &m.schema)
}

// lacking lists the fields of n that served does not have.
func (n *schemaNode) lacking(served *schemaNode, at string) (fields []string) {
	switch {
	case n == nil:
		return nil
	case served == nil:
		return []string{at}
	}
	for _, name := range slices.Sorted(maps.Keys(n.Properties)) {
		fields = append(fields, n.Properties[name].lacking(served.Properties[name], at+"."+name)...)
	}
	return slices.Concat(fields, n.Items.lacking(served.Items, at), n.AdditionalProperties.schema.lacking(served.AdditionalProperties.schema, at))
}

// publishedSchemas returns each kind's schema in one version of the group. Every user may
// read these, unlike the CRDs.
func publishedSchemas(ctx context.Context, v *view.View, live *view.Live, version string) (map[string]*schemaNode, error) {
	return view.Once(v, "schemas of "+version, func() (map[string]*schemaNode, error) {
		var published struct {
			Components struct {
				Schemas map[string]*schemaNode `json:"schemas"`
			} `json:"components"`
		}
		err := live.GetJSON(ctx, "/openapi/v3/apis/"+v1alpha1.GroupVersion.Group+"/"+version, &published)
		if apierrors.IsNotFound(err) {
			return nil, &view.Unavailable{Reason: "the API server has not published the CRDs' schemas yet"}
		}
		byKind := map[string]*schemaNode{}
		for name, schema := range published.Components.Schemas {
			if kind, inGroup := strings.CutPrefix(name, "io.attune."+version+"."); inGroup && !strings.HasSuffix(kind, "List") {
				byKind[kind] = schema
			}
		}
		return byKind, err
	})
}

func lackingFields(ctx context.Context, v *view.View, live *view.Live) (fields []string, err error) {
	published, err := publishedSchemas(ctx, v, live, v1alpha1.GroupVersion.Version)
	if err != nil {
		return nil, err
	}
	schemas, err := ownSchemas()
	for _, kind := range slices.Sorted(maps.Keys(schemas)) {
		if served := published[kind]; served != nil {
			fields = append(fields, schemas[kind].lacking(served, kind)...)
		}
	}
	return fields, err
}

// ownSchemas holds this version's schema of each kind.
var ownSchemas = sync.OnceValues(func() (map[string]*schemaNode, error) {
	files, err := fs.Glob(charts.CRDs, crdFiles)
	schemas := map[string]*schemaNode{}
	for _, file := range files {
		kind, schema, err := readCRD(file)
		if err != nil {
			return nil, err
		}
		schemas[kind] = schema
	}
	return schemas, err
})

func readCRD(file string) (kind string, schema *schemaNode, err error) {
	var crd struct {
		Spec struct {
			Names    struct{ Kind string }
			Versions []struct {
				Name   string
				Schema struct{ OpenAPIV3Schema *schemaNode }
			}
		}
	}
	data, err := charts.CRDs.ReadFile(file)
	if err == nil {
		err = yaml.Unmarshal(data, &crd)
	}
	for _, version := range crd.Spec.Versions {
		if version.Name == v1alpha1.GroupVersion.Version {
			schema = version.Schema.OpenAPIV3Schema
		}
	}
	return crd.Spec.Names.Kind, schema, err
}

func crdsCurrent(ctx context.Context, v *view.View) (check.Outcome, error) {
	fields, err := view.Ask(v, "fields that the CRDs lack", func(live *view.Live) ([]string, error) { return lackingFields(ctx, v, live) })
	if err != nil || len(fields) == 0 {
		return check.Fine("the CRDs have every field of this version"), err
	}
	finding := check.Finding{
		Severity: check.Fail,
		Cause:    fmt.Sprintf("the CRDs are older than the agent, so the API server drops %s", text.List(fields, 3)),
		Fix:      "Helm does not upgrade CRDs; apply them from a checkout of the agent's release", Commands: applyCRDs,
		Effect: crdsApplied,
	}
	agents, _ := view.Agents(ctx, v) // Without an agent, the plugin's version is the measure.
	switch {
	case len(agents) == 0:
		finding.Severity = check.Warn
		finding.Cause = fmt.Sprintf("the CRDs are older than this plugin, and lack %s", text.List(fields, 3))
	case older(agents[0].Version, v.Plugin):
		return check.Skip("only a plugin of the agent's version, %s, knows which fields it needs", agents[0].Version), nil
	}
	return check.Found(finding), nil
}

// older is false where either is not a release's version.
func older(a, b string) bool {
	first, firstErr := utilversion.ParseSemantic(a)
	second, secondErr := utilversion.ParseSemantic(b)
	return firstErr == nil && secondErr == nil && first.LessThan(second)
}
