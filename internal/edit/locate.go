package edit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"attune.io/attune/internal/yamltext"
)

// locate tries the surest sign first: a mapping, the workload's owner, the release that
// its labels name, a manifest of its name, and last any chart that renders it.
func (t *tree) locate(target Target, container string) (place, *Problem) {
	if mapping, ok := helmValuesOf(target, container); ok {
		return t.locateMapped(mapping, target)
	}
	owner, owned := target.operator()
	if owned {
		if o, problem := t.find(target, owner.Kind, owner.Name); problem != nil {
			return place{}, problem
		} else if o != nil {
			return t.locateInOperator(o, owner, target, container)
		}
	}
	if named := only(t.releases, func(r *release) bool { return r.isNamedBy(target) }); len(named) > 0 {
		return t.locateInReleases(named, target, container)
	}
	if o, problem := t.findWorkload(target); problem != nil {
		return place{}, problem
	} else if o != nil {
		return locateInManifest(o, container)
	}
	if likely := t.likelyReleases(target); len(likely) > 0 {
		return t.locateInReleases(likely, target, container)
	}
	if problem := cmp.Or(t.inBase(target, nil), t.inOtherNamespace(target)); problem != nil {
		return place{}, problem
	}
	if p, problem, found := t.locateInCharts(target, container); found {
		return p, problem
	}
	return place{}, t.notFound(target)
}

// likelyReleases are those that the instance label names, or else that render the workload.
func (t *tree) likelyReleases(target Target) []*release {
	if target.instance()+target.helmRelease()+target.fluxRelease().name+target.application().name != "" {
		return only(t.releases, func(r *release) bool { return r.mayBeNamedBy(target) })
	}
	return only(t.releases, func(r *release) bool {
		if !r.identity().fits(identity{r.name, target.Namespace}) {
			return false
		}
		_, renders := t.rendering(r).find(target)
		return renders
	})
}

// resourcesPath leads to the resources of a container that a workload's manifest has.
func resourcesPath(manifest *yamltext.Node, container string) (yamltext.Path, bool) {
	spec := yamltext.Keys(kinds[manifest.Get("kind").Text()].podSpec...)
	if container == PodLevel {
		return spec.Then(yamltext.Key("resources")), len(spec) > 0
	}
	for _, list := range containerLists {
		if at := spec.Then(yamltext.Key(list), yamltext.Named(container)); manifest.Find(at) != nil {
			return at.Then(yamltext.Key("resources")), true
		}
	}
	return nil, false
}

// resourcePaths does so for each container, and for the pod.
func resourcePaths(manifest *yamltext.Node) (paths []yamltext.Path) {
	spec := manifest.Get(kinds[manifest.Get("kind").Text()].podSpec...)
	names := []string{PodLevel}
	for _, list := range containerLists {
		for _, c := range spec.Get(list).Items() {
			names = append(names, c.Get("name").Text())
		}
	}
	for _, name := range names {
		if at, found := resourcesPath(manifest, name); found {
			paths = append(paths, at)
		}
	}
	return paths
}

func locateInManifest(o *object, container string) (place, *Problem) {
	at, found := resourcesPath(o.value(), container)
	if !found {
		return place{}, noContainer(o.file(), container)
	}
	return place{object: o, path: at}, nil
}

func noContainer(file, container string) *Problem {
	return &Problem{
		Cause: NotFound, Files: []string{file},
		Message: fmt.Sprintf("the manifest has no container %q", container),
		Fix:     "if a webhook injects it, set its size there, or list it in excludedContainers",
	}
}

// findWorkload returns the manifest that holds a workload's pod template, or nil.
func (t *tree) findWorkload(target Target) (*object, *Problem) {
	o, problem := t.find(target, string(target.Kind), target.Name)
	if o == nil {
		return nil, problem
	}
	if ref := o.value().Get("spec", "workloadRef"); ref != nil {
		return t.find(target, ref.Get("kind").Text(), ref.Get("name").Text())
	}
	// An overlay that keeps its base's name may be for another cluster, and the base for this one.
	if o.deployer == nil && !target.runs(o.value()) {
		if problem := t.inBase(target, func(base *yamltext.Node) bool { return target.runs(base) }); problem != nil && o.root() != t.scope {
			return nil, problem
		}
	}
	return o, nil
}

// runs reports whether the cluster has a manifest's sizes.
func (t Target) runs(manifest *yamltext.Node) bool {
	for container := range t.Sizes {
		if at, _ := resourcesPath(manifest, container); !t.agreement(container, manifest.Find(at)).exact() {
			return false
		}
	}
	return true
}

