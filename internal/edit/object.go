package edit

import (
	"path"
	"slices"
	"strings"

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
		kindHPA:               {group: "autoscaling"},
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
	// store is nil for a layer whose document is not from a file.
	store *store
}

func (t *catalog) layerAt(kind layerKind, n *yamltext.Node, owner *kustomization) *layer {
	document, at := n.Origin()
	return &layer{kind: kind, file: t.owners[document], document: document, at: at, owner: owner, store: t.store}
}

func (l *layer) node() *yamltext.Node {
	if l.store != nil {
		l.store.hold(l.document)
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
