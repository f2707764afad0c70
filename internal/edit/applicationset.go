package edit

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"attune.io/attune/internal/yamltext"
)

// parameters fill an ApplicationSet's template once.
type parameters map[string]string

// placeholder matches {{name}} and {{ .name }}. Any other action stays as it is written.
var placeholder = regexp.MustCompile(`\{\{-?\s*\.?([\w.\[\]]+)\s*-?\}\}`)

// applicationsOf makes the Applications of an ApplicationSet whose generators need no
// cluster. They all come from one template, so none of them can be edited.
func (t *catalog) applicationsOf(set *object) (applications []*object) {
	spec := set.value().Get("spec")
	if spec.Get("templatePatch") != nil {
		return nil
	}
	template := spec.Get("template").Set("kind", yamltext.String(kindApplication)).Flow()
	for _, generator := range spec.Get("generators").Items() {
		for _, p := range t.generate(generator) {
			f, err := yamltext.Read([]byte(placeholder.ReplaceAllStringFunc(template, func(action string) string {
				if value, known := p[placeholder.FindStringSubmatch(action)[1]]; known {
					quoted := yamltext.String(value).Flow()
					return quoted[1 : len(quoted)-1]
				}
				return action
			})))
			if err != nil || !t.charge(len(template)+objectCost) {
				return nil
			}
			root, _ := f.Documents[0].Root()
			if o := newObject(root); o != nil {
				t.owners[f.Documents[0]] = set.file()
				o.layers = []*layer{{file: set.file(), document: f.Documents[0], shared: true}}
				applications = append(applications, o)
			}
		}
	}
	return applications
}

func (t *catalog) generate(generator *yamltext.Node) (all []parameters) {
	if generator.Get("selector") != nil {
		return nil
	}
	for _, element := range generator.Get("list", "elements").Items() {
		all = append(all, stringMap(element))
	}
	if patterns := generator.Get("git", "directories").Items(); len(patterns) > 0 {
		for _, dir := range t.directories {
			matches := func(excluded bool) bool {
				return slices.ContainsFunc(patterns, func(p *yamltext.Node) bool {
					matched, _ := path.Match(p.Get("path").Text(), dir)
					return matched && excluded == (p.Get("exclude").Text() == "true")
				})
			}
			if matches(false) && !matches(true) {
				all = append(all, directoryParameters(dir))
			}
		}
	}
	if pair := generator.Get("matrix", "generators").Items(); len(pair) == 2 {
		second := t.generate(pair[1])
		for _, a := range t.generate(pair[0]) {
			for _, b := range second {
				if !t.charge(objectCost) {
					return nil
				}
				both := maps.Clone(b)
				maps.Copy(both, a)
				all = append(all, both)
			}
		}
	}
	return all
}

func directoryParameters(dir string) parameters {
	p := parameters{"path": dir, "path.path": dir, "path.basename": path.Base(dir), "path.basenameNormalized": strings.ReplaceAll(strings.ToLower(path.Base(dir)), "_", "-")}
	for i, segment := range strings.Split(dir, "/") {
		p["path["+strconv.Itoa(i)+"]"] = segment
	}
	return p
}
