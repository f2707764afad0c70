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
)

// ErrTooMuch means that the scope holds more than one edit may read.
var ErrTooMuch = fmt.Errorf("there are more than %d YAML and JSON files, or %d MiB of them; name the directory that holds the workloads", maxFiles, maxTotalSize>>20)

// ScopeError says that the scope is not a place in the repository.
type ScopeError struct{ Scope string }

func (e *ScopeError) Error() string {
	return fmt.Sprintf("%q is not a file or directory within the repository", e.Scope)
}

// tree is a repository while it is being edited.
type tree struct {
	repository fs.FS
	scope      string
	// entries holds everything that the walk saw, so links are never followed.
	entries map[string]fs.DirEntry
	// manifests and templates are the YAML and JSON files in scope, outside and
	// inside the templates of Helm charts.
	manifests, templates []string
	files                map[string]*file
	owners               map[*yamltext.Document]string
	bytesRead            int
	// failure is the first error of the repository itself. It voids the edit.
	failure error

	kustomizations map[string]*kustomization
	// uses counts the references of kustomizations to each file and directory.
	uses    map[string]int
	objects []*object
	// visits counts the kustomizations built, which diamonds can multiply.
	visits int
	undo   []func()
}

type file struct {
	before []byte
	text   *yamltext.File
	err    error
}

func within(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

func (t *tree) inScope(name string) bool { return within(t.scope, name) }

func load(repository fs.FS, scope string) (*tree, error) {
	clean, ok := settings.RepositoryPath(scope)
	if !ok {
		return nil, &ScopeError{scope}
	}
	t := &tree{
		repository: repository, scope: clean, entries: map[string]fs.DirEntry{}, files: map[string]*file{},
		owners: map[*yamltext.Document]string{}, kustomizations: map[string]*kustomization{}, uses: map[string]int{},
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
	t.readKustomizations()
	t.findObjects()
	return t, t.failure
}

func (t *tree) visit(name string, entry fs.DirEntry, err error) error {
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
	extension := strings.ToLower(path.Ext(name))
	switch {
	case !entry.Type().IsRegular():
	case slices.Contains(kustomizationNames, entry.Name()):
		t.kustomizations[path.Dir(name)] = &kustomization{dir: path.Dir(name), file: name}
	case !t.inScope(name) || extension != ".yaml" && extension != ".yml" && extension != ".json":
	case t.inChartTemplates(name):
		t.templates = append(t.templates, name)
	default:
		t.manifests = append(t.manifests, name)
	}
	return nil
}

// inChartTemplates relies on the walk, which sees Chart.yaml before templates.
func (t *tree) inChartTemplates(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if path.Base(dir) == "templates" && t.entries[path.Join(path.Dir(dir), "Chart.yaml")] != nil {
			return true
		}
	}
	return false
}

var errNoFile = errors.New("it does not exist, or is not a regular file")

// open reads a file once. The error is the file's own fault.
func (t *tree) open(name string) (*yamltext.File, error) {
	f := t.files[name]
	if f == nil {
		f = &file{}
		if f.before, f.err = t.read(name); f.err == nil {
			f.text, f.err = yamltext.Read(f.before)
		}
		t.add(name, f)
	}
	return f.text, f.err
}

func (t *tree) add(name string, f *file) {
	t.files[name] = f
	if f.err == nil {
		for _, d := range f.text.Documents {
			t.owners[d] = name
		}
	}
}

func (t *tree) read(name string) ([]byte, error) {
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
	if t.bytesRead += len(content); t.bytesRead > maxTotalSize {
		err = ErrTooMuch
	}
	if !errors.Is(err, yamltext.ErrTooLarge) {
		t.failure = err
	}
	// An empty file must not look like a new one.
	return append([]byte{}, content...), err
}

func (t *tree) fileOf(n *yamltext.Node) string {
	document, _ := n.Origin()
	return t.owners[document]
}

// put changes a document in a way that rollBack can undo.
func (t *tree) put(d *yamltext.Document, at yamltext.Path, value *yamltext.Node) error {
	before := *d
	if err := d.Put(at, value); err != nil {
		return problemIn(t.owners[d], err)
	}
	t.undo = append(t.undo, func() { *d = before })
	return nil
}

func (t *tree) rollBack(mark int) {
	for _, undo := range slices.Backward(t.undo[mark:]) {
		undo()
	}
	t.undo = t.undo[:mark]
}

func (t *tree) changed() []File {
	var files []File
	for name, f := range t.files {
		if f.err != nil {
			continue
		}
		if after := f.text.Bytes(); !bytes.Equal(after, f.before) {
			files = append(files, File{Path: name, Before: f.before, After: after})
		}
	}
	return files
}
