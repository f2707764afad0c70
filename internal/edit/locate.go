package edit

import (
	"cmp"
	"fmt"
	"slices"

	"attune.io/attune/pkg/api/v1alpha1"

	"attune.io/attune/internal/yamltext"
)

// locate tries the surest sign first: a mapping, the workload's owner, the release that
// its labels name, a manifest of its name, and last any chart that renders it.
func (t *planner) locate(target Target, container string) (place, *Problem) {
	if mapping, ok := helmValuesOf(target, container); ok {
		return t.locateMapped(mapping, target)
	}
	if target.Kind == v1alpha1.KindLabelled && target.Live != nil {
		return place{}, &Problem{
			Cause: NotFound, Message: "a label makes these pods one workload, so no one manifest has their size",
			Fix: "set it by hand in " + target.Live.Source(),
		}
	}
	owner, owned := target.operator()
	if owned {
		if o, problem := t.find(target, owner.Kind, owner.Name); problem != nil {
			return place{}, problem
		} else if o != nil {
			return locateInOperator(o, owner, target, container)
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
func (t *planner) likelyReleases(target Target) []*release {
	if target.releaseTags() != "" {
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
	if len(spec) == 0 {
		return nil, false
	}
	if container == PodLevel {
		return spec.Then(yamltext.Key("resources")), true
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
