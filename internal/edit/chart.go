package edit

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"attune.io/attune/internal/yamltext"
)

func (t *helm) chartMetadata(dir string) *yamltext.Node {
	o, problem := t.valuesFile(path.Join(dir, "Chart.yaml"))
	if problem != nil {
		return nil
	}
	return o.value()
}

// localDependencies maps the names of a chart's file:// dependencies to their directories.
func (t *helm) localDependencies(dir string) map[string]string {
	dirs := map[string]string{}
	for _, dependency := range t.chartMetadata(dir).Get("dependencies").Items() {
		if relative, local := strings.CutPrefix(dependency.Get("repository").Text(), "file://"); local && t.isChart(path.Join(dir, relative)) {
			dirs[dependency.Get("name").Text()] = path.Join(dir, relative)
		}
	}
	return dirs
}

// maxChartDepth stops charts that depend on each other.
const maxChartDepth = 5

// chartFiles reads a chart as helm dependency build would leave it, but for remote dependencies.
func (t *helm) chartFiles(dir string, depth int) Contents {
	files := Contents{}
	dependencies := t.localDependencies(dir)
	for _, name := range t.filesUnder(dir) {
		inChart := strings.TrimPrefix(name, dir+"/")
		subchart, inCharts := strings.CutPrefix(inChart, "charts/")
		// A local dependency is read from its source, which is newer than any archive of it.
		replaced := inCharts && dependencies[chartVersion.ReplaceAllString(strings.Split(subchart, "/")[0], "")] != ""
		if replaced || strings.HasPrefix(inChart, ".") || strings.EqualFold(path.Base(name), "README.md") {
			continue
		}
		if content, err := t.content(name); err == nil {
			files[inChart] = content
		}
	}
	for name, from := range dependencies {
		if depth < maxChartDepth && t.charge(dependencyCost) {
			for file, content := range t.chartFiles(from, depth+1) {
				files[path.Join("charts", name, file)] = content
			}
		}
	}
	return files
}

// documentKey is a document's place in a chart's output. Its name would not do, as that can be random.
type documentKey struct {
	template string
	index    int
}

// output is a chart's manifests.
type output map[documentKey]*yamltext.Node

// chartRendering is a release as the files had it before any edit.
type chartRendering struct {
	install Install
	// given is the release's values, and values the same over the chart's defaults.
	given, values *yamltext.Node
	output        output
	workloads     map[kindAndName][]documentKey
	incomplete    bool
	err           error

	// again is a second rendering, which differs wherever the chart is random.
	again  output
	traces map[traceKind]*trace
}

// maxRenderedValues bounds the values that are kept of all renderings.
const maxRenderedValues = 500_000

var (
	errNotAtHand     = errors.New("its sources are not at hand")
	errTooManyValues = errors.New("it renders too many values")
)

func (o output) values() (count int) {
	for _, document := range o {
		count += valuesIn(document)
	}
	return count
}

func valuesIn(n *yamltext.Node) int {
	count := 1
	for _, item := range n.Items() {
		count += valuesIn(item)
	}
	return count
}

func (t *helm) rendering(r *release) *chartRendering {
	if r.rendered != nil {
		return r.rendered
	}
	c := &chartRendering{err: errNotAtHand, workloads: map[kindAndName][]documentKey{}, traces: map[traceKind]*trace{}}
	if r.rendered = c; r.dir == "" || t.engines == nil || t.openSources(r) != nil {
		return c
	}
	c.install, c.given = Install{Chart: t.chartFiles(r.dir, 0), Name: r.name, Namespace: cmp.Or(r.namespace, "default")}, r.merged(false)
	if r.withoutDefaults {
		delete(c.install.Chart, "values.yaml")
	}
	var rendered Rendered
	if c.output, rendered, c.err = t.render(c, c.given); c.err != nil {
		return c
	}
	// The output is kept up to three times over: as it is, again, and with one value in each block.
	if t.keptValues += yamltext.MostValues(rendered.Values) + 3*c.output.values(); t.keptValues > maxRenderedValues {
		c.output, c.err = nil, errTooManyValues
		return c
	}
	c.incomplete = rendered.Incomplete
	c.values, _ = yamltext.Parse(rendered.Values)
	for key, document := range c.output {
		name := kindAndName{document.Get("kind").Text(), document.Get("metadata", "name").Text()}
		c.workloads[name] = append(c.workloads[name], key)
	}
	return c
}

