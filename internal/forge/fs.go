package forge

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"
)

// Tree is a commit as an fs.FS. It fetches a file only when it is read.
type Tree struct {
	entries  map[string]node
	children map[string]map[string]node
	read     func(Entry) ([]byte, error)
}

// NewTree arranges a listing.
func NewTree(entries []Entry, read func(Entry) ([]byte, error)) *Tree {
	t := &Tree{entries: map[string]node{".": {Entry{Path: "."}}}, children: map[string]map[string]node{}, read: read}
	for _, entry := range entries {
		if !fs.ValidPath(entry.Path) {
			continue
		}
		for n := (node{entry}); t.entries[n.Path].Path == ""; n = (node{Entry{Path: path.Dir(n.Path)}}) {
			dir := path.Dir(n.Path)
			if t.children[dir] == nil {
				t.children[dir] = map[string]node{}
			}
			t.entries[n.Path], t.children[dir][n.Name()] = n, n
		}
	}
	return t
}

// Entry returns a file's entry, or one with only the path if there is no such file.
func (t *Tree) Entry(name string) Entry {
	entry := t.entries[name].Entry
	entry.Path = name
	return entry
}

// Stat implements fs.StatFS.
func (t *Tree) Stat(name string) (fs.FileInfo, error) {
	if n, ok := t.entries[name]; ok {
		return n, nil
	}
	return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
}

// ReadDir implements fs.ReadDirFS.
func (t *Tree) ReadDir(name string) ([]fs.DirEntry, error) {
	if _, err := t.Stat(name); err != nil {
		return nil, err
	}
	var entries []fs.DirEntry
	for _, child := range slices.Sorted(maps.Keys(t.children[name])) {
		entries = append(entries, fs.FileInfoToDirEntry(t.children[name][child]))
	}
	return entries, nil
}

// Open opens a regular file.
func (t *Tree) Open(name string) (fs.File, error) {
	info, err := t.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.ErrUnsupported}
	}
	content, err := t.read(t.entries[name].Entry)
	if err != nil {
		return nil, err
	}
	return openFile{bytes.NewReader(content), info}, nil
}

type openFile struct {
	*bytes.Reader
	info fs.FileInfo
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (openFile) Close() error                 { return nil }

// node is an Entry as an fs.FileInfo. A directory has no mode.
type node struct{ Entry }

func (n node) Name() string     { return path.Base(n.Path) }
func (n node) Size() int64      { return n.Entry.Size }
func (n node) IsDir() bool      { return n.Entry.Mode == "" }
func (node) ModTime() time.Time { return time.Time{} }
func (node) Sys() any           { return nil }

func (n node) Mode() fs.FileMode {
	switch n.Entry.Mode {
	case "":
		return fs.ModeDir
	case ModeFile, ModeExecutable:
		return 0
	}
	return fs.ModeIrregular
}
