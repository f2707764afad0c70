package edit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"attune.io/attune/internal/settings"
	"attune.io/attune/internal/yamltext"
)

// Limits on one edit. Past them it fails, and a narrower scope is the fix.
const (
	maxFiles     = 5000
	maxTotalSize = 32 << 20
	// What is kept in memory for each of these counts as so many bytes read.
	documentCost, objectCost, dependencyCost, keptValueCost = 64, 256, 32 << 10, 64
	// A parsed value takes some 400 bytes, so only maxHeld of them stay parsed.
	maxHeld, maxParsed = 220_000, 20_000_000
)

// ErrTooMuch means that the scope holds more than one edit may read.
var ErrTooMuch = fmt.Errorf("there are more than %d YAML and JSON files, or %d MiB of them; name the directory that holds the workloads", maxFiles, maxTotalSize>>20)

// ScopeError says that the scope is not a place in the repository.
type ScopeError struct{ Scope string }

func (e *ScopeError) Error() string {
	return fmt.Sprintf("%q is not a file or directory within the repository", e.Scope)
}

// store is a repository's files while they are being edited.
type store struct {
	repository fs.FS
	scope      string
	// entries holds everything that the walk saw, so links are never followed.
	entries map[string]fs.DirEntry
	// manifests and templates are the YAML and JSON files in scope, outside and
	// inside the templates of Helm charts.
	manifests, templates []string
	// outside lists those beyond the scope that may say how it is deployed.
	outside []string
	// regular lists every file in order, and directories every directory.
	regular, directories []string
	files                map[string]*file
	owners               map[*yamltext.Document]string
	bytesRead            int
	held                 held
	undo                 []func()
	// failure is the first error of the repository itself. It voids the edit.
	failure error
}

type file struct {
	before []byte
	// text is nil until the file is opened as YAML.
	text *yamltext.File
	err  error
}

func within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

func (t *store) inScope(name string) bool { return within(t.scope, name) }

func openStore(repository fs.FS, scope string) (*store, error) {
	clean, ok := settings.RepositoryPath(scope)
	if !ok {
		return nil, &ScopeError{scope}
	}
	t := &store{
		repository: repository, scope: clean, entries: map[string]fs.DirEntry{}, files: map[string]*file{},
		owners: map[*yamltext.Document]string{}, held: held{sizes: map[*yamltext.Document]int{}},
	}
	if err := fs.WalkDir(repository, ".", t.visit); err != nil {
		return nil, err
	}
	if entry := t.entries[clean]; entry == nil || !entry.IsDir() && !entry.Type().IsRegular() {
		return nil, &ScopeError{scope}
	}
	if len(t.manifests) > maxFiles {
		return nil, ErrTooMuch
	}
	slices.Sort(t.regular)
	return t, nil
}

func (t *store) visit(name string, entry fs.DirEntry, err error) error {
	if err != nil {
		if t.inScope(name) || within(name, t.scope) {
			return err
		}
		return nil
	}
	t.entries[name] = entry
	if entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
		return fs.SkipDir
	}
	if entry.IsDir() {
		t.directories = append(t.directories, name)
	} else if entry.Type().IsRegular() {
		t.regular = append(t.regular, name)
	}
	extension := strings.ToLower(path.Ext(name))
	switch {
	case !entry.Type().IsRegular(), slices.Contains(kustomizationNames, entry.Name()):
	case extension != ".yaml" && extension != ".yml" && extension != ".json":
	case t.inChartTemplates(name):
		if t.inScope(name) {
			t.templates = append(t.templates, name)
		}
	case t.inScope(name):
		t.manifests = append(t.manifests, name)
	default:
		t.outside = append(t.outside, name)
	}
	return nil
}

// inChartTemplates relies on the walk, which sees Chart.yaml before templates.
func (t *store) inChartTemplates(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == "templates" && t.entries[path.Join(path.Dir(dir), "Chart.yaml")] != nil {
			return true
		}
	}
	return false
}

var errNoFile = errors.New("it does not exist, or is not a regular file")

func (t *store) filesUnder(dir string) []string {
	if dir == "." {
		return t.regular
	}
	// "0" is the character after "/".
	from, _ := slices.BinarySearch(t.regular, dir+"/")
	to, _ := slices.BinarySearch(t.regular, dir+"0")
	return t.regular[from:to]
}

// content reads a file once, and returns it as it was. The error is the file's own fault.
func (t *store) content(name string) ([]byte, error) {
	if t.files[name] == nil {
		if t.entries[name] == nil {
			return nil, errNoFile
		}
		f := &file{}
		f.before, f.err = t.read(name)
		t.files[name] = f
	}
	return t.files[name].before, t.files[name].err
}

