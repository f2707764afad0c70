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

// An edit is proved by rendering: the sizes arrive, and nothing else changes.

var checksumKey = regexp.MustCompile(`(?i)checksum|hash|sha\d`)

// difference returns the first place where got is not what is expected. What differs between
// two renderings of the same files does not count, nor does a checksum in an annotation.
func difference(expected, got, first, second *yamltext.Node, at yamltext.Path) (yamltext.Path, bool) {
	if expected.Equal(got) {
		return nil, false
	}
	// A null means nothing, and a patch drops it.
	var steps []yamltext.Step
	switch {
	case expected.Kind() == yamltext.Map && got.Kind() == yamltext.Map:
		steps = yamltext.Keys(slices.Compact(slices.Sorted(slices.Values(slices.Concat(expected.Keys(), got.Keys()))))...)
	case expected.Kind() == yamltext.List && got.Kind() == yamltext.List && len(expected.Items()) == len(got.Items()):
		for i := range expected.Items() {
			steps = append(steps, yamltext.Index(i))
		}
	default:
		checksum := len(at) > 1 && at[len(at)-2] == yamltext.Key("annotations") && checksumKey.MatchString(at[len(at)-1:].String())
		return at, !checksum && (got.Kind() != yamltext.Scalar || first.Equal(second))
	}
	for _, s := range steps {
		in := yamltext.Path{s}
		if where, differs := difference(expected.Find(in), got.Find(in), first.Find(in), second.Find(in), at.Then(s)); differs {
			return where, true
		}
	}
	return nil, false
}

func describe(document *yamltext.Node, at yamltext.Path) string {
	name := document.Get("kind").Text() + "/" + document.Get("metadata", "name").Text()
	if len(at) == 0 {
		return name
	}
	return fmt.Sprintf("%s of %s", at, name)
}

// proveCharts refuses the jobs that Helm does not render as they are meant. It runs before any is written.
func (t *planner) proveCharts(jobs []job) {
	var releases []*release
	groups := map[*release][][]*job{}
	for _, sharers := range byPlace(jobs) {
		if p := sharers[0].place; p.resources != nil && sharers[0].problem == nil {
			if groups[p.release] == nil {
				releases = append(releases, p.release)
			}
			groups[p.release] = append(groups[p.release], sharers)
		}
	}
	for _, r := range releases {
		t.proveGroups(r, groups[r])
	}
}

// proveGroups renders all at once, and halves them only if that fails.
func (t *planner) proveGroups(r *release, groups [][]*job) {
	problem := t.proveTogether(r, slices.Concat(groups...))
	switch {
	case problem == nil:
	case len(groups) > 1:
		t.proveGroups(r, groups[:len(groups)/2])
		t.proveGroups(r, groups[len(groups)/2:])
	default:
		for _, j := range groups[0] {
			j.problem = problem
		}
	}
}

func (t *planner) proveTogether(r *release, jobs []*job) *Problem {
	c := r.rendered
	values, expected := c.given, maps.Clone(c.output)
	for _, j := range jobs {
		changes, _ := t.changesOf(*j)
		for _, w := range j.place.writes(changes) {
			values = c.with(values, w.at, w.value)
		}
		for _, change := range changes {
			at := j.place.resources.Then(valuePath(change.Field, change.Resource)...)
			expected[j.place.document] = expected[j.place.document].With(at, yamltext.String(change.To))
		}
	}
	if values == c.given {
		return nil
	}
	problem := &Problem{Cause: Unsafe, Files: firstFiles([]string{r.file, t.templateFile(r, jobs[0].place.document)}), Fix: "edit the values by hand"}
	got, _, err := t.render(c, values)
	if err != nil {
		problem.Message = "the chart does not render with the new size (" + oneLine(err) + ")"
		return problem
	}
	if len(got) != len(expected) {
		problem.Message = "the chart would render other objects with the new size"
		return problem
	}
	for _, key := range slices.SortedFunc(maps.Keys(expected), func(a, b documentKey) int { return cmp.Or(cmp.Compare(a.template, b.template), a.index-b.index) }) {
		if !expected[key].Equal(got[key]) && c.again == nil {
			if c.again, _, err = t.render(c, c.given); err != nil {
				c.again = c.output
			}
		}
		if at, differs := difference(expected[key], got[key], c.output[key], c.again[key], nil); differs {
			if problem.Message = "the edit would also change " + describe(expected[key], at); slices.Contains(at, yamltext.Key("resources")) {
				problem.Cause, problem.Fix = Shared, "give each container and each value its own place in the values"
			}
			return problem
		}
	}
	return nil
}

// written is a value that was put into an object which a kustomization renders.
type written struct {
	workload Workload
	object   *object
	at       yamltext.Path
	value    *yamltext.Node
}

// maxProvedObjects is as many as Kustomize is asked to build at once. Its time grows with their square.
const maxProvedObjects = 300

