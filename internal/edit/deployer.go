package edit

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/yamltext"
)

// deployer is a Flux Kustomization or a source of an Argo CD Application. It names a
// directory, and may rename and patch what is there as one more kustomization would.
type deployer struct {
	kustomization
	object *object
	// repository tells apart those that read different repositories.
	repository string
}

func (d *deployer) isNamedBy(target Target) bool {
	if d.object.kind == kindFluxKustomization {
		return d.object.identity().fits(target.fluxKustomization())
	}
	return d.object.identity().fits(cmp.Or(target.application(), identity{name: target.instance()}))
}

// repositoryPath reads a path from the repository's root, as Flux and Argo CD write it.
func repositoryPath(parts ...string) string {
	return cmp.Or(strings.TrimPrefix(path.Join("/", path.Join(parts...)), "/"), ".")
}

func (t *catalog) deployersOf(o *object) (deployers []*deployer) {
	add := func(dir, repository string, options *yamltext.Node) {
		shared := len(o.layers) > 1 || o.layers[0].shared || slices.ContainsFunc(o.levels, func(l level) bool { return t.uses[l.dir] > 1 })
		k := kustomization{dir: repositoryPath(dir), file: o.layers[0].file, root: options, deploys: true, shared: shared}
		deployers = append(deployers, &deployer{kustomization: k, object: o, repository: repository})
	}
	switch o.kind {
	case kindFluxKustomization:
		spec := o.value().Get("spec")
		add(spec.Get("path").Text(), spec.Get("sourceRef", "name").Text(), spec.Set("namespace", yamltext.String(spec.Get("targetNamespace").Text())))
	case kindApplication:
		for _, at := range applicationSources(o.value()) {
			if source := o.value().Find(at); source.Get("path") != nil && !t.isChartSource(source) {
				add(source.Get("path").Text(), source.Get("repoURL").Text(), source.Get("kustomize"))
			}
		}
	}
	return deployers
}

// deploy gives each object a variant for each deployer of its directory. The object
// itself stays, as a deployer may mean the same path in another repository.
func (t *catalog) deploy() {
	byRoot := map[string][]*object{}
	var deployers []*deployer
	for _, o := range t.objects {
		byRoot[o.root()] = append(byRoot[o.root()], o)
		deployers = append(deployers, t.deployersOf(o)...)
	}
	roots := slices.Sorted(maps.Keys(byRoot))
	for _, d := range deployers {
		k := t.kustomizations[d.dir]
		if _, built := byRoot[d.dir]; k != nil && !built && t.uses[d.dir] > 0 {
			byRoot[d.dir] = t.build(k, nil, nil)
		}
		objects := byRoot[d.dir]
		if k == nil {
			for _, root := range roots {
				if within(d.dir, root) {
					objects = append(objects, byRoot[root]...)
				}
			}
		}
		t.deployWith(d, objects)
	}
	t.noteParents()
}

// noteParents marks what a deployer applies if its own deployer gives it a patch on sizes.
func (t *catalog) noteParents() {
	parents := map[*object]*Problem{}
	for _, v := range t.variants {
		for _, l := range v.layers {
			if l.deployed && v.kind != kindHelmRelease && v.installs() && mentionsSizes.MatchString(l.node().Flow()) {
				parents[v.plain] = &Problem{
					Cause: Templated, Files: []string{l.file},
					Message: "a patch of what deploys the workload may set the resources", Fix: "set them in the workload's own overlay",
				}
			}
		}
	}
	for _, v := range t.variants {
		v.otherWriter = cmp.Or(parents[v.deployer.object], v.otherWriter)
	}
}

func (t *catalog) deployWith(d *deployer, objects []*object) {
	var variants []*object
	for _, o := range objects {
		if !t.charge(objectCost) {
			return
		}
		v := *o
		v.identities, v.layers, v.labels = slices.Clip(o.identities), slices.Clip(o.layers), maps.Clone(o.labels)
		v.deployer, v.plain, v.variants = d, o, nil
		variants = append(variants, &v)
	}
	for _, entry := range d.list("components") {
		if component := t.kustomizations[d.resolve(entry)]; component != nil {
			variants = t.build(component, variants, nil)
		}
	}
	for _, v := range t.transform(&d.kustomization, variants, false) {
		if v.plain == nil {
			v.deployer = d
		} else {
			v.plain.variants = append(v.plain.variants, v)
			for _, l := range v.layers[len(v.plain.layers):] {
				l.deployed = true
			}
		}
		t.variants = append(t.variants, v)
	}
}

// twin is another deployment of the same files under another name or namespace.
func (o *object) twin() *object {
	if o.plain == nil {
		return nil
	}
	for _, other := range o.plain.variants {
		if other.deployer.repository == o.deployer.repository && other.identity() != o.identity() {
			return other
		}
	}
	return nil
}

// maxFilesOutside bounds the search for deployers outside the scope, since each file
// is a call to the forge.
const maxFilesOutside = 500

var deployerPath = regexp.MustCompile(`(?i)cluster|flux|argo|bootstrap|application|appset|helmfile|(^|/)(ks|apps?)\.ya?ml$`)

// searchOutside picks the files outside the scope that may say how it is deployed.
func (t *catalog) searchOutside(targets []Target) {
	names := map[string]bool{}
	for _, target := range targets {
		for _, name := range []string{target.helmRelease(), target.fluxKustomization().name, target.fluxRelease().name, target.application().name, target.instance()} {
			if name != "" {
				names[name] = true
			}
		}
	}
	if len(names) == 0 {
		t.outside = nil
		return
	}
	var named, likely []string
	for _, file := range t.outside {
		if names[strings.TrimSuffix(path.Base(file), path.Ext(file))] {
			named = append(named, file)
		} else if deployerPath.MatchString(file) {
			likely = append(likely, file)
		}
	}
	slices.SortStableFunc(likely, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	t.outside = slices.Concat(named, likely)
	t.outside = t.outside[:min(len(t.outside), maxFilesOutside)]
	slices.Sort(t.outside)
}