func (t *store) open(name string) (*yamltext.File, error) {
	if _, err := t.content(name); err != nil {
		return nil, err
	}
	f := t.files[name]
	if f.text == nil {
		if f.text, f.err = yamltext.Read(f.before); f.err == nil && !t.charge(documentCost*len(f.text.Documents)) {
			f.text, f.err = nil, t.failure
		}
		t.add(name, f)
	}
	return f.text, f.err
}

// charge counts bytes towards the limit on one edit, and reports whether it may go on.
func (t *store) charge(bytes int) bool {
	if t.bytesRead += bytes; t.bytesRead > maxTotalSize && t.failure == nil {
		t.failure = ErrTooMuch
	}
	return t.failure == nil
}

// held is the documents that stay parsed, oldest first.
type held struct {
	queue []*yamltext.Document
	sizes map[*yamltext.Document]int
	// now and ever count their values.
	now, ever int
}

// hold makes room for a document that is about to be parsed.
func (t *store) hold(d *yamltext.Document) {
	h := &t.held
	if _, known := h.sizes[d]; known {
		return
	}
	size := yamltext.MostValues(d.Text())
	h.sizes[d], h.queue, h.now, h.ever = size, append(h.queue, d), h.now+size, h.ever+size
	if h.ever > maxParsed && t.failure == nil {
		t.failure = ErrTooMuch
	}
	for ; h.now > maxHeld && len(h.queue) > 1; h.queue = h.queue[1:] {
		oldest := h.queue[0]
		t.settle(oldest)
		oldest.Forget()
		h.now -= h.sizes[oldest]
		delete(h.sizes, oldest)
	}
}

// keep parses a document whose Nodes are used until the edit ends.
func (t *store) keep(d *yamltext.Document) (*yamltext.Node, error) {
	if !t.charge(keptValueCost * yamltext.MostValues(d.Text())) {
		return nil, t.failure
	}
	return d.Root()
}

func (t *store) settle(d *yamltext.Document) {
	if err := d.Settle(); err != nil && t.failure == nil {
		t.failure = fmt.Errorf("%s: %w", t.owners[d], err)
	}
}

func (t *store) add(name string, f *file) {
	t.files[name] = f
	if f.err == nil {
		for _, d := range f.text.Documents {
			t.owners[d] = name
		}
	}
}

func (t *store) read(name string) ([]byte, error) {
	entry := t.entries[name]
	if entry == nil || !entry.Type().IsRegular() {
		return nil, errNoFile
	}
	if t.failure != nil {
		return nil, t.failure
	}
	if info, err := entry.Info(); err == nil && info.Size() > yamltext.MaxFileSize {
		return nil, yamltext.ErrTooLarge
	}
	content, err := fs.ReadFile(t.repository, name)
	if !errors.Is(err, yamltext.ErrTooLarge) {
		t.failure = err
	}
	if !t.charge(len(content)) {
		err = t.failure
	}
	// An empty file must not look like a new one.
	return append([]byte{}, content...), err
}

func (t *store) fileOf(n *yamltext.Node) string {
	document, _ := n.Origin()
	return t.owners[document]
}

// put changes a document in a way that rollBack can undo.
func (t *store) put(d *yamltext.Document, at yamltext.Path, value *yamltext.Node) error {
	t.hold(d)
	before := *d
	if err := d.Put(at, value); err != nil {
		return problemIn(t.owners[d], err)
	}
	t.undo = append(t.undo, func() { *d = before })
	return nil
}

func (t *store) rollBack(mark int) {
	for _, undo := range slices.Backward(t.undo[mark:]) {
		undo()
	}
	t.undo = t.undo[:mark]
}

func (t *store) changed() []File {
	var files []File
	t.undo = nil
	for name, f := range t.files {
		if f.text == nil {
			continue
		}
		for _, d := range f.text.Documents {
			t.settle(d)
		}
		if after := f.text.Bytes(); !bytes.Equal(after, f.before) {
			files = append(files, File{Path: name, Before: f.before, After: after})
		}
	}
	return files
}

func (t *store) isChart(dir string) bool { return t.entries[path.Join(dir, "Chart.yaml")] != nil }

func (t *store) isChartSource(source *yamltext.Node) bool {
	return source.Get("helm") != nil || source.Get("chart") != nil || source.Get("path") != nil && t.isChart(repositoryPath(source.Get("path").Text()))
}
