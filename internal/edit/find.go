package edit

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"attune.io/attune/internal/workload"

	"attune.io/attune/internal/yamltext"
)

// tree finds the object that a cluster has, and writes values into its layers.
type tree struct {
	*catalog

	// editing is the workload that is being written.
	editing Workload
	written []written
}

func load(repository fs.FS, scope string, targets ...Target) (*tree, error) {
	files, err := openStore(repository, scope)
	if err != nil {
		return nil, err
	}
	return &tree{catalog: newCatalog(files, targets)}, files.failure
}

// findWorkload returns the manifest that holds a workload's pod template, or nil.
func (t *tree) findWorkload(target Target) (*object, *Problem) {
	o, problem := t.find(target, string(target.Kind), target.Name)
	if o == nil {
		return nil, problem
	}
	if ref := o.value().Get("spec", "workloadRef"); ref != nil {
		return t.find(target, ref.Get("kind").Text(), ref.Get("name").Text())
	}
	// An overlay that keeps its base's name may be for another cluster, and the base for this one.
	if o.deployer == nil && !target.runs(o.value()) {
		if problem := t.inBase(target, target.runs); problem != nil && o.root() != t.scope {
			return nil, problem
		}
	}
	return o, nil
}

// runs reports whether the cluster has a manifest's sizes.
func (t Target) runs(manifest *yamltext.Node) bool {
	for container := range t.Sizes {
		if at, _ := resourcesPath(manifest, container); !t.agreement(container, manifest.Find(at)).exact() {
			return false
		}
	}
	return true
}

// find returns the object of a kind and name that the target's cluster has, or nil.
func (t *tree) find(target Target, kind, name string) (*object, *Problem) {
	if problem := t.unreadable(kind, name); problem != nil {
		return nil, problem
	}
	objects := only(t.named[kindAndName{kind, name}], func(o *object) bool { return o.identity().fits(identity{name, target.Namespace}) })
	if owner, owned := target.operator(); owned && owner.Kind == kind {
		// Several operators have a Cluster.
		objects = only(objects, func(o *object) bool {
			return workload.Ref{APIVersion: o.apiVersion, Kind: kind}.GroupKind() == owner.GroupKind()
		})
	}
	if len(objects) == 0 {
		return nil, nil
	}
	objects = prefer(objects, func(o *object) bool { return o.deployer != nil && o.deployer.isNamedBy(target) })
	return t.choose(objects, kind, func(o *object) bool { return o.identity().namespace == target.Namespace })
}

// choose returns the one object, unless several fit alike, or a kustomization that
// cannot be read may build on it.
func (t *tree) choose(objects []*object, kind string, inNamespace func(*object) bool) (*object, *Problem) {
	objects = prefer(objects, func(o *object) bool { return o.root() == t.scope })
	objects = prefer(objects, func(o *object) bool {
		return slices.ContainsFunc(o.levels, func(l level) bool { return l.dir == t.scope })
	})
	objects = prefer(prefer(objects, t.reachesScope), inNamespace)
	// A deployer that adds no patch leaves the same files to edit.
	objects = only(objects, func(o *object) bool {
		return !slices.ContainsFunc(objects, func(other *object) bool {
			return other.plain == o || other != o && other.plain != nil && other.plain == o.plain && !o.hasDeployedLayers() &&
				!other.hasDeployedLayers() && slices.Index(o.plain.variants, other) < slices.Index(o.plain.variants, o)
		})
	})
	if len(objects) > 1 {
		var files []string
		for _, o := range objects {
			if files = append(files, o.file()); o.hasDeployedLayers() {
				files = append(files, o.deployer.file)
			}
		}
		return nil, &Problem{
			Cause: Ambiguous, Files: firstFiles(files),
			Message: fmt.Sprintf("%d manifests could be this %s", len(objects), kind),
			Fix:     "name the directory that this cluster uses, or give each manifest its namespace",
		}
	}
	manifest := objects[0].layers[0].file
	for _, k := range t.brokenKustomizations {
		if path.Dir(manifest) == k.dir || len(objects[0].levels) < 2 && strings.Contains(string(t.files[k.file].before), path.Base(path.Dir(manifest))) {
			return nil, problemIn(k.file, k.err)
		}
	}
	return objects[0], nil
}

// reachesScope reports whether any file of an object's may change.
func (t *tree) reachesScope(o *object) bool {
	return slices.ContainsFunc(o.layers, func(l *layer) bool { return t.inScope(l.file) }) ||
		slices.ContainsFunc(o.levels, func(l level) bool { return t.inScope(l.file) })
}

// inBase finds a kustomization that renders the workload, and that another builds on.
func (t *tree) inBase(target Target, accepts func(*yamltext.Node) bool) *Problem {
	for _, o := range t.everNamed[kindAndName{string(target.Kind), target.Name}] {
		for i, l := range slices.Backward(o.levels[:max(len(o.levels)-1, 0)]) {
			if t.inScope(l.file) && l.renders.fits(target.identity()) && (accepts == nil || accepts(o.valueOf(o.layers[:l.layers]))) {
				return sharedBase(l.file, o.levels[i+1].file)
			}
		}
	}
	return nil
}

func sharedBase(files ...string) *Problem {
	return &Problem{
		Cause: Shared, Files: files, Message: "the workload is in a kustomization that others build on",
		Fix: "name this cluster's overlay; if it has none, give it one",
	}
}

// inOtherNamespace finds a manifest that has the workload's name, and another namespace.
func (t *tree) inOtherNamespace(target Target) *Problem {
	for _, o := range t.named[kindAndName{string(target.Kind), target.Name}] {
		if id := o.identity(); !id.fits(target.identity()) && target.chartLabel() == "" {
			return &Problem{
				Cause: NotFound, Files: []string{o.file()},
				Message: fmt.Sprintf("the manifest of this name is for namespace %q", id.namespace), Fix: "name the directory that this namespace uses",
			}
		}
	}
	return nil
}

// unreadable finds a document that does not parse and looks like the object.
func (t *tree) unreadable(kind, name string) *Problem {
	for _, s := range t.brokenNamed[name] {
		if slices.Contains(s.kinds, kind) {
			return problemIn(s.file, s.err)
		}
	}
	return nil
}
