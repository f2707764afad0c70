package edit

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"attune.io/attune/internal/yamltext"
)

// catalog is the objects that a repository's manifests, kustomizations and deployers make.
type catalog struct {
	*store

	// ownerKinds are the kinds of the custom resources that own a target.
	ownerKinds map[string]bool

	kustomizations map[string]*kustomization
	// uses counts the references of kustomizations to each file and directory.
	uses map[string]int
	// visits counts the kustomizations built, which diamonds can multiply.
	visits   int
	patterns map[string]*regexp.Regexp

	objects, variants []*object
	// named finds them by their last name, everNamed by any, and custom finds custom resources.
	named, everNamed map[kindAndName][]*object
	custom           map[string][]*object
	hasObjects       map[string]bool

	// The rest may hold a workload that is not found.
	broken               []*sighting
	brokenNamed          map[string][]*sighting
	brokenKustomizations []*kustomization
	// skipped is the first file in scope that could not be read.
	skipped *Problem
}

func newCatalog(files *store, targets []Target) *catalog {
	t := &catalog{
		store: files, ownerKinds: map[string]bool{}, kustomizations: map[string]*kustomization{}, uses: map[string]int{}, patterns: map[string]*regexp.Regexp{},
		named: map[kindAndName][]*object{}, everNamed: map[kindAndName][]*object{}, custom: map[string][]*object{}, hasObjects: map[string]bool{},
		brokenNamed: map[string][]*sighting{},
	}
	for _, target := range targets {
		if owner, owned := target.operator(); owned {
			t.ownerKinds[owner.Kind] = true
		}
	}
	t.searchOutside(targets)
	t.readKustomizations()
	t.findObjects()
	return t
}

// mayHoldObjects spares the parser most documents: it looks for a kind that matters after each
// "kind", and in a small document for requests, which any operator's resource may have.
func (t *catalog) mayHoldObjects(text string) bool {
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
func (t *catalog) objectsIn(name string, owner *kustomization) []*object {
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
func (t *catalog) installersIn(name string, owner *kustomization) []*object {
	if _, wanted := slices.BinarySearch(t.outside, name); !wanted {
		return nil
	}
	return only(t.objectsIn(name, owner), (*object).installs)
}

func (t *catalog) findObjects() {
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
}

func (t *catalog) index() {
	for _, o := range slices.Concat(t.objects, t.variants) {
		name := o.identity().name
		t.named[kindAndName{o.kind, name}] = append(t.named[kindAndName{o.kind, name}], o)
		if _, known := kinds[o.kind]; !known && o.apiVersion != "" {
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
