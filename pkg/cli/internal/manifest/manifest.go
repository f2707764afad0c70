// Package manifest reads Kubernetes objects with kubectl's own reader, and knows the
// line of each field. It gives that reader one document at a time, or one item of a
// large List, since parsing takes some fifty times the memory of the text.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/resource"
)

// MaxBytes limits a file.
const MaxBytes = 64 << 20

var (
	// ErrTooLarge is the error for a file over MaxBytes.
	ErrTooLarge = fmt.Errorf("it is larger than %d MiB", MaxBytes>>20)
	// ErrNoKind is the error for a document that is well formed, and no Kubernetes object.
	ErrNoKind = errors.New("the document has no kind, so it is no Kubernetes object")
)

// Error is a fault at a line of a file.
type Error struct {
	Line int
	Err  error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// Object is an object of a file.
type Object struct {
	*unstructured.Unstructured
	Place
}

// Text reads a file whole. It takes UTF-16 too, which PowerShell's redirection writes.
func Text(file io.Reader) ([]byte, error) {
	limited := &io.LimitedReader{R: transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), N: MaxBytes + 1}
	content, err := io.ReadAll(limited)
	if limited.N == 0 {
		return nil, ErrTooLarge
	}
	// YAML ends a line at a lone CR, but kubectl would then miss every document after the first.
	for i, b := range content {
		if b == '\r' && !bytes.HasPrefix(content[i:], []byte("\r\n")) {
			content[i] = '\n'
		}
	}
	return content, err
}

// Each visits the objects of a file's Text in order, and a List's items in its place.
// It stops at the first error, which is an *Error unless visit returned it.
func Each(content []byte, visit func(Object) error) error {
	for whole := range documents(content) {
		parts, err := whole.parts()
		if err != nil {
			return err
		}
		for part := range parts {
			object, err := part.read()
			if err == nil && object != nil {
				err = flatten(object, Place{document: part}, visit)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func flatten(object map[string]any, at Place, visit func(Object) error) error {
	one := Object{&unstructured.Unstructured{Object: object}, at}
	if !one.IsList() {
		if one.GetKind() == "" {
			return one.Fault(ErrNoKind)
		}
		return visit(one)
	}
	items, _ := object["items"].([]any)
	for i, item := range items {
		fields, _ := item.(map[string]any)
		if err := flatten(fields, Place{at.document, append(slices.Clone(at.path), "items", strconv.Itoa(i))}, visit); err != nil {
			return err
		}
	}
	return nil
}

// read returns nil for a document with nothing in it.
func (d *document) read() (object map[string]any, err error) {
	if err := d.checkSize(); err != nil {
		return nil, err
	}
	err = resource.NewLocalBuilder().Unstructured().Stream(bytes.NewReader(d.text), streamName).Do().Visit(func(info *resource.Info, err error) error {
		if read, ok := info.Object.(interface{ UnstructuredContent() map[string]any }); ok && err == nil {
			object = read.UnstructuredContent()
		}
		return err
	})
	if err != nil {
		return nil, d.reword(err.Error())
	}
	return object, nil
}

const streamName = "-"

// The reader gives its errors only as text.
var (
	readerPrefix = regexp.MustCompile(`^(error parsing -: |unable to decode "-": |error converting YAML to JSON: |yaml: |json: )+`)
	readerPlace  = regexp.MustCompile(`^(line|offset) (\d+): `)
)

// reword counts an error's line from the top of the file, and keeps the document out of it: it may be a Secret.
func (d *document) reword(message string) error {
	message, line := readerPrefix.ReplaceAllString(message, ""), d.firstLine()
	if strings.HasPrefix(message, "Object 'Kind' is missing") || strings.Contains(message, "into Go value of type unstructured.detector") {
		return &Error{line, ErrNoKind}
	}
	if match := readerPlace.FindStringSubmatch(message); match != nil {
		n, _ := strconv.Atoi(match[2])
		if message, line = message[len(match[0]):], d.line+n-1; match[1] == "offset" {
			line = d.line + bytes.Count(d.text[:min(n, len(d.text))], newline)
		}
	}
	return &Error{line, errors.New(message)}
}

// pasted lists what a copy from a web page or a chat leaves in a file.
var pasted = []struct {
	trace *regexp.Regexp
	fix   string
}{
	{regexp.MustCompile("(?m)^```"), "Line %d is a Markdown fence: remove it."},
	{regexp.MustCompile(`(?m)(^|:) *\x{a0}`), "Line %d has no-break spaces: use plain ones."},
	{regexp.MustCompile(`(?m)^ *\t`), "Line %d is indented with a tab: use spaces."},
	{regexp.MustCompile(`(?m)(^|: |- ) *\{\{`), "Line %d is a template's: render it first, as with `helm template`."},
}

// Hint names the likely cause of a file's error, or is empty.
func Hint(content []byte) string {
	for _, p := range pasted {
		if at := p.trace.FindIndex(content); at != nil && !startsAsJSON(content) {
			return fmt.Sprintf(p.fix, 1+bytes.Count(content[:at[0]], newline))
		}
	}
	return ""
}
