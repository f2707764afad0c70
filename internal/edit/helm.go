package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/workload"
	"attune.io/attune/internal/yamltext"
	"attune.io/attune/pkg/api/v1alpha1"
)

// refersTo matches "name" or "kind/name", with kubectl's short kinds too.
func refersTo(reference, kind, name string) bool {
	if wantKind, wantName, qualified := strings.Cut(reference, "/"); qualified {
		if known := workload.ParseKind(wantKind); known != nil {
			wantKind = string(known.Name)
		}
		return strings.EqualFold(wantKind, kind) && wantName == name
	}
	return reference == name
}

func isFor(m v1alpha1.HelmValues, target Target, container string) bool {
	return m.Container == container && refersTo(m.Workload, string(target.Kind), target.Name)
}

func helmValuesOf(target Target, container string) (v1alpha1.HelmValues, bool) {
	for _, m := range target.Helm {
		if isFor(m, target, container) {
			return m, true
		}
	}
	return v1alpha1.HelmValues{}, false
}

// sharedWithUnchanged reports a block that is also mapped to a container with no new
// size, which the edit would resize on another's evidence.
func (t *helm) sharedWithUnchanged(j job, jobs []job) *Problem {
	own, mapped := helmValuesOf(j.target, j.container)
	if !mapped {
		return nil
	}
	for i, m := range j.target.Helm {
		if at, _ := yamltext.ParsePath(m.Path); m == own || !slices.Equal(at, j.place.path) {
			continue
		}
		replaced := slices.ContainsFunc(j.target.Helm[:i], func(first v1alpha1.HelmValues) bool {
			return first.Workload == m.Workload && first.Container == m.Container
		})
		if replaced || slices.ContainsFunc(jobs, func(other job) bool { return isFor(m, other.target, other.container) }) {
			continue
		}
		if at, problem := t.locateMapped(m, j.target); problem == nil && at.release == j.place.release {
			return &Problem{
				Cause: Shared, Files: []string{at.file()},
				Message: fmt.Sprintf("the block also sizes %s of %s, which has no such change", m.Container, m.Workload),
				Fix:     "give each its own place, or map only the container whose size should count",
			}
		}
	}
	return nil
}

// locateMapped follows a mapping. A values file is edited as part of the release that
// reads it, so that what comes after it is seen.
func (t *helm) locateMapped(m v1alpha1.HelmValues, target Target) (place, *Problem) {
	if err := settings.CheckHelmValues(m); err != nil {
		return place{}, &Problem{Cause: NotFound, Message: "the Helm mapping is not valid", Fix: err.Error()}
	}
	at, _ := yamltext.ParsePath(m.Path)
	name, _ := settings.RepositoryPath(m.File)
	if m.File != "" && !t.inScope(name) {
		return place{}, &Problem{Cause: NotFound, Files: []string{name}, Message: "the values file is outside the path", Fix: "name a directory that holds it"}
	}
	reads := func(s *source) bool { return s.role < inline && s.file == name }
	releases := only(t.releases, func(r *release) bool {
		return m.Release != "" && refersTo(m.Release, r.object.kind, r.object.identity().name) || slices.ContainsFunc(r.sources, reads) ||
			slices.ContainsFunc(r.object.layers, func(l *layer) bool { return l.file == name })
	})
	switch {
	case len(releases) == 0 && m.File == "":
		return place{}, &Problem{Cause: NotFound, Message: fmt.Sprintf("no HelmRelease or Application is named %q", m.Release), Fix: "check the mapping and the directory"}
	case len(releases) == 0:
		o, problem := t.valuesFile(name)
		if t.lone[name] == nil {
			t.lone[name] = &release{file: name, sources: []*source{{role: valuesFile, file: name, object: o}}}
		}
		return place{release: t.lone[name], path: at}, problem
	}
	releases, problem := t.narrowReleases(prefer(releases, func(r *release) bool { return r.isNamedBy(target) || r.mayBeNamedBy(target) }), target)
	if problem != nil {
		return place{}, problem
	}
	r := releases[0]
	if len(releases) > 1 {
		return place{}, &Problem{
			Cause: Ambiguous, Files: []string{r.file},
			Message: fmt.Sprintf("the Application has %d Helm sources", len(releases)), Fix: "map the container to a values file",
		}
	}
	first := slices.IndexFunc(r.sources, reads)
	if first < 0 {
		first = slices.IndexFunc(r.sources, func(s *source) bool { return s.role != chartDefaults })
	}
	return place{release: r, firstSource: first, path: at}, cmp.Or(t.openSources(r), t.overridingPatch(r, target))
}

// isNamedBy reports whether Flux, Argo CD or Helm itself says that the workload is this release's.
func (r *release) isNamedBy(target Target) bool {
	switch flux, argo := target.fluxRelease(), target.application(); {
	case flux.name != "":
		return r.object.kind == kindHelmRelease && r.object.identity().fits(flux)
	case argo.name != "":
		return r.object.kind == kindApplication && r.object.identity().fits(argo)
	}
	return r.identity().fits(identity{target.helmRelease(), target.Namespace})
}

