package edit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/yamltext"
	"attune.io/attune/pkg/api/v1alpha1"
)

// job is one container to edit.
type job struct {
	target    Target
	container string
	place     place
	problem   *Problem
}

func (j job) want() v1alpha1.Size { return j.target.Sizes[j.container] }

// place is a container's resources block, which may not exist yet.
type place struct {
	object *object
	path   yamltext.Path
	// overrides holds the values that are set elsewhere, with more weight.
	overrides map[string]yamltext.Path
}

func valuePath(f Field, r size.Resource) yamltext.Path { return yamltext.Keys(string(f), string(r)) }

func (p place) of(f Field, r size.Resource) yamltext.Path {
	if path, ok := p.overrides[valuePath(f, r).String()]; ok {
		return path
	}
	return p.path.Then(valuePath(f, r)...)
}

// jobs finds each container's place before anything is edited, because two that
// share a place and differ must both be left alone.
func (t *tree) jobs(targets []Target) []job {
	type identity struct {
		object *object
		path   string
	}
	var jobs []job
	sharers := map[identity][]int{}
	for _, target := range targets {
		for _, container := range slices.Sorted(maps.Keys(target.Sizes)) {
			j := job{target: target, container: container}
			if j.want() == (v1alpha1.Size{}) {
				continue
			}
			if j.place, j.problem = t.locate(target, container); j.problem == nil {
				id := identity{j.place.object, j.place.path.String()}
				sharers[id] = append(sharers[id], len(jobs))
			}
			jobs = append(jobs, j)
		}
	}
	for _, group := range sharers {
		first := jobs[group[0]]
		other := slices.IndexFunc(group, func(i int) bool { return jobs[i].want() != first.want() })
		if other < 0 {
			continue
		}
		second := jobs[group[other]]
		for _, i := range group {
			jobs[i].problem = &Problem{
				Cause: Shared, Files: []string{first.place.object.file()},
				Message: fmt.Sprintf("one block sizes both %s of %s and %s of %s", first.container, first.target.Workload, second.container, second.target.Workload),
				Fix:     "give each its own place, or write one workload at a time",
			}
		}
	}
	for i, j := range jobs {
		if j.problem == nil {
			jobs[i].problem = t.sharedWithUnchanged(j, jobs)
		}
	}
	return jobs
}

func (t *tree) run(j job) (changes []Change, err error) {
	if j.problem != nil {
		return nil, j.problem
	}
	mark := len(t.undo)
	for _, r := range size.Resources {
		more, err := t.setResource(j, r)
		if err != nil {
			t.rollBack(mark)
			return nil, err
		}
		changes = append(changes, more...)
	}
	return changes, nil
}

func (t *tree) setResource(j job, r size.Resource) ([]Change, error) {
	written, after := map[Field]string{}, map[Field]int64{}
	var differing []Field
	moved := false
	for _, f := range Fields {
		node, want := j.place.object.value().Find(j.place.of(f, r)), f.Of(j.want(), r)
		have, readable := amountIn(node, r)
		written[f], after[f] = node.Text(), have
		switch {
		case want == 0 || have == want:
			continue
		case !readable:
			return nil, notAQuantity(t.fileOf(node), f, r, node)
		}
		differing, after[f] = append(differing, f), want
		// Pod-level resources must cover the containers', so any difference counts.
		moved = moved || j.container == PodLevel || Differs(have, want, j.target.MinChange)
	}
	if !moved {
		return nil, nil
	}
	if after[Limit] > 0 && after[Request] > after[Limit] {
		return nil, &Problem{
			Cause: Unsafe, Files: []string{j.place.object.file()},
			Message: fmt.Sprintf("the %s request would be %s, above the limit of %s", r, size.Format(r, after[Request]), size.Format(r, after[Limit])),
			Fix:     "the files differ from the cluster; sync them first",
		}
	}
	var changes []Change
	for _, f := range differing {
		to := size.Format(r, after[f])
		file, err := t.set(j.place.object, j.place.of(f, r), yamltext.String(to))
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{
			Workload: j.target.Workload, Container: j.container, Resource: r, Field: f, From: written[f], To: to, File: file, Amount: after[f],
		})
	}
	return changes, nil
}

// Differs reports whether to is at least a share of from away from it. Anything
// differs from zero.
func Differs(from, to int64, share size.Ratio) bool {
	return from != to && max(to-from, from-to) >= share.Of(from)
}

func amountIn(n *yamltext.Node, r size.Resource) (amount int64, readable bool) {
	text := strings.TrimSpace(n.Text())
	if n.Kind() == yamltext.Null || n.Kind() == yamltext.Scalar && text == "" {
		return 0, true
	}
	return ParseAmount(r, text)
}

// ParseAmount reads a quantity that a person may have typed.
func ParseAmount(r size.Resource, text string) (amount int64, ok bool) {
	q, err := v1alpha1.Quantity(text).Parse()
	return size.FromQuantity(r, q), err == nil
}

func notAQuantity(file string, f Field, r size.Resource, n *yamltext.Node) *Problem {
	if n.Kind() == yamltext.Map || isTemplate(n.Text()) {
		return problemIn(file, yamltext.ErrTemplated)
	}
	return &Problem{
		Cause: Unreadable, Files: []string{file},
		Message: fmt.Sprintf("%s is %.40q, which is not a quantity", valuePath(f, r), n.Text()),
		Fix:     "write one such as 250m or 512Mi",
	}
}

// isTemplate knows the marks of Go templates, envsubst, Flux and Kustomize variables.
func isTemplate(text string) bool { return strings.Contains(text, "{{") || strings.Contains(text, "$") }

const mapToHelmValues = "for a Helm chart, map the container to its values with --helm-values or export.helmValues"

// problemIn explains an error from yamltext.
func problemIn(file string, err error) *Problem {
	p := &Problem{Cause: Unreadable, Files: []string{file}, Message: "the file cannot be read: " + err.Error(), Fix: "correct it, or move the workload to a file of its own"}
	switch {
	case errors.Is(err, yamltext.ErrShared):
		p.Cause, p.Message, p.Fix = Shared, err.Error(), "give the container its own resources block"
	case errors.Is(err, yamltext.ErrTemplated):
		p.Cause, p.Message, p.Fix = Templated, "the place is filled in by a template", "edit the template's input; "+mapToHelmValues
	case errors.Is(err, yamltext.ErrDuplicateKey):
		p.Cause, p.Message, p.Fix = Ambiguous, err.Error(), "remove one of the two"
	case errors.Is(err, yamltext.ErrShape), errors.Is(err, yamltext.ErrLayout):
		p.Cause, p.Message, p.Fix = Unsafe, err.Error(), "write the resources block there once by hand, as plain YAML"
	}
	return p
}