// proveOverlays returns the workloads that Kustomize does not build as they are meant. It
// cannot judge a kustomization with a remote base or a plugin, or a deployer's patches.
func (t *planner) proveOverlays() map[Workload]*Problem {
	byRoot := map[string][]written{}
	for _, w := range t.written {
		byRoot[w.object.root()] = append(byRoot[w.object.root()], w)
	}
	counts := map[string]int{}
	for _, o := range t.objects {
		counts[o.root()]++
	}
	failed := map[Workload]*Problem{}
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		if t.engines != nil && counts[root] <= maxProvedObjects {
			t.proveOverlay(t.kustomizations[root], byRoot[root], failed)
		}
	}
	return failed
}

// builtKey identifies an object in Kustomize's output.
type builtKey struct {
	kind string
	identity
}

func (t *planner) built(files Contents, dir string) (map[builtKey]*yamltext.Node, error) {
	text, err := t.engines.Kustomize(files, dir)
	if err != nil {
		return nil, err
	}
	documents, err := yamltext.String(text).Embedded()
	objects := map[builtKey]*yamltext.Node{}
	for _, d := range documents {
		objects[builtKey{d.Get("kind").Text(), identity{d.Get("metadata", "name").Text(), d.Get("metadata", "namespace").Text()}}] = d
	}
	return objects, err
}

func (t *planner) proveOverlay(k *kustomization, writes []written, failed map[Workload]*Problem) {
	before, after := Contents{}, Contents{}
	t.gather(k, before, after, map[*kustomization]bool{})
	expected, err := t.built(before, k.dir)
	if err != nil {
		return
	}
	refuse := func(writes []written, message string) {
		for _, w := range writes {
			failed[w.workload] = &Problem{Cause: Unsafe, Files: firstFiles([]string{k.file, w.object.file()}), Message: message, Fix: "edit the files by hand"}
		}
	}
	got, err := t.built(after, k.dir)
	if err != nil || len(got) != len(expected) {
		refuse(writes, "Kustomize would not build the same objects after the edit")
		return
	}
	own := map[builtKey][]written{}
	for _, w := range writes {
		key := builtKey{w.object.kind, cmp.Or(w.object.plain, w.object).identity()}
		own[key] = append(own[key], w)
		expected[key] = withWritten(expected[key], got[key], w)
	}
	var others []string
	for key, want := range expected {
		switch at, differs := difference(want, got[key], nil, nil, nil); {
		case len(own[key]) > 0 && own[key][0].object.hasDeployedLayers():
		case want == nil:
			refuse(own[key], "Kustomize does not build the object that the edit is for")
		case differs && own[key] != nil:
			refuse(own[key], "Kustomize would not give the edit's meaning to "+describe(want, at))
		case differs:
			others = append(others, describe(want, at))
		}
	}
	if len(others) > 0 && !slices.ContainsFunc(writes, func(w written) bool { return failed[w.workload] != nil }) {
		refuse(writes, "the edit would also change "+slices.Min(others))
	}
}

// withWritten is what an object should be built as. A string that holds YAML is taken as
// it was built, once the value is in it.
func withWritten(object, got *yamltext.Node, w written) *yamltext.Node {
	switch i := slices.Index(w.at, yamltext.Inside(0)); {
	case object == nil:
		return nil
	case i < 0:
		return object.With(w.at, w.value)
	case got.Find(w.at).Equal(w.value):
		return object.With(w.at[:i], got.Find(w.at[:i]))
	default:
		return object.With(w.at[:i], w.value)
	}
}

// gather adds the files that a kustomization names, as they were and as they are. A values
// file is the same in both, as a generator would give its ConfigMap another name.
func (t *planner) gather(k *kustomization, before, after Contents, seen map[*kustomization]bool) {
	if seen[k] {
		return
	}
	seen[k] = true
	var add func(name string, follow bool)
	var walk func(n *yamltext.Node, follow bool)
	add = func(name string, follow bool) {
		if inner := t.kustomizations[name]; inner != nil {
			t.gather(inner, before, after, seen)
		} else if _, added := after[name]; !added {
			if content, err := t.content(name); err == nil {
				after[name], before[name] = content, content
				if f := t.files[name]; f.text != nil && t.valuesFiles[name] == nil {
					after[name] = f.text.Bytes()
				}
				// A transformer's file may name another.
				if follow {
					config, _ := yamltext.String(string(content)).Embedded()
					walk(yamltext.NewList(config...), false)
				}
			}
		}
	}
	walk = func(n *yamltext.Node, follow bool) {
		if text := n.Text(); text != "" && !strings.Contains(text, "\n") {
			add(path.Join(k.dir, text[strings.Index(text, "=")+1:]), follow)
		}
		for _, item := range n.Items() {
			walk(item, follow)
		}
	}
	add(k.file, false)
	root, _ := k.document.Root()
	for i, key := range root.Keys() {
		walk(root.Items()[i], key == "transformers" || key == "generators")
	}
}
