package edit

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/yamltext"
)

var kustomizationNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// kustomization is a directory that Kustomize builds. Attune follows it by itself,
// as Kustomize does not say which line set a value, and needs every remote base.
type kustomization struct {
	dir, file string
	document  *yamltext.Document
	root      *yamltext.Node
	err       error
	// deploys is set for a deployer's options, and shared if those also serve others.
	deploys, shared bool
}

func (k *kustomization) isComponent() bool {
	return k != nil && k.root.Get("kind").Text() == "Component"
}

func (k *kustomization) resolve(reference *yamltext.Node) string {
	if reference.Text() == "" {
		return ""
	}
	return path.Join(k.dir, reference.Text())
}

func (k *kustomization) list(keys ...string) []*yamltext.Node {
	var items []*yamltext.Node
	for _, key := range keys {
		items = append(items, k.root.Get(key).Items()...)
	}
	return items
}

// references lists the files and directories that it names.
func (k *kustomization) references() []string {
	var names []string
	for _, entry := range k.list("resources", "bases", "components", "patchesStrategicMerge", "patches", "patchesJson6902") {
		if entry.Kind() == yamltext.Map {
			entry = entry.Get("path")
		}
		if name := k.resolve(entry); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// readKustomizations reads all of the repository's, since one outside the scope
// may share a base that is within it.
func (t *catalog) readKustomizations() {
	for _, name := range t.regular {
		if slices.Contains(kustomizationNames, path.Base(name)) {
			t.kustomizations[path.Dir(name)] = &kustomization{dir: path.Dir(name), file: name}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(t.kustomizations)) {
		k := t.kustomizations[dir]
		if t.readKustomization(k); k.err != nil {
			t.brokenKustomizations = append(t.brokenKustomizations, k)
		}
		for _, name := range k.references() {
			// Kustomize refuses to build on a directory from beneath it, so that is only a fixture.
			if !within(name, dir) || name != t.scope {
				t.uses[name]++
			}
		}
	}
}

func (t *catalog) readKustomization(k *kustomization) {
	var f *yamltext.File
	if f, k.err = t.open(k.file); k.err != nil {
		return
	}
	for _, k.document = range f.Documents {
		if k.root, k.err = t.keep(k.document); k.err != nil || k.root.Kind() != yamltext.Null {
			return
		}
	}
}

// maxVisits stops bases that include each other many times over.
const maxVisits = 20_000

// build returns what a kustomization renders. A component is given the objects
// that its parent has so far. Outside the scope, only what leads into it is read.
func (t *catalog) build(k *kustomization, objects []*object, parents []*kustomization) []*object {
	if t.visits++; t.visits > maxVisits && t.failure == nil {
		t.failure = ErrTooMuch
	}
	if t.failure != nil || slices.Contains(parents, k) {
		return objects
	}
	parents = append(slices.Clone(parents), k)
	entered := slices.ContainsFunc(parents, func(p *kustomization) bool { return t.inScope(p.file) })
	hidden := len(k.list("helmCharts")) > 0
	for _, entry := range k.list("resources", "bases") {
		switch name := k.resolve(entry); {
		case t.kustomizations[name] != nil:
			objects = append(objects, t.build(t.kustomizations[name], nil, parents)...)
		case t.entries[name] == nil:
			hidden = true
		case entered || t.inScope(name):
			objects = append(objects, t.objectsIn(name, k)...)
		default:
			objects = append(objects, t.installersIn(name, k)...)
		}
	}
	objects = t.generateConfigMaps(k, objects)
	for _, entry := range k.list("helmCharts") {
		id := identity{cmp.Or(entry.Get("releaseName").Text(), "release-name"), entry.Get("namespace").Text()}
		objects = append(objects, t.entryObject(kindHelmChart, entry, id, k))
	}
	for _, entry := range k.list("components") {
		if component := t.kustomizations[k.resolve(entry)]; component != nil {
			objects = t.build(component, objects, parents)
		}
	}
	if len(objects) == 0 && !(hidden && entered) {
		return nil
	}
	return t.transform(k, objects, hidden && entered)
}

// generateConfigMaps adds those that are made of files, as they may hold a chart's values.
func (t *catalog) generateConfigMaps(k *kustomization, objects []*object) []*object {
	for _, entry := range k.list("configMapGenerator") {
		id := identity{entry.Get("name").Text(), entry.Get("namespace").Text()}
		o := &object{kind: kindConfigMap, apiVersion: "v1", identities: []identity{id}, labels: map[string]string{}, generated: map[string]string{}}
		o.layers = []*layer{t.layerAt(manifestLayer, entry, k)}
		same := func(other *object) bool { return other.kind == kindConfigMap && other.identities[0].name == id.name }
		if behavior := entry.Get("behavior").Text(); behavior == "merge" || behavior == "replace" {
			if i := slices.IndexFunc(objects, same); i >= 0 && behavior == "merge" {
				maps.Copy(o.generated, objects[i].generated)
			}
			objects = slices.DeleteFunc(objects, same)
		}
		for _, literal := range entry.Get("literals").Items() {
			delete(o.generated, strings.Split(literal.Text(), "=")[0])
		}
		for _, file := range entry.Get("files").Items() {
			key, name, renamed := strings.Cut(file.Text(), "=")
			if !renamed {
				key, name = path.Base(key), key
			}
			o.generated[key] = path.Join(k.dir, name)
		}
		if t.charge(objectCost) {
			objects = append(objects, o)
		}
	}
	return objects
}

// transform follows Kustomize's order: patches, names and labels, JSON patches,
// then replacements and plugins.
func (t *catalog) transform(k *kustomization, objects []*object, hidden bool) []*object {
	for _, p := range t.patches(k, "patchesStrategicMerge", "patches") {
		// A patch for something in a remote base is all that shows of it.
		if !t.attach(p, objects) && hidden && p.target == nil {
			if o := newObject(p.layer.node()); o != nil {
				o.layers = []*layer{p.layer}
				objects = append(objects, o)
			}
		}
	}
	otherWriter := t.otherWriter(k)
	for _, o := range objects {
		id := o.identity()
		known := id
		id.name = k.root.Get("namePrefix").Text() + id.name + k.root.Get("nameSuffix").Text()
		if namespace := k.root.Get("namespace").Text(); namespace != "" {
			id.namespace = namespace
		}
		o.identities = append(o.identities, id)
		if !k.isComponent() && !k.deploys {
			o.levels = append(o.levels, level{kustomization: k, identity: known, renders: id, layers: len(o.layers)})
		}
		maps.Copy(o.labels, stringMap(k.root.Get("commonLabels")))
		for _, entry := range k.list("labels") {
			maps.Copy(o.labels, stringMap(entry.Get("pairs")))
		}
		o.mergesByName = o.mergesByName || k.root.Get("openapi") != nil && !o.installs()
		if otherWriter != nil {
			o.otherWriter = otherWriter
		}
	}
	for _, p := range t.patches(k, "patchesJson6902") {
		p.layer.late = true
		t.attach(p, objects)
	}
	return objects
}

var mentionsSizes = regexp.MustCompile(`\b(requests|limits)\b|[./]resources\b`)

// otherWriter finds a replacement or a transformer that may set resources.
func (t *catalog) otherWriter(k *kustomization) *Problem {
	var mentions func(n *yamltext.Node) bool
	mentions = func(n *yamltext.Node) bool {
		if f, err := t.open(k.resolve(n)); err == nil && mentionsSizes.Match(f.Bytes()) {
			return true
		}
		return mentionsSizes.MatchString(n.Text()) || slices.ContainsFunc(n.Items(), mentions)
	}
	if !slices.ContainsFunc(k.list("replacements", "transformers"), mentions) {
		return nil
	}
	return &Problem{
		Cause: Templated, Files: []string{k.file},
		Message: "a replacement or transformer may set the resources", Fix: "set them with a patch",
	}
}

func stringMap(n *yamltext.Node) map[string]string {
	values := map[string]string{}
	for i, key := range n.Keys() {
		values[key] = n.Items()[i].Text()
	}
	return values
}

// Climb says how many directories above a tree its kustomizations reach. A
// caller that has no repository root uses it to find the bases.
func Climb(dir fs.FS) int {
	t, err := load(dir, ".")
	if err != nil {
		return 0
	}
	levels := 0
	for name := range t.uses {
		levels = max(levels, strings.Count(name+"/", "../"))
	}
	return levels
}
