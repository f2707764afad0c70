package edit

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"attune.io/attune/internal/size"
	"attune.io/attune/internal/yamltext"
)

// editableLevel picks the level whose files may change: the outermost in scope, or one
// further in while the outer ones only list it. It is nil if no kustomization
// in scope renders the object.
func (t *tree) editableLevel(o *object) (*level, *Problem) {
	i := len(o.levels) - 1
	for ; i >= 0; i-- {
		// The outermost has a user only if it is also deployed by itself.
		if uses := t.uses[o.levels[i].dir]; uses > 1 || uses > 0 && i == len(o.levels)-1 {
			return nil, sharedBase(o.levels[i].file)
		}
		if t.inScope(o.levels[i].file) {
			break
		}
	}
	if i < 0 {
		return nil, nil
	}
	for i > 0 && t.onlyGathers(o, i) {
		i--
	}
	return &o.levels[i], nil
}

// onlyGathers reports whether a level adds nothing to the object but its name.
func (t *tree) onlyGathers(o *object, i int) bool {
	outer, inner := o.levels[i], o.levels[i-1]
	patched := slices.ContainsFunc(o.layers, func(l *layer) bool { return l.owner == outer.kustomization || l.owner.isComponent() })
	// A directory that holds the manifest and lies beside its user is a base, even with one user.
	base := i == 1 && !within(outer.dir, inner.dir) ||
		slices.ContainsFunc(strings.Split(inner.dir, "/"), func(name string) bool { return name == "base" || name == "bases" })
	return !patched && !base && t.uses[inner.dir] == 1 && t.inScope(inner.file)
}

// set makes an object render with a value, and returns the file that it changed.
func (t *tree) set(o *object, at yamltext.Path, value *yamltext.Node) (string, error) {
	file, err := t.setInLayers(o, at, value)
	if err == nil && len(o.levels) > 0 {
		count := len(t.written)
		t.written = append(t.written, written{t.editing, o, at, value})
		t.undo = append(t.undo, func() { t.written = t.written[:count] })
	}
	return file, err
}

// setInLayers tries the layers that are the object's own, and then a new patch.
func (t *tree) setInLayers(o *object, at yamltext.Path, value *yamltext.Node) (string, error) {
	if o.otherWriter != nil {
		return "", o.otherWriter
	}
	editableLevel, shared := t.editableLevel(o)
	if twin := o.twin(); twin != nil {
		shared = &Problem{
			Cause: Shared, Files: firstFiles([]string{o.deployer.file, twin.deployer.file}),
			Message: "the same files are deployed twice", Fix: "set the container's resources in a patch of each deployment",
		}
	}
	before := o.value()
	if deepest, rest := before.Deepest(at); len(rest) > 0 && isTemplate(deepest.Text()) {
		return "", problemIn(t.fileOf(deepest), yamltext.ErrTemplated)
	}
	mark := len(t.undo)
	for _, l := range t.ownLayers(o, editableLevel, at) {
		if shared != nil && !l.deployed {
			continue
		}
		if err := t.writeLayer(o, l, at, value); err != nil {
			return "", err
		}
		if rendersOnly(before, o.value(), at, value) {
			return l.file, nil
		}
		t.rollBack(mark)
	}
	if shared != nil {
		return "", shared
	}
	if editableLevel != nil && !slices.Contains(at, yamltext.Inside(0)) {
		l, err := t.addPatch(o, editableLevel, at, value)
		if err != nil {
			return "", err
		}
		if rendersOnly(before, o.value(), at, value) {
			return l.file, nil
		}
	}
	return "", &Problem{
		Cause: Shared, Files: []string{o.layers[len(o.layers)-1].file},
		Message: "a file that is shared, or outside the path, has the last word on the value", Fix: "name the overlay's directory, and give the workload a patch of its own there",
	}
}

// rendersOnly reports whether the value arrived and nothing else moved.
func rendersOnly(before, after *yamltext.Node, at yamltext.Path, value *yamltext.Node) bool {
	if i := slices.Index(at, yamltext.Inside(0)); i >= 0 {
		at, before, after = at[i+1:], before.Find(at[:i+1]), after.Find(at[:i+1])
	}
	return before.With(at, value).Equal(after)
}

// ownLayers lists the layers that may change, those that already say most about
// the place first.
func (t *tree) ownLayers(o *object, editableLevel *level, at yamltext.Path) []*layer {
	var own []*layer
	for _, l := range slices.Backward(o.layers) {
		if !l.shared && t.inScope(l.file) && (editableLevel == nil || l.deployed || l.owner == editableLevel.kustomization) {
			own = append(own, l)
		}
	}
	missing := func(l *layer) int {
		if l.kind == jsonPatchLayer {
			if o.operandAt(l, at) != nil {
				return 0
			}
			return len(at)
		}
		_, rest := l.node().Deepest(at)
		return len(rest)
	}
	// A deployer's patch is the place only if it has the block already.
	own = slices.DeleteFunc(own, func(l *layer) bool { return l.deployed && missing(l) > len(valuePath(Request, size.CPU)) })
	slices.SortStableFunc(own, func(a, b *layer) int { return missing(a) - missing(b) })
	return own
}

// through is the object just after one of its layers.
func (o *object) through(l *layer) *yamltext.Node {
	return o.valueOf(o.layers[:slices.Index(o.layers, l)+1])
}

// operandAt returns the path, in a JSON patch's document, of the operand that
// holds or would hold a place.
func (o *object) operandAt(l *layer, at yamltext.Path) yamltext.Path {
	value := o.through(l)
	for i, operation := range slices.Backward(l.node().Items()) {
		op, aim := operation.Get("op").Text(), operation.Get("path").Text()
		if (op == "add" || op == "replace") && strings.HasPrefix(pointer(value, at)+"/", aim+"/") && strings.Count(aim, "/") <= len(at) {
			return l.at.Then(yamltext.Index(i), yamltext.Key("value")).Then(at[strings.Count(aim, "/"):]...)
		}
	}
	return nil
}

