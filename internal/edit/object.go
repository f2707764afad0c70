package edit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/yamltext"
)

// The kinds that hold a chart's values.
const (
	kindHelmRelease = "HelmRelease"
	kindApplication = "Application"
	// kindPodTemplate is one of the kinds that a Rollout may refer to.
	kindPodTemplate = "PodTemplate"
)

type kindInfo struct {
	group   string
	podSpec []string
	// builtIn kinds have a schema in Kustomize, which merges their containers by name.
	builtIn bool
}

var (
	kinds = knownKinds()
	// mentionsKind spares the parser most documents.
	mentionsKind = regexp.MustCompile(`\b(` + strings.Join(slices.Sorted(maps.Keys(kinds)), "|") + `)\b`)
)

func knownKinds() map[string]kindInfo {
	known := map[string]kindInfo{
		kindPodTemplate: {podSpec: []string{"template", "spec"}, builtIn: true},
		kindHelmRelease: {group: "helm.toolkit.fluxcd.io"},
		kindApplication: {group: "argoproj.io"},
	}
	for _, k := range workload.Kinds {
		known[string(k.Name)] = kindInfo{group: k.GVK.Group, podSpec: append(slices.Clone(k.TemplatePath), "spec"), builtIn: !k.Optional}
	}
	return known
}

// identity is an object's name and namespace at one stage of a build.
type identity struct{ name, namespace string }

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
}

// level is a kustomization with the identity that its patches know an object by.
type level struct {
	*kustomization
	identity identity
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
}

func (t *tree) layerAt(kind layerKind, n *yamltext.Node, owner *kustomization) *layer {
	document, at := n.Origin()
	return &layer{kind: kind, file: t.owners[document], document: document, at: at, owner: owner}
}

func (l *layer) node() *yamltext.Node {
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

// newObject returns nil for a kind that holds no sizes.
func newObject(n *yamltext.Node) *object {
	kind, apiVersion := n.Get("kind").Text(), n.Get("apiVersion").Text()
	info, known := kinds[kind]
	if group, _, grouped := strings.Cut(apiVersion, "/"); !known || grouped && group != info.group {
		return nil
	}
	id := identity{n.Get("metadata", "name").Text(), n.Get("metadata", "namespace").Text()}
	return &object{kind: kind, apiVersion: apiVersion, identities: []identity{id}, labels: map[string]string{}, mergesByName: info.builtIn}
}

// objectsIn reads the manifests in a file. What cannot be read is left for
// unreadable to report, if it turns out to matter.
func (t *tree) objectsIn(name string, owner *kustomization) []*object {
	f, err := t.open(name)
	if err != nil {
		return nil
	}
	var objects []*object
	var collect func(n *yamltext.Node)
	collect = func(n *yamltext.Node) {
		if o := newObject(n); o != nil {
			manifest := t.layerAt(manifestLayer, n, owner)
			manifest.shared = t.uses[name] > 1
			o.layers = []*layer{manifest}
			objects = append(objects, o)
		} else if strings.HasSuffix(n.Get("kind").Text(), "List") {
			for _, item := range n.Get("items").Items() {
				collect(item)
			}
		}
	}
	for _, d := range f.Documents {
		if mentionsKind.MatchString(d.Text()) {
			root, _ := d.Root()
			collect(root)
		}
	}
	return objects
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
}