func (t *helm) render(c *chartRendering, values *yamltext.Node) (output, Rendered, error) {
	install := c.install
	install.Values = values.Flow()
	rendered, err := t.engines.Helm(install)
	if err != nil {
		return nil, rendered, err
	}
	out, count := output{}, 0
	for _, template := range slices.Sorted(maps.Keys(rendered.Manifests)) {
		for i, text := range yamltext.Split(rendered.Manifests[template]) {
			document, err := essenceOf(text)
			if count += valuesIn(document); count > maxRenderedValues/3 {
				err = errTooManyValues
			}
			if err != nil {
				return nil, rendered, fmt.Errorf("%s: %w", template, err)
			}
			if document != nil {
				out[documentKey{template, i}] = document
			}
		}
	}
	return out, rendered, nil
}

// essenceOf parses a rendered document. Of one that holds no pods it keeps a digest, and of a blank one nothing.
func essenceOf(text string) (*yamltext.Node, error) {
	document, err := yamltext.Parse(text)
	switch kind := document.Get("kind").Text(); {
	case document.Kind() == yamltext.Null:
		return nil, err
	case kinds[kind].podSpec == nil:
		digest := sha256.Sum256([]byte(document.Flow()))
		return yamltext.NewMap().Set("kind", yamltext.String(kind)).
			With(yamltext.Keys("metadata", "name"), yamltext.String(document.Get("metadata", "name").Text())).
			Set("content", yamltext.String(hex.EncodeToString(digest[:]))), nil
	}
	return document.Detached(), nil
}

// failure says why a chart that is at hand was not rendered.
func (c *chartRendering) failure() string {
	if c.err == nil || errors.Is(c.err, errNotAtHand) {
		return ""
	}
	return "the chart cannot be rendered (" + oneLine(c.err) + ")"
}

func oneLine(err error) string {
	return fmt.Sprintf("%.200s", strings.Join(strings.Fields(err.Error()), " "))
}

// find returns the document that holds a workload's pod template.
func (c *chartRendering) find(target Target) (documentKey, bool) {
	named := func(kind, name string) (documentKey, bool) {
		keys := only(c.workloads[kindAndName{kind, name}], func(key documentKey) bool {
			return identity{name, c.output[key].Get("metadata", "namespace").Text()}.fits(identity{name, target.Namespace})
		})
		if len(keys) != 1 {
			return documentKey{}, false
		}
		return keys[0], true
	}
	key, found := named(string(target.Kind), target.Name)
	if ref := c.output[key].Get("spec", "workloadRef"); ref != nil {
		return named(ref.Get("kind").Text(), ref.Get("name").Text())
	}
	return key, found
}

// with returns the release's values with one more. Helm takes a list whole, so one
// from the chart's defaults is copied first.
func (c *chartRendering) with(values *yamltext.Node, at yamltext.Path, value *yamltext.Node) *yamltext.Node {
	if i := slices.IndexFunc(at, func(s yamltext.Step) bool { return throughList(yamltext.Path{s}) }); i >= 0 && values.Find(at[:i]) == nil {
		values = cmp.Or(values.With(at[:i], c.values.Find(at[:i])), values)
	}
	return cmp.Or(values.With(at, value), values)
}

// templateFile is a template's path in the repository, or else its chart's.
func (t *helm) templateFile(r *release, key documentKey) string {
	if name := path.Join(r.dir, key.template); t.entries[name] != nil {
		return name
	}
	if parts := strings.SplitN(key.template, "/", 3); len(parts) == 3 {
		if name := path.Join(t.localDependencies(r.dir)[parts[1]], parts[2]); t.entries[name] != nil {
			return name
		}
	}
	return path.Join(r.dir, "Chart.yaml")
}
