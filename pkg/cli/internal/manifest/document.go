package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"attune.io/attune/internal/text"
)

const (
	// maxObjectBytes is the API server's limit on a request.
	maxObjectBytes = 3 << 20
	// maxMarks bounds a parser's memory. It makes a node or two for each mark that can start a value.
	maxMarks = 150_000
)

var newline = []byte("\n")

// document is text that the reader takes in one go.
type document struct {
	text []byte
	// line is the file's number for the first line of text.
	line int
}

// firstLine is the first that holds more than a comment.
func (d *document) firstLine() int {
	line := d.line
	for text := range bytes.Lines(d.text) {
		if !isBlank(text) {
			return line
		}
		line++
	}
	return d.line
}

func isBlank(line []byte) bool {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("---")))
	return len(line) == 0 || line[0] == '#'
}

func startsAsJSON(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) }

// documents cuts a file after each JSON value that it starts with, and then in front of each "---".
func documents(content []byte) iter.Seq[*document] {
	return func(yield func(*document) bool) {
		rest, line := content, 1
		cut := func(length int) *document {
			d := &document{rest[:length], line}
			rest, line = rest[length:], line+bytes.Count(d.text, newline)
			return d
		}
		for length := jsonLength(rest); length > 0; length = jsonLength(rest) {
			if !yield(cut(length)) {
				return
			}
		}
		for len(rest) > 0 {
			length := len(rest)
			if i := bytes.Index(rest, []byte("\n---")); i >= 0 {
				length = i + 1
			}
			if d := cut(length); !d.empty() && !yield(d) {
				return
			}
		}
	}
}

func (d *document) empty() bool {
	for line := range bytes.Lines(d.text) {
		if !isBlank(line) {
			return false
		}
	}
	return true
}

// jsonLength is that of the JSON object at the start of text, or 0. It copies nothing.
func jsonLength(text []byte) int {
	if !startsAsJSON(text) {
		return 0
	}
	for end, depth := range brackets(text) {
		if depth == 0 && json.Valid(text[:end+1]) {
			return end + 1
		} else if depth == 0 {
			break
		}
	}
	return 0
}

// brackets yields the place of each bracket of JSON, and the depth after it.
func brackets(text []byte) iter.Seq2[int, int] {
	return func(yield func(at, depth int) bool) {
		for i, depth, quoted := 0, 0, false; i < len(text); i++ {
			before := depth
			switch b := text[i]; {
			case quoted && b == '\\':
				i++
			case b == '"':
				quoted = !quoted
			case !quoted && (b == '{' || b == '['):
				depth++
			case !quoted && (b == '}' || b == ']'):
				depth--
			}
			if depth != before && !yield(i, depth) {
				return
			}
		}
	}
}

func (d *document) small() bool {
	marks := 0
	for _, mark := range []byte(",:-[{?") {
		marks += bytes.Count(d.text, []byte{mark})
	}
	return len(d.text) <= maxObjectBytes && marks <= maxMarks
}

func (d *document) checkSize() error {
	if !d.small() || d.aliasesOutgrowLimits() {
		return &Error{d.firstLine(), fmt.Errorf("the object is too large: one may have %d MiB and %s, and a List that is larger needs a line for each item's dash",
			maxObjectBytes>>20, text.Plural(maxMarks, "value"))}
	}
	return nil
}

// aliasesOutgrowLimits finds a small text that stands for a large one. The reader bounds
// only the number of aliases, and not the length of what they repeat.
func (d *document) aliasesOutgrowLimits() bool {
	if !bytes.Contains(d.text, []byte("&")) || !bytes.Contains(d.text, []byte("*")) {
		return false
	}
	bytesLeft, nodesLeft := maxObjectBytes, 2*maxMarks
	var spend func(n *yaml.Node) bool
	spend = func(n *yaml.Node) bool {
		if n.Alias != nil {
			n = n.Alias
		}
		bytesLeft, nodesLeft = bytesLeft-len(n.Value), nodesLeft-1
		return bytesLeft < 0 || nodesLeft < 0 || slices.ContainsFunc(n.Content, spend)
	}
	return spend(d.parse())
}

// parts gives a small document whole, and a large List as one List for each item.
func (d *document) parts() (iter.Seq[*document], error) {
	list := listOf(d)
	if list == nil {
		return slices.Values([]*document{d}), nil
	}
	head, err := (&document{slices.Concat(d.text[:list.from], []byte(list.none), d.text[list.to:]), d.line}).read()
	if fault, is := errors.AsType[*Error](err); is {
		if before := d.line + bytes.Count(d.text[:list.from], newline); fault.Line > before {
			fault.Line += bytes.Count(d.text[list.from:list.to], newline) - bytes.Count([]byte(list.none), newline)
		}
		return nil, fault
	}
	// The items of a DeploymentList take their kind from it.
	version, _ := head["apiVersion"].(string)
	kind, _ := head["kind"].(string)
	return func(yield func(*document) bool) {
		line, counted := d.line, 0
		for from, to := range list.items {
			line, counted = line+bytes.Count(d.text[counted:from], newline), from
			if !yield(&document{fmt.Appendf(nil, list.wrap, d.text[from:to], text.Shorten(version, 253), text.Shorten(kind, 253)), line - 1}) {
				return
			}
		}
	}, nil
}