// find returns the object of a kind and name that the target's cluster has, or nil.
func (t *tree) find(target Target, kind, name string) (*object, *Problem) {
	if problem := t.unreadable(kind, name); problem != nil {
		return nil, problem
	}
	objects := only(t.named[kindAndName{kind, name}], func(o *object) bool { return o.identity().fits(identity{name, target.Namespace}) })
	if len(objects) == 0 {
		return nil, nil
	}
	objects = prefer(objects, func(o *object) bool { return o.deployer != nil && o.deployer.isNamedBy(target) })
	return t.choose(objects, kind, func(o *object) bool { return o.identity().namespace == target.Namespace })
}

// choose returns the one object, unless several fit alike, or a kustomization that
// cannot be read may build on it.
func (t *tree) choose(objects []*object, kind string, inNamespace func(*object) bool) (*object, *Problem) {
	objects = prefer(objects, func(o *object) bool { return o.root() == t.scope })
	objects = prefer(objects, func(o *object) bool {
		return slices.ContainsFunc(o.levels, func(l level) bool { return l.dir == t.scope })
	})
	objects = prefer(prefer(objects, t.reachesScope), inNamespace)
	// A deployer that adds no patch leaves the same files to edit.
	objects = only(objects, func(o *object) bool {
		return !slices.ContainsFunc(objects, func(other *object) bool {
			return other.plain == o || other != o && other.plain != nil && other.plain == o.plain && !o.hasDeployedLayers() &&
				!other.hasDeployedLayers() && slices.Index(o.plain.variants, other) < slices.Index(o.plain.variants, o)
		})
	})
	if len(objects) > 1 {
		var files []string
		for _, o := range objects {
			if files = append(files, o.file()); o.hasDeployedLayers() {
				files = append(files, o.deployer.file)
			}
		}
		return nil, &Problem{
			Cause: Ambiguous, Files: firstFiles(files),
			Message: fmt.Sprintf("%d manifests could be this %s", len(objects), kind),
			Fix:     "name the directory that this cluster uses, or give each manifest its namespace",
		}
	}
	manifest := objects[0].layers[0].file
	for _, k := range t.brokenKustomizations {
		if path.Dir(manifest) == k.dir || len(objects[0].levels) < 2 && strings.Contains(string(t.files[k.file].before), path.Base(path.Dir(manifest))) {
			return nil, problemIn(k.file, k.err)
		}
	}
	return objects[0], nil
}

// reachesScope reports whether any file of an object's may change.
func (t *tree) reachesScope(o *object) bool {
	return slices.ContainsFunc(o.layers, func(l *layer) bool { return t.inScope(l.file) }) ||
		slices.ContainsFunc(o.levels, func(l level) bool { return t.inScope(l.file) })
}

// inBase finds a kustomization that renders the workload, and that another builds on.
func (t *tree) inBase(target Target, accepts func(*yamltext.Node) bool) *Problem {
	for _, o := range t.everNamed[kindAndName{string(target.Kind), target.Name}] {
		for i, l := range slices.Backward(o.levels[:max(len(o.levels)-1, 0)]) {
			if t.inScope(l.file) && l.renders.fits(target.identity()) && (accepts == nil || accepts(o.valueOf(o.layers[:l.layers]))) {
				return sharedBase(l.file, o.levels[i+1].file)
			}
		}
	}
	return nil
}

func sharedBase(files ...string) *Problem {
	return &Problem{
		Cause: Shared, Files: files, Message: "the workload is in a kustomization that others build on",
		Fix: "name this cluster's overlay; if it has none, give it one",
	}
}

// inOtherNamespace finds a manifest that has the workload's name, and another namespace.
func (t *tree) inOtherNamespace(target Target) *Problem {
	for _, o := range t.named[kindAndName{string(target.Kind), target.Name}] {
		if id := o.identity(); !id.fits(target.identity()) && target.chartLabel() == "" {
			return &Problem{
				Cause: NotFound, Files: []string{o.file()},
				Message: fmt.Sprintf("the manifest of this name is for namespace %q", id.namespace), Fix: "name the directory that this namespace uses",
			}
		}
	}
	return nil
}

func firstFiles(files []string) []string {
	const maxListed = 5
	slices.Sort(files)
	if files = slices.Compact(files); len(files) > maxListed {
		return append(files[:maxListed:maxListed], fmt.Sprintf("%d more", len(files)-maxListed))
	}
	return files
}

// only returns the items that pass a test.
func only[T any](items []T, passes func(T) bool) (kept []T) {
	for _, item := range items {
		if passes(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// prefer is only, unless that would leave none.
func prefer[T any](items []T, passes func(T) bool) []T {
	if kept := only(items, passes); len(kept) > 0 {
		return kept
	}
	return items
}
