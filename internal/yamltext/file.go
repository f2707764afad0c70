// Package yamltext changes values in YAML and JSON text, and leaves every other
// byte as it was. kyaml finds the place; the text is then spliced, parsed again,
// and kept only if it means exactly what was asked for.
package yamltext

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// MaxFileSize is the size of the largest file that is read, in bytes.
const MaxFileSize = 2 << 20

// ErrTooLarge is the error for a file over MaxFileSize.
var ErrTooLarge = fmt.Errorf("it is larger than %d MiB", MaxFileSize>>20)

const byteOrderMark = "\ufeff"

// utf16Encodings are keyed by their byte order mark. Windows PowerShell writes UTF-16.
var utf16Encodings = map[string]encoding.Encoding{
	"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// File is a file's text, cut into documents. Each is parsed alone and only when
// needed, so one that is broken or templated does not spoil the others.
type File struct {
	Documents []*Document

	marked   bool
	encoding encoding.Encoding
}

// Read cuts a file into its documents. There is always at least one.
func Read(content []byte) (*File, error) {
	if len(content) > MaxFileSize {
		return nil, ErrTooLarge
	}
	f := &File{encoding: cmp.Or(utf16Encodings[string(content[:min(len(content), 2)])], encoding.Nop)}
	text, err := f.encoding.NewDecoder().String(string(content))
	text, f.marked = strings.CutPrefix(text, byteOrderMark)
	newline := newlineOf(text)
	for _, part := range Split(text) {
		f.Documents = append(f.Documents, &Document{text: part, newline: newline})
	}
	// The decoder replaces what is invalid, and writing that back would damage the file.
	if err != nil || !bytes.Equal(f.Bytes(), content) {
		return nil, errors.New("it is not valid UTF-16")
	}
	return f, nil
}

// Sibling returns an empty file with the same line endings.
func (f *File) Sibling() *File {
	return &File{encoding: encoding.Nop, Documents: []*Document{{newline: f.Documents[0].newline}}}
}

// Bytes returns the file as it is now, in the encoding that it came in.
func (f *File) Bytes() []byte {
	var text []byte
	if f.marked {
		text = append(text, byteOrderMark...)
	}
	for _, d := range f.Documents {
		text = append(text, d.Text()...)
	}
	encoded, _ := f.encoding.NewEncoder().Bytes(text) // both encodings can hold any text
	return encoded
}

// Split cuts in front of each "---" line. YAML forbids one anywhere
// but between documents, even inside a string.
func Split(text string) []string {
	var parts []string
	start := 0
	for line := 0; line < len(text); line = nextLine(text, line) {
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
	// whole is set for a large document once it is changed, and style for its parts.
	whole *whole
	style *style
}

// Text returns the document as it is now.
func (d *Document) Text() string {
	if d.hasParts() {
		return d.joined()
	}
	return d.text
}

// Forget frees the parsed tree, which is many times the size of the text.
func (d *Document) Forget() { d.text, d.root, d.whole = d.Text(), nil, nil }

// Root parses the document. A blank one is Null.
func (d *Document) Root() (*Node, error) {
	if d.root == nil && d.err == nil {
		d.root, d.err = parse(d.text, d)
	}
	return d.root, d.err
}

// Parse reads one document that is not to be changed.
func Parse(text string) (*Node, error) { return parse(text, nil) }

func parse(text string, owner *Document) (*Node, error) {
	if MostValues(text) > maxValues {
		return nil, ErrTooManyValues
	}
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

// MostValues counts the marks that can begin a value, which tells before
// parsing how much memory that will take.
func MostValues(text string) (n int) {
	for _, mark := range []string{",", ":", "[", "{", "- ", "-\n", "-\r", "? "} {
		n += strings.Count(text, mark)
	}
	return n
}

func syntaxError(text string, err error) error {
	if strings.Contains(text, "{{") {
		return ErrTemplated
	}
	return fmt.Errorf("it is not valid YAML (%s)", strings.TrimPrefix(err.Error(), "yaml: "))
}
