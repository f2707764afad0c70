package edit

import (
	"cmp"
	"errors"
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
func (t *tree) sharedWithUnchanged(j job, jobs []job) *Problem {
	if _, mapped := helmValuesOf(j.target, j.container); !mapped {
		return nil
	}
	for i, m := range j.target.Helm {
		replaced := slices.ContainsFunc(j.target.Helm[:i], func(first v1alpha1.HelmValues) bool {
			return first.Workload == m.Workload && first.Container == m.Container
		})
		if replaced || slices.ContainsFunc(jobs, func(other job) bool { return isFor(m, other.target, other.container) }) {
			continue
		}
		if at, problem := t.locateValues(m, j.target.Namespace); problem == nil && at.object == j.place.object && slices.Equal(at.path, j.place.path) {
			return &Problem{
				Cause: Shared, Files: []string{at.object.file()},
				Message: fmt.Sprintf("the block also sizes %s of %s, which has no such change", m.Container, m.Workload),
				Fix:     "give each its own place, or map only the container whose size should count",
			}
		}
	}
	return nil
}

func (o *object) isRelease() bool { return o.kind == kindHelmRelease || o.kind == kindApplication }

func (t *tree) locateValues(m v1alpha1.HelmValues, namespace string) (place, *Problem) {
	if err := settings.CheckHelmValues(m); err != nil {
		return place{}, &Problem{Cause: NotFound, Message: "the Helm mapping is not valid", Fix: err.Error()}
	}
	at, _ := yamltext.ParsePath(m.Path)
	name, _ := settings.RepositoryPath(m.File)
	var releases []*object
	for _, o := range t.objects {
		inFile := slices.ContainsFunc(o.layers, func(l *layer) bool { return l.file == name })
		if o.isRelease() && (inFile || refersTo(m.Release, o.kind, o.identity().name)) {
			releases = append(releases, o)
		}
	}
	if len(releases) == 0 && m.File != "" {
		o, problem := t.valuesFile(name)
		return place{object: o, path: at}, problem
	}
	if len(releases) == 0 {
		return place{}, &Problem{Cause: NotFound, Message: fmt.Sprintf("no HelmRelease or Application is named %q", m.Release), Fix: "check the mapping and the directory"}
	}
	if here := slices.DeleteFunc(slices.Clone(releases), func(o *object) bool { return o.installsIn() != namespace }); len(here) > 0 {
		releases = here
	}
	o, problem := t.only(releases, "release")
	switch {
	case problem != nil:
		return place{}, problem
	case o.kind == kindApplication:
		return applicationValues(o, at)
	}
	return place{object: o, path: yamltext.Keys("spec", "values").Then(at...)}, nil
}

func (o *object) installsIn() string {
	spec := o.value().Get("spec")
	return cmp.Or(spec.Get("targetNamespace").Text(), spec.Get("destination", "namespace").Text(), o.identity().namespace)
}

// valuesFile treats a file of values as an object with no kind.
func (t *tree) valuesFile(name string) (*object, *Problem) {
	if i := slices.IndexFunc(t.objects, func(o *object) bool { return o.kind == "" && o.file() == name }); i >= 0 {
		return t.objects[i], nil
	}
	problem := func(cause Cause, message, fix string) (*object, *Problem) {
		return nil, &Problem{Cause: cause, Files: []string{name}, Message: message, Fix: fix}
	}
	if !t.inScope(name) {
		return problem(NotFound, "the values file is outside the path", "name a directory that holds it")
	}
	f, err := t.open(name)
	if errors.Is(err, errNoFile) {
		return problem(NotFound, "the values file does not exist", "correct the mapping")
	} else if err != nil {
		return nil, problemIn(name, err)
	}
	var written []*yamltext.Document
	for _, d := range f.Documents {
		switch root, err := d.Root(); {
		case err != nil:
			return nil, problemIn(name, err)
		case root.Get("apiVersion") != nil && root.Get("kind") != nil && root.Get("metadata") != nil:
			return problem(NotFound, "the file holds a manifest, not values", "name a values file, or the release")
		case root.Kind() != yamltext.Null:
			written = append(written, d)
		}
	}
	if len(written) > 1 {
		return problem(Ambiguous, "the values file has several documents", "join them")
	}
	document := append(written, f.Documents[len(f.Documents)-1])[0]
	o := &object{identities: []identity{{}}, layers: []*layer{{file: name, document: document}}}
	t.objects = append(t.objects, o)
	return o, nil
}

// helmSources returns the paths of an Application's sources that are charts.
func helmSources(application *yamltext.Node) []yamltext.Path {
	sources := []yamltext.Path{yamltext.Keys("spec", "source")}
	for i := range application.Get("spec", "sources").Items() {
		sources = append(sources, yamltext.Keys("spec", "sources").Then(yamltext.Index(i)))
	}
	return slices.DeleteFunc(sources, func(at yamltext.Path) bool {
		return application.Find(at).Get("helm") == nil && application.Find(at).Get("chart") == nil
	})
}

// applicationValues follows Argo CD's order: parameters, then valuesObject, and
// values only if there is no valuesObject.
func applicationValues(o *object, at yamltext.Path) (place, *Problem) {
	value := o.value()
	sources := helmSources(value)
	if len(sources) != 1 {
		return place{}, &Problem{
			Cause: Ambiguous, Files: []string{o.file()},
			Message: fmt.Sprintf("the Application has %d Helm sources", len(sources)), Fix: "map the container to a values file",
		}
	}
	helmAt := sources[0].Then(yamltext.Key("helm"))
	helm := value.Find(helmAt)
	p := place{object: o, path: helmAt.Then(yamltext.Key("valuesObject")).Then(at...), overrides: map[string]yamltext.Path{}}
	if helm.Get("valuesObject").Kind() == yamltext.Null && strings.TrimSpace(helm.Get("values").Text()) != "" {
		p.path = helmAt.Then(yamltext.Key("values"), yamltext.Inside(0)).Then(at...)
	}
	for i, parameter := range helm.Get("parameters").Items() {
		if rest, ok := strings.CutPrefix(parameter.Get("name").Text(), at.String()+"."); ok {
			p.overrides[rest] = helmAt.Then(yamltext.Key("parameters"), yamltext.Index(i), yamltext.Key("value"))
		}
	}
	return p, nil
}
