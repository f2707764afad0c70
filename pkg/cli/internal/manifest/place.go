package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Place is where an object is written. It keeps the text, and nothing parsed.
type Place struct {
	document *document
	// path leads from the document to a List's item.
	path []string
}

var sourceComment = regexp.MustCompile(`\A(?:---.*\n)?\s*# Source: (.*\S)`)

// Source is the template that Helm says it rendered the object from, with the line of that comment.
func (p Place) Source() (template string, line int) {
	match := sourceComment.FindSubmatch(p.document.text)
	if match == nil {
		return "", 0
	}
	return string(match[1]), p.document.line + bytes.Count(match[0], newline)
}

// foreignEscape matches the escapes of JSON that the YAML parser lacks. An escaped backslash is
// matched so that what follows it is not.
var foreignEscape = regexp.MustCompile(`\\(?:\\|/|u[dD][89a-fA-F])`)

// parse gives an empty node for text that is not valid. The reader says why.
func (d *document) parse() *yaml.Node {
	var root yaml.Node
	if yaml.Unmarshal(foreignEscape.ReplaceAll(d.text, []byte("_")), &root) != nil || len(root.Content) == 0 {
		return &yaml.Node{}
	}
	return root.Content[0]
}

// Finder finds fields. It keeps the last List and the last other document parsed, so ask about objects in their order.
type Finder struct{ list, single parsed }

type parsed struct {
	*document

	root *yaml.Node
}

// Field is a field as it is written.
type Field struct {
	// Line is that of the field or, if it is not written, of the nearest that would hold it.
	Line    int
	Written bool
	// Value is empty for a map or a list.
	Value string
}

// Find follows a path from an object. A step into a list is an index, or name=NAME.
func (f *Finder) Find(p Place, path ...string) Field {
	last := &f.single
	if len(p.path) > 0 {
		last = &f.list
	}
	if last.document != p.document {
		*last = parsed{p.document, p.document.parse()}
	}
	node, line := last.root, p.document.firstLine()
	for _, step := range slices.Concat(p.path, path) {
		key, value := child(node, step)
		if value == nil {
			return Field{Line: line}
		}
		node, line = value, p.document.line+key.Line-1
	}
	return Field{Line: line, Written: true, Value: resolved(node).Value}
}

func resolved(n *yaml.Node) *yaml.Node {
	if n.Alias != nil {
		return n.Alias
	}
	return n
}

// child returns a step's value, and the node that starts it. As for the reader, a later key wins.
func child(n *yaml.Node, step string) (key, value *yaml.Node) {
	if n = resolved(n); n.Kind == yaml.SequenceNode {
		i, err := strconv.Atoi(step)
		if name, byName := strings.CutPrefix(step, "name="); byName {
			i, err = slices.IndexFunc(n.Content, func(item *yaml.Node) bool {
				_, own := child(item, "name")
				return own != nil && resolved(own).Value == name
			}), nil
		}
		if err != nil || i < 0 || i >= len(n.Content) {
			return nil, nil
		}
		return n.Content[i], n.Content[i]
	}
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		switch key, value = n.Content[i], n.Content[i+1]; {
		case key.Value == step:
			return key, value
		case key.Tag != "!!merge":
			continue
		}
		merged := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			merged = value.Content
		}
		for _, source := range merged {
			if key, value := child(source, step); value != nil {
				return key, value
			}
		}
	}
	return nil, nil
}

// Fault places an error at a field of the object.
func (p Place) Fault(err error, path ...string) error {
	return &Error{new(Finder).Find(p, path...).Line, err}
}

// CheckName refuses a name or a namespace that the API server would.
func (o Object) CheckName() error {
	const allowed = "may hold only lower-case letters, digits"
	switch name, namespace := o.GetName(), o.GetNamespace(); {
	case name == "":
		return o.Fault(fmt.Errorf("the %s has no metadata.name", o.GetKind()), "metadata")
	case len(validation.IsDNS1123Subdomain(name)) > 0:
		return o.Fault(fmt.Errorf("metadata.name %.80q %s, - and dots", name, allowed), "metadata", "name")
	case namespace != "" && len(validation.IsDNS1123Label(namespace)) > 0:
		return o.Fault(fmt.Errorf("metadata.namespace %.80q %s and -", namespace, allowed), "metadata", "namespace")
	}
	return nil
}

// Steps cuts a path such as spec.containers[0].name apart.
func Steps(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
}

// goFieldName matches the names of embedded structs in a decoder's path.
var goFieldName = regexp.MustCompile(`\b[A-Z]\w*\.`)

// Decode fills a typed object. It refuses what the API server's decoder would, such as a field name in another case.
func (o Object) Decode(into any) error {
	encoded, err := json.Marshal(o.Object)
	if err != nil {
		return o.Fault(err)
	}
	unknown, err := strictjson.UnmarshalStrict(encoded, into)
	if mismatch, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		path := goFieldName.ReplaceAllString(mismatch.Field, "")
		return o.Fault(fmt.Errorf("%s must be %s, and not a %s", path, DescribeType(mismatch.Type), mismatch.Value), pathAt(encoded, mismatch.Offset)...)
	}
	if err != nil {
		return o.Fault(err)
	}
	var lines Finder
	for i, problem := range unknown {
		if field, is := errors.AsType[strictjson.FieldError](problem); is {
			unknown[i] = &Error{lines.Find(o.Place, Steps(field.FieldPath())...).Line, problem}
		}
	}
	return errors.Join(unknown...)
}

// pathAt returns the path of the value that a decoder had reached. Its own has no indexes.
func pathAt(encoded []byte, offset int64) []string {
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	var walk func(path []string) (found []string, done bool)
	walk = func(path []string) ([]string, bool) {
		opening, err := decoder.Token()
		if err != nil || decoder.InputOffset() >= offset {
			return path, true
		}
		if _, nested := opening.(json.Delim); !nested {
			return nil, false
		}
		for i := 0; decoder.More(); i++ {
			step := strconv.Itoa(i)
			if opening == json.Delim('{') {
				key, _ := decoder.Token()
				step, _ = key.(string)
			}
			if found, done := walk(append(path, step)); done {
				return found, true
			}
		}
		_, err = decoder.Token()
		return path, err != nil
	}
	path, _ := walk(nil)
	return path
}

// DescribeType says what a field of some type takes.
func DescribeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return DescribeType(t.Elem())
	case reflect.Bool:
		return "true or false"
	case reflect.Int32, reflect.Int64:
		return "a whole number"
	case reflect.String:
		return "text"
	case reflect.Slice:
		return "a list, as in [a, b]"
	default:
		return "an object with known fields, as in {name: value}; or name one of its fields"
	}
}
