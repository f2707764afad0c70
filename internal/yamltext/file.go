// Package yamltext changes values in YAML and JSON text, and leaves every other
// byte as it was. kyaml finds the place; the text is then spliced, parsed again,
// and kept only if it means exactly what was asked for.
package yamltext

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// MaxFileSize is the size of the largest file that is read, in bytes.
const MaxFileSize = 2 << 20

// ErrTooLarge refuses a file over MaxFileSize.
var ErrTooLarge = fmt.Errorf("it is larger than %d MiB", MaxFileSize>>20)

const byteOrderMark = "\ufeff"

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// File is a file's text, cut into documents. Each is parsed alone and only when
// needed, so one that is broken or templated does not spoil the others.
type File struct {
	Documents []*Document

	marked bool
	// wide is set for UTF-16, which Windows PowerShell writes.
	wide byteOrder
}

// Read cuts a file into its documents. There is always at least one.
func Read(content []byte) (*File, error) {
	if len(content) > MaxFileSize {
		return nil, ErrTooLarge
	}
	f := &File{}
	text, err := f.decode(content)
	if err != nil {
		return nil, err
	}
	text, f.marked = strings.CutPrefix(text, byteOrderMark)
	newline := newlineOf(text)
	for _, part := range splitDocuments(text) {
		f.Documents = append(f.Documents, &Document{text: part, newline: newline})
	}
	return f, nil
}

// Sibling returns an empty file with the same line endings.
func (f *File) Sibling() *File {
	return &File{Documents: []*Document{{newline: f.Documents[0].newline}}}
}

func (f *File) decode(content []byte) (string, error) {
	switch {
	case bytes.HasPrefix(content, []byte{0xff, 0xfe}):
		f.wide = binary.LittleEndian
	case bytes.HasPrefix(content, []byte{0xfe, 0xff}):
		f.wide = binary.BigEndian
	default:
		return string(content), nil
	}
	units := make([]uint16, len(content)/2)
	for i := range units {
		units[i] = f.wide.Uint16(content[2*i:])
	}
	runes := utf16.Decode(units)
	if len(content)%2 != 0 || !slices.Equal(utf16.Encode(runes), units) {
		return "", errors.New("it is not valid UTF-16")
	}
	return string(runes), nil
}

// Bytes returns the file as it is now, in the encoding that it came in.
func (f *File) Bytes() []byte {
	var text []byte
	if f.marked {
		text = append(text, byteOrderMark...)
	}
	for _, d := range f.Documents {
		text = append(text, d.text...)
	}
	if f.wide == nil {
		return text
	}
	var wide []byte
	for _, unit := range utf16.Encode(bytes.Runes(text)) {
		wide = f.wide.AppendUint16(wide, unit)
	}
	return wide
}

// splitDocuments cuts in front of each "---" line. YAML forbids one anywhere
// but between documents, even inside a string.
func splitDocuments(text string) []string {
	var parts []string
	start := 0
	for _, line := range lineStarts(text) {
		rest, found := strings.CutPrefix(text[line:], "---")
		if found && line > start && (rest == "" || strings.ContainsAny(rest[:1], " \t\r\n")) {
			parts = append(parts, text[start:line])
			start = line
		}
	}
	return append(parts, text[start:])
}

func newlineOf(text string) string {
	switch i := strings.IndexAny(text, "\r\n"); {
	case i < 0 || text[i] == '\n':
		return "\n"
	case strings.HasPrefix(text[i:], "\r\n"):
		return "\r\n"
	}
	return "\r"
}

// Document is one YAML document. Copying the value takes a snapshot, and
// assigning the copy back undoes later changes.
type Document struct {
	text    string
	newline string
	root    *Node
	err     error
}

// Text returns the document as it is now.
func (d *Document) Text() string { return d.text }

// Root parses the document. A blank one is Null.
func (d *Document) Root() (*Node, error) {
	if d.root == nil && d.err == nil {
		d.root, d.err = parse(d.text, d)
	}
	return d.root, d.err
}

func parse(text string, owner *Document) (*Node, error) {
	var document, next yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(asYAML(text)))
	switch err := decoder.Decode(&document); {
	case errors.Is(err, io.EOF):
		return &Node{document: owner}, nil
	case err != nil:
		return nil, syntaxError(text, err)
	}
	if err := decoder.Decode(&next); !errors.Is(err, io.EOF) {
		return nil, syntaxError(text, errors.New(`more follows its end, with no "---" between`))
	}
	e := expander{owner: owner, budget: min(aliasNodesPerByte*len(text), maxAliasNodes)}
	return e.expand(document.Content[0], 0, false)
}

func syntaxError(text string, err error) error {
	if strings.Contains(text, "{{") {
		return ErrTemplated
	}
	return fmt.Errorf("it is not valid YAML (%s)", strings.TrimPrefix(err.Error(), "yaml: "))
}
