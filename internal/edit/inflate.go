package edit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"attune.io/attune/internal/yamltext"
)

// Kustomize and Helmfile install charts from an entry of a list, which stands here as an object of these kinds.
const (
	kindHelmChart       = "helmCharts"
	kindHelmfileRelease = "helmfile"
)

func (t *store) entryObject(kind string, entry *yamltext.Node, id identity, owner *kustomization) *object {
	document, at := entry.Origin()
	own := &layer{file: t.owners[document], document: document, at: at, owner: owner, store: t}
	return &object{kind: kind, identities: []identity{id}, labels: map[string]string{}, layers: []*layer{own}}
}

// kustomizeRelease follows Kustomize's order: valuesFile, valuesInline, then additionalValuesFiles.
func (t *helm) kustomizeRelease(o *object) *release {
	own := *o.layers[0]
	k, entry := own.owner, own.node()
	r := &release{object: o, file: k.file, name: o.identities[0].name, namespace: o.identity().namespace, chart: entry.Get("name").Text()}
	if entry.Get("repo") == nil {
		t.install(r, path.Join(k.dir, cmp.Or(k.root.Get("helmGlobals", "chartHome").Text(), "charts"), r.chart))
	}
	own.shared = slices.ContainsFunc(o.levels, func(l level) bool { return t.uses[l.dir] > 1 }) || k.isComponent()
	pair := []*source{{role: inline, file: k.file, object: &object{identities: o.identities, layers: []*layer{&own}}, at: yamltext.Keys("valuesInline")}}
	if mode := entry.Get("valuesMerge").Text(); entry.Get("valuesFile") != nil && mode != "replace" {
		if pair = slices.Insert(pair, 0, &source{role: valuesFile, file: k.resolve(entry.Get("valuesFile"))}); mode == "merge" {
			slices.Reverse(pair)
		}
	}
	r.sources = append(r.sources, pair...)
	for _, file := range entry.Get("additionalValuesFiles").Items() {
		r.sources = append(r.sources, &source{role: valuesFile, file: k.resolve(file)})
	}
	// What runs after Helm, innermost first.
	after := []*kustomization{k}
	for _, l := range o.levels {
		after = append(after, l.kustomization)
		for _, component := range l.list("components") {
			after = append(after, cmp.Or(t.kustomizations[l.resolve(component)], k))
		}
	}
	if o.deployer != nil {
		after = append(after, &o.deployer.kustomization)
	}
	for _, k := range slices.Compact(after) {
		for _, p := range t.patches(k, "patches", "patchesStrategicMerge", "patchesJson6902") {
			if p.unreadable == nil {
				r.patches = append(r.patches, laterPatch{p.layer.file, p.target, p.layer.node()})
			}
		}
	}
	return r
}

func isHelmfile(name string) bool {
	return strings.HasPrefix(path.Base(name), "helmfile") || path.Base(path.Dir(name)) == "helmfile.d"
}

// helmfileReleases follows Helmfile's order: values, secrets, then set. Templates in a helmfile are not run.
func (t *helm) helmfileReleases(name string) (releases []*release) {
	f, err := t.open(name)
	if err != nil {
		return nil
	}
	for _, d := range f.Documents {
		root, _ := t.keep(d)
		for _, entry := range root.Get("releases").Items() {
			o := t.entryObject(kindHelmfileRelease, entry, identity{entry.Get("name").Text(), entry.Get("namespace").Text()}, nil)
			r := &release{object: o, file: name, name: o.identity().name, namespace: o.identity().namespace, chart: path.Base(entry.Get("chart").Text())}
			t.install(r, path.Join(path.Dir(name), entry.Get("chart").Text()))
			for i, values := range entry.Get("values").Items() {
				s := &source{role: inline, file: name, object: o, at: yamltext.Keys("values").Then(yamltext.Index(i))}
				if values.Kind() == yamltext.Scalar {
					s = &source{role: valuesFile, file: path.Join(path.Dir(name), values.Text())}
				}
				if path.Ext(s.file) == ".gotmpl" {
					s = &source{role: inline, file: s.file}
				}
				r.sources = append(r.sources, s)
			}
			for _, key := range []string{"secrets", "inherit", "valuesTemplate", "setTemplate", "strategicMergePatches", "jsonPatches"} {
				if entry.Get(key) != nil {
					r.sources = append(r.sources, &source{role: inline, file: name})
				}
			}
			r.sources = append(r.sources, parametersOf(o, yamltext.Keys("set"))...)
			releases = append(releases, r)
		}
	}
	return releases
}
