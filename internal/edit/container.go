package edit

import (
	"cmp"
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

// place is a container's resources block, which may not exist yet. It is in an
// object, or in a release's values.
type place struct {
	object  *object
	release *release
	// firstSource is the first of the release's sources that may change.
	firstSource int
	path        yamltext.Path
	// overrides holds the values, such as requests.cpu, that are not simply below the path.
	overrides map[string]yamltext.Path
	// current is what the container has by a chart's defaults. If the block replaces
	// those, they are written along.
	current  *yamltext.Node
	replaces bool
	// document and resources lead to the container in what the chart renders.
	document  documentKey
	resources yamltext.Path
}

func valuePath(f Field, r size.Resource) yamltext.Path { return yamltext.Keys(string(f), string(r)) }

func valuePaths(block yamltext.Path) (paths []yamltext.Path) {
	for _, f := range Fields {
		for _, r := range size.Resources {
			paths = append(paths, block.Then(valuePath(f, r)...))
		}
	}
	return paths
}

func wantedPaths(want v1alpha1.Size) (paths []yamltext.Path) {
	for _, f := range Fields {
		for _, r := range size.Resources {
			if f.Of(want, r) != 0 {
				paths = append(paths, valuePath(f, r))
			}
		}
	}
	return paths
}

func (p place) of(value yamltext.Path) yamltext.Path {
	if path, ok := p.overrides[value.String()]; ok {
		return path
	}
	return p.path.Then(value...)
}

func (p place) file() string {
	if p.release != nil {
		return p.release.file
	}
	return p.object.file()
}

func (p place) read(value yamltext.Path) *yamltext.Node {
	if p.release == nil {
		return cmp.Or(p.object.value().Find(p.of(value)), p.current.Find(value))
	}
	if _, traced := p.overrides[value.String()]; p.overrides != nil && !traced {
		return p.current.Find(value)
	}
	node, _ := p.release.winner(p.of(value))
	return cmp.Or(node, p.current.Find(value))
}

// write is a value to put in a place. One that is only written along has no change.
type write struct {
	at     yamltext.Path
	value  *yamltext.Node
	change *Change
}

func (p place) writes(changes []Change) (writes []write) {
	for i, c := range changes {
		writes = append(writes, write{p.of(valuePath(c.Field, c.Resource)), yamltext.String(c.To), &changes[i]})
	}
	if !p.replaces || len(changes) == 0 {
		return writes
	}
	for _, f := range Fields {
		for _, name := range p.current.Get(string(f)).Keys() {
			value := yamltext.Keys(string(f), name)
			if !slices.ContainsFunc(writes, func(w write) bool { return slices.Equal(w.at, p.of(value)) }) {
				writes = append(writes, write{at: p.of(value), value: yamltext.String(p.read(value).Text())})
			}
		}
	}
	return writes
}

// jobs finds each container's place before anything is edited, because two that
// share a place and differ must both be left alone.
func (t *planner) jobs(targets []Target) []job {
	var jobs []job
	for _, target := range targets {
		for _, container := range slices.Sorted(maps.Keys(target.Sizes)) {
			if j := (job{target: target, container: container}); j.want() != (v1alpha1.Size{}) && t.failure == nil {
				j.place, j.problem = t.locate(target, container)
				jobs = append(jobs, j)
			}
		}
	}
	for _, sharers := range byPlace(jobs) {
		first := sharers[0]
		other := slices.IndexFunc(sharers, func(j *job) bool { return j.want() != first.want() })
		if other < 0 {
			continue
		}
		second := sharers[other]
		for _, j := range sharers {
			j.problem = &Problem{
				Cause: Shared, Files: []string{first.place.file()},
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
	t.proveCharts(jobs)
	return jobs
}

// byPlace groups the jobs that have no problem yet.
func byPlace(jobs []job) (groups [][]*job) {
	type key struct {
		object  *object
		release *release
		path    string
	}
	index := map[key]int{}
	for i, j := range jobs {
		if j.problem != nil {
			continue
		}
		k := key{j.place.object, j.place.release, j.place.path.String()}
		if _, known := index[k]; !known {
			index[k], groups = len(groups), append(groups, nil)
		}
		groups[index[k]] = append(groups[index[k]], &jobs[i])
	}
	return groups
}

func (t *planner) run(j job) ([]Change, error) {
	if j.problem != nil {
		return nil, j.problem
	}
	changes, problem := t.changesOf(j)
	if problem != nil {
		return nil, problem
	}
	t.undo, t.editing = nil, j.target.Workload
	for _, w := range j.place.writes(changes) {
		file, err := t.setIn(j.place, w)
		if err != nil {
			t.rollBack(0)
			return nil, err
		}
		if w.change != nil {
			w.change.File = file
		}
	}
	return changes, nil
}

func (t *planner) setIn(p place, w write) (file string, err error) {
	if p.release != nil {
		return t.setValue(p.release, p.firstSource, w.at, w.value)
	}
	return t.set(p.object, w.at, w.value)
}

// changesOf leaves each change's file to be filled in.
func (t *planner) changesOf(j job) (changes []Change, problem *Problem) {
	for _, r := range size.Resources {
		more, problem := t.changesOfResource(j, r)
		if problem != nil {
			return nil, problem
		}
		changes = append(changes, more...)
	}
	return changes, nil
}

func (t *planner) changesOfResource(j job, r size.Resource) (changes []Change, problem *Problem) {
	before, after, moved := map[Field]int64{}, map[Field]int64{}, false
	for _, f := range Fields {
		node, want := j.place.read(valuePath(f, r)), f.Of(j.want(), r)
		have, readable := amountIn(node, r)
		switch before[f], after[f] = have, have; {
		case want == 0 || have == want:
			continue
		case !readable:
			return nil, notAQuantity(cmp.Or(t.fileOf(node), j.place.file()), f, r, node)
		}
		after[f] = want
		changes = append(changes, Change{
			Workload: j.target.Workload, Container: j.container, Resource: r, Field: f, From: node.Text(), To: size.Format(r, want), Amount: want,
		})
		// Pod-level resources must cover the containers', so any difference counts.
		moved = moved || j.container == PodLevel || Differs(have, want, j.target.MinChange)
	}
	if !moved {
		return nil, nil
	}
	if after[Limit] > 0 && after[Request] > after[Limit] {
		return nil, &Problem{
			Cause: Unsafe, Files: []string{j.place.file()},
			Message: fmt.Sprintf("the %s request would be %s, above the limit of %s", r, size.Format(r, after[Request]), size.Format(r, after[Limit])),
			Fix:     syncFirst,
		}
	}
	if why := j.unjudged(r, before, after); why != "" {
		return nil, &Problem{Cause: Unsafe, Files: []string{j.place.file()}, Message: why, Fix: syncFirst}
	}
	return changes, nil
}

const syncFirst = "the files differ from the cluster; sync them first"

// unjudged names what an edit would do to a value that only the files have, and that no gate has seen.
func (j job) unjudged(r size.Resource, before, after map[Field]int64) string {
	resources := j.target.liveResources(j.container)
	if resources == nil || j.container == PodLevel {
		return ""
	}
	live, original, want := v1alpha1.SizeOf(*resources), j.target.Live.OriginalSizes()[j.container], j.want()
	for _, f := range Fields {
		if has := f.Of(live, r); has > 0 && before[f] > max(has, f.Of(original, r)) && after[f] < before[f] && after[f] != has {
			return fmt.Sprintf("the files raise the %s %s to %s, and the edit would take that back", r, strings.TrimSuffix(string(f), "s"), size.Format(r, before[f]))
		}
	}
	was, is := before[Request] == before[Limit], after[Request] == after[Limit]
	wasLive, isLive := live.Request(r) == live.Limit(r), cmp.Or(want.Request(r), live.Request(r)) == cmp.Or(want.Limit(r), live.Limit(r))
	if before[Request] > 0 && was != is && (was != wasLive || is != isLive) {
		return fmt.Sprintf("the edit would change whether the %s request equals its limit, and so perhaps the QoS class", r)
	}
	return ""
}

// kept gives the requests that an edit leaves as the files have them, as changes to the same amount.
func (j job) kept(changes []Change) (kept []Change) {
	for _, r := range size.Resources {
		node := j.place.read(valuePath(Request, r))
		if have, _ := amountIn(node, r); have > 0 && !slices.ContainsFunc(changes, func(c Change) bool { return c.Resource == r && c.Field == Request }) {
			kept = append(kept, Change{Workload: j.target.Workload, Container: j.container, Resource: r, Field: Request, From: node.Text(), To: node.Text(), Amount: have})
		}
	}
	return kept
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
