package edit

import (
	"slices"
	"strconv"
	"strings"

	"attune.io/attune/internal/yamltext"
)

// The patch functions here keep each scalar's Node, which knows the file and
// place that it came from. No patch library does that.

const directive = "$patch"

// merge applies a strategic merge patch. It is exact for maps and containers;
// other lists are replaced, which no size depends on. It returns nil for a
// value that the patch deletes.
func merge(base, patch *yamltext.Node, containersByName bool) *yamltext.Node {
	order := patch.Get(directive).Text()
	switch {
	case patch.Kind() == yamltext.Null || order == "delete":
		return nil
	case patch.Kind() != yamltext.Map:
		return patch
	case order == "replace" || base.Kind() != yamltext.Map:
		base = yamltext.NewMap()
	}
	for i, key := range patch.Keys() {
		value := patch.Items()[i]
		if containersByName && isContainerList(key) && value.Kind() == yamltext.List {
			value = mergeContainers(base.Get(key), value)
		} else {
			value = merge(base.Get(key), value, containersByName)
		}
		if value == nil || key == directive {
			base = base.Without(key)
		} else {
			base = base.Set(key, value)
		}
	}
	return base
}

var containerLists = []string{"containers", "initContainers"}

func isContainerList(key string) bool { return slices.Contains(containerLists, key) }

// mergeContainers puts the patch's containers first, as Kustomize does.
func mergeContainers(base, patch *yamltext.Node) *yamltext.Node {
	if slices.ContainsFunc(patch.Items(), func(c *yamltext.Node) bool { return c.Get("name") == nil && c.Get(directive).Text() == "replace" }) {
		base = nil
	}
	var merged []*yamltext.Node
	for _, c := range patch.Items() {
		if name := c.Get("name").Text(); name != "" {
			if c = merge(base.Find(yamltext.Path{yamltext.Named(name)}), c, false); c != nil {
				merged = append(merged, c)
			}
		}
	}
	for _, c := range base.Items() {
		if patch.Position(yamltext.Named(c.Get("name").Text())) < 0 {
			merged = append(merged, c)
		}
	}
	return yamltext.NewList(merged...)
}

var (
	unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")
	escapePointer   = strings.NewReplacer("~", "~0", "/", "~1")
)

// pointerPath reads a JSON pointer against the value that it points into.
func pointerPath(value *yamltext.Node, pointer string) yamltext.Path {
	var path yamltext.Path
	for _, token := range strings.Split(pointer, "/")[1:] {
		step := yamltext.Key(unescapePointer.Replace(token))
		if i, err := strconv.Atoi(token); value.Kind() == yamltext.List && err == nil {
			step = yamltext.Index(i)
		} else if value.Kind() == yamltext.List {
			step = yamltext.End()
		}
		path, value = append(path, step), value.Find(yamltext.Path{step})
	}
	return path
}

// pointer writes a path whose list items all exist.
func pointer(value *yamltext.Node, path yamltext.Path) string {
	var b strings.Builder
	for _, step := range path {
		token, isKey := step.Key()
		if !isKey {
			token = strconv.Itoa(value.Position(step))
		}
		b.WriteString("/" + escapePointer.Replace(token))
		value = value.Find(yamltext.Path{step})
	}
	return b.String()
}

// applyJSONPatch skips an operation that does not fit, as it may aim at a list
// that merge did not keep.
func applyJSONPatch(value, operations *yamltext.Node) *yamltext.Node {
	for _, operation := range operations.Items() {
		op, operand := operation.Get("op").Text(), operation.Get("value")
		if op == "copy" || op == "move" {
			from := pointerPath(value, operation.Get("from").Text())
			if operand = value.Find(from); op == "move" {
				value = spliceAt(value, from, 1)
			}
		}
		path := pointerPath(value, operation.Get("path").Text())
		switch {
		case op == "remove":
			value = spliceAt(value, path, 1)
		case operand == nil || op == "test":
		case op == "replace":
			value = spliceAt(value, path, 1, operand)
		default:
			value = spliceAt(value, path, 0, operand)
		}
	}
	return value
}

// spliceAt removes a count of items at a path and inserts others. In a map it
// sets or deletes the key.
func spliceAt(root *yamltext.Node, path yamltext.Path, remove int, insert ...*yamltext.Node) *yamltext.Node {
	if len(path) == 0 {
		return root
	}
	last, above := path[len(path)-1], path[:len(path)-1]
	parent := root.Find(above)
	switch key, isKey := last.Key(); {
	case isKey && len(insert) > 0:
		parent = parent.Set(key, insert[0])
	case isKey:
		parent = parent.Without(key)
	case parent.Position(last) < 0:
		parent = yamltext.NewList(slices.Concat(parent.Items(), insert)...)
	default:
		i := parent.Position(last)
		parent = yamltext.NewList(slices.Replace(slices.Clone(parent.Items()), i, i+remove, insert...)...)
	}
	if changed := root.With(above, parent); changed != nil {
		return changed
	}
	return root
}
