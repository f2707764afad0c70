package edit

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/yamltext"
)

// A chart is asked which values it reads: each that may be a size is set to a number of
// its own, and the numbers are looked for in what it renders.

type traceKind int

// The kinds, in the order in which they are tried.
const (
	// writtenBlocks are in the values, or named by a template.
	writtenBlocks traceKind = iota
	// looseValues are such as cpuRequest: 100m.
	looseValues
	// newBlocks would be added beside the other values of a workload or a container.
	newBlocks
	traceKinds
)

// slot is a container's resources in a chart's output.
type slot struct {
	document documentKey
	path     string
}

// trace says where the sizes in a chart's output come from.
type trace struct {
	// origins holds the path in the values for each of a slot's values, such as requests.cpu.
	origins map[slot]map[string]yamltext.Path
	// readers counts the slots that each path reaches.
	readers map[string]int
	blocks  []yamltext.Path
	// partial is the output with one value in each block.
	partial output
}

var (
	blockInTemplate = regexp.MustCompile(`\.Values\.((?:\w+\.)*\w*[rR]esources)\b`)
	looseKey        = regexp.MustCompile(`(?i)cpu|mem`)
)

// candidates lists the blocks, or else the single values, that a kind of trace sets.
func (c *chartRendering) candidates(kind traceKind) (paths []yamltext.Path) {
	known := c.nameWords()
	var walk func(n *yamltext.Node, above yamltext.Path)
	walk = func(n *yamltext.Node, above yamltext.Path) {
		for i, item := range n.Items() {
			s, name := step(n, i)
			at, block := above.Then(s), isBlock(name, item)
			switch {
			case kind == writtenBlocks && block, kind == looseValues && isLooseSize(at, item):
				paths = append(paths, at)
			case kind == newBlocks && !block && known.couldHoldBlock(name, item):
				paths = append(paths, at.Then(yamltext.Key("resources")))
			}
			if !block {
				walk(item, at)
			}
		}
	}
	if walk(c.values, nil); kind == writtenBlocks {
		paths = append(paths, c.unwrittenBlocks()...)
	}
	return paths
}

func isLooseSize(at yamltext.Path, value *yamltext.Node) bool {
	keys := at[max(len(at)-2, 0):].String()
	if !looseKey.MatchString(keys) || strings.Contains(keys, "Utilization") {
		return false
	}
	_, isAmount := ParseAmount(size.CPU, value.Text())
	return isAmount
}

// unwrittenBlocks are those that a template names, and the values lack.
func (c *chartRendering) unwrittenBlocks() (paths []yamltext.Path) {
	for _, name := range slices.Sorted(maps.Keys(c.install.Chart)) {
		for _, match := range blockInTemplate.FindAllSubmatch(c.install.Chart[name], -1) {
			if at := yamltext.Keys(strings.Split(string(match[1]), ".")...); strings.HasPrefix(name, "templates/") && c.values.Find(at) == nil {
				paths = append(paths, at)
			}
		}
	}
	return paths
}

type wordSet map[string]bool

func (set wordSet) spell(key string) bool {
	words := wordsOf(key)
	return set[strings.Join(words, "")] || len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !set[word] })
}

// couldHoldBlock reports whether a value is named after a workload or container, and has no resources yet.
func (set wordSet) couldHoldBlock(key string, value *yamltext.Node) bool {
	return value.Kind() == yamltext.Map && value.Get("resources") == nil && set.spell(key)
}

// nameWords are those of the chart's workloads and containers.
func (c *chartRendering) nameWords() wordSet {
	set := wordSet{}
	for name, keys := range c.workloads {
		for _, at := range resourcePaths(c.output[keys[0]]) {
			container, _ := at[len(at)-2].Name()
			for _, word := range wordsOf(name.name, container) {
				set[word] = true
			}
		}
	}
	return set
}

func (t *helm) trace(c *chartRendering, kind traceKind) *trace {
	if c.traces[kind] == nil {
		tr := &trace{origins: map[slot]map[string]yamltext.Path{}, readers: map[string]int{}}
		c.traces[kind] = tr
		t.mark(c, tr, kind, c.candidates(kind))
	}
	return c.traces[kind]
}