func (t *tree) writeLayer(o *object, l *layer, at yamltext.Path, value *yamltext.Node) error {
	switch l.kind {
	case jsonPatchLayer:
		return t.writeJSONPatch(o, l, at, value)
	case mergeLayer:
		if err := t.keepOrder(o, l, at); err != nil {
			return err
		}
	case manifestLayer:
	}
	// An embedded document in a patch is one string, so the patch must hold it already.
	if i := slices.Index(at, yamltext.Inside(0)); i >= 0 && l.node().Find(at[:i]) == nil {
		return nil
	}
	return t.put(l.document, l.at.Then(at...), value)
}

// keepOrder names, in a merge patch, the containers in front of the one to be
// patched. Kustomize moves those that a patch names to the front.
func (t *tree) keepOrder(o *object, l *layer, at yamltext.Path) error {
	i := slices.IndexFunc(at, func(s yamltext.Step) bool { _, named := s.Name(); return named })
	if i < 0 || !o.mergesByName || l.node().Find(at[:i+1]) != nil {
		return nil
	}
	list := o.through(l).Find(at[:i])
	for _, c := range list.Items()[:max(list.Position(at[i]), 0)] {
		name := c.Get("name").Text()
		if err := t.put(l.document, l.at.Then(at[:i]...).Then(yamltext.Named(name), yamltext.Key("name")), yamltext.String(name)); err != nil {
			return err
		}
	}
	return nil
}

func (t *tree) writeJSONPatch(o *object, l *layer, at yamltext.Path, value *yamltext.Node) error {
	if operand := o.operandAt(l, at); operand != nil {
		return t.put(l.document, operand, value)
	}
	current := o.through(l)
	// An operation cannot make the maps above its target, so it starts at the first that is missing.
	deepest, rest := current.Deepest(at)
	depth := len(at) - len(rest)
	if len(rest) > 0 && deepest.Kind() != yamltext.Null {
		depth++
	}
	operand := (*yamltext.Node)(nil).With(at[depth:], value)
	if operand == nil {
		return problemIn(l.file, yamltext.ErrShape)
	}
	operation := yamltext.NewMap().Set("op", yamltext.String("add")).Set("path", yamltext.String(pointer(current, at[:depth]))).Set("value", operand)
	return t.put(l.document, l.at.Then(yamltext.End()), operation)
}

// addPatch makes a new patch file the last of the overlay's patches.
func (t *tree) addPatch(o *object, editableLevel *level, at yamltext.Path, value *yamltext.Node) (*layer, error) {
	name := t.freeName(editableLevel.dir, fmt.Sprintf("attune-%s-%.100s", strings.ToLower(o.kind), editableLevel.identity.name))
	text := t.files[editableLevel.file].text.Sibling()
	l := &layer{kind: mergeLayer, file: name, document: text.Documents[0], owner: editableLevel.kustomization, store: t.store}
	layers := o.layers
	t.add(name, &file{text: text})
	o.layers = slices.Insert(slices.Clone(layers), o.endOfPatches(editableLevel), l)
	t.undo = append(t.undo, func() { delete(t.files, name); o.layers = layers })

	metadata := yamltext.NewMap().Set("name", yamltext.String(editableLevel.identity.name))
	if editableLevel.identity.namespace != "" {
		metadata = metadata.Set("namespace", yamltext.String(editableLevel.identity.namespace))
	}
	entry := yamltext.NewMap().Set("path", yamltext.String(path.Base(name)))
	// Kustomize has no schema for a custom kind, so a merge patch would replace its whole list.
	if throughList := slices.ContainsFunc(at, func(s yamltext.Step) bool { _, isKey := s.Key(); return !isKey }); throughList && !o.mergesByName {
		l.kind, entry = jsonPatchLayer, entry.Set("target", metadata.Set("kind", yamltext.String(o.kind)))
	} else {
		header := yamltext.NewMap().Set("apiVersion", yamltext.String(o.apiVersion)).Set("kind", yamltext.String(o.kind)).Set("metadata", metadata)
		if err := t.put(l.document, nil, header); err != nil {
			return nil, err
		}
	}
	if err := t.put(editableLevel.document, yamltext.Keys("patches").Then(yamltext.End()), entry); err != nil {
		return nil, err
	}
	return l, t.writeLayer(o, l, at, value)
}

// endOfPatches is the index of the first layer that runs after a level's "patches".
func (o *object) endOfPatches(editableLevel *level) int {
	depth := func(k *kustomization) int {
		return slices.IndexFunc(o.levels, func(l level) bool { return l.kustomization == k })
	}
	for i, l := range o.layers {
		if l.deployed || l.owner == editableLevel.kustomization && l.late || depth(l.owner) > depth(editableLevel.kustomization) {
			return i
		}
	}
	// A component does not say which level included it, so assume the worst of any outer level.
	if last := len(o.layers) - 1; o.layers[last].owner.isComponent() && slices.ContainsFunc(o.levels[depth(editableLevel.kustomization)+1:], func(l level) bool {
		return len(l.list("components")) > 0
	}) {
		return last
	}
	return len(o.layers)
}

func (t *tree) freeName(dir, stem string) string {
	stem = strings.ReplaceAll(stem, "/", "-")
	name := path.Join(dir, stem+".yaml")
	for n := 2; t.entries[name] != nil || t.files[name] != nil; n++ {
		name = path.Join(dir, fmt.Sprintf("%s-%d.yaml", stem, n))
	}
	return name
}
