package check

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"attune.io/attune/internal/review"
	"attune.io/attune/internal/workload"
	"attune.io/attune/pkg/cli/internal/manifest"
)

// site is an object that holds a pod template, in the text that was read.
type site struct {
	origin
	manifest.Place

	kind *workload.Kind
	name string
}

// origin knows the file that someone would edit to change a text that was read.
type origin interface {
	locate(lines *manifest.Finder, q query) (file string, line int)
}

// query asks for a field of an object.
type query struct {
	site
	review.Field

	path []string
}

func (e *entry) locate(lines *manifest.Finder, field review.Field) (file string, line int) {
	q := query{e.template, field, []string{"metadata", "name"}}
	if field.Container != "" {
		list := "containers"
		if slices.ContainsFunc(e.Template.Spec.InitContainers, func(c corev1.Container) bool { return c.Name == field.Container }) {
			list = "initContainers"
		}
		q.path = append(slices.Clone(q.kind.TemplatePath), "spec", list, "name="+field.Container)
	}
	if field.Container != "" && field.Resource != "" {
		q.path = append(q.path, "resources", map[bool]string{false: "requests", true: "limits"}[field.Limit], string(field.Resource))
	}
	return e.template.locate(lines, q)
}

// written is a file that was read as it stands.
type written string

func (w written) locate(lines *manifest.Finder, q query) (string, int) {
	return string(w), lines.Find(q.Place, q.path...).Line
}

// rendered is a document of `helm template`.
type rendered struct {
	*charts

	// template starts with the chart's name, and line is that of the comment that names it.
	template string
	line     int
}

// locate gives the template's own line if it is at hand, and otherwise counts from the top of what it rendered.
func (r rendered) locate(lines *manifest.Finder, q query) (string, int) {
	field := lines.Find(q.Place, q.path...)
	path, content := r.find(r.template)
	if content == nil {
		return r.template, max(1, field.Line-r.line)
	}
	// A template has no structure until it is rendered, so each landmark narrows the place down.
	landmarks := []string{`(?m)^kind: *"?` + string(q.kind.Name) + `\b`}
	if q.Container != "" {
		landmarks = append(landmarks, `(?m)^ *(containers|initContainers):`, `name: *"?`+regexp.QuoteMeta(q.Container)+`"?\s`)
	}
	if q.Container != "" && q.Resource != "" {
		landmarks = append(landmarks, `\bresources:`, q.path[len(q.path)-2]+`:`, `\b`+string(q.Resource)+`:`)
	}
	at := 0
	for _, landmark := range landmarks {
		if found := regexp.MustCompile(landmark).FindIndex(content[at:]); found != nil {
			at += found[0]
		}
	}
	return path, 1 + bytes.Count(content[:at], []byte("\n"))
}

// charts finds the charts under the working directory.
type charts struct {
	// dirs is by the chart's name, which need not be its directory's.
	dirs map[string][]string
}

const (
	// The search for charts ends here, since the working directory may be anything.
	maxSearched      = 50_000
	maxTemplateBytes = 1 << 20
)

func isChart(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "Chart.yaml"))
	return err == nil
}

// find returns nothing unless exactly one chart has the template.
func (c *charts) find(template string) (path string, content []byte) {
	if c.dirs == nil {
		c.search()
	}
	name, within, _ := strings.Cut(template, "/")
	var found []string
	for _, dir := range c.dirs[name] {
		path := filepath.Join(dir, within)
		if info, err := os.Lstat(path); err == nil && filepath.IsLocal(within) && info.Mode().IsRegular() && info.Size() <= maxTemplateBytes {
			found = append(found, path)
		}
	}
	if len(found) != 1 {
		return "", nil
	}
	content, _ = os.ReadFile(found[0])
	return found[0], content
}

func (c *charts) search() {
	c.dirs = map[string][]string{}
	searched := 0
	// What cannot be read only makes a place less exact.
	_ = filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch searched++; {
		case searched > maxSearched:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && path != "." && hidden(entry):
			return fs.SkipDir
		case entry.Name() == "Chart.yaml" && entry.Type().IsRegular():
			var chart struct{ Name string }
			if content, err := os.ReadFile(path); err == nil && yaml.Unmarshal(content, &chart) == nil { //nolint:gosec // under the user's own directory
				c.dirs[chart.Name] = append(c.dirs[chart.Name], filepath.Dir(path))
			}
		}
		return nil
	})
}
