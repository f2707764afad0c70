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

func (t *catalog) patches(k *kustomization, keys ...string) []patch {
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
			l.shared = t.uses[name] > 1 || k.isComponent() || k.shared
			patches = append(patches, patch{layer: l, target: target})
		}
	}
	return patches
}

func (t *catalog) patchDocuments(name string, inline *yamltext.Node) (roots []*yamltext.Node, err error) {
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
		t.hold(d)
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
func (t *catalog) attach(p patch, objects []*object) bool {
	selected := 0
	var own *yamltext.Node
	if p.unreadable == nil {
		own = p.layer.node()
	}
	for _, o := range objects {
		switch {
		case p.unreadable != nil && (p.target == nil || t.selects(p.target, o)):
			o.otherWriter = p.unreadable
		case p.unreadable != nil:
		case p.target != nil && t.selects(p.target, o), p.target == nil && isPatchFor(own, o):
			o.layers = append(o.layers, p.layer)
			selected++
		}
	}
	p.layer.shared = p.layer.shared || selected > 1
	return selected > 0 || p.unreadable != nil
}

func isPatchFor(n *yamltext.Node, o *object) bool {
	name, namespace := n.Get("metadata", "name").Text(), n.Get("metadata", "namespace").Text()
	return n.Get("kind").Text() == o.kind && slices.ContainsFunc(o.identities, func(id identity) bool {
		return id.name == name && cmp.Or(id.namespace, "default") == cmp.Or(namespace, "default")
	})
}

// matches reads a pattern as a patch's target does. An empty one matches anything.
func (t *catalog) matches(pattern, value string) bool {
	if !strings.ContainsAny(pattern, `\.+*?()|[]{}^$`) {
		return pattern == "" || pattern == value
	}
	if _, known := t.patterns[pattern]; !known {
		t.patterns[pattern], _ = regexp.Compile("^(?:" + pattern + ")$") // a bad pattern fails the build
	}
	return t.patterns[pattern] != nil && t.patterns[pattern].MatchString(value)
}

func (t *catalog) selects(target *yamltext.Node, o *object) bool {
	matches := func(key, value string) bool { return t.matches(target.Get(key).Text(), value) }
	// Kustomize tries only the first identity and the present one.
	either := func(key string, value func(identity) string) bool {
		return matches(key, value(o.identities[0])) || matches(key, value(o.identity()))
	}
	selects := func(key, field string, added map[string]string) bool {
		if target.Get(key).Text() == "" {
			return true
		}
		set := stringMap(o.value().Get("metadata", field))
		maps.Copy(set, added)
		selector, err := labels.Parse(target.Get(key).Text())
		return err == nil && selector.Matches(labels.Set(set))
	}
	version := o.apiVersion[strings.LastIndex(o.apiVersion, "/")+1:]
	return matches("kind", o.kind) && matches("group", o.group()) && matches("version", version) &&
		either("name", func(id identity) string { return id.name }) &&
		either("namespace", func(id identity) string { return cmp.Or(id.namespace, "default") }) &&
		selects("labelSelector", "labels", o.labels) && selects("annotationSelector", "annotations", nil)
}