// mark renders the chart with numbers at some paths. If one of them breaks it, each half is tried alone.
func (t *helm) mark(c *chartRendering, tr *trace, kind traceKind, paths []yamltext.Path) {
	if len(paths) == 0 {
		return
	}
	values, marks := c.given, map[string]yamltext.Path{}
	for _, at := range paths {
		leaves := []yamltext.Path{at}
		if kind != looseValues {
			leaves = valuePaths(at)
		}
		for _, leaf := range leaves {
			mark := markFor(len(marks), leaf)
			values, marks[mark] = c.with(values, leaf, yamltext.String(mark)), leaf
		}
	}
	out, _, err := t.render(c, values)
	if err != nil && len(paths) > 1 {
		t.mark(c, tr, kind, paths[:len(paths)/2])
		t.mark(c, tr, kind, paths[len(paths)/2:])
	} else if err == nil {
		tr.blocks = append(tr.blocks, paths...)
		tr.read(c, out, marks)
	}
}

func markFor(n int, at yamltext.Path) string {
	const unlikely = 730_001
	if strings.Contains(strings.ToLower(at[max(len(at)-2, 0):].String()), "mem") {
		return fmt.Sprint(unlikely+n, "Mi")
	}
	return fmt.Sprint(unlikely+n, "m")
}

func (tr *trace) read(c *chartRendering, out output, marks map[string]yamltext.Path) {
	for key, document := range out {
		// A block that was added to a map of workloads has made one more, and moved the others.
		if name := (kindAndName{document.Get("kind").Text(), document.Get("metadata", "name").Text()}); len(c.workloads[name]) == 1 {
			key = c.workloads[name][0]
		}
		for _, at := range resourcePaths(document) {
			s := slot{key, at.String()}
			for _, value := range valuePaths(nil) {
				if origin := marks[document.Find(at).Find(value).Text()]; origin != nil {
					if tr.origins[s] == nil {
						tr.origins[s] = map[string]yamltext.Path{}
					}
					tr.origins[s][value.String()] = origin
					tr.readers[origin.String()]++
				}
			}
		}
	}
}

// replaces reports whether a container loses the sizes that the chart gives it by default
// once its block holds anything.
func (t *helm) replaces(c *chartRendering, tr *trace, key documentKey, at yamltext.Path) bool {
	first := valuePath(Request, size.CPU)
	if tr.partial == nil {
		values := c.given
		for _, block := range tr.blocks {
			values = c.with(values, block.Then(first...), yamltext.String("1m"))
		}
		tr.partial, _, _ = t.render(c, values)
	}
	return !tr.partial[key].Find(at).Equal(c.output[key].Find(at).With(first, yamltext.String("1m")))
}

// locateRendered finds the values that a container's sizes come from. It prefers those that no other container reads.
func (t *helm) locateRendered(r *release, key documentKey, target Target, container string) (place, *Problem) {
	c := r.rendered
	at, found := resourcesPath(c.output[key], container)
	if !found {
		return place{}, noContainer(t.templateFile(r, key), container)
	}
	var shared *place
	for kind := range traceKinds {
		tr := t.trace(c, kind)
		p := place{release: r, overrides: tr.origins[slot{key, at.String()}], current: c.output[key].Find(at), document: key, resources: at}
		readers := 0
		for _, value := range wantedPaths(target.Sizes[container]) {
			origin := p.overrides[value.String()]
			if origin == nil {
				readers = 0
				break
			}
			p.path, readers = origin[:max(len(origin)-len(value), 0)], max(readers, tr.readers[origin.String()])
		}
		if readers == 0 {
			continue
		}
		p.replaces = kind != looseValues && len(c.values.Find(p.path).Items()) == 0 && len(p.current.Items()) > 0 && t.replaces(c, tr, key, at)
		if readers == 1 {
			return p, nil
		} else if shared == nil {
			shared = &p
		}
	}
	if shared != nil {
		return *shared, nil
	}
	return place{}, &Problem{
		Cause: Templated, Files: []string{t.templateFile(r, key)},
		Message: "the template does not take these sizes from its values as they are", Fix: "have it read a resources block, or edit it by hand",
	}
}
