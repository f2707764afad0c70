package settings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"attune.io/attune/internal/text"
)

// setting is the text of one field, from the nearest layer that sets it. Its
// methods parse it, list it among the values, and report what is wrong with it.
// After an error they return the built-in value, so that resolving goes on and
// finds every other error.
type setting struct {
	run    *resolver
	field  string
	text   string
	origin Origin
	// fallback is the built-in text.
	fallback string
}

// pick finds the nearest layer for whose value format gives any text.
func pick[T, V any](s stack[T], name string, get func(*T) V, format func(V) string) (none V, _ setting) {
	for _, layer := range s.layers {
		value := get(layer.block)
		if formatted := format(value); formatted != "" {
			return value, setting{run: s.run, field: s.path + name, text: formatted, origin: layer.origin}
		}
	}
	return none, setting{run: s.run, field: s.path + name}
}

// scalar picks a field that is unset when empty.
func scalar[T any, S ~string](s stack[T], name string, get func(*T) S) setting {
	_, f := pick(s, name, get, func(value S) string { return strings.TrimSpace(string(value)) })
	return f
}

// optional picks a number or a switch.
func optional[T any, V int32 | bool](s stack[T], name string, get func(*T) *V) setting {
	return scalar(s, name, func(block *T) string {
		if value := get(block); value != nil {
			return fmt.Sprint(*value)
		}
		return ""
	})
}

// whole picks a list, a map or a reference, which layers do not merge.
func whole[T, V any](s stack[T], name string, get func(*T) V, format func(V) string) (V, setting) {
	value, f := pick(s, name, get, format)
	f.list()
	return value, f
}

// or gives the field its built-in value.
func (f setting) or(fallback string) setting {
	f.fallback = fallback
	if f.text == "" {
		f.text, f.origin = fallback, builtIn
	}
	return f
}

// set reports whether some layer wrote the field.
func (f setting) set() bool { return f.text != "" && f.origin != builtIn }

// unset forgets what the layers wrote.
func (f setting) unset() setting {
	f.text = ""
	return f.or(f.fallback)
}

// path is the field's place in the object that set it.
func (f setting) path() string {
	if f.origin.Layer == LayerContainer {
		return Path(f.origin.Name, f.field)
	}
	return f.field
}

// list adds the field to the values that explain shows.
func (f setting) list() {
	value := Value{Field: f.field, Text: f.text, Origin: f.origin}
	if f.origin.Layer == LayerContainer {
		value.Container = f.origin.Name
	}
	if f.text != "" && value.Container == f.run.container {
		f.run.values = append(f.run.values, value)
	}
}

// reject reports a rule that the field breaks: "must be at least 1m".
func (f setting) reject(rule, example string) { f.report(f.path()+" "+rule, example) }

func (f setting) report(problem, example string) {
	err := Error{Field: f.path(), Value: f.text, Origin: f.origin, Problem: problem, Example: example}
	// Every container meets the errors of the values that it inherits.
	if !slices.Contains(f.run.errors, err) {
		f.run.errors = append(f.run.errors, err)
	}
}

// require reports a field that its block cannot do without.
func (f setting) require(block Origin, example string) setting {
	if f.text == "" {
		missing := f
		missing.origin = block
		missing.reject("is required", example)
	}
	return f
}

// parsed converts a field with read, which returns the value or the rule that
// the text breaks.
func parsed[V any](f setting, example string, read func(string) (V, string)) V {
	if f.text == "" {
		var none V
		return none
	}
	value, problem := read(f.text)
	if problem == "" {
		f.list()
		return value
	}
	f.reject(problem, example)
	if f.origin == builtIn {
		return value
	}
	return parsed(f.unset(), example, read)
}

func (f setting) on() bool {
	f.list()
	return f.text == "true"
}

// matching accepts the text that valid accepts.
func (f setting) matching(valid func(string) bool, rule, example string) string {
	return parsed(f, example, func(text string) (string, string) {
		if !valid(text) {
			return "", rule
		}
		return text, ""
	})
}

func oneOf[S ~string](f setting, choices ...S) S {
	valid := func(written string) bool { return slices.Contains(choices, S(written)) }
	return S(f.matching(valid, "must be one of "+text.Join(choices, ", ", func(choice S) string { return string(choice) }), string(choices[0])))
}

func (f setting) percentile() int32 {
	number, _ := strconv.ParseInt(oneOf(f, "50", "90", "95", "99"), 10, 32) // each choice is a number
	return int32(number)
}