// mayBeNamedBy goes by the label that charts and Argo CD both set, and others too.
func (r *release) mayBeNamedBy(target Target) bool {
	named := identity{target.instance(), target.Namespace}
	if r.object.kind == kindHelmChart || r.object.kind == kindHelmfileRelease {
		return target.fluxRelease().name == "" && r.identity().fits(named)
	}
	return target.fluxRelease().name+target.application().name == "" &&
		(r.identity().fits(named) || r.object.kind == kindApplication && r.object.identity().name == named.name)
}

func (r *release) identity() identity { return identity{r.name, r.namespace} }

// narrowReleases keeps those of one HelmRelease or Application.
func (t *helm) narrowReleases(releases []*release, target Target) ([]*release, *Problem) {
	releases = prefer(releases, func(r *release) bool {
		return t.reachesScope(r.object) || slices.ContainsFunc(r.sources, func(s *source) bool { return s.role == valuesFile && t.inScope(s.file) })
	})
	var objects []*object
	namespaces := map[*object]string{}
	for _, r := range releases {
		if _, listed := namespaces[r.object]; !listed {
			objects, namespaces[r.object] = append(objects, r.object), r.namespace
		}
	}
	objects = prefer(objects, func(o *object) bool { return identity{target.Name, namespaces[o]}.fits(target.identity()) })
	o, problem := t.choose(objects, "release", func(o *object) bool { return namespaces[o] == target.Namespace })
	return only(releases, func(r *release) bool { return r.object == o }), problem
}

// locateInReleases finds a container's place in the values of the release that made it.
func (t *helm) locateInReleases(releases []*release, target Target, container string) (place, *Problem) {
	releases, problem := t.narrowReleases(releases, target)
	if problem != nil {
		return place{}, problem
	}
	var found []place
	for _, r := range releases {
		if p, failure := t.locateInRelease(r, target, container); failure == nil {
			found = append(found, p)
		} else {
			problem = cmp.Or(problem, failure)
		}
	}
	switch len(found) {
	case 0:
		return place{}, problem
	case 1:
		return found[0], nil
	}
	return place{}, &Problem{Cause: Ambiguous, Files: []string{found[0].file()}, Message: "several of the Application's charts could be this workload's", Fix: mapToHelmValues}
}

func (t *helm) locateInRelease(r *release, target Target, container string) (place, *Problem) {
	if problem := cmp.Or(t.openSources(r), t.overridingPatch(r, target)); problem != nil {
		return place{}, problem
	}
	chart := t.rendering(r)
	if document, found := chart.find(target); found {
		return t.locateRendered(r, document, target, container)
	}
	if chart.err == nil && !chart.incomplete && !slices.ContainsFunc(r.sources, func(s *source) bool { return s.object == nil }) {
		return place{}, &Problem{
			Cause: NotFound, Files: r.files(), Message: fmt.Sprintf("release %s does not render this workload", r.name),
			Fix: "check that the files are those that the cluster runs",
		}
	}
	if r.blocks == nil {
		r.blocks = blocksIn(r.merged(true))
		r.unplaced = r.unplacedAmong(only(t.known, func(other Target) bool {
			return other.Live != nil && other.Namespace == target.Namespace && other.releaseTags() == target.releaseTags()
		}))
	}
	p, problem := matchBlock(r.blocks, namesOfRelease(r, target), target, container)
	if p.release = r; problem != nil {
		problem.Files, problem.Fix = r.files(), problem.Fix+", or map the container to it with --helm-values or export.helmValues"
		if failure := chart.failure(); failure != "" {
			problem.Message += ", and " + failure
		}
		return p, problem
	}
	// The chart may read one block for several containers, and only their equal sizes would show it.
	for _, other := range r.unplaced {
		block, _ := r.winner(p.path)
		if agrees := other.target.agreement(other.container, block); agrees.exact() && agrees.equal > 0 {
			return p, &Problem{
				Cause: Shared, Files: r.files(), Message: fmt.Sprintf("%s may also size %s of %s, which has the same sizes", p.path, other.container, other.target.Workload),
				Fix: "give that container a block of its own, or map this one with --helm-values or export.helmValues",
			}
		}
	}
	return p, nil
}

func (r *release) unplacedAmong(targets []Target) (unplaced []job) {
	for _, target := range targets {
		for c := range workload.Containers(&target.Live.Template.Spec) {
			if len(namesOfRelease(r, target).fits(r.blocks, target, c.Name)) == 0 {
				unplaced = append(unplaced, job{target: target, container: c.Name})
			}
		}
	}
	return unplaced
}

// files lists the release's own file, and those of its values.
func (r *release) files() []string {
	files := []string{r.file}
	if r.object != nil {
		files[0] = r.object.layers[0].file
	}
	for _, s := range r.sources {
		if s.object != nil && s.object != r.object {
			files = append(files, s.file)
		}
	}
	return firstFiles(files)
}
