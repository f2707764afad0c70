package worker

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"attune.io/attune/internal/edit"
)

// helmEngine has no client, so lookup finds nothing, and it resolves no host name.
// Its clock stands still, so that two renderings can be compared.
var helmEngine = engine.Engine{CustomTemplateFuncs: template.FuncMap{"now": func() time.Time { return time.Unix(0, 0) }}}

func helm(install edit.Install) (out edit.Rendered, err error) {
	var files []*archive.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(install.Chart)) {
		// Helm's own reader of directories drops the byte order mark.
		files = append(files, &archive.BufferedFile{Name: name, Data: []byte(strings.TrimPrefix(string(install.Chart[name]), "\ufeff"))})
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return out, err
	}
	out.Incomplete = incomplete(loaded)
	values, err := loader.LoadValues(strings.NewReader(install.Values))
	if err != nil {
		return out, err
	}
	if err := chartutil.ProcessDependencies(loaded, values); err != nil {
		return out, err
	}
	// A schema may refer to files and URLs, which its validator would fetch.
	const skipSchema = true
	release := common.ReleaseOptions{Name: install.Name, Namespace: install.Namespace, Revision: 1, IsInstall: true}
	input, err := util.ToRenderValuesWithSchemaValidation(loaded, values, release, nil, skipSchema)
	if err != nil {
		return out, err
	}
	merged, err := json.Marshal(input["Values"])
	if err != nil {
		return out, err
	}
	manifests, err := helmEngine.RenderWithContext(context.Background(), loaded, input)
	out.Values, out.Manifests = string(merged), map[string]string{}
	for name, manifest := range manifests {
		if _, inChart, _ := strings.Cut(name, "/"); path.Base(name) != "NOTES.txt" {
			out.Manifests[inChart] = manifest
		}
	}
	return out, err
}

func incomplete(c *chart.Chart) bool {
	return slices.ContainsFunc(c.Dependencies(), incomplete) || slices.ContainsFunc(c.Metadata.Dependencies, func(needed *chart.Dependency) bool {
		return !slices.ContainsFunc(c.Dependencies(), func(held *chart.Chart) bool { return held.Name() == needed.Name })
	})
}
