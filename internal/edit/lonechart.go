package edit

import (
	"bytes"
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/yamltext"
)

// A chart that a pipeline installs has no HelmRelease or Application to say which values
// file it is given. The one that renders what the cluster runs is taken for it.

// maxGuesses bounds the charts that are rendered for a workload with no chart label, and
// the values files that are tried on one chart.
const maxGuesses = 20

// topCharts lists the charts in or around the scope that are not part of another.
func (t *helm) topCharts() []string {
	if t.charts == nil {
		all := only(t.directories, t.isChart)
		parts := map[string]bool{}
		for _, dir := range all {
			parts[dir] = parts[dir] || path.Base(path.Dir(dir)) == "charts" && t.isChart(path.Dir(path.Dir(dir))) || t.chartMetadata(dir).Get("type").Text() == "library"
			for _, dependency := range t.localDependencies(dir) {
				parts[dependency] = true
			}
		}
		t.charts = append([]string{}, only(all, func(dir string) bool { return !parts[dir] })...)
	}
	return t.charts
}

// holdsChart reports whether a chart, or one of its subcharts, has a name.
func (t *helm) holdsChart(dir, name string) bool {
	metadata := t.chartMetadata(dir)
	return metadata.Get("name").Text() == name || t.isChart(path.Join(dir, "charts", name)) ||
		slices.ContainsFunc(metadata.Get("dependencies").Items(), func(d *yamltext.Node) bool { return d.Get("name").Text() == name || d.Get("alias").Text() == name })
}

var notInstalled = regexp.MustCompile(`(?i)(^|/)(templates|crds|ci|tests?|examples?|files|\.[^/]*)/|example|schema|(^|/)(Chart|requirements)\.yaml$`)

// valuesFilesOf lists the files that a chart may be installed with. The empty name stands for none.
func (t *helm) valuesFilesOf(dir, release string) []string {
	defaults := path.Join(dir, "values.yaml")
	if t.scope == defaults {
		return []string{""}
	} else if !t.entries[t.scope].IsDir() {
		return []string{t.scope}
	}
	files := only(t.manifests, func(name string) bool {
		inChart, own := strings.CutPrefix(name, strings.TrimPrefix(dir+"/", "./"))
		if name == defaults || t.uses[name] > 0 || t.hasObjects[name] || isHelmfile(name) || notInstalled.MatchString(inChart) {
			return false
		} else if own {
			return !strings.HasPrefix(inChart, "charts/")
		}
		return !t.inAnyChart(name) && (len(t.topCharts()) == 1 || isNamedFor(name, release) || isNamedFor(name, path.Base(dir)))
	})
	// One chart for many services has a file for each.
	files = prefer(files, func(name string) bool { return isFileOf(name, dir, release) })
	files = only(files[:min(len(files), maxGuesses)], func(name string) bool { return t.setsValuesOf(dir, name) })
	if t.inScope(defaults) {
		files = append(files, "")
	}
	return files
}

// setsValuesOf reports whether a file sets a key that a chart has. An application's own
// configuration can have the release's name too, and would take any size without effect.
func (t *helm) setsValuesOf(dir, name string) bool {
	keysOf := func(file string) []string {
		values, problem := t.valuesFile(file)
		if problem != nil {
			return nil
		}
		root, _ := values.layers[0].document.Root() // valuesFile has read it
		return root.Keys()
	}
	known := keysOf(path.Join(dir, "values.yaml"))
	return slices.ContainsFunc(keysOf(name), func(key string) bool {
		return len(known) == 0 || key == "global" || key == "resources" || slices.Contains(known, key) ||
			t.holdsChart(dir, key) || t.templatesRead(dir, key)
	})
}

// templatesRead finds a value that has no default.
func (t *helm) templatesRead(dir, key string) bool {
	return slices.ContainsFunc(t.filesUnder(path.Join(dir, "templates")), func(name string) bool {
		content, err := t.content(name)
		return err == nil && bytes.Contains(content, []byte(".Values."+key))
	})
}

// isFileOf reports whether a file has just a release's name, or is in a directory that has.
func isFileOf(file, chart, release string) bool {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return slices.Equal(without(wordsOf(stem), wordsOf("values")), wordsOf(release)) || path.Dir(file) != chart && path.Base(path.Dir(file)) == release
}

func isNamedFor(file, name string) bool { return len(without(wordsOf(name), wordsOf(file))) == 0 }

func (t *helm) inAnyChart(name string) bool {
	return slices.ContainsFunc(t.topCharts(), func(dir string) bool { return within(dir, name) })
}

// guess is a chart under one release name, with the values files that fit the cluster best.
type guess struct {
	dir string
	id  identity
}

