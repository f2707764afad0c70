package edit

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"attune.io/attune/internal/yamltext"
)

// release is one installation of a chart.
type release struct {
	// object is what installs it, such as a HelmRelease. It is nil for a chart that nothing in the tree installs.
	object          *object
	file            string
	name, namespace string
	// chart is the chart's name, if that is known, and dir its directory, if it is in the tree.
	chart, dir string
	// sources give its values, and a later one wins.
	sources []*source
	// withoutDefaults is set if the chart's own values.yaml is not read.
	withoutDefaults bool

	// patches are applied to what Helm renders.
	patches []laterPatch

	blocks []block
	// unplaced holds the containers of its workloads for which no block is named.
	unplaced []job
	rendered *chartRendering
	// compared is set once the other releases of a chart that a pipeline installs were looked for.
	compared bool
}

// helm is the tree's charts, and the releases that give them values.
type helm struct {
	*tree

	engines Engines
	// known holds the targets and their neighbours.
	known []Target

	releases    []*release
	valuesFiles map[string]*object
	// readers holds the HelmReleases and Applications that read each values file.
	readers map[string][]*object
	// lone holds a release for each mapped file that none reads.
	lone    map[string]*release
	charts  []string
	guesses map[guess][]*release
	// faults holds the first reason why a chart that a pipeline installs could not be tried.
	faults     map[string]*Problem
	keptValues int
}

func newHelm(objects *tree, engines Engines, targets []Target) *helm {
	t := &helm{
		tree: objects, engines: engines, known: withNeighbours(targets),
		valuesFiles: map[string]*object{}, readers: map[string][]*object{}, lone: map[string]*release{}, guesses: map[guess][]*release{},
		faults: map[string]*Problem{},
	}
	t.findReleases()
	return t
}

func withNeighbours(targets []Target) (all []Target) {
	seen := map[Workload]bool{}
	if len(targets) > 0 {
		targets = slices.Concat(targets, targets[0].Neighbours)
	}
	for _, target := range targets {
		if !seen[target.Workload] {
			seen[target.Workload], all = true, append(all, target)
		}
	}
	return all
}

// findReleases reads what installs charts, and notes the readers of values files.
func (t *helm) findReleases() {
	for _, o := range slices.Concat(t.objects, t.variants) {
		switch o.kind {
		case kindHelmRelease:
			t.releases = append(t.releases, t.fluxRelease(o))
		case kindApplication:
			t.releases = append(t.releases, t.argoReleases(o)...)
		case kindHelmChart:
			t.releases = append(t.releases, t.kustomizeRelease(o))
		}
	}
	for _, name := range only(slices.Concat(t.manifests, t.outside), isHelmfile) {
		t.releases = append(t.releases, t.helmfileReleases(name)...)
	}
	for _, r := range t.releases {
		for _, s := range r.sources {
			// Two readers are enough to tell that a file is shared.
			if readers := t.readers[s.file]; s.role <= valuesFile && len(readers) < 2 && !slices.ContainsFunc(readers, r.isOf) {
				t.readers[s.file] = append(t.readers[s.file], cmp.Or(r.object.plain, r.object))
			}
		}
	}
}

// install points a release at a chart's directory, if there is one.
func (t *helm) install(r *release, dir string) {
	if t.isChart(dir) {
		r.dir, r.chart = dir, cmp.Or(t.chartMetadata(dir).Get("name").Text(), r.chart)
		if defaults := path.Join(dir, "values.yaml"); t.entries[defaults] != nil && !r.withoutDefaults {
			r.sources = append(r.sources, &source{role: chartDefaults, file: defaults})
		}
	}
}

// fluxRelease follows helm-controller's order: the chart's values files, valuesFrom, values,
// and last the entries of valuesFrom that have a targetPath.
func (t *helm) fluxRelease(o *object) *release {
	id, spec := o.identity(), o.value().Get("spec")
	chart, target := spec.Get("chart", "spec"), spec.Get("targetNamespace").Text()
	r := &release{
		object: o, file: o.file(), namespace: cmp.Or(target, id.namespace), chart: chart.Get("chart").Text(),
		name: cmp.Or(spec.Get("releaseName").Text(), strings.TrimPrefix(target+"-"+id.name, "-")), withoutDefaults: len(chart.Get("valuesFiles").Items()) > 0,
	}
	if kind := chart.Get("sourceRef", "kind").Text(); kind == "GitRepository" || kind == "Bucket" {
		r.chart = path.Base(r.chart)
		t.install(r, repositoryPath(chart.Get("chart").Text()))
	}
	for _, file := range chart.Get("valuesFiles").Items() {
		if r.dir != "" {
			r.sources = append(r.sources, &source{role: valuesFile, file: repositoryPath(file.Text())})
		}
	}
	// These are packed into the chart, which is by default built again only for a new version.
	for _, s := range r.sources {
		s.readOnly = chart.Get("reconcileStrategy").Text() != "Revision"
	}
	var single []*source
	for _, reference := range spec.Get("valuesFrom").Items() {
		s := t.valuesFrom(o, reference)
		if at, err := yamltext.ParsePath(reference.Get("targetPath").Text()); err == nil {
			s.only, single = at, append(single, s)
		} else {
			r.sources = append(r.sources, s)
		}
	}
	r.sources = slices.Concat(r.sources, []*source{{role: inline, file: o.file(), object: o, at: yamltext.Keys("spec", "values")}}, single)
	for _, renderer := range spec.Get("postRenderers").Items() {
		options := kustomization{root: renderer.Get("kustomize")}
		for _, entry := range options.list("patches", "patchesStrategicMerge", "patchesJson6902") {
			body := cmp.Or(entry.Find(yamltext.Keys("patch").Then(yamltext.Inside(0))), entry)
			r.patches = append(r.patches, laterPatch{cmp.Or(t.fileOf(entry), r.file), entry.Get("target"), body})
		}
	}
	return r
}

