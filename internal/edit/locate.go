package edit

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/yamltext"
)

func (t *tree) locate(target Target, container string) (place, *Problem) {
	if mapping, ok := helmValuesOf(target, container); ok {
		return t.locateValues(mapping, target.Namespace)
	}
	o, problem := t.findWorkload(string(target.Kind), target.Namespace, target.Name)
	if problem != nil {
		return place{}, problem
	}
	if ref := o.value().Get("spec", "workloadRef"); ref != nil {
		if o, problem = t.findWorkload(ref.Get("kind").Text(), target.Namespace, ref.Get("name").Text()); problem != nil {
			return place{}, problem
		}
	}
	if container == PodLevel {
		return place{object: o, path: yamltext.Keys(kinds[o.kind].podSpec...).Then(yamltext.Key("resources"))}, nil
	}
	value := o.value()
	for _, list := range containerLists {
		at := yamltext.Keys(kinds[o.kind].podSpec...).Then(yamltext.Key(list), yamltext.Named(container))
		if value.Find(at) != nil {
			return place{object: o, path: at.Then(yamltext.Key("resources"))}, nil
		}
	}
	return place{}, &Problem{
		Cause: NotFound, Files: []string{o.file()},
		Message: fmt.Sprintf("the manifest has no container %q", container),
		Fix:     "if a webhook injects it, set its size there, or list it in excludedContainers",
	}
}

func (t *tree) findWorkload(kind, namespace, name string) (*object, *Problem) {
	if problem := t.unreadable(kind, name); problem != nil {
		return nil, problem
	}
	var exact, open []*object
	for _, o := range t.objects {
		switch id := o.identity(); {
		case o.kind != kind || id.name != name:
		case id.namespace == namespace:
			exact = append(exact, o)
		case id.namespace == "" || isTemplate(id.namespace):
			open = append(open, o)
		}
	}
	if len(exact) == 0 {
		exact = open
	}
	if len(exact) == 0 {
		return nil, cmp.Or(t.inOtherNamespace(kind, name), t.notFound(kind))
	}
	return t.only(exact, kind)
}

// inOtherNamespace finds a manifest that has the workload's name, and another namespace.
func (t *tree) inOtherNamespace(kind, name string) *Problem {
	for _, o := range t.objects {
		if id := o.identity(); o.kind == kind && id.name == name {
			return &Problem{
				Cause: NotFound, Files: []string{o.file()},
				Message: fmt.Sprintf("the manifest of this name is for namespace %q", id.namespace), Fix: "name the directory that this namespace uses",
			}
		}
	}
	return nil
}

// only returns the one object, unless there are several, or a kustomization that
// cannot be read may build on it.
func (t *tree) only(objects []*object, kind string) (*object, *Problem) {
	if len(objects) > 1 {
		var files []string
		for _, o := range objects {
			files = append(files, o.file())
		}
		return nil, &Problem{
			Cause: Ambiguous, Files: firstFiles(files),
			Message: fmt.Sprintf("%d manifests could be this %s", len(objects), kind),
			Fix:     "name the directory that this cluster uses, or give each manifest its namespace",
		}
	}
	manifest := objects[0].layers[0].file
	for _, dir := range slices.Sorted(maps.Keys(t.kustomizations)) {
		k := t.kustomizations[dir]
		if k.err != nil && (path.Dir(manifest) == dir || len(objects[0].levels) < 2 && strings.Contains(string(t.files[k.file].before), path.Base(path.Dir(manifest)))) {
			return nil, problemIn(k.file, k.err)
		}
	}
	return objects[0], nil
}

func firstFiles(files []string) []string {
	const maxListed = 5
	slices.Sort(files)
	if files = slices.Compact(files); len(files) > maxListed {
		return append(files[:maxListed:maxListed], fmt.Sprintf("%d more", len(files)-maxListed))
	}
	return files
}

func fieldPattern(key, value string) *regexp.Regexp {
	return regexp.MustCompile(key + `["']?\s*:\s*["']?` + regexp.QuoteMeta(strings.ToValidUTF8(value, "")) + `($|[^\w.-])`)
}

// unreadable finds a document that does not parse and looks like the workload.
func (t *tree) unreadable(kind, name string) *Problem {
	hasKind, hasName := fieldPattern("kind", kind), fieldPattern("name", name)
	for _, manifest := range t.manifests {
		f, err := t.open(manifest)
		if err != nil {
			continue
		}
		for _, d := range f.Documents {
			if !strings.Contains(d.Text(), name) || !strings.Contains(d.Text(), kind) {
				continue
			}
			if _, err := d.Root(); err != nil && hasKind.MatchString(d.Text()) && hasName.MatchString(d.Text()) {
				return problemIn(manifest, err)
			}
		}
	}
	return nil
}

// notFound names the files that may hold a workload which was not seen.
func (t *tree) notFound(kind string) *Problem {
	hasKind := fieldPattern("kind", kind)
	var templates []string
	var skipped *Problem
	for _, name := range slices.Concat(t.manifests, t.templates) {
		f, err := t.open(name)
		if err != nil {
			skipped = cmp.Or(skipped, problemIn(name, err))
			continue
		}
		inChart := slices.Contains(t.templates, name)
		if slices.ContainsFunc(f.Documents, func(d *yamltext.Document) bool {
			return (inChart || strings.Contains(d.Text(), "name: {{")) && hasKind.MatchString(d.Text())
		}) {
			templates = append(templates, name)
		}
	}
	for _, o := range t.objects {
		if o.kind == kindHelmRelease || o.kind == kindApplication && len(helmSources(o.value())) > 0 || o.kind == kind && isTemplate(o.identity().name) {
			templates = append(templates, o.layers[0].file)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(t.kustomizations)) {
		if k := t.kustomizations[dir]; k.err != nil && t.inScope(k.file) {
			return problemIn(k.file, k.err)
		}
	}
	switch {
	case len(templates) > 0:
		return &Problem{Cause: Templated, Files: firstFiles(templates), Message: "no manifest has this name, but a template may render it", Fix: mapToHelmValues}
	case skipped != nil:
		skipped.Message = "no manifest has this name, and " + skipped.Message
		return skipped
	}
	return &Problem{
		Cause: NotFound, Message: "no manifest has this kind, name and namespace",
		Fix: "check the directory; for a remote base, add a patch that names the container; " + mapToHelmValues,
	}
}