func (t *helm) bestReleases(g guess) []*release {
	if best, known := t.guesses[g]; known {
		return best
	}
	var best []*release
	highest := 0
	for _, file := range t.valuesFilesOf(g.dir, g.id.name) {
		r := &release{file: cmp.Or(file, path.Join(g.dir, "values.yaml")), name: g.id.name, namespace: g.id.namespace}
		if t.install(r, g.dir); file != "" {
			r.sources = append(r.sources, &source{role: valuesFile, file: file})
		}
		t.faults[g.dir] = cmp.Or(t.faults[g.dir], t.openSources(r))
		if failure := t.rendering(r).failure(); failure != "" && t.faults[g.dir] == nil {
			t.faults[g.dir] = &Problem{Cause: Unreadable, Files: []string{r.file}, Message: failure, Fix: "correct that, or map the container with --helm-values or export.helmValues"}
		}
		score := 0
		for _, target := range t.known {
			if target.Namespace == g.id.namespace && cmp.Or(target.helmRelease(), target.instance(), g.id.name) == g.id.name {
				score += t.likeness(r, target)
			}
		}
		if score > highest {
			best, highest = nil, score
		}
		if score == highest && score > 0 {
			best = append(best, r)
		}
	}
	// Of files that fit alike, one that is named for the release or the namespace is theirs.
	best = prefer(best, func(r *release) bool { return isFileOf(r.file, g.dir, g.id.name) })
	t.guesses[g] = prefer(best, func(r *release) bool {
		return !isNamedFor(g.dir+" "+g.id.name, g.id.namespace) && isNamedFor(r.file, g.id.namespace)
	})
	return t.guesses[g]
}

// likeness counts what a release and a workload have in common. It is zero if the release does not make it.
func (t *helm) likeness(r *release, target Target) (score int) {
	c := t.rendering(r)
	key, rendered := c.find(target)
	if rendered {
		score++
	}
	if target.Live == nil {
		return score
	}
	for live := range workload.Containers(&target.Live.Template.Spec) {
		if at, found := resourcesPath(c.output[key], live.Name); found {
			if target.agreement(live.Name, c.output[key].Find(at)).exact() {
				score += 2
			}
			if c.output[key].Find(at[:len(at)-1]).Get("image").Text() == live.Image {
				score++
			}
		} else if !rendered && target.chartLabel() != "" {
			if p, problem := t.locateInRelease(r, target, live.Name); problem == nil && !p.replaces {
				score += 2
			}
		}
	}
	return score
}

// locateInCharts reports false if no chart in the tree makes the workload.
func (t *helm) locateInCharts(target Target, container string) (place, *Problem, bool) {
	var found []*release
	label := target.chartLabel()
	charts := only(t.topCharts(), func(dir string) bool { return label == "" || t.holdsChart(dir, label) })
	charts = prefer(charts, func(dir string) bool { return t.inScope(dir) || within(dir, t.scope) })
	for _, dir := range charts[:min(len(charts), maxGuesses)] {
		names := []string{cmp.Or(target.helmRelease(), target.instance())}
		if names[0] == "" {
			names = []string{t.chartMetadata(dir).Get("name").Text(), target.Name}
		}
		for _, name := range names {
			if best := t.bestReleases(guess{dir, identity{name, target.Namespace}}); len(best) > 0 && (label != "" || t.likeness(best[0], target) > 0) {
				found = append(found, best...)
				break
			}
		}
	}
	var files []string
	for _, r := range found {
		files = append(files, r.file)
	}
	switch {
	// A chart that cannot be tried is blamed only if no other could be the workload's.
	case len(found) == 0 && len(charts) == 1 && t.faults[charts[0]] != nil && (target.Live == nil || label+target.helmRelease() != ""):
		return place{}, t.faults[charts[0]], true
	case len(found) == 0:
		return place{}, nil, false
	case len(found) > 1:
		return place{}, &Problem{
			Cause: Ambiguous, Files: firstFiles(files),
			Message: "nothing says which of these values the release is installed with", Fix: "name that file in place of the directory",
		}, true
	}
	t.closeSharedFiles(found[0], target)
	p, problem := t.locateInRelease(found[0], target, container)
	if problem == nil && p.resources != nil && !target.agreement(container, p.current).exact() {
		problem = &Problem{
			Cause: Unsafe, Files: files, Message: "the chart renders other sizes than the cluster has, so values that are not in the tree may override these",
			Fix: "install the files as they are, or map the container with --helm-values or export.helmValues",
		}
	}
	return p, problem, true
}

// closeSharedFiles keeps a release from changing a file that another release of its chart reads too.
func (t *helm) closeSharedFiles(r *release, target Target) {
	if r.compared {
		return
	}
	r.compared = true
	for _, other := range t.known {
		id := identity{cmp.Or(other.helmRelease(), other.instance(), r.name), other.Namespace}
		label := other.chartLabel()
		if id == r.identity() || other.Name != target.Name && (label == "" && other.helmRelease() == "" || label != "" && !t.holdsChart(r.dir, label)) {
			continue
		}
		// Whatever else it is given, a release with the chart's label reads the chart's defaults.
		others := t.bestReleases(guess{r.dir, id})
		for _, s := range r.sources {
			s.readOnly = s.readOnly || s.role == chartDefaults && (label != "" || len(others) > 0) ||
				slices.ContainsFunc(others, func(o *release) bool { return o.file == s.file })
		}
	}
}
