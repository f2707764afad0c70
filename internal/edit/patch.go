package edit

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"attune.io/attune/internal/yamltext"
)

// patch is one document of a kustomization's patches.
type patch struct {
	layer *layer
	// target selects objects. Without one, the patch's own metadata does.
	target *yamltext.Node
	// unreadable is set in place of a layer's content.
	unreadable *Problem
}

func (t *tree) patches(k *kustomization, keys ...string) []patch {
	var patches []patch
	for _, entry := range k.list(keys...) {
		file, inline, target := entry.Get("path"), entry.Get("patch"), entry.Get("target")
		if entry.Kind() == yamltext.Scalar && strings.Contains(entry.Text(), "\n") {
			inline = entry
		} else if entry.Kind() == yamltext.Scalar {
			file = entry
		}
		name := k.resolve(file)
		roots, err := t.patchDocuments(name, inline)
		if err != nil {
			patches = append(patches, patch{layer: &layer{}, target: target, unreadable: problemIn(cmp.Or(name, k.file), err)})
		}
		for _, root := range roots {
			kind := mergeLayer
			if root.Kind() == yamltext.List {
				kind = jsonPatchLayer
			}
			l := t.layerAt(kind, root, k)
			l.shared = t.uses[name] > 1 || k.isComponent()
			patches = append(patches, patch{layer: l, target: target})
		}
	}
	return patches
}

func (t *tree) patchDocuments(name string, inline *yamltext.Node) (roots []*yamltext.Node, err error) {
	blank := func(n *yamltext.Node) bool { return n.Kind() == yamltext.Null }
	if name == "" {
		roots, err = inline.Embedded()
		return slices.DeleteFunc(roots, blank), err
	}
	f, err := t.open(name)
	if err != nil {
		return nil, err
	}
	for _, d := range f.Documents {
		root, err := d.Root()
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	return slices.DeleteFunc(roots, blank), nil
}

// attach adds the patch to the objects that it selects, and reports whether it
// is accounted for.
func (p patch) attach(objects []*object) bool {
	selected := 0
	for _, o := range objects {
		switch {
		case p.unreadable != nil && (p.target == nil || p.targets(o)):
			o.otherWriter = p.unreadable
		case p.unreadable != nil:
		case p.target != nil && p.targets(o), p.target == nil && p.names(o):
			o.layers = append(o.layers, p.layer)
			selected++
		}
	}
	p.layer.shared = p.layer.shared || selected > 1
	return selected > 0 || p.unreadable != nil
}

func (p patch) names(o *object) bool {
	n := p.layer.node()
	name, namespace := n.Get("metadata", "name").Text(), n.Get("metadata", "namespace").Text()
	return n.Get("kind").Text() == o.kind && slices.ContainsFunc(o.identities, func(id identity) bool {
		return id.name == name && cmp.Or(id.namespace, "default") == cmp.Or(namespace, "default")
	})
}

func (p patch) targets(o *object) bool {
	matches := func(key, value string) bool {
		pattern := p.target.Get(key).Text()
		matched, _ := regexp.MatchString("^(?:"+pattern+")$", value) // a bad pattern fails the build
		return matched || pattern == ""
	}
	// Kustomize tries only the first identity and the present one.
	either := func(key string, value func(identity) string) bool {
		return matches(key, value(o.identities[0])) || matches(key, value(o.identity()))
	}
	selects := func(key, field string, added map[string]string) bool {
		if p.target.Get(key).Text() == "" {
			return true
		}
		set := stringMap(o.value().Get("metadata", field))
		maps.Copy(set, added)
		selector, err := labels.Parse(p.target.Get(key).Text())
		return err == nil && selector.Matches(labels.Set(set))
	}
	version := o.apiVersion[strings.LastIndex(o.apiVersion, "/")+1:]
	return matches("kind", o.kind) && matches("group", kinds[o.kind].group) && matches("version", version) &&
		either("name", func(id identity) string { return id.name }) &&
		either("namespace", func(id identity) string { return cmp.Or(id.namespace, "default") }) &&
		selects("labelSelector", "labels", o.labels) && selects("annotationSelector", "annotations", nil)
}
