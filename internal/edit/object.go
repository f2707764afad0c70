package edit

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/yamltext"
)

// The kinds, besides workloads, that a size may come from.
const (
	kindHelmRelease       = "HelmRelease"
	kindFluxKustomization = "Kustomization"
	kindApplication       = "Application"
	kindApplicationSet    = "ApplicationSet"
	kindConfigMap         = "ConfigMap"
	// kindPodTemplate is one of the kinds that a Rollout may refer to.
	kindPodTemplate = "PodTemplate"
)

type kindInfo struct {
	group   string
	podSpec []string
	// builtIn kinds have a schema in Kustomize, which merges their containers by name.
	builtIn bool
}

var kinds = knownKinds()

func knownKinds() map[string]kindInfo {
	known := map[string]kindInfo{
		kindPodTemplate:       {podSpec: []string{"template", "spec"}, builtIn: true},
		kindConfigMap:         {},
		kindFluxKustomization: {group: "kustomize.toolkit.fluxcd.io"},
		kindApplicationSet:    {group: "argoproj.io"},
		kindHelmRelease:       {group: "helm.toolkit.fluxcd.io"},
		kindApplication:       {group: "argoproj.io"},
	}
	for _, k := range workload.Kinds {
		known[string(k.Name)] = kindInfo{group: k.GVK.Group, podSpec: append(slices.Clone(k.TemplatePath), "spec"), builtIn: !k.Optional}
	}
	return known
}

// identity is an object's name and namespace at one stage of a build.
type identity struct{ name, namespace string }

// fits reports whether what the files call so can be the other in a cluster.
func (id identity) fits(other identity) bool {
	return id.name == other.name && id.name != "" &&
		(id.namespace == other.namespace || id.namespace == "" || other.namespace == "" || isTemplate(id.namespace))
}

type kindAndName struct{ kind, name string }

// object is a manifest as one route through the overlays renders it.
type object struct {
	kind, apiVersion string
	// identities ends with the one that reaches the cluster.
	identities []identity
	// labels holds those that kustomizations add.
	labels map[string]string
	// layers are the manifest, if it can be seen, and then its patches in order.
	layers []*layer
	// levels are the kustomizations that it passes through, innermost first.
	levels []level
	// mergesByName is set if a patch's containers are merged, and do not replace the list.
	mergesByName bool
	// otherWriter is a reason to think that something else sets its resources.
	otherWriter *Problem
	// generated holds, for a ConfigMap from a generator, the file behind each key.
	generated map[string]string

	// An object as a deployer applies it is a variant of the plain one.
	deployer *deployer
	plain    *object
	variants []*object
}

// level is a kustomization with the identity that its patches know an object by.
type level struct {
	*kustomization
	identity identity
	// renders is the identity that it gives the object, which has so many layers by then.
	renders identity
	layers  int
}

type layerKind int

const (
	manifestLayer layerKind = iota
	mergeLayer
	jsonPatchLayer
)

// layer is a manifest or a patch.
type layer struct {
	kind     layerKind
	file     string
	document *yamltext.Document
	at       yamltext.Path
	// owner is the kustomization that names it, or nil.
	owner *kustomization
	// late patches run after those in the owner's "patches".
	late bool
	// shared layers shape other objects too.
	shared bool
	// deployed layers are a deployer's, and run after every kustomization.
	deployed bool
	// tree is nil for a layer whose document is not from a file.
	tree *tree
}

func (t *tree) layerAt(kind layerKind, n *yamltext.Node, owner *kustomization) *layer {
	document, at := n.Origin()
	return &layer{kind: kind, file: t.owners[document], document: document, at: at, owner: owner, tree: t}
}

func (l *layer) node() *yamltext.Node {
	if l.tree != nil {
		l.tree.hold(l.document)
	}
	root, _ := l.document.Root() // it parsed when the layer was made
	return root.Find(l.at)
}

func (o *object) identity() identity { return o.identities[len(o.identities)-1] }

// file is the file that a person would look in.
func (o *object) file() string {
	if len(o.levels) > 1 {
		return o.levels[len(o.levels)-1].file
	}
	return o.layers[0].file
}

// root is the outermost kustomization's directory, or else the manifest's file.
func (o *object) root() string {
	if len(o.levels) > 0 {
		return o.levels[len(o.levels)-1].dir
	}
	return o.layers[0].file
}

func (o *object) group() string { return strings.TrimSuffix(path.Dir(o.apiVersion), ".") }

func (o *object) hasDeployedLayers() bool { return o.layers[len(o.layers)-1].deployed }

func (o *object) installs() bool {
	return o.kind == kindHelmRelease || o.kind == kindApplication || o.kind == kindApplicationSet || o.kind == kindFluxKustomization
}

// value is the object with all of its patches applied.
func (o *object) value() *yamltext.Node { return o.valueOf(o.layers) }