// valuesFrom finds a ConfigMap that a HelmRelease reads. A Secret's values stay unseen.
func (t *helm) valuesFrom(release *object, reference *yamltext.Node) *source {
	unseen := &source{role: inline, file: release.file()}
	found := slices.DeleteFunc(slices.Clone(t.everNamed[kindAndName{reference.Get("kind").Text(), reference.Get("name").Text()}]), func(o *object) bool {
		return o.deployer != release.deployer || !o.identity().fits(identity{o.identity().name, release.identity().namespace})
	})
	if found = prefer(found, func(o *object) bool { return o.root() == release.root() }); len(found) != 1 {
		return unseen
	}
	configMap, key := found[0], cmp.Or(reference.Get("valuesKey").Text(), "values.yaml")
	single := reference.Get("targetPath") != nil
	switch {
	case configMap.generated == nil && single:
		return &source{role: inline, file: configMap.file(), object: configMap, at: yamltext.Keys("data", key)}
	case configMap.generated == nil:
		return &source{role: embedded, file: configMap.file(), object: configMap, at: yamltext.Keys("data", key).Then(yamltext.Inside(0))}
	case single || len(configMap.layers) > 1 || configMap.generated[key] == "":
		return unseen
	}
	return &source{role: valuesFile, file: configMap.generated[key]}
}

func applicationSources(application *yamltext.Node) []yamltext.Path {
	var sources []yamltext.Path
	for i := range application.Get("spec", "sources").Items() {
		sources = append(sources, yamltext.Keys("spec", "sources").Then(yamltext.Index(i)))
	}
	if len(sources) == 0 {
		return []yamltext.Path{yamltext.Keys("spec", "source")}
	}
	return sources
}

// argoReleases follows Argo CD's order: valueFiles, then valuesObject, or values where
// there is none, then parameters, and last the parameters in the chart's directory.
func (t *helm) argoReleases(o *object) (releases []*release) {
	application := o.value()
	for _, at := range applicationSources(application) {
		from := application.Find(at)
		if !t.isChartSource(from) {
			continue
		}
		helm, helmAt := from.Get("helm"), at.Then(yamltext.Key("helm"))
		r := &release{
			object: o, file: o.file(), name: cmp.Or(helm.Get("releaseName").Text(), o.identity().name), chart: from.Get("chart").Text(),
			namespace: cmp.Or(helm.Get("namespace").Text(), application.Get("spec", "destination", "namespace").Text()),
		}
		if r.chart == "" {
			t.install(r, repositoryPath(from.Get("path").Text()))
		}
		for _, file := range helm.Get("valueFiles").Items() {
			name := argoValuesFile(r, file.Text())
			if t.entries[name] != nil || helm.Get("ignoreMissingValueFiles").Text() != "true" || isTemplate(name) || strings.Contains(name, "*") {
				r.sources = append(r.sources, &source{role: valuesFile, file: name})
			}
		}
		values := &source{role: inline, file: r.file, object: o, at: helmAt.Then(yamltext.Key("valuesObject"))}
		if helm.Get("valuesObject").Kind() == yamltext.Null && strings.TrimSpace(helm.Get("values").Text()) != "" {
			values.at = helmAt.Then(yamltext.Key("values"), yamltext.Inside(0))
		}
		r.sources = append(append(r.sources, values), parametersOf(o, helmAt.Then(yamltext.Key("parameters")))...)
		for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + o.identity().name + ".yaml"} {
			if overrides, problem := t.valuesFile(path.Join(r.dir, name)); problem == nil && r.dir != "" {
				r.sources = append(r.sources, parametersOf(overrides, yamltext.Keys("helm", "parameters"))...)
			}
		}
		releases = append(releases, r)
	}
	return releases
}

// argoValuesFile is empty for a file within a chart that is not in the tree.
func argoValuesFile(r *release, name string) string {
	switch _, inRepository, _ := strings.Cut(name, "/"); {
	case strings.HasPrefix(name, "$"), r.dir != "" && strings.HasPrefix(name, "/"):
		return repositoryPath(inRepository)
	case r.dir != "":
		return path.Join(r.dir, name)
	}
	return ""
}

// parametersOf reads a list of names and values.
func parametersOf(o *object, list yamltext.Path) (sources []*source) {
	for i, parameter := range o.value().Find(list).Items() {
		if only, err := yamltext.ParsePath(parameter.Get("name").Text()); err == nil {
			forced, _ := strconv.ParseBool(parameter.Get("forceString").Text())
			at := list.Then(yamltext.Index(i), yamltext.Key("value"))
			sources = append(sources, &source{role: inline, file: o.file(), object: o, at: at, only: only, text: forced})
		}
	}
	return sources
}

// laterPatch has no target if its body names the object.
type laterPatch struct {
	file         string
	target, body *yamltext.Node
}

// overridingPatch finds a patch that may have the last word on a workload's sizes.
func (t *helm) overridingPatch(r *release, target Target) *Problem {
	for _, p := range r.patches {
		kind, name := cmp.Or(p.target, p.body).Get("kind").Text(), cmp.Or(p.target, p.body.Get("metadata")).Get("name").Text()
		if t.matches(kind, string(target.Kind)) && t.matches(name, target.Name) && mentionsSizes.MatchString(p.body.Flow()) {
			return &Problem{
				Cause: Templated, Files: []string{p.file},
				Message: "a patch sets the resources after Helm", Fix: "move them from that patch into the values",
			}
		}
	}
	return nil
}
