package edit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

// This file says why a workload was not found, and names the few files that may hold it.

// sighting is a document that was not read as a manifest, with the kinds and names written in it.
type sighting struct {
	file         string
	kinds, names []string
	err          error
}

var kindOrName = regexp.MustCompile(`\b(kind|name)["']?\s*:\s*["']?([\w.-]+|\{\{)`)

func sight(file, text string, err error) sighting {
	s := sighting{file: file, err: err}
	for _, match := range kindOrName.FindAllStringSubmatch(text, maxSighted) {
		if match[1] == "kind" {
			s.kinds = append(s.kinds, match[2])
		} else {
			s.names = append(s.names, match[2])
		}
	}
	return s
}

const maxSighted = 50_000

// templatesOf lists the files that make objects of a kind under names that are not known.
func (t *planner) templatesOf(kind string) []string {
	if t.templated == nil {
		t.templated = map[string][]string{}
		sightings := only(t.broken, func(s *sighting) bool { return slices.Contains(s.names, "{{") })
		for _, name := range t.templates {
			if content, err := t.content(name); err == nil {
				sightings = append(sightings, new(sight(name, string(content), nil)))
			}
		}
		for _, o := range t.objects {
			if name := o.identity().name; name == "" || isTemplate(name) {
				sightings = append(sightings, &sighting{file: o.layers[0].file, kinds: []string{o.kind}})
			}
		}
		for _, s := range sightings {
			for _, kind := range s.kinds {
				t.templated[kind] = append(t.templated[kind], s.file)
			}
		}
	}
	return t.templated[kind]
}

// suspects are the files whose paths or objects have most of a workload's names.
func (t *planner) suspects(target Target) (files []string) {
	candidates := map[string][]string{}
	for _, file := range t.templatesOf(string(target.Kind)) {
		candidates[file] = wordsOf(file)
	}
	for _, r := range t.releases {
		if target.fluxRelease().name+target.application().name+target.helmRelease() == "" && r.identity().fits(identity{r.name, target.Namespace}) {
			candidates[r.file] = append(candidates[r.file], wordsOf(r.name, r.chart)...)
		}
	}
	own, most := wordsOf(target.Name, target.chartLabel(), target.instance()), 0
	for file, words := range candidates {
		shared := len(own) - len(without(own, words))
		if shared > most {
			files, most = nil, shared
		}
		if shared == most {
			files = append(files, file)
		}
	}
	// With no name in common, they matter only if they are few and the cluster does not speak against a chart.
	if most == 0 && (len(files) > 3 || target.Live != nil && target.chartLabel()+target.helmRelease() == "") {
		return nil
	}
	return files
}

func (t *planner) notFound(target Target) *Problem {
	if owner, owned := target.operator(); owned {
		return &Problem{
			Cause: NotFound, Message: fmt.Sprintf("an operator makes the workload from %s, which is in no file here", owner),
			Fix: "name the directory that holds it",
		}
	}
	// Some operators give their workloads no owner, but the name of their resource.
	for _, name := range []string{target.Name, target.instance()} {
		for _, o := range t.custom[name] {
			if o.identity().fits(identity{name, target.Namespace}) {
				return &Problem{
					Cause: Templated, Files: []string{o.file()},
					Message: fmt.Sprintf("no manifest has this name, but an operator may make it from %s/%s", o.kind, name), Fix: "set the size there by hand",
				}
			}
		}
	}
	for _, k := range t.brokenKustomizations {
		if t.inScope(k.file) {
			return problemIn(k.file, k.err)
		}
	}
	if suspects := t.suspects(target); len(suspects) > 0 {
		return &Problem{Cause: Templated, Files: firstFiles(suspects), Message: "no manifest has this name, but a template may render it", Fix: mapToHelmValues}
	}
	if t.skipped != nil {
		skipped := *t.skipped
		skipped.Message = "no manifest has this name, and " + skipped.Message
		return &skipped
	}
	problem := &Problem{
		Cause: NotFound, Message: "no manifest has this kind, name and namespace",
		Fix: "check the directory; for a remote base, add a patch that names the container; " + mapToHelmValues,
	}
	if name := cmp.Or(target.fluxRelease().name, target.application().name, target.helmRelease()); name != "" {
		problem.Message += fmt.Sprintf(", and no chart's values were found for %q, which installed it", name)
	}
	return problem
}