func (o *object) valueOf(layers []*layer) *yamltext.Node {
	var value *yamltext.Node
	for _, l := range layers {
		switch l.kind {
		case manifestLayer:
			value = l.node()
		case mergeLayer:
			// The name in a patch only says what it is for.
			patch := l.node()
			if metadata := patch.Get("metadata"); metadata != nil {
				patch = patch.Set("metadata", metadata.Without("name").Without("namespace"))
			}
			value = merge(value, patch, o.mergesByName)
		case jsonPatchLayer:
			value = applyJSONPatch(value, l.node())
		}
	}
	return value
}

// newObject returns nil for a kind that holds no sizes. Any custom resource may.
func newObject(n *yamltext.Node) *object {
	o := &object{kind: n.Get("kind").Text(), apiVersion: n.Get("apiVersion").Text(), labels: map[string]string{}}
	info, known := kinds[o.kind]
	group := o.group()
	custom := !known && strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") && n.Get("spec") != nil
	if !custom && (!known || group != "" && group != info.group) {
		return nil
	}
	o.identities, o.mergesByName = []identity{{n.Get("metadata", "name").Text(), n.Get("metadata", "namespace").Text()}}, info.builtIn
	return o
}

// mayHoldObjects spares the parser most documents: it looks for a kind that matters after each
// "kind", and in a small document for requests, which any operator's resource may have.
func (t *tree) mayHoldObjects(text string) bool {
	const reach, small = 80, 32 << 10
	for rest, found := text, true; found; {
		if _, rest, found = strings.Cut(rest, "kind"); !strings.HasPrefix(strings.TrimLeft(rest, `"' `), ":") {
			continue
		}
		words := strings.FieldsFunc(rest[:min(len(rest), reach)], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '*' })
		if len(text) < small && strings.Contains(text, "requests") || slices.ContainsFunc(words[:min(len(words), 3)], func(word string) bool {
			_, known := kinds[word]
			return known || t.ownerKinds[word] || word[0] == '*'
		}) {
			return true
		}
	}
	return false
}

// objectsIn reads the manifests in a file. What cannot be read is kept to be
// reported, if it turns out to matter.
func (t *tree) objectsIn(name string, owner *kustomization) []*object {
	f, err := t.open(name)
	if err != nil {
		if t.inScope(name) {
			t.skipped = cmp.Or(t.skipped, problemIn(name, err))
		}
		return nil
	}
	var objects []*object
	var collect func(n *yamltext.Node)
	collect = func(n *yamltext.Node) {
		t.hasObjects[name] = t.hasObjects[name] || n.Get("apiVersion") != nil
		if strings.HasSuffix(n.Get("kind").Text(), "List") && n.Get("items") != nil {
			for _, item := range n.Get("items").Items() {
				collect(item)
			}
		} else if o := newObject(n); o != nil && t.charge(objectCost) {
			manifest := t.layerAt(manifestLayer, n, owner)
			manifest.shared = t.uses[name] > 1
			o.layers = []*layer{manifest}
			objects = append(objects, o)
		}
	}
	for _, d := range f.Documents {
		if t.failure != nil || !t.mayHoldObjects(d.Text()) {
			continue
		}
		t.hold(d)
		if root, err := d.Root(); err == nil {
			collect(root)
		} else if t.inScope(name) && t.charge(objectCost) {
			t.broken = append(t.broken, new(sight(name, d.Text(), err)))
		}
	}
	return objects
}

// installersIn reads a file outside the scope for what it says of how the scope is deployed.
func (t *tree) installersIn(name string, owner *kustomization) []*object {
	if _, wanted := slices.BinarySearch(t.outside, name); !wanted {
		return nil
	}
	return only(t.objectsIn(name, owner), (*object).installs)
}

func (t *tree) findObjects() {
	for _, dir := range slices.Sorted(maps.Keys(t.kustomizations)) {
		if k := t.kustomizations[dir]; t.uses[dir] == 0 && !k.isComponent() {
			t.objects = append(t.objects, t.build(k, nil, nil)...)
		}
	}
	for _, name := range t.manifests {
		if t.uses[name] == 0 {
			t.objects = append(t.objects, t.objectsIn(name, nil)...)
		}
	}
	for _, name := range t.outside {
		if t.uses[name] == 0 {
			t.objects = append(t.objects, t.installersIn(name, nil)...)
		}
	}
	for _, o := range only(t.objects, func(o *object) bool { return o.kind == kindApplicationSet }) {
		t.objects = append(t.objects, t.applicationsOf(o)...)
	}
	t.deploy()
	t.index()
	t.findReleases()
}

func (t *tree) index() {
	for _, o := range slices.Concat(t.objects, t.variants) {
		name := o.identity().name
		t.named[kindAndName{o.kind, name}] = append(t.named[kindAndName{o.kind, name}], o)
		if _, known := kinds[o.kind]; !known {
			t.custom[name] = append(t.custom[name], o)
		}
		for _, id := range slices.CompactFunc(slices.Clone(o.identities), func(a, b identity) bool { return a.name == b.name }) {
			t.everNamed[kindAndName{o.kind, id.name}] = append(t.everNamed[kindAndName{o.kind, id.name}], o)
		}
	}
	for _, s := range t.broken {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(s.names))) {
			t.brokenNamed[name] = append(t.brokenNamed[name], s)
		}
	}
}
