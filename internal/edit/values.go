package edit

import (
	"cmp"
	"errors"
	"regexp"
	"slices"

	"attune.io/attune/internal/yamltext"
)

type role int

const (
	chartDefaults role = iota
	valuesFile
	// embedded values are a string in a ConfigMap.
	embedded
	inline
)

// source is one of the places that a release's values come from.
type source struct {
	role role
	file string
	// object is nil if the values cannot be seen. For a file, openSources sets it.
	object *object
	at     yamltext.Path
	// only is set for a source of one value, as helm --set gives, and text if that is no number.
	only     yamltext.Path
	text     bool
	readOnly bool
}

// openSources reads a release's values files. One that is missing is in another repository.
func (t *helm) openSources(r *release) *Problem {
	for _, s := range r.sources {
		if s.role > valuesFile || s.object != nil || t.entries[s.file] == nil {
			continue
		}
		var problem *Problem
		if s.object, problem = t.valuesFile(s.file); problem != nil {
			return problem
		}
		// SOPS signs the whole file.
		s.readOnly = s.readOnly || s.object.value().Get("sops") != nil
	}
	return nil
}

// valuesFile treats a file of values as an object with no kind.
func (t *helm) valuesFile(name string) (*object, *Problem) {
	if o := t.valuesFiles[name]; o != nil {
		return o, nil
	}
	problem := func(cause Cause, message, fix string) (*object, *Problem) {
		return nil, &Problem{Cause: cause, Files: []string{name}, Message: message, Fix: fix}
	}
	f, err := t.open(name)
	if errors.Is(err, errNoFile) {
		return problem(NotFound, "the values file does not exist", "correct the mapping")
	} else if err != nil {
		return nil, problemIn(name, err)
	}
	var written []*yamltext.Document
	for _, d := range f.Documents {
		t.hold(d)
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
	t.valuesFiles[name] = &object{identities: []identity{{}}, layers: []*layer{{file: name, document: document, store: t.store}}}
	return t.valuesFiles[name], nil
}

func (s *source) node() *yamltext.Node {
	if s.object == nil {
		return nil
	}
	return s.object.value().Find(s.at)
}

func hasPrefix(path, prefix yamltext.Path) bool {
	return len(prefix) <= len(path) && slices.Equal(path[:len(prefix)], prefix)
}

func throughList(at yamltext.Path) bool {
	return slices.ContainsFunc(at, func(s yamltext.Step) bool { _, isKey := s.Key(); return !isKey })
}

// decides reports whether the source sets a value, removes it, or has the list that
// it is in, which Helm takes whole.
func (s *source) decides(at yamltext.Path) (value *yamltext.Node, decided bool) {
	root := s.node()
	if s.only != nil {
		return root, root != nil && slices.Equal(at, s.only)
	}
	deepest, rest := root.Deepest(at)
	if len(rest) == 0 {
		return deepest, true
	}
	return nil, len(rest) < len(at) && (deepest.Kind() != yamltext.Map || throughList(at[:len(at)-len(rest)]))
}

// winner returns the value that counts and the index of its source, or -1.
func (r *release) winner(at yamltext.Path) (*yamltext.Node, int) {
	for i, s := range slices.Backward(r.sources) {
		if value, decided := s.decides(at); decided {
			return value, i
		}
	}
	return nil, -1
}

// setTypes are what helm --set does not take for a string.
var setTypes = regexp.MustCompile(`^(true|false|null|0|-?[1-9]\d*)$`)

// merged is the values as Helm is given them, with or without the chart's own.
func (r *release) merged(withDefaults bool) *yamltext.Node {
	values := yamltext.NewMap()
	for _, s := range r.sources {
		switch node := s.node(); {
		case node == nil || s.role == chartDefaults && !withDefaults:
		case s.only == nil && node.Kind() == yamltext.Map:
			values = mergeValues(values, node)
		case s.only != nil:
			if text := node.Text(); !s.text && setTypes.MatchString(text) {
				node, _ = yamltext.Parse(text)
			}
			values = withItem(values, s.only, node)
		}
	}
	return values
}

// withItem is With, where an index just past the end of a list adds an item.
func withItem(values *yamltext.Node, at yamltext.Path, value *yamltext.Node) *yamltext.Node {
	at = slices.Clone(at)
	_, rest := values.Deepest(at)
	for i := len(at) - len(rest); i < len(at); i++ {
		if throughList(at[i : i+1]) {
			at[i] = yamltext.End()
		}
	}
	return cmp.Or(values.With(at, value), values)
}

// mergeValues keeps a null, with which Helm then removes a default.
func mergeValues(base, over *yamltext.Node) *yamltext.Node {
	if base.Kind() != yamltext.Map || over.Kind() != yamltext.Map || len(base.Keys()) == 0 {
		return over
	}
	for i, key := range over.Keys() {
		base = base.Set(key, mergeValues(base.Get(key), over.Items()[i]))
	}
	return base
}

// setValue makes a release's values hold one, and returns the file that it changed.
// No source in front of the first may be changed.
func (t *helm) setValue(r *release, first int, at yamltext.Path, value *yamltext.Node) (string, error) {
	sources, last := t.writableSources(r, first, at)
	var failure error
	for _, s := range sources {
		mark := len(t.undo)
		where := s.at
		if s.only == nil {
			where = s.at.Then(at...)
		}
		file, err := t.set(s.object, where, value)
		if now, _ := r.winner(at); err == nil && now.Equal(value) {
			return file, nil
		}
		t.rollBack(mark)
		failure = cmp.Or(failure, err)
	}
	if failure != nil {
		return "", failure
	}
	return "", &Problem{
		Cause: Shared, Files: firstFiles([]string{cmp.Or(last.file, r.file), r.file}),
		Message: "values that are shared, unseen or outside the path have the last word",
		Fix:     "give the release a values file of its own within the path, and list it last",
	}
}

// writableSources lists, best first, the release's own sources in which a value would
// count, and returns the last of the others that may set it.
func (t *helm) writableSources(r *release, first int, at yamltext.Path) (sources []*source, last *source) {
	_, winner := r.winner(at)
	from := max(winner, first)
	for i, s := range r.sources {
		if s.object == nil && hasPrefix(at, s.only) {
			from = max(from, i)
		}
	}
	for i, s := range slices.Backward(r.sources) {
		fits := s.only == nil && (i == winner || !throughList(at)) || slices.Equal(s.only, at)
		shared := s.role <= valuesFile && (!t.inScope(s.file) || r.object != nil && r.object.twin() != nil ||
			slices.ContainsFunc(t.readers[s.file], func(reader *object) bool { return !r.isOf(reader) }))
		if i >= from && fits && s.object != nil && t.reachesScope(s.object) && !s.readOnly && !shared {
			sources = append(sources, s)
		}
	}
	// A person keeps a value where its block is, and prefers a file to an empty inline block.
	rank := func(s *source) int {
		_, rest := s.node().Deepest(at)
		switch {
		case s.only != nil:
			return -1
		case s.role == chartDefaults:
			return 2*len(at) + 2
		case s.role == inline && len(s.node().Items()) == 0:
			return 2*len(at) + 3
		case s.role == inline:
			return 2*len(rest) + 1
		}
		return 2 * len(rest)
	}
	slices.SortStableFunc(sources, func(a, b *source) int { return rank(a) - rank(b) })
	if from >= len(r.sources) {
		return sources, &source{}
	}
	return sources, r.sources[from]
}

func (r *release) isOf(o *object) bool {
	return r.object != nil && cmp.Or(r.object.plain, r.object) == o
}
